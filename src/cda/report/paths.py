"""The strongest paths from circRNAs to a disease, weighted so that hubs do not dominate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from cda import schema
from cda.report.edges import Edge, Node, Reader, walked
from cda.schema import Kind, Relation, Step

MOST_PATHS = 8
_MOST_OF_A_ROUTE = 3
_PREDICTED_WEIGHT = 0.1
_ENOUGH_SPECIFIC_PATHS = 2


@dataclass(frozen=True)
class Route:
    """A kind of path. A loose one joins so many pairs that it says little about any."""

    title: str
    steps: tuple[Step, ...]
    loose: bool = False

    @property
    def kinds(self) -> list[Kind]:
        return [
            Kind.CIRCRNA,
            *(each.relation.end if each.forward else each.relation.start for each in self.steps),
        ]


def _back(step: Step) -> Step:
    return Step(step.relation, not step.forward)


_ASSOCIATED, _SPONGES, _HOST, _SUBCLASS, _MIRNA_IN, _GENE_IN = (
    Step(relation, True)
    for relation in (
        *(schema.ASSOCIATED, schema.SPONGES, schema.HOST_GENE),
        *(schema.SUBCLASS, schema.MIRNA_IN_DISEASE, schema.GENE_IN_DISEASE),
    )
)
ROUTES = (
    Route("shared miRNA", (_SPONGES, _MIRNA_IN)),
    Route("host gene", (_HOST, _GENE_IN)),
    Route("bound protein", (Step(schema.BINDS, True), _GENE_IN)),
    Route("subtype", (_ASSOCIATED, _SUBCLASS)),
    Route("broader disease", (_ASSOCIATED, _back(_SUBCLASS))),
    Route("miRNA of a subtype", (_SPONGES, _MIRNA_IN, _SUBCLASS)),
    Route("miRNA target", (_SPONGES, Step(schema.TARGETS, True), _GENE_IN)),
    Route("circRNA with the same miRNA", (_SPONGES, _back(_SPONGES), _ASSOCIATED)),
    Route("circRNA of the same gene", (_HOST, _back(_HOST), _ASSOCIATED)),
    Route("sister disease", (_ASSOCIATED, _SUBCLASS, _back(_SUBCLASS)), loose=True),
    Route("disease with shared genes", (_ASSOCIATED, Step(schema.SHARES_GENES, True)), loose=True),
    Route("disease with a shared circRNA", (_ASSOCIATED, _back(_ASSOCIATED), _ASSOCIATED), loose=True),
)


@dataclass(frozen=True)
class Path:
    route: Route
    ids: tuple[str, ...]
    weight: float
    predicted: bool

    @property
    def nodes(self) -> list[Node]:
        return list(map(Node, self.route.kinds, self.ids))

    @property
    def edges(self) -> list[Edge]:
        return [walked(step, *ends) for step, ends in zip(self.route.steps, pairwise(self.ids), strict=True)]


@dataclass
class Paths:
    """One pair's paths."""

    strongest: list[Path] = field(default_factory=list)
    total: int = 0
    specific: int = 0

    @property
    def level(self) -> str:
        return "some" if self.specific >= _ENOUGH_SPECIFIC_PATHS else "little" if self.total else "none"

    @property
    def summary(self) -> str:
        if not self.total:
            return "No support: no path in the loaded evidence joins the two."
        count = f"{self.total:,} paths join" if self.total > 1 else "1 path joins"
        specific = {0: "None is", 1: "1 is"}.get(self.specific, f"{self.specific:,} are")
        return (
            f"{'Little support: ' * (self.level == 'little')}{count} the two. "
            f"{specific} specific "
            "(through a miRNA, a gene, or a subtype or parent of the disease, with no predicted edge)."
        )


def find_paths(reader: Reader, circrnas: Sequence[str], disease: str) -> dict[str, Paths]:
    """The number of queries does not depend on the number of circRNAs."""
    walker, found = _Walker(reader, circrnas, disease), {circrna: Paths() for circrna in circrnas}
    for route in ROUTES:
        walks, places = walker.walks(route), list(range(len(route.steps) + 1))
        for circrna, count in walks[0].value_counts().items():
            found[circrna].total += count
        if not route.loose:
            for circrna, count in walks[0][~walks["predicted"]].value_counts().items():
                found[circrna].specific += count
        walks = walks.sort_values(
            ["predicted", "weight", *places], ascending=[True, False] + [True] * len(places)
        )
        best = walks.drop_duplicates([0, 1]).groupby(0).head(1 if route.loose else _MOST_OF_A_ROUTE)
        for *ids, weight, predicted in best[[*places, "weight", "predicted"]].to_numpy().tolist():
            found[ids[0]].strongest.append(Path(route, tuple(ids), weight, predicted))
    for paths in found.values():
        paths.strongest.sort(key=lambda path: (path.route.loose, path.predicted, -path.weight))
        del paths.strongest[MOST_PATHS:]
    return found


class _Walker:
    """Walks in from both ends, and reads each end's links and each node's degree once."""

    def __init__(self, reader: Reader, circrnas: Sequence[str], disease: str) -> None:
        self._reader = reader
        self._first = {step: reader.links(step, circrnas) for step in {each.steps[0] for each in ROUTES}}
        self._last = {
            step: reader.links(_back(step), [disease]).rename(columns={"near": "far", "far": "near"})
            for step in {each.steps[-1] for each in ROUTES}
        }
        self._degrees: dict[tuple[Kind, Relation], dict[str, int]] = defaultdict(dict)

    def walks(self, route: Route) -> pd.DataFrame:
        """The IDs in columns 0, 1, ..., with `weight` and `predicted`. No node comes twice in a row."""
        first, last, kinds = self._first[route.steps[0]], self._last[route.steps[-1]], route.kinds
        middle = [self._reader.links(step, first["far"], last["near"]) for step in route.steps[1:-1]]
        walks = pd.DataFrame({0: first["near"].drop_duplicates(), "weight": 1.0, "predicted": False})
        for place, links in enumerate([first, *middle, last]):
            walks = walks.merge(links.rename(columns={"near": place, "far": place + 1}), on=place)
            validated = walks.pop("validated")
            walks["weight"] *= walks.pop("jaccard") * np.where(validated, 1, _PREDICTED_WEIGHT)
            walks["predicted"] |= ~validated
            for earlier in range(place + 1):
                if kinds[earlier] is kinds[place + 1]:
                    walks = walks[walks[earlier] != walks[place + 1]]
        # A subtype stands for the disease itself, whose degree no route counts.
        weighed = route.steps[:-1] if route.steps[-1] == _SUBCLASS else route.steps
        for place, around in enumerate(pairwise(weighed), start=1):
            for step in around:
                walks["weight"] /= np.sqrt(self._degrees_of(kinds[place], step.relation, walks[place]))
        return walks

    def _degrees_of(self, kind: Kind, relation: Relation, ids: pd.Series) -> pd.Series:
        known = self._degrees[kind, relation]
        if missing := set(ids.unique()) - known.keys():
            known |= self._reader.degrees(kind, relation, missing)
        return ids.map(known).astype(float)
