"""miRNA identity through miRBase. Nodes are mature forms, and two arms are never one node."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from cda.columns import records, values
from cda.identity.mentions import ALIAS, AS_WRITTEN, UNKNOWN, Cells, Match, Mention, ambiguous
from cda.identity.mirna_names import Name, looks_like_mirna, mirna_key, parse_name, split_mirnas
from cda.identity.store import Store
from cda.identity.text import clean
from cda.schema import HUMAN, Kind

_ACCESSION = re.compile(r"(?:mirbase:)?(mi(?:mat)?\d{7})")
_ARM = re.compile(r"-[35]p$")


class _Species:
    """One species' part of miRBase. Keys are in lower case."""

    def __init__(self, names: pd.DataFrame, loci: pd.DataFrame) -> None:
        history = [(accession, line.split("\t")) for accession, line in sorted(records(names))]
        located = sorted(records(loci))
        live = {accession: name for _, accession, name, _ in located}
        self.names = {accession: listed[-1] for accession, listed in history} | live
        self.matures: dict[str, set[str]] = defaultdict(set)  # by any name that they have had
        self.precursors: dict[str, set[str]] = defaultdict(set)
        for accession, listed in (*history, *((key, [name]) for key, name in live.items())):
            for name in listed:
                (self.matures if accession.startswith("MIMAT") else self.precursors)[name.lower()].add(
                    accession
                )
        for accessions in (*self.matures.values(), *self.precursors.values()):
            accessions &= accessions & live.keys() or accessions  # a withdrawn entry yields to a live one
        self.accessions = {name: key for key, name in (*sorted(self.names.items()), *live.items())}
        self.products: dict[str, set[str]] = defaultdict(set)
        accession_of = {locus: accession for locus, accession, _, _ in located}
        for _, _, name, precursor in located:
            if precursor:
                self.products[accession_of.get(precursor, precursor)].add(name)
        self.arms: dict[str, set[str]] = defaultdict(set)
        for accession, name in self.names.items():
            if _ARM.search(name) and (accession in live or not live):
                self.arms[name[:-3].lower()].add(name)

    def mature(self, key: str) -> set[str]:
        """The mature forms that have this name or, if none does, once had it."""
        names = {self.names[accession] for accession in self.matures.get(key, ())}
        return {name for name in names if name.lower() == key} or names

    def made_from(self, name: Name) -> set[str]:
        """The mature forms of the precursor that the name, less its arm, refers to."""
        key = _ARM.sub("", name.id.lower())
        products = {each for gene in self.precursors.get(key, ()) for each in self.products.get(gene, ())}
        return products or self.arms.get(key, set()) | self.arms.get(name.stem, set())


class MiRNAs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._by_code: dict[str, _Species] = {}
        self._mentions: dict[tuple[str, str], Mention] = {}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return self._store.aliases(Kind.MIRNA, mirna_key)

    def _mirbase(self, code: str) -> _Species:
        if code not in self._by_code:
            names = self._store.get("mirna_names", "accession", "names")
            loci = self._store.get("mirna_loci", "id", "accession", "name", "precursor")
            self._by_code[code] = _Species(
                names[names["names"].str.startswith(f"{code}-")],
                loci[loci["name"].str.startswith(f"{code}-")],
            )
        return self._by_code[code]

    def _named(self, accession: str) -> str:
        for table, column in (("mirna_loci", "name"), ("mirna_names", "names")):
            rows = self._store.get(table, "accession", column)
            if listed := values(rows.loc[rows["accession"] == accession, column]):
                return max(listed).rpartition("\t")[2]
        return ""

    def _match(self, name: Name) -> Match:
        key = name.id.lower()
        if (accession := _ACCESSION.fullmatch(key)) and (listed := self._named(accession[1].upper())):
            return Match(self._match(parse_name(listed)).id, "miRBase accession")
        mirbase = self._mirbase(name.code)
        named, products = mirbase.mature(key), mirbase.made_from(name)
        if len(named) == 1:
            found = min(named)
            return Match(found, "miRBase name" if found.lower() == key else "earlier miRBase name")
        if name.arm:
            products = {each for each in products if each.lower() == f"{name.stem}-{name.arm}"}
        elif not named:
            # The arm that miRBase once named without -5p or -3p is the one that papers mean by default.
            usual = mirbase.mature(name.stem)
            products = (
                usual & products if products else usual if key in mirbase.precursors else None
            ) or products
        if len(fits := named or products) == 1:
            return Match(min(fits), "mature form of the precursor")
        if not fits:
            return Match(name.id, "miRBase precursor" if key in mirbase.precursors else AS_WRITTEN)
        return Match(name.id, ambiguous(fits))

    def mention(self, text: str, organism: str = HUMAN) -> Mention:
        if (text, organism) not in self._mentions:
            name = parse_name(text, organism)
            if target := self._aliases.get(name.id.lower()):
                found = Match(self._match(parse_name(target, organism)).id, ALIAS)
            else:
                found = self._match(name)
            species = name.species if name.stem else parse_name(found.id, organism).species
            self._mentions[text, organism] = Mention(text, *found, name.id, species)
        return self._mentions[text, organism]

    def _read(self, role: str) -> pd.DataFrame:
        """Among real miRNA names, other text is a curator's slip. A table of made-up names is kept whole."""
        cells = Cells(self._store, role, "organism", "source")
        texts = {cell: split_mirnas(cell) for cell in {cell for cell, _, _ in cells.distinct}}
        real = {name: looks_like_mirna(name) for names in texts.values() for name in names}
        balance: dict[str, int] = defaultdict(int)
        for cell, _, source in cells.distinct:
            balance[source] += sum(1 if real[name] else -1 for name in texts[cell])
        return cells.spread(
            [
                [
                    self.mention(name, organism)
                    if real[name] or balance[source] <= 0 or mirna_key(name) in self._aliases
                    else Mention(name)
                    for name in texts[cell]
                ]
                for cell, organism, source in cells.distinct
            ]
        )

    @cached_property
    def mentions(self) -> dict[str, pd.DataFrame]:
        return {role: self._read(role) for role in ("mirna", "predicted_mirna")}

    @cached_property
    def nodes(self) -> set[str]:
        return {
            each for lines in self.mentions.values() for each in values(lines["id"].drop_duplicates())
        } - {""}

    def arms_of_precursors(self, mentions: pd.DataFrame) -> pd.DataFrame:
        """For precursors with no usual arm, the same mentions again for each of their mature forms."""
        seen = defaultdict(set)
        for node in self.nodes:
            if _ARM.search(node):
                seen[parse_name(node).stem].add(node)
        unsettled = mentions.loc[mentions["id"] == mentions["plain_id"], ["written", "id", "species"]]
        arms = []
        for written, mirna, species in records(unsettled.drop_duplicates()):
            if (name := parse_name(written, species)).precursor:
                mirbase = self._mirbase(name.code)
                products = mirbase.made_from(name) if mirbase.names else seen[name.stem]
                if not mirbase.mature(mirna.lower()) & {mirna}:
                    arms += [(written, mirna, arm) for arm in products]
        table = pd.DataFrame(arms, columns=["written", "id", "arm"], dtype="str")
        return mentions.merge(table).drop(columns="id").rename(columns={"arm": "id"})

    def human_names(self) -> list[str]:
        return sorted(self._mirbase("hsa").accessions)

    def xrefs(self, mirna: str) -> set[str]:
        accession = self._mirbase(mirna.partition("-")[0]).accessions.get(mirna)
        return {f"miRBase:{accession}"} if accession else set()

    def resolve(self, names: Sequence[str]) -> list[Match]:
        return [self._resolve(clean(name)) for name in names]

    @cached_property
    def _by_text(self) -> dict[str, str]:
        by_text: dict[str, str] = {}
        for lines in self.mentions.values():
            for written, mirna in sorted(records(lines[["written", "id"]].drop_duplicates())):
                by_text.setdefault(written.casefold(), mirna)
        return by_text | {mirna.casefold(): mirna for mirna in sorted(self.nodes)}

    def _resolve(self, text: str) -> Match:
        found = Match(*self.mention(text)[1:3])
        if found.matched_by != AS_WRITTEN or found.id in self.nodes:
            return found
        made = self._by_text.get(text.casefold())
        return Match(made, AS_WRITTEN) if made else UNKNOWN
