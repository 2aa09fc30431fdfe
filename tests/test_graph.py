import numpy as np
import pytest

from cda.errors import InputError, LimitError
from cda.schema import ASSOCIATED, PAPER_METAPATHS, RELATIONS, SPONGES, parse_metapaths
from tests.snapshots import build_snapshot, entry, random_rows


@pytest.mark.parametrize("seed", range(5))
def test_hiding_rows_equals_never_loading_them(seed):
    rows = random_rows(seed)
    hidden = np.random.default_rng(seed).random(len(rows)) < 0.5
    whole = build_snapshot(rows)
    masked = whole.without(hidden)
    rebuilt = build_snapshot(
        [row for row, gone in zip(rows, hidden, strict=True) if not gone], extra_ids=whole.ids
    )
    for relation in RELATIONS:
        assert (masked.matrix(relation) != rebuilt.matrix(relation)).nnz == 0
    for letters, expected in rebuilt.half_paths.items():
        np.testing.assert_array_equal(masked.half_paths[letters].nodes, expected.nodes)
        np.testing.assert_array_equal(masked.half_paths[letters].edges, expected.edges)
    assert all((masked.scope[kind] == rebuilt.scope[kind]).all() for kind in rebuilt.scope)


def test_a_paper_takes_its_undated_and_ambiguous_rows_with_it():
    several = entry("c3", "d", mirnas=["m"], ambiguous=True)
    several.pmids = (1, 2)
    independent = entry("c4", "d")
    independent.pmids = (1, 2)
    rows = [entry("c1", "d", 1), entry("c1", "d"), entry("c2", "d", 1), entry("c2", "d", 2), entry("c2", "d")]
    snapshot = build_snapshot([*rows, several, independent])
    assert snapshot.rows_behind(np.array([1])).tolist() == [True, True, True, False, False, True, False]
    assert snapshot.without(
        snapshot.rows_behind(np.array([1])), np.array([1])
    ).evidence.cited_pmid.tolist() == [2, 2]


def test_the_papers_protocol_hides_only_the_association():
    left = build_snapshot([entry("c", "d", 1, mirnas=["m"])]).without_pairs(np.array([True]))
    assert (len(left.edges[ASSOCIATED]), len(left.edges[SPONGES]), len(left.half_paths["cmd"])) == (0, 1, 1)


def test_metapaths_are_read_as_people_type_them():
    assert parse_metapaths("ALL") == PAPER_METAPATHS
    assert [str(each) for each in parse_metapaths("dgd, C-M-C,cdc,cmc")] == ["cdc", "cmc", "dgd"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a metapath"),
        ("cxc", "not a metapath"),
        ("ccd", "step cc"),
        ("cm", "must end"),
        ("cd" * 20, "at most"),
    ],
)
def test_a_bad_metapath_is_named(text, cause):
    with pytest.raises((InputError, LimitError), match=cause):
        parse_metapaths(text)
