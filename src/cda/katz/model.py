"""KATZHCDA: damped counts of short walks through associations and similarities."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import ClassVar

from scipy import sparse

from cda.errors import NotEnoughDataError
from cda.graph import Floats, Ints, Snapshot
from cda.katz.inputs import SideData
from cda.katz.network import Network, leave_one_out
from cda.katz.scorer import WalkScorer, network_arrays
from cda.models import Model
from cda.schema import ASSOCIATED
from cda.scorer import FactorScorer, Scorer
from cda.settings import setting

_MOST_STORED_SCORES = 1_000_000  # more take longer to read than to work out


@dataclass(frozen=True)
class Katz(Model):
    title: ClassVar[str] = "KATZHCDA"
    citation: ClassVar[str] = "Fan, Lei and Wu 2018"

    alpha: float = setting(0.5, 0, 1)  # the weight of expression against GIP, for circRNAs
    beta: float = setting(0.8, 0, 1)  # the weight of phenotype against GIP, for diseases
    gamma: float = setting(0.01, 1e-4, 1)  # the damping of each step
    k: int = setting(2, 2, 10)  # the longest walk; one step reaches only known pairs

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> Scorer:
        pairs, side = training_pairs(snapshot, self.title), SideData.of(snapshot)
        network, details = Network(pairs, side, self.alpha, self.beta), {"notes": side.notes()}
        if network.profiles.shape[0] * pairs.shape[1] > _MOST_STORED_SCORES:
            return WalkScorer(*snapshot.scope_ids(), network_arrays(pairs, side, **asdict(self)), details)
        *_, walks = network.walk(self.k, self.gamma)
        arrays = {"table": walks.by_profile, "row": network.profile_of}
        if side.matrices:
            arrays |= {"left": side.expression, "right": walks.by_sample.T}
        return FactorScorer(*snapshot.scope_ids(), arrays, details)

    def leave_one_out(self, snapshot: Snapshot, circrnas: Ints, diseases: Ints) -> Iterator[Floats]:
        """For each of these entries of `snapshot.associations()`, all scores when fitted without it."""
        pairs = training_pairs(snapshot, self.title)
        network = Network(pairs, SideData.of(snapshot), self.alpha, self.beta, pairs.nnz - 1)
        return leave_one_out(network, self.k, self.gamma, circrnas, diseases)


def training_pairs(snapshot: Snapshot, title: str) -> sparse.csr_array:
    if not len(snapshot.edges[ASSOCIATED]):
        raise NotEnoughDataError(f"{title} needs associations to learn from. Load {ASSOCIATED.supplied_by}.")
    return snapshot.associations()
