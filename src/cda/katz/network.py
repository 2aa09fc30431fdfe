"""Walks in KATZHCDA's network M = [[SC, A], [A', SD]], which is never formed, nor is SC.

SC = alpha Z Z' + (1 - alpha) GIP(rows of A)        SD = beta DP + (1 - beta) GIP(columns of A)
scores = the circRNA-by-disease block of the sum over l = 1..k of gamma^l M^l
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cda.graph import Floats, Ints
from cda.katz.inputs import SideData
from cda.katz.kernel import GipKernel
from cda.katz.similarity import gip, squared_distances
from cda.memory import require_memory

_CELLS_PER_BATCH = 200_000  # leave-one-out vectors: small enough to stay in the cache
_ALL = slice(None)


class Walks(NamedTuple):
    """A circRNA-by-disease block, as by_profile[each circRNA's profile] + Z by_sample."""

    by_profile: Floats
    by_sample: Floats


class Network:
    def __init__(
        self,
        pairs: sparse.csr_array,
        side: SideData,
        alpha: float,
        beta: float,
        pair_count: int | None = None,
    ) -> None:
        """`pair_count` sets the kernels' bandwidths, if they are not to follow from `pairs`."""
        self.pairs, self.expression, self.alpha, self.beta = pairs, side.expression, alpha, beta
        circrnas, diseases = pairs.shape
        self.bandwidths = circrnas / (pair_count or pairs.nnz), diseases / (pair_count or pairs.nnz)
        self.kernel = kernel = GipKernel(pairs, self.bandwidths[0])
        self.profiles, self.profile_of, self.members = kernel.profiles, kernel.profile_of, kernel.members
        self._by_disease = self.profiles.tocsc()
        require_memory(32.0 * diseases**2, "KATZ", "Train another model, or on fewer sources.")
        self.disease_similarity = beta * side.phenotype + (1 - beta) * gip(pairs.T, self.bandwidths[1])

    def walk(self, k: int, gamma: float, diseases: Ints | slice = _ALL) -> Iterator[Walks]:
        """The scores with walks of up to 1, 2, ... k steps. Each result overwrites the one before."""
        first = self._by_disease[:, diseases].tocsr()
        require_memory(40.0 * first.shape[0] * first.shape[1], "KATZ", "Use fewer sources.")
        z, sizes = self.expression, np.bincount(self.profile_of)[:, None]
        z_by_profile, z_gram = self.members @ z, z.T @ z
        # X and Y are the upper and lower blocks of (gamma M)^l's disease columns.
        x = Walks(gamma * first.toarray(), np.zeros((z.shape[1], first.shape[1])))
        y = gamma * self.disease_similarity[:, diseases]
        total = Walks(x.by_profile.copy(), x.by_sample.copy())
        yield total
        for step in range(1, k):
            # X summed over each profile's circRNAs. The first X is as sparse as A.
            if step == 1:
                pooled = first.multiply(gamma * sizes).tocsr()
            else:
                pooled = sizes * x.by_profile + z_by_profile @ x.by_sample
            by_sample = gamma * self.alpha * (z_by_profile.T @ x.by_profile + z_gram @ x.by_sample)
            x = Walks(self.kernel.among_profiles(pooled), by_sample)
            x.by_profile[:] *= gamma * (1 - self.alpha)
            x.by_profile[:] += self.profiles @ (gamma * y)
            if step < k - 1:
                y = gamma * (self.profiles.T @ pooled + self.disease_similarity @ y)
            total.by_profile[:] += x.by_profile
            total.by_sample[:] += x.by_sample
            yield total

    def dense(self, walks: Walks, circrnas: Ints | slice = _ALL) -> Floats:
        scores = walks.by_profile[self.profile_of[circrnas]]
        if self.expression.size:
            scores += np.einsum("ck,kd->cd", self.expression[circrnas], walks.by_sample)  # as FactorScorer
        return scores

    def walk_from(self, circrnas: Ints, k: int, gamma: float) -> Floats:
        """The scores of a few circRNAs with every disease."""
        reached = np.zeros((sum(self.pairs.shape), len(circrnas)))
        reached[circrnas, np.arange(len(circrnas))] = 1.0
        total = np.zeros_like(reached)
        for _ in range(k):
            reached = gamma * self.times(reached)
            total += reached
        return total[self.pairs.shape[0] :].T

    def times(self, vectors: Floats) -> Floats:
        """M times vectors, (circRNAs + diseases, any)."""
        upper, lower = np.split(vectors, [self.pairs.shape[0]])
        pooled = self.members @ upper
        product = np.empty_like(vectors)
        by_profile = (1 - self.alpha) * self.kernel.among_profiles(pooled) + self.profiles @ lower
        product[: len(upper)] = by_profile[self.profile_of]
        if self.expression.size:
            product[: len(upper)] += self.expression @ (self.alpha * (self.expression.T @ upper))
        product[len(upper) :] = self.profiles.T @ pooled + self.disease_similarity @ lower
        return product


def leave_one_out(network: Network, k: int, gamma: float, circrnas: Ints, diseases: Ints) -> Iterator[Floats]:
    """For each given pair, every score as if refitted without it. The network's `pair_count` is one short.

    With the bandwidths so fixed, dropping a pair changes two rows and two columns of M: N = M + U V' for
    four columns U, and V the same four swapped in twos. N^l = M^l + sum over j < l of N^j U V' M^(l-1-j),
    so the scores change by a product of rank 4k.
    """
    *_, walks = network.walk(k, gamma)
    base, (upper, lower) = network.dense(walks), network.pairs.shape
    step = max(_CELLS_PER_BATCH // (4 * (upper + lower)), 1)
    for start in range(0, len(circrnas), step):
        u = _change(network, circrnas[start : start + step], diseases[start : start + step])
        v = u[:, :, [1, 0, 3, 2]]
        new_walks, old_walks = [u], [gamma * v]
        for _ in range(k - 1):
            new, old = new_walks[-1], old_walks[-1]
            changed = u.swapaxes(0, 1) @ (v.transpose(1, 2, 0) @ new.swapaxes(0, 1))
            new = network.times(new.reshape(len(u), -1)).reshape(u.shape) + changed.swapaxes(0, 1)
            new_walks.append(gamma * new)
            old_walks.append(gamma * network.times(old.reshape(len(u), -1)).reshape(u.shape))
        left = np.concatenate([each[:upper].swapaxes(0, 1) for each in new_walks], axis=2)
        sums = np.cumsum([each[upper:].transpose(1, 2, 0) for each in old_walks], axis=0)
        for one_left, one_right in zip(left, np.concatenate(list(sums[::-1]), axis=1), strict=True):
            scores = one_left @ one_right
            scores += base
            yield scores


def _change(network: Network, circrnas: Ints, diseases: Ints) -> Floats:
    """U, (nodes, pairs, 4): the unit vector and the change in M's column, of circRNA and of disease."""
    pairs, each = network.pairs, np.arange(len(circrnas))
    upper, by_disease = pairs.shape[0], pairs.T.tocsr()
    u = np.zeros((sum(pairs.shape), len(each), 4))
    u[circrnas, each, 0] = u[upper + diseases, each, 2] = 1.0
    u[upper + diseases, each, 1] = -1.0
    first, second = network.bandwidths
    u[:upper, :, 1] = (1 - network.alpha) * _kernel_change(pairs, circrnas, by_disease[diseases], first)
    u[upper:, :, 3] = (1 - network.beta) * _kernel_change(by_disease, diseases, pairs[circrnas], second)
    return u


def _kernel_change(
    profiles: sparse.csr_array, changed: Ints, holders: sparse.csr_array, bandwidth: float
) -> Floats:
    """A profile that loses an entry moves one away from those that hold it, and one nearer to the rest."""
    before = squared_distances(profiles[changed], profiles)
    after = before + 2 * holders.toarray() - 1
    after[np.arange(len(changed)), changed] = 0.0
    return (np.exp(-bandwidth * after) - np.exp(-bandwidth * before)).T
