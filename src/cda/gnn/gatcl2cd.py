"""GATCL2CD: GATv2 on a graph of similarities and associations, convolutions over its heads, a perceptron."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, conv1d, leaky_relu, linear

from cda.gnn.layers import Inputs, Neighbours, Perceptron
from cda.gnn.profiles import Profiles, ontology_input
from cda.gnn.training import dropout, rows_at, to_numpy, torch_device, torch_generator, xavier
from cda.graph import Floats, Ints, Mask, Snapshot
from cda.katz.similarity import fill, functional, semantic, sequence
from cda.memory import require_memory
from cda.models import Model
from cda.scorer import FactorScorer
from cda.settings import setting

_KERNEL_WIDTHS = 1, 4, 16, 32
_FILTERS = 6
_SLOPE = 0.3
_LINKED_ABOVE = 0.5
_CHUNK = 1 << 18  # numbers summed along edges at a time, so that they stay in cache


@dataclass(frozen=True)
class Gatcl2cd(Model):
    title = "GATCL2CD"
    citation = "Peng et al. 2023"
    caveat = (
        "The authors released only finished similarity matrices: the rules for them here are stand-ins, "
        "inferred from their values. circRNAs with equal features share the graph layer's dropout."
    )

    size: int = setting(128, max(_KERNEL_WIDTHS), 512)
    heads: int = setting(8, 1, 64)
    dropout: float = setting(0.1, 0, 0.95)
    lr: float = setting(1e-4, 1e-6, 1)
    weight_decay: float = setting(1e-7, 0, 1)
    epochs: int = setting(100, 1, 100_000)

    @property
    def features(self) -> int:
        return _FILTERS * sum(self.size + 1 - width for width in _KERNEL_WIDTHS)

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        sequenced = _has_sequence(snapshot)
        profiles, rng = (
            Profiles(snapshot, self.title, torch_device(device), sequenced),
            np.random.default_rng(seed),
        )
        rows = 2 * len(profiles.pairs) + profiles.count + profiles.diseases
        besides_graph = self.features * (32 * rows + 16 * self.features)
        profiles.require_memory(48, besides_graph + 16 * len(sequenced) ** 2 * sequenced.any())
        sem = semantic(snapshot)
        sc, sd = circrna_similarity(snapshot, profiles, sem), fill(sem, profiles.disease_gip())
        network = Gatcl2cdNetwork(self, profiles, sc, sd, torch_generator(rng)).to(profiles.device)
        graph = network.neighbours
        needed = besides_graph + self.heads * (12 * graph.nodes**2 + 48 * len(graph.source))
        require_memory(needed, self.title, "Lower gatcl2cd.size or gatcl2cd.heads.")
        noise = torch_generator(rng, profiles.device)

        def loss() -> Tensor:
            groups, diseases, labels = profiles.labelled(profiles.pairs.draw_other_diseases(rng))
            return binary_cross_entropy_with_logits(
                network.logits(network(noise), groups, diseases, noise), labels
            )

        optimiser = torch.optim.Adam(
            network.parameters(), self.lr, weight_decay=self.weight_decay, fused=True
        )
        profiles.train("gatcl2cd", self.epochs, optimiser, loss)
        nodes, inputs = network().detach(), ontology_input(sem) + ["sequences"] * bool(sequenced.any())
        return profiles.scorer(lambda *pair: to_numpy(network.logits(nodes, *pair)), inputs)


def circrna_similarity(snapshot: Snapshot, profiles: Profiles, sem: Floats) -> Floats:
    """SC between groups. A circRNA with a sequence must be a group of its own."""
    sequenced, fun = _has_sequence(snapshot)[profiles.first], functional(profiles.matrix, sem)
    # Two circRNAs with no disease have FUN 0, and here a group's diagonal stands for such pairs.
    np.fill_diagonal(fun, sequenced | (profiles.matrix.sum(axis=1) > 0))
    seq = sequence(snapshot)[np.ix_(profiles.first, profiles.first)] if sequenced.any() else 0
    return fill((seq + fun) / 2, profiles.circrna_gip())


def _has_sequence(snapshot: Snapshot) -> Mask:
    circrnas = snapshot.scope_ids()[0]
    return np.array([bool(snapshot.reference.sequences.get(each)) for each in circrnas], dtype=bool)


class Gatcl2cdNetwork(nn.Module):
    def __init__(
        self, settings: Gatcl2cd, profiles: Profiles, sc: Floats, sd: Floats, generator: torch.Generator
    ) -> None:
        super().__init__()
        size, heads, features = settings.size, settings.heads, settings.features
        self.groups, self.rate, gain = profiles.count, settings.dropout, 2**0.5
        self.inputs = Inputs(profiles, sc, sd, size, generator, gain)
        self.neighbours = Neighbours(profiles, 1.0 * (sc > _LINKED_ABOVE), 1.0 * (sd > _LINKED_ABOVE))
        # For a node as a source, and as a target.
        self.weights = nn.ParameterList(xavier(generator, heads * size, size, gain=gain) for _ in range(2))
        self.biases = nn.ParameterList(torch.zeros(heads * size) for _ in range(2))
        self.attention = xavier(generator, heads, size, gain=gain)
        self.filters = nn.ParameterList(
            torch.rand(_FILTERS, heads, width, generator=generator) for width in _KERNEL_WIDTHS
        )
        self.filter_biases = nn.ParameterList(torch.zeros(_FILTERS) for _ in _KERNEL_WIDTHS)
        sizes = [features // divisor for divisor in (1, 2, 4, 6)]
        self.perceptron = Perceptron(sizes, 0.01, settings.dropout, generator)

    def forward(self, noise: torch.Generator | None = None) -> Tensor:
        nodes, graph, heads = self.inputs(), self.neighbours, len(self.attention)
        sources, targets = (
            linear(dropout(nodes, self.rate, noise), weights, bias)
            .view(len(nodes), heads, -1)
            .transpose(0, 1)
            for weights, bias in zip(self.weights, self.biases, strict=True)
        )
        alpha = dropout(
            graph.softmax(_EdgeLogits.apply(graph, sources, targets, self.attention)), self.rate, noise
        )
        # Similar circRNAs form cliques, on which a dense product beats a message per edge.
        dense = alpha.new_zeros(heads, len(nodes) ** 2).index_copy_(
            1, graph.target * len(nodes) + graph.source, alpha.T
        )
        images = (dense.view(heads, len(nodes), -1) @ sources).transpose(0, 1)
        maps = [conv1d(images, *each) for each in zip(self.filters, self.filter_biases, strict=True)]
        return torch.cat([each.flatten(1) for each in maps], dim=1).relu_()

    def logits(
        self, nodes: Tensor, groups: Ints, diseases: Ints, noise: torch.Generator | None = None
    ) -> Tensor:
        distinct, copy_of = np.unique(groups << 32 | self.groups + diseases, return_inverse=True)
        products = rows_at(nodes, distinct >> 32) * rows_at(nodes, distinct & 0xFFFFFFFF)
        return self.perceptron.rest(rows_at(self.perceptron.first(products), copy_of), noise)


class _EdgeLogits(torch.autograd.Function):
    """a . LeakyReLU(s_j + t_i) for each edge and head, without keeping a vector per edge.

    Sources and targets are (heads, nodes, size).
    """

    @staticmethod
    def forward(ctx: Any, graph: Neighbours, sources: Tensor, targets: Tensor, attention: Tensor) -> Tensor:
        ctx.graph, ctx.step = graph, _CHUNK // attention.shape[1]
        sources, targets = sources.contiguous(), targets.contiguous()
        ctx.save_for_backward(sources, targets, attention)
        logits = attention.new_empty(len(attention), len(graph.source))
        for head in range(len(attention)):
            for source, target, out in zip(
                *(each.split(ctx.step) for each in (graph.source, graph.target, logits[head])), strict=True
            ):
                sums = sources[head].index_select(0, source).add_(targets[head].index_select(0, target))
                torch.mv(leaky_relu(sums, _SLOPE, inplace=True), attention[head], out=out)
        return logits.T

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (sources, targets, attention), graph = ctx.saved_tensors, ctx.graph
        at_sources, at_targets = torch.zeros_like(sources), torch.zeros_like(targets)
        for head, of_head in enumerate(gradient.T.contiguous()):
            for source, target, weight in zip(
                *(each.split(ctx.step) for each in (graph.source, graph.target, of_head)), strict=True
            ):
                sums = sources[head].index_select(0, source).add_(targets[head].index_select(0, target))
                slopes = sums.gt_(0).clamp_(min=_SLOPE).mul_(weight[:, None])
                at_sources[head].index_add_(0, source, slopes)
                at_targets[head].index_add_(0, target, slopes)
        # LeakyReLU(x) is x times its slope, so the same two sums give the attention vector's gradient.
        of_attention = (at_sources * sources + at_targets * targets).sum(1)
        return None, at_sources * attention[:, None], at_targets * attention[:, None], of_attention
