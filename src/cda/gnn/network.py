"""HMCDA's equations 2 to 8: from a graph's half paths to an embedding of each circRNA and disease."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, linear

from cda.gnn.attention import Terms, attend
from cda.gnn.halves import Halves
from cda.gnn.training import normal
from cda.schema import Metapath, steps

SCORED = "cd"


class Network(nn.Module):
    """Node kinds go by their letters. A vector of `size` reals is read as size / 2 complex numbers."""

    def __init__(
        self,
        counts: Mapping[str, int],
        metapaths: Sequence[Metapath],
        size: int,
        heads: int,
        generator: torch.Generator,
        spread: float = 0.1,
        bias: bool = False,
    ) -> None:
        super().__init__()
        self.metapaths = metapaths
        relations = sorted({step.relation.name for each in metapaths for step in steps(each.letters)})
        # Equation 2: inputs are one-hot, so the transformation is a table.
        self.content = nn.ParameterDict(
            {letter: normal(generator, spread, count, size) for letter, count in counts.items()}
        )
        self.angles = nn.ParameterDict(
            {name: normal(generator, math.pi / 2, size // 2) for name in relations}
        )
        self.attention = nn.ParameterDict(
            {each.letters: normal(generator, size**-0.5, 2, heads, size) for each in metapaths}
        )
        self.fusion = nn.ModuleDict({letter: Fusion(size, heads, generator, bias) for letter in SCORED})

    def forward(
        self, halves: Mapping[Metapath, Halves], content: Mapping[str, Tensor] | None = None
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Embeddings by node kind, and weights by metapath."""
        content = content or dict(self.content)
        embeddings, weights = {}, {}
        for letter in SCORED:
            own = [each for each in self.metapaths if each.letters[-1] == letter]
            if not own:
                embeddings[letter] = content[letter]
                continue
            # Equations 4 and 5.
            means = [
                elu(attend(halves[each], self.terms(each, halves[each], content)).flatten(1)) for each in own
            ]
            targets = [halves[each].targets for each in own]
            embeddings[letter], beta = self.fusion[letter](means, targets, len(content[letter]))
            weights.update(zip((each.letters for each in own), beta.detach(), strict=True))
        return embeddings, weights

    def terms(self, metapath: Metapath, halves: Halves, content: Mapping[str, Tensor]) -> Terms:
        """Equation 3 unrolled: each node is rotated by all the relations after it, and they are averaged."""
        letters = metapath.letters
        turns = torch.stack(
            [self.angles[step.relation.name] * (1 if step.forward else -1) for step in steps(letters)]
        )
        remaining = torch.cat([turns.flip(0).cumsum(0).flip(0), torch.zeros_like(turns[:1])])
        rotations = torch.complex(remaining.cos(), remaining.sin()) / len(letters)

        def rotated(position: int, nodes: Tensor) -> Tensor:
            vectors = content[letters[position]].index_select(0, nodes)
            turned = torch.view_as_complex(vectors.unflatten(1, (-1, 2))) * rotations[position]
            return torch.view_as_real(turned).flatten(1)

        to_target, to_instance = self.attention[letters]
        stems = to_instance.new_zeros(halves.stems.shape[1], to_instance.shape[1])
        for position, nodes in enumerate(halves.stems):
            stems = stems + rotated(position, nodes)
        stops = [rotated(-1 - back, nodes) for back, nodes in enumerate(halves.stops)]
        # The target's stop is its content over the number of nodes, so it carries a1 . h(v) as well.
        queries = [to_instance + len(letters) * to_target, *[to_instance] * (len(stops) - 1)]
        stop_logits = torch.cat([query @ each.T for query, each in zip(queries, stops, strict=True)], dim=1)
        return Terms(stems, to_instance @ stems.T, torch.cat(stops), stop_logits)


class Fusion(nn.Module):
    """Equations 6 to 8 for one kind of node."""

    def __init__(self, size: int, heads: int, generator: torch.Generator, bias: bool) -> None:
        super().__init__()
        width = heads * size
        self.summary = normal(generator, width**-0.5, size, width)  # M
        self.summary_bias = nn.Parameter(torch.zeros(size))  # b
        self.query = normal(generator, size**-0.5, size)  # q
        self.output = normal(generator, width**-0.5, size, width)  # W_o
        self.output_bias = nn.Parameter(torch.zeros(size), requires_grad=bias)

    def forward(
        self, means: Sequence[Tensor], targets: Sequence[Tensor], count: int
    ) -> tuple[Tensor, Tensor]:
        """Each metapath gives rows for its targets. The other nodes of the kind have zeros from it."""
        summaries = [
            linear(rows, self.summary, self.summary_bias).tanh().sum(0)
            + (count - len(rows)) * self.summary_bias.tanh()
            for rows in means
        ]
        beta = (torch.stack(summaries) @ self.query / count).softmax(0)
        embeddings = self.output_bias.expand(count, -1)
        for weight, rows, nodes in zip(beta, means, targets, strict=True):
            embeddings = embeddings.index_add(0, nodes, linear(rows, weight * self.output))
        return embeddings, beta
