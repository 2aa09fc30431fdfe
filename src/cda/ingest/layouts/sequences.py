"""Sequences of circRNAs and miRNAs."""

import io
import zlib

import numpy as np
import pandas as pd

from cda.errors import InputError
from cda.ingest import cells, limits
from cda.ingest.files import File
from cda.ingest.layout import Document, Headed, Tables
from cda.ingest.sheet import Sheet
from cda.schema import Kind

_MATLAB_HEADER_BYTES = 128
_MATLAB_COMPRESSED = 15


def sequence_cells(sheet: Sheet, *, optional: bool = False) -> pd.Series:
    return sheet.require("sequence", "(?i)[ACGTUNRYKMSWBDHV]+", "a sequence", optional=optional).str.upper()


def _sequences(sheet: Sheet, from_literature: bool = False) -> Tables:
    name, sequence = sheet.require("name", ".+", "a name"), sequence_cells(sheet)
    is_mirna = name.str.fullmatch(cells.MIRNA) | sheet["title"].str.contains(r"\bMI(?:MAT)?\d{7}\b")
    kind = np.where(is_mirna, Kind.MIRNA.value, Kind.CIRCRNA.value)
    table = sheet.table(kind=kind, name=name, sequence=sequence, from_literature=from_literature)
    return {"sequences": table.drop_duplicates()}


def _parse_fasta(file: File) -> pd.DataFrame:
    rows, line = {}, 1
    before, *records = ("\n" + file.text.replace("\r\n", "\n").replace("\r", "\n")).split("\n>")
    line += before.count("\n")
    for record in records:
        title, _, letters = record.partition("\n")
        # circBase writes ID|position|transcript|gene.
        name = (title.split() or [""])[0]
        rows[line] = (
            name if ":" in name.partition("|")[0] else name.partition("|")[0],
            title,
            "".join(letters.split()),
        )
        line += record.count("\n") + 1
    return pd.DataFrame(
        list(rows.values()), index=list(rows), columns=["name", "title", "sequence"], dtype="str"
    )


def _parse_matlab(file: File) -> pd.DataFrame:
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    try:
        _check_unpacked_size(file.data)
        arrays = [each for each in loadmat(io.BytesIO(file.data)).values() if isinstance(each, np.ndarray)]
    except (
        MatReadError,
        ValueError,
        TypeError,
        IndexError,
        OSError,
        NotImplementedError,
        zlib.error,
    ) as error:
        raise InputError(f"it is not a readable MATLAB 5 file ({error}). Save it as FASTA.") from error
    pairs = [row for each in arrays if each.dtype == object and each.shape[1:] == (2,) for row in each]
    if not pairs:
        raise InputError("it holds no cell array of names and sequences.")
    rows = [["".join(map(str, np.ravel(cell))).strip() for cell in pair] for pair in pairs]
    return pd.DataFrame(rows, index=range(1, len(rows) + 1), columns=["name", "sequence"], dtype="str")


def _check_unpacked_size(data: bytes) -> None:
    """A MATLAB file is a run of elements, each a type, a size and that many bytes, which may be deflated."""
    order = "little" if data[126:_MATLAB_HEADER_BYTES] == b"IM" else "big"
    at, total = _MATLAB_HEADER_BYTES, 0
    while at + 8 <= len(data):
        kind, size = (int.from_bytes(data[at + skip : at + skip + 4], order) for skip in (0, 4))  # type: ignore[arg-type]
        if kind == _MATLAB_COMPRESSED:
            inflater = zlib.decompressobj()
            for start in range(at + 8, at + 8 + size, 1 << 14):
                total += len(inflater.decompress(data[start : min(start + (1 << 14), at + 8 + size)]))
                limits.check(total, limits.MAX_UNPACKED_BYTES, "unpacked bytes")
        at += 8 + size


LAYOUTS = (
    Document("fasta", _sequences, _parse_fasta, r"\s*(?:[#;].*\s+)*>.*\s+[A-Za-z]+\s*(?:\n|\r|$)"),
    Document(
        "sequences-mat",
        lambda sheet: _sequences(sheet, from_literature=True),
        _parse_matlab,
        "MATLAB",
    ),
    Headed(
        "sequences",
        _sequences,
        {
            "name": "rnasymbol circbaseid (circrna|mirna)(id|name)? id name",
            "sequence": "(spliced)?seq(uence)?",
        },
        ["name sequence"],
        accepts=lambda sheet: not any("probe" in header.lower() for header in sheet.headers),
    ),
)
