"""Metapath instances as two lists of half paths that meet at a pivot.

All metapaths share the lists, each with its own pivots and targets, so one pass of attention serves them all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from cda.gnn.kernels import pick
from cda.graph import Ints, Mask
from cda.schema import Metapath


@dataclass(frozen=True)
class Part:
    """One metapath's nodes.

    A *stem* is a left half less its pivot. A *stop* is a node at one position on a right half.
    """

    metapath: Metapath
    stems: Tensor  # (positions, stems)
    stops: tuple[Tensor, ...]  # by position, from the target back to the pivot

    @property
    def targets(self) -> Tensor:
        return self.stops[0]


@dataclass(frozen=True)
class Side:
    """Half paths, sorted by row."""

    walk: Tensor  # the place among its parts' walks, laid end to end
    row: Tensor  # left: the stem; right: the target
    pivot: Tensor


@dataclass(frozen=True)
class Halves:
    """An instance is any left half joined to any right half with the same pivot.

    Stems, stops, pivots and targets are numbered through all the parts. A *visit* is a target and a stop on
    one of its right halves.
    """

    parts: tuple[Part, ...]  # longest first
    left: Side
    right: Side
    pivots: int
    targets: int
    visits: tuple[Tensor, ...]  # by position: the visit of each right half that is long enough
    visit_target: Tensor  # sorted
    visit_stop: Tensor
    visits_by_stop: Tensor

    def only(self, left: Sequence[Mask], right: Sequence[Mask]) -> Self:
        """The instances of the walks marked, for each part. Everything else keeps its number."""
        device = self.visit_stop.device
        met = torch.ones(self.pivots, dtype=torch.bool, device=device)
        marked = []
        for side, masks in ((self.left, left), (self.right, right)):
            marked.append(pick(torch.as_tensor(np.concatenate(masks), device=device), side.walk))
            met &= torch.bincount(side.pivot, marked[-1].float(), self.pivots) > 0
        sides = []
        for side, mask in zip((self.left, self.right), marked, strict=True):
            kept = (mask & pick(met, side.pivot)).nonzero()[:, 0]
            sides.append(Side(pick(side.walk, kept), pick(side.row, kept), pick(side.pivot, kept)))
        visits = tuple(pick(each, kept[: torch.searchsorted(kept, len(each))]) for each in self.visits)
        return replace(self, left=sides[0], right=sides[1], visits=visits)


def join_halves(walks: Mapping[Metapath, tuple[Ints, Ints]], device: torch.device | str = "cpu") -> Halves:
    """Index each metapath's left and right walks, (walks, positions). Both kinds end at the pivot."""

    def tensor(values: Ints) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(values), device=device)

    def side(rows: list[Ints], pivots: list[Ints]) -> Side:
        row, pivot = np.concatenate(rows), np.concatenate(pivots)
        walk = np.argsort(row, kind="stable")
        return Side(tensor(walk), tensor(row[walk]), tensor(pivot[walk]))

    stems, stops, pivots, targets = (_Numbering() for _ in range(4))
    parts, left_rows, left_pivots, right_rows, right_pivots, visited = [], [], [], [], [], []
    for metapath in sorted(walks, key=lambda each: -len(each.right)):
        left, right = walks[metapath]
        stem = np.zeros(len(left), dtype=np.int64)
        for nodes in left.T[:-1]:
            stem = np.unique(stem << 32 | nodes, return_inverse=True)[1]
        left_rows.append(stems.add(stem))
        right_rows.append(targets.add(right[:, 0]))
        pivot = pivots.add(np.concatenate([left[:, -1], right[:, -1]]))
        left_pivots.append(pivot[: len(left)])
        right_pivots.append(pivot[len(left) :])
        visited.append([right_rows[-1] << 32 | stops.add(nodes) for nodes in right.T])
        examples = left[np.unique(stem, return_index=True)[1], :-1]
        parts.append(Part(metapath, tensor(examples.T), tuple(tensor(np.unique(nodes)) for nodes in right.T)))

    right_side = side(right_rows, right_pivots)
    by_position = [
        np.concatenate([each[position] for each in visited if position < len(each)])
        for position in range(len(visited[0]))
    ]
    visits = np.unique(np.concatenate(by_position))
    halves = Halves(
        parts=tuple(parts),
        left=side(left_rows, left_pivots),
        right=right_side,
        pivots=pivots.count,
        targets=targets.count,
        visits=tuple(
            pick(tensor(visits.searchsorted(each)), right_side.walk[: len(each)]) for each in by_position
        ),
        visit_target=tensor(visits >> 32),
        visit_stop=tensor(visits & 0xFFFFFFFF),
        visits_by_stop=tensor(np.argsort(visits & 0xFFFFFFFF, kind="stable")),
    )
    # This drops the halves that meet no other.
    return halves.only(*([np.ones(len(each.walk), dtype=bool)] for each in (halves.left, halves.right)))


class _Numbering:
    def __init__(self) -> None:
        self.count = 0

    def add(self, values: Ints) -> Ints:
        """Give the distinct values the next numbers, in their order."""
        distinct, numbers = np.unique(values, return_inverse=True)
        first, self.count = self.count, self.count + len(distinct)
        return numbers + first
