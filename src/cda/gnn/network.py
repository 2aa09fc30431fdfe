"""HMCDA's equations 2 to 8: from a graph's half paths to an embedding of each circRNA and disease."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, linear

from cda.gnn.attention import Terms, attend
from cda.gnn.halves import Halves, Part
from cda.gnn.training import normal
from cda.schema import Metapath, steps

SCORED = "cd"
_CIRCRNA_SPREAD = 0.1  # most circRNAs have one edge, so their own vectors start as little more than noise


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
        relations = sorted({step.relation.name for each in metapaths for step in steps(each.letters)})
        # Equation 2: inputs are one-hot, so the transformation is a table.
        self.content = nn.ParameterDict(
            {
                letter: normal(
                    generator, min(spread, _CIRCRNA_SPREAD) if letter == "c" else spread, count, size
                )
                for letter, count in counts.items()
            }
        )
        self.angles = nn.ParameterDict({name: nn.Parameter(torch.zeros(size // 2)) for name in relations})
        self.attention = nn.ParameterDict(
            {each.letters: normal(generator, size**-0.5, 2, heads, size) for each in metapaths}
        )
        self.fusion = nn.ModuleDict({letter: Fusion(size, heads, generator, bias) for letter in SCORED})

    def forward(
        self, halves: Halves, content: Mapping[str, Tensor] | None = None
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """Embeddings by node kind, and weights by metapath."""
        content = content or dict(self.content)
        # Equations 4 and 5.
        means = elu(attend(halves, self.terms(halves, content)), inplace=True).flatten(1)
        rows = means.split([len(part.targets) for part in halves.parts])
        embeddings = {}
        weights: dict[str, Tensor] = {}
        for letter in SCORED:
            own = [
                (part, each)
                for part, each in zip(halves.parts, rows, strict=True)
                if part.metapath.letters[-1] == letter
            ]
            if own:
                embeddings[letter], beta = self.fusion[letter](own, len(content[letter]))
                weights.update(zip((part.metapath.letters for part, _ in own), beta.detach(), strict=True))
            else:
                embeddings[letter] = content[letter]
        return embeddings, weights

    def terms(self, halves: Halves, content: Mapping[str, Tensor]) -> Terms:
        stems, stem_logits, stops, stop_logits = [], [], [], []
        for part in halves.parts:
            letters, rotations = part.metapath.letters, self._rotations(part.metapath)
            to_target, to_instance = self.attention[letters]
            walked = [
                _rotated(content[letters[at]], nodes, rotations[at]) for at, nodes in enumerate(part.stems)
            ]
            stems.append(
                sum(walked[1:], walked[0]) if walked else to_instance.new_zeros(1, to_instance.shape[1])
            )
            stem_logits.append(linear(to_instance, stems[-1]))
            for back, nodes in enumerate(part.stops, start=1):
                stops.append(_rotated(content[letters[-back]], nodes, rotations[-back]))
                # The target's stop is its content over the number of nodes, so it carries a1 . h(v) as well.
                query = to_instance.add(to_target, alpha=len(letters)) if back == 1 else to_instance
                stop_logits.append(linear(query, stops[-1]))
        return Terms(torch.cat(stems), torch.cat(stem_logits, 1), torch.cat(stops), torch.cat(stop_logits, 1))

    def _rotations(self, metapath: Metapath) -> tuple[Tensor, ...]:
        """Equation 3 unrolled: each node is rotated by all the relations after it, and they are averaged."""
        names = list(self.angles)
        turns = [[0.0] * len(names) for _ in metapath.letters]
        for position, step in enumerate(steps(metapath.letters)):
            for earlier in turns[: position + 1]:
                earlier[names.index(step.relation.name)] += 1 if step.forward else -1
        angles = torch.stack(list(self.angles.values()))
        return (torch.exp(1j * (angles.new_tensor(turns) @ angles)) / len(turns)).unbind()


def _rotated(content: Tensor, nodes: Tensor, rotation: Tensor) -> Tensor:
    vectors = torch.view_as_complex(content.index_select(0, nodes).unflatten(1, (-1, 2)))
    return torch.view_as_real(vectors * rotation).flatten(1)


class Fusion(nn.Module):
    """Equations 6 to 8 for one kind of node."""

    def __init__(self, size: int, heads: int, generator: torch.Generator, bias: bool) -> None:
        super().__init__()
        width = heads * size
        self.summary = normal(generator, width**-0.5, size, width)  # M
        self.summary_bias = nn.Parameter(torch.zeros(size))  # b
        self.query = normal(generator, size**-0.5, size)  # q
        # W_o starts as the mean of the heads, and no relation rotates. So from the first epoch a circRNA
        # scores higher with a disease whose instances pass through the same nodes.
        self.output = nn.Parameter(torch.eye(size).repeat(1, heads) / heads)
        self.output_bias = nn.Parameter(torch.zeros(size), requires_grad=bias)

    def forward(self, means: Sequence[tuple[Part, Tensor]], count: int) -> tuple[Tensor, Tensor]:
        """Each metapath gives rows for its targets. The other nodes of the kind have zeros from it."""
        of_zeros = self.summary_bias.tanh()
        summaries = [
            linear(rows, self.summary, self.summary_bias)
            .tanh_()
            .sum(0)
            .add(of_zeros, alpha=count - len(rows))
            for _, rows in means
        ]
        beta = (torch.stack(summaries) @ self.query / count).softmax(0)
        embeddings = self.output_bias.repeat(count, 1)
        for weight, (part, rows) in zip(beta, means, strict=True):
            embeddings.index_add_(0, part.targets, linear(rows, weight * self.output))
        return embeddings, beta
