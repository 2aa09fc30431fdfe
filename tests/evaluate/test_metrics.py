"""Each metric against its definition, written out over sets of IDs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.metrics import average_precision_score, roc_auc_score

from cda.baselines.degree import Degree
from cda.errors import CdaError
from cda.evaluate.lists import Lists
from cda.evaluate.metrics import measure, roc_curve, value_of
from cda.evaluate.ranks import placements, standing, tolerance_of
from cda.evaluate.trial import Trial
from cda.katz.model import Katz
from cda.models import Model
from cda.protocols import KFold, LeaveOneOut, Paper, Temporal
from cda.schema import ASSOCIATED, Kind
from cda.scorer import FactorScorer
from tests.evaluate.worlds import CIRCRNAS, DISEASES, IDS, literature, world

RELATED = {"d00": "d01 d02", "d01": "d00 d02", "d02": "d00 d01", "d03": "d04 d05", "d04": "d03", "d05": "d03"}


@dataclass(frozen=True)
class Fixed(Model):
    """Random scores on a number of levels, whatever the graph."""

    title = "Fixed"
    levels: float = 6

    def table(self):
        values = np.random.default_rng(0).random((len(IDS[Kind.CIRCRNA]), len(DISEASES))) * self.levels
        return pd.DataFrame(np.floor(values), index=IDS[Kind.CIRCRNA], columns=DISEASES)

    def fit(self, snapshot, seed=0, device="cpu"):
        table = self.table()
        return FactorScorer(
            table.index, table.columns, {"table": table.to_numpy(), "row": np.arange(len(table))}
        )


def figures(protocol, model):
    rows = Trial(world(), protocol, {"model": model}).run().results()
    return {row["metric"]: (row["value"], row["pairs"]) for row in rows}


@pytest.mark.parametrize("suffix", ["", "_novel"])
@pytest.mark.parametrize("at_once", [1, 10**7])
def test_temporal_metrics_equal_their_definitions(suffix, at_once, monkeypatch):
    monkeypatch.setattr("cda.evaluate.lists._CELLS_AT_ONCE", at_once)
    score = Fixed().table().stack().to_dict()
    trained = {row.edges[0][1:] for row in literature() if row.pmids[0] < 1140}
    later = {row.edges[0][1:] for row in literature()} - trained
    warm, diseases = {c for c, _ in trained}, {d for _, d in trained}
    cold, carried = set(CIRCRNAS) - warm, set(CIRCRNAS[::2])
    left_out = trained | {(c, e) for c, d in trained for e in RELATED.get(d, "").split() if suffix}

    def cells(some_circrnas, some_diseases):
        return {(c, d) for c in some_circrnas for d in some_diseases} - left_out

    def auc(pair, among):
        return np.mean([(np.sign(score[pair] - score[each]) + 1) / 2 for each in among - later])

    def rank(pair, among):
        return rankdata([-score[each] for each in (pair, *(among - {pair}))])[0]

    warm_tests, cold_tests = later & cells(warm, diseases), later & cells(cold, diseases)
    expected = {
        "auc": [auc(pair, cells(warm, diseases)) for pair in warm_tests],
        "disease_auc": [auc((c, d), cells(warm, [d])) for c, d in warm_tests],
        "hits@50": [rank((c, d), cells(warm, [d])) <= 50 for c, d in warm_tests],
        "circrna_hits@10": [rank((c, d), cells([c], diseases)) <= 10 for c, d in warm_tests],
        "cold_disease_auc": [auc((c, d), cells(cold, [d])) for c, d in cold_tests],
        "mixed_auc": [
            auc((c, d), cells(warm & carried, [d])) / 6 + auc((c, d), cells(cold & carried, [d])) * 5 / 6
            for c, d in later & cells(carried, diseases)
        ],
    }
    found = figures(Temporal(cut=1140), Fixed())
    for metric, values in expected.items():
        assert 0 < np.mean(values) < 1
        assert found[metric + suffix] == (pytest.approx(np.mean(values)), len(values)), metric


@pytest.mark.parametrize("at_once", [1, 10**7])
def test_paper_auc_and_aupr_equal_scikit_learns(at_once, monkeypatch):
    monkeypatch.setattr("cda.evaluate.lists._CELLS_AT_ONCE", at_once)
    snapshot, model = world(), Fixed(levels=1e9)
    edges, ids = snapshot.edges[ASSOCIATED], snapshot.ids
    scores = model.table().reindex(ids[Kind.CIRCRNA], columns=ids[Kind.DISEASE]).to_numpy()
    folds = []
    for split in Paper().splits(snapshot, 0):
        values = np.append(scores[edges.start[split.test], edges.end[split.test]], scores[split.negatives])
        labels = np.repeat([1, 0], len(split.test))
        folds.append([roc_auc_score(labels, values), average_precision_score(labels, values)])
    found = figures(Paper(), model)
    assert [found["auc"][0], found["aupr"][0]] == pytest.approx(np.mean(folds, axis=0))


def pooled(values, rivals, **columns):
    found = standing(
        np.array(values), np.array(rivals), np.ones(len(rivals), bool), tolerance_of(np.array(rivals))
    )
    return placements([("pooled", False, np.arange(len(values)), found)]).assign(fold=1, **columns)


@pytest.mark.parametrize("values", [[0.3], [0.3, 0.3]])
def test_rounding_does_not_break_a_tie(values):
    assert 0.1 + 0.2 > 0.3
    assert value_of("auc", pooled(values, [0.1 + 0.2] * 3)) == 0.5
    assert value_of("auc", pooled(values, [0.3 + 1e-9] * 3)) == 0


def test_a_constant_score_is_at_chance():
    placed = pooled([1.0] * 100, [1.0] * 900)
    assert value_of("aupr", placed) == pytest.approx(0.1, abs=0.002)
    assert np.trapezoid(*roc_curve(placed)[::-1]) == pytest.approx(0.5)


def test_the_interval_matches_the_standard_error_and_widens_for_pairs_from_one_paper(monkeypatch):
    monkeypatch.setattr("cda.evaluate.metrics.RESAMPLES", 500)
    values, rivals = np.repeat(np.random.default_rng(0).random(100), 4), np.linspace(0, 1, 1001)
    for groups in 400, 100:
        found = measure("auc", pooled(values, rivals, group=np.arange(400) * groups // 400), seed=0)
        assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * values.std() / groups**0.5, rel=0.15)


def test_ranks_from_a_sample_are_unbiased():
    rng = np.random.default_rng(0)
    scores, value = rng.random(20_000), np.array([0.95])
    found = [standing(value, scores, rng.permutation(20_000) < 500, 0, 20_000) for _ in range(200)]
    estimate = np.mean([(each.first + 1 + each.last) / 2 for each in found])
    assert estimate == pytest.approx(1 + (scores > value).sum(), rel=0.05)


@pytest.mark.parametrize("model", [Katz(alpha=1, beta=1, k=3), Katz(), Degree(), Fixed()])
def test_leave_one_out_ranks_as_one_split_per_pair_would(model):
    snapshot, protocol = world(), LeaveOneOut(pairs=20)
    slow = [Lists(snapshot, split).place(model.fit(split.training)) for split in protocol.splits(snapshot, 0)]
    fast = Trial(snapshot, protocol, {"model": model}).run().placed["model"]
    keys = ["list", "novel", "pair"]
    first, second = (
        each.set_index(keys).sort_index().loc[:, "above":"last"] for each in (pd.concat(slow), fast)
    )
    pd.testing.assert_frame_equal(first, second)


def test_scores_that_are_not_numbers_are_refused_rather_than_ranked_first():
    with pytest.raises(CdaError, match="not finite"):
        figures(KFold(), Fixed(levels=np.nan))
