"""The lists in which one split's test pairs are ranked, the same for every model.

pooled    all unknown pairs together, or the split's negatives
disease   a disease's warm circRNAs, which are those with a training pair
circrna   a circRNA's warm diseases
cold      a disease's catalogued circRNAs with no training pair
mixed     a disease's circRNAs as a lab's own list would hold them, warm and cold together
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from cda.evaluate.ranks import Standing, placements, scores_in_scope, scores_of, standing, tolerance_of
from cda.graph import Floats, Ints, Mask, Snapshot
from cda.katz.similarity import lineages
from cda.memory import require_memory
from cda.protocols import Split
from cda.schema import ASSOCIATED, Kind
from cda.scorer import Scorer

WARM_LISTS = ("pooled", "disease", "circrna")
ALL_LISTS = (*WARM_LISTS, "cold", "mixed")
STUDIED_SHARE = 1 / 6  # of the circRNAs in a differential-expression sheet


@dataclass(frozen=True)
class Pools:
    """Where unstudied candidates come from, with seeded samples that owe nothing to any association."""

    catalogue: pd.Index
    catalogue_sample: pd.Index
    carried: pd.Index  # the catalogued circRNAs that a lab's list can hold
    carried_sample: pd.Index

    @classmethod
    def draw(cls, snapshot: Snapshot, size: int, seed: int) -> "Pools":
        catalogue, rng = snapshot.reference.catalogue.index, np.random.default_rng([seed, 2])
        on_array = catalogue[_among(catalogue, snapshot.reference.on_array)]
        carried = on_array if len(on_array) else catalogue
        # An AUC needs fewer rivals than the top of a ranking does.
        samples = (
            pool[rng.permutation(len(pool))[:n]] for pool, n in ((catalogue, size), (carried, size // 5))
        )
        return cls(catalogue, next(samples), carried, next(samples))


def relatives(snapshot: Snapshot) -> sparse.csr_array:
    """Diseases in scope by the same: 1 where one is a subtype of the other, at any depth."""
    lineage = lineages(snapshot)
    upward = lineage[:, : lineage.shape[0]] - sparse.eye_array(lineage.shape[0])
    return (upward + upward.T).sign().tocsr()


class Lists:
    """Matrices here are circRNAs by diseases: the training scope's circRNAs, and then the cold candidates."""

    def __init__(
        self,
        snapshot: Snapshot,
        split: Split,
        kinds: Collection[str] = WARM_LISTS,
        pools: Pools | None = None,
        columns: Ints | None = None,
    ) -> None:
        """`columns` keeps only some of the diseases in the training scope, by their places in it."""
        training, edges, ids = split.training, snapshot.edges[ASSOCIATED], snapshot.ids
        self.kinds, self.fold = kinds, split.fold
        chosen = slice(None) if columns is None else columns
        studied = ids[Kind.CIRCRNA][training.scope[Kind.CIRCRNA]]
        self.studied_count = len(studied)
        self.diseases = ids[Kind.DISEASE][training.scope[Kind.DISEASE]][chosen]
        self.circrnas = studied
        if pools:
            tested = ids[Kind.CIRCRNA][edges.start[split.test]]
            wanted = [pools.catalogue_sample, tested[_among(tested, pools.catalogue)]]
            if "mixed" in kinds:
                wanted.append(pools.carried_sample)
            self.circrnas = studied.append(wanted).unique()
        shape = len(self.circrnas), len(self.diseases)
        require_memory(40.0 * shape[0] * shape[1], "Evaluation", "Evaluate on fewer sources.")

        row_of, column_of = (
            self.circrnas.get_indexer(ids[Kind.CIRCRNA]),
            self.diseases.get_indexer(ids[Kind.DISEASE]),
        )
        rows, places = row_of[edges.start], column_of[edges.end]
        listed = (rows >= 0) & (places >= 0)
        self.unknown = np.ones(shape, dtype=bool)
        self.unknown[rows[listed], places[listed]] = False
        self.pairs = split.test[listed[split.test]]
        self.rows, self.columns = rows[self.pairs], places[self.pairs]

        trained = training.associations()
        self.in_scope = np.arange(shape[0]) < len(studied)
        self.warm = np.pad(trained.sum(axis=1) > 0, (0, shape[0] - len(studied)))
        self.warm_diseases = (trained.sum(axis=0) > 0)[chosen]
        self.related = np.zeros(shape, dtype=bool)
        self.related[(trained @ relatives(training))[:, chosen].nonzero()] = True

        self.pooled = np.broadcast_to(self.in_scope[:, None], shape)
        if split.negatives:
            self.pooled = np.zeros(shape, dtype=bool)
            self.pooled[row_of[split.negatives[0]], column_of[split.negatives[1]]] = True
        if pools:
            self.cold_count = len(pools.catalogue) - int(_among(studied, pools.catalogue).sum())
            self.cold_sample = _among(self.circrnas, pools.catalogue_sample) & ~self.warm
            self.carried = _among(self.circrnas, pools.carried)
            self.carried_sample = _among(self.circrnas, pools.carried_sample) & ~self.warm

    def place(self, scorer: Scorer, also_novel: bool = True) -> pd.DataFrame:
        """Rank the test pairs. A scorer that lacks the unstudied circRNAs gets no cold or mixed rows."""
        count, tested = self.studied_count, np.unique(self.columns)
        scores = np.zeros(self.unknown.shape)
        scores[:count] = scores_in_scope(scorer, self.circrnas[:count], self.diseases)
        kinds = [kind for kind in self.kinds if kind in WARM_LISTS]
        if (
            count < len(scores)
            and (cold := scores_of(scorer, self.circrnas[count:], self.diseases[tested])) is not None
        ):
            scores[count:, tested], kinds = cold, list(self.kinds)

        parts, tolerance = [], tolerance_of(scores)
        for novel in (False, True) if also_novel else (False,):
            rivals = self.unknown & ~self.related if novel else self.unknown
            kept = ~(self.related[self.rows, self.columns] & novel)
            for kind in kinds:
                for tests, found in self._rank(kind, scores, rivals, kept, tolerance):
                    parts.append((kind, novel, self.pairs[tests], found))
        return placements(parts).assign(fold=self.fold)

    def _rank(
        self, kind: str, scores: Floats, rivals: Mask, kept: Mask, tolerance: float
    ) -> Iterator[tuple[Ints, Standing]]:
        values, population = scores[self.rows, self.columns], None
        warm = kept & self.warm[self.rows] & self.warm_diseases[self.columns]
        if kind == "pooled":
            tests = np.flatnonzero(kept & self.in_scope[self.rows])
            yield tests, standing(values[tests], scores, rivals & self.pooled, tolerance)
        elif kind == "circrna":
            for row, tests in _grouped(self.rows, warm):
                yield tests, standing(values[tests], scores[row], rivals[row] & self.warm_diseases, tolerance)
        elif kind == "mixed":
            for column, tests in _grouped(self.columns, kept & self.carried[self.rows]):
                studied, unstudied = (
                    standing(values[tests], scores[:, column], rivals[:, column] & group, tolerance)
                    for group in (self.carried & self.warm, self.carried_sample)
                )
                if studied.rivals.any() and unstudied.rivals.any():
                    yield tests, _blend(studied, unstudied)
        else:
            cold = kind == "cold"
            for column, tests in _grouped(self.columns, kept & ~self.warm[self.rows] if cold else warm):
                if cold:
                    population = self.cold_count - int((~self.unknown[:, column] & ~self.warm).sum())
                group = rivals[:, column] & (self.cold_sample if cold else self.warm)
                yield tests, standing(values[tests], scores[:, column], group, tolerance, population)


def _blend(studied: Standing, unstudied: Standing) -> Standing:
    """The expected shares over lists drawn from both groups, so that no list need be drawn."""
    weights = STUDIED_SHARE / studied.rivals, (1 - STUDIED_SHARE) / unstudied.rivals
    return Standing(
        *(weights[0] * one + weights[1] * other for one, other in zip(studied, unstudied, strict=True))
    )


def _grouped(keys: Ints, chosen: Mask) -> Iterator[tuple[int, Ints]]:
    places = np.flatnonzero(chosen)[np.argsort(keys[chosen], kind="stable")]
    distinct, starts = np.unique(keys[places], return_index=True)
    return zip(distinct, np.split(places, starts)[1:], strict=True)


def _among(ids: pd.Index, pool: pd.Index) -> Mask:
    return pool.unique().get_indexer(ids) >= 0
