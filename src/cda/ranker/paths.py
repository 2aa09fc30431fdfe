"""From the evidence that a snapshot shows to the parts of each feature."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from scipy import sparse

from cda.graph import Floats, Mask, Snapshot
from cda.memory import require_memory
from cda.protocols import pair_citations
from cda.ranker.space import Space
from cda.ranker.table import NO_GENE, Parts
from cda.schema import ASSOCIATED, GENE_IN_DISEASE, SHARES_GENES, TARGETS, Kind, Relation

Matrix: TypeAlias = sparse.csr_array

_RECENT = 0.25  # the share of all papers over which a paper's weight as news falls by e
_FLOOR = 0.1  # of the mean over diseases: keeps a disease with next to no paths from magnifying them


@dataclass
class _Builder:
    snapshot: Snapshot
    space: Space
    parts: Parts = field(default_factory=dict)

    def matrix(self, relation: Relation, weights: Floats | Mask | None = None) -> Matrix:
        edges, places, sizes = self.snapshot.edges[relation], self.space.places, self.space.sizes
        cells = places[relation.start][edges.start], places[relation.end][edges.end]
        values = edges.weight if weights is None else weights.astype(float)
        return sparse.csr_array((values, cells), (sizes[relation.start], sizes[relation.end]))

    def put(self, key: str, values: Floats) -> None:
        self.parts[key] = values.astype(np.float32)

    def put_product(self, name: str, of_genes: Matrix | None, own: Matrix | None, right: Matrix) -> None:
        blocks = [
            sparse.csr_array((self.space.sizes[kind], right.shape[1])) if each is None else each
            for kind, each in ((Kind.GENE, of_genes), (Kind.CIRCRNA, own))
        ]
        for side, matrix in ("left", sparse.vstack(blocks).tocsr()), ("right", right.tocsr()):
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            self.parts[f"{name}/{side}"] = np.stack(matrix.tocoo().coords).astype(np.int32)
            self.put(f"{name}/{side}_values", matrix.data)


def feature_parts(snapshot: Snapshot, space: Space) -> Parts:
    """Every weight and degree here comes from visible edges, never from being a node."""
    built, host = _Builder(snapshot, space, dict(space.traits)), space.hosts(snapshot)
    pairs = built.matrix(ASSOCIATED)
    degrees, sizes = pairs.sum(axis=1), pairs.sum(axis=0)
    studied, diseases = degrees > 0, sizes > 0
    built.parts |= {"host": host, "genes": space.genes, "studied": studied}
    built.parts["uncatalogued/circrna"] = studied & ~space.catalogued
    built.put("disease_circrnas/disease", sizes)
    _count_papers(built)

    hosted = studied & (host != NO_GENE)
    members = np.flatnonzero(hosted)
    isoforms = sparse.csr_array(
        (np.ones(len(members)), (host[members], members)), (len(space.genes), len(host))
    )
    genes = built.matrix(GENE_IN_DISEASE)
    built.put("host_diseases/gene", genes.sum(axis=1))
    built.put("host_mirnas/gene", built.matrix(TARGETS, snapshot.edges[TARGETS].validated).sum(axis=0))
    built.put("siblings/gene", isoforms.sum(axis=1))
    built.parts["siblings/circrna"] = -hosted.astype(np.int8)
    itself = sparse.eye_array(len(sizes))
    built.put_product("host_in_disease", genes, None, itself)
    built.put_product("siblings_in_disease", isoforms @ pairs, -_scaled(hosted, pairs), itself)

    def put_paths(name: str, left: Matrix, right: Matrix) -> None:
        """Path counts, as multiples of what the mean studied circRNA has with that disease."""
        usual = studied @ left / max(studied.sum(), 1)
        right = right.tocsr() @ sparse.diags_array((left.sum(axis=0) > 0).astype(float))
        mean = right @ usual
        mean += _FLOOR * (diseases @ mean) / max(diseases.sum(), 1)
        factors = np.divide(1, mean, out=np.zeros(len(mean)), where=mean > 0)
        built.put_product(name, None, left, _scaled(factors, right))

    require_memory(50.0 * (degrees @ degrees), "The ranker", "Train on fewer sources.")
    known = _scaled(np.maximum(degrees, 1) ** -0.5, pairs)
    lineage, words = (_unit_rows(each, diseases) for each in (space.lineage, space.words))
    put_paths("related_diseases", known @ lineage, lineage)
    put_paths("similar_names", known @ words, words)
    sharing = built.matrix(SHARES_GENES)
    put_paths("similar_diseases", pairs, sharing + sharing.T + space.phenotypes)
    columns = _scaled(np.maximum(sizes, 1) ** -0.5, pairs.T)
    shared = columns @ columns.T
    put_paths("shared_circrnas", pairs, shared - sparse.diags_array(shared.diagonal()))
    return built.parts


def _count_papers(built: _Builder) -> None:
    """A screen of fifty says less about each circRNA than a study of one. A pair with no paper is its own."""
    pairs = built.snapshot.edges[ASSOCIATED]
    cited, pmids = pair_citations(built.snapshot)
    papers, paper, listed = np.unique(pmids, return_inverse=True, return_counts=True)
    paperless = np.bincount(cited, minlength=len(pairs)) == 0
    share, age = 1 / listed[paper], 1 - (paper + 1) / max(len(papers), 1)
    for key, weights, axis in (
        ("papers/circrna", share, 1),
        ("papers:screens/circrna", np.sqrt(share), 1),
        ("disease_papers/disease", share, 0),
        ("disease_papers:recent/disease", share * np.exp(-age / _RECENT), 0),
    ):
        by_pair = np.bincount(cited, weights, len(pairs)) + paperless * (weights.mean() if len(cited) else 1)
        built.put(key, built.matrix(ASSOCIATED, by_pair).sum(axis=axis))


def _scaled(factors: np.ndarray, matrix: Matrix) -> Matrix:
    return (sparse.diags_array(factors.astype(float)) @ matrix).tocsr()


def _unit_rows(marks: Matrix, studied: np.ndarray) -> Matrix:
    """For cosine similarity, with a mark weighing more the fewer studied diseases have it."""
    weighted = marks @ sparse.diags_array(np.log((studied.sum() + 1) / (studied @ marks + 1)))
    return _scaled(np.maximum(weighted.power(2).sum(axis=1), 1e-9) ** -0.5, weighted)
