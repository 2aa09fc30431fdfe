"""The three ways to declare a layout, and how each is recognised."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd

from cda.errors import InputError
from cda.ingest.files import File
from cda.ingest.grid import Grid, key
from cda.ingest.sheet import Binding, Options, Sheet

Tables = dict[str, pd.DataFrame]

NUMBER = "[-+]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?"
MOSTLY = 0.7  # the share of rows that must look right for a layout to be recognised by its cells


@dataclass(frozen=True)
class Layout:
    name: str
    read: Callable[[Sheet], Tables]
    credit: str = field(default="", kw_only=True)


@dataclass(frozen=True)
class Document(Layout):
    """A format that is not a table. `parse` makes records of it, one column per role."""

    parse: Callable[[File], pd.DataFrame]
    begins: str  # a pattern for the start of the file

    def fits(self, file: File) -> bool:
        start = file.text[:20_000] if file.is_text else file.data[:100].decode("latin-1")
        return re.match(self.begins, start) is not None


@dataclass(frozen=True)
class Headerless(Layout):
    """A table known by its cells: the role and pattern of each column, in order."""

    shape: Mapping[str, str]
    open_ended: bool = False  # any further columns are allowed

    def find(self, grid: Grid, options: Options, force: bool = False) -> Sheet | None:
        used = [place for place in grid.cells if any(row[place] for row in grid.head.values())]
        if len(used) < min(2, len(self.shape)):
            return None
        left = used[0]
        rows = {number: row[left:] for number, row in grid.head.items() if not grid.comments[number]}
        fitting = [number for number, row in rows.items() if self._fits(row)]
        first = fitting[0] if fitting else 0
        titles = [number for number, row in rows.items() if number < first and _is_title(row)]
        if not force and (
            len(fitting) <= MOSTLY * (len(rows) - len(titles)) or len(titles) > 5 + len(fitting)
        ):
            return None
        width = max(len(self.shape), grid.cells.shape[1] - left)
        cells = grid.cells.reindex(columns=range(left, left + width), fill_value="")[~grid.comments]
        headers = [*self.shape, *(f"column {place + 1}" for place in range(len(self.shape), width))]
        roles = {role: [place] for place, role in enumerate(self.shape)}
        sheet = Sheet(cells.set_axis(range(width), axis=1), headers, roles, options)
        sheet.filter(cells.index.isin(titles), "above the table")
        if not self.open_ended:
            surplus = (sheet.cells.iloc[:, len(self.shape) :] != "").any(axis=1)
            sheet.reject(surplus, f"more than {len(self.shape)} cells")
        return sheet

    def _fits(self, row: list[str]) -> bool:
        cells = row + [""] * (len(self.shape) - len(row))
        return (self.open_ended or not any(row[len(self.shape) :])) and all(
            re.fullmatch(pattern, cell[:300], re.I | re.S)
            for pattern, cell in zip(self.shape.values(), cells, strict=False)
        )


@dataclass(frozen=True)
class Headed(Layout):
    """A table known by its header, which may stand below a title."""

    # Role -> patterns for the `key` of its header, best first, with spaces between. A header takes the first
    # role that it fits.
    columns: Mapping[str, str]
    needs: Sequence[str]  # the roles that must be there, with spaces between; any one entry will do
    marks: str = ""  # patterns for headers that tell this layout from others with the same roles
    accepts: Callable[[Sheet], bool] = lambda sheet: True

    def find(self, grid: Grid, options: Options, force: bool = False) -> Sheet | None:
        if not set(options.columns) <= self.columns.keys():
            return None
        found = {}
        patterns = [*self.columns.values(), *(re.escape(key(header)) for header in options.columns.values())]
        any_header = re.compile("|".join(" ".join(patterns).split())).fullmatch
        for number, keys in grid.possible_headers.items():
            if not any(map(any_header, keys)):
                continue
            header = with_row_names(grid, number)
            if (roles := self.bind(header, options, force)) is not None:
                found[number] = header, roles
        if not found:
            return None
        # A title or a row of group headings may name a role or two as well.
        number = max(
            found, key=lambda number: sum(bool(found[number][0][p[0]]) for p in found[number][1].values())
        )
        sheet = below_header(grid, number, *found[number], options)
        return sheet if force or self.accepts(sheet) else None

    def bind(self, header: Sequence[str], options: Options, force: bool = False) -> Binding | None:
        keys = [key(cell) for cell in header]
        marks = [] if force else self.marks.split()
        if not any(keys) or not all(any(_fits(mark, each) for each in keys) for mark in marks):
            return None
        roles: dict[str, list[int]] = {}
        for role, wanted in options.columns.items():
            if wanted:
                places = [place for place, cell in enumerate(header) if cell == wanted]
                roles[role] = places or [p for p, each in enumerate(keys) if each and each == key(wanted)]
        if not all(roles.values()):
            return None
        free = set(range(len(keys))) - {place for places in roles.values() for place in places}
        for role, patterns in self.columns.items():
            if role not in options.columns:
                ranks = {p: rank for p in sorted(free) if (rank := _rank(patterns, keys[p])) is not None}
                if ranks:
                    roles[role] = sorted(ranks, key=ranks.__getitem__)
                    free -= ranks.keys()
        return roles if any(roles.keys() >= set(need.split()) for need in self.needs) else None


def _is_title(row: list[str]) -> bool:
    """A title or an unknown header, as against a first row of data that has a fault."""
    cells = [cell for cell in row if cell]
    if len(cells) == 1:
        return not re.fullmatch(r"\S*(?i:circ)(?!RNAs?$)\S+|\S*\d{3}\S*", cells[0][:300])
    return not re.search(r"\d{3}|-\d", " ".join(cells))


def _fits(pattern: str, header_key: str) -> bool:
    return _rank(pattern, header_key) is not None


@lru_cache(maxsize=200_000)
def _rank(patterns: str, header_key: str) -> int | None:
    return next((rank for rank, each in enumerate(patterns.split()) if re.fullmatch(each, header_key)), None)


def with_row_names(grid: Grid, number: int) -> list[str]:
    """R writes no header over its row names, so every other header stands one cell too far left."""
    row = grid.head[number]
    if row[-1] or number != next(iter(grid.head)):
        return row
    widths = grid.widths.loc[number:].to_numpy()
    if len(widths) < 2 or (widths[1:] != widths[0] + 1).any():
        return row
    body = [cells for each, cells in grid.head.items() if each > number]
    counted = all(cells[0].isdigit() for cells in body)
    if any(cells[-1] for cells in body) and (
        counted or all(re.fullmatch(f"{NUMBER}|NA", cell) for cells in body for cell in cells[1:])
    ):
        return ["", *row[:-1]]
    return row


def below_header(grid: Grid, number: int, header: list[str], roles: Binding, options: Options) -> Sheet:
    """The rows under the header, less those whose cells cannot be trusted to stand in the right columns."""
    cells, widths = grid.cells.loc[number + 1 :], grid.widths.loc[number + 1 :]
    sheet = Sheet(cells, [cell or f"column {place + 1}" for place, cell in enumerate(header)], roles, options)
    if number != grid.cells.index[0]:
        sheet.notes.append(f"header in row {number}")
    named = [place for place, cell in enumerate(header) if cell]
    sheet.filter(
        (cells[named[0]] == header[named[0]]) & (cells[named[-1]] == header[named[-1]]), "repeated header"
    )
    # A first cell such as "#12" numbers its row.
    sheet.filter(grid.comments.loc[number + 1 :] & ~cells[0].str.fullmatch(r"#\s?\d+|#N/A"), "comment")
    if grid.delimiter and len(cells):
        longer = widths > grid.widths[number]
        surplus = (cells.iloc[:, named[-1] + 1 :] != "").any(axis=1)
        if grid.delimiter == ",":  # a comma inside a cell pushes even a blank last cell out
            surplus |= widths > widths.mode().iloc[0]
        sheet.reject(longer & surplus, "more cells than the header; quote any cell that holds the separator")
        _check_quotes(sheet, grid.delimiter, len(named))
    return sheet


def _check_quotes(sheet: Sheet, delimiter: str, width: int) -> None:
    """Two stray quotation marks make one cell of the rows between them, with a row's separators per line."""
    # In prose, a comma is followed by a space.
    separator = ",(?! )" if delimiter == "," else re.escape(delimiter)
    for _, cells in sheet.cells.items():
        for row, cell in cells[cells.str.contains("\n", regex=False)].items():
            if len(re.findall(separator, cell)) >= max(1, width - 1) * cell.count("\n"):
                raise InputError(
                    f"a quotation mark in row {row} makes one cell of several rows. Close or remove it."
                )
