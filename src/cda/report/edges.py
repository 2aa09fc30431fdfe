"""Edges of the evidence graph, and what each one rests on."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import pandas as pd

from cda import schema
from cda.schema import Kind, Relation, Step

_VERBS = {
    schema.ASSOCIATED: "is associated with",
    schema.NOT_ASSOCIATED: "tested negative in",
    schema.BINDS: "binds",
    schema.SPONGES: "sponges",
    schema.MIRNA_IN_DISEASE: "is implicated in",
    schema.GENE_IN_DISEASE: "is implicated in",
    schema.SHARES_GENES: "shares genes with",
    schema.TARGETS: "targets",
    schema.HOST_GENE: "is transcribed from",
    schema.SUBCLASS: "is a kind of",
}
# Where an edge comes from if it lists no evidence row.
_REFERENCE_TABLES = {
    schema.HOST_GENE: "circRNA catalogue",
    schema.SUBCLASS: "disease ontology",
    schema.SHARES_GENES: "overlap of DisGeNET's genes",
}


class Reader(Protocol):
    """The graph, as `cda.cypher.paths.PathReader` reads it."""

    def links(self, step: Step, ids: Iterable[str], among: Iterable[str] | None = None) -> pd.DataFrame: ...

    def degrees(self, kind: Kind, relation: Relation, ids: Iterable[str]) -> dict[str, int]: ...

    def rows_behind(
        self, relation: Relation, pairs: Iterable[tuple[str, str]]
    ) -> dict[tuple[str, str], list]: ...


class Node(NamedTuple):
    kind: Kind
    id: str


class Edge(NamedTuple):
    relation: Relation
    start: str
    end: str

    @property
    def nodes(self) -> tuple[Node, Node]:
        return Node(self.relation.start, self.start), Node(self.relation.end, self.end)

    @property
    def verb(self) -> str:
        return _VERBS[self.relation]


def walked(step: Step, here: str, there: str) -> Edge:
    """The edge as it is stored, whichever way it was walked."""
    forward = here < there if step.relation.symmetric else step.forward
    return Edge(step.relation, here, there) if forward else Edge(step.relation, there, here)


class _Row(NamedTuple):
    source: str
    pmids: list[int]
    ambiguous: bool
    unpublished: bool
    validated: bool
    regulation: str


@dataclass(frozen=True)
class Support:
    sources: list[str]
    pmids: list[int]  # the certain ones first, and then the newest
    predicted: bool = False
    unpublished: bool = False  # no published row supports it
    direction: str = ""
    papers_uncertain: bool = False  # only some of them may report it

    @property
    def labels(self) -> list[str]:
        direction = {"mixed": "up and down"}.get(self.direction, self.direction)
        flags = {"predicted": self.predicted, "unpublished": self.unpublished, direction: bool(direction)}
        flags["some papers uncertain"] = self.papers_uncertain
        return [label for label, applies in flags.items() if applies]


def read_support(reader: Reader, edges: Iterable[Edge]) -> dict[Edge, Support]:
    pairs = defaultdict(set)
    for edge in edges:
        pairs[edge.relation].add((edge.start, edge.end))
    return {
        Edge(relation, *pair): _summed(relation, [_Row(*row) for row in rows])
        for relation, wanted in pairs.items()
        for pair, rows in reader.rows_behind(relation, wanted).items()
    }


def _summed(relation: Relation, rows: list[_Row]) -> Support:
    if not rows:
        return Support([_REFERENCE_TABLES[relation]], [])
    # A row that only predicts an interaction is no credit to one that was validated.
    rows = [row for row in rows if row.validated] or rows
    ways = {row.regulation for row in rows if row.regulation and relation is schema.ASSOCIATED}
    pmids = {pmid for row in rows for pmid in row.pmids}
    certain = {pmid for row in rows if not row.ambiguous for pmid in row.pmids}
    return Support(
        sources=sorted({row.source + " (unpublished)" * row.unpublished for row in rows}),
        pmids=sorted(pmids, key=lambda pmid: (pmid not in certain, -pmid)),
        predicted=not rows[0].validated,
        unpublished=all(row.unpublished for row in rows),
        direction="mixed" if len(ways) > 1 else "".join(ways),
        papers_uncertain=pmids != certain,
    )
