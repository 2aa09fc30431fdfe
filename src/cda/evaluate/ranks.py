"""Where test pairs stand in a list of candidates."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cda.errors import CdaError
from cda.graph import Floats, Ints, Mask
from cda.scorer import Scorer, diseases_at_once

# Scores that are equal on paper differ by rounding, by about 1e-16 of the largest term that went into them.
_NOISE = 1e-12


class Standing(NamedTuple):
    """Rivals are the candidates that are not test pairs. A pair and its ties fill the ranks (first, last]."""

    above: Floats | Ints  # rivals with a higher score
    tied: Floats | Ints  # rivals with the same
    rivals: Floats | Ints
    first: Floats
    last: Floats


def tolerance_of(scores: Floats) -> float:
    return _NOISE * max(scores.max(initial=0), -scores.min(initial=0))


def outscoring(values: Floats, scores: Floats, chosen: Mask, tolerance: float) -> tuple[Ints, Ints]:
    """For each value, how many of the chosen scores lie above it, and how many tie with it."""
    if len(values) == 1:  # not worth a sort
        above = np.array([np.count_nonzero((scores > values[0] + tolerance) & chosen)])
        return above, np.count_nonzero((scores >= values[0] - tolerance) & chosen) - above
    ordered = np.sort(scores[chosen])
    not_above = np.searchsorted(ordered, values + tolerance, side="right")
    return len(ordered) - not_above, not_above - np.searchsorted(ordered, values - tolerance)


def standing(
    values: Floats, scores: Floats, rivals: Mask, tolerance: float, population: int | None = None
) -> Standing:
    """Of the test pairs in one list. If the rivals are a sample of a `population`, ranks scale up to it."""
    count = np.count_nonzero(rivals)
    # n sampled rivals cut the list into n + 1 stretches of the same expected length.
    stretch = 1.0 if population is None else (population + 1) / (count + 1)
    above, tied = outscoring(values, scores, rivals, tolerance)
    return standing_after(values, above, tied, np.full(len(values), count), tolerance, stretch)


def standing_after(
    values: Floats, above: Ints, tied: Ints, rivals: Ints, tolerance: float, stretch: float = 1.0
) -> Standing:
    """Once the rivals are counted: the test pairs of one list also take ranks from each other."""
    ahead, level = outscoring(values, values, np.ones(len(values), dtype=bool), tolerance)
    first = above * stretch + ahead
    return Standing(above, tied, rivals, first, first + (tied + 1) * stretch + level - 1)


def placements(parts: list[tuple[str, bool, Ints, Standing]]) -> pd.DataFrame:
    """One row per list, test pair and `novel`, which says whether pairs known in a relative were left out."""
    parts = [part for part in parts if part[3].rivals.any()]
    lengths = [len(pairs) for _, _, pairs, _ in parts]
    columns = {
        "list": np.repeat(np.array([part[0] for part in parts], dtype=object), lengths),
        "novel": np.repeat(np.array([part[1] for part in parts], dtype=bool), lengths),
        "pair": np.concatenate([np.empty(0, dtype=np.int64), *(part[2] for part in parts)]),
    }
    for place, name in enumerate(Standing._fields):
        columns[name] = np.concatenate([np.empty(0), *(part[3][place] for part in parts)])
    return pd.DataFrame(columns)


def places_in(scorer: Scorer, circrnas: pd.Index, diseases: pd.Index) -> tuple[Ints, Ints]:
    rows, columns = scorer.circrnas.get_indexer(circrnas), scorer.diseases.get_indexer(diseases)
    if (rows < 0).any() or (columns < 0).any():
        raise CdaError("A model did not score every circRNA and disease that has an association.")
    return rows, columns


def scores_at(scorer: Scorer, rows: Ints, columns: Ints) -> Floats:
    scores, width = np.empty((len(rows), len(columns))), diseases_at_once(len(rows))
    for start in range(0, len(columns) if len(rows) else 0, width):
        scores[:, start : start + width] = scorer.score(rows, columns[start : start + width])
    if not np.isfinite(scores).all():
        raise CdaError("A model gave scores that are not finite. If you changed its settings, undo that.")
    return scores


def scores_in_scope(scorer: Scorer, circrnas: pd.Index, diseases: pd.Index) -> Floats:
    return scores_at(scorer, *places_in(scorer, circrnas, diseases))
