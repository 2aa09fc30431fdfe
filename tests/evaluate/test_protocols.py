from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cda.errors import NotEnoughDataError
from cda.evaluate import evaluate
from cda.protocols import JANUARY_2020, KFold, Paper, Publication, Temporal
from cda.schema import ASSOCIATED, HOST_GENE, MIRNA_IN_DISEASE, NOT_ASSOCIATED, SPONGES
from tests.evaluate.worlds import CIRCRNAS, DISEASES, quick, reference, world
from tests.snapshots import Row, build_snapshot, entry


def named(snapshot, relation, chosen=slice(None)):
    edges, ids = snapshot.edges[relation], snapshot.ids
    ends = ids[relation.start][edges.start[chosen]], ids[relation.end][edges.end[chosen]]
    return {f"{start}-{end}" for start, end in zip(*ends, strict=True)}


def test_temporal_hides_later_unpublished_and_undated_evidence():
    snapshot = build_snapshot(
        [
            entry("a", "x", 10, ["early"]),
            entry("a", "x", 30, ["confirming"]),
            entry("b", "x", 20, ["late"], "host"),
            entry("b", "x", None, ["twin"]),
            entry("c", "x", None, unpublished=True),
            entry("c", "x", None, ["twin2"]),
            entry("d", "x", 25),
            Row([(NOT_ASSOCIATED, "d", "x")], (5,)),
            Row([(MIRNA_IN_DISEASE, "side", "x")], (40,)),
            Row([(SPONGES, "a", "listed")]),
        ]
    )
    (split,) = Temporal(cut=20).splits(snapshot, 0)
    assert named(snapshot, ASSOCIATED, split.test) == {"b-x", "c-x"}
    left = [named(split.training, each) for each in (ASSOCIATED, SPONGES, MIRNA_IN_DISEASE, HOST_GENE)]
    assert left == [{"a-x"}, {"a-early"}, {"early-x"}, set()]
    (split,) = Temporal(cut=20, pair_lists=True).splits(snapshot, 0)
    assert named(split.training, SPONGES) == {"a-early", "a-listed"}


@pytest.mark.parametrize(
    ("first", "cut"), [(JANUARY_2020 - 10, JANUARY_2020), (JANUARY_2020 - 19, JANUARY_2020 - 4), (100, 115)]
)
def test_the_default_cut_leaves_enough_on_both_sides(first, cut):
    assert Temporal().cut_for(build_snapshot([entry(f"c{n}", "x", first + n) for n in range(20)])) == cut


def test_publication_tests_only_pairs_that_no_remaining_paper_supports():
    snapshot = build_snapshot(
        [entry("a", "x", 1), entry("a", "x", 2), entry("b", "x", 2), entry("c", "x", 3)]
    )
    splits = Publication(folds=3).splits(snapshot, 0)
    found = {split.papers.item(): named(snapshot, ASSOCIATED, split.test) for split in splits}
    assert found == {1: set(), 2: {"b-x"}, 3: {"c-x"}}


def test_paper_tests_each_pair_once_against_as_many_unknown_pairs_and_keeps_mirna_edges():
    snapshot = world()
    splits, known = list(Paper().splits(snapshot, 0)), snapshot.matrix(ASSOCIATED).toarray()
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(300))
    for split in splits:
        assert len(set(zip(*split.negatives, strict=True))) == len(split.test) == 60
        assert not known[split.negatives].any()
        assert not named(split.training, ASSOCIATED) & named(snapshot, ASSOCIATED, split.test)
        assert named(split.training, SPONGES) == named(snapshot, SPONGES)


def test_a_contradicted_pair_is_never_a_test_pair():
    snapshot = build_snapshot(
        [entry("a", "x"), entry("b", "y"), entry("c", "y"), Row([(NOT_ASSOCIATED, "b", "y")])]
    )
    assert named(snapshot, ASSOCIATED, np.concatenate(KFold(folds=2).test_sets(snapshot, 0))) == {
        "a-x",
        "c-y",
    }


UNDATED = [entry(f"c{n % 4}", f"d{n % 3}") for n in range(7)]
STRANGERS = [entry(f"c{n}", f"d{n}", n + 1) for n in range(6)]


@pytest.mark.parametrize(
    ("rows", "protocol", "options", "cause", "working"),
    [
        (UNDATED, "publication", {}, "the graph has 0", "kfold"),
        (UNDATED, "temporal", {}, "PubMed IDs", "paper"),
        (UNDATED[:3], "kfold", {}, "needs 5 pairs", "loocv"),
        (UNDATED[:3], "publication", {}, "PubMed IDs", "loocv"),
        (STRANGERS, "publication", {}, "no held-out pair to rank", "kfold"),
        (STRANGERS, "temporal", {"temporal.cut": 99}, "run from 1 to 6", "kfold"),
        (STRANGERS, "temporal", {"temporal.cut": 1}, "both sides", "kfold"),
    ],
)
def test_too_little_data_names_a_protocol_that_works(rows, protocol, options, cause, working):
    snapshot = build_snapshot(rows)
    with pytest.raises(NotEnoughDataError, match=f"{cause}.*'{working}'"):
        evaluate(snapshot, protocol, ["katz"], settings=options)
    assert evaluate(snapshot, working, ["katz"])["pairs"][0] == len(rows)


@pytest.mark.parametrize("protocol", ["publication", "temporal", "paper", "kfold", "loocv", "katzhcda-paper"])
@pytest.mark.parametrize("rows", [[], [entry(f"c{n}", "only", n + 1) for n in range(9)]])
def test_where_no_protocol_would_work_none_is_offered(rows, protocol):
    with pytest.raises(NotEnoughDataError, match="Every protocol needs more"):
        evaluate(build_snapshot(rows), protocol, ["katz"])


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15)
@given(
    cells=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2), st.integers(0, 6)), max_size=14),
    protocol=st.sampled_from(["publication", "temporal", "paper", "kfold", "loocv"]),
)
def test_any_tiny_graph_gets_figures_in_range_or_a_refusal(cells, protocol):
    rows = [entry(CIRCRNAS[circrna], DISEASES[disease], pmid) for circrna, disease, pmid in cells]
    with suppress(NotEnoughDataError):
        snapshot = build_snapshot(rows, reference=reference())
        table = evaluate(snapshot, protocol, ["katz", "icircda-mf"], settings=quick("icircda-mf"))
        assert table["value"][table["pairs"] > 0].between(0, 1 + 1e-12).all()
        assert (table["note"][table["pairs"] == 0] != "").all()
