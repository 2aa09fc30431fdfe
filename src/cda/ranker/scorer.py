"""The fitted ranker: a feature table, linear weights and trees, evaluated with NumPy."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.ranker.table import NO_GENE, FeatureTable, Ints
from cda.ranker.traits import described_traits
from cda.ranker.trees import tree_shares, tree_sum
from cda.scorer import Scorer

_PAIRS_AT_ONCE = 65_536


@dataclass(frozen=True)
class RankerScorer(Scorer):
    """score = base + weights . (features - centres) + trees(features) + the circRNA's and disease's offsets.

    `details["features"]` maps each feature's name to its description, in the order of the weights.
    """

    format: ClassVar[str] = "ranker-1"

    @property
    def table(self) -> FeatureTable:
        return FeatureTable(list(self.details["features"]), self.arrays)

    @property
    def base(self) -> float:
        """The score before any feature's contribution."""
        return float(self.arrays["intercept"] + self.arrays["tree_roots"].sum())

    def score(self, circrnas: Ints, diseases: Ints) -> NDArray[np.floating]:
        circrnas, diseases = np.asarray(circrnas, dtype=np.int64), np.asarray(diseases, dtype=np.int64)
        scores = np.empty((len(circrnas), len(diseases)))
        width = min(max(len(diseases), 1), max(_PAIRS_AT_ONCE // max(len(circrnas), 1), 32))
        height = _PAIRS_AT_ONCE // width
        for top in range(0, len(circrnas), height):
            for left in range(0, len(diseases), width):
                block = np.s_[top : top + height, left : left + width]
                scores[block] = self._score_block(circrnas[block[0], None], diseases[None, block[1]])
        return scores

    def contributions(self, circrna: int, disease: int) -> pd.DataFrame:
        """feature, description, value and contribution, the largest first. They add up to score - `base`."""
        arrays, table, pair = self.arrays, self.table, (np.array([circrna]), np.array([disease]))
        columns = table.columns(*pair)
        shares = arrays["weights"] * (np.concatenate(columns) - arrays["centres"])
        rows = pd.DataFrame(
            {
                "feature": table.names,
                "description": list(self.details["features"].values()),
                "value": [table.amounts(name, *pair)[0] for name in table.names],
                "contribution": shares + tree_shares(arrays, columns),
            }
        )
        return rows.sort_values("contribution", key=np.abs, ascending=False, kind="stable", ignore_index=True)

    def with_circrnas(self, described: pd.DataFrame) -> Self:
        described = described[
            ~described.index.duplicated() & (self.circrnas.get_indexer(described.index) < 0)
        ]
        hosts = pd.Index(self.arrays["genes"]).get_indexer(pd.Index(described["host_gene"].fillna("")))
        added = {
            f"{name}/circrna": values for name, values in described_traits(described, self.arrays).items()
        }
        added["host"] = np.maximum(hosts, NO_GENE)
        arrays = dict(self.arrays)
        for key, values in self.arrays.items():
            if key == "host" or key.endswith("/circrna"):
                new = added.get(key, np.zeros(len(described)))
                arrays[key] = np.concatenate([values, new.astype(values.dtype)])
        return replace(self, circrnas=self.circrnas.append(described.index), arrays=arrays)

    def _score_block(self, circrnas: Ints, diseases: Ints) -> NDArray[np.float64]:
        arrays, shape = self.arrays, (circrnas.size, diseases.size)
        columns = [np.broadcast_to(each, shape).ravel() for each in self.table.columns(circrnas, diseases)]
        total = tree_sum(arrays, columns) + (arrays["intercept"] - arrays["weights"] @ arrays["centres"])
        for weight, column in zip(arrays["weights"], columns, strict=True):
            total += weight * column
        return total.reshape(shape)
