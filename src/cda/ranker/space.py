"""The circRNAs, host genes and diseases that one fit can score, and the reference facts about them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from cda.graph import Ints, Mask, Snapshot, mask_of
from cda.ranker.traits import reference_traits
from cda.schema import HOST_GENE, SUBCLASS, Kind

_DECAY_PER_LEVEL = 0.5


@dataclass(frozen=True)
class Space:
    """Each list of IDs is sorted, so that a node which only hidden evidence names shifts nothing's order."""

    circrnas: pd.Index
    genes: pd.Index
    diseases: pd.Index
    places: dict[Kind, Ints]  # of the snapshot's nodes in those lists; -1 where absent
    catalogued: Mask
    catalogue_host: Ints
    traits: dict[str, NDArray[Any]]
    lineage: sparse.csr_array  # diseases by diseases: 1 for itself, halved for each level up to an ancestor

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
        lists = {Kind.CIRCRNA: circrnas, Kind.GENE: genes, Kind.DISEASE: diseases}
        places = {kind: each.get_indexer(ids[kind]) for kind, each in lists.items()}

        listed = circrnas.get_indexer(catalogue.index)
        host = np.zeros(len(circrnas), dtype=np.int32)
        host[listed] = genes.get_indexer(pd.Index(hosts.fillna("")))
        links, nodes = snapshot.edges[SUBCLASS], places[Kind.DISEASE]
        lineage = _lineage(
            np.concatenate([diseases.get_indexer(pd.Index(parents["id"])), nodes[links.start]]),
            np.concatenate([diseases.get_indexer(pd.Index(parents["parent"])), nodes[links.end]]),
            len(diseases),
        )
        traits = reference_traits(reference, circrnas, host, len(genes))
        return cls(circrnas, genes, diseases, places, mask_of(listed, len(circrnas)), host, traits, lineage)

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
    weight = 1.0
    while level.nnz:
        weight *= _DECAY_PER_LEVEL
        reached = (level @ upward).sign()
        level = reached - reached * lineage.sign()
        level.eliminate_zeros()
        lineage = lineage + weight * level
    return lineage
