"""The circRNAs, host genes and diseases that one fit can score, and the reference facts about them."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from cda.graph import Ints, Mask, Snapshot, mask_of
from cda.ranker.table import Parts, fingerprints
from cda.ranker.traits import reference_traits
from cda.schema import HOST_GENE, SUBCLASS, Kind

_STEM = re.compile("([a-z]{3,6})[a-z]*")  # so that pancreas meets pancreatic
_CURIE = re.compile(r"\w+:\w+")


@dataclass(frozen=True)
class Space:
    """Each list of IDs is sorted, so that a node which only hidden evidence names shifts nothing's order."""

    circrnas: pd.Index
    genes: NDArray[np.uint64]  # fingerprints
    diseases: pd.Index
    places: dict[Kind, Ints]  # of the snapshot's nodes in those lists; -1 where absent
    sizes: dict[Kind, int]
    catalogued: Mask
    catalogue_host: Ints
    traits: Parts
    lineage: sparse.csr_array  # diseases by diseases: 1 for itself and for each ancestor
    words: sparse.csr_array  # diseases by the word stems in their names
    phenotypes: sparse.csr_array  # diseases by diseases

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        ids, reference, catalogue = snapshot.ids, snapshot.reference, snapshot.reference.catalogue
        visible = snapshot.scope[Kind.CIRCRNA].copy()
        for relation, edges in snapshot.edges.items():
            if relation.start is Kind.CIRCRNA:
                visible |= mask_of(edges.start, len(visible))
        hosts = catalogue["host_gene"] if len(catalogue) else pd.Series(dtype="str")
        circrnas = _sorted(catalogue.index, ids[Kind.CIRCRNA][visible])
        genes = _sorted([""], hosts, ids[Kind.GENE])
        parents = reference.term_parents
        diseases = _sorted(ids[Kind.DISEASE], reference.terms["id"], parents["id"], parents["parent"])
        lists = {
            Kind.CIRCRNA: circrnas,
            Kind.GENE: genes,
            Kind.DISEASE: diseases,
            Kind.MIRNA: ids[Kind.MIRNA],
        }
        places = {kind: each.get_indexer(ids[kind]) for kind, each in lists.items()}

        listed = circrnas.get_indexer(catalogue.index)
        host = np.zeros(len(circrnas), dtype=np.int64)
        host[listed] = genes.get_indexer(pd.Index(hosts.fillna("")))
        links, nodes = snapshot.edges[SUBCLASS], places[Kind.DISEASE]
        lineage = _lineage(
            np.concatenate([diseases.get_indexer(pd.Index(parents["id"])), nodes[links.start]]),
            np.concatenate([diseases.get_indexer(pd.Index(parents["parent"])), nodes[links.end]]),
            len(diseases),
        )
        traits = reference_traits(reference, circrnas, host, len(genes))
        similar = reference.phenotype_similarity
        ends = [diseases.get_indexer(pd.Index(similar[end])) for end in ("first", "second")]
        kept = (ends[0] >= 0) & (ends[1] >= 0)
        phenotypes = sparse.csr_array(
            (similar["score"].to_numpy(float)[kept], (ends[0][kept], ends[1][kept])), lineage.shape
        )
        return cls(
            circrnas,
            fingerprints(genes.tolist()),
            diseases,
            places,
            {kind: len(each) for kind, each in lists.items()},
            mask_of(listed, len(circrnas)),
            host,
            traits,
            lineage,
            _words(diseases, reference.terms),
            phenotypes + phenotypes.T,
        )

    def hosts(self, snapshot: Snapshot) -> Ints:
        """Each circRNA's host gene: the catalogue's, or else the first that this snapshot gives it."""
        edges, host = snapshot.edges[HOST_GENE], self.catalogue_host.copy()
        nodes, first = np.unique(edges.start, return_index=True)
        circrnas = self.places[Kind.CIRCRNA][nodes]
        lacking = ~self.catalogued[circrnas]
        host[circrnas[lacking]] = self.places[Kind.GENE][edges.end[first[lacking]]]
        return host


def _sorted(*lists: Any) -> pd.Index:
    first, *others = (pd.Index(each, dtype="str") for each in lists)
    return first.append(others).dropna().unique().sort_values()


def _lineage(children: Ints, parents: Ints, size: int) -> sparse.csr_array:
    upward = sparse.csr_array((np.ones(len(children)), (children, parents)), (size, size))
    level = lineage = sparse.eye_array(size, format="csr")
    while level.nnz:
        reached = (level @ upward).sign()
        level = reached - reached * lineage
        level.eliminate_zeros()
        lineage = lineage + level
    return lineage


def _words(diseases: pd.Index, terms: pd.DataFrame) -> sparse.csr_array:
    """From the ontology's name, or else the ID: a node's own name may be a hidden row's spelling."""
    names = dict(zip(terms["id"].tolist(), terms["name"].fillna("").tolist(), strict=True))
    texts = (names.get(each, "" if _CURIE.fullmatch(each) else each) for each in diseases.tolist())
    stems = [set(_STEM.findall(text.lower())) for text in texts]
    columns, distinct = pd.factorize(pd.Index(list(chain.from_iterable(stems)), dtype="str"), sort=True)
    rows = np.repeat(np.arange(len(stems)), list(map(len, stems)))
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(stems), len(distinct)))
