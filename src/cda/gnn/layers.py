"""Layers that the two graph-attention baselines share. Nodes are circRNA groups, then diseases."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu, linear

from cda.gnn.kernels import max_by
from cda.gnn.profiles import Profiles
from cda.gnn.training import dropout, xavier
from cda.graph import Floats


class Inputs(nn.Module):
    """The rows of SC @ Wc and SD @ Wd."""

    def __init__(
        self,
        profiles: Profiles,
        sc: Floats,
        sd: Floats,
        size: int,
        generator: torch.Generator,
        gain: float = 1.0,
    ) -> None:
        super().__init__()
        self.profiles, self.sc, self.sd = profiles, profiles.tensor(sc), profiles.tensor(sd)
        self.circrna_weights = xavier(generator, len(profiles.group), size, gain=gain)
        self.disease_weights = xavier(generator, profiles.diseases, size, gain=gain)

    def forward(self) -> Tensor:
        return torch.cat(
            [self.profiles.project(self.sc, self.circrna_weights), self.sd @ self.disease_weights]
        )


class Neighbours:
    """The associations in both directions, self-loops, and any links among circRNAs or among diseases.

    An edge from a group stands for one from each of its circRNAs, so its logit gains log(size).
    """

    def __init__(self, profiles: Profiles, among_circrnas: Floats, among_diseases: Floats) -> None:
        pairs = profiles.matrix.toarray()
        counts = np.block(
            [[among_circrnas * profiles.sizes, pairs], [pairs.T * profiles.sizes, among_diseases]]
        )
        np.fill_diagonal(counts, np.maximum(counts.diagonal(), 1))
        self.nodes = len(counts)
        self.target, self.source = (
            torch.as_tensor(each.copy(), device=profiles.device) for each in counts.nonzero()
        )
        self.log_counts = profiles.tensor(np.log(counts[counts > 0]))[:, None]

    def softmax(self, logits: Tensor) -> Tensor:
        """(edges, heads), over each target's edges."""
        logits = logits + self.log_counts
        top = torch.stack([max_by(self.target, head, self.nodes) for head in logits.detach().T], dim=1)
        weights = (logits - top.index_select(0, self.target)).exp()
        return weights / torch.zeros_like(top).index_add(0, self.target, weights).index_select(0, self.target)


class Perceptron(nn.Module):
    """Linear layers down to one logit, with a leaky ReLU and dropout between them."""

    def __init__(self, sizes: Sequence[int], slope: float, rate: float, generator: torch.Generator) -> None:
        super().__init__()
        self.slope, self.rate = slope, rate
        self.weights = nn.ParameterList(
            xavier(generator, after, before) for before, after in pairwise([*sizes, 1])
        )
        self.biases = nn.ParameterList(torch.zeros(size) for size in sizes[1:])

    def first(self, values: Tensor) -> Tensor:
        """It comes before any dropout, so equal inputs may share it."""
        return leaky_relu(linear(values, self.weights[0], self.biases[0]), self.slope, inplace=True)

    def rest(self, values: Tensor, noise: torch.Generator | None) -> Tensor:
        for layer in range(1, len(self.biases)):
            values = linear(dropout(values, self.rate, noise), self.weights[layer], self.biases[layer])
            values = leaky_relu(values, self.slope, inplace=True)
        return dropout(values, self.rate, noise) @ self.weights[-1][0]
