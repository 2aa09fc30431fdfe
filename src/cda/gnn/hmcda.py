"""HMCDA: attention over metapath instances, trained on associations that the network cannot see."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from cda.errors import InputError, NotEnoughDataError
from cda.gnn.network import Network
from cda.gnn.training import Pairs, dropout, require_finite, to_numpy, torch_device, torch_generator
from cda.gnn.views import Views, usable_part
from cda.graph import Ints, Snapshot, mask_of
from cda.models import Model
from cda.progress import task
from cda.scorer import FactorScorer
from cda.settings import setting

HOOK = None


@dataclass(frozen=True)
class Hmcda(Model):
    title = "HMCDA"
    uses_metapaths = True

    size: int = setting(32, 2, 1024)
    heads: int = setting(2, 1, 64)
    lr: float = setting(0.01, 1e-6, 1)
    weight_decay: float = setting(1e-3, 0, 1)
    dropout: float = setting(0.0, 0, 0.95)
    epochs: int = setting(80, 1, 100_000)
    patience: int = setting(30, 1, 100_000)
    validation: float = setting(0.1, 0, 0.5)
    targets: float = setting(0.3, 0.01, 0.9)
    negatives: int = setting(5, 1, 100)
    contrast: str = setting("disease", choices=("disease", "any", "circrna", "trained"))
    hide: str = setting("evidence", choices=("evidence", "edge"))
    jaccard: float = setting(0.1, 0, 1)
    predicted: bool = setting(True)
    bias: bool = setting(True)
    spread: float = setting(0.1)

    def __post_init__(self) -> None:
        if self.size % 2:
            raise InputError(f"hmcda.size must be even, since pairs of numbers are rotated, not {self.size}.")

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        place, rng = torch_device(device), np.random.default_rng(seed)
        pairs = Pairs(snapshot, self.title)
        snapshot = usable_part(snapshot, self.jaccard, self.predicted)
        if not snapshot.metapaths:
            raise NotEnoughDataError("None of the metapaths has an instance. Add cdc and dcd to --metapaths.")
        views = Views(snapshot, self.hide == "evidence", self.predicted, place)
        counts = {letter: len(ids) for letter, ids in views.ids.items()}
        network = Network(
            counts, snapshot.metapaths, self.size, self.heads, torch_generator(rng), self.spread, self.bias
        ).to(place)
        noise = torch_generator(rng, place)
        optimiser = torch.optim.Adam(
            network.parameters(), self.lr, weight_decay=self.weight_decay, fused=True
        )

        shuffled = rng.permutation(len(pairs))
        held, training = np.split(shuffled, [int(self.validation * len(pairs))])
        hidden = mask_of(held, len(pairs))
        validation_view = views.without(hidden)
        if self.contrast == "disease":
            held = held[np.isin(pairs.circrnas[held], pairs.circrnas[training])]
        rivals = self._rivals(pairs, rng, held, 50, training)

        def scores(embeddings: dict[str, Tensor], circrnas: Ints, diseases: Ints) -> Tensor:
            left = embeddings["c"].index_select(0, torch.as_tensor(circrnas, device=place))
            return (left * embeddings["d"].index_select(0, torch.as_tensor(diseases, device=place))).sum(1)

        best, best_epoch, state = -1.0, 0, None
        with task("Training HMCDA", self.epochs) as advance:
            for epoch in range(1, self.epochs + 1):
                targets = rng.choice(training, max(int(self.targets * len(training)), 1), replace=False)
                content = {key: dropout(each, self.dropout, noise) for key, each in network.content.items()}
                embeddings, _ = network(views.without(hidden | mask_of(targets, len(pairs))), content)
                negative = self._rivals(pairs, rng, targets, self.negatives, training)
                loss = softplus(-scores(embeddings, pairs.circrnas[targets], pairs.diseases[targets])).sum()
                loss = (loss + softplus(scores(embeddings, *negative[1:])).sum()) / len(targets)
                require_finite(loss, "hmcda")
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                advance()
                if HOOK:
                    HOOK(epoch, network, views, pairs)
                if epoch % 5 == 0 and len(rivals[0]):
                    with torch.no_grad():
                        embeddings, _ = network(validation_view)
                    lead = scores(embeddings, pairs.circrnas[rivals[0]], pairs.diseases[rivals[0]]) - scores(
                        embeddings, *rivals[1:]
                    )
                    if (auc := float(lead.sign().mean() + 1) / 2) > best:
                        best, best_epoch, state = auc, epoch, deepcopy(network.state_dict())
                    elif epoch - best_epoch >= self.patience:
                        break
        if state:
            network.load_state_dict(state)
        with torch.no_grad():
            embeddings, weights = network(views.whole)
        details = {
            "epochs": best_epoch or epoch,
            "validation_auc": best if state else None,
            "metapath_weights": {letters: float(weight) for letters, weight in weights.items()},
            "notes": [],
        }
        arrays = {"left": to_numpy(embeddings["c"]), "right": to_numpy(embeddings["d"])}
        return FactorScorer(pairs.circrna_ids, pairs.disease_ids, arrays, details)

    def _rivals(
        self, pairs: Pairs, rng: np.random.Generator, of: Ints, each: int, training: Ints
    ) -> tuple[Ints, Ints, Ints]:
        of = of.repeat(each)
        circrnas, diseases = pairs.draw_unknown(rng, len(of))
        if self.contrast == "disease":
            diseases = pairs.diseases[of]
        if self.contrast == "circrna":
            circrnas = pairs.circrnas[of]
        if self.contrast == "trained":
            circrnas = rng.choice(np.unique(pairs.circrnas[training]), len(of))
        unknown = ~pairs.known(circrnas, diseases)
        return of[unknown], circrnas[unknown], diseases[unknown]
