"""Each node's instances with the most attention, averaged over heads, for `cda explain`."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from cda.gnn.attention import SLOPE, Softmax, Terms, half_logits
from cda.gnn.halves import Halves
from cda.gnn.training import to_numpy
from cda.gnn.views import Views
from cda.graph import Floats, Ints

TOP = 3
_BATCH = 1 << 21  # logits weighed at a time
_TRIES_PER_HALF, _FREE_TRIES = 32, 1 << 20


def instance_arrays(views: Views, terms: Terms) -> dict[str, NDArray[Any]]:
    """`instances.<letters>.nodes`, padded with -1, and `.weights`; and the `ids.<letter>` that they index."""
    arrays: dict[str, NDArray[Any]] = {
        f"ids.{letter}": np.array(ids.tolist()) for letter, ids in views.ids.items()
    }
    halves = views.whole
    left, right, weights = top_instances(halves, terms)
    left, right = to_numpy(halves.left.walk)[left], to_numpy(halves.right.walk)[right]
    for part in halves.parts:
        letters, (left_walks, right_walks) = part.metapath.letters, views.walks[part.metapath]
        own = (right >= 0) & (right < len(right_walks))
        found = np.hstack([left_walks[left[own]], right_walks[right[own], -2::-1]])
        target, count = found[:, -1], len(views.ids[letters[-1]])
        nodes, shares = np.full((count, TOP, len(letters)), -1, np.int32), np.zeros((count, TOP), np.float32)
        nodes[target, _ranks(target)], shares[target, _ranks(target)] = found, weights[own]
        arrays[f"instances.{letters}.nodes"], arrays[f"instances.{letters}.weights"] = nodes, shares
        left, right = left - len(left_walks), right - len(right_walks)
    return arrays


def top_instances(halves: Halves, terms: Terms) -> tuple[Ints, Ints, Floats]:
    """Left halves, right halves and mean attention, sorted by target and then best first.

    Every right half goes down its pivot's left halves, likeliest first, and stops once the largest logits
    still to come, head by head, could not beat what its target already has. That is exact. But many heads
    that disagree make the bound weak, so the search has a budget, and then returns the best that it has seen.
    """
    s, t = (
        to_numpy(each).astype(np.float64)
        for each in half_logits(halves, terms.stem_logits, terms.stop_logits)
    )
    heads = zip(terms.stem_logits[:, None], terms.stop_logits[:, None], strict=True)
    log_totals = to_numpy(torch.stack([Softmax(halves, *head).log_totals for head in heads]))
    target, pivot = to_numpy(halves.right.row), to_numpy(halves.left.pivot)

    def attention(left_logits: Floats, right: Ints) -> Floats:
        logits = left_logits + t.take(right, axis=1)
        return np.exp(np.maximum(logits, SLOPE * logits) - log_totals.take(target[right], axis=1)).mean(0)

    tops = np.full((halves.pivots, len(s)), -np.inf)
    np.maximum.at(tops, pivot, s.T)
    order = np.lexsort((-np.exp(s - tops[pivot].T).sum(0), pivot))
    s, pivot = s.take(order, axis=1), pivot[order]
    lift = pivot * (np.ptp(s) + 1)  # so that a running maximum restarts at each pivot
    to_come = np.maximum.accumulate((s - lift)[:, ::-1], axis=1)[:, ::-1] + lift
    meets = to_numpy(halves.right.pivot)
    upcoming, end = pivot.searchsorted(meets), pivot.searchsorted(meets, side="right")

    left, right, weights = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    active, to_beat, width = np.arange(len(target)), np.full(halves.targets, -1.0), 1
    budget = _TRIES_PER_HALF * len(target) + _FREE_TRIES
    while len(active) and budget > 0:
        tried = upcoming[active, None] + np.arange(width)
        valid = tried < end[active, None]
        new_left, new_right = tried[valid], active.repeat(valid.sum(1))
        new = attention(s.take(new_left, axis=1), new_right)
        better = new > to_beat[target[new_right]]
        left, right = np.append(left, new_left[better]), np.append(right, new_right[better])
        weights = np.append(weights, new[better])
        kept = np.lexsort((-weights, target[right]))
        kept = kept[_ranks(target[right[kept]]) < TOP]
        left, right, weights = left[kept], right[kept], weights[kept]
        last = _ranks(target[right]) == TOP - 1
        to_beat[target[right[last]]] = weights[last] * (1 + 1e-6)  # ties need no further search

        budget -= len(new)
        upcoming[active] += width
        active = active[upcoming[active] < end[active]]
        active = active[attention(to_come.take(upcoming[active], axis=1), active) > to_beat[target[active]]]
        width = max(min(2 * width, _BATCH // (len(s) * len(active) + 1)), 1)
    return order[left], right, weights


def _ranks(groups: Ints) -> Ints:
    """Each entry's place among its equals, which are adjacent and ascending."""
    return np.arange(len(groups)) - groups.searchsorted(groups)
