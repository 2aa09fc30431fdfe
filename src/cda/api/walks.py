"""Metapaths: how many instances each has, and the instances themselves."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cda.api.context import read
from cda.progress import log
from cda.schema import KIND_BY_LETTER, Metapath, parse_metapaths, steps

if TYPE_CHECKING:
    from cda.graph import Snapshot

_ROWS_AT_ONCE = 200_000
_BYTES_PER_INSTANCE = 400


def metapaths(names: str | Iterable[str] = "all", *, instances: bool = False) -> pd.DataFrame:
    """Each metapath's number of instances; or with `instances`, the instances."""
    from cda.memory import require_memory

    snapshot = _extracted(names)
    counts = [snapshot.instance_count(metapath) for metapath in snapshot.metapaths]
    if instances:
        require_memory(sum(counts) * _BYTES_PER_INSTANCE, "Holding every instance", "Use `iter_instances`.")
        return pd.concat(_instances(snapshot), ignore_index=True)
    halves = [len(snapshot.half_paths[metapath.right]) for metapath in snapshot.metapaths]
    return pd.DataFrame({"metapath": map(str, snapshot.metapaths), "instances": counts, "half_paths": halves})


def iter_instances(names: str | Iterable[str] = "all") -> Iterator[pd.DataFrame]:
    """The instances in pieces, since there can be billions."""
    return _instances(_extracted(names))


def _extracted(names: str | Iterable[str]) -> "Snapshot":
    wanted = parse_metapaths(names)
    snapshot = read(lambda view: view.snapshot(wanted, with_reference=False))
    with_instances(snapshot)
    return snapshot


def with_instances(snapshot: "Snapshot") -> list[Metapath]:
    """The metapaths that training can use. For each other one, say what would supply it."""
    usable = [metapath for metapath in snapshot.metapaths if snapshot.instance_count(metapath)]
    for metapath in (each for each in snapshot.metapaths if each not in usable):
        relations = list(dict.fromkeys(step.relation for step in steps(metapath.letters)))
        lacking = [relation for relation in relations if not len(snapshot.edges[relation])] or relations
        needs = "; ".join(f"{relation.type} comes from {relation.supplied_by}" for relation in lacking)
        log.warning(f"Metapath {metapath} has no instances and is left out: {needs}.")
    return usable


def _instances(snapshot: "Snapshot") -> Iterator[pd.DataFrame]:
    yield pd.DataFrame(columns=["metapath", "instance", "names"], dtype="str")
    for metapath in snapshot.metapaths:
        left, right = (snapshot.half_paths[half].nodes for half in (metapath.left, metapath.right))
        first, last = (np.searchsorted(right[:, -1], left[:, -1], side=side) for side in ("left", "right"))
        ends = np.cumsum(last - first)
        kinds = [KIND_BY_LETTER[letter] for letter in metapath.letters]
        labels = {
            "instance": [snapshot.ids[kind] for kind in kinds],
            "names": [pd.Index(snapshot.names[kind], dtype="str") for kind in kinds],
        }
        for at in range(0, total := snapshot.instance_count(metapath), _ROWS_AT_ONCE):
            numbers = np.arange(at, min(at + _ROWS_AT_ONCE, total))
            start = np.searchsorted(ends, numbers, side="right")
            nodes = np.hstack([left[start], right[last[start] - ends[start] + numbers][:, -2::-1]])
            text = {}
            for name, by_position in labels.items():
                text[name] = by_position[0][nodes[:, 0]]
                for position in range(1, len(kinds)):
                    text[name] = text[name] + " > " + by_position[position][nodes[:, position]]
            yield pd.DataFrame({"metapath": str(metapath), **text})
