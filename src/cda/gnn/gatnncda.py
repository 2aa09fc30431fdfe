"""GATNNCDA-style: graph attention over the associations, then a perceptron on each pair's two embeddings."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, elu, leaky_relu

from cda.gnn.layers import Inputs, Neighbours, Perceptron
from cda.gnn.profiles import Profiles, ontology_input
from cda.gnn.training import rows_at, to_numpy, torch_device, torch_generator, xavier
from cda.graph import Floats, Ints, Snapshot
from cda.katz.similarity import fill, functional, semantic
from cda.models import Model
from cda.scorer import FactorScorer
from cda.settings import setting


@dataclass(frozen=True)
class Gatnncda(Model):
    title = "GATNNCDA-style"
    citation = "Ji et al. 2021"
    caveat = (
        "Only the abstract was available: the fusion of similarities, the edges, the pair operator and "
        "every size and training setting are stand-ins."
    )

    size: int = setting(16, 1, 256)  # of each head
    heads: int = setting(4, 1, 64)
    layers: int = setting(2, 1, 8)
    dropout: float = setting(0.2, 0, 0.95)
    lr: float = setting(1e-3, 1e-6, 1)
    weight_decay: float = setting(1e-4, 0, 1)
    epochs: int = setting(200, 1, 100_000)

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        profiles, rng = Profiles(snapshot, self.title, torch_device(device)), np.random.default_rng(seed)
        pairs = profiles.pairs
        profiles.require_memory(48, len(pairs) * (4000 + 80 * self.size * self.heads * self.layers))
        sem = semantic(snapshot)
        network = GatnncdaNetwork(self, profiles, sem, torch_generator(rng)).to(profiles.device)
        noise = torch_generator(rng, profiles.device)

        def loss() -> Tensor:
            groups, diseases, labels = profiles.labelled(pairs.draw_unknown(rng, len(pairs)))
            return binary_cross_entropy_with_logits(
                network.logits(network(), groups, diseases, noise), labels
            )

        optimiser = torch.optim.Adam(
            network.parameters(), self.lr, weight_decay=self.weight_decay, fused=True
        )
        profiles.train("gatnncda", self.epochs, optimiser, loss)
        nodes = network().detach()
        return profiles.scorer(lambda *pair: to_numpy(network.logits(nodes, *pair)), ontology_input(sem))


class GatnncdaNetwork(nn.Module):
    def __init__(
        self, settings: Gatnncda, profiles: Profiles, sem: Floats, generator: torch.Generator
    ) -> None:
        super().__init__()
        width, self.groups = settings.size * settings.heads, profiles.count
        sc, sd = (
            fill(functional(profiles.matrix, sem), profiles.circrna_gip()),
            fill(sem, profiles.disease_gip()),
        )
        self.inputs = Inputs(profiles, sc, sd, width, generator)
        self.neighbours = Neighbours(profiles, np.zeros_like(sc), np.zeros_like(sd))
        layers = range(settings.layers)
        self.weights = nn.ParameterList(xavier(generator, width, width) for _ in layers)
        self.attention = nn.ParameterList(
            xavier(generator, settings.heads, 2 * settings.size) for _ in layers
        )
        self.perceptron = Perceptron([2 * width, 64, 32], 0.0, settings.dropout, generator)

    def forward(self) -> Tensor:
        nodes, source, target = self.inputs(), self.neighbours.source, self.neighbours.target
        for weights, attention in zip(self.weights, self.attention, strict=True):
            heads = (nodes @ weights).view(len(nodes), len(attention), -1)
            as_target, as_source = ((heads * half).sum(2) for half in attention.chunk(2, dim=1))
            logits = leaky_relu(as_target.index_select(0, target) + as_source.index_select(0, source), 0.2)
            messages = self.neighbours.softmax(logits)[:, :, None] * heads.index_select(0, source)
            nodes = elu(torch.zeros_like(nodes).index_add(0, target, messages.flatten(1)))
        return nodes

    def logits(
        self, nodes: Tensor, groups: Ints, diseases: Ints, noise: torch.Generator | None = None
    ) -> Tensor:
        joined = rows_at(nodes, np.column_stack([groups, self.groups + diseases]).ravel()).view(
            len(groups), -1
        )
        return self.perceptron.rest(self.perceptron.first(joined), noise)
