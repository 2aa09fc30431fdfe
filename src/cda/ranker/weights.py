"""Three penalised logistic regressions, which add up to one weight per feature for each kind of circRNA."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cda.errors import NotEnoughDataError
from cda.graph import Floats, Mask
from cda.ranker.examples import Examples
from cda.ranker.features import FEATURES, Stage, feature_of
from cda.ranker.table import Parts
from cda.schema import ASSOCIATED

FEWEST_PAIRS = 30
_FEWEST_OF_A_KIND = 10  # with fewer, studied and unstudied circRNAs share their weights
_PROFILE_PRIOR = 0.5  # a studied circRNA's papers already tell part of what its profile would
_PENALTIES = {Stage.PROFILE: 20.0, Stage.RECORD: 40.0, Stage.DISEASE: 40.0}
_LEAST_SPREAD = 0.1  # so that a rare feature is not scaled up until its penalty vanishes


class Linear(NamedTuple):
    weights: Floats
    intercept: float


def logistic(
    values: Floats,
    labels: Mask,
    counts: Floats,
    offsets: Floats,
    penalty: float,
    priors: Floats,
    rising: Mask,
) -> Linear:
    """Minimise weighted log loss + penalty / 2 * |(weights - priors) * spread|^2, with `rising` >= 0."""
    centres, spread = values.mean(axis=0, dtype=float), values.std(axis=0, dtype=float) + _LEAST_SPREAD
    scaled, targets, total = (values - centres) / spread, priors * spread, counts @ labels

    def loss(guess: Floats) -> tuple[float, Floats]:
        logits, apart = scaled @ guess[1:] + guess[0] + offsets, guess[1:] - targets
        errors = counts * (expit(logits) - labels)
        value = counts @ (np.logaddexp(0, logits) - labels * logits) + penalty / 2 * apart @ apart
        return value / total, np.append(errors.sum(), errors @ scaled + penalty * apart) / total

    start = np.append(np.log(total / (counts @ ~labels)) - offsets.mean(), targets)
    bounds = [(0 if each else None, None) for each in (False, *rising)]
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return Linear(best[1:] / spread, best[0] - best[1:] / spread @ centres)


def fit_weights(examples: Examples, shrinkage: float = 1.0, features: Collection[str] = FEATURES) -> Parts:
    """`weights`, `centres` and `levels`, each with a row for unstudied circRNAs and a row for studied ones.

    Taking each circRNA's `density` as an offset undoes the sampling, which puts both kinds on one scale.
    """
    values, positive, studied = examples.values, examples.positive, examples.studied
    names = [feature_of(column) for column in examples.columns]
    priors = np.array([FEATURES[name].prior for name in names])
    rising = np.array([FEATURES[name].rising for name in names])
    # A pair that several rounds hide is still one observation.
    counts = 1 / np.bincount(examples.pair[positive])[examples.pair]
    kinds = [(examples.rival_of < 0) & (studied == kind) for kind in (False, True)]
    usable = _usable(examples, kinds)

    def of(stage: Stage) -> Mask:
        return np.array([stage in FEATURES[name].stages and name in features for name in names])

    def fit(stage: Stage, rows: Mask, profile: Floats | None = None) -> Linear:
        chosen = of(stage)
        inputs, prior, sign = values[np.ix_(rows, chosen)], priors[chosen], rising[chosen]
        if profile is not None:
            inputs = np.column_stack([inputs, values[rows] @ profile])
            prior, sign = np.append(prior, _PROFILE_PRIOR), np.append(sign, True)
        penalty = shrinkage * _PENALTIES[stage]
        found = logistic(inputs, positive[rows], counts[rows], -examples.density[rows], penalty, prior, sign)
        weights = np.zeros(len(names)) if profile is None else found.weights[-1] * profile
        weights[chosen] += found.weights[: chosen.sum()]
        return Linear(weights, found.intercept)

    if not usable[0]:
        cold = warm = fit(Stage.RECORD, kinds[1])
    else:
        cold = fit(Stage.PROFILE, kinds[0])
        warm = Linear(cold.weights + priors * of(Stage.RECORD), cold.intercept)
        if usable[1]:
            warm = fit(Stage.RECORD, kinds[1], cold.weights)

    chosen, rivals = of(Stage.DISEASE), np.flatnonzero(examples.rival_of >= 0)
    weights = np.stack([cold.weights, warm.weights])
    by_disease = priors[chosen]
    if len(rivals):
        # Each comparison both ways round, so that the intercept is 0.
        lead = values[examples.rival_of[rivals]] - values[rivals]
        lead, ahead = np.concatenate([lead, -lead]), np.repeat([True, False], len(lead))
        penalty = shrinkage * _PENALTIES[Stage.DISEASE]
        by_disease = logistic(
            lead[:, chosen],
            ahead,
            np.tile(counts[rivals], 2) / 2,
            lead @ warm.weights,
            penalty,
            by_disease,
            rising[chosen],
        ).weights
    weights[:, chosen] += by_disease

    typical = [kind & ~positive if (kind & ~positive).any() else ~positive for kind in kinds]
    centres = np.stack([values[rows].mean(axis=0, dtype=float) for rows in typical])
    levels = np.array([cold.intercept, warm.intercept]) + (weights * centres).sum(axis=1)
    return {"weights": weights, "centres": centres, "levels": levels}


def _usable(examples: Examples, kinds: list[Mask]) -> list[bool]:
    """Whether each kind of circRNA has enough positives and rivals to learn from."""
    found = [np.unique(examples.pair[rows & examples.positive]) for rows in kinds]
    if (count := len(np.union1d(*found))) < FEWEST_PAIRS:
        raise NotEnoughDataError(
            f"The ranker learns from associations whose circRNA is catalogued or has another paper. It needs "
            f"{FEWEST_PAIRS}, and the graph has {count}. Load {ASSOCIATED.supplied_by}."
        )
    usable = [
        len(pairs) >= _FEWEST_OF_A_KIND and not examples.positive[rows].all()
        for pairs, rows in zip(found, kinds, strict=True)
    ]
    if not any(usable):
        raise NotEnoughDataError(
            f"The ranker needs unknown pairs to learn from, and found none. Load {ASSOCIATED.supplied_by}."
        )
    return usable
