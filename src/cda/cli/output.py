"""Rows on standard output: an aligned table for people, TSV or JSON for programs."""

import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cda.cli.common import Format
from cda.columns import as_lines, cells, joined, rows_as_text
from cda.progress import log
from cda.spreadsheet import cell_text, to_tsv

_CONTROL = r"[\x00-\x1f\x7f-\x9f]+"  # in a name, these could steer the terminal
_WIDEST_PADDING = 60


def print_rows(rows: pd.DataFrame | Iterable[pd.DataFrame], format: Format, brief: Sequence[str]) -> None:
    """Print one frame, or a stream of them. A table shows only the `brief` columns, if any are named."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", encoding=None if format is Format.TABLE else "utf-8")
    frames = [rows] if isinstance(rows, pd.DataFrame) else rows
    if format is Format.JSON:
        pieces = _json(frames)
    elif format is Format.TSV:
        pieces = (to_tsv(frame, header=number == 0) for number, frame in enumerate(frames))
    else:
        pieces = _table(frames, brief)
    sys.stdout.writelines(pieces)
    sys.stdout.flush()


def _json(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    before = "["
    for frame in frames:
        names = [str(name) for name in frame.columns]
        rows = zip(*(cells(column) for _, column in frame.items()), strict=True)
        records = [dict(zip(names, row, strict=True)) for row in rows]
        if records:
            yield before + json.dumps(records, ensure_ascii=False, default=str)[1:-1]
            before = ",\n"
    yield "[]\n" if before == "[" else "]\n"


def _shown(column: pd.Series) -> pa.Array:
    if pd.api.types.is_integer_dtype(column):
        return joined(column, "")
    # A long list repeats most of its cells, so each distinct one is written once.
    codes = np.arange(len(column))
    if column.dtype != object:
        codes, distinct = column.factorize(use_na_sentinel=False)
        column = pd.Series(distinct)
    if column.dtype != "str":
        texts = (f"{each:.4g}" if isinstance(each, float) else cell_text(each) for each in cells(column))
        column = pd.Series(texts, dtype="str")
    return pc.replace_substring_regex(joined(column, ""), _CONTROL, " ").take(codes)


def _table(frames: Iterable[pd.DataFrame], brief: Sequence[str]) -> Iterator[str]:
    widths: list[int] = []
    for frame in frames:
        if frame.empty:
            continue
        shown = frame[[name for name in brief if name in frame]] if brief else frame
        header = _shown(pd.Series(shown.columns, dtype=object)).to_pylist()
        columns = [_shown(column) for _, column in shown.items()]
        longest = [pc.max(pc.utf8_length(column)).as_py() for column in columns]
        if len(shown) == 1 and sum(longest) > 2 * _WIDEST_PADDING and not brief:
            widths = [max(map(len, header))]
            for name, column in zip(header, columns, strict=True):
                yield f"{name:<{widths[0]}}  {column[0].as_py()}\n"
            continue
        needed = [min(max(*each), _WIDEST_PADDING) for each in zip(map(len, header), longest, strict=True)]
        if not widths:
            columns = [
                pa.concat_arrays([pa.array([name, "-" * width], column.type), column])
                for name, width, column in zip(header, needed, columns, strict=True)
            ]
        widths = list(map(max, zip(needed, widths or needed, strict=True)))
        padded = (
            (pc.utf8_lpad if pd.api.types.is_numeric_dtype(dtype) else pc.utf8_rpad)(column, width)
            for column, dtype, width in zip(columns, shown.dtypes, widths, strict=True)
        )
        yield as_lines(pc.utf8_rtrim_whitespace(rows_as_text(padded, "  ")))
    if not widths:
        log.info("No rows.")
