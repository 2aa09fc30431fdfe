"""Gene identity: HGNC's symbols where its table is loaded, else the symbols that the sources agree on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd

from cda.columns import values
from cda.identity.gene_names import PROTEIN_NAMES, normal_gene, split_genes, upper_gene
from cda.identity.mentions import ALIAS, AS_WRITTEN, UNKNOWN, Cells, Match, Mention, ambiguous
from cda.identity.species import scoped, species_of
from cda.identity.store import Store
from cda.identity.text import clean, is_missing, most_used
from cda.schema import HUMAN, Kind

_ANOTHER_RNA = re.compile(r"(?:[a-z]{3,6}[-_])?(?:mir-|let-7|circ[-_])", re.IGNORECASE)
_ENTREZ = re.compile(r"(?:ncbigene:|entrez:)?(\d+)(?:\.0)?", re.IGNORECASE)


def _squash(symbol: str) -> str:
    """VEGF-C is VEGFC, but NKX2-1 is not NKX21."""
    return re.sub(r"(?<!\d)[- ]|[- ](?!\d)", "", symbol)


def _entrez(text: str) -> str:
    return found[1] if (found := _ENTREZ.fullmatch(text.strip())) and int(found[1][:20]) else ""


class Genes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._matches: dict[str, Match] = {}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return self._store.aliases(Kind.GENE, normal_gene)

    @cached_property
    def _hgnc(self) -> list[tuple[str, str, str]]:
        rows = self._store.rows("genes", "symbol", "hgnc", "entrez")
        return sorted((upper_gene(symbol), hgnc.rpartition(":")[2], _entrez(n)) for symbol, hgnc, n in rows)

    @cached_property
    def _other_symbols(self) -> dict[str, dict[str, set[str]]]:
        found: dict[str, dict[str, set[str]]] = {}
        for column, rule in (("previous", "previous symbol"), ("aliases", "HGNC alias")):
            found[rule] = defaultdict(set)
            for symbol, others in self._store.rows("genes", "symbol", column):
                for other in others.split("\t") if others else ():
                    found[rule][normal_gene(other)].add(upper_gene(symbol))
        return found

    @cached_property
    def approved(self) -> set[str]:
        return {symbol for symbol, _, _ in self._hgnc}

    @cached_property
    def _entrez_of(self) -> dict[tuple[str, str], Counter[str]]:
        """The Entrez IDs that rows give each species and symbol."""
        cells, given = (
            Cells(self._store, "gene_id", "gene", "organism"),
            defaultdict[tuple[str, str], Counter[str]](Counter),
        )
        for (number, symbol, organism), count in zip(cells.distinct, cells.counts, strict=True):
            if (entrez := _entrez(number)) and not is_missing(symbol):
                given[species_of("", organism), upper_gene(symbol)][entrez] += count
        return given

    @cached_property
    def _by_entrez(self) -> dict[str, str]:
        """Releases of a database call one Entrez gene by its old and its new symbol."""
        symbols: dict[str, Counter[str]] = defaultdict(Counter)
        for (species, symbol), numbers in self._entrez_of.items():
            if species == HUMAN and len(numbers) == 1:
                symbols[next(iter(numbers))][symbol] += numbers.total()
        chosen = {number: most_used(each) for number, each in symbols.items()}
        return chosen | {number: symbol for symbol, _, number in self._hgnc if number}

    @cached_property
    def hosts(self) -> set[str]:
        """The symbols in the circRNA catalogues."""
        columns = (self._store.get(table, "host_gene")["host_gene"] for table in ("catalogue", "probes"))
        return {upper_gene(each) for column in columns for each in values(column.drop_duplicates())} - {""}

    def _listed(self, symbol: str) -> Match | None:
        if symbol in self.approved:
            return Match(symbol, "HGNC symbol")
        numbers = self._entrez_of.get((HUMAN, symbol), ())
        same = self._by_entrez[next(iter(numbers))] if len(numbers) == 1 else symbol
        if same != symbol:
            return Match(self._listed_elsewhere(same).id or same, "Entrez ID")
        other = self._listed_elsewhere(symbol)
        if other.id:
            return other
        if numbers or symbol in self.hosts:
            return Match(symbol, "symbol")
        return Match(symbol, other.matched_by) if other.matched_by else None

    def _listed_elsewhere(self, symbol: str) -> Match:
        for rule, table in self._other_symbols.items() if symbol not in self.approved else ():
            if table and (symbols := table.get(normal_gene(symbol))):
                return Match(min(symbols), rule) if len(symbols) == 1 else Match("", ambiguous(symbols))
        return UNKNOWN

    def _match(self, name: str) -> Match:
        normal = normal_gene(name)
        plain = normal == name and name.isalnum()
        for symbol in [name] if plain else dict.fromkeys((upper_gene(name), normal, _squash(normal))):
            if symbol in PROTEIN_NAMES:
                found = self._listed(PROTEIN_NAMES[symbol])
                return Match(found.id, "protein name") if found else Match(PROTEIN_NAMES[symbol], AS_WRITTEN)
            if found := self._listed(symbol):
                return found
        return Match(normal, AS_WRITTEN)

    def match(self, name: str) -> Match:
        """A human gene. A symbol that nothing lists is its own ID."""
        if name not in self._matches:
            target = self._aliases.get(normal_gene(name)) if self._aliases else None
            self._matches[name] = Match(self._match(target).id, ALIAS) if target else self._match(name)
        return self._matches[name]

    def host(self, name: str) -> str:
        return "" if is_missing(name) else self.match(name).id

    def mention(self, name: str, organism: str) -> Mention:
        species, plain = species_of("", organism), normal_gene(name)
        if _ANOTHER_RNA.match(name) or not any(letter.isalpha() for letter in plain):
            return Mention(name)
        if species != HUMAN:
            return Mention(name, scoped(plain, species), AS_WRITTEN, scoped(plain, species), species)
        return Mention(name, *self.match(name), plain)

    def _read(self, role: str) -> pd.DataFrame:
        cells = Cells(self._store, role, "organism")
        return cells.spread(
            [
                [self.mention(name, organism) for name in split_genes(cell)]
                for cell, organism in cells.distinct
            ]
        )

    @cached_property
    def mentions(self) -> dict[str, pd.DataFrame]:
        return {role: self._read(role) for role in ("gene", "protein")}

    @cached_property
    def xrefs(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = defaultdict(set)
        for symbol, hgnc, number in self._hgnc:
            found[symbol] |= {
                f"{kind}:{each}" for kind, each in (("HGNC", hgnc), ("NCBIGene", number)) if each
            }
        for (species, symbol), numbers in self._entrez_of.items():
            gene = self.mention(symbol, species).id
            if gene not in self.approved:
                found[gene].add(f"NCBIGene:{most_used(numbers)}")
        return found

    def resolve(self, names: Sequence[str], hosts: Iterable[str]) -> list[Match]:
        """`hosts` are the genes that circRNAs in the evidence come from."""
        nodes = {*hosts, *(each for lines in self.mentions.values() for each in lines["id"].unique())} - {""}
        by_text = {xref.lower(): gene for gene in sorted(self.xrefs) for xref in self.xrefs[gene]}
        by_text |= {xref.removeprefix("ncbigene:"): gene for xref, gene in by_text.items()}
        by_id = {gene.casefold(): gene for gene in sorted(nodes)}
        matches = []
        for name in map(clean, names):
            found = self.match(name)
            if name.casefold() in by_id and found.id != by_id[name.casefold()]:
                found = Match(by_id[name.casefold()], "ID")
            elif name.lower() in by_text:
                found = Match(by_text[name.lower()], "cross-reference")
            elif found.id not in nodes and (found.matched_by == AS_WRITTEN or ":" in found.matched_by):
                found = UNKNOWN if found.matched_by == AS_WRITTEN else found._replace(id="")
            matches.append(found)
        return matches
