"""Popularity: the baseline that any model must beat."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from cda.graph import Floats, Ints, Snapshot
from cda.katz.model import training_pairs
from cda.models import Model
from cda.scorer import FactorScorer
from cda.settings import setting


@dataclass(frozen=True)
class Degree(Model):
    """A circRNA's number of diseases times a disease's number of circRNAs, so 0 if it is unstudied."""

    title: ClassVar[str] = "Degree"

    circrna: bool = setting(True)  # false ranks by the disease's degree alone

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> FactorScorer:
        pairs, (studied, diseases) = training_pairs(snapshot, self.title), snapshot.scope_ids()
        catalogue = snapshot.reference.catalogue.index
        circrnas = (
            studied.append(catalogue[studied.get_indexer(catalogue) < 0]) if len(catalogue) else studied
        )
        left = np.pad(pairs.sum(axis=1), (0, len(circrnas) - len(studied))) ** self.circrna
        return FactorScorer(circrnas, diseases, {"left": left[:, None], "right": pairs.sum(axis=0)[:, None]})

    def leave_one_out(self, snapshot: Snapshot, circrnas: Ints, diseases: Ints) -> Iterator[Floats]:
        pairs = training_pairs(snapshot, self.title)
        by_circrna, by_disease = pairs.sum(axis=1), pairs.sum(axis=0)
        for circrna, disease in zip(circrnas, diseases, strict=True):
            left, right = by_circrna.copy(), by_disease.copy()
            left[circrna] -= 1
            right[disease] -= 1
            yield self.product(left, right)

    def product(self, of_circrnas: Floats, of_diseases: Floats) -> Floats:
        return np.outer(of_circrnas**self.circrna, of_diseases)


# Where pairs are held out, most test circRNAs have none left and score 0, so this is the one to beat.
DISEASE_DEGREE = {"degree-of-disease": Degree(circrna=False)}
