"""The package's one entry point."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from cda.builds import HG38
from cda.columns import records
from cda.errors import InputError
from cda.identity import notes
from cda.identity.claims import Claim, read_claims
from cda.identity.derive import derive
from cda.identity.mentions import UNKNOWN, Match, ambiguous
from cda.identity.reference import References
from cda.identity.resolvers import Resolvers
from cda.identity.store import without_collection
from cda.progress import log
from cda.schema import HUMAN, Kind
from cda.tables import CIRCRNA_ROLES, DerivedGraph, Tables

if TYPE_CHECKING:
    from cda.graph import Reference


class Identity:
    """Names to IDs, as a pure function of the tables. Each method reads only the columns that it needs."""

    def __init__(self, tables: Tables) -> None:
        self._resolvers = Resolvers(tables)
        self._references = References(self._resolvers)

    @without_collection()
    def resolve(self, kind: Kind, names: Iterable[str], build: str | None = None) -> pd.DataFrame:
        """`input`, `id` ("" if unknown), `name` and `matched_by`, row for row."""
        kind, typed, resolvers = Kind(kind), list(names), self._resolvers
        distinct = list(dict.fromkeys(typed))
        if kind == Kind.CIRCRNA:
            matches = self._find_circrnas([read_claims(name, build=build or "") for name in distinct])
        elif kind == Kind.GENE:
            matches = resolvers.genes.resolve(distinct, resolvers.hosts.values())
        else:
            matches = (resolvers.mirnas if kind == Kind.MIRNA else resolvers.diseases).resolve(distinct)
        found = {name: self._named(kind, name, match) for name, match in zip(distinct, matches, strict=True)}
        rows = [(name, *found[name]) for name in typed]
        return pd.DataFrame(rows, columns=["input", "id", "name", "matched_by"], dtype="str")

    def _named(self, kind: Kind, text: str, match: Match) -> tuple[str, str, str]:
        """ID, name and rule. A name goes to a numbered node only if it is no other node's."""
        resolvers, numbered = self._resolvers, self._resolvers.numbered[kind]
        namesake = numbered.by_name(text)
        if found := numbered.by_id(text) or (
            not (namesake and resolvers.is_node(kind, text, match.id)) and namesake
        ):
            return found.id, numbered.names[found.id], found.matched_by
        return match.id, match.id and resolvers.name(kind, match.id), match.matched_by

    def _find_circrnas(self, rows: Sequence[list[Claim]]) -> list[Match]:
        catalogue = self._resolvers.catalogue
        places = [(each.position, each.build) for claims in rows for each in claims if each.position]
        if any(build == HG38 for _, build in places) and catalogue.chain is None:
            raise InputError(f"hg38 positions cannot be read yet. {notes.NEEDS_CHAIN}")
        if warning := notes.build_warning(places, catalogue):
            log.warning(f"{warning} Give the build with --build.")
        matches = []
        for claims in rows:
            found = [self._resolvers.circrnas.find(claim) for claim in claims] or [UNKNOWN]
            ids = {match.id or claim.lead.id for match, claim in zip(found, claims, strict=False)}
            matches.append(found[0] if len(ids) <= 1 else Match("", ambiguous(ids)))
        return matches

    @without_collection()
    def resolve_circrnas(self, names: pd.DataFrame, build: str | None = None) -> pd.DataFrame:
        """For rows of `CIRCRNA_ROLES`: `id`, `name`, `matched_by`, `host_gene` and the hg19 position.

        `build` overrules the rows' own. Where `id` is "", the host gene and position are still given if they
        can be. Unknown text is "", and an unknown `start` and `end` are 0.
        """
        resolvers = self._resolvers
        cells = names.reindex(columns=CIRCRNA_ROLES).astype("str").fillna("")
        rows = list(records(cells.assign(build=build) if build else cells))
        claims = [read_claims(*row) for row in rows]
        described = []
        for row, each, match in zip(rows, claims, self._find_circrnas(claims), strict=True):
            circrna, name, matched_by = self._named(Kind.CIRCRNA, row[0], match)
            host, position = (resolvers.host(circrna), resolvers.position(circrna)) if circrna else ("", None)
            if len(each) == 1 and (claim := each[0]).lead.species == HUMAN:
                if claim.position and not position:
                    position = resolvers.catalogue.in_hg19(claim.position, claim.build)
                host = host or resolvers.claimed_host(claim)
                if position and not host:
                    host = resolvers.genes.host(resolvers.catalogue.host_at(position))
            elif not each:
                host = resolvers.genes.host(row[2])
            described.append((circrna, name, matched_by, host, *(position or ("", 0, 0, ""))))
        columns = ["id", "name", "matched_by", "host_gene", "chrom", "start", "end", "strand"]
        types = {column: "int64" if column in ("start", "end") else "str" for column in columns}
        return pd.DataFrame(described, index=names.index, columns=columns).astype(types)

    def known_genes(self, symbols: Iterable[str]) -> set[str]:
        """Those that a catalogue, a gene table or the evidence has. Any misspelt circGENE gives a symbol."""
        wanted = set(symbols) - {""}
        others = sorted(each for each in wanted if not self._resolvers.catalogue.is_host(each))
        found = self.resolve(Kind.GENE, others)["id"].tolist() if others else []
        return wanted - {each for each, gene in zip(others, found, strict=True) if not gene}

    def suggest(self, kind: Kind, name: str, limit: int = 3) -> list[str]:
        """Near matches for "did you mean", those with evidence first. They are never applied."""
        return notes.suggest(Kind(kind), name, limit, self._resolvers)

    @without_collection()
    def derive(self) -> DerivedGraph:
        return derive(self._resolvers, self._references.junctions().to_dict())

    @without_collection()
    def warnings(self, source_name: str) -> list[str]:
        """What the user should know about the names in a source."""
        return notes.source_warnings(source_name, self._resolvers)

    @without_collection()
    def reference(self) -> "Reference":
        """The human reference tables by ID, with nothing that was learned from association rows."""
        return self._references.for_models()

    @without_collection()
    def describe_circrnas(self, ids: Iterable[str]) -> pd.DataFrame:
        """`name`, `host_gene`, `position` (hg19, from 0), `strand`, `length` and `junction`, by ID.

        Unknown text is "", and an unknown length is 0.
        """
        return self._references.describe(ids)

    def sequences(self, kind: Kind) -> dict[str, str]:
        """The circRNAs' or the human miRNAs' by ID, in DNA letters."""
        if kind == Kind.CIRCRNA:
            return self._references.circrna_sequences
        return self._references.sequences(kind, literature=True)

    @without_collection()
    def disease_relatives(self, id: str) -> tuple[set[str], set[str]]:
        """The ancestors and the descendants, over the whole ontology."""
        hierarchy = self._resolvers.diseases.hierarchy
        return hierarchy.ancestors([id]), hierarchy.descendants([id])

    def mappings(self) -> pd.DataFrame:
        """`kind`, `written`, `id`, `name` and `matched_by`, for every spelling in the evidence."""
        rows = []
        for kind in Kind:
            lines = self._resolvers.all_mentions(kind)
            lines = lines.loc[lines["id"] != "", ["written", "id", "matched_by"]].drop_duplicates()
            numbered = self._resolvers.numbered[kind].names
            rules = {(written, node): rule for written, node, rule in sorted(records(lines))}
            rows += [
                (kind.value, written, node, numbered.get(node) or self._resolvers.name(kind, node), rule)
                for (written, node), rule in rules.items()
            ]
        return pd.DataFrame(rows, columns=["kind", "written", "id", "name", "matched_by"], dtype="str")
