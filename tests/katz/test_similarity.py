from math import log

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from cda.graph import Reference
from cda.katz import similarity
from cda.schema import SUBCLASS
from tests.snapshots import build_snapshot, entry

ROWS = [entry("c1", "a"), entry("c2", "b"), entry("c3", "mid"), entry("c3", "unmapped")]
# `a` reaches the root both directly and through `mid`; the shorter way counts.
LINKS = [("a", "mid"), ("a", "root"), ("b", "mid"), ("mid", "root")]


@pytest.fixture(params=["table", "edges"])
def ontology(request):
    if request.param == "edges":
        return build_snapshot(ROWS, [(SUBCLASS, *link, 1.0) for link in LINKS])
    return build_snapshot(
        ROWS, reference=Reference(term_parents=pd.DataFrame(LINKS, columns=["id", "parent"]))
    )


def test_gip():
    profiles = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]])
    expected = [[np.exp(-((p - q) ** 2).sum() / 0.75) for q in profiles] for p in profiles]
    np.testing.assert_allclose(similarity.gip(sparse.csr_array(profiles)), expected)
    assert (similarity.gip(sparse.csr_array((3, 2))) == np.eye(3)).all()


def test_semantic(ontology):
    sem = similarity.semantic(ontology)
    assert sem[0, 1] == sem[1, 0] == pytest.approx((0.5 + 0.5 + 0.5 + 0.25) / (2 + 1.75))
    assert sem[1, 2] == pytest.approx((0.5 + 1 + 0.25 + 0.5) / (1.75 + 1.5))
    assert sem[3].tolist() == [0, 0, 0, 1]


def test_semantic_by_rarity(ontology):
    shared, own = -2 * log(3 / 4), -log(1 / 4)
    assert similarity.semantic_by_rarity(ontology)[0, 1] == pytest.approx(shared / (shared + own))


def test_no_ontology_gives_the_identity_and_a_cycle_ends():
    for measure in similarity.semantic, similarity.semantic_by_rarity:
        assert (measure(build_snapshot(ROWS)) == np.eye(4)).all()
    cycle = build_snapshot(ROWS, [(SUBCLASS, "a", "b", 1.0), (SUBCLASS, "b", "a", 1.0)])
    assert similarity.semantic(cycle)[0, 1] == 1


def test_functional():
    rng = np.random.default_rng(0)
    pairs, sem = rng.random((12, 4)) < 0.3, rng.random((4, 4))
    sem = (sem + sem.T) / 2
    expected = np.eye(12)
    for i, first in enumerate(pairs):
        for j, second in enumerate(pairs):
            if i != j and first.any() and second.any():
                block = sem[first][:, second]
                expected[i, j] = (block.max(axis=0).sum() + block.max(axis=1).sum()) / sum(block.shape)
    assert not pairs.any(axis=1).all()
    np.testing.assert_allclose(similarity.functional(sparse.csr_array(pairs * 1.0), sem), expected)


def test_sequence_and_fill():
    snapshot = build_snapshot(ROWS, reference=Reference(sequences={"c1": "ACGT", "c3": "ACCTA"}))
    seq = similarity.sequence(snapshot)
    np.testing.assert_allclose(seq, [[1, 0, 1 - 3 / 9], [0, 0, 0], [1 - 3 / 9, 0, 1]], rtol=1e-6)
    assert similarity.fill(seq, np.full((3, 3), 0.25))[0, :2].tolist() == [1, 0.25]
