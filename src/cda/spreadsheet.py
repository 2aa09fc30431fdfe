"""Tables written for people, who will open them in a spreadsheet."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# A bare sign (a strand) and a signed number are values, not formulas.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"^(?:[+\-]|[+\-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+\-]?\d+)?)$"
_NEEDS_QUOTES = r'[\t\r\n"]'


def cell_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    return "" if value is None or value is pd.NA or value != value else str(value)


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def _cells(column: pd.Series) -> pa.Array:
    if pd.api.types.is_bool_dtype(column):
        return pc.if_else(pa.array(column), _text("True"), _text("False")).fill_null("")
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column).cast(pa.large_string()).fill_null("")
    text = pa.array(
        (column.map(cell_text) if column.dtype == object else column).astype("str"), pa.large_string()
    ).fill_null("")
    if not pc.any(pc.match_substring_regex(text, f"{_FORMULA}|{_NEEDS_QUOTES}")).as_py():
        return text
    formula = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    text = pc.if_else(formula, pc.binary_join_element_wise(_text("'"), text, _text("")), text)
    quote = _text('"')
    quoted = pc.binary_join_element_wise(quote, pc.replace_substring(text, '"', '""'), quote, _text(""))
    return pc.if_else(pc.match_substring_regex(text, _NEEDS_QUOTES), quoted, text)


def to_tsv(frame: pd.DataFrame, header: bool = True) -> str:
    """Cells that a spreadsheet would run as formulas get a leading apostrophe, so they stay text.

    Arrow joins the cells: `to_csv` took ten times as long as scoring every pair.
    """
    lines = ["\t".join(_cells(pd.Series(frame.columns, dtype=object)).to_pylist())] if header else []
    if not frame.empty:
        rows = pc.binary_join_element_wise(*(_cells(column) for _, column in frame.items()), _text("\t"))
        lines += [row or '""' for row in rows.to_pylist()]  # readers skip a blank line
    return "\n".join([*lines, ""])


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    path.write_text(to_tsv(frame), encoding="utf-8", newline="")
