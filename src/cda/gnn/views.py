"""HMCDA's graph, and views of it in which some associations are hidden."""

from dataclasses import replace

import numpy as np
import torch

from cda.gnn.data import hetero_data
from cda.gnn.halves import Halves, join_halves
from cda.graph import HalfPaths, Ints, Mask, Snapshot
from cda.schema import ASSOCIATED, KIND_BY_LETTER, SHARES_GENES, Metapath, Relation, steps


def usable_part(snapshot: Snapshot, jaccard: float, predicted: bool) -> Snapshot:
    """Without the walks over edges that the settings rule out, and the metapaths left with no instance."""
    edges = {relation: each.validated | predicted for relation, each in snapshot.edges.items()}
    edges[SHARES_GENES] &= snapshot.edges[SHARES_GENES].weight >= jaccard
    half_paths = {}
    for letters, walks in snapshot.half_paths.items():
        kept = walks.over(edges)
        half_paths[letters] = HalfPaths(letters, walks.nodes[kept], walks.edges[kept])
    snapshot = replace(snapshot, half_paths=half_paths)
    metapaths = tuple(each for each in snapshot.metapaths if snapshot.instance_count(each))
    halves = sorted({half for each in metapaths for half in (each.left, each.right)})
    return replace(snapshot, metapaths=metapaths, half_paths={half: half_paths[half] for half in halves})


class Views:
    """Nodes are renumbered to those in scope or on a half path, so no other can move a score."""

    def __init__(
        self, snapshot: Snapshot, hide_evidence: bool, predicted: bool, device: torch.device
    ) -> None:
        self.snapshot, self.hide_evidence, self.predicted = snapshot, hide_evidence, predicted
        data = hetero_data(snapshot)
        walks = {letters: nodes.numpy() for letters, nodes in data.half_paths.items()}
        used = {}
        for letter, kind in KIND_BY_LETTER.items():
            store = data[kind.value]
            used[letter] = (
                store.scope.numpy().copy() if "scope" in store else np.zeros(store.num_nodes, dtype=bool)
            )
        for letters, nodes in walks.items():
            for letter, column in zip(letters, nodes.T, strict=True):
                used[letter][column] = True
        self.ids = {
            letter: snapshot.ids[KIND_BY_LETTER[letter]][mask] for letter, mask in used.items() if mask.any()
        }

        def renumbered(letters: str) -> Ints:
            columns = zip(letters, walks[letters].T, strict=True)
            return np.stack([(np.cumsum(used[letter]) - 1)[column] for letter, column in columns], axis=1)

        self.walks = {
            each: (renumbered(each.left), renumbered(each.right)) for each in map(Metapath, data.metapaths)
        }
        self.whole, self.device = join_halves(self.walks, device), device

    def without(self, pairs: Mask) -> Halves:
        """Hide these associations and, if asked, every edge that only their evidence rows support."""
        metapaths = [part.metapath for part in self.whole.parts]
        edges: dict[Relation, Mask] = {}
        if self.hide_evidence:
            rows = self.snapshot.rows_naming(pairs)
            for relation in {step.relation for each in metapaths for step in steps(each.letters)}:
                known = self.snapshot.edges[relation]
                ruled_out = ~(known.support_validated | self.predicted)
                edges[relation] = known.left_by(rows[known.supporting_row] | ruled_out)
        edges[ASSOCIATED] = edges.get(ASSOCIATED, True) & ~pairs
        kept = {letters: walks.over(edges) for letters, walks in self.snapshot.half_paths.items()}
        return self.whole.only(
            [kept[each.left] for each in metapaths], [kept[each.right] for each in metapaths]
        )
