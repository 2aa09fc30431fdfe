"""The tables without a lab's unpublished rows, for whatever leaves the lab."""

from collections.abc import Sequence

import pandas as pd

from cda.tables import EVIDENCE, Tables


class PublishedTables:
    """`Identity(PublishedTables(tables))` knows no edge, node or spelling that only such rows support."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def get(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        rows = self._tables.get(name, columns)
        if name != EVIDENCE:
            return rows
        unpublished = self._tables.get(EVIDENCE, ["unpublished"])["unpublished"].to_numpy()
        return rows[~unpublished].reset_index(drop=True)
