"""A run: one model's training, and its scorer read through today's IDs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.schema import Kind
from cda.scorer import Scorer

SCORED_KINDS = (Kind.CIRCRNA, Kind.DISEASE)


@dataclass(frozen=True)
class Run:
    number: int
    model: str
    created: str  # ISO 8601, in UTC
    seed: int
    top: int
    fingerprint: str  # of the sources that it was trained on
    metapaths: list[str]
    settings: dict[str, Any]
    versions: dict[str, str]
    sources: list[dict[str, Any]]  # name, checksum and credit
    details: dict[str, Any]
    former_ids: dict[str, dict[str, str]] = field(default_factory=dict)  # by kind: its ID to the current one

    @property
    def id(self) -> str:
        return f"{self.model}-{self.number}"

    def following(self, successors: Mapping[Kind, Mapping[str, str]]) -> Self:
        """The run, once these IDs have changed."""
        former_ids = {}
        for kind in SCORED_KINDS:
            moves, earlier = successors.get(kind, {}), self.former_ids.get(kind, {})
            merged = {**moves, **{old: moves.get(new, new) for old, new in earlier.items()}}
            former_ids[kind.value] = {old: new for old, new in merged.items() if old != new}
        return replace(self, former_ids=former_ids)


def latest_by_model(runs: Iterable[Run]) -> dict[str, Run]:
    return {run.model: run for run in sorted(runs, key=lambda run: run.number)}


@dataclass(frozen=True)
class Trained:
    run: Run
    scorer: Scorer

    def places(self, kind: Kind, ids: pd.Index) -> NDArray[np.int64]:
        """Where the scorer has each of today's IDs, or -1."""
        own = self.scorer.circrnas if kind is Kind.CIRCRNA else self.scorer.diseases
        places = own.get_indexer(ids)
        if former := self.run.former_ids.get(kind):
            old = pd.Series(own.get_indexer(list(former)), index=list(former.values()))
            old = old[old >= 0].groupby(level=0).min().reindex(ids, fill_value=-1).to_numpy()
            places = np.where(places >= 0, places, old)
        return places

    def scores(self, circrnas: NDArray[np.int64], diseases: NDArray[np.int64]) -> NDArray[np.float64]:
        """Scores for the results of `places`, with NaN where the model cannot score."""
        rows, columns = circrnas >= 0, diseases >= 0
        if rows.size and columns.size and rows.all() and columns.all():
            return self.scorer.score(circrnas, diseases).astype(np.float64, copy=False)
        scores = np.full((len(circrnas), len(diseases)), np.nan)
        if rows.any() and columns.any():
            scores[np.ix_(rows, columns)] = self.scorer.score(circrnas[rows], diseases[columns])
        return scores
