"""HMCDA shares whole heads between cores, not single operations.

Its operations are many and short. Split by OpenMP, each waits for every core, which on a busy machine makes
an epoch tens of times slower, and sums come out in an order that depends on the number of cores.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@contextmanager
def coarse_threads(device: torch.device) -> Iterator[None]:
    """Within this block, torch's threads go to `side_by_side` instead."""
    threads = torch.get_num_threads()
    if threads == 1 or device.type != "cpu":
        yield
        return
    torch.set_num_threads(1)
    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        token = _pool.set(pool)
        try:
            yield
        finally:
            _pool.reset(token)
            torch.set_num_threads(threads)


def side_by_side(job: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    pool = _pool.get()
    return list(pool.map(job, items) if pool and len(items) > 1 else map(job, items))
