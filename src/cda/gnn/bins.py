"""The one sort that finds where each right half cuts its pivot's left halves."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from cda.gnn.kernels import Runs, sorted_in_place


class Bins:
    """All halves in one order: by pivot, then by depth. A bin is some left halves and the cuts below them.

    `left` and `right` give each half's bin, and the two `_order`s list each side's halves bin by bin.
    """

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
        numbers = torch.arange(total, device=keys.device)
        keys = sorted_in_place(torch.add(numbers, keys, alpha=1 << number_bits, out=keys))
        order = keys & (1 << number_bits) - 1
        pivot = keys.bitwise_right_shift_(number_bits + depth_bits)

        is_left = order < lefts
        new_pivot = pivot[1:] != pivot[:-1]
        bins = pad(new_pivot | (is_left[1:] > is_left[:-1]), (1, 0)).cumsum(0)
        self.left, self.right = torch.empty_like(bins).scatter_(0, order, bins).split([lefts, len(cut)])
        # A last, empty bin lets every right half read the bin after its own.
        self.count = int(bins[-1]) + 2
        pivot_of_bin = pivot.new_full((self.count,), -1).scatter_(0, bins, pivot)
        self.linked = (pivot_of_bin[1:] == pivot_of_bin[:-1]).to(depth.dtype)
        self.runs = Runs(self.linked)

        # Each side's own order, by counting: indexing with a mask takes four times as long.
        seen = is_left.cumsum(0)
        place = numbers.sub_(seen).add_(lefts)
        place.addcmul_(seen.sub_(1).sub_(place), is_left.long())
        self.left_order, right_order = (
            torch.empty_like(order).scatter_(0, place, order).split([lefts, len(cut)])
        )
        self.right_order = right_order.sub_(lefts)
