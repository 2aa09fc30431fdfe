"""Softmax attention over every metapath instance, exactly, in time linear in the half paths.

An instance is a left half i and a right half j. Its vector is x_i + y_j and its logit LeakyReLU(s_i + t_j).
On either branch of the LeakyReLU, with slope k, exp(logit) = exp(k s_i) exp(k t_j). So with a pivot's left
halves sorted by falling s, right half j needs one running sum from the top down to the cut at -t_j, and one
from the bottom up to it. The left halves between two cuts are summed once, as a bin.
"""

from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import leaky_relu, pad

from cda.gnn.bins import Bins
from cda.gnn.halves import Halves
from cda.gnn.kernels import (
    max_by,
    offsets,
    paired_dots,
    per_head,
    pick,
    sparse_product,
    sum_by,
)
from cda.gnn.threads import side_by_side

SLOPE = 0.01
# Heads are taken together up to this many half paths in all: fewer calls, yet arrays that stay in cache.
CHUNK = 1 << 15


class Terms(NamedTuple):
    """What instances are sums of: an instance has one stem, and one stop at each position."""

    stem_vectors: Tensor  # (stems, size)
    stem_logits: Tensor  # (heads, stems)
    stop_vectors: Tensor  # (stops, size)
    stop_logits: Tensor  # (heads, stops)


def attend(halves: Halves, terms: Terms) -> Tensor:
    """The attention-weighted mean of each target's instances, (targets, heads, size), or zeros."""
    if not len(halves.right.row):
        return terms.stop_vectors.new_zeros(
            halves.targets, len(terms.stop_logits), terms.stop_vectors.shape[1]
        )
    return _Attention.apply(halves, torch.is_grad_enabled(), *terms)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, halves: Halves, learning: bool, *tensors: Tensor) -> Tensor:
        stem_vectors, stem_logits, stop_vectors, stop_logits = (
            each.detach().contiguous() for each in tensors
        )
        step = max(CHUNK // len(halves.right.row), 1)
        means = stop_vectors.new_empty(halves.targets, len(stop_logits), stop_vectors.shape[1])

        def chunk(first: int) -> tuple[slice, Softmax, list[Tensor]] | None:
            heads = slice(first, first + step)
            softmax = Softmax(halves, stem_logits[heads], stop_logits[heads])
            sums = softmax.mean(stem_vectors, stop_vectors, means[:, heads].transpose(0, 1))
            return (heads, softmax, sums) if learning else None

        ctx.chunks = side_by_side(chunk, range(0, len(stop_logits), step))
        ctx.save_for_backward(stem_vectors, stop_vectors)
        return means

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        stem_vectors, stop_vectors = ctx.saved_tensors
        chunks, ctx.chunks = ctx.chunks, None

        def chunk(saved: tuple[slice, Softmax, list[Tensor]]) -> Terms:
            heads, softmax, sums = saved
            rows = gradient[:, heads].transpose(0, 1).contiguous().flatten(0, 1)
            return softmax.gradients(rows, sums, stem_vectors, stop_vectors)

        stems, stem_logits, stops, stop_logits = zip(*side_by_side(chunk, chunks), strict=True)
        of_stems, of_stops = reduce(Tensor.add_, stems), reduce(Tensor.add_, stops)
        return None, None, of_stems, torch.cat(stem_logits), of_stops, torch.cat(stop_logits)


@dataclass(frozen=True)
class _Branch:
    """One side of the LeakyReLU. There, an instance's attention is left[i] * right[j]."""

    slope: float
    upward: bool
    left: Tensor
    right: Tensor
    read: Tensor  # the bin whose running sum each right half takes
    reached: Tensor  # that running sum of `left`


class Softmax:
    """The attention of some heads. Each head has its own copy of every half, pivot and target."""

    def __init__(self, halves: Halves, stem_logits: Tensor, stop_logits: Tensor) -> None:
        self.halves, self.heads = halves, len(stop_logits)
        pivots, self.targets = self.heads * halves.pivots, self.heads * halves.targets
        self.target = per_head(halves.right.row, self.heads, halves.targets)
        left_pivot = per_head(halves.left.pivot, self.heads, halves.pivots)
        right_pivot = per_head(halves.right.pivot, self.heads, halves.pivots)
        left_logits, right_logits = (each.view(-1) for each in half_logits(halves, stem_logits, stop_logits))

        # Measured from each pivot's best left half and each target's best instance, nothing overflows.
        top = max_by(left_pivot, left_logits, pivots)
        depth, cut = pick(top, left_pivot).sub_(left_logits), pick(top, right_pivot).add_(right_logits)
        best = leaky_relu(max_by(self.target, cut, self.targets), SLOPE)
        shift = pick(best, self.target)
        self.bins = bins = Bins(left_pivot, depth, right_pivot, cut, pivots)

        self.branches = []
        for slope, upward in ((1.0, True), (SLOPE, False)):
            left, right = _exp(depth * -slope), _exp((cut * slope).sub_(shift))
            if not upward:
                right *= pick(bins.linked, bins.right)
            read = bins.right if upward else bins.right + 1
            reached = pick(bins.runs.accumulate(sum_by(bins.left, left, bins.count), upward), read)
            self.branches.append(_Branch(slope, upward, left, right, read, reached))
        above, below = self.branches
        self.share = (above.right * above.reached).addcmul_(below.right, below.reached)
        totals = sum_by(self.target, self.share, self.targets)
        self.log_totals = totals.log().add_(best)
        total = pick(totals, self.target)
        for weights in (above.right, below.right, self.share):
            weights /= total
        self.visit_share = self._onto_visits(self.share).view(-1)

    def mean(self, stem_vectors: Tensor, stop_vectors: Tensor, out: Tensor) -> list[Tensor]:
        """Fill `out`, (heads, targets, size), and return each branch's running sums for `gradients`."""
        halves, bins, heads = self.halves, self.bins, self.heads
        starts = per_head(offsets(halves.visit_target, halves.targets), heads, len(halves.visit_target))
        means = sparse_product(starts, per_head(halves.visit_stop, heads, 0), self.visit_share, stop_vectors)
        stems = pick(per_head(halves.left.row, heads, 0), bins.left_order)
        bin_starts = offsets(bins.left, bins.count)
        starts = per_head(offsets(halves.right.row, halves.targets), heads, len(halves.right.row))
        sums = []
        for branch in self.branches:
            binned = sparse_product(bin_starts, stems, pick(branch.left, bins.left_order), stem_vectors)
            sums.append(bins.runs.accumulate(binned, branch.upward))
            means += sparse_product(starts, branch.read, branch.right, binned)
        out.copy_(means.view(out.shape))
        return sums

    def gradients(
        self, gradient: Tensor, sums: list[Tensor], stem_vectors: Tensor, stop_vectors: Tensor
    ) -> Terms:
        """Carry the gradient of the means, (heads * targets, size), back to the terms.

        With g the target's gradient, an instance's logit gets attention * (g . x_i + g . y_j - g . mean).
        Summing that over i takes the forward running sums; over j, the same sums run the other way.
        """
        halves, bins, heads = self.halves, self.bins, self.heads
        visit_target = per_head(halves.visit_target, heads, halves.targets)
        along_visits = paired_dots(
            gradient, visit_target, stop_vectors, per_head(halves.visit_stop, heads, 0)
        )
        along_stops = _along_halves(halves, along_visits.view(heads, -1)).view(-1)
        along_stems = [
            paired_dots(gradient, self.target, sums.pop(0), branch.read).mul_(branch.right)
            for branch in self.branches
        ]
        along_mean = sum_by(
            self.target, torch.add(*along_stems).addcmul_(self.share, along_stops), self.targets
        )
        excess = along_stops.sub_(pick(along_mean, self.target))

        stem_starts = per_head(offsets(halves.left.row, len(stem_vectors)), heads, len(halves.left.row))
        targets, right_starts = pick(self.target, bins.right_order), offsets(bins.right, bins.count)
        of_left, of_right = gradient.new_zeros(len(bins.left)), torch.zeros_like(excess)
        of_stems, of_stem_logits = (
            torch.zeros_like(stem_vectors),
            gradient.new_zeros(heads, len(stem_vectors)),
        )
        for branch, along_stem in zip(self.branches, along_stems, strict=True):
            weighted = excess * branch.right
            of_right.add_(along_stem.addcmul_(weighted, branch.reached), alpha=branch.slope)
            scalars = bins.runs.accumulate(sum_by(branch.read, weighted, bins.count), not branch.upward)
            of_left.addcmul_(pick(scalars, bins.left), branch.left, value=branch.slope)
            starts = right_starts if branch.upward else pad(right_starts[:-1], (1, 0))
            vectors = sparse_product(starts, targets, pick(branch.right, bins.right_order), gradient)
            bins.runs.accumulate(vectors, not branch.upward)
            vectors = sparse_product(stem_starts, bins.left, branch.left, vectors).view(
                heads, *stem_vectors.shape
            )
            reduce(Tensor.add_, vectors, of_stems)
            of_stem_logits.add_(vectors.mul_(stem_vectors).sum(2), alpha=branch.slope)
        of_stem_logits.scatter_add_(1, halves.left.row.expand(heads, -1), of_left.view(heads, -1))
        of_stop_logits = gradient.new_zeros(heads, len(stop_vectors))
        of_stop_logits.scatter_add_(1, halves.visit_stop.expand(heads, -1), self._onto_visits(of_right))

        # Heads share the stops' vectors, so each stop's row takes its visits in every head.
        by_stop = per_head(halves.visits_by_stop, heads, len(halves.visit_stop)).view(heads, -1).T.flatten()
        starts = offsets(halves.visit_stop, len(stop_vectors)) * heads
        of_stops = sparse_product(
            starts, pick(visit_target, by_stop), pick(self.visit_share, by_stop), gradient
        )
        return Terms(of_stems, of_stem_logits, of_stops, of_stop_logits)

    def _onto_visits(self, of_halves: Tensor) -> Tensor:
        total = of_halves.new_zeros(self.heads, len(self.halves.visit_stop))
        for visits in self.halves.visits:
            total.scatter_add_(1, visits.expand(self.heads, -1), of_halves.view(self.heads, -1))
        return total


def half_logits(halves: Halves, stem_logits: Tensor, stop_logits: Tensor) -> tuple[Tensor, Tensor]:
    """s and t, each (heads, halves)."""
    of_visits = stop_logits.index_select(1, halves.visit_stop)
    return stem_logits.index_select(1, halves.left.row), _along_halves(halves, of_visits)


def _along_halves(halves: Halves, of_visits: Tensor) -> Tensor:
    total = of_visits.index_select(1, halves.visits[0])
    for visits in halves.visits[1:]:
        total[:, : len(visits)].add_(of_visits.index_select(1, visits))
    return total


def _exp(exponents: Tensor) -> Tensor:
    # Weights below e^-40 of the largest change no digit, and subnormal floats would slow every product.
    return exponents.clamp_(min=-40).exp_()
