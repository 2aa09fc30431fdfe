"""The circRNAs that compete for places in a list."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# A circBase ID or a position stands for one molecule. Any other name may be any isoform of its host gene.
_ONE_MOLECULE = r"[a-z]{3}_circ_\d{7}|chr\w+:\d+-\d+.*"


def is_one_molecule(ids: pd.Index) -> NDArray[np.bool_]:
    return np.asarray(ids.astype("str").str.fullmatch(_ONE_MOLECULE), dtype=bool)


@dataclass(frozen=True)
class Places:
    rank: NDArray[np.int64]  # from 1; 0 for what does not compete
    holder: NDArray[
        np.int64
    ]  # the entry that holds each one's place: itself, unless it may be the same molecule

    @property
    def holders(self) -> NDArray[np.bool_]:
        return (self.rank > 0) & (self.holder == np.arange(len(self.rank)))


def plain_places(scores: NDArray[np.float64], competing: NDArray[np.bool_]) -> Places:
    """Ties go in the order given, so a list is the same every time."""
    order = _best_first(scores, competing)
    rank = np.zeros(len(scores), dtype=np.int64)
    rank[order] = np.arange(1, len(order) + 1)
    return Places(rank, np.arange(len(scores)))


def _best_first(scores: NDArray[np.float64], competing: NDArray[np.bool_]) -> NDArray[np.int64]:
    entries = np.flatnonzero(competing & ~np.isnan(scores))
    return entries[np.argsort(-scores[entries], kind="stable")]


@dataclass(frozen=True)
class Pool:
    circrnas: pd.DataFrame  # indexed by sorted IDs: `name`, and `host_gene` or ""

    def __len__(self) -> int:
        return len(self.circrnas)

    @property
    def ids(self) -> pd.Index:
        return self.circrnas.index

    @cached_property
    def genes(self) -> pd.Index:
        return pd.Index(self.circrnas["host_gene"].unique()).drop("", errors="ignore")

    @cached_property
    def gene(self) -> NDArray[np.int64]:
        """Each circRNA's place in `genes`, or -1."""
        return self.genes.get_indexer(self.circrnas["host_gene"])

    @cached_property
    def one_molecule(self) -> NDArray[np.bool_]:
        return is_one_molecule(self.ids)

    def joined(self, others: pd.DataFrame) -> "Pool":
        new = others.loc[self.ids.get_indexer(others.index) < 0, ["name", "host_gene"]]
        return Pool(pd.concat([self.circrnas, new]).sort_index()) if len(new) else self

    def places(self, scores: NDArray[np.float64], competing: NDArray[np.bool_]) -> Places:
        """Rank by score. What may be the same molecule as its gene's best candidate shares its place."""
        order, holder = _best_first(scores, competing), np.arange(len(self))
        hosted = order[self.gene[order] >= 0]
        first = np.full(len(self.genes), len(hosted))
        np.minimum.at(first, self.gene[hosted], np.arange(len(hosted)))
        best = hosted[first[self.gene[hosted]]]
        holder[hosted] = np.where(self.one_molecule[hosted] & self.one_molecule[best], hosted, best)
        rank = np.zeros(len(self), dtype=np.int64)
        rank[order] = np.cumsum(holder[order] == order)
        return Places(rank[holder], holder)
