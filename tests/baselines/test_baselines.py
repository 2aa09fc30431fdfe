import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from cda.baselines.degree import Degree
from cda.baselines.icircda_mf import ICircDaMf, neighbour_weights
from cda.graph import Reference
from cda.schema import HOST_GENE, Kind
from tests.katz.dense import all_scores, dense_gip
from tests.snapshots import build_snapshot, entry, random_snapshot

ROWS = [entry("b", "x"), entry("b", "y"), entry("c", "x")]


def test_degree_multiplies_degrees_and_scores_the_rest_of_the_catalogue_zero():
    snapshot = build_snapshot(ROWS, reference=Reference(catalogue=pd.DataFrame(index=["a", "b"])))
    scorer = Degree().fit(snapshot)
    assert dict(zip(scorer.circrnas, all_scores(scorer).tolist(), strict=True)) == {
        "a": [0, 0],
        "b": [4, 2],
        "c": [2, 1],
    }
    assert all_scores(Degree(circrna=False).fit(snapshot)).tolist() == [[2, 1]] * 3


def test_neighbours_exclude_the_node_itself_and_ties_ignore_row_order():
    similarity = np.array([[1, 0.6, 0.2, 0.1], [0.6, 1, 0, 0], [0.2, 0, 1, 0], [0.1, 0, 0, 1]])
    weights = neighbour_weights(similarity, 2, np.random.default_rng(0)).toarray()
    np.testing.assert_allclose(weights[:2], [[0, 0.75, 0.25, 0], [1, 0, 0, 0]])
    picks = {
        neighbour_weights(np.ones((9, 9)), 1, np.random.default_rng(seed)).indices[0] for seed in range(20)
    }
    assert 0 not in picks
    assert len(picks) > 4


def test_icircda_mf_equals_the_written_updates():
    snapshot, rng = random_snapshot(0), np.random.default_rng(3)
    model = ICircDaMf(rank=4, rounds=6, shrinkage=0.1, smoothness=0.05)
    pairs = snapshot.associations().toarray()
    sc = (
        dense_gip(pairs) + dense_gip(snapshot.matrix(HOST_GENE).toarray()[snapshot.scope[Kind.CIRCRNA]])
    ) / 2
    sd = dense_gip(pairs.T)
    near_c, near_d = (neighbour_weights(each, 2, rng).toarray() for each in (sc, sd))
    y = np.maximum(pairs, (near_c @ pairs + pairs @ near_d.T) / 2)
    c, d = rng.random((len(sc), 4)), rng.random((len(sd), 4))
    for _ in range(6):
        c = c * (y @ d + 0.05 * sc @ c) / (1.1 * c @ d.T @ d + 0.05 * np.diag(sc.sum(axis=1)) @ c)
        d = d * (y.T @ c + 0.05 * sd @ d) / (1.1 * d @ c.T @ c + 0.05 * np.diag(sd.sum(axis=1)) @ d)
    scorer = model.fit(snapshot, seed=3)
    np.testing.assert_allclose(all_scores(scorer), c @ d.T, rtol=1e-8)
    assert scorer.details["notes"] == ["Its similarities come from: associations, host genes."]


def test_icircda_mf_stops_near_the_minimum():
    target = sparse.csr_array(np.outer([1.0, 2, 0, 1], [1, 0, 3]))
    model = ICircDaMf(rank=1, shrinkage=0.25, smoothness=0, rounds=100_000)
    left, right = model.factorise(target, [lambda values: values] * 2, np.random.default_rng(0))
    assert left @ right.T == pytest.approx(target.toarray() / 1.25, abs=1e-6)
