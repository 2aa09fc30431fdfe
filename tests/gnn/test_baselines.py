"""Each network against a plain dense version with one node per circRNA."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import conv2d, elu, leaky_relu

from cda import schema
from cda.errors import LimitError
from cda.gnn import gatcl2cd
from cda.gnn.gatcl2cd import Gatcl2cd, Gatcl2cdNetwork
from cda.gnn.gatnncda import Gatnncda, GatnncdaNetwork
from cda.gnn.gcncda import Gcncda, GcncdaNetwork
from cda.gnn.profiles import Profiles
from cda.graph import Reference
from cda.katz.similarity import fill, functional, gip, semantic, sequence
from tests.snapshots import build_snapshot, random_rows

CPU = torch.device("cpu")
ONTOLOGY = [(schema.SUBCLASS, f"d{each:05}", "root", 1.0) for each in range(3)]


@pytest.fixture(scope="module")
def snapshot():
    whole = build_snapshot(random_rows(0, circrnas=30, diseases=5, rows=45), ONTOLOGY)
    return whole.without_pairs(np.arange(len(whole.edges[schema.ASSOCIATED])) % 4 == 0)


@pytest.fixture(scope="module")
def profiles(snapshot):
    found = Profiles(snapshot, "", CPU)
    assert found.count < len(found.group) - 5
    assert found.sizes[found.matrix.sum(1) == 0].sum() > 1
    return found


def floats(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)


def jittered(network):
    generator = torch.Generator().manual_seed(1)
    with torch.no_grad():
        for weights in network.parameters():
            weights += 0.05 * torch.randn(weights.shape, generator=generator)
    return network


def assert_same_with_gradients(network, ours, plain):
    direction = torch.randn(ours.shape, generator=torch.Generator().manual_seed(2))
    found, expected = (
        (each, *torch.autograd.grad((each * direction).sum(), list(network.parameters())))
        for each in (ours, plain)
    )
    for first, second in zip(found, expected, strict=True):
        assert (first - second).abs().max() <= 2e-4 * second.abs().max() + 1e-6


def all_pairs(profiles):
    return np.divmod(np.arange(len(profiles.group) * profiles.diseases), profiles.diseases)


def plain_inputs(network, sc, sd):
    return torch.cat(
        [floats(sc) @ network.inputs.circrna_weights, floats(sd) @ network.inputs.disease_weights]
    )


def plain_perceptron(perceptron, values, slope):
    for weights, bias in zip(perceptron.weights, perceptron.biases, strict=False):
        values = leaky_relu(values @ weights.T + bias, slope)
    return values @ perceptron.weights[-1][0]


def adjacency(pairs, among_circrnas, among_diseases):
    links = np.block([[among_circrnas, pairs], [pairs.T, among_diseases]])
    return torch.tensor(links + np.eye(len(links)) > 0)


def test_gcncda_equals_a_convolution_with_an_explicit_graph(snapshot, profiles):
    pairs = snapshot.associations()
    sd, gc = fill(semantic(snapshot), gip(pairs.T)), gip(pairs)
    network = GcncdaNetwork(profiles, sd, 7, torch.Generator().manual_seed(0))
    known = list(zip(profiles.pairs.circrnas, profiles.pairs.diseases, strict=True))
    nodes = known + [pair for pair in zip(*all_pairs(profiles), strict=True) if pair not in known]
    links = np.array(
        [[p == q or (q in known and (p[0] == q[0] or p[1] == q[1])) for q in nodes] for p in nodes]
    )
    propagation = floats(links / np.sqrt(np.outer(links.sum(1), links.sum(1))))
    features = floats([np.append(sd[disease], gc[circrna]) for circrna, disease in nodes])
    extracted = propagation @ (features / features.sum(1, keepdim=True)) @ network.first
    circrnas, diseases = np.array(nodes).T
    torch.testing.assert_close(network.extractor()(profiles.group[circrnas], diseases), extracted)
    plain = propagation @ extracted.relu() @ network.second
    assert_same_with_gradients(network, network(profiles.group[circrnas], diseases), plain)


def test_gatnncda_equals_dense_attention(snapshot, profiles):
    pairs, sem = snapshot.associations(), semantic(snapshot)
    network = jittered(
        GatnncdaNetwork(Gatnncda(size=3, heads=2), profiles, sem, torch.Generator().manual_seed(0))
    )
    sc, sd = fill(functional(pairs, sem), gip(pairs)), fill(sem, gip(pairs.T))
    nodes, linked = plain_inputs(network, sc, sd), adjacency(pairs.toarray(), 0 * sc, 0 * sd)
    for weights, attention in zip(network.weights, network.attention, strict=True):
        heads = []
        for values, vector in zip((nodes @ weights).split(3, dim=1), attention, strict=True):
            logits = leaky_relu((values @ vector[:3])[:, None] + values @ vector[3:], 0.2)
            heads.append(elu(logits.masked_fill(~linked, -torch.inf).softmax(1) @ values))
        nodes = torch.cat(heads, dim=1)
    circrnas, diseases = all_pairs(profiles)
    plain = plain_perceptron(
        network.perceptron, torch.cat([nodes[circrnas], nodes[len(sc) + diseases]], 1), 0
    )
    assert_same_with_gradients(network, network.logits(network(), profiles.group[circrnas], diseases), plain)


@pytest.mark.parametrize("sequenced", [0, 8])
def test_gatcl2cd_equals_dense_attention(snapshot, sequenced, monkeypatch):
    monkeypatch.setattr(gatcl2cd, "_CHUNK", 32 * 20)
    rng, settings = np.random.default_rng(0), Gatcl2cd(size=32, heads=2)
    sequences = {f"c{each:05}": "".join(rng.choice(list("ACGT"), 30)) for each in range(sequenced)}
    snapshot = replace(snapshot, reference=Reference(sequences=sequences))
    pairs, sem, seq = snapshot.associations(), semantic(snapshot), sequence(snapshot)
    fun = functional(pairs, sem)
    np.fill_diagonal(fun, (pairs.sum(1) > 0) | (seq.diagonal() > 0))
    sc, sd = fill((seq + fun) / 2, gip(pairs)), fill(sem, gip(pairs.T))
    profiles = Profiles(snapshot, "", CPU, apart=seq.diagonal() > 0)
    grouped = gatcl2cd.circrna_similarity(snapshot, profiles, sem)
    network = jittered(Gatcl2cdNetwork(settings, profiles, grouped, sd, torch.Generator().manual_seed(0)))

    nodes, linked = plain_inputs(network, sc, sd), adjacency(pairs.toarray(), sc > 0.5, sd > 0.5)
    sources, targets = (
        (nodes @ w.T + b).split(32, dim=1) for w, b in zip(network.weights, network.biases, strict=True)
    )
    heads = [
        (leaky_relu(source + target[:, None], 0.3) @ vector).masked_fill(~linked, -torch.inf).softmax(1)
        @ source
        for source, target, vector in zip(sources, targets, network.attention, strict=True)
    ]
    images = torch.stack(heads, dim=1)[:, None]
    filters = zip(network.filters, network.filter_biases, strict=True)
    nodes = torch.cat(
        [conv2d(images, weights[:, None], bias).relu().flatten(1) for weights, bias in filters], 1
    )
    circrnas, diseases = all_pairs(profiles)
    plain = plain_perceptron(network.perceptron, nodes[circrnas] * nodes[len(sc) + diseases], 0.01)
    assert_same_with_gradients(network, network.logits(network(), profiles.group[circrnas], diseases), plain)


def test_gatcl2cd_has_the_published_number_of_features():
    assert Gatcl2cd().features == 2778


@pytest.mark.parametrize(
    "model", [Gcncda(epochs=1), Gatnncda(epochs=1), Gatcl2cd(size=32, epochs=1)], ids=type
)
def test_notes_name_the_inputs_and_a_job_too_large_is_refused(model, snapshot, monkeypatch):
    def inputs(given):
        return model.fit(given).details["notes"][0].split(": ")[1]

    assert inputs(build_snapshot(random_rows(0))) == "associations."
    sequenced = replace(snapshot, reference=Reference(sequences={f"c{each:05}": "ACGT" for each in range(5)}))
    assert (
        inputs(sequenced) == "associations, the ontology" + ", sequences" * isinstance(model, Gatcl2cd) + "."
    )
    monkeypatch.setattr("cda.memory.available_bytes", lambda: 1000)
    with pytest.raises(LimitError, match="needs about"):
        model.fit(snapshot)
