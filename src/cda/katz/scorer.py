"""KATZHCDA's network, kept in place of its scores where those would be far larger."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cda.graph import Floats, Ints
from cda.katz.inputs import SideData
from cda.katz.network import Network
from cda.scorer import Scorer

_FEW_CIRCRNAS = 8
_DISEASES_AT_ONCE = 64


def network_arrays(pairs: sparse.csr_array, side: SideData, **settings: float) -> dict[str, NDArray[Any]]:
    similar = side.phenotype.nonzero()
    return {
        "pairs": np.array(pairs.nonzero(), dtype=np.int32),
        "expression": side.expression,
        "similar": np.array(similar, dtype=np.int32),
        "similarity": side.phenotype[similar],
        **{name: np.array(value) for name, value in settings.items()},
    }


@dataclass(frozen=True)
class WalkScorer(Scorer):
    """Counts the walks when asked: from the diseases or, as M is symmetric, from a few circRNAs."""

    format: ClassVar[str] = "walks-1"

    @cached_property
    def _network(self) -> Network:
        arrays, shape = self.arrays, (len(self.circrnas), len(self.diseases))
        pairs = sparse.csr_array((np.ones(arrays["pairs"].shape[1]), tuple(arrays["pairs"])), shape)
        phenotype = np.zeros((shape[1], shape[1]))
        phenotype[tuple(arrays["similar"])] = arrays["similarity"]
        side = SideData(arrays["expression"], phenotype, ())
        return Network(pairs, side, float(arrays["alpha"]), float(arrays["beta"]))

    def score(self, circrnas: Ints, diseases: Ints) -> Floats:
        network, k, gamma = self._network, int(self.arrays["k"]), float(self.arrays["gamma"])
        if 0 < len(circrnas) <= _FEW_CIRCRNAS < len(diseases):
            return network.walk_from(circrnas, k, gamma)[:, diseases]
        scores = np.empty((len(circrnas), len(diseases)))
        for start in range(0, len(diseases), _DISEASES_AT_ONCE):
            some = slice(start, start + _DISEASES_AT_ONCE)
            *_, walks = network.walk(k, gamma, diseases[some])
            scores[:, some] = network.dense(walks, circrnas)
        return scores
