"""The graph that leaves the lab, which every format is written from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.columns import among, cells
from cda.schema import ASSOCIATED, NOT_ASSOCIATED, Kind, Relation
from cda.tables import DerivedGraph

LABELS = ["unpublished", "has_unpublished_evidence"]


@dataclass(frozen=True)
class Predictions:
    model: str
    pairs: pd.DataFrame  # `start`, `end` and the relationships' properties


@dataclass(frozen=True)
class Outgoing:
    """As in `DerivedGraph`. With unpublished rows in it, each table also has the `LABELS`."""

    entities: Mapping[Kind, pd.DataFrame]
    edges: Mapping[Relation, pd.DataFrame]
    predictions: Sequence[Predictions]

    @classmethod
    def whole(cls, graph: DerivedGraph, predictions: Sequence[Predictions]) -> Self:
        return cls(graph.entities, graph.edges, [_within(graph, each) for each in predictions])

    @classmethod
    def published(cls, graph: DerivedGraph, predictions: Sequence[Predictions]) -> Self:
        """`graph` is derived from the published rows alone. `known` could tell of the others."""
        bare = [Predictions(each.model, each.pairs.drop(columns="known")) for each in predictions]
        return cls.whole(graph, bare)

    @classmethod
    def labelled(
        cls,
        graph: DerivedGraph,
        predictions: Sequence[Predictions],
        published: DerivedGraph,
        own_rows: Collection[int],
    ) -> Self:
        own, entities, edges = set(own_rows), {}, {}
        mentions = graph.mentions[graph.mentions["evidence"].isin(own)]
        for kind, nodes in graph.entities.items():
            entities[kind] = nodes.assign(
                unpublished=~among(nodes["id"], published.entities[kind]["id"]),
                has_unpublished_evidence=nodes["id"].isin(mentions["id"][mentions["kind"] == kind.value]),
            )
        for relation, pairs in graph.edges.items():
            edges[relation] = pairs.assign(
                unpublished=~_ends(pairs).isin(_ends(published.edges[relation])),
                has_unpublished_evidence=[not own.isdisjoint(rows) for rows in cells(pairs["evidence"])],
            )
        marked = [
            Predictions(each.model, each.pairs.assign(unpublished=~_studied(published, each.pairs)))
            for each in predictions
        ]
        return cls(entities, edges, marked)


def _ends(pairs: pd.DataFrame) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(pairs[["start", "end"]])


def _studied(graph: DerivedGraph, pairs: pd.DataFrame) -> NDArray[np.bool_]:
    """Only what has disease evidence is predicted for, so even a known node's prediction tells of some."""
    findings = pd.concat([graph.edges[each][["start", "end"]] for each in (ASSOCIATED, NOT_ASSOCIATED)])
    return among(pairs["start"], findings["start"]) & among(pairs["end"], findings["end"])


def _within(graph: DerivedGraph, predictions: Predictions) -> Predictions:
    return Predictions(predictions.model, predictions.pairs[_studied(graph, predictions.pairs)])
