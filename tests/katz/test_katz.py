import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from cda.errors import InputError, NotEnoughDataError
from cda.graph import Reference
from cda.katz.inputs import SideData
from cda.katz.kernel import GipKernel, distinct_rows
from cda.katz.model import Katz
from cda.models import make_model
from cda.scorer import scorer_from_bytes
from tests.katz.dense import all_scores, dense_gip, dense_katz
from tests.snapshots import build_snapshot, entry, random_rows

SETTINGS = [Katz(), Katz(0, 0, 0.01, 3), Katz(1, 1, 0.05, 4), Katz(0.3, 0.6, 0.2, 5)]


def with_side_data(seed):
    """A snapshot, and its EP and DP worked out separately."""
    rng = np.random.default_rng(seed)
    rows = random_rows(seed, diseases=12, rows=80)
    circrnas, diseases = build_snapshot(rows).scope_ids()
    expression = pd.DataFrame(rng.normal(size=(len(circrnas[::2]), 5)), index=circrnas[::2])
    phenotype = pd.DataFrame({"first": diseases[:2], "second": [diseases[3], "other"], "score": [0.4, 0.9]})
    reference = Reference(expression={"tissues": expression}, phenotype_similarity=phenotype)
    ep, dp = np.zeros((len(circrnas),) * 2), np.zeros((len(diseases),) * 2)
    ep[::2, ::2] = np.corrcoef(expression)
    dp[[0, 1, 3, 0, 3], [0, 1, 3, 3, 0]] = 1, 1, 1, 0.4, 0.4
    return build_snapshot(rows, reference=reference), ep, dp


@pytest.mark.parametrize("model", SETTINGS)
@pytest.mark.parametrize("few_profiles", [500, 0])
def test_scores_equal_the_dense_formula(model, few_profiles, monkeypatch):
    monkeypatch.setattr("cda.katz.kernel._FEW_PROFILES", few_profiles)
    monkeypatch.setattr("cda.katz.kernel._CELLS_PER_PRODUCT", 1)
    snapshot, ep, dp = with_side_data(0)
    scorer = scorer_from_bytes(model.fit(snapshot).to_bytes())
    expected = dense_katz(snapshot.associations().toarray(), ep, dp, model)
    np.testing.assert_allclose(all_scores(scorer), expected, rtol=1e-10, atol=1e-15)


@pytest.mark.parametrize("model", SETTINGS)
def test_a_large_graphs_scores_are_worked_out_on_demand_from_either_side(model, monkeypatch):
    monkeypatch.setattr("cda.katz.model._MOST_STORED_SCORES", 0)
    monkeypatch.setattr("cda.katz.kernel._FEW_PROFILES", 0)
    monkeypatch.setattr("cda.katz.scorer._DISEASES_AT_ONCE", 5)
    snapshot, ep, dp = with_side_data(0)
    scorer = scorer_from_bytes(model.fit(snapshot).to_bytes())
    assert "table" not in scorer.arrays
    expected = dense_katz(snapshot.associations().toarray(), ep, dp, model)
    np.testing.assert_allclose(all_scores(scorer), expected, rtol=1e-10, atol=1e-15)
    few, diseases = np.array([4, 0, 7]), np.arange(len(dp))[::-1]
    np.testing.assert_allclose(scorer.score(few, diseases), expected[few, ::-1], rtol=1e-10, atol=1e-15)


@pytest.mark.parametrize("model", SETTINGS)
def test_leave_one_out_equals_refitting(model, monkeypatch):
    monkeypatch.setattr("cda.katz.network._CELLS_PER_BATCH", 3000)
    snapshot, ep, dp = with_side_data(1)
    pairs = snapshot.associations().toarray()
    circrnas, diseases = pairs.nonzero()
    results = model.leave_one_out(snapshot, circrnas, diseases)
    for circrna, disease, scores in zip(circrnas, diseases, results, strict=True):
        left = pairs.copy()
        left[circrna, disease] = 0
        np.testing.assert_allclose(scores, dense_katz(left, ep, dp, model), rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize("seed", range(3))
def test_the_factorised_kernel_equals_the_dense_one(seed):
    rng = np.random.default_rng(seed)
    chances = np.outer(rng.pareto(1.5, 2500) + 0.5, 1 / np.arange(1, 41))
    matrix = (rng.random(chances.shape) < chances / 2).astype(float)
    kernel = GipKernel(sparse.csr_array(matrix))
    assert 0 < len(kernel.long) < kernel.profiles.shape[0] / 2
    values = rng.normal(size=(len(matrix), 3))
    np.testing.assert_allclose(kernel @ values, dense_gip(matrix) @ values, atol=1e-11)


def test_distinct_rows_rebuild_the_matrix():
    matrix = (np.random.default_rng(0).random((200, 5)) < 0.3).astype(float)
    profiles, which = distinct_rows(sparse.csr_array(matrix))
    assert profiles.shape[0] == len(np.unique(matrix, axis=0))
    assert (profiles.toarray()[which] == matrix).all()


def test_notes_count_what_each_similarity_covers():
    snapshot, ep, _ = with_side_data(0)
    assert Katz().fit(snapshot).details["notes"] == [
        f"Expression similarity covers {len(ep[::2])} of {len(ep)} circRNAs (matrix 'tissues').",
        "Phenotype similarity covers 3 of 12 diseases.",
    ]


def test_flat_short_and_missing_profiles_are_not_covered_and_matrices_are_averaged():
    first = {"a": [1, 2, 3], "b": [3, 2, 1], "flat": [0.1, 0.1, 0.1], "short": [1, 2, np.nan]}
    second = {"a": [10, 20, 40, -np.inf], "b": [1, 2, 4, np.nan]}
    tables = {name: pd.DataFrame(each).T for name, each in {"first": first, "second": second}.items()}
    rows = [entry(circrna, "d") for circrna in [*first, "unmeasured"]]
    z = SideData.of(build_snapshot(rows, reference=Reference(expression=tables))).expression
    np.testing.assert_allclose(z @ z.T, np.diag([1, 1, 0, 0, 0]), atol=1e-12)  # -1 and +1 average to 0


def test_an_empty_graph_and_a_bad_setting_are_refused():
    with pytest.raises(NotEnoughDataError, match="Load a circRNA-disease table"):
        Katz().fit(build_snapshot([]))
    with pytest.raises(InputError, match=r"katz\.alpha"):
        make_model("katz", {"alpha": "1.5"})
