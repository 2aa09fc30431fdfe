import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from cda.ranker import scorer as scorer_module
from cda.ranker.model import Ranker
from cda.ranker.table import FeatureTable
from cda.scorer import scorer_from_bytes
from tests.ranker.worlds import CIRCRNAS, FAMOUS_GENES, ON_ARRAY, fitted, scores
from tests.snapshots import build_snapshot, entry, random_rows


def everything(scorer):
    return scorer.score(np.arange(len(scorer.circrnas)), np.arange(len(scorer.diseases)))


def described(**rows):
    return pd.DataFrame.from_dict(
        rows, orient="index", columns=["host_gene", "chrom", "start", "end", "strand"]
    )


def test_scores_are_the_weights_times_the_features_as_training_reads_them():
    scorer, rng = fitted(), np.random.default_rng(0)
    circrnas, diseases = (rng.integers(len(each), size=2000) for each in (scorer.circrnas, scorer.diseases))
    table, kinds = FeatureTable(scorer.arrays), scorer.arrays["studied"][circrnas].astype(int)
    values = np.stack(
        [table.values(column, circrnas, diseases) for column in scorer.details["columns"]], axis=1
    )
    weights, centres, levels = (scorer.arrays[key][kinds] for key in ("weights", "centres", "levels"))
    np.testing.assert_allclose(
        everything(scorer)[circrnas, diseases], levels + (weights * (values - centres)).sum(axis=1)
    )


def test_a_score_does_not_depend_on_its_batch(monkeypatch):
    scorer, rng = fitted(), np.random.default_rng(0)
    whole = everything(scorer)
    for size in 1, 1, 1, 2, 7, 300:
        circrnas, diseases = (rng.integers(count, size=size) for count in whole.shape)
        np.testing.assert_array_equal(scorer.score(circrnas, diseases), whole[np.ix_(circrnas, diseases)])
    monkeypatch.setattr(scorer_module, "_PAIRS_AT_ONCE", 4999)
    monkeypatch.setattr(scorer_module, "_DISEASES_AT_ONCE", 5)
    np.testing.assert_array_equal(everything(scorer), whole)
    assert scorer.score(np.arange(0), np.arange(3)).shape == (0, 3)
    assert scorer.score(np.arange(3), np.arange(0)).shape == (3, 0)


def test_a_stored_scorer_gives_the_same_scores_with_numpy_alone(tmp_path):
    (path := tmp_path / "scorer").write_bytes(fitted().to_bytes())
    np.testing.assert_array_equal(everything(scorer_from_bytes(path.read_bytes())), everything(fitted()))
    code = (
        "import sys; from cda.scorer import scorer_from_bytes;"
        "scorer = scorer_from_bytes(open(sys.argv[1], 'rb').read());"
        "scorer.score([0], [0]); scorer.contributions(0, 0);"
        "print(sorted({'scipy', 'sklearn', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "[]"


@pytest.mark.parametrize("studied", [False, True])
def test_contributions_add_up_to_the_score(studied):
    scorer = fitted()
    circrna, disease = (
        int(np.flatnonzero(scorer.arrays["studied"] == studied)[0]),
        scorer.diseases.get_loc("d03"),
    )
    rows = scorer.contributions(circrna, disease)
    assert list(rows) == ["feature", "description", "value", "contribution"]
    assert rows["contribution"].sum() == pytest.approx(
        scorer.score([circrna], [disease]).item() - scorer.base
    )
    assert rows["contribution"].abs().is_monotonic_decreasing
    values = rows.set_index("feature")["value"]
    assert (values["studied"], values["on_array"]) == (studied, ON_ARRAY[circrna])


def test_described_circrnas_are_scored_by_host_gene_and_probe_and_gain_nothing_from_being_uncatalogued():
    new = described(
        famous=(FAMOUS_GENES[5], "", 0, 0, ""),
        plain=("g900", "chr1", 5, 4005, "+"),
        unknown_gene=("NOSUCH", "chr2", 5, 4005, "+"),
        bare=("", "", 0, 0, ""),
        missing=(None, None, None, None, None),
        **{"probe-only": ("", "", 0, 0, ""), "c0000": ("g900", "", 0, 0, "")},
    )
    scorer = fitted().with_circrnas(new)
    found = dict(zip(new.index, scores(scorer, new.index, ["d00"])[:, 0], strict=True))
    assert found["famous"] > found["plain"] + 0.3
    assert found["probe-only"] > found["bare"] + 1
    assert found["unknown_gene"] == found["bare"] == found["missing"]
    ordinary = scores(scorer, CIRCRNAS[~ON_ARRAY & ~fitted().arrays["studied"]], ["d00"])
    assert max(found["bare"], found["plain"]) < np.quantile(ordinary, 0.8)
    np.testing.assert_array_equal(everything(scorer)[:3000], everything(fitted()))


def test_a_short_span_bounds_the_length():
    scorer = fitted().with_circrnas(
        described(short=("", "chr1", 100, 220, "+"), long=("", "chr1", 100, 90_000, "+"))
    )
    lengths = FeatureTable(scorer.arrays).amounts("length", np.array([3000, 3001]), np.zeros(2, dtype=int))
    assert lengths.tolist() == [120, 500]


def test_one_long_name_does_not_widen_the_arrays():
    rows = [*random_rows(0), entry("c", "d00001", 5, host_gene="g" * 30_000)]
    scorer = Ranker().fit(build_snapshot(rows, metapaths=()))
    assert sum(each.nbytes for each in scorer.arrays.values()) < 100_000
    assert len(scorer.with_circrnas(described()).circrnas) == len(scorer.circrnas)
