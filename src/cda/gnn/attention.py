"""Softmax attention over every instance of a metapath, exactly, in time linear in its half paths.

An instance is a left half i and a right half j. Its vector is x_i + y_j and its logit LeakyReLU(s_i + t_j).
On either branch of the LeakyReLU, with slope k, exp(logit) = exp(k s_i) exp(k t_j). So with a pivot's left
halves sorted by falling s, right half j needs one running sum from the top down to the cut at -t_j, and one
from the bottom up to it. The left halves between two cuts are summed once, as a bin.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import leaky_relu, pad

from cda.gnn.halves import Halves
from cda.gnn.kernels import (
    Runs,
    max_by,
    offsets,
    paired_dots,
    per_head,
    sort_distinct,
    sparse_product,
    sum_by,
)

SLOPE = 0.01
# Heads are taken together up to this many half paths in all: fewer calls, yet arrays that stay in cache.
CHUNK = 1 << 16


@dataclass(frozen=True)
class Terms:
    """What instances are sums of: an instance has one stem, and one stop at each position."""

    stem_vectors: Tensor  # (stems, size)
    stem_logits: Tensor  # (heads, stems)
    stop_vectors: Tensor  # (stops, size)
    stop_logits: Tensor  # (heads, stops)


def attend(halves: Halves, terms: Terms) -> Tensor:
    """The attention-weighted mean of each target's instances, (targets, heads, size); zeros if it has none."""
    if not len(halves.right.row):
        return terms.stop_vectors.new_zeros(
            len(halves.targets), len(terms.stop_logits), terms.stop_vectors.shape[1]
        )
    return _Attention.apply(
        halves, terms.stem_vectors, terms.stem_logits, terms.stop_vectors, terms.stop_logits
    )


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, halves: Halves, *tensors: Tensor) -> Tensor:
        stem_vectors, stem_logits, stop_vectors, stop_logits = (
            each.detach().contiguous() for each in tensors
        )
        step = max(CHUNK // len(halves.right.row), 1)
        means = stop_vectors.new_empty(len(halves.targets), len(stop_logits), stop_vectors.shape[1])
        ctx.chunks = []
        for first in range(0, len(stop_logits), step):
            heads = slice(first, first + step)
            softmax = Softmax(halves, stem_logits[heads], stop_logits[heads])
            sums = softmax.mean(stem_vectors, stop_vectors, means[:, heads].transpose(0, 1))
            if any(ctx.needs_input_grad):
                ctx.chunks.append((heads, softmax, sums))
        ctx.save_for_backward(stem_vectors, stop_vectors)
        return means

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        parts = []
        while ctx.chunks:
            heads, softmax, sums = ctx.chunks.pop(0)
            rows = gradient[:, heads].transpose(0, 1).contiguous().flatten(0, 1)
            parts.append(softmax.gradients(rows, sums, *ctx.saved_tensors))
        stem_vectors, stem_logits, stop_vectors, stop_logits = zip(*parts, strict=True)
        return None, sum(stem_vectors), torch.cat(stem_logits), sum(stop_vectors), torch.cat(stop_logits)


class _Bins:
    """All halves in one order: by pivot, then by depth. A bin is some left halves and the cuts below them."""

    def __init__(
        self, left_pivot: Tensor, depth: Tensor, right_pivot: Tensor, cut: Tensor, pivots: int
    ) -> None:
        lefts, total = len(depth), len(depth) + len(cut)
        # One integer holds the pivot, the depth and the half's number, so sorting values gives the order.
        # Rounding can misplace a half only at the LeakyReLU's corner, where the two branches agree.
        number_bits = total.bit_length()
        depth_bits = min(63 - number_bits - pivots.bit_length(), 50)
        scale = (2**depth_bits - 4) / max(float(depth.max()), 1e-6)
        keys = torch.cat([depth, cut]).double().mul_(scale).add_(1).clamp_(0, 2**depth_bits - 1).long()
        keys.add_(torch.cat([left_pivot, right_pivot]), alpha=1 << depth_bits)
        keys = sort_distinct(torch.arange(total, device=keys.device).add_(keys, alpha=1 << number_bits))
        order = keys & (1 << number_bits) - 1
        pivot = keys.bitwise_right_shift_(number_bits + depth_bits)

        is_left = order < lefts
        new_pivot = pivot[1:] != pivot[:-1]
        opens = new_pivot | (is_left[1:] > is_left[:-1])
        bins = pad(opens, (1, 0)).cumsum(0)
        # A last, empty bin lets every right half read the bin after its own.
        self.count = int(bins[-1]) + 2
        self.linked = pad(~new_pivot[opens], (0, 1)).to(depth.dtype)
        self.runs = Runs(self.linked)
        self.left, self.right = torch.empty_like(bins).scatter_(0, order, bins).split([lefts, len(cut)])
        self.left_order, self.right_order = order[is_left], order[~is_left].sub_(lefts)
        self.left_starts = offsets(self.left, self.count)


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
        heads, pivots = self.heads, self.heads * halves.pivots
        self.targets = heads * len(halves.targets)
        self.stem = per_head(halves.left.row, heads, stem_logits.shape[1])
        self.target = per_head(halves.right.row, heads, len(halves.targets))
        self.visits = [per_head(each, heads, len(halves.visit_stop)) for each in halves.visits]
        self.visit_stop = per_head(halves.visit_stop, heads, stop_logits.shape[1])
        left_pivot, right_pivot = (
            per_head(side.pivot, heads, halves.pivots) for side in (halves.left, halves.right)
        )
        self.left_logits = stem_logits.take(self.stem)
        self.right_logits = self._along_halves(stop_logits.take(self.visit_stop))

        # Measured from each pivot's best left half and each target's best instance, nothing overflows.
        top = max_by(left_pivot, self.left_logits, pivots)
        depth = top.take(left_pivot).sub_(self.left_logits)
        cut = top.take(right_pivot).add_(self.right_logits)
        best = leaky_relu(max_by(self.target, cut, self.targets), SLOPE)
        shift = best.take(self.target)
        self.bins = bins = _Bins(left_pivot, depth, right_pivot, cut, pivots)

        self.branches = []
        for slope, upward in ((1.0, True), (SLOPE, False)):
            left, right = _exp(depth * -slope), _exp(cut * slope - shift)
            if not upward:
                right *= bins.linked.take(bins.right)
            read = bins.right if upward else bins.right + 1
            reached = bins.runs.accumulate(sum_by(bins.left, left, bins.count), upward).take(read)
            self.branches.append(_Branch(slope, upward, left, right, read, reached))
        above, below = self.branches
        self.share = (above.right * above.reached).addcmul_(below.right, below.reached)
        totals = sum_by(self.target, self.share, self.targets)
        self.log_totals = totals.log().add_(best)
        total = totals.take(self.target)
        for weights in (above.right, below.right, self.share):
            weights /= total
        self.visit_share = self._onto_visits(self.share)

    def mean(self, stem_vectors: Tensor, stop_vectors: Tensor, out: Tensor) -> list[Tensor]:
        """Fill `out`, (heads, targets, size), and return each branch's running sums for `gradients`."""
        halves, bins = self.halves, self.bins
        visit_starts = offsets(per_head(halves.visit_target, self.heads, len(halves.targets)), self.targets)
        means = sparse_product(
            visit_starts, halves.visit_stop.repeat(self.heads), self.visit_share, stop_vectors
        )
        stems, starts = (
            halves.left.row.repeat(self.heads).take(bins.left_order),
            offsets(self.target, self.targets),
        )
        sums = []
        for branch in self.branches:
            binned = sparse_product(bins.left_starts, stems, branch.left.take(bins.left_order), stem_vectors)
            sums.append(bins.runs.accumulate(binned, branch.upward))
            means += sparse_product(starts, branch.read, branch.right, binned)
        out.copy_(means.view(out.shape))
        return sums

    def gradients(
        self, gradient: Tensor, sums: list[Tensor], stem_vectors: Tensor, stop_vectors: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The gradients of the four `Terms`, given that of the means, (heads * targets, size).

        With g the target's gradient, an instance's logit gets attention * (g . x_i + g . y_j - g . mean).
        Summing that over i takes the forward running sums; over j, the same sums run the other way.
        """
        halves, bins, heads = self.halves, self.bins, self.heads
        stems, stops = len(stem_vectors), len(stop_vectors)
        visit_target = per_head(halves.visit_target, heads, len(halves.targets))
        along_stops = self._along_halves(
            paired_dots(gradient, visit_target, stop_vectors, halves.visit_stop.repeat(heads))
        )
        along_stems = [
            paired_dots(gradient, self.target, binned, branch.read).mul_(branch.right)
            for branch, binned in zip(self.branches, sums, strict=True)
        ]
        sums.clear()
        along_mean = sum_by(self.target, (self.share * along_stops).add_(sum(along_stems)), self.targets)
        excess = along_stops.sub_(along_mean.take(self.target))

        stem_starts, targets = offsets(self.stem, heads * stems), self.target.take(bins.right_order)
        of_stem_vectors = torch.zeros_like(stem_vectors)
        of_stem_logits, of_right_logits = gradient.new_zeros(heads, stems), torch.zeros_like(excess)
        for branch, along_stem in zip(self.branches, along_stems, strict=True):
            weighted = excess * branch.right
            of_right_logits.add_(along_stem.addcmul_(weighted, branch.reached), alpha=branch.slope)
            starts, weights = offsets(branch.read, bins.count), branch.right.take(bins.right_order)
            vectors = bins.runs.accumulate(
                sparse_product(starts, targets, weights, gradient), not branch.upward
            )
            scalars = bins.runs.accumulate(sum_by(branch.read, weighted, bins.count), not branch.upward)
            vectors = sparse_product(stem_starts, bins.left, branch.left, vectors).view(heads, stems, -1)
            scalars = sum_by(self.stem, scalars.take(bins.left).mul_(branch.left), heads * stems)
            of_stem_vectors += vectors.sum(0)
            of_stem_logits.add_(
                vectors.mul_(stem_vectors).sum(2) + scalars.view(heads, -1), alpha=branch.slope
            )

        by_stop = per_head(halves.visits_by_stop, heads, len(halves.visit_stop))
        starts = offsets(self.visit_stop, heads * stops)
        of_stop_vectors = sparse_product(
            starts, visit_target.take(by_stop), self.visit_share.take(by_stop), gradient
        )
        of_stop_logits = sum_by(self.visit_stop, self._onto_visits(of_right_logits), heads * stops)
        return (
            of_stem_vectors,
            of_stem_logits,
            of_stop_vectors.view(heads, stops, -1).sum(0),
            of_stop_logits.view(heads, -1),
        )

    def _along_halves(self, of_visits: Tensor) -> Tensor:
        total = of_visits.take(self.visits[0])
        for visits in self.visits[1:]:
            total += of_visits.take(visits)
        return total

    def _onto_visits(self, of_halves: Tensor) -> Tensor:
        total = of_halves.new_zeros(len(self.visit_stop))
        for visits in self.visits:
            total.scatter_add_(0, visits, of_halves)
        return total


def _exp(exponents: Tensor) -> Tensor:
    # Weights below e^-40 of the largest change no digit, and subnormal floats would slow every product.
    return exponents.clamp_(min=-40).exp_()
