import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from cda.ranker.weights import logistic

TRUE = np.array([1.0, -2.0, 0.0])
FREE = np.zeros(3, dtype=bool)


def sample(size=4000):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(size, 3)) * [1, 0.3, 5] + 2
    return values, rng.logistic(size=size) < values @ TRUE + 1, rng.uniform(0.5, 2, size), np.zeros(size)


def test_it_agrees_with_scikit_learn():
    values, labels, counts, offsets = sample()
    found = logistic(values, labels, counts, offsets, 40.0, np.zeros(3), FREE)
    scaled = values / (values.std(axis=0) + 0.1)
    theirs = LogisticRegression(C=1 / 40, tol=1e-9).fit(scaled, labels, counts).decision_function(scaled)
    np.testing.assert_allclose(values @ found.weights + found.intercept, theirs, atol=2e-3)


def test_offsets_undo_uneven_sampling():
    values, labels, counts, _ = sample(40_000)
    rate = np.where(values[:, 2] > 2, 0.2, 1.0)
    kept = labels | (np.random.default_rng(1).random(len(rate)) < rate)
    found = logistic(values[kept], labels[kept], counts[kept], -np.log(rate[kept]), 1.0, np.zeros(3), FREE)
    assert found.weights == pytest.approx(TRUE, abs=0.1)
    assert found.weights[2] == pytest.approx(0, abs=0.01)


def test_weights_keep_their_sign_and_shrink_to_their_priors():
    assert logistic(*sample(), 1.0, np.zeros(3), ~FREE).weights[1] == 0
    assert logistic(*sample(), 1e8, np.full(3, 0.5), FREE).weights == pytest.approx(0.5, abs=0.01)
