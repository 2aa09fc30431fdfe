"""The human evidence graph as PyTorch Geometric's `HeteroData`. It is for training: no predictions."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cda.columns import among
from cda.exchange.outgoing import Outgoing
from cda.files import whole_file
from cda.gnn.data import save_hetero_data
from cda.graph import Edges, Evidence, Snapshot, association_scope
from cda.schema import ASSOCIATED, HUMAN, Kind


def human_part(graph: Outgoing) -> Outgoing:
    entities = {
        kind: nodes[nodes["species"] == HUMAN] if "species" in nodes else nodes
        for kind, nodes in graph.entities.items()
    }
    edges = {
        each: pairs[
            among(pairs["start"], entities[each.start]["id"]) & among(pairs["end"], entities[each.end]["id"])
        ]
        for each, pairs in graph.edges.items()
    }
    return Outgoing(entities, edges, [])


def write_pyg(graph: Outgoing, path: Path) -> None:
    """Unpublished edges get types of their own, and unpublished nodes say so in their names."""
    ids = {kind: pd.Index(nodes["id"]) for kind, nodes in graph.entities.items()}
    names = {kind: nodes["name"].to_numpy(dtype=object, copy=True) for kind, nodes in graph.entities.items()}
    for kind, nodes in graph.entities.items():
        names[kind][_unpublished(nodes)] += " (unpublished)"
    edges = {}
    for relation, pairs in graph.edges.items():
        own, ends = _unpublished(pairs), (ids[relation.start], ids[relation.end])
        edges[relation] = _edges(pairs[~own], *ends)
        if own.any():
            edges[replace(relation, name=f"unpublished_{relation.name}")] = _edges(pairs[own], *ends)
    found = _edges(graph.edges[ASSOCIATED], ids[Kind.CIRCRNA], ids[Kind.DISEASE])
    no_rows = Evidence(*(np.empty(0, dtype) for dtype in (object, bool, np.int8, bool, np.int64, np.int64)))
    with whole_file(path) as draft:
        save_hetero_data(
            Snapshot(ids, names, association_scope(ids, found.start, found.end), edges, no_rows), draft
        )


def _unpublished(table: pd.DataFrame) -> np.ndarray:
    return table["unpublished"].to_numpy(dtype=bool) if "unpublished" in table else np.zeros(len(table), bool)


def _edges(pairs: pd.DataFrame, starts: pd.Index, ends: pd.Index) -> Edges:
    """With one support each, which only carries `validated`."""
    ones, each = np.ones(len(pairs)), np.arange(len(pairs))
    weight = pairs["jaccard"].astype(float).fillna(1.0).to_numpy() if "jaccard" in pairs else ones
    validated = np.asarray(pairs.get("validated", ones), dtype=bool)
    return Edges(
        starts.get_indexer(pairs["start"]), ends.get_indexer(pairs["end"]), weight, each, each, validated
    )
