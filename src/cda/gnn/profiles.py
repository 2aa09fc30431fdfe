"""What the neural baselines share: circRNAs with the same diseases have the same features and neighbours."""

from collections.abc import Callable, Iterable
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from cda.gnn.pairs import Pairs
from cda.gnn.training import require_finite
from cda.graph import Floats, Ints, Mask, Snapshot
from cda.katz.similarity import gip
from cda.memory import require_memory
from cda.progress import task
from cda.scorer import FactorScorer

_BLOCK = 4096  # pairs scored at a time


class Profiles:
    """circRNAs grouped by their diseases, so that each group is computed once. Those `apart` stay alone."""

    def __init__(
        self, snapshot: Snapshot, title: str, device: torch.device, apart: Mask | None = None
    ) -> None:
        self.title, self.device, self.pairs = title, device, Pairs(snapshot, title)
        self.associations = associations = snapshot.associations().sorted_indices()
        numbers: dict[bytes | int, int] = {}
        keys = (
            row if apart is not None and apart[row] else associations.indices[start:end].tobytes()
            for row, (start, end) in enumerate(pairwise(associations.indptr))
        )
        self.group = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
        _, self.first, self.sizes = np.unique(self.group, return_index=True, return_counts=True)
        self.matrix = associations[self.first]
        self.count, self.diseases = self.matrix.shape

    def require_memory(self, per_square: float, more: float) -> None:
        needed = per_square * (self.count + self.diseases) ** 2 + more + 2e8
        require_memory(needed, self.title, "It compares all circRNAs in pairs; HMCDA and the ranker do not.")

    def circrna_gip(self) -> Floats:
        """Between groups, with the bandwidth of all circRNAs."""
        return gip(self.matrix, bandwidth=len(self.group) / len(self.pairs))

    def disease_gip(self) -> Floats:
        return gip(self.associations.T)

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(np.asarray(values), dtype=torch.float32, device=self.device)

    def project(self, similarity: Tensor, weights: Tensor) -> Tensor:
        """S @ W with a column of S and a row of W for every circRNA, given S between groups."""
        group = torch.as_tensor(self.group, device=self.device)
        return similarity @ weights.new_zeros(self.count, weights.shape[1]).index_add(0, group, weights)

    def labelled(self, negatives: tuple[Ints, Ints]) -> tuple[Ints, Ints, Tensor]:
        """The groups, diseases and labels of the known pairs followed by these."""
        circrnas, diseases = np.hstack([(self.pairs.circrnas, self.pairs.diseases), negatives])
        return self.group[circrnas], diseases, self.tensor(np.arange(len(diseases)) < len(self.pairs))

    def train(
        self, name: str, epochs: int, optimiser: torch.optim.Optimizer, loss_of: Callable[[], Tensor]
    ) -> None:
        with task(f"Training {self.title}", epochs) as advance:
            for _ in range(epochs):
                optimiser.zero_grad()
                require_finite(loss := loss_of(), name)
                loss.backward()
                optimiser.step()
                advance()

    @torch.no_grad()
    def scorer(self, score: Callable[[Ints, Ints], Floats], inputs: Iterable[str]) -> FactorScorer:
        """Tabulate `score(groups, diseases)`."""
        table = np.empty(self.count * self.diseases, dtype=np.float32)
        with task(f"Scoring with {self.title}", len(table)) as advance:
            for start in range(0, len(table), _BLOCK):
                cells = np.arange(start, min(start + _BLOCK, len(table)))
                table[cells] = score(*np.divmod(cells, self.diseases))
                advance(len(cells))
        arrays = {"table": table.reshape(self.count, -1), "row": self.group}
        notes = [f"Its similarities come from: {', '.join(['associations', *inputs])}."]
        return FactorScorer(self.pairs.circrna_ids, self.pairs.disease_ids, arrays, {"notes": notes})


def ontology_input(sem: Floats) -> list[str]:
    return ["the ontology"] if np.count_nonzero(sem) > len(sem) else []
