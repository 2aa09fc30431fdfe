"""The few array operations that exact attention is built from. None records a gradient."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


def pick(values: Tensor, places: Tensor) -> Tensor:
    """`values[places]`, in a third of the time."""
    return values.index_select(0, places)


def offsets(rows: Tensor, count: int) -> Tensor:
    """Where each of `count` rows starts once the entries are sorted by row."""
    sizes = torch.bincount(rows, minlength=count)
    return sizes.cumsum(0).sub_(sizes)


def per_head(indices: Tensor, heads: int, stride: int) -> Tensor:
    """The indices once for each head, each copy `stride` above the last."""
    if heads == 1:
        return indices
    return (indices + stride * torch.arange(heads, device=indices.device)[:, None]).view(-1)


def sum_by(groups: Tensor, values: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).scatter_add_(0, groups, values)


def max_by(groups: Tensor, values: Tensor, count: int) -> Tensor:
    return values.new_full((count,), -torch.inf).scatter_reduce_(0, groups, values, "amax")


def sparse_product(starts: Tensor, columns: Tensor, weights: Tensor, table: Tensor) -> Tensor:
    """A sparse matrix, given row by row, times `table`."""
    return embedding_bag(columns, table, starts, mode="sum", per_sample_weights=weights)


def paired_dots(first: Tensor, first_rows: Tensor, second: Tensor, second_rows: Tensor) -> Tensor:
    """`first[first_rows[k]] . second[second_rows[k]]` for every k, without copying the rows."""
    unused_offsets = first_rows[:1]
    return torch.ops.aten._embedding_bag_per_sample_weights_backward(
        first, second, second_rows, unused_offsets, first_rows, 0
    )


def sorted_in_place(keys: Tensor) -> Tensor:
    if not keys.is_cpu:
        return keys.sort().values
    keys.numpy().sort()  # vectorised, and several times as fast as torch's
    return keys


class Runs:
    """Running sums over rows that restart wherever two neighbours are not linked.

    This is the Brent-Kung scan. No sum crosses a break and none is a difference of two others, so
    float32 is enough however unequal the runs are.
    """

    def __init__(self, linked: Tensor) -> None:
        """`linked[k]` is 1 if rows k and k + 1 belong to one run, else 0."""
        gathering, spreading = [], []
        rows, gap = len(linked) + 1, 1
        while linked.any():
            # Rows gap - 1, 2 gap - 1, ... take part, and `linked` now joins each of them to the next.
            even, odd, stride = linked[::2], linked[1::2], 2 * gap
            gathering.append((slice(gap - 1, rows - gap, stride), slice(stride - 1, rows, stride), even))
            spreading.append((slice(stride - 1, rows - gap, stride), slice(3 * gap - 1, rows, stride), odd))
            linked, gap = odd[: len(even) - 1] * even[1:], stride
        self.steps = [(low, high, links[:, None]) for low, high, links in gathering + spreading[::-1]]

    def accumulate(self, values: Tensor, upward: bool) -> Tensor:
        """In place, add to each row those before it in its run (upward), or those after it."""
        rows = values.view(len(values), -1)
        if upward:
            for low, high, links in self.steps:
                rows[high].addcmul_(rows[low], links)
        else:  # the transpose
            for low, high, links in reversed(self.steps):
                rows[low].addcmul_(rows[high], links)
        return values
