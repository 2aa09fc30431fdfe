"""The ranker learns which pairs hidden papers report, from the graph that is left without them."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from cda.graph import Snapshot
from cda.models import Model
from cda.ranker.examples import Examples, draw_examples, hidings
from cda.ranker.features import FEATURES, feature_of
from cda.ranker.notes import source_notes
from cda.ranker.paths import feature_parts
from cda.ranker.scorer import RankerScorer
from cda.ranker.space import Space
from cda.ranker.table import Parts
from cda.ranker.weights import fit_weights
from cda.settings import setting


@dataclass(frozen=True)
class Training:
    """All that a fit needs but the weights, so that an ablation computes it once."""

    space: Space
    parts: Parts
    examples: Examples
    notes: list[str]

    @classmethod
    def on(cls, snapshot: Snapshot, folds: int, seed: int) -> Self:
        snapshot = replace(snapshot, half_paths={})
        space, rng = Space.of(snapshot), np.random.default_rng(seed)
        parts = feature_parts(snapshot, space)
        present = dict.fromkeys(key.partition("/")[0] for key in parts if "/" in key)
        columns = [column for name in FEATURES for column in present if feature_of(column) == name]
        examples = draw_examples(snapshot, space, columns, hidings(snapshot, folds, rng), rng)
        return cls(space, parts, examples, source_notes(snapshot))

    def scorer(self, weights: Parts) -> RankerScorer:
        columns = list(self.examples.columns)
        descriptions = {name: FEATURES[name].description for name in columns if name in FEATURES}
        details = {"notes": self.notes, "columns": columns, "descriptions": descriptions}
        return RankerScorer(self.space.circrnas, self.space.diseases, self.parts | weights, details)


@dataclass(frozen=True)
class Ranker(Model):
    title: ClassVar[str] = "Ranker"

    folds: int = setting(5, 2, 50)  # of papers, each hidden in turn
    shrinkage: float = setting(1.0, 0.001, 1000)  # multiplies every penalty

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> RankerScorer:
        training = Training.on(snapshot, self.folds, seed)
        return training.scorer(fit_weights(training.examples, self.shrinkage))
