"""The lists that a user brings to be ranked or resolved. No row of them is dropped."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from cda.errors import InputError
from cda.ingest import cells, files
from cda.ingest.evidence import role_cells
from cda.ingest.grid import Grid
from cda.ingest.layout import Headed, below_header, with_row_names
from cda.ingest.layouts import callers, own
from cda.ingest.parts import distinct, grids
from cda.ingest.sheet import Options, Sheet
from cda.progress import log
from cda.tables import CIRCRNA_ROLES

_HEADED = Headed(
    "candidates",
    lambda sheet: {},
    {**own.CIRCRNA_COLUMNS, "circrna": f"{own.CIRCRNA_COLUMNS['circrna']} probe(id|name)?"},
    ["circrna", "position", "chrom start end"],
)
_PLAIN_HEADER = r"(?i)(ids?|names?|candidates?|inputs?|x|features?|targets?|rna|symbol)"
_NAME = re.compile(cells.CIRCRNA)


@dataclass(frozen=True)
class Candidates:
    rows: pd.DataFrame  # the user's own columns, as text
    names: pd.DataFrame  # `CIRCRNA_ROLES` for each of those rows


def read_candidates(path: str | PathLike[str]) -> Candidates:
    """Read a list of names, a caller's output or a table with a column of circRNAs."""
    with files.blamed_on(str(path)):
        found, skipped = [], []
        for file in files.unpack(Path(path))[0]:
            for grid in grids(file):
                sheet = None if grid.cells.empty else _find(grid)
                if sheet is not None and len(sheet.cells):
                    found.append((grid.sheet or file.name, sheet))
                elif not grid.cells.empty:
                    skipped.append(grid.sheet or file.name)
        if not found:
            raise InputError("no circRNAs were found in it. List one a line, or head their column 'circRNA'.")
    for name in skipped:
        log.warning("Skipped %s: no circRNAs were found in it.", name)
    parts = [_candidates(sheet, name if len(found) > 1 else None) for name, sheet in found]
    return Candidates(
        pd.concat([part.rows for part in parts], ignore_index=True).fillna(""),
        pd.concat([part.names for part in parts], ignore_index=True),
    )


def read_names(path: str | PathLike[str]) -> list[str]:
    """Each line that is not blank, unchanged."""
    with files.blamed_on(str(path)):
        file = files.open_file(Path(path))
        if not file.is_text:
            raise InputError("it is not a text file. Save the names as text, one a line.")
        return [line for line in re.split(r"\r\n|\r|\n", file.text) if line.strip()]


def _find(grid: Grid) -> Sheet | None:
    options = Options()
    headed = _HEADED.find(grid, options)
    if headed is None:
        for layout in callers.HEADERLESS:
            if (sheet := layout.find(grid, options)) is not None:
                return sheet
    elif headed.cells.empty and len(grid.cells) == 1:
        return None
    place = max(grid.cells, key=lambda place: sum(_is_name(row[place]) for row in grid.head.values()))
    first = next((number for number, row in grid.head.items() if _is_name(row[place])), None)
    # A name above the supposed header shows that it is none.
    if headed is not None and len(headed.cells) and (first is None or first >= headed.cells.index[0]):
        if "circrna" not in headed.roles and first is not None and place in headed.spare():
            headed.roles["circrna"] = [place]
        return headed
    if first is None and grid.cells.shape[1] > 1:
        return None
    return _by_contents(grid, place, first, options)


def _is_name(cell: str) -> bool:
    return len(cell) < 200 and bool(_NAME.fullmatch(cell)) and _HEADED.bind([cell], Options()) is None


def _by_contents(grid: Grid, place: int, first: int | None, options: Options) -> Sheet | None:
    """The names stand in a column whose header, if it has one, says nothing."""
    above = [number for number in grid.head if first is None or number < first]
    if grid.cells.shape[1] == 1:
        headers = [number for number in above if re.fullmatch(_PLAIN_HEADER, grid.head[number][0])]
        if first is None and grid.sheet and not headers:  # a sheet of notes
            return None
    else:
        headers = [
            number
            for number in above
            if sum(map(bool, grid.head[number][1:])) > 0 and not _has_number(grid, number)
        ]
    if headers:
        header = with_row_names(grid, headers[-1])
        roles = _HEADED.bind([*header[:place], "circRNA", *header[place + 1 :]], options)
        return below_header(grid, headers[-1], header, roles or {}, options)
    names = ["circrna" if each == place else f"column {each + 1}" for each in grid.cells]
    return Sheet(grid.cells[~grid.comments], names, {"circrna": [place]}, options)


def _has_number(grid: Grid, number: int) -> bool:
    return any(re.fullmatch(r"-?[\d.]+", cell) for cell in grid.head[number])


def _candidates(sheet: Sheet, name: str | None) -> Candidates:
    data = sheet.kept | sheet.cells.index.isin(sheet.reasons)  # all but comments and repeated headers
    slipped = sorted(sheet.reasons)
    names = pd.DataFrame(role_cells(sheet)).reindex(columns=CIRCRNA_ROLES, fill_value="").astype("str")
    if slipped:
        log.warning("%d rows have more cells than the header, first row %d.", len(slipped), slipped[0])
        names.loc[slipped] = ""
    front = {} if name is None else {"sheet": name}
    rows = sheet.cells.iloc[:, : len(sheet.headers)].set_axis(distinct(sheet.headers, list(front)), axis=1)
    unused = [column for column in rows if column.startswith("column ") and (rows[column] == "").all()]
    rows = pd.concat([pd.DataFrame(front, index=rows.index), rows.drop(columns=unused)], axis=1)
    return Candidates(rows[data], names[data])
