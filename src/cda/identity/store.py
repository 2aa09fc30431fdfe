"""The tables, each column read at most once."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from cda.columns import records
from cda.schema import Kind
from cda.tables import Tables


class Store:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._read: dict[str, dict[str, pd.Series]] = defaultdict(dict)

    def get(self, table: str, *columns: str) -> pd.DataFrame:
        held = self._read[table]
        if missing := [column for column in columns if column not in held]:
            held.update(self._tables.get(table, missing).reset_index(drop=True).items())
        return pd.DataFrame({column: held[column] for column in columns}, copy=False)

    def rows(self, table: str, *columns: str) -> Iterator[tuple[Any, ...]]:
        return records(self.get(table, *columns))

    def alias_targets(self, kind: Kind, key: Callable[[str], str]) -> dict[str, dict[str, str]]:
        """For each alias's key, the targets that users gave it, by their keys."""
        targets: dict[str, dict[str, str]] = defaultdict(dict)
        for given, alias, target in sorted(self.rows("aliases", "kind", "alias", "target")):
            if given in ("", kind) and key(alias) and key(target):
                targets[key(alias)].setdefault(key(target), target)
        return targets

    def aliases(self, kind: Kind, key: Callable[[str], str]) -> dict[str, str]:
        """Each alias's key, with the target at the end of its chain. Contradicted aliases are left out."""
        given = self.alias_targets(kind, key)
        step = {alias: next(iter(each.items())) for alias, each in given.items() if len(each) == 1}
        final = {}
        for alias in step:
            chain = [alias]
            while chain[-1] in step and step[chain[-1]][0] not in chain:
                chain.append(step[chain[-1]][0])
            if chain[-1] in step:  # a loop: all its names mean the same
                final[alias] = min(step[link] for link in chain[chain.index(step[chain[-1]][0]) :])[1]
            else:
                final[alias] = step[chain[-2]][1]
        return final


@contextmanager
def without_collection() -> Iterator[None]:
    """Making many small lists sets off the cycle collector again and again, and none of them is garbage."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
