"""The pairs that neural models train on: the known ones, and draws from the rest."""

import numpy as np

from cda.errors import NotEnoughDataError
from cda.graph import Ints, Mask, Snapshot
from cda.schema import ASSOCIATED, Kind


class Pairs:
    """A snapshot's associations, in its order, with circRNAs and diseases numbered within the scope."""

    def __init__(self, snapshot: Snapshot, title: str) -> None:
        circrnas, diseases = snapshot.in_scope(Kind.CIRCRNA), snapshot.in_scope(Kind.DISEASE)
        self.circrna_ids, self.disease_ids = snapshot.scope_ids()
        edges, self._width = snapshot.edges[ASSOCIATED], len(diseases)
        self.circrnas, self.diseases = circrnas.searchsorted(edges.start), diseases.searchsorted(edges.end)
        self._unknown = len(circrnas) * len(diseases) - len(self)
        if not len(self) or not self._unknown:
            raise NotEnoughDataError(
                f"{title} needs both associated and unknown pairs, and this graph has {len(self)} "
                f"associations among {len(circrnas)} circRNAs and {len(diseases)} diseases. "
                f"Ingest {ASSOCIATED.supplied_by}."
            )
        self._cells = self.circrnas * self._width + self.diseases

    def __len__(self) -> int:
        return len(self.circrnas)

    def known(self, circrnas: Ints, diseases: Ints) -> Mask:
        return np.isin(circrnas * self._width + diseases, self._cells)

    def draw_unknown(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        """Uniformly, with replacement."""
        return self._nth_unknown(rng.integers(self._unknown, size=count))

    def draw_other_diseases(self, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """For each pair, its circRNA with a disease that it is not known in, if there is one."""
        first, end = (
            row * self._width - self.circrnas.searchsorted(row) for row in (self.circrnas, self.circrnas + 1)
        )
        return self._nth_unknown(rng.integers(first[first < end], end[first < end]))

    def _nth_unknown(self, nth: Ints) -> tuple[Ints, Ints]:
        unknown_before = self._cells - np.arange(len(self))
        return np.divmod(nth + unknown_before.searchsorted(nth, side="right"), self._width)
