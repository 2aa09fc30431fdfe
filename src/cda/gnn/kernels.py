"""The few array operations that exact attention is built from. None records a gradient."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag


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


def sort_distinct(keys: Tensor) -> Tensor:
    """Sort in place where possible: NumPy's vectorised sort is several times as fast as torch's on a CPU."""
    if keys.is_cpu:
        keys.numpy().sort()
        return keys
    return keys.sort().values


class Runs:
    """Running sums over rows that restart wherever two neighbours are not linked.

    This is the Brent-Kung scan. No sum crosses a break and none is a difference of two others, so
    float32 is enough however unequal the runs are.
    """

    def __init__(self, linked: Tensor) -> None:
        """`linked[k]` is 1 if rows k and k + 1 belong to one run, else 0."""
        self.levels: dict[bool, list[Tensor]] = {}
        for upward in (True, False):
            links, self.levels[upward] = linked, []
            while links.any():
                self.levels[upward].append(links)
                rest = links[int(upward) :]
                links = rest[:-1:2] * rest[1::2]

    def accumulate(self, rows: Tensor, upward: bool) -> Tensor:
        """In place, add to each row those before it in its run (upward), or those after it."""
        pending, level = [], rows
        for links in self.levels[upward]:
            links = links if rows.dim() == 1 else links[:, None]
            lower, upper = level[:-1], level[1:]
            source, sink = (lower, upper) if upward else (upper, lower)
            sink[::2].addcmul_(source[::2], links[::2])
            pending.append((source, sink, links))
            level = level[int(upward) :: 2]
        for source, sink, links in reversed(pending):
            sink[1::2].addcmul_(source[1::2], links[1::2])
        return rows
