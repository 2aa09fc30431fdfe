"""What every benchmark shares: timing, and targets that make the run fail when they are missed."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The best wall-clock time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


@dataclass
class Results:
    missed: int = 0

    def show(self, what: str, value: float, unit: str = "") -> None:
        print(f"{what:<68}{value:>12.3f} {unit}", flush=True)

    def at_least(self, what: str, value: float, target: float, unit: str = "x") -> None:
        self._check(what, value, f"{unit}  (target >= {target:g}", value >= target)

    def at_most(self, what: str, value: float, target: float, unit: str = "x") -> None:
        self._check(what, value, f"{unit}  (target <= {target:g}", value <= target)

    def _check(self, what: str, value: float, target: str, met: bool) -> None:
        self.missed += not met
        self.show(what, value, f"{target}: {'met' if met else 'MISSED'})")

    def finish(self) -> None:
        sys.exit(1 if self.missed else 0)
