"""The in-memory snapshot that models read: index arrays, no database.

A snapshot knows the evidence behind each edge and the edges in each half path, so hiding evidence for a
fold or a training step is a mask over one extraction. It holds human entities only.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from cda.schema import ASSOCIATED, KIND_BY_LETTER, Kind, Metapath, Relation, steps

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Floats = NDArray[np.floating]
EdgeMasks = Mapping[Relation, Mask]


def mask_of(indices: Ints, size: int) -> Mask:
    mask = np.zeros(size, dtype=bool)
    mask[indices] = True
    return mask


@dataclass(frozen=True)
class Evidence:
    """One entry per source row, and one citation per row and paper."""

    source: NDArray[np.object_]
    unpublished: Mask
    regulation: NDArray[np.int8]  # 1 up, -1 down, 0 not said
    ambiguous: Mask  # its papers were taken from several matching entries
    citing_row: Ints
    cited_pmid: Ints

    def __len__(self) -> int:
        return len(self.source)

    @cached_property
    def has_paper(self) -> Mask:
        return mask_of(self.citing_row, len(self))

    def resting_on(self, pmids: Ints) -> Mask:
        """The rows that fall with these papers: those with no other, and ambiguous ones with any of them."""
        cited = np.isin(self.cited_pmid, pmids)
        has_other = mask_of(self.citing_row[~cited], len(self))
        return mask_of(self.citing_row[cited], len(self)) & (self.ambiguous | ~has_other)


@dataclass(frozen=True)
class Edges:
    """One relation's edges, sorted by start and then end, and one support per edge and evidence row."""

    start: Ints
    end: Ints
    weight: Floats  # the Jaccard index of shared genes; 1 where there is none
    supported_edge: Ints
    supporting_row: Ints
    support_validated: Mask  # false where the row only predicts the edge

    def __len__(self) -> int:
        return len(self.start)

    @property
    def validated(self) -> Mask:
        return self.left_by(~self.support_validated)

    def left_by(self, hidden_supports: Mask) -> Mask:
        """The edges that keep a support, or need none because a reference table gives them."""
        needs_support = mask_of(self.supported_edge, len(self))
        return ~needs_support | mask_of(self.supported_edge[~hidden_supports], len(self))

    def select(self, kept: Mask, hidden_rows: Mask) -> Self:
        supports = kept[self.supported_edge] & ~hidden_rows[self.supporting_row]
        return type(self)(
            self.start[kept],
            self.end[kept],
            self.weight[kept],
            (np.cumsum(kept) - 1)[self.supported_edge[supports]],
            self.supporting_row[supports],
            self.support_validated[supports],
        )


@dataclass(frozen=True)
class HalfPaths:
    """Every walk of one shape, such as `cmd`, sorted by its last node (the pivot) and then the others."""

    letters: str
    nodes: Ints  # (walks, letters): indices into each kind's IDs
    edges: Ints  # (walks, letters - 1): indices into each step's relation

    def __len__(self) -> int:
        return len(self.nodes)

    def over(self, edges: EdgeMasks) -> Mask:
        """The walks that use only these edges. A relation that is not given is whole."""
        kept = np.ones(len(self), dtype=bool)
        for position, step in enumerate(steps(self.letters)):
            if step.relation in edges:
                kept &= edges[step.relation][self.edges[:, position]]
        return kept


def _frame(*columns: str) -> pd.DataFrame:
    return pd.DataFrame({column: pd.Series(dtype="str") for column in columns})


@dataclass(frozen=True)
class Reference:
    """Reference tables with their names resolved to IDs. They owe nothing to the association literature."""

    # Indexed by circRNA ID, sorted: chrom, start, end, strand, length, annotation, host_gene (a gene ID).
    catalogue: pd.DataFrame = field(default_factory=_frame)
    seen_in: pd.DataFrame = field(default_factory=_frame)  # circRNA ID by sample: booleans
    on_array: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))  # IDs with a probe
    expression: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by matrix: circRNA ID by sample
    sequences: Mapping[str, str] = field(default_factory=dict)  # circRNA or miRNA ID to DNA letters
    # Disease IDs, each unordered pair once.
    phenotype_similarity: pd.DataFrame = field(default_factory=lambda: _frame("first", "second", "score"))
    # The whole ontology, whether or not its terms are nodes.
    terms: pd.DataFrame = field(default_factory=lambda: _frame("id", "name"))
    term_parents: pd.DataFrame = field(default_factory=lambda: _frame("id", "parent"))


@dataclass(frozen=True)
class Snapshot:
    """What a model may see.

    `ids` also lists nodes that only hidden evidence names, so being listed there must never reach a score.
    `scope` marks the circRNAs and diseases that have an association: those a model is expected to score.
    """

    ids: Mapping[Kind, pd.Index]  # sorted
    names: Mapping[Kind, NDArray[np.object_]]
    scope: Mapping[Kind, Mask]
    edges: Mapping[Relation, Edges]
    evidence: Evidence
    metapaths: tuple[Metapath, ...] = ()
    half_paths: Mapping[str, HalfPaths] = field(default_factory=dict)  # every circRNA and disease in scope
    reference: Reference = field(default_factory=Reference)

    def size(self, kind: Kind) -> int:
        return len(self.ids[kind])

    def in_scope(self, kind: Kind) -> Ints:
        return np.flatnonzero(self.scope[kind])

    def scope_ids(self) -> tuple[pd.Index, pd.Index]:
        """The IDs of the rows and of the columns of `associations()`."""
        circrnas, diseases = (self.ids[kind][self.scope[kind]] for kind in (Kind.CIRCRNA, Kind.DISEASE))
        return circrnas, diseases

    def matrix(self, relation: Relation, kept: Mask | None = None) -> sparse.csr_array:
        """The weighted adjacency matrix over all IDs; a symmetric relation fills both triangles."""
        edges = self.edges[relation]
        chosen = slice(None) if kept is None else kept
        shape = self.size(relation.start), self.size(relation.end)
        matrix = sparse.csr_array((edges.weight[chosen], (edges.start[chosen], edges.end[chosen])), shape)
        return (matrix + matrix.T).tocsr() if relation.symmetric else matrix

    def associations(self) -> sparse.csr_array:
        """The papers' matrix A: circRNAs in scope by diseases in scope."""
        return self.matrix(ASSOCIATED)[self.in_scope(Kind.CIRCRNA)][:, self.in_scope(Kind.DISEASE)]

    def rows_naming(self, pairs: Mask) -> Mask:
        """The evidence rows behind these `ASSOCIATED` edges."""
        edges = self.edges[ASSOCIATED]
        return mask_of(edges.supporting_row[pairs[edges.supported_edge]], len(self.evidence))

    def edges_left(self, hidden_rows: Mask) -> dict[Relation, Mask]:
        return {key: edges.left_by(hidden_rows[edges.supporting_row]) for key, edges in self.edges.items()}

    def rows_behind(self, pmids: Ints) -> Mask:
        """The rows held out with these papers, and the rows with no paper that name a pair left with none."""
        hidden = self.evidence.resting_on(pmids)
        edges, undated = self.edges[ASSOCIATED], ~self.evidence.has_paper
        touched = mask_of(edges.supported_edge[hidden[edges.supporting_row]], len(edges))
        lost = touched & ~edges.left_by((hidden | undated)[edges.supporting_row])
        return hidden | self.rows_naming(lost)

    def without(self, hidden_rows: Mask, pmids: Ints | None = None) -> Self:
        """As if these rows, and any citation of these papers, had never been loaded. Node indices hold."""
        evidence = self.evidence
        cites = ~hidden_rows[evidence.citing_row]
        if pmids is not None:
            cites &= ~np.isin(evidence.cited_pmid, pmids)
        left = replace(evidence, citing_row=evidence.citing_row[cites], cited_pmid=evidence.cited_pmid[cites])
        kept = self.edges_left(hidden_rows)
        pairs = self.edges[ASSOCIATED]
        scope = association_scope(self.ids, pairs.start[kept[ASSOCIATED]], pairs.end[kept[ASSOCIATED]])
        return replace(self, evidence=left, scope=scope)._select(kept, hidden_rows)

    def without_pairs(self, pairs: Mask) -> Self:
        """The papers' protocols: only these `ASSOCIATED` edges go. Their rows' other edges and nodes stay."""
        kept = {relation: np.ones(len(edges), dtype=bool) for relation, edges in self.edges.items()}
        return self._select(kept | {ASSOCIATED: ~pairs}, np.zeros(len(self.evidence), dtype=bool))

    def instance_count(self, metapath: Metapath) -> int:
        size = self.size(KIND_BY_LETTER[metapath.left[-1]])
        left, right = (
            np.bincount(self.half_paths[half].nodes[:, -1], minlength=size)
            for half in (metapath.left, metapath.right)
        )
        return int(left @ right)

    def _select(self, kept: EdgeMasks, hidden_rows: Mask) -> Self:
        renumbered = {relation: np.cumsum(mask) - 1 for relation, mask in kept.items()}
        half_paths = {}
        for letters, walks in self.half_paths.items():
            alive = walks.over(kept)
            for position, letter in enumerate(letters):
                if KIND_BY_LETTER[letter] in self.scope:
                    alive &= self.scope[KIND_BY_LETTER[letter]][walks.nodes[:, position]]
            used = walks.edges[alive]
            for position, step in enumerate(steps(letters)):
                used[:, position] = renumbered[step.relation][used[:, position]]
            half_paths[letters] = HalfPaths(letters, walks.nodes[alive], used)
        edges = {key: each.select(kept[key], hidden_rows) for key, each in self.edges.items()}
        return replace(self, edges=edges, half_paths=half_paths)


def association_scope(ids: Mapping[Kind, pd.Index], circrnas: Ints, diseases: Ints) -> dict[Kind, Mask]:
    return {
        Kind.CIRCRNA: mask_of(circrnas, len(ids[Kind.CIRCRNA])),
        Kind.DISEASE: mask_of(diseases, len(ids[Kind.DISEASE])),
    }


def index_half_paths(letters: str, nodes: Ints, edges: Mapping[Relation, Edges]) -> HalfPaths:
    """Sort walks given by their nodes, and find the edge under each step."""
    nodes = nodes[np.lexsort(nodes.T)]
    used = np.empty((len(nodes), len(letters) - 1), dtype=np.int64)
    for position, step in enumerate(steps(letters)):
        start, end = nodes[:, position], nodes[:, position + 1]
        if step.relation.symmetric:
            start, end = np.minimum(start, end), np.maximum(start, end)
        elif not step.forward:
            start, end = end, start
        known = edges[step.relation]
        used[:, position] = np.searchsorted(known.start << 32 | known.end, start << 32 | end)
    return HalfPaths(letters, nodes, used)
