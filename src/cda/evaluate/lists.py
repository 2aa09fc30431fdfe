"""The lists in which one split's test pairs are ranked, the same for every model.

pooled    all unknown pairs together, or the split's negatives
disease   a disease's warm circRNAs, which are those with a training pair
circrna   a circRNA's warm diseases
cold      a disease's catalogued circRNAs with no training pair
mixed     a disease's circRNAs as a lab's own list would hold them, warm and cold together
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from cda.columns import among
from cda.evaluate.ranks import (
    Standing,
    outscoring,
    placements,
    places_in,
    scores_at,
    standing,
    standing_after,
    tolerance_of,
)
from cda.graph import Floats, Ints, Mask, Snapshot
from cda.katz.similarity import lineages
from cda.protocols import Split
from cda.schema import ASSOCIATED, Kind
from cda.scorer import Scorer

WARM_LISTS = ("pooled", "disease", "circrna")
ALL_LISTS = (*WARM_LISTS, "cold", "mixed")
STUDIED_SHARE = 1 / 6  # of the circRNAs in a differential-expression sheet
_ACROSS_DISEASES = ("pooled", "circrna")
_CELLS_AT_ONCE = 10_000_000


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
        on_array = catalogue[among(catalogue, snapshot.reference.on_array)]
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


class _Block(NamedTuple):
    """Every circRNA, by some of the diseases."""

    columns: Ints
    scores: Floats
    rivals: Mask
    tolerance: float


class Lists:
    """Rows are the training scope's circRNAs and then the cold candidates. Columns are its diseases."""

    def __init__(
        self,
        snapshot: Snapshot,
        split: Split,
        kinds: Collection[str] = WARM_LISTS,
        pools: Pools | None = None,
    ) -> None:
        training, edges, ids = split.training, snapshot.edges[ASSOCIATED], snapshot.ids
        self.kinds, self.fold = kinds, split.fold
        studied, self.diseases = training.scope_ids()
        self.circrnas, self.studied_count = studied, len(studied)
        if pools:
            tested = ids[Kind.CIRCRNA][edges.start[split.test]]
            wanted = [pools.catalogue_sample, tested[among(tested, pools.catalogue)]]
            if "mixed" in kinds:
                wanted.append(pools.carried_sample)
            self.circrnas = studied.append(wanted).unique()
        shape = len(self.circrnas), len(self.diseases)
        row_of = self.circrnas.get_indexer(ids[Kind.CIRCRNA])
        column_of = self.diseases.get_indexer(ids[Kind.DISEASE])

        def marked(rows: Ints, columns: Ints) -> sparse.csc_array:
            return sparse.csc_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape)

        rows, columns = row_of[edges.start], column_of[edges.end]
        listed = (rows >= 0) & (columns >= 0)
        self.known = marked(rows[listed], columns[listed])
        self.pairs = split.test[listed[split.test]]
        self.rows, self.columns = rows[self.pairs], columns[self.pairs]

        trained = training.associations()
        self.in_scope = np.arange(shape[0]) < len(studied)
        self.warm = np.pad(trained.sum(axis=1) > 0, (0, shape[0] - len(studied)))
        self.warm_diseases = trained.sum(axis=0) > 0
        self.related = marked(*(trained @ relatives(training)).nonzero())
        self.negatives = split.negatives and marked(row_of[split.negatives[0]], column_of[split.negatives[1]])
        if pools:
            self.cold_count = len(pools.catalogue) - int(among(studied, pools.catalogue).sum())
            self.cold_sample = among(self.circrnas, pools.catalogue_sample) & ~self.warm
            self.carried = among(self.circrnas, pools.carried)
            self.carried_sample = among(self.circrnas, pools.carried_sample) & ~self.warm

    def place(self, scorer: Scorer, also_novel: bool = True) -> pd.DataFrame:
        """Rank the test pairs, some diseases at a time, so that no matrix of all pairs is held.

        A scorer that lacks the unstudied circRNAs gets no cold or mixed rows.
        """
        count = self.studied_count
        rows, columns = places_in(scorer, self.circrnas[:count], self.diseases)
        cold = scorer.circrnas.get_indexer(self.circrnas[count:])
        kinds = [kind for kind in self.kinds if kind in WARM_LISTS or (len(cold) and cold.min() >= 0)]
        if set(kinds) - set(WARM_LISTS):
            rows = np.append(rows, cold)
        values = self._test_scores(scorer, rows, columns)
        across = [kind for kind in kinds if kind in _ACROSS_DISEASES]
        is_related = np.isin(self.rows << 32 | self.columns, _keys(self.related))
        kept = {novel: ~(is_related & novel) for novel in (False, True)[: 1 + also_novel]}
        counts = {(kind, novel): np.zeros((3, len(values)), np.int64) for kind in across for novel in kept}

        parts, widest = [], 0.0
        for block in self._blocks(np.arange(len(columns)) if across else np.unique(self.columns)):
            scores, tested = (
                np.zeros((len(self.circrnas), len(block)), order="F"),
                np.isin(block, self.columns),
            )
            scores[:count] = scores_at(scorer, rows[:count], columns[block])
            scores[count : len(rows), tested] = scores_at(scorer, rows[count:], columns[block[tested]])
            widest = max(widest, tolerance := tolerance_of(scores))
            rivals = ~self.known[:, block].toarray()
            for novel in kept:
                if novel:
                    rivals &= ~self.related[:, block].toarray()
                seen = _Block(block, scores, rivals, tolerance)
                for kind in kinds:
                    if kind in across:
                        counts[kind, novel] += self._count(kind, seen, values, self._tests(kind))
                        continue
                    for tests, found in self._rank(kind, seen, values, kept[novel] & self._tests(kind)):
                        parts.append((kind, novel, self.pairs[tests], found))
        for (kind, novel), (above, tied, total) in counts.items():
            keys = self.rows if kind == "circrna" else np.zeros_like(self.rows)
            for _, tests in _grouped(keys, kept[novel] & self._tests(kind)):
                found = standing_after(values[tests], above[tests], tied[tests], total[tests], widest)
                parts.append((kind, novel, self.pairs[tests], found))
        return placements(parts).assign(fold=self.fold)

    def _blocks(self, columns: Ints) -> Iterator[Ints]:
        width = max(_CELLS_AT_ONCE // len(self.circrnas), 1)
        return (columns[start : start + width] for start in range(0, len(columns), width))

    def _test_scores(self, scorer: Scorer, rows: Ints, columns: Ints) -> Floats:
        values = np.zeros(len(self.pairs))
        for block in self._blocks(np.unique(self.columns)):
            tests = np.flatnonzero(np.isin(self.columns, block) & (self.rows < len(rows)))
            distinct, row = np.unique(self.rows[tests], return_inverse=True)
            scores = scores_at(scorer, rows[distinct], columns[block])
            values[tests] = scores[row, block.searchsorted(self.columns[tests])]
        return values

    def _tests(self, kind: str) -> Mask:
        """The test pairs that a kind of list holds."""
        if kind == "pooled":
            return self.in_scope[self.rows]
        if kind == "mixed":
            return self.carried[self.rows]
        warm = self.warm[self.rows]
        return ~warm if kind == "cold" else warm & self.warm_diseases[self.columns]

    def _count(self, kind: str, block: _Block, values: Floats, tests: Mask) -> Ints:
        """Of this block's rivals, how many outscore each test pair, tie with it, and there are."""
        counts = np.zeros((3, len(values)), np.int64)
        if kind == "pooled":
            drawn = (
                self.in_scope[:, None]
                if self.negatives is None
                else self.negatives[:, block.columns].toarray()
            )
            rivals = block.rivals & drawn
            counts[:2], counts[2] = (
                outscoring(values, block.scores.T, rivals.T, block.tolerance),
                rivals.sum(),
            )
        else:
            rows, own = self.rows[tests], values[tests, None]
            lead, rivals = block.scores[rows] - own, block.rivals[rows] & self.warm_diseases[block.columns]
            above, tied = lead > block.tolerance, np.abs(lead) <= block.tolerance
            counts[:, tests] = [each.sum(axis=1) for each in (rivals & above, rivals & tied, rivals)]
        return counts

    def _rank(
        self, kind: str, block: _Block, values: Floats, chosen: Mask
    ) -> Iterator[tuple[Ints, Standing]]:
        """The lists of one disease each."""
        for column, tests in _grouped(self.columns, chosen & np.isin(self.columns, block.columns)):
            place = block.columns.searchsorted(column)
            rank = partial(standing, values[tests], block.scores[:, place], tolerance=block.tolerance)
            rivals = block.rivals[:, place]
            if kind == "disease":
                yield tests, rank(rivals & self.warm)
            elif kind == "cold":
                taken = int((~self.warm[self.known[:, [column]].indices]).sum())
                yield tests, rank(rivals & self.cold_sample, population=self.cold_count - taken)
            else:
                studied, unstudied = (
                    rank(rivals & self.carried & self.warm),
                    rank(rivals & self.carried_sample),
                )
                if studied.rivals.any() and unstudied.rivals.any():
                    yield tests, _blend(studied, unstudied)


def _keys(matrix: sparse.csc_array) -> Ints:
    rows, columns = matrix.nonzero()
    return rows.astype(np.int64) << 32 | columns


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
