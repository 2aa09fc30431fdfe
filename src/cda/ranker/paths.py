"""From the evidence that a snapshot shows to the parts of each feature."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from cda.evaluate.protocols import pair_citations
from cda.graph import Floats, Snapshot
from cda.memory import require_memory
from cda.ranker.space import Space
from cda.ranker.table import NO_GENE, Parts
from cda.schema import (
    ASSOCIATED,
    GENE_IN_DISEASE,
    MIRNA_IN_DISEASE,
    SHARES_GENES,
    SPONGES,
    TARGETS,
    Kind,
    Relation,
)

_RECENT = 0.25  # the share of all papers over which a paper's weight as news falls by e
_FLOOR = 0.1  # of the mean over diseases: keeps a disease with next to no paths from magnifying them


@dataclass
class _Builder:
    snapshot: Snapshot
    space: Space
    parts: Parts = field(default_factory=dict)

    def matrix(self, relation: Relation, weights: Floats | None = None) -> sparse.csr_array:
        edges, places, sizes = self.snapshot.edges[relation], self.space.places, self.space.sizes
        cells = places[relation.start][edges.start], places[relation.end][edges.end]
        values = edges.weight if weights is None else weights.astype(float)
        return sparse.csr_array((values, cells), (sizes[relation.start], sizes[relation.end]))

    def put(self, key: str, values: Floats) -> None:
        self.parts[key] = values.astype(np.float32)

    def put_sparse(self, key: str, matrix: sparse.sparray) -> None:
        matrix = matrix.tocsr()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        self.parts[key] = np.stack(matrix.tocoo().coords).astype(np.int32)
        self.put(f"{key}_values", matrix.data)

    def put_left(
        self, name: str, right: str, own: sparse.sparray | None, gene: sparse.sparray | None = None
    ) -> None:
        width = next(each.shape[1] for each in (own, gene) if each is not None)
        blocks = (gene, Kind.GENE), (own, Kind.CIRCRNA)
        stacked = [
            sparse.csr_array((self.space.sizes[kind], width) if each is None else each)
            for each, kind in blocks
        ]
        self.put_sparse(f"{name}/left", sparse.vstack(stacked))
        self.parts[f"{name}/right"] = np.array(right)


def feature_parts(snapshot: Snapshot, space: Space) -> Parts:
    """Every weight and degree here comes from visible edges, never from being a node."""
    built, host = _Builder(snapshot, space, dict(space.traits)), space.hosts(snapshot)
    pairs = built.matrix(ASSOCIATED)
    degrees, sizes = pairs.sum(axis=1), pairs.sum(axis=0)
    studied, diseases = degrees > 0, sizes > 0
    built.parts |= {"host": host, "genes": space.gene_ids, "studied": studied}
    built.parts["uncatalogued/circrna"] = studied & ~space.catalogued
    built.put("disease_circrnas/disease", sizes)
    _count_papers(built)

    hosted = studied & (host != NO_GENE)
    members = np.flatnonzero(hosted)
    isoforms = sparse.csr_array(
        (np.ones(len(members)), (host[members], members)), (len(space.gene_ids), len(host))
    )
    genes = built.matrix(GENE_IN_DISEASE)
    built.put("host_diseases/gene", genes.sum(axis=1))
    built.put("host_mirnas/gene", built.matrix(TARGETS, snapshot.edges[TARGETS].validated).sum(axis=0))
    built.put("siblings/gene", isoforms.sum(axis=1))
    built.parts["siblings/circrna"] = -hosted.astype(np.int8)
    built.put_sparse("itself", sparse.eye_array(len(sizes)))
    built.put_left("host_in_disease", "itself", None, genes)
    built.put_left("siblings_in_disease", "itself", -_scaled(hosted, pairs), isoforms @ pairs)

    def put_paths(name: str, left: sparse.csr_array, right: sparse.csr_array) -> None:
        """Path counts, as multiples of what the mean studied circRNA has with that disease."""
        usual = studied @ left / max(studied.sum(), 1)
        right = right.tocsr() @ sparse.diags_array((left.sum(axis=0) > 0).astype(float))
        mean = right @ usual
        mean += _FLOOR * (diseases @ mean) / max(diseases.sum(), 1)
        built.put_sparse(name, _scaled(np.divide(1, mean, out=np.zeros(len(mean)), where=mean > 0), right))
        built.put_left(name, name, left)

    require_memory(50.0 * (degrees @ degrees), "The ranker", "Train on fewer sources.")
    known = _scaled(np.maximum(degrees, 1) ** -0.5, pairs)
    lineage, words = (_unit_rows(each, diseases) for each in (space.lineage, space.words))
    ancestors = known @ lineage
    put_paths("related_diseases", ancestors, lineage)
    built.put_left("siblings_related", "related_diseases", -_scaled(hosted, ancestors), isoforms @ ancestors)
    put_paths("similar_names", known @ words, words)
    sharing = built.matrix(SHARES_GENES)
    put_paths("similar_diseases", pairs, sharing + sharing.T + space.phenotypes)
    columns = _scaled(np.maximum(sizes, 1) ** -0.5, pairs.T)
    shared = columns @ columns.T
    put_paths("shared_circrnas", pairs, shared - sparse.diags_array(shared.diagonal()))
    put_paths("shared_mirnas", _damped(built.matrix(SPONGES)), _damped(built.matrix(MIRNA_IN_DISEASE)).T)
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


def _scaled(factors: np.ndarray, matrix: sparse.sparray) -> sparse.csr_array:
    return (sparse.diags_array(factors.astype(float)) @ matrix).tocsr()


def _unit_rows(marks: sparse.csr_array, studied: np.ndarray) -> sparse.csr_array:
    """For cosine similarity, with a mark weighing more the fewer studied diseases have it."""
    weighted = marks @ sparse.diags_array(np.log((studied.sum() + 1) / (studied @ marks + 1)))
    return _scaled(np.maximum(weighted.power(2).sum(axis=1), 1e-9) ** -0.5, weighted)


def _damped(matrix: sparse.csr_array) -> sparse.csr_array:
    rows, columns = (np.maximum(matrix.sum(axis=axis), 1) ** -0.5 for axis in (1, 0))
    return _scaled(rows, matrix) @ sparse.diags_array(columns)
