"""A metapath's instances as two lists of half paths that meet at a pivot."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from cda.graph import Ints, Mask


@dataclass(frozen=True)
class Side:
    """Half paths, sorted by row."""

    walk: Tensor  # the place in the list that they were made from
    row: Tensor  # left: the stem; right: the target
    pivot: Tensor


@dataclass(frozen=True)
class Halves:
    """An instance is any left half joined to any right half with the same pivot.

    A *stem* is a left half less its pivot. A *stop* is a node at one position from the target back to the
    pivot. A *visit* is a target and a stop on one of its right halves.
    """

    left: Side
    right: Side
    visits: Tensor  # (positions, right halves)
    pivots: int
    stems: Tensor  # (positions, stems): nodes
    stops: tuple[Tensor, ...]  # for each position, its nodes; stops are numbered through all of them
    visit_target: Tensor  # sorted
    visit_stop: Tensor
    visits_by_stop: Tensor

    @property
    def targets(self) -> Tensor:
        return self.stops[0]

    @property
    def instance_count(self) -> int:
        left, right = (torch.bincount(side.pivot, minlength=self.pivots) for side in (self.left, self.right))
        return int((left * right).sum())

    def only(self, left: Mask, right: Mask) -> Self:
        """The instances of these walks. Stems, stops and visits keep their numbers."""
        sides = self.left, self.right
        kept = [
            torch.as_tensor(mask, device=side.walk.device).take(side.walk)
            for side, mask in zip(sides, (left, right), strict=True)
        ]
        met = torch.ones(self.pivots, dtype=torch.bool, device=self.visits.device)
        for side, mask in zip(sides, kept, strict=True):
            met &= torch.bincount(side.pivot, mask.float(), self.pivots) > 0
        places = [
            (mask & met.take(side.pivot)).nonzero()[:, 0] for side, mask in zip(sides, kept, strict=True)
        ]
        new_left, new_right = (
            Side(side.walk.take(at), side.row.take(at), side.pivot.take(at))
            for side, at in zip(sides, places, strict=True)
        )
        visits = torch.stack([position.take(places[1]) for position in self.visits])
        return replace(self, left=new_left, right=new_right, visits=visits)


def join_halves(left: Ints, right: Ints, device: torch.device | str = "cpu") -> Halves:
    """Index walks, (walks, positions), that end at the pivot. Right ones start at the target."""

    def tensor(values: Ints) -> Tensor:
        return torch.as_tensor(np.ascontiguousarray(values), device=device)

    def side(row: Ints, pivot: Ints) -> Side:
        walk = np.argsort(row, kind="stable")
        return Side(tensor(walk), tensor(row[walk]), tensor(pivot[walk]))

    stem = np.zeros(len(left), dtype=np.int64)
    for nodes in left.T[:-1]:
        stem = np.unique(stem << 32 | nodes, return_inverse=True)[1]
    example = np.unique(stem, return_index=True)[1]
    pivots, pivot = np.unique(np.concatenate([left[:, -1], right[:, -1]]), return_inverse=True)

    stops, numbers = zip(*(np.unique(nodes, return_inverse=True) for nodes in right.T), strict=True)
    stop = np.stack(numbers) + np.cumsum([0, *map(len, stops[:-1])])[:, None]
    visited, visit = np.unique(numbers[0] << 32 | stop, return_inverse=True)
    right_side = side(numbers[0], pivot[len(left) :])
    halves = Halves(
        left=side(stem, pivot[: len(left)]),
        right=right_side,
        visits=tensor(visit.reshape(stop.shape))[:, right_side.walk],
        pivots=len(pivots),
        stems=tensor(left[example, :-1].T),
        stops=tuple(map(tensor, stops)),
        visit_target=tensor(visited >> 32),
        visit_stop=tensor(visited & 0xFFFFFFFF),
        visits_by_stop=tensor(np.argsort(visited & 0xFFFFFFFF, kind="stable")),
    )
    return halves.only(np.ones(len(left), dtype=bool), np.ones(len(right), dtype=bool))
