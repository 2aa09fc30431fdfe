"""What the cells of evidence rows name. Each distinct cell is read once."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cda.columns import records
from cda.identity.store import Store
from cda.schema import HUMAN
from cda.tables import EVIDENCE

ALIAS = "your alias table"
AS_WRITTEN = "name in the evidence"
AMBIGUOUS = "ambiguous"


class Match(NamedTuple):
    id: str
    matched_by: str


UNKNOWN = Match("", "")


def ambiguous(ids: Iterable[str]) -> str:
    listed = sorted(ids)
    more = f" and {len(listed) - 4} more" if len(listed) > 4 else ""
    return f"{AMBIGUOUS}: {', '.join(listed[:4])}{more}"


class Mention(NamedTuple):
    """One name in a cell. With no ID, it is text that could not be used."""

    written: str
    id: str = ""
    matched_by: str = ""
    plain_id: str = ""  # the ID that the name would have with no other table loaded
    species: str = HUMAN


class Cells:
    """The distinct values of some evidence columns, over the rows that fill any of the first `filled`."""

    def __init__(self, store: Store, *columns: str, filled: int = 1, numbered: bool = False) -> None:
        frame = store.get(EVIDENCE, *columns, "numbered")
        wanted = np.any([frame[column] != "" for column in columns[:filled]], axis=0)
        frame = frame.loc[wanted & (frame["numbered"] == numbered), list(columns)]
        self._rows = frame.index.to_numpy()
        self._codes = frame.groupby(list(columns), sort=False).ngroup().to_numpy()
        _, first, counts = np.unique(self._codes, return_index=True, return_counts=True)
        self.distinct: list[tuple[Any, ...]] = list(records(frame.iloc[first]))
        self.counts: list[int] = counts.tolist()

    def used_by(self, rows: np.ndarray) -> set[int]:
        """The distinct values of the rows in a mask."""
        return set(np.unique(self._codes[rows[self._rows]]).tolist())

    def spread(self, found: Sequence[Sequence[Mention]]) -> pd.DataFrame:
        """From the mentions of each distinct value to one line per evidence `row` and mention."""
        flat = pd.DataFrame([each for cell in found for each in cell], columns=Mention._fields, dtype="str")
        sizes = np.array([len(cell) for cell in found], dtype=np.int64)
        repeats = sizes[self._codes]
        shift = (np.cumsum(sizes) - sizes)[self._codes] - (np.cumsum(repeats) - repeats)
        lines = flat.take(np.arange(repeats.sum()) + np.repeat(shift, repeats))
        return lines.assign(row=np.repeat(self._rows, repeats)).reset_index(drop=True)
