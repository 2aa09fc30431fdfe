from dataclasses import replace

import numpy as np
import pytest
import torch

from cda import schema
from cda.errors import InputError, LimitError, NotEnoughDataError
from cda.gnn import instances, trainer
from cda.gnn.data import HeteroData, save_hetero_data
from cda.gnn.hmcda import Hmcda
from cda.gnn.pairs import Pairs
from cda.gnn.trainer import Trainer, carve_validation
from cda.gnn.views import Views, usable_part
from cda.graph import mask_of
from cda.schema import ASSOCIATED, Kind, parse_metapaths
from tests.gnn import oracle
from tests.snapshots import Row, build_snapshot, entry, random_rows, random_snapshot

CPU = torch.device("cpu")
QUICK = Hmcda(size=8, epochs=2, validation=0)


def views_of(snapshot, hide_evidence=True, predicted=True):
    return Views(usable_part(snapshot, 0.1, predicted), hide_evidence, predicted, CPU)


def listed(views, halves):
    """The instances in a view, by metapath, as tuples of IDs."""
    found, left, right = {}, halves.left.walk.numpy(), halves.right.walk.numpy()
    for part in halves.parts:
        letters, walks = part.metapath.letters, views.walks[part.metapath]
        kept = (
            each[np.isin(np.arange(len(each)), at)] for each, at in zip(walks, (left, right), strict=True)
        )
        found[letters] = {
            tuple(views.ids[letter][node] for letter, node in zip(letters, nodes, strict=True))
            for nodes in oracle.join(*kept).tolist()
        }
        left, right = left - len(walks[0]), right - len(walks[1])
    return found


@pytest.mark.parametrize("predicted", [True, False])
def test_hiding_a_target_hides_the_edges_that_only_its_rows_give(predicted):
    rows = [
        entry("a", "x", 1, ["own", "shared", "guessed"]),
        entry("a", "y", 2, ["shared"]),
        entry("b", "x", 3),
        Row([(schema.SPONGES, "a", "guessed")], validated=False),
    ]
    snapshot, target = (
        build_snapshot(rows, metapaths=parse_metapaths("dc,mc,md")),
        np.array([True, False, False]),
    )
    views = views_of(snapshot, predicted=predicted)
    assert listed(views, views.without(target)) == {
        "dc": {("y", "a"), ("x", "b")},
        "mc": {("shared", "a")} | ({("guessed", "a")} if predicted else set()),
        "md": {("shared", "y")},
    }
    views = views_of(snapshot, hide_evidence=False, predicted=predicted)
    assert listed(views, views.without(target)) == listed(views, views.whole) | {
        "dc": {("y", "a"), ("x", "b")}
    }


def test_an_epoch_hides_its_targets_and_never_trains_on_held_pairs(monkeypatch):
    snapshot = random_snapshot(0)
    views, pairs, hidden, scored = views_of(snapshot), Pairs(snapshot, ""), [], []
    held = np.arange(len(pairs)) % 2 == 0
    without, scores = views.without, trainer._scores
    monkeypatch.setattr(views, "without", lambda mask: hidden.append(mask) or without(mask))
    monkeypatch.setattr(trainer, "_scores", lambda *given: scored.append(given[1:]) or scores(*given))
    Trainer(QUICK, views, pairs, 0).epoch(held)
    targets = hidden[0] & ~held
    assert hidden[0][held].all()
    assert targets.sum() == round(0.3 * (~held).sum())
    assert set(zip(*scored[0], strict=True)) == set(
        zip(pairs.circrnas[targets], pairs.diseases[targets], strict=True)
    )
    assert len(scored[1][0]) == 5 * targets.sum()


def test_validation_pairs_keep_their_circrna_and_disease_in_training():
    pairs = Pairs(random_snapshot(0, circrnas=150, rows=300), "")
    validation = carve_validation(pairs, 0.3, np.random.default_rng(0))
    assert np.array_equal(mask_of(validation.pair, len(pairs)), validation.held)
    assert set(pairs.circrnas[~validation.held]) == set(pairs.circrnas)
    assert not pairs.known(validation.rival, pairs.diseases[validation.pair]).any()


def test_training_stops_early_and_is_then_repeated_on_every_pair(monkeypatch):
    snapshot, held, epoch = random_snapshot(0, diseases=16, rows=200), [], Trainer.epoch
    monkeypatch.setattr(Trainer, "epoch", lambda self, mask: held.append(mask.any()) or epoch(self, mask))
    details = Hmcda(size=8, epochs=500, patience=10).fit(snapshot).details
    assert held == [True] * (details["epochs"] + 10) + [False] * details["epochs"]
    assert 0.55 < details["validation_auc"] <= 1
    weights = details["metapath_weights"]
    assert list(weights) == ["cdc", "cmc", "cmdmc", "dcd", "dmd", "dd"]
    assert sum(list(weights.values())[:3]) == pytest.approx(1) == sum(list(weights.values())[3:])


def test_too_few_pairs_for_validation_are_reported():
    details = Hmcda(epochs=3).fit(build_snapshot([entry("a", "x"), entry("b", "y")])).details
    assert (details["epochs"], details["validation_auc"]) == (3, None)
    assert "ran all 3 epochs" in details["notes"][0]


def test_settings_rule_out_weak_and_predicted_edges():
    rows = [entry(each.edges[0][1], each.edges[0][2]) for each in random_rows(0)]
    rows.append(Row([(schema.SPONGES, rows[0].edges[0][1], "m")], validated=False))
    snapshot = build_snapshot(rows, [(schema.SHARES_GENES, "d00000", "d00001", 0.3)])
    assert set(replace(QUICK, jaccard=0.3).fit(snapshot).details["metapath_weights"]) == {
        "cdc",
        "cmc",
        "dcd",
        "dd",
    }
    details = replace(QUICK, jaccard=0.31, predicted=False).fit(snapshot).details
    assert set(details["metapath_weights"]) == {"cdc", "dcd"}
    assert [note.split(":")[0] for note in details["notes"]] == ["HMCDA left out cmc", "HMCDA left out dd"]


@pytest.mark.parametrize(
    ("metapaths", "word", "side"), [("cmc", "disease", "right"), ("dd", "circRNA", "left")]
)
def test_a_kind_with_no_metapath_keeps_its_content_vectors(metapaths, word, side):
    scorer = QUICK.fit(random_snapshot(0, parse_metapaths(metapaths)))
    assert f"No metapath ends at a {word}" in scorer.details["notes"][0]
    assert len(np.unique(scorer.arrays[side], axis=0)) == len(scorer.arrays[side])


def test_bad_requests_name_the_way_out(monkeypatch):
    with pytest.raises(InputError, match="must be even"):
        Hmcda(size=7)
    with pytest.raises(NotEnoughDataError, match="Add cdc and dcd"):
        QUICK.fit(build_snapshot([entry("a", "x"), entry("b", "y")], metapaths=parse_metapaths("cmc")))
    with pytest.raises(InputError, match=r"hmcda\.lr"):
        replace(QUICK, lr=1e30).fit(random_snapshot(0))
    monkeypatch.setattr("cda.memory.available_bytes", lambda: 1000)
    with pytest.raises(
        LimitError, match=r"hmcda\.heads=1 it would need .* --metapaths cdc,cmc,dcd,dmd,dd it"
    ):
        Hmcda().fit(random_snapshot(0))


@pytest.mark.parametrize(
    ("heads", "logit_scale", "batch"), [(1, 1, 1 << 21), (4, 30, 1 << 21), (4, 5, 1), (2, 0, 99)]
)
def test_top_instances_are_those_that_enumeration_finds(heads, logit_scale, batch, monkeypatch):
    monkeypatch.setattr(instances, "_BATCH", batch)
    snapshot = random_snapshot(1, parse_metapaths("all,gc,dmc,cgcmd"))
    views = views_of(snapshot)
    network = Trainer(Hmcda(size=8, heads=heads), views, Pairs(snapshot, ""), 0).network.requires_grad_(False)
    for vector in network.attention.values():
        vector *= 10 * logit_scale
    arrays = instances.instance_arrays(views, network.terms(views.whole, dict(network.content)))
    assert arrays["ids.c"].tolist() == snapshot.ids[Kind.CIRCRNA].tolist()
    for metapath, walks in views.walks.items():
        whole, layer = oracle.join(*walks), oracle.InstanceAttention()
        layer(network, metapath.letters, whole)
        attention = dict(zip(map(tuple, whole.tolist()), layer.alpha.mean(1).tolist(), strict=True))
        stored = (arrays[f"instances.{metapath}.{part}"] for part in ("nodes", "weights"))
        for target, (nodes, weights) in enumerate(zip(*stored, strict=True)):
            best = sorted(layer.alpha.mean(1)[whole[:, -1] == target].tolist(), reverse=True)[:3]
            found = [tuple(each) for each in nodes[: len(best)].tolist()]
            assert len(set(found)) == len(best)
            assert all(each[-1] == target for each in found)
            assert [attention[each] for each in found] == pytest.approx(best, rel=1e-3)
            assert weights.tolist() == pytest.approx(best + [0] * (3 - len(best)), rel=1e-3)
            assert (nodes[len(best) :] == -1).all()


def test_exported_data_loads_without_unpickling_code(tmp_path):
    snapshot = random_snapshot(0)
    save_hetero_data(snapshot, tmp_path / "graph.pt")
    data = HeteroData.from_dict(torch.load(tmp_path / "graph.pt", weights_only=True))
    assert data.validate()
    assert data["circrna"].ids == snapshot.ids[Kind.CIRCRNA].tolist()
    pairs = snapshot.edges[ASSOCIATED]
    assert data["circrna", "associated", "disease"].edge_index.tolist() == [
        pairs.start.tolist(),
        pairs.end.tolist(),
    ]
    assert data["disease", "shares_genes", "disease"].is_undirected()
    assert data.metapaths == ["cdc", "cmc", "cmdmc", "dcd", "dmd", "dd"]
    assert np.array_equal(data.half_paths["cmd"], snapshot.half_paths["cmd"].nodes)
