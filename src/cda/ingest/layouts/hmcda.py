"""The graph of the HMCDA paper as its authors numbered it: four edge lists, with names in a workbook."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from cda.errors import InputError
from cda.ingest.files import open_file
from cda.ingest.grid import split_text
from cda.ingest.layout import Headerless, Layout, Tables
from cda.ingest.sheet import Options, Sheet
from cda.ingest.workbook import split_workbook
from cda.schema import HUMAN
from cda.tables import EVIDENCE

NAME = "hmcda"
_WORKBOOK = "data.xlsx"
_NAME_SHEETS = {"circrna": "circRNA", "mirna": "miRNA", "disease": "Disease", "related_disease": "Disease"}
_EDGE_FILES = {
    "circrna_disease.dat": ("circrna", "disease"),
    "circrna_mirna.dat": ("circrna", "mirna"),
    "mirna_disease.dat": ("mirna", "disease"),
    "disease_disease.dat": ("disease", "related_disease"),
}
# It is never recognised, only asked for.
LAYOUT = Layout(NAME, lambda sheet: {}, credit="HMCDA, Liang et al. 2023")


def is_folder(path: Path) -> bool:
    return (path / "circrna_disease.dat").is_file()


def edge_lists(folder: Path, options: Options) -> Iterator[tuple[str, Layout, Sheet]]:
    if missing := [name for name in (_WORKBOOK, *_EDGE_FILES) if not (folder / name).is_file()]:
        raise InputError(f"--as {NAME} takes the authors' folder, and this one lacks {', '.join(missing)}.")
    names = {
        grid.sheet: grid.cells.drop_duplicates(0).set_index(0)[1]
        for grid in split_workbook(open_file(folder / _WORKBOOK).data)
        if grid.cells.shape[1] > 1
    }
    if missing := [sheet for sheet in _NAME_SHEETS.values() if sheet not in names]:
        raise InputError(f"{_WORKBOOK} has no sheet {missing[0]} of numbers and names.")
    for file, roles in _EDGE_FILES.items():
        layout = Headerless(NAME, partial(_edges, names), dict.fromkeys(roles, r"\d+"), credit=LAYOUT.credit)
        if (sheet := layout.find(split_text(open_file(folder / file).text), options, force=True)) is not None:
            yield file, layout, sheet


def unread(folder: Path) -> dict[str, str]:
    """A note for each file of the folder that gives no rows."""
    others = [path.name for path in sorted(folder.iterdir()) if path.name not in _EDGE_FILES]
    return dict.fromkeys(others, "skipped: not one of the authors' edge lists") | {
        _WORKBOOK: "names taken from the sheets circRNA, miRNA and Disease; other sheets skipped"
    }


def _edges(names: dict[str, pd.Series], sheet: Sheet) -> Tables:
    ends = {}
    for role in sheet.roles:
        numbers = sheet[role]
        name = numbers.map(names[_NAME_SHEETS[role]]).astype("str")
        sheet.reject(name.isna(), f"{{}} is not in the sheet {_NAME_SHEETS[role]} of {_WORKBOOK}", numbers)
        ends[role] = numbers + "\t" + name
    table = sheet.table(**ends, other="{}", organism=HUMAN, numbered=True)
    return {EVIDENCE: table.assign(row=table.index)}
