"""Workbooks and data frames as grids of text."""

import datetime
import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from cda.errors import InputError
from cda.ingest import limits
from cda.ingest.files import open_zip
from cda.ingest.grid import Grid, make_grid
from cda.spreadsheet import cell_text

_OPEN_DOCUMENT = b"application/vnd.oasis"  # whose merged cells the reader cannot tell
_FILLED_CELL = re.compile(rb"""[<:]c\s[^>]*?\br=["']([A-Za-z]+)(\d{1,12})["'][^>]*(?<!/)>""")
_FAR_CELL = re.compile(rb"""r=["'](?:[A-Za-z]{2,}\d|[A-Za-z]\d{7})""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,12})<""")


def split_workbook(data: bytes) -> Iterator[Grid]:
    if data.startswith(b"PK"):
        _check_size(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=_OPEN_DOCUMENT not in data[:100])
            limits.check_extent(*(last + 1 for last in sheet.end or (0, 0)))
            rows = sheet.to_python(skip_empty_area=False)
            _fill_merged(rows, sheet.merged_cell_ranges or [])
            yield make_grid(([_text(cell) for cell in row] for row in rows), name)
    except CalamineError as error:
        raise InputError(f"it is not a readable workbook ({error}). Save it again as xlsx or TSV.") from error


def split_frame(frame: pd.DataFrame) -> Grid:
    rows = [list(frame.columns), *frame.astype(object).to_numpy().tolist()]
    return make_grid([_text(cell) for cell in row] for row in rows)


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        return f"{cell:.15g}" if cell == cell else ""  # the digits that Excel keeps; 7.0 becomes 7
    if isinstance(cell, list | tuple | np.ndarray):
        return "; ".join(filter(None, map(_text, cell)))
    if isinstance(cell, datetime.datetime):
        return cell_text(cell).removesuffix(" 00:00:00")
    return cell_text(cell)


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A cell merged down a column speaks for each of its rows."""
    for (top, left), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _check_size(data: bytes) -> None:
    """The reader fills the rectangle round a sheet's cells and copies shared text into each."""
    with open_zip(data) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    shared = b"".join(part for name, part in parts.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = np.diff(
        [0, *(end.end() for end in re.finditer(rb"</(?:\w+:)?si>", shared))], append=len(shared)
    )
    sheets = [part for part in parts.values() if b"sheetData" in part]
    # Most workbooks are seen at a glance to be within the limits, and need no count.
    for sheet in filter(_FAR_CELL.search, sheets):
        letters, bottom = set(), 0
        for cell in _FILLED_CELL.finditer(sheet):
            letters.add(cell[1])
            bottom = max(bottom, int(cell[2]))
        limits.check_extent(bottom, max(map(_column_number, letters), default=0))
    if lengths.max() * sum(sheet.count(b"v>") for sheet in sheets) // 2 > limits.MAX_UNPACKED_BYTES:
        uses = np.fromiter(
            (int(use[1]) for sheet in sheets for use in _SHARED_TEXT.finditer(sheet)), np.int64
        )
        limits.check(lengths.take(uses, mode="clip").sum(), limits.MAX_UNPACKED_BYTES, "unpacked bytes")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))
