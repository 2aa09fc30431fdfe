"""HMCDA as the paper writes it, one message per instance: the tests' oracle and the benchmark's baseline."""

import numpy as np
import pandas as pd
import torch
from torch.nn.functional import elu, leaky_relu

import cda.gnn.data  # noqa: F401  (imports PyG without its deprecation warning)
from cda.gnn.attention import SLOPE
from cda.schema import steps

# isort: split
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax


def join(left, right):
    """Whole instances, (instances, nodes), from walks that end at the pivot."""
    first, second = (pd.DataFrame({"pivot": each[:, -1]}).reset_index() for each in (left, right))
    met = first.merge(second, on="pivot")
    return torch.tensor(np.hstack([left[met["index_x"]], right[met["index_y"]][:, -2::-1]]))


def encode(network, letters, instances):
    """Equation 3, step by step."""

    def content(position):
        vectors = network.content[letters[position]].index_select(0, instances[:, position])
        return torch.view_as_complex(vectors.unflatten(1, (-1, 2)))

    walked = content(0)
    for position, step in enumerate(steps(letters), start=1):
        relation = torch.exp(1j * network.angles[step.relation.name])
        walked = content(position) + walked * (relation if step.forward else relation.conj())
    return torch.view_as_real(walked).flatten(1) / len(letters)


class InstanceAttention(MessagePassing):
    """Equations 4 and 5 before the activation: (nodes of the target's kind, heads, size)."""

    def __init__(self):
        super().__init__(aggr="sum", node_dim=0)

    def forward(self, network, letters, instances):
        encoded, content = encode(network, letters, instances), network.content[letters[-1]]
        to_target, to_instance = network.attention[letters]
        edges = torch.stack([torch.arange(len(instances)), instances[:, -1]])
        logits = encoded @ to_instance.T, content @ to_target.T
        return self.propagate(edges, logit=logits, encoded=encoded)

    def message(self, logit_i, logit_j, encoded, index, size_i):
        self.alpha = softmax(leaky_relu(logit_i + logit_j, SLOPE), index, num_nodes=size_i)
        return torch.bmm(self.alpha[:, :, None], encoded[:, None])  # leaner going back than a broadcast


def embed(network, instances):
    """Equations 4 to 8, from instances by metapath letters. Returns embeddings and metapath weights."""
    embeddings, weights = {}, {}
    for letter in "cd":
        own, fusion = [letters for letters in instances if letters[-1] == letter], network.fusion[letter]
        if not own:
            embeddings[letter] = network.content[letter]
            continue
        views = torch.stack(
            [elu(InstanceAttention()(network, each, instances[each])).flatten(1) for each in own]
        )
        summaries = torch.tanh(views @ fusion.summary.T + fusion.summary_bias).mean(1)
        beta = torch.softmax(summaries @ fusion.query, 0)
        embeddings[letter] = (beta[:, None, None] * views).sum(0) @ fusion.output.T + fusion.output_bias
        weights.update(zip(own, beta, strict=True))
    return embeddings, weights
