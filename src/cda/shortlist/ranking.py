"""One model's scores over a pool, disease by disease, in memory that does not grow with the diseases."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.runs import Trained
from cda.schema import Kind
from cda.scorer import diseases_at_once
from cda.shortlist.knowledge import KNOWN_NAMES, Knowledge, PoolKnowledge, is_published
from cda.shortlist.pool import Places, Pool

_SEED_DISEASES = 32


@dataclass(frozen=True)
class Column:
    """One disease's list. Each array has an entry for each circRNA of the pool."""

    pool: Pool
    disease: str
    scores: NDArray[np.float64]
    known: NDArray[np.int8]
    competing: NDArray[np.bool_]

    @cached_property
    def places(self) -> Places:
        return self.pool.places(self.scores, self.competing)

    def first_places(self, top: int, floor: float = np.inf) -> Places:
        """The first `top`, and those of all that score `floor` or more. The rest need no sorting."""
        scores, count = self.scores[self.competing], top
        while (count := 4 * count) < len(scores):
            lowest = min(np.partition(scores, -count)[-count], floor)
            places = self.pool.places(self.scores, self.competing & (self.scores >= lowest))
            if places.rank.max() >= top:
                return places
        return self.places


def score_columns(trained: Trained, pool: Pool, diseases: pd.Index) -> Iterator[NDArray[np.float64]]:
    circrnas, places = trained.places(Kind.CIRCRNA, pool.ids), trained.places(Kind.DISEASE, diseases)
    step = diseases_at_once(len(pool))
    for at in range(0, len(diseases), step):
        yield from np.ascontiguousarray(trained.scores(circrnas, places[at : at + step]).T)


def columns(
    trained: Trained,
    knowledge: Knowledge,
    pool: Pool,
    diseases: pd.Index,
    competing_anyway: NDArray[np.bool_] | bool = False,
) -> Iterator[Column]:
    indexed = PoolKnowledge(knowledge, pool)
    for disease, scores in zip(diseases, score_columns(trained, pool, diseases), strict=True):
        known = indexed.of(disease)
        competing = (competing_anyway | ~is_published(known)) & ~np.isnan(scores)
        yield Column(pool, disease, scores, known, competing)


class _Best:
    """Each circRNA's best scores so far. A pair that does not beat the worst of them can be forgotten."""

    def __init__(self, start: NDArray[np.float64], count: int) -> None:
        self._scores, self.worst = np.repeat(start[:, None], count, axis=1), start

    def take(self, column: Column) -> NDArray[np.int64]:
        better = np.flatnonzero(column.competing & (column.scores > self.worst))
        self._scores[better, self._scores[better].argmin(axis=1)] = column.scores[better]
        self.worst[better] = self._scores[better].min(axis=1)
        return better


def top_candidates(trained: Trained, knowledge: Knowledge) -> pd.DataFrame:
    """What is written back: each disease's best new circRNAs, and each circRNA's best new diseases."""
    pool, diseases, top = knowledge.studied, knowledge.diseases, trained.run.top
    # Much-studied diseases lead most circRNAs' lists, so they set a bar that few other pairs pass.
    popular = np.argsort(-knowledge.degrees("disease", diseases.index))[: _SEED_DISEASES + top]
    bar = _Best(np.full(len(pool), -np.inf), min(top, len(diseases)))
    for column in columns(trained, knowledge, pool, diseases.index[popular]):
        bar.take(column)

    best, kept = _Best(np.nextafter(bar.worst, -np.inf), min(top, len(diseases))), []
    for number, column in enumerate(columns(trained, knowledge, pool, diseases.index)):
        better = best.take(column)
        places = column.first_places(top, column.scores[better].min(initial=np.inf))
        leading = places.holders & (places.rank <= top)
        entry = np.union1d(better, np.flatnonzero(leading))
        cells = column.scores, places.rank, column.known, leading
        kept.append((entry, np.full(len(entry), number), *(each[entry] for each in cells)))
    names = ["entry", "number", "score", "rank_in_disease", "known", "leading"]
    pairs = pd.DataFrame(dict(zip(names, map(np.concatenate, zip(*kept, strict=True)), strict=True)))
    pairs = pairs.sort_values(["entry", "score", "number"], ascending=[True, False, True])
    pairs["rank_in_circrna"] = pairs.groupby("entry").cumcount() + 1
    pairs = pairs[pairs["leading"] | (pairs["rank_in_circrna"] <= top)]
    beyond = pairs["rank_in_circrna"] > top
    pairs.loc[beyond, "rank_in_circrna"] = _ranks_in_circrna(trained, knowledge, pairs[beyond])

    pairs = pairs.sort_values(["number", "rank_in_disease", "entry"])
    return pd.DataFrame(
        {
            "circrna": pool.ids[pairs["entry"]],
            "circrna_name": pool.circrnas["name"].array[pairs["entry"]],
            "disease": diseases.index[pairs["number"]],
            "disease_name": diseases.array[pairs["number"]],
            **{name: pairs[name].array for name in ("score", "rank_in_disease", "rank_in_circrna")},
            "known": KNOWN_NAMES.take(pairs["known"].to_numpy()),
        }
    )


def _ranks_in_circrna(trained: Trained, knowledge: Knowledge, pairs: pd.DataFrame) -> NDArray[np.int64]:
    """Exact ranks for the few pairs that lead a disease's list but not their circRNA's."""
    entries, row = np.unique(pairs["entry"], return_inverse=True)
    pool = Pool(knowledge.studied.circrnas.iloc[entries])
    scores, numbers = pairs["score"].to_numpy(), pairs["number"].to_numpy()
    ranks = np.ones(len(pairs), dtype=np.int64)
    for number, column in enumerate(columns(trained, knowledge, pool, knowledge.diseases.index)):
        other = column.scores[row]
        ahead = (other > scores) | ((other == scores) & (number < numbers))
        ranks += ahead & column.competing[row] & (number != numbers)
    return ranks
