"""Expression matrices: a column of circRNAs and one of numbers per sample."""

import re

import numpy as np
import pandas as pd

from cda.errors import InputError
from cda.ingest import cells
from cda.ingest.evidence import role_cells
from cda.ingest.grid import key
from cda.ingest.layout import NUMBER, Headed, Tables
from cda.ingest.layouts.own import CIRCRNA_COLUMNS
from cda.ingest.sheet import Sheet

MIN_SAMPLES = 3  # two points always correlate perfectly
_NOT_A_SAMPLE = re.compile(
    r"(adj|adjusted)?[pq](val|value|adj|adjusted)?|fdr|.*foldchange.*|(log2?|abs)?fc(abs)?|basemean|lfcse|stat"
    r"|logcpm|aveexpr|t|lr|.*length|score|rank|group.*(raw|normalized)|column\d+|.*junctionreads.*"
    r"|pmid|year|exoncount|(entrez|gene)id|mean|median|total"
)


def _samples(sheet: Sheet) -> list[int]:
    places = []
    for place in sheet.spare():
        head = sheet.cells[place].head(50).tolist()
        numbers = sum(bool(re.fullmatch(NUMBER, cell)) for cell in head)
        words = sum(cell.lower() not in ("", "na", "n/a", "nan", "-") for cell in head) - numbers
        if numbers >= max(words, 1) and not _NOT_A_SAMPLE.fullmatch(key(sheet.headers[place])):
            places.append(place)
    # Arraystar's reports give each sample twice, raw and normalised.
    return [place for place in places if "normalized" in sheet.headers[place].lower()] or places


def _is_matrix(sheet: Sheet) -> bool:
    names = sheet["circrna"].head(100)
    distinct = names[names.str.fullmatch(cells.CIRCRNA)].nunique()
    return 2 * distinct > len(names) and len(_samples(sheet)) >= MIN_SAMPLES


def _expression(sheet: Sheet) -> Tables:
    places = sorted(_samples(sheet), key=lambda place: sheet.headers[place])
    if len(places) < MIN_SAMPLES:
        raise InputError(f"an expression matrix needs at least {MIN_SAMPLES} columns of numbers.")
    row = role_cells(sheet)
    alias, name = sheet["synonyms"], row["circrna"]
    circrna = name.mask(
        alias.str.fullmatch(cells.CIRCBASE_ID) & ~name.str.fullmatch(cells.CIRCBASE_ID), alias
    )
    sheet.reject(circrna == "", "no circRNA")
    sheet.filter(circrna.str.fullmatch("(?i)(grand )?total|sum|mean|average"), "with totals")
    values = np.column_stack([_numbers(sheet, place) for place in places])
    sheet.filter(np.isnan(values).all(axis=1), "with no values")
    sheet.notes.append(f"{len(places)} samples")
    samples = "\t".join(sheet.headers[place] for place in places)
    rows = pd.Series(list(values), index=sheet.cells.index, dtype=object)
    return {"expression": sheet.table(circrna=circrna, build=row["build"], samples=samples, values=rows)}


def _numbers(sheet: Sheet, place: int) -> np.ndarray:
    written = sheet.column(place)
    text = written.str.replace("\u2212", "-", regex=False)
    commas = text[text.str.contains(",", regex=False)]
    grouped = commas.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
    if len(commas) and grouped.all():
        if not text.str.contains(r"\.|,.*,").any():
            raise InputError(
                f"'{commas.iloc[0]}' in row {commas.index[0]} may have a decimal comma or a thousands "
                "separator. Save the numbers with a decimal point and no separator."
            )
        text = text.str.replace(",", "", regex=False)
    valid = text.str.fullmatch(NUMBER)
    sheet.reject(~valid & (text != ""), "{} is not a number", written)
    text = text.str.replace(",", ".", regex=False).where(valid, "nan")
    return text.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)


LAYOUTS = (
    Headed(
        "expression",
        _expression,
        {**CIRCRNA_COLUMNS, "circrna": f"{CIRCRNA_COLUMNS['circrna']} probe(id|name)? idref id name"},
        ["circrna"],
        accepts=_is_matrix,
    ),
    # R and pandas leave the corner above the row names blank.
    Headed("expression", _expression, {"circrna": "x?"}, ["circrna"], accepts=_is_matrix),
)
