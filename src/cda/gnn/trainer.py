"""HMCDA's training: each epoch hides some associations and learns to predict them from the rest."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from cda.gnn.network import Network
from cda.gnn.pairs import Pairs
from cda.gnn.training import dropout, require_finite, rows_at, torch_generator
from cda.gnn.views import Views
from cda.graph import Ints, Mask, mask_of
from cda.progress import task

if TYPE_CHECKING:
    from cda.gnn.hmcda import Hmcda

# Adam moves every number by about its rate. Table rows have far to go, and W_o moves all embeddings at once.
_RATES = {"content": 5.0, "output_bias": 5.0, "output": 0.1}
_MOMENTA = 0.8, 0.95  # short memories suit a few dozen full-batch steps
_CHECK_EVERY = 5
_RIVALS = 100
_FEWEST_VALIDATION_PAIRS = 10


@dataclass(frozen=True)
class Validation:
    """Held-out associations, and for each some circRNAs not known in its disease, which it should outrank."""

    held: Mask
    pair: Ints
    rival: Ints


def carve_validation(pairs: Pairs, share: float, rng: np.random.Generator) -> Validation | None:
    """Hold out a share of the pairs whose circRNA and disease keep another, as candidates do."""

    def with_others(among: Mask, fewest: int) -> Mask:
        circrnas, diseases = (
            np.bincount(ends, among)[ends] >= fewest for ends in (pairs.circrnas, pairs.diseases)
        )
        return circrnas & diseases

    held = with_others(np.ones(len(pairs), dtype=bool), 2) & (rng.random(len(pairs)) < share)
    held &= with_others(~held, 1)
    pair = np.flatnonzero(held).repeat(_RIVALS)
    rival = rng.choice(np.unique(pairs.circrnas), len(pair))
    unknown = ~pairs.known(rival, pairs.diseases[pair])
    if len(np.unique(pair[unknown])) < _FEWEST_VALIDATION_PAIRS:
        return None
    return Validation(held, pair[unknown], rival[unknown])


class Trainer:
    """One network, from its first weights on."""

    def __init__(self, settings: "Hmcda", views: Views, pairs: Pairs, seed: int) -> None:
        self.settings, self.views, self.pairs = settings, views, pairs
        self.rng = np.random.default_rng(seed)
        self.network = Network(
            {letter: len(ids) for letter, ids in views.ids.items()},
            views.snapshot.metapaths,
            settings.size,
            settings.heads,
            torch_generator(self.rng),
            settings.spread,
            settings.bias,
        ).to(views.device)
        for letter, table in self.network.content.items():
            table.requires_grad_(settings.learn == "all" or letter == "d")
        self.noise = torch_generator(self.rng, views.device)
        groups: dict[float, list[Tensor]] = {}
        for name, weights in self.network.named_parameters():
            rate = next((_RATES[word] for word in name.split(".") if word in _RATES), 1.0)
            groups.setdefault(settings.lr * rate, []).append(weights)
        self.optimiser = torch.optim.Adam(
            [{"params": weights, "lr": rate} for rate, weights in groups.items()],
            betas=_MOMENTA,
            weight_decay=settings.weight_decay,
            fused=True,
        )

    def train(self, epochs: int) -> Network:
        with task("Training HMCDA", epochs) as advance:
            for _ in range(epochs):
                self.epoch(np.zeros(len(self.pairs), dtype=bool))
                advance()
        return self.network

    def choose_epochs(self, validation: Validation) -> tuple[int, float]:
        """Train without the validation pairs until they stop gaining. Returns the best epoch and its AUC."""
        view, last = self.views.without(validation.held), self.settings.epochs
        circrnas, diseases = self.pairs.circrnas, self.pairs.diseases
        best_epoch, best = 0, -1.0
        with task("Choosing HMCDA's epochs", last) as advance:
            for epoch in range(1, last + 1):
                self.epoch(validation.held)
                advance()
                if epoch % _CHECK_EVERY and epoch < last:
                    continue
                with torch.no_grad():
                    embeddings, _ = self.network(view)
                    own = rows_at(_scores(embeddings, circrnas, diseases), validation.pair)
                    lead = own - _scores(embeddings, validation.rival, diseases[validation.pair])
                if (auc := (float(lead.sign().mean()) + 1) / 2) > best:
                    best_epoch, best = epoch, auc
                elif epoch - best_epoch >= self.settings.patience:
                    break
        return best_epoch, best

    def epoch(self, held: Mask) -> None:
        """One step on equation 10, for a fresh draw of the pairs that are not held out."""
        settings, pairs, free = self.settings, self.pairs, np.flatnonzero(~held)
        targets = self.rng.choice(free, max(round(settings.targets * len(free)), 1), replace=False)
        content = {
            key: dropout(table, settings.dropout, self.noise) for key, table in self.network.content.items()
        }
        embeddings, _ = self.network(self.views.without(held | mask_of(targets, len(pairs))), content)
        positive = _scores(embeddings, pairs.circrnas[targets], pairs.diseases[targets])
        negative = _scores(embeddings, *pairs.draw_unknown(self.rng, settings.negatives * len(targets)))
        loss = (softplus(-positive).sum() + softplus(negative).sum()) / len(targets)
        require_finite(loss, "hmcda")
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()


def _scores(embeddings: dict[str, Tensor], circrnas: Ints, diseases: Ints) -> Tensor:
    """Equation 9 before the sigmoid, which changes no rank."""
    return (rows_at(embeddings["c"], circrnas) * rows_at(embeddings["d"], diseases)).sum(1)
