"""From the evidence that a snapshot shows to the parts of each feature."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cda.evaluate.protocols import pair_citations
from cda.graph import Floats, Snapshot
from cda.ranker.space import Space
from cda.ranker.table import NO_GENE
from cda.schema import ASSOCIATED, GENE_IN_DISEASE, MIRNA_IN_DISEASE, SPONGES, Kind, Relation

Matrix = sparse.csr_array


def feature_parts(snapshot: Snapshot, space: Space) -> dict[str, NDArray[Any]]:
    host, parts = space.hosts(snapshot), dict(space.traits)
    sizes = {
        Kind.CIRCRNA: len(space.circrnas),
        Kind.GENE: len(space.genes),
        Kind.DISEASE: len(space.diseases),
        Kind.MIRNA: snapshot.size(Kind.MIRNA),
    }
    places = space.places | {Kind.MIRNA: np.arange(sizes[Kind.MIRNA])}

    def matrix(relation: Relation, weights: Floats | None = None) -> Matrix:
        edges = snapshot.edges[relation]
        cells = places[relation.start][edges.start], places[relation.end][edges.end]
        values = edges.weight if weights is None else weights
        return Matrix((values, cells), (sizes[relation.start], sizes[relation.end]))

    def product(name: str, right: Matrix, own: Matrix | None = None, gene: Matrix | None = None) -> None:
        width = right.shape[1]
        blocks = (gene, sizes[Kind.GENE]), (own, sizes[Kind.CIRCRNA])
        left = sparse.vstack(
            [Matrix((rows, width)) if each is None else each for each, rows in blocks]
        ).tocsr()
        for side, each in ("left", left), ("right", right.tocsr()):
            each.sum_duplicates()
            entries = each.tocoo()
            parts[f"{name}/{side}"] = np.stack(entries.coords).astype(np.int32)
            parts[f"{name}/{side}_values"] = entries.data.astype(np.float32)

    pairs, edges = matrix(ASSOCIATED), snapshot.edges[ASSOCIATED]
    cited, pmids = pair_citations(snapshot)
    _, paper, listed = np.unique(pmids, return_inverse=True, return_counts=True)
    focus = matrix(ASSOCIATED, np.bincount(cited, 1 / listed[paper], len(edges)).astype(float))
    degree = pairs.sum(axis=1)
    hosted = np.flatnonzero((degree > 0) & (host != NO_GENE))
    isoforms = Matrix((np.ones(len(hosted)), (host[hosted], hosted)), (sizes[Kind.GENE], len(host)))
    own = sparse.diags_array((host != NO_GENE).astype(float))
    parts["studied/circrna"] = degree > 0
    parts["uncatalogued/circrna"] = (degree > 0) & ~space.catalogued
    parts["diseases/circrna"] = degree.astype(np.float32)
    parts["papers/circrna"] = focus.sum(axis=1).astype(np.float32)
    parts["sibling_papers/gene"] = (isoforms @ focus.sum(axis=1)).astype(np.float32)
    parts["sibling_papers/circrna"] = -(own @ focus.sum(axis=1)).astype(np.float32)
    parts["disease_circrnas/disease"] = pairs.sum(axis=0).astype(np.float32)

    damped = _damped(pairs)
    shared = (damped.T @ damped).tocsr()
    shared = shared - sparse.diags_array(shared.diagonal())
    product("shared_circrnas", 10 * shared, own=pairs)
    product("sibling_in_disease", sparse.eye_array(pairs.shape[1]), own=-own @ pairs, gene=isoforms @ pairs)
    product("shared_mirnas", 10 * _damped(matrix(MIRNA_IN_DISEASE)).T, own=_damped(matrix(SPONGES)))
    product("host_in_disease", sparse.eye_array(pairs.shape[1]), gene=matrix(GENE_IN_DISEASE))
    product("related_diseases", space.lineage, own=pairs @ space.lineage)
    return parts | {"host": host, "genes": space.genes.to_numpy(dtype=str)}


def _damped(matrix: Matrix) -> Matrix:
    rows, columns = (sparse.diags_array(np.maximum(matrix.sum(axis=axis), 1) ** -0.5) for axis in (1, 0))
    return (rows @ matrix @ columns).tocsr()
