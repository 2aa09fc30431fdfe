"""Cells of text, before anything is known of what they mean."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cda.errors import InputError
from cda.ingest import limits

HEAD_ROWS = 100  # a header is looked for this far down, not counting blank rows and comments

_PADDING = " \t\r\n\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
_POSITION = re.compile(r"(?i)\b\w+:(\d{1,3}(,\d{3})+|\d+)[-|\u2013](\d{1,3}(,\d{3})+|\d+)(?!\d)(\|[-+.])?")
_DATA = re.compile(r"(?i)(^|\t)([a-z]{3}_circ(rna)?_\d+(\t|$)|chr\w+[:\t]\d{3})")
_SPACED_BED = re.compile(r"(?m)^chr\w+ +\d+ +\d+")


@dataclass
class Grid:
    cells: pd.DataFrame  # trimmed; columns count from 0, rows from 1, and blank rows are left out
    widths: pd.Series  # how many cells each row was written with
    sheet: str = ""
    delimiter: str = ""
    comments: pd.Series = field(init=False)

    def __post_init__(self) -> None:
        self.comments = self.cells[0].str.startswith("#")

    @cached_property
    def head(self) -> dict[int, list[str]]:
        """The first rows. Of a run of comments only the last is among them, since it may be the header."""
        rows = self.cells[~(self.comments & self.comments.shift(-1, fill_value=False))].head(HEAD_ROWS)
        return dict(zip(rows.index, rows.to_numpy().tolist(), strict=True))

    @cached_property
    def possible_headers(self) -> dict[int, set[str]]:
        """The `key`s of each first row that is not plainly data, where a cell may well read "circRNA"."""
        rows = {n: row for n, row in self.head.items() if not _DATA.search("\t".join(c[:50] for c in row))}
        return {number: set(map(key, row)) for number, row in rows.items()}


@lru_cache(maxsize=50_000)
def key(header: str) -> str:
    """A header without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header[:200]).lower())


def make_grid(rows: Iterable[list[str]], sheet: str = "", delimiter: str = "") -> Grid:
    """Rows may differ in length. They are packed as they come, since Python strings are large."""
    blocks: list[pa.Array] = []
    height, width, rows = 0, 1, iter(rows)
    while block := list(islice(rows, max(1, 200_000 // width) if blocks else 100)):
        height, width = height + len(block), max(width, *map(len, block))
        limits.check_extent(height, width)
        blocks.append(pa.array(block, pa.list_(pa.large_string())))
    packed = pa.chunked_array(blocks, pa.list_(pa.large_string())).combine_chunks()
    del blocks
    flat, offsets = pc.utf8_trim(packed.values, _PADDING), packed.offsets.to_numpy()
    lengths = pc.utf8_length(flat).to_numpy()
    limits.check(lengths.max(initial=0), limits.MAX_CELL_LENGTH, "characters in a cell")
    filled = np.flatnonzero(np.diff(np.concatenate([[0], np.cumsum(lengths)])[offsets]))
    starts, widths, index = offsets[filled], np.diff(offsets)[filled], pd.Index(filled + 1)
    columns = {
        place: pd.array(flat.take(pa.array(starts + place, mask=widths <= place)).fill_null(""), dtype="str")
        for place in range(width)
    }
    return Grid(pd.DataFrame(columns, index=index), pd.Series(widths, index=index), sheet, delimiter)


def split_text(text: str) -> Grid:
    delimiter = _delimiter(text)
    try:
        return make_grid(_rows(text, delimiter, csv.QUOTE_MINIMAL), delimiter=delimiter)
    except InputError:
        if delimiter != "\t":
            raise
    # Many programs write tabs with no quoting at all, so a cell may begin with a quotation mark.
    return make_grid(_rows(text, delimiter, csv.QUOTE_NONE), delimiter=delimiter)


def _rows(text: str, delimiter: str, quoting: int) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH))
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
    count = 0
    try:
        for count, row in enumerate(reader, 1):  # noqa: B007
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.past(limits.MAX_CELL_LENGTH, "characters in a cell") from error
        raise InputError(
            f"row {count + 1} opens a quotation mark that does not close at the end of a cell. "
            "Close or remove it."
        ) from error


def _delimiter(text: str) -> str:
    """The separator that most rows hold equally often; a tab for a single column."""
    # Commas and bars inside a position separate nothing.
    lines = [line for line in text[:500_000].splitlines() if line.strip() and not line.startswith("#")]
    sample = _POSITION.sub("position", "\n".join(lines[:HEAD_ROWS]))
    # Quoted cells are blanked, so a line break or separator inside one does not count.
    lines = re.sub(r'"[^"]*"', "cell", sample).split("\n")
    scores = {}
    for delimiter in "\t,;|":
        widths = [line.count(delimiter) + 1 for line in lines]
        split = [width for width in widths if width > 1]
        if delimiter == "\t" and 2 * len(split) > len(widths):
            return delimiter
        if split and len(split) >= min(2, len(widths)):
            table = widths[widths.index(split[0]) :]
            if 2 * len(split) > len(table):
                width, rows = max(Counter(split).items(), key=lambda pair: pair[::-1])
                scores[delimiter] = delimiter == "\t", len(split), rows, width
    if scores:
        return max(scores, key=scores.__getitem__)
    return " " if _SPACED_BED.search(sample) else "\t"
