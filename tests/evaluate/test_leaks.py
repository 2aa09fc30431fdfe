"""Whatever the held-out evidence says, no score moves."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from cda.models import MODELS, make_model
from cda.protocols import KFold, LeaveOneOut, Paper, Publication, Temporal, without_pairs
from cda.schema import ASSOCIATED, NOT_ASSOCIATED, SPONGES, Kind
from tests.evaluate.worlds import (
    CIRCRNAS,
    DISEASES,
    MIRNAS,
    QUICK,
    finding,
    literature,
    shuffled_pairs,
    side_row,
    world,
)
from tests.katz.dense import all_scores
from tests.snapshots import Row

PROTOCOLS = {each.name: each for each in (Publication(), Temporal(cut=1160), Paper(), KFold(), LeaveOneOut())}


def pair_of(row):
    return row.edges[0][1:]


def retold(protocol, held_out, seed):
    """The same literature, except that everything held out says something else."""
    rng, rows = np.random.default_rng(seed), []
    unused = [shuffled_pairs(0)[place] for place in 300 + rng.permutation(1000)]
    kept = [row for row in literature() if row.pmids[0] not in held_out]
    for row in literature():
        if (pmid := row.pmids[0]) in held_out:
            pair = unused.pop()
            rows += [finding(pair, pmid, rng), finding(pair, None, rng), side_row(pmid, rng)]
            rows.append(
                finding(pair_of(kept[rng.integers(len(kept))]), pmid, rng)
            )  # confirms a training pair
            rows.append(Row([(NOT_ASSOCIATED, *unused.pop())], (pmid,)))
        else:
            rows += [row, side_row(pmid, np.random.default_rng(pmid))]
    rows += [Row([(SPONGES, str(rng.choice(CIRCRNAS)), str(rng.choice(MIRNAS)))]) for _ in range(30)]
    if isinstance(protocol, Temporal):
        rows += [finding(unused.pop(), None, rng, unpublished=True) for _ in range(10)]
    return world(rows)


def moved(snapshot, test):
    """The same graph with each test pair moved to another disease, and the places of those new pairs."""
    edges, rows = snapshot.edges[ASSOCIATED], literature()
    ids = snapshot.ids[Kind.CIRCRNA], snapshot.ids[Kind.DISEASE]
    tested = set(zip(ids[0][edges.start[test]], ids[1][edges.end[test]], strict=True))
    taken, new = set(map(pair_of, rows)), []
    for place, row in enumerate(rows):
        if (pair := pair_of(row)) in tested:
            pair = next(((pair[0], each) for each in DISEASES if (pair[0], each) not in taken), pair)
            rows[place] = replace(row, edges=[(ASSOCIATED, *pair), *row.edges[1:]])
            taken.add(pair)
            new.append(pair)
    assert set(new) != tested
    return world(rows), np.array([sorted(map(pair_of, rows)).index(pair) for pair in new])


@cache
def two_trainings(name):
    protocol, snapshot = PROTOCOLS[name], world()
    split = next(protocol.splits(snapshot, 0))
    if len(split.papers):
        return [
            next(protocol.splits(retold(protocol, set(split.papers), seed), 0)).training for seed in (1, 2)
        ]
    return split.training, without_pairs(*moved(snapshot, split.test))


def fit(name, snapshot):
    return make_model(name, QUICK.get(name)).fit(snapshot, seed=0)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("model", MODELS)
def test_changing_held_out_evidence_moves_no_score(model, protocol):
    first, second = (fit(model, training) for training in two_trainings(protocol))
    assert first.circrnas.equals(second.circrnas)
    assert first.diseases.equals(second.diseases)
    np.testing.assert_array_equal(all_scores(first), all_scores(second))


@pytest.mark.parametrize("model", MODELS)
def test_the_same_change_in_training_evidence_does_move_scores(model):
    snapshot = world()
    changed, _ = moved(snapshot, next(KFold().splits(snapshot, 0)).test)
    assert not np.array_equal(all_scores(fit(model, snapshot)), all_scores(fit(model, changed)))
