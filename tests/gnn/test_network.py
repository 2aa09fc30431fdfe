import numpy as np
import pytest
import torch

from cda.gnn import attention
from cda.gnn.halves import join_halves
from cda.gnn.kernels import Runs
from cda.gnn.network import Network
from cda.schema import PAPER_METAPATHS, Metapath
from tests.gnn import oracle

OWN_METAPATHS = tuple(map(Metapath, ("mc", "gmc", "dmc", "cmgd", "ddd", "cgmdmgc")))
COUNTS = {"c": 9, "d": 5, "m": 6, "g": 4}


def random_case(seed, metapaths, logit_scale=1.0, walks=30, kept=0.8):
    """A network, and the same random instances as half paths and whole."""
    rng = np.random.default_rng(seed)
    network = Network(COUNTS, metapaths, 6, 3, torch.Generator().manual_seed(seed)).double()
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.copy_(torch.tensor(rng.normal(size=parameter.shape)))
        for parameter in network.attention.values():
            parameter *= logit_scale
    halves, masks, instances = {}, {}, {}
    for metapath in metapaths:
        left, right = (
            np.unique(np.stack([rng.integers(COUNTS[letter], size=walks) for letter in half], axis=1), axis=0)
            for half in (metapath.left, metapath.right)
        )
        halves[metapath] = left, right
        masks[metapath] = rng.random(len(left)) < kept, rng.random(len(right)) < kept
        instances[metapath.letters] = oracle.join(left[masks[metapath][0]], right[masks[metapath][1]])
    whole = join_halves(halves)
    return network, whole.only(*zip(*(masks[part.metapath] for part in whole.parts), strict=True)), instances


def values_and_gradients(network, outputs):
    embeddings, weights = outputs
    values = torch.cat([embeddings["c"], embeddings["d"]]).double()
    direction = torch.randn(values.shape, generator=torch.Generator().manual_seed(0), dtype=torch.float64)
    learnt = [each for each in network.parameters() if each.requires_grad]
    gradients = torch.autograd.grad((values * direction).sum(), learnt, materialize_grads=True)
    return values, torch.stack([weights[each] for each in sorted(weights)]), *gradients


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("logit_scale", [0.01, 1, 300])
@pytest.mark.parametrize("metapaths", [PAPER_METAPATHS, OWN_METAPATHS, (Metapath("cmc"),)], ids=len)
def test_values_and_gradients_equal_the_enumerated_ones(seed, logit_scale, metapaths, monkeypatch):
    monkeypatch.setattr(attention, "CHUNK", [1, 250, 1 << 16, 1 << 16][seed])
    network, halves, instances = random_case(seed, metapaths, logit_scale, walks=[30, 30, 200, 4][seed])
    ours = values_and_gradients(network, network(halves))
    expected = values_and_gradients(network, oracle.embed(network, instances))
    torch.testing.assert_close(ours, expected, rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize("logit_scale", [1, 30])
def test_float32_is_as_accurate_as_enumeration(logit_scale):
    network, halves, instances = random_case(0, PAPER_METAPATHS, logit_scale, walks=400)
    expected = values_and_gradients(network, oracle.embed(network, instances))
    ours = values_and_gradients(network.float(), network(halves))
    for found, exact in zip(ours, expected, strict=True):
        assert (found - exact).abs().max() <= 1e-4 * max(exact.abs().max(), 1)


def test_equal_logits_give_the_plain_mean():
    network, halves, instances = random_case(0, PAPER_METAPATHS, logit_scale=0)
    torch.testing.assert_close(network(halves)[0], oracle.embed(network, instances)[0])


def test_a_metapath_with_every_instance_hidden_gives_zeros():
    network, halves, _ = random_case(0, PAPER_METAPATHS, kept=0)
    embeddings, _ = network(halves)
    assert torch.equal(embeddings["c"], network.fusion["c"].output_bias.expand(COUNTS["c"], -1))


@pytest.mark.parametrize("rows", [1, 2, 3, 8, 77])
@pytest.mark.parametrize("upward", [True, False])
def test_running_sums_restart_at_each_break(rows, upward):
    rng = np.random.default_rng(rows)
    values, linked = rng.normal(size=(rows, 2)), rng.random(rows - 1) < 0.9
    way = slice(None, None, 1 if upward else -1)
    expected = [run[way].cumsum(0)[way] for run in np.split(values, np.flatnonzero(~linked) + 1)]
    found = Runs(torch.tensor(linked).double()).accumulate(torch.tensor(values), upward)
    np.testing.assert_allclose(found, np.vstack(expected))
