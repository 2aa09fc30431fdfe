"""Tables written for people, who will open them in a spreadsheet."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cda.columns import arrow, as_lines, cells, joined, rows_as_text, text
from cda.files import write_text

# A bare sign (a strand) and a signed number are values, not formulas.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^(?:[+\-]|[+\-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+\-]?\d+)?)$"
_NEEDS_QUOTES = r'[\t\r\n"]'


def cell_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    return "" if value is None or value is pd.NA or value != value else str(value)


def _may_need_care(texts: pa.Array) -> bool:
    """A look at the raw bytes, ten times as quick as a pattern."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    raw = data.to_pybytes() if data else b""
    firsts = np.frombuffer(raw, np.uint8)[starts[:-1][np.diff(starts) > 0]].tobytes()
    return any(each in raw for each in b'\t\r\n"') or any(each in firsts for each in b"=+-@ \f\v")


def _cells(column: pd.Series) -> pa.Array:
    if pd.api.types.is_bool_dtype(column):
        return pc.if_else(arrow(column), text("True"), text("False")).fill_null("")
    if pd.api.types.is_numeric_dtype(column):
        return joined(column, "")
    if column.dtype != "str":
        column = pd.Series(map(cell_text, cells(column)), dtype="str")
    if not _may_need_care(texts := joined(column, "")):
        return texts
    formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS)
    )
    texts = pc.if_else(formula, rows_as_text(["'", texts], ""), texts)
    quoted = rows_as_text(['"', pc.replace_substring(texts, '"', '""'), '"'], "")
    return pc.if_else(pc.match_substring_regex(texts, _NEEDS_QUOTES), quoted, texts)


def to_tsv(frame: pd.DataFrame, header: bool = True) -> str:
    """Cells that a spreadsheet would run as formulas get a leading apostrophe, so they stay text.

    Arrow joins the cells: `to_csv` took ten times as long as scoring every pair.
    """
    first = "\t".join(_cells(pd.Series(frame.columns, dtype=object)).to_pylist()) + "\n" if header else ""
    if frame.empty:
        return first
    rows = rows_as_text((_cells(column) for _, column in frame.items()), "\t")
    if frame.shape[1] == 1:  # readers skip a blank line
        rows = pc.if_else(pc.equal(rows, ""), text('""'), rows)
    return first + as_lines(rows)


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    write_text(path, to_tsv(frame))
