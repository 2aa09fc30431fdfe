"""OMIM's phenotypes and MimMiner's similarity between them."""

import io

import numpy as np
import pandas as pd

from cda.errors import InputError
from cda.ingest import limits
from cda.ingest.files import File
from cda.ingest.layout import NUMBER, Document, Headed, Headerless, Tables
from cda.ingest.sheet import Sheet

_MIMMINER = "MimMiner, van Driel et al. 2006"
_MIM = r"(?i)(O?MIM:?)?\d{6}"
# The full matrix has 13 million pairs, nearly all at a level that its authors found uninformative.
MIN_SIMILARITY = 0.3


def _omim_ids(sheet: Sheet, role: str) -> pd.Series:
    return "OMIM:" + sheet.require(role, _MIM, "a MIM number").str.slice(-6)


def _phenotypes(sheet: Sheet) -> Tables:
    ids, genes = _omim_ids(sheet, "id"), sheet["genes"].str.replace(r"[\s,;]+", "\t", regex=True).str.strip()
    return {"phenotypes": sheet.table(id=ids, name=sheet["name"], genes=genes)}


def _neighbours(sheet: Sheet) -> Tables:
    first, second = _omim_ids(sheet, "first"), _omim_ids(sheet, "second")
    score = pd.to_numeric(sheet["score"].str.replace(",", "."), errors="coerce")
    sheet.reject(~score.between(0, 1), "{} is not a similarity from 0 to 1", sheet["score"])
    return {"phenotype_similarity": sheet.table(first=first, second=second, score=score)}


def _parse_matrix(file: File) -> pd.DataFrame:
    """Each line is a MIM number and its similarity to the number of every line."""
    limits.check_extent(file.text.count("\n"), len(file.text.lstrip().partition("\n")[0].split()))
    try:
        matrix = np.loadtxt(io.BytesIO(file.text.encode()), ndmin=2)
    except ValueError as error:
        raise InputError(f"it is not a whole MimMiner matrix ({error}). Download it again.") from error
    if matrix.shape[1] != len(matrix) + 1:
        raise InputError(
            f"it has {len(matrix):,} rows for {matrix.shape[1] - 1:,} phenotypes. Download it again."
        )
    ids = pd.Series(matrix[:, 0].astype(int)).astype("str")
    return pd.DataFrame({"id": ids, "scores": list(matrix[:, 1:])}).set_axis(ids.index + 1)


def _matrix(sheet: Sheet) -> Tables:
    ids, scores = _omim_ids(sheet, "id").array, np.stack(sheet.raw("scores").tolist())
    sheet.reject(~((scores >= 0) & (scores <= 1)).all(axis=1), "a similarity is not from 0 to 1")
    first, second = np.nonzero(np.triu(scores >= MIN_SIMILARITY, 1) & sheet.kept & sheet.kept[:, None])
    sheet.notes.append(f"similarities under {MIN_SIMILARITY} count as 0")
    pairs = {"first": ids.take(first), "second": ids.take(second), "score": scores[first, second]}
    return {"phenotype_similarity": pd.DataFrame(pairs)}


LAYOUTS = (
    Headed(
        "omim-phenotypes",
        _phenotypes,
        {"id": "mimid", "name": "name", "genes": "genelist"},
        ["id name genes"],
        credit="OMIM, Johns Hopkins University",
    ),
    Headerless("mimminer", _neighbours, {"first": _MIM, "score": NUMBER, "second": _MIM}, credit=_MIMMINER),
    Headerless("mimminer", _neighbours, {"first": _MIM, "second": _MIM, "score": NUMBER}, credit=_MIMMINER),
    Document(
        "mimminer-matrix",
        _matrix,
        _parse_matrix,
        r"\s*\d{6}[ \t]+1(\.0*)?([ \t]+[01](\.\d*)?){2}",
        credit=_MIMMINER,
    ),
)
