"""The fitted ranker: a feature table and its weights, evaluated with NumPy."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.ranker.features import feature_of
from cda.ranker.table import NO_GENE, FeatureTable, Ints, fingerprints
from cda.ranker.traits import described_traits
from cda.scorer import Scorer

_PAIRS_AT_ONCE = 500_000
_DISEASES_AT_ONCE = 256
_STUDIED = "It has been reported in some disease (1 yes, 0 no)"


@dataclass(frozen=True)
class RankerScorer(Scorer):
    """score = levels[k] + weights[k] . (features - centres[k]), where k is 1 for a studied circRNA, else 0.

    `details["columns"]` names the features, in the order of the weights.
    """

    format: ClassVar[str] = "ranker-1"

    @property
    def base(self) -> float:
        """The score of a typical unstudied circRNA in a typical disease."""
        return float(self.arrays["levels"][0])

    def score(self, circrnas: Ints, diseases: Ints) -> NDArray[np.floating]:
        circrnas, diseases = np.asarray(circrnas, dtype=np.int64), np.asarray(diseases, dtype=np.int64)
        scores = np.empty((len(circrnas), len(diseases)))
        width = min(max(len(diseases), 1), _DISEASES_AT_ONCE)
        height = _PAIRS_AT_ONCE // width
        for top in range(0, len(circrnas), height):
            for left in range(0, len(diseases), width):
                rows, columns = slice(top, top + height), slice(left, left + width)
                scores[rows, columns] = self._score_block(circrnas[rows, None], diseases[None, columns])
        return scores

    def contributions(self, circrna: int, disease: int) -> pd.DataFrame:
        """feature, description, value and contribution, the largest first. They add up to score - `base`.

        Each is measured from a typical circRNA of the same kind, studied or not. Features with no weight for
        that kind are left out.
        """
        table, pair = FeatureTable(self.arrays), (np.array([circrna]), np.array([disease]))
        kind = int(self.arrays["studied"][circrna])
        weights, centres, level = (self.arrays[key][kind] for key in ("weights", "centres", "levels"))
        shares: dict[str, float] = {}
        for column, weight, centre in zip(self.details["columns"], weights, centres, strict=True):
            if weight:
                share = weight * (table.values(column, *pair)[0] - centre)
                shares[feature_of(column)] = shares.get(feature_of(column), 0) + share
        rows = [("studied", _STUDIED, kind, level - self.base)] + [
            (name, self.details["descriptions"][name], table.amounts(name, *pair)[0], share)
            for name, share in shares.items()
        ]
        rows.sort(key=lambda row: -abs(row[-1]))
        return pd.DataFrame(rows, columns=["feature", "description", "value", "contribution"])

    def with_circrnas(self, described: pd.DataFrame) -> Self:
        new = described[~described.index.duplicated() & (self.circrnas.get_indexer(described.index) < 0)]
        added = {f"{name}/circrna": values for name, values in described_traits(new, self.arrays).items()}
        hosts = pd.Index(self.arrays["genes"]).get_indexer(fingerprints(new["host_gene"].fillna("")))
        added["host"] = np.where(hosts < 0, NO_GENE, hosts)
        arrays = dict(self.arrays)
        for key, values in self.arrays.items():
            if key in ("host", "studied") or key.endswith("/circrna"):
                arrays[key] = np.append(values, added.get(key, np.zeros(len(new))).astype(values.dtype))
        return replace(self, circrnas=self.circrnas.append(new.index), arrays=arrays)

    def _score_block(self, circrnas: Ints, diseases: Ints) -> NDArray[np.float64]:
        table, kinds = FeatureTable(self.arrays), self.arrays["studied"][circrnas].astype(np.intp)
        weights, centres = self.arrays["weights"], self.arrays["centres"]
        total = (self.arrays["levels"] - (weights * centres).sum(axis=1))[kinds]
        counting = weights[np.unique(kinds)].any(axis=0)
        for place in np.flatnonzero(counting):
            total = total + weights[kinds, place] * table.values(
                self.details["columns"][place], circrnas, diseases
            )
        return total
