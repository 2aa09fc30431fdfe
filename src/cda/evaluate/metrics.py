"""From the placements of test pairs to figures with bootstrap intervals, and to curves."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from cda.graph import Floats

RESAMPLES = 500
Statistic = Callable[[Floats], float]  # of how often each row was drawn


def outranked(placed: pd.DataFrame) -> Floats:
    """The share of its rivals that each test pair outranks. A tie counts half."""
    return (1 - (placed["above"] + placed["tied"] / 2) / placed["rivals"]).to_numpy()


def _mean(values: Floats) -> Statistic:
    return lambda weights: float(weights @ values / weights.sum())


def _auc(placed: pd.DataFrame) -> Statistic:
    return _mean(outranked(placed))


def _hits(top: int, placed: pd.DataFrame) -> Statistic:
    expected_rank = (placed["first"] + 1 + placed["last"]) / 2
    return _mean((expected_rank <= top).to_numpy(dtype=float))


def _rivals_before(placed: pd.DataFrame) -> Floats:
    """Test pairs that tie with rivals are spread evenly among them, which is their expected place."""
    ties = placed.groupby(["fold", "above", "tied"])
    share = (ties.cumcount() + 1) / (ties["pair"].transform("size") + 1)
    return (placed["above"] + placed["tied"] * share).to_numpy()


def _average_precision(placed: pd.DataFrame) -> Statistic:
    wrong, folds = _rivals_before(placed), placed["fold"].to_numpy()
    order = np.lexsort((wrong, folds))
    wrong, fold_start = wrong[order], np.searchsorted(folds[order], folds[order])

    def statistic(weights: Floats) -> float:
        drawn = weights[order]
        before = np.cumsum(drawn) - drawn
        right = before - before[fold_start] + (drawn + 1) / 2
        return float(drawn @ (right / (right + wrong)) / drawn.sum())

    return statistic


# Each metric's list, and its statistic.
METRICS: dict[str, tuple[str, Callable[[pd.DataFrame], Statistic]]] = {
    "auc": ("pooled", _auc),
    "aupr": ("pooled", _average_precision),
    "hits@50": ("disease", partial(_hits, 50)),
    "disease_auc": ("disease", _auc),
    "circrna_hits@10": ("circrna", partial(_hits, 10)),
    "cold_disease_auc": ("cold", _auc),
    "cold_hits@1000": ("cold", partial(_hits, 1000)),
    "mixed_auc": ("mixed", _auc),
}


def rows_of(placed: pd.DataFrame, kind: str, novel: bool = False) -> pd.DataFrame:
    return placed[(placed["list"] == kind) & (placed["novel"] == novel)]


def value_of(metric: str, placed: pd.DataFrame) -> float:
    kind, statistic = METRICS[metric]
    rows = rows_of(placed, kind)
    return statistic(rows)(np.ones(len(rows))) if len(rows) else np.nan


def measure(metric: str, placed: pd.DataFrame, seed: int, novel: bool = False) -> dict[str, float]:
    """The value, its 95% interval and the number of pairs. Rows of one `group` are resampled together."""
    kind, make = METRICS[metric]
    rows = rows_of(placed, kind, novel)
    if rows.empty:
        return {"value": np.nan, "low": np.nan, "high": np.nan, "pairs": 0}
    statistic, rng = make(rows), np.random.default_rng(seed)
    groups, group_of = np.unique(rows["group"], return_inverse=True)
    low = high = np.nan
    if (count := len(groups)) > 1:
        draws = (np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
        low, high = np.quantile([statistic(drawn[group_of].astype(float)) for drawn in draws], [0.025, 0.975])
    return {"value": statistic(np.ones(len(rows))), "low": low, "high": high, "pairs": rows["pair"].nunique()}


def roc_curve(placed: pd.DataFrame) -> tuple[Floats, Floats]:
    """False and true positive rates. Ties make straight stretches, so the area is the AUC."""
    rows, rates = rows_of(placed, "pooled"), np.linspace(0, 1, 501)
    start, width = (rows["above"] / rows["rivals"]).to_numpy(), (rows["tied"] / rows["rivals"]).to_numpy()
    found = [np.clip((rate - start + 1e-12) / (width + 1e-12), 0, 1).mean() for rate in rates]
    return np.append(0.0, rates), np.append(0.0, found)


def precision_curve(placed: pd.DataFrame) -> tuple[Floats, Floats]:
    """Recall, and precision averaged over the folds."""
    recalls, curves = np.linspace(0, 1, 201), []
    for _, rows in rows_of(placed, "pooled").groupby("fold"):
        right = np.arange(1, len(rows) + 1)
        curves.append(np.interp(recalls, right / len(rows), right / (right + np.sort(_rivals_before(rows)))))
    return recalls, np.mean(curves, axis=0)
