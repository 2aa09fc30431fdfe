"""Checksums of sources and IDs of evidence, from parsed values alone."""

from collections import Counter
from collections.abc import Mapping
from hashlib import blake2b

import numpy as np
import pandas as pd
import pyarrow as pa

from cda.columns import arrow, rows_as_text
from cda.tables import EVIDENCE, PROSE

_PLACE = ["id", "file", "sheet", "row", "matrix"]  # where a row stood, not what it says


def checksum(tables: Mapping[str, pd.DataFrame]) -> str:
    """The same for the same rows, in any order, file format and encoding."""
    digest = blake2b(digest_size=16)
    for name, table in sorted(tables.items()):
        if name == EVIDENCE:
            table = table.assign(**{column: _as_any_program_saves(table[column]) for column in PROSE})
        rows = _rows(table).sort()
        digest.update(f"{name} {len(rows)}\n".encode())
        offsets = np.frombuffer(rows.buffers()[1], np.int64)
        digest.update(memoryview(rows.buffers()[2])[offsets[0] : offsets[len(rows)]])
    return digest.hexdigest()


def evidence_ids(source: str, table: pd.DataFrame) -> np.ndarray:
    repeats: Counter[bytes] = Counter()
    prefix, digests = source.encode(errors="replace") + b"\x1e", []
    for row in _rows(table).cast(pa.large_binary()).to_pylist():
        repeats[row] += 1
        digests.append(blake2b(b"%b%b%d" % (prefix, row, repeats[row]), digest_size=8).digest())
    return np.maximum(np.frombuffer(b"".join(digests), ">u8") >> 1, 1).astype(np.int64)


def _as_any_program_saves(prose: pd.Series) -> pd.Series:
    """Older encodings lose rare characters, and each program writes dates its own way."""
    plain = (
        prose.str.replace(" ", "", regex=False)
        .str.replace("[^!->@-~\u0400-\u04ff\u3040-\u9fff\uac00-\ud7a3]+", "", regex=True)
        .str.lower()
    )
    return plain.str.replace(r'"(\d{4})[-/.]0?(\d\d?)[-/.]0?(\d\d?)"', r'"\1-\2-\3"', regex=True)


def _rows(table: pd.DataFrame) -> pa.Array:
    """Each row's values as one string."""
    columns = []
    for name, column in table.items():
        if name not in _PLACE:
            # Single precision, since a workbook and its text export differ in the last digits.
            values = (
                [each.astype("<f4").tobytes().hex() for each in column] if column.dtype == object else column
            )
            columns.append(arrow(values).cast(pa.large_string()))
    return rows_as_text([*columns, "\x1e"], "\x1f")
