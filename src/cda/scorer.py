"""What fitting returns: plain arrays with their IDs, stored with the run and evaluated with NumPy."""

import io
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.errors import CdaError

# The number in a format's name rises when its arrays change meaning; the old reader then stays.
_FORMATS = {
    "factors-1": "cda.scorer:FactorScorer",
    "ranker-1": "cda.ranker.scorer:RankerScorer",
    "walks-1": "cda.katz.scorer:WalkScorer",
}
_PAIRS_AT_ONCE, _FEWEST_DISEASES = 1_000_000, 32


def diseases_at_once(circrnas: int) -> int:
    """How many to score in one call: few enough for memory, and enough to share each call's own cost."""
    return max(_PAIRS_AT_ONCE // max(circrnas, 1), _FEWEST_DISEASES)


@dataclass(frozen=True)
class Scorer(ABC):
    format: ClassVar[str]

    circrnas: pd.Index  # the IDs that it can score
    diseases: pd.Index
    arrays: Mapping[str, NDArray[Any]]  # numbers or fixed-width text, never objects
    # JSON values about the fit. `notes` is a list of sentences, which `cda train` shows.
    details: Mapping[str, Any] = field(default_factory=dict)

    @abstractmethod
    def score(self, circrnas: NDArray[np.int64], diseases: NDArray[np.int64]) -> NDArray[np.floating]:
        """Scores, (circRNAs, diseases), for positions in the two ID lists. Higher ranks first.

        A pair's score does not depend, beyond rounding, on what else is scored. It is not a probability.
        """

    def with_circrnas(self, described: pd.DataFrame) -> Self:
        """A scorer that also has these circRNAs, if the model can score one from its description alone.

        `described` is indexed by IDs that the scorer lacks, and has host_gene, chrom, start, end and strand.
        """
        return self

    def to_bytes(self) -> bytes:
        header = {
            "format": self.format,
            "circrnas": self.circrnas.tolist(),
            "diseases": self.diseases.tolist(),
            "details": self.details,
        }
        buffer = io.BytesIO()
        encoded = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
        np.savez_compressed(buffer, allow_pickle=False, _header=encoded, **self.arrays)
        return buffer.getvalue()


def scorer_from_bytes(data: bytes) -> Scorer:
    with np.load(io.BytesIO(data), allow_pickle=False) as stored:
        arrays = dict(stored)
    header = json.loads(arrays.pop("_header").tobytes())
    if header["format"] not in _FORMATS:
        raise CdaError(
            f"This run was stored by a newer cda ({header['format']}). Upgrade cda, or train again."
        )
    circrnas, diseases = (pd.Index(header[key], dtype="str") for key in ("circrnas", "diseases"))
    return resolve_name(_FORMATS[header["format"]])(circrnas, diseases, arrays, header["details"])


@dataclass(frozen=True)
class FactorScorer(Scorer):
    """score(c, d) = left[c] . right[d] + table[row[c], d]. Either term's two arrays may be absent."""

    format: ClassVar[str] = "factors-1"

    def score(self, circrnas: NDArray[np.int64], diseases: NDArray[np.int64]) -> NDArray[np.floating]:
        scores = np.zeros((len(circrnas), len(diseases)))
        if "left" in self.arrays:
            # Not BLAS, whose last bit depends on a row's place in the batch and would break true ties.
            left, right = self.arrays["left"][circrnas], self.arrays["right"][diseases]
            scores += np.einsum("ck,dk->cd", left.astype(np.float64), right.astype(np.float64))
        if "table" in self.arrays:
            scores += self.arrays["table"][np.ix_(self.arrays["row"][circrnas], diseases)]
        return scores
