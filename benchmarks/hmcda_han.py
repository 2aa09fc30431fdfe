"""An epoch of HMCDA against one of PyG's HANConv over AddMetaPaths: the same six metapaths, unsampled.

Run as `python -m benchmarks.hmcda_han`. HANConv divides its size among the heads, whereas each of HMCDA's
heads has the whole size. HAN's metapath edges are made once, untimed; HMCDA masks its own in every epoch.
"""

from itertools import pairwise

import numpy as np
import torch
from torch.nn.functional import softplus

from benchmarks.graphs import real_snapshot
from benchmarks.harness import Results, seconds
from benchmarks.hmcda import COMPARED, CPU, trainer_for
from cda.gnn.data import HeteroData
from cda.gnn.threads import coarse_threads
from cda.gnn.trainer import Trainer
from cda.gnn.training import rows_at
from cda.graph import Snapshot

# isort: split
from torch_geometric.nn import HANConv
from torch_geometric.transforms import AddMetaPaths


def metapath_graph(trainer: Trainer) -> HeteroData:
    """An edge between the two ends of each instance that HMCDA sees."""
    views, graph, found = trainer.views, HeteroData(), {}
    for letter, ids in views.ids.items():
        graph[letter].num_nodes = len(ids)
    for metapath, halves in views.walks.items():
        for letters, walks in zip((metapath.left, metapath.right), halves, strict=True):
            for at in range(len(letters) - 1):
                found.setdefault(letters[at : at + 2], []).append(walks[:, at : at + 2])
                found.setdefault(letters[at : at + 2][::-1], []).append(walks[:, at : at + 2][:, ::-1])
    for (start, end), edges in found.items():
        graph[start, "to", end].edge_index = torch.tensor(np.unique(np.vstack(edges), axis=0).T.copy())
    longer = [list(pairwise(each.letters)) for each in views.walks if len(each.letters) > 2]
    graph = AddMetaPaths(longer)(graph)
    kept = [each for each in graph.edge_types if each[1] != "to" or each[0] == each[2]]
    return graph.edge_type_subgraph(kept)


def han_epoch_seconds(trainer: Trainer, repeats: int) -> tuple[float, int]:
    graph, pairs, settings, rng = metapath_graph(trainer), trainer.pairs, trainer.settings, trainer.rng
    content = {
        letter: torch.randn(graph[letter].num_nodes, settings.size, requires_grad=True) for letter in "cd"
    }
    layer = HANConv(settings.size, settings.size, graph.metadata(), heads=settings.heads)
    optimiser = torch.optim.Adam([*content.values(), *layer.parameters()], fused=True)

    def epoch() -> None:
        nodes = layer(content, graph.edge_index_dict)
        targets = rng.permutation(len(pairs))[: round(settings.targets * len(pairs))]
        drawn = (
            (pairs.circrnas[targets], pairs.diseases[targets]),
            pairs.draw_unknown(rng, settings.negatives * len(targets)),
        )
        positive, negative = ((rows_at(nodes["c"], c) * rows_at(nodes["d"], d)).sum(1) for c, d in drawn)
        optimiser.zero_grad()
        (softplus(-positive).sum() + softplus(negative).sum()).backward()
        optimiser.step()

    return seconds(epoch, repeats), graph.num_edges


def compare(results: Results, name: str, snapshot: Snapshot, repeats: int) -> None:
    trainer = trainer_for(snapshot, COMPARED)
    with coarse_threads(CPU):
        ours = seconds(lambda: trainer.epoch(np.zeros(len(trainer.pairs), dtype=bool)), 2 * repeats)
    han, edges = han_epoch_seconds(trainer, repeats)
    results.show(f"{name}: an epoch of HAN, {edges:,} edges", han, "s")
    results.show(f"{name}: an epoch of HMCDA", ours, "s")
    results.at_least(f"{name}: HMCDA against HAN", han / ours, 2)


def main() -> None:
    results = Results()
    compare(results, "the paper's graph", real_snapshot("hmcda"), repeats=5)
    compare(results, "every source", real_snapshot("all"), repeats=2)
    results.finish()


if __name__ == "__main__":
    main()
