"""Dense similarities among the circRNAs or the diseases in a snapshot's scope, in the order of their IDs."""

from collections import defaultdict

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from scipy import sparse

from cda.graph import Floats, Snapshot
from cda.schema import SUBCLASS, Kind

_DECAY_PER_LEVEL = 0.5


def squared_distances(first: sparse.csr_array, second: sparse.csr_array) -> Floats:
    """Between each row of `first` and each row of `second`."""
    distances = (first @ second.T).toarray() * -2.0
    distances += first.multiply(first).sum(axis=1)[:, None]
    distances += second.multiply(second).sum(axis=1)
    return distances


def gip(profiles: sparse.sparray, bandwidth: float | None = None) -> Floats:
    """The Gaussian interaction profile kernel of the rows: exp(-g |p_i - p_j|^2), g = 1 / mean |p_i|^2."""
    rows = sparse.csr_array(profiles, dtype=np.float64)
    if not rows.count_nonzero():
        return np.eye(rows.shape[0])
    kernel = squared_distances(rows, rows)
    kernel *= -(bandwidth or rows.shape[0] / (rows.data @ rows.data))
    return np.exp(kernel, out=kernel)


def lineages(snapshot: Snapshot) -> sparse.csr_array:
    """Diseases by terms: 1 for the disease itself, halved for each level up to an ancestor.

    The first columns are the diseases themselves, in the order of the rows.
    """
    ids, links, table = snapshot.ids[Kind.DISEASE], snapshot.edges[SUBCLASS], snapshot.reference.term_parents
    parents = defaultdict(list)
    for children, above in (table["id"], table["parent"]), (ids[links.start], ids[links.end]):
        for child, parent in zip(children.tolist(), above.tolist(), strict=True):
            parents[child].append(parent)

    diseases = ids[snapshot.scope[Kind.DISEASE]].tolist()
    column_of = {disease: place for place, disease in enumerate(diseases)}
    rows, columns, weights = [], [], []
    for row, disease in enumerate(diseases):
        level, seen, weight = {disease}, {disease}, 1.0
        while level:
            for term in sorted(level):
                rows.append(row)
                columns.append(column_of.setdefault(term, len(column_of)))
                weights.append(weight)
            level = {parent for term in level for parent in parents[term]} - seen
            seen |= level
            weight *= _DECAY_PER_LEVEL
    return sparse.csr_array((weights, (rows, columns)), shape=(len(diseases), len(column_of)))


def semantic(snapshot: Snapshot) -> Floats:
    """Wang's similarity of diseases (SEM). It is the identity where no ontology is loaded."""
    weights = lineages(snapshot)
    return _shared_weight(weights, weights.sign())


def semantic_by_rarity(snapshot: Snapshot) -> Floats:
    """SEM2: a term weighs -log of the share of diseases that lie at or under it."""
    holds = lineages(snapshot).sign()
    return _shared_weight(holds.multiply(-np.log(holds.mean(axis=0))).tocsr(), holds)


def functional(associations: sparse.sparray, sem: Floats) -> Floats:
    """FUN: the best-match average of `sem` between the diseases of two circRNAs."""
    pairs = sparse.csr_array(associations)
    degrees = np.diff(pairs.indptr)
    best = np.zeros(pairs.shape)
    best[degrees > 0] = np.maximum.reduceat(sem[pairs.indices], pairs.indptr[:-1][degrees > 0])
    return _two_way_share(pairs @ best.T, degrees)


def sequence(snapshot: Snapshot) -> Floats:
    """SEQ: one minus the share of letters to insert or delete; 0 where a circRNA has no sequence."""
    ids = snapshot.scope_ids()[0].tolist()
    sequences = snapshot.reference.sequences
    places = [place for place, circrna in enumerate(ids) if sequences.get(circrna)]
    known = [sequences[ids[place]] for place in places]
    similarity = np.zeros((len(ids), len(ids)))
    if known:
        similarity[np.ix_(places, places)] = cdist(known, known, scorer=Indel.normalized_similarity)
    return similarity


def fill(similarity: Floats, fallback: Floats) -> Floats:
    return np.where(similarity > 0, similarity, fallback)


def _shared_weight(weights: sparse.csr_array, holds: sparse.csr_array) -> Floats:
    return _two_way_share((weights @ holds.T).toarray(), weights.sum(axis=1))


def _two_way_share(matched: Floats, totals: Floats) -> Floats:
    """(matched[i, j] + matched[j, i]) / (totals[i] + totals[j]): 0 for 0 / 0, and 1 on the diagonal."""
    share, whole = matched + matched.T, np.add.outer(totals, totals)
    np.divide(share, whole, out=share, where=whole > 0)
    np.fill_diagonal(share, 1.0)
    return share
