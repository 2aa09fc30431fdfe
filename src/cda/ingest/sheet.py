"""One table while it is read: its cells by role, and the fate of each row."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

# Role -> the places of its columns, best first.
Binding = Mapping[str, Sequence[int]]

_MISSING = "(?i)n/?a|n[.]a[.]?|#n/a|none|null|nan|-+|[\u2013\u2014./?]|#(ref|value|div/0|name|num)[!?]"


@dataclass(frozen=True)
class Options:
    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    species: tuple[str, ...] = ("human",)  # empty for all
    build: str = ""


class Sheet:
    """A layout rejects or filters rows, then builds its tables from those that are kept."""

    def __init__(self, cells: pd.DataFrame, headers: Sequence[str], roles: Binding, options: Options) -> None:
        self.cells, self.headers, self.roles, self.options = cells, list(headers), dict(roles), options
        self.kept = np.ones(len(cells), bool)
        self.reasons: dict[int, str] = {}  # of the rejected rows, by row number
        self.filtered: Counter[str] = Counter()
        self.notes: list[str] = []
        self.name = ""  # in its workbook
        self.credit = ""  # where the layout alone does not tell whose data it is
        self._columns: dict[int, pd.Series] = {}

    @classmethod
    def of_records(cls, records: pd.DataFrame, options: Options) -> "Sheet":
        """Records whose columns are named after their roles."""
        roles = {role: [place] for place, role in enumerate(records.columns)}
        return cls(records.set_axis(range(len(roles)), axis=1), list(roles), roles, options)

    def column(self, place: int) -> pd.Series:
        """The column with "" for N/A and the like."""
        if place not in self._columns:
            cells = self.cells[place]
            self._columns[place] = cells.mask(cells.str.fullmatch(_MISSING), "")
        return self._columns[place]

    def columns(self, role: str) -> list[pd.Series]:
        return [self.column(place) for place in self.roles.get(role, ())]

    def raw(self, role: str) -> pd.Series:
        return self.cells[self.roles[role][0]] if role in self.roles else self.blank()

    def __getitem__(self, role: str) -> pd.Series:
        """The role's best column, or the next where that is blank."""
        best, *others = self.columns(role) or [self.blank()]
        for other in others:
            best = best.mask(best == "", other)
        return best

    def blank(self) -> pd.Series:
        return pd.Series("", index=self.cells.index, dtype="str")

    def spare(self) -> list[int]:
        """The places of the columns that have no role."""
        used = {place for places in self.roles.values() for place in places}
        return [place for place in range(len(self.headers)) if place not in used]

    def _drop(self, rows: pd.Series | np.ndarray) -> np.ndarray:
        dropped = np.asarray(rows, bool) & self.kept
        self.kept &= ~dropped
        return dropped

    def reject(self, rows: pd.Series | np.ndarray, reason: str, values: pd.Series | None = None) -> None:
        """Refuse rows that are wrong. `{}` in the reason stands for the row's entry in `values`."""
        if (dropped := self._drop(rows)).any():
            for row, value in (self.blank() if values is None else values)[dropped].items():
                self.reasons[row] = reason.replace("{}", f"'{value[:60]}'")

    def filter(self, rows: pd.Series | np.ndarray, reason: str | pd.Series) -> None:
        """Leave out rows that are sound but not wanted."""
        if (dropped := self._drop(rows)).any():
            self.filtered.update({reason: int(dropped.sum())} if isinstance(reason, str) else reason[dropped])

    def require(self, role: str, pattern: str, what: str, *, optional: bool = False) -> pd.Series:
        """The role's cells, after rejecting the rows where they do not fit the pattern."""
        cells = self[role]
        if not optional:
            self.reject(cells == "", f"no {what.split(' ', 1)[1]}")
        self.reject((cells != "") & ~cells.str.fullmatch(pattern), f"{{}} is not {what}", cells)
        return cells

    def table(self, **columns: object) -> pd.DataFrame:
        """The kept rows of these columns, indexed by row number. Call it after every check."""
        return pd.DataFrame(columns, index=self.cells.index)[self.kept]


def join(columns: Sequence[pd.Series], separator: str) -> pd.Series:
    """Each row's cells that are not blank."""
    joined, *others = columns
    for other in others:
        joined = (joined + separator + other).where((joined != "") & (other != ""), joined + other)
    return joined
