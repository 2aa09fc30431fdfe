"""iCircDA-MF: associations smoothed over neighbours, then factorised with graph regularisation.

    min over C, D >= 0 of  |Y - C D'|^2 + shrinkage |C D'|^2 + smoothness (tr C' Lc C + tr D' Ld D)

Lc and Ld are the Laplacians of the circRNA and disease similarities, and the scores are C D'.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from cda.graph import Floats, Snapshot
from cda.katz.kernel import GipKernel
from cda.katz.model import training_pairs
from cda.katz.similarity import fill, gip, semantic
from cda.memory import require_memory
from cda.models import Model
from cda.schema import GENE_IN_DISEASE, HOST_GENE, Relation
from cda.scorer import FactorScorer
from cda.settings import setting

_TOLERANCE = 1e-5
_TINY = 1e-12
_FLOOR = 1e-100  # factors decay towards subnormal numbers, on which arithmetic is slow


@dataclass(frozen=True)
class ICircDaMf(Model):
    title: ClassVar[str] = "iCircDA-MF"
    citation: ClassVar[str] = "Wei and Liu 2020"
    caveat: ClassVar[str] = (
        "The authors' code was not available: the similarities are stand-ins, and the defaults are those "
        "of a third party's version."
    )

    neighbours: int = setting(2, 1, 1000)
    rank: int = setting(70, 1, 1000)
    shrinkage: float = setting(0.002, 0, 1000)
    smoothness: float = setting(0.001, 0, 1000)
    rounds: int = setting(500, 1, 100_000)

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        pairs, rng = training_pairs(snapshot, self.title), np.random.default_rng(seed)
        circrnas, diseases = pairs.shape
        require_memory(40.0 * (circrnas + diseases) ** 2, self.title, "KATZ and the ranker need far less.")
        sem = semantic(snapshot)
        hosts, genes = _gene_profiles(snapshot, HOST_GENE), _gene_profiles(snapshot, GENE_IN_DISEASE)
        of_circrnas, of_diseases = _with_genes(gip(pairs), hosts), _with_genes(fill(sem, gip(pairs.T)), genes)
        through_circrnas = neighbour_weights(of_circrnas, self.neighbours, rng) @ pairs
        through_diseases = pairs @ neighbour_weights(of_diseases, self.neighbours, rng).T
        target = pairs.maximum((through_circrnas + through_diseases) / 2)

        # The same circRNA similarity, in the form that multiplies in linear time.
        kernels = [GipKernel(profiles) for profiles in (pairs, hosts) if profiles.nnz]
        products = (lambda values: sum(each @ values for each in kernels) / len(kernels)), of_diseases.dot
        left, right = self.factorise(target, products, rng)
        used = {
            "the ontology": np.count_nonzero(sem) > diseases,
            "host genes": hosts.nnz,
            "disease genes": genes.nnz,
        }
        inputs = ", ".join(["associations", *(name for name, present in used.items() if present)])
        details = {"notes": [f"Its similarities come from: {inputs}."]}
        return FactorScorer(*snapshot.scope_ids(), {"left": left, "right": right}, details)

    def factorise(
        self, target: sparse.csr_array, products: Sequence[Callable[[Floats], Any]], rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Alternate the multiplicative updates until the objective settles. `products` apply SC and SD."""
        targets = target, target.T.tocsr()
        totals = [times(np.ones((size, 1))) for times, size in zip(products, target.shape, strict=True)]
        factors = [rng.random((size, self.rank)) for size in target.shape]
        pulls = [times(factor) for times, factor in zip(products, factors, strict=True)]
        before = np.inf
        for _ in range(self.rounds):
            roughness = 0.0
            for side in 0, 1:
                own, other = factors[side], factors[1 - side]
                explained, gram = targets[side] @ other, other.T @ other
                own *= (explained + self.smoothness * pulls[side]) / (
                    (1 + self.shrinkage) * own @ gram + self.smoothness * totals[side] * own + _TINY
                )
                np.maximum(own, _FLOOR, out=own)
                pulls[side] = products[side](own)
                roughness += np.vdot(own, totals[side] * own - pulls[side])
            size = (1 + self.shrinkage) * np.vdot(own.T @ own, gram)
            objective = (
                target.data @ target.data - 2 * np.vdot(own, explained) + size + self.smoothness * roughness
            )
            if abs(before - objective) < _TOLERANCE * objective:
                break
            before = objective
        return factors[0], factors[1]


def neighbour_weights(similarity: Floats, count: int, rng: np.random.Generator) -> sparse.csr_array:
    """Each node's most similar others, with weights that sum to 1."""
    size = len(similarity)
    # Row order can follow the disease, so ties are broken by a shuffle.
    order = rng.permutation(size)
    others = similarity[:, order]
    others[order, np.arange(size)] = -1.0
    rows, weights = np.arange(size), sparse.csr_array((size, size))
    for _ in range(min(count, size - 1)):
        nearest = others.argmax(axis=1)
        weights += sparse.csr_array((others[rows, nearest], (rows, order[nearest])), shape=(size, size))
        others[rows, nearest] = -1.0
    return weights.multiply(1 / (weights.sum(axis=1)[:, None] + _TINY)).tocsr()


def _gene_profiles(snapshot: Snapshot, relation: Relation) -> sparse.csr_array:
    links = snapshot.matrix(relation).sign()
    if relation.start in snapshot.scope:
        return links[snapshot.in_scope(relation.start)]
    return links.T.tocsr()[snapshot.in_scope(relation.end)]


def _with_genes(similarity: Floats, genes: sparse.csr_array) -> Floats:
    return (similarity + gip(genes)) / 2 if genes.nnz else similarity
