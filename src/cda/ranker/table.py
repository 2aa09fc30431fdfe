"""Features of any circRNA-disease pair, held as plain arrays and read with NumPy alone.

A feature is log(1 + x), where x is the sum of whichever of these parts it has:

    NAME/circrna   a value for each circRNA
    NAME/gene      a value for each host gene
    NAME/disease   a value for each disease
    NAME/left      a sparse matrix, with the genes' rows and then the circRNAs'; and
    NAME/right     one with the diseases' rows. They give (left[host gene] + left[circRNA]) . right[disease]

So a circRNA that is new to the table needs only its own values and a host gene.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Parts = dict[str, NDArray[Any]]

NO_GENE = 0  # the host of a circRNA that has none
_CELLS_AT_ONCE = 2_000_000
_STEPS = 4096  # x is rounded, so that parts which cancel on paper give exactly 0


def fingerprints(ids: Iterable[str]) -> NDArray[np.uint64]:
    """Numbers that stand for IDs. In an array of text, every entry would be as wide as the longest."""
    return np.frombuffer(b"".join(blake2b(each.encode(), digest_size=8).digest() for each in ids), "<u8")


@dataclass(frozen=True)
class FeatureTable:
    # The parts, `genes` (their fingerprints) and `host` (each circRNA's place among those).
    arrays: Mapping[str, NDArray[Any]]

    def amounts(self, name: str, circrnas: Ints, diseases: Ints) -> NDArray[np.float64]:
        """x, for places that are two lists of one length, or a column and a row. It may need broadcasting."""
        hosts, total = self.arrays["host"][circrnas], np.zeros(1)
        for part, places in ("circrna", circrnas), ("gene", hosts), ("disease", diseases):
            if (values := self.arrays.get(f"{name}/{part}")) is not None:
                total = total + values[places]
        if f"{name}/left" in self.arrays:
            for rows in hosts, circrnas + len(self.arrays["genes"]):
                total = total + self._product(name, rows, diseases)
        return np.maximum(np.rint(total * _STEPS) / _STEPS, 0)

    def values(self, name: str, circrnas: Ints, diseases: Ints) -> NDArray[np.float64]:
        return np.log1p(self.amounts(name, circrnas, diseases))

    def _product(self, name: str, rows: Ints, diseases: Ints) -> NDArray[np.float64]:
        """Not BLAS: bincount adds in order, so a pair's sum does not depend on the rest of the batch."""
        owners, middle, weights = self._entries(f"{name}/left", rows.ravel())
        used, middle = np.unique(middle, return_inverse=True)
        right = f"{name}/right"
        if rows.ndim == 2:
            lines = self._dense(right, diseases.ravel(), used)
            return np.stack(
                [np.bincount(owners, weights * line[middle], len(rows)) for line in lines], axis=1
            )
        distinct, places = np.unique(diseases[owners], return_inverse=True)
        height = max(_CELLS_AT_ONCE // max(len(used), 1), 1)
        for first in range(0, len(distinct), height):
            inside = (places >= first) & (places < first + height)
            block = self._dense(right, distinct[first : first + height], used)
            weights[inside] *= block[places[inside] - first, middle[inside]]
        return np.bincount(owners, weights, len(rows)).astype(np.float64)

    def _dense(self, matrix: str, rows: Ints, columns: Ints) -> NDArray[np.float64]:
        """These rows and these sorted columns of a sparse matrix."""
        owners, found, weights = self._entries(matrix, rows)
        block = np.zeros((len(rows), len(columns)))
        wanted = np.isin(found, columns)
        block[owners[wanted], np.searchsorted(columns, found[wanted])] = weights[wanted]
        return block

    def _entries(self, matrix: str, rows: Ints) -> tuple[Ints, Ints, NDArray[np.float64]]:
        """The entries in these rows: the row's place in `rows`, the column and the value."""
        held, columns = self.arrays[matrix]
        rows = rows.astype(held.dtype)
        first = np.searchsorted(held, rows)
        counts = np.searchsorted(held, rows, side="right") - first
        owners = np.repeat(np.arange(len(rows)), counts)
        entries = np.arange(len(owners)) + (first - np.cumsum(counts) + counts)[owners]
        return owners, columns[entries], self.arrays[f"{matrix}_values"][entries].astype(np.float64)
