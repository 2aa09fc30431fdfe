"""Refuse a job that would not fit, before the system kills it."""

from contextlib import suppress
from pathlib import Path

import psutil

from cda.errors import LimitError

_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_bytes() -> int:
    """Free memory, within any cap that a container or `ulimit -v` puts on this process."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):
            room.append(int(Path(path).read_text()) - used.rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(cap - used.vms)
    return max(min(room), 0)


def require_memory(needed_bytes: float, job: str, advice: str) -> None:
    if needed_bytes > (free := available_bytes()):
        raise LimitError(
            f"{job} needs about {needed_bytes / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free. {advice}"
        )
