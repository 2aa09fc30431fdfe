"""HMCDA: attention over metapath instances, trained on associations that the network cannot see."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from cda.errors import InputError, NotEnoughDataError
from cda.gnn.instances import instance_arrays
from cda.gnn.network import Network
from cda.gnn.pairs import Pairs
from cda.gnn.threads import coarse_threads
from cda.gnn.trainer import Trainer, carve_validation
from cda.gnn.training import require_finite, to_numpy, torch_device
from cda.gnn.views import Views, usable_part
from cda.graph import Snapshot
from cda.memory import require_memory
from cda.models import Model
from cda.schema import ASSOCIATED, Kind
from cda.scorer import FactorScorer
from cda.settings import setting


@dataclass(frozen=True)
class Hmcda(Model):
    title = "HMCDA"
    citation = "Liang et al. 2023"
    uses_metapaths = True

    size: int = setting(32, 2, 1024)
    heads: int = setting(2, 1, 64)
    bias: bool = setting(True)  # in equation 8, where the paper has none
    spread: float = setting(0.1, 0.001, 10)  # of the first content vectors
    learn: str = setting("all", choices=("all", "diseases"))  # whose content vectors
    lr: float = setting(0.01, 1e-6, 1)
    weight_decay: float = setting(1e-4, 0, 1)
    dropout: float = setting(0.5, 0, 0.95)
    epochs: int = setting(100, 1, 100_000)
    patience: int = setting(30, 1, 100_000)
    validation: float = setting(0.2, 0, 0.5)
    targets: float = setting(0.3, 0.01, 0.9)  # the share of pairs hidden and predicted in each epoch
    negatives: int = setting(5, 1, 100)
    hide: str = setting("evidence", choices=("evidence", "edge"))
    jaccard: float = setting(0.1, 0, 1)
    predicted: bool = setting(True)  # whether edges that are only predicted count

    def __post_init__(self) -> None:
        if self.size % 2:
            raise InputError(
                f"hmcda.size must be even, since its numbers are rotated in pairs, not {self.size}."
            )

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        place, pairs = torch_device(device), Pairs(snapshot, self.title)
        usable = usable_part(snapshot, self.jaccard, self.predicted)
        if not usable.metapaths:
            raise NotEnoughDataError(
                "None of HMCDA's metapaths has an instance. "
                "Add cdc and dcd to --metapaths: they need only associations."
            )
        require_memory(self.memory_needed(usable), "Training HMCDA", self._advice(usable))
        with coarse_threads(place):
            views = Views(usable, self.hide == "evidence", self.predicted, place)
            return self._fit(views, pairs, seed, self._notes(snapshot, usable))

    def _fit(self, views: Views, pairs: Pairs, seed: int, notes: list[str]) -> FactorScorer:
        epochs, validation_auc = self.epochs, None
        if validation := carve_validation(pairs, self.validation, np.random.default_rng([seed, 1])):
            epochs, validation_auc = Trainer(self, views, pairs, seed).choose_epochs(validation)
        elif self.validation:
            notes.append(
                f"Too few circRNAs have two diseases for early stopping, so HMCDA ran all {epochs} epochs."
            )
        network = Trainer(self, views, pairs, seed).train(epochs)
        return _scorer(
            network, views, pairs, {"epochs": epochs, "validation_auc": validation_auc, "notes": notes}
        )

    def memory_needed(self, snapshot: Snapshot) -> float:
        """An upper estimate in bytes, beyond what is already in use."""
        nodes = halves = 0
        for metapath in snapshot.metapaths:
            for half in metapath.left, metapath.right:
                walks = snapshot.half_paths[half].nodes
                halves += len(walks)
                nodes += sum(int(np.count_nonzero(np.bincount(column))) for column in walks.T)
        draws = len(snapshot.edges[ASSOCIATED]) * (1 + self.negatives) * self.targets
        per_half = 300 + 60 * self.heads + 4 * self.size * (self.heads + 1) / 2
        return (
            1e8
            + halves * per_half
            + 4 * self.size * (nodes * (8 + 3 * self.heads) + 6 * draws + 20 * self.heads * self.size)
        )

    def _advice(self, snapshot: Snapshot) -> str:
        largest = max(snapshot.metapaths, key=lambda each: len(snapshot.half_paths[each.right]))
        rest = tuple(each for each in snapshot.metapaths if each != largest)
        smaller = replace(self, size=min(self.size, 16), heads=1)
        ways = {}
        if smaller != self:
            ways[f"--set hmcda.size={smaller.size} --set hmcda.heads=1"] = smaller.memory_needed(snapshot)
        if rest:
            ways[f"--metapaths {','.join(map(str, rest))}"] = self.memory_needed(
                replace(snapshot, metapaths=rest)
            )
        advice = [f"With {option} it would need {needed / 1e9:.1f} GB." for option, needed in ways.items()]
        return " ".join(advice) or f"Choose a metapath with fewer half paths than {largest}."

    def _notes(self, given: Snapshot, usable: Snapshot) -> list[str]:
        notes = [
            f"HMCDA left out {each}: hmcda.jaccard={self.jaccard} and "
            f"hmcda.predicted={str(self.predicted).lower()} leave it no instance."
            for each in given.metapaths
            if each not in usable.metapaths and given.instance_count(each)
        ]
        for kind in Kind.CIRCRNA, Kind.DISEASE:
            if all(each.target != kind for each in usable.metapaths):
                notes.append(
                    f"No metapath ends at a {kind.word}, so each one's embedding is its content vector."
                )
        return notes


@torch.no_grad()
def _scorer(network: Network, views: Views, pairs: Pairs, details: dict[str, Any]) -> FactorScorer:
    embeddings, weights = network(views.whole)
    require_finite(torch.cat(list(embeddings.values())), "hmcda")
    arrays = {"left": to_numpy(embeddings["c"]), "right": to_numpy(embeddings["d"])}
    arrays |= instance_arrays(views, network.terms(views.whole, dict(network.content)))
    details["metapath_weights"] = {
        letters: float(weights[letters]) for letters in map(str, views.snapshot.metapaths)
    }
    return FactorScorer(pairs.circrna_ids, pairs.disease_ids, arrays, details)
