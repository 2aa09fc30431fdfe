"""KATZHCDA as its paper writes it, with every matrix formed: the oracle, and the benchmark's baseline."""

import numpy as np


def dense_gip(profiles):
    sizes = (profiles**2).sum(axis=1)
    return np.exp(-(sizes[:, None] + sizes - 2 * profiles @ profiles.T) / sizes.mean())


def dense_katz(pairs, expression_similarity, phenotype, model):
    of_circrnas = model.alpha * expression_similarity + (1 - model.alpha) * dense_gip(pairs)
    of_diseases = model.beta * phenotype + (1 - model.beta) * dense_gip(pairs.T)
    network = np.block([[of_circrnas, pairs], [pairs.T, of_diseases]])
    columns = model.gamma * network[:, len(pairs) :]
    total = columns.copy()
    for _ in range(model.k - 1):
        columns = model.gamma * (network @ columns)
        total += columns
    return total[: len(pairs)]


def all_scores(scorer):
    return scorer.score(np.arange(len(scorer.circrnas)), np.arange(len(scorer.diseases)))
