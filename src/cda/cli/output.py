"""Rows on standard output: an aligned table for people, TSV or JSON for programs."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from cda.cli.common import Format
from cda.progress import log
from cda.spreadsheet import cell_text, to_tsv

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")  # in a name, these could steer the terminal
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
        cells = (column.to_numpy(dtype=object, na_value=None).tolist() for _, column in frame.items())
        records = [dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True)]
        if records:
            yield before + json.dumps(records, ensure_ascii=False, default=str)[1:-1]
            before = ",\n"
    yield "[]\n" if before == "[" else "]\n"


def _shown(value: Any) -> str:
    return (
        f"{value:.4g}" if isinstance(value, float) and value == value else _CONTROL.sub(" ", cell_text(value))
    )


def _table(frames: Iterable[pd.DataFrame], brief: Sequence[str]) -> Iterator[str]:
    widths: list[int] = []
    for frame in frames:
        if frame.empty:
            continue
        shown = frame[[name for name in brief if name in frame]] if brief else frame
        header = [_shown(name) for name in shown.columns]
        columns = [[_shown(value) for value in column.tolist()] for _, column in shown.items()]
        if len(shown) == 1 and sum(len(column[0]) for column in columns) > 2 * _WIDEST_PADDING and not brief:
            width = max(map(len, header))
            yield "".join(
                f"{name:<{width}}  {column[0]}\n" for name, column in zip(header, columns, strict=True)
            )
            widths = [width]
            continue
        lines: list[Sequence[str]] = list(zip(*columns, strict=True))
        needed = [
            min(max(len(name), *map(len, column)), _WIDEST_PADDING)
            for name, column in zip(header, columns, strict=True)
        ]
        if not widths:
            lines = [header, ["-" * width for width in needed], *lines]
        widths = list(map(max, zip(needed, widths or needed, strict=True)))
        sides = [">" if pd.api.types.is_numeric_dtype(dtype) else "<" for dtype in shown.dtypes]
        pattern = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
        yield "".join(pattern.format(*line).rstrip() + "\n" for line in lines)
    if not widths:
        log.info("No rows.")
