"""What holds for every neural model."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from cda.errors import InputError, NotEnoughDataError
from cda.gnn.gatcl2cd import Gatcl2cd
from cda.gnn.gatnncda import Gatnncda
from cda.gnn.gcncda import Gcncda
from cda.gnn.hmcda import Hmcda
from cda.gnn.pairs import Pairs
from cda.gnn.presets import PAPER_SETTINGS
from cda.scorer import scorer_from_bytes
from cda.settings import configure
from tests.snapshots import build_snapshot, entry, random_rows, random_snapshot

MODELS = {
    "hmcda": Hmcda(),
    "hmcda-paper": configure(Hmcda(), "hmcda", PAPER_SETTINGS),
    "gcncda": Gcncda(),
    "gatnncda": Gatnncda(lr=3e-3, epochs=70),
    "gatcl2cd": Gatcl2cd(size=32, heads=2, lr=2e-3, epochs=50),
}
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def all_scores(scorer):
    return scorer.score(np.arange(len(scorer.circrnas)), np.arange(len(scorer.diseases)))


@every_model
def test_planted_groups_are_recovered(model):
    snapshot = random_snapshot(0, circrnas=60, diseases=18, mirnas=18, rows=220, groups=3, noise=0)
    scorer = scorer_from_bytes(model.fit(snapshot).to_bytes())
    circrnas, diseases = (
        ids.str[1:].astype(int).to_numpy() % 3 for ids in (scorer.circrnas, scorer.diseases)
    )
    unknown = snapshot.associations().toarray() == 0
    # GCNCDA trains on one draw of negatives, and here a quarter of them are planted pairs.
    least = 0.75 if isinstance(model, Gcncda) else 0.85
    assert roc_auc_score((circrnas[:, None] == diseases)[unknown], all_scores(scorer)[unknown]) > least


@pytest.fixture(autouse=True)
def one_thread():
    """Threads only slow these small fits."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@every_model
def test_the_seed_alone_decides_every_bit(model):
    snapshot, model = random_snapshot(0), replace(model, epochs=2)
    states = torch.get_rng_state(), np.random.get_state()[1].copy()
    first, again, other = (all_scores(model.fit(snapshot, seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(torch.get_rng_state(), states[0])
    assert np.array_equal(np.random.get_state()[1], states[1])


def test_hmcda_gives_the_same_bits_with_any_number_of_threads(monkeypatch):
    monkeypatch.setattr("cda.gnn.attention.CHUNK", 1)
    # Large enough for torch to split its loops if it were let.
    snapshot, found = random_snapshot(0, circrnas=800, diseases=20, mirnas=200, rows=1500), []
    for threads in 1, 2, 3:
        torch.set_num_threads(threads)
        found.append(Hmcda(heads=3, epochs=2).fit(snapshot).to_bytes())
        assert torch.get_num_threads() == threads
    first, *others = (scorer_from_bytes(each).arrays for each in found)
    for arrays in others:
        np.testing.assert_equal(arrays, first)


@every_model
def test_hidden_rows_and_the_nodes_that_only_they_name_move_no_score(model):
    rows = random_rows(0)
    extra = [
        entry("a-new", "a-disease", 1, ["a-mirna"], "a-gene"),
        entry("c00001", "d00002", 2, ["a-mirna", "m00003"]),
    ]
    masked = build_snapshot(extra + rows).without(np.arange(len(rows) + 2) < 2)
    model = replace(model, epochs=5)
    assert np.array_equal(all_scores(model.fit(masked)), all_scores(model.fit(build_snapshot(rows))))


@every_model
def test_the_smallest_graph_with_an_unknown_pair_trains(model):
    scores = all_scores(replace(model, epochs=3).fit(build_snapshot([entry("a", "x"), entry("b", "y")])))
    assert scores.shape == (2, 2)
    assert np.isfinite(scores).all()


@every_model
@pytest.mark.parametrize("rows", [[], [entry("a", "x")], [entry("a", "x"), entry("b", "x")]], ids=len)
def test_a_graph_with_no_unknown_pair_is_refused(model, rows):
    with pytest.raises(NotEnoughDataError, match="both associated and unknown pairs"):
        model.fit(build_snapshot(rows))


@every_model
def test_a_missing_device_is_named(model, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA device"):
        model.fit(random_snapshot(0), device="cuda")


def test_negatives_are_every_unknown_pair_and_no_known_one():
    known = {(0, 0), (0, 1), (0, 2), (1, 1), (2, 0), (2, 2)}
    pairs, rng = (
        Pairs(build_snapshot([entry(f"c{c}", f"d{d}") for c, d in known]), ""),
        np.random.default_rng(0),
    )
    drawn, counts = np.unique(np.column_stack(pairs.draw_unknown(rng, 3000)), axis=0, return_counts=True)
    assert drawn.tolist() == [[1, 0], [1, 2], [2, 1]]
    assert counts.min() > 900
    others = np.hstack([pairs.draw_other_diseases(rng) for _ in range(20)])
    assert others[0].tolist() == [1, 2, 2] * 20
    assert np.array_equal(np.unique(others.T, axis=0), drawn)


def test_presets_need_no_torch_and_training_warns_of_nothing():
    script = (
        "import sys, cda.gnn.presets; assert 'torch' not in sys.modules;"
        "from cda.gnn.hmcda import Hmcda; from tests.snapshots import random_snapshot;"
        "Hmcda(epochs=1).fit(random_snapshot(0))"
    )
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-Wdefault", "-c", script], capture_output=True, text=True, cwd=root
    )
    assert (done.returncode, done.stderr) == (0, "")
