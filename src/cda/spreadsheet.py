"""Tables written for people, who will open them in a spreadsheet."""

from pathlib import Path
from typing import Any

import pandas as pd

# A bare sign (a strand) and a signed number are values, not formulas.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"[+\-]|[+\-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+\-]?\d+)?"


def cell_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(cell_text, value))
    return "" if value is None or value is pd.NA or value != value else str(value)


def _as_text(cells: pd.Series) -> pd.Series:
    text = (cells.map(cell_text) if cells.dtype == object else cells).astype("str").fillna("")
    return text.mask(text.str.contains(_FORMULA) & ~text.str.fullmatch(_HARMLESS), "'" + text)


def to_tsv(frame: pd.DataFrame, header: bool = True) -> str:
    """Cells that a spreadsheet would run as formulas get a leading apostrophe, so they stay text."""
    safe = frame.copy()
    for place in range(frame.shape[1]):
        if not pd.api.types.is_numeric_dtype(column := frame.iloc[:, place]):
            safe.isetitem(place, _as_text(column))
    safe.columns = pd.Index(_as_text(pd.Series(frame.columns, dtype=object)))
    return safe.to_csv(sep="\t", index=False, header=header, lineterminator="\n")


def write_tsv(frame: pd.DataFrame, path: Path) -> None:
    path.write_text(to_tsv(frame), encoding="utf-8", newline="")
