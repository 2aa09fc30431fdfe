"""A snapshot as PyTorch Geometric's `HeteroData`."""

import warnings
from pathlib import Path

import numpy as np
import torch

from cda.graph import Snapshot

with warnings.catch_warnings():
    # Importing PyG calls torch.jit.script, which is deprecated. Users can do nothing about it.
    warnings.filterwarnings("ignore", message=r".*torch\.jit\.")
    from torch_geometric.data import HeteroData


def hetero_data(snapshot: Snapshot) -> HeteroData:
    """Every node and edge, in the snapshot's order.

    Node types have `ids` and `names`; circRNAs and diseases also `scope`. Edge types have `edge_index`,
    `edge_weight` and `validated`. `metapaths` lists letters, and `half_paths` maps a half's letters to its
    walks, (walks, letters), which end at the pivot.
    """
    data = HeteroData()
    for kind, ids in snapshot.ids.items():
        nodes = data[kind.value]
        nodes.num_nodes, nodes.ids = len(ids), ids.tolist()
        nodes.names = [str(name) for name in snapshot.names[kind]]
        if kind in snapshot.scope:
            nodes.scope = torch.tensor(snapshot.scope[kind])
    for relation, edges in snapshot.edges.items():
        store = data[relation.start.value, relation.name, relation.end.value]
        ends = np.stack([edges.start, edges.end])
        # PyG holds an undirected edge once in each direction.
        directions = [ends, ends[::-1]] if relation.symmetric else [ends]
        store.edge_index = torch.tensor(np.hstack(directions))
        store.edge_weight = torch.tensor(edges.weight, dtype=torch.float32).repeat(len(directions))
        store.validated = torch.tensor(edges.validated).repeat(len(directions))
    data.metapaths = [metapath.letters for metapath in snapshot.metapaths]
    data.half_paths = {letters: torch.tensor(walks.nodes) for letters, walks in snapshot.half_paths.items()}
    return data


def save_hetero_data(snapshot: Snapshot, path: Path | str) -> None:
    """Write plain tensors and lists, to be read by `HeteroData.from_dict(torch.load(path))`."""
    with Path(path).open("wb") as file:
        torch.save(hetero_data(snapshot).to_dict(), file)
