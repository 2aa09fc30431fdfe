"""One model's scores over a pool, disease by disease, in memory that does not grow with the diseases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.runs import Trained
from cda.schema import Kind
from cda.shortlist.knowledge import KNOWN_NAMES, Knowledge, PoolKnowledge, is_published
from cda.shortlist.pool import Places, Pool

_PAIRS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Column:
    """One disease's list. Each array has an entry for each circRNA of the pool."""

    disease: str
    scores: NDArray[np.float64]
    known: NDArray[np.int8]
    places: Places


def score_columns(trained: Trained, pool: Pool, diseases: pd.Index) -> Iterator[NDArray[np.float64]]:
    circrnas, places = trained.places(Kind.CIRCRNA, pool.ids), trained.places(Kind.DISEASE, diseases)
    step = max(_PAIRS_AT_ONCE // max(len(pool), 1), 1)
    for at in range(0, len(diseases), step):
        yield from np.ascontiguousarray(trained.scores(circrnas, places[at : at + step]).T)


def ranked_columns(
    trained: Trained, knowledge: Knowledge, pool: Pool, diseases: pd.Index, include_known: bool = False
) -> Iterator[Column]:
    indexed = PoolKnowledge(knowledge, pool)
    for disease, scores in zip(diseases, score_columns(trained, pool, diseases), strict=True):
        known = indexed.of(disease)
        yield Column(disease, scores, known, pool.places(scores, include_known | ~is_published(known)))


def top_candidates(trained: Trained, knowledge: Knowledge) -> pd.DataFrame:
    """What is written back: each disease's best new circRNAs, and each circRNA's best new diseases."""
    pool, diseases, top = knowledge.studied, knowledge.diseases, trained.run.top
    # Each circRNA's `top` best scores so far. A pair below the worst of them can be forgotten at once.
    best = np.full((len(pool), min(top, len(diseases))), -np.inf)
    worst = np.full(len(pool), -np.inf)
    kept = []
    for number, column in enumerate(ranked_columns(trained, knowledge, pool, diseases.index)):
        rank = column.places.rank
        better = np.flatnonzero((rank > 0) & (column.scores > worst))
        best[better, best[better].argmin(axis=1)] = column.scores[better]
        worst[better] = best[better].min(axis=1)
        leading = column.places.holders & (rank <= top)
        entry = np.union1d(better, np.flatnonzero(leading))
        cells = column.scores, rank, column.known, leading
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
            "known": KNOWN_NAMES[pairs["known"]],
        }
    )


def _ranks_in_circrna(trained: Trained, knowledge: Knowledge, pairs: pd.DataFrame) -> NDArray[np.int64]:
    """Exact ranks for the few pairs that lead a disease's list but not their circRNA's."""
    entries, row = np.unique(pairs["entry"], return_inverse=True)
    pool = Pool(knowledge.studied.circrnas.iloc[entries])
    scores, numbers = pairs["score"].to_numpy(), pairs["number"].to_numpy()
    ranks = np.ones(len(pairs), dtype=np.int64)
    for number, column in enumerate(ranked_columns(trained, knowledge, pool, knowledge.diseases.index)):
        other = column.scores[row]
        ahead = (other > scores) | ((other == scores) & (number < numbers))
        ranks += ahead & (column.places.rank[row] > 0) & (number != numbers)
    return ranks
