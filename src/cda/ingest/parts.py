"""One file or sheet: which layout it has, and what came of reading it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import PurePath

import pandas as pd

from cda.ingest.files import File, stem
from cda.ingest.grid import Grid, key, split_text
from cda.ingest.layout import Document, Headed, Headerless, Layout, Tables
from cda.ingest.layouts import ALL
from cda.ingest.sheet import Options, Sheet
from cda.ingest.workbook import split_workbook
from cda.tables import EVIDENCE, make_table


@dataclass(frozen=True)
class Part:
    file: str
    sheet: str = ""
    layout: str = ""
    credit: str = ""
    tables: Tables = field(default_factory=dict)
    read: int = 0
    loaded: int = 0
    rejects: pd.DataFrame | None = None
    note: str = ""

    @classmethod
    def of(cls, file: str, sheet_name: str, layout: Layout, sheet: Sheet) -> "Part":
        sheet.name = sheet_name
        tables = layout.read(sheet)
        origin = {
            EVIDENCE: {"layout": layout.name, "file": file, "sheet": sheet_name},
            "expression": {"matrix": stem(PurePath(file).name)},
        }
        tables = {
            name: make_table(name, table.assign(**origin.get(name, {})))
            for name, table in tables.items()
            if len(table)
        }
        note = "; ".join([*_filtered(sheet.filtered), *sheet.notes])
        counts = len(sheet.cells), int(sheet.kept.sum())
        return cls(
            file,
            sheet_name,
            layout.name,
            sheet.credit or layout.credit,
            tables,
            *counts,
            _rejects(file, sheet_name, sheet),
            note,
        )

    def as_copy_of(self, original: "Part") -> "Part":
        where = " ".join(filter(None, [original.file, original.sheet]))
        return replace(self, tables={}, loaded=0, note=f"filtered: the same table as {where}")

    def counts(self) -> dict[str, str | int]:
        rejected = 0 if self.rejects is None else len(self.rejects)
        return {
            "file": self.file,
            "sheet": self.sheet,
            "layout": self.layout,
            "read": self.read,
            "loaded": self.loaded,
            "filtered": self.read - self.loaded - rejected,
            "rejected": rejected,
            "note": self.note,
        }

    @property
    def cause(self) -> str:
        """Why nothing was loaded."""
        if not self.layout:
            return self.note.removeprefix("skipped: ") + "."
        if not self.read:
            return f"it has the layout {self.layout}, but no rows."
        causes = [self.note] if self.note else []
        if self.rejects is not None:
            first = self.rejects.iloc[0]
            causes.insert(0, f"{len(self.rejects):,} rejected, as row {first['row']}: {first['reason']}")
        return f"none of its {self.read:,} rows can be loaded as {self.layout} ({'; '.join(causes)})."


def read_file(file: File, options: Options) -> list[Part]:
    for layout in _allowed(options):
        if isinstance(layout, Document) and layout.fits(file):
            return [Part.of(file.name, "", layout, Sheet.of_records(layout.parse(file), options))]
    return [read_grid(file.name, grid, options) for grid in grids(file)]


def grids(file: File) -> list[Grid]:
    return list(split_workbook(file.data)) if file.is_workbook else [split_text(file.text)]


def read_grid(file: str, grid: Grid, options: Options) -> Part:
    if grid.cells.empty:
        return Part(file, grid.sheet, note="skipped: it is empty")
    tabular = [layout for layout in _allowed(options) if isinstance(layout, Headed | Headerless)]
    # A layout that was asked for is forced on the table only if none of its forms is recognised.
    for force, layout in product([False, True] if options.layout else [False], tabular):
        if (sheet := layout.find(grid, options, force)) is not None:
            return Part.of(file, grid.sheet, layout, sheet)
    return Part(file, grid.sheet, read=len(grid.cells), note=f"skipped: {_unrecognised(grid, options)}")


def _allowed(options: Options) -> list[Layout]:
    named = [layout for layout in ALL if options.layout in (None, layout.name)]
    return [layout for layout in named if isinstance(layout, Headed) or not options.columns]


def _unrecognised(grid: Grid, options: Options) -> str:
    fullest = max(grid.head.values(), key=lambda row: sum(map(bool, row)))
    shown = ", ".join([cell[:40] for cell in fullest if cell][:15])
    keys = {key(cell) for row in grid.head.values() for cell in row}
    if absent := [header for header in options.columns.values() if header and key(header) not in keys]:
        return f"it has no column '{absent[0]}', only {shown}"
    if options.layout:
        return f"its columns ({shown}) are not those of the layout {options.layout}"
    if sum(map(bool, fullest)) == 1:
        return f"it has a single column ({shown}). To rank a list of circRNAs, use cda predict --circrnas"
    return (
        f"no known layout has its columns ({shown}). It needs a header that names two of circRNA, disease, "
        "miRNA and gene; or name them with --column circrna=HEADER --column disease=HEADER"
    )


def _filtered(reasons: Counter[str]) -> list[str]:
    commonest = reasons.most_common(6)
    words = [f"{count:,} {reason}" for reason, count in commonest]
    if rest := reasons.total() - sum(count for _, count in commonest):
        words.append(f"{rest:,} others")
    return [f"filtered: {', '.join(words)}"] if words else []


def _rejects(file: str, sheet_name: str, sheet: Sheet) -> pd.DataFrame | None:
    if not sheet.reasons:
        return None
    rows = sorted(sheet.reasons)
    front = {"file": file, "sheet": sheet_name, "row": rows, "reason": [sheet.reasons[row] for row in rows]}
    cells = sheet.cells.loc[rows].set_axis(distinct(sheet.headers, taken=list(front)), axis=1)
    return pd.concat([pd.DataFrame(front, index=rows), cells], axis=1)


def distinct(headers: list[str], taken: list[str]) -> list[str]:
    """The headers, with the column's number after any that is already in use."""
    seen, names = set(taken), []
    for place, header in enumerate(headers, 1):
        names.append(f"{header} ({place})" if header in seen else header)
        seen.add(header)
    return names
