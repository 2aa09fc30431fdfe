"""Tables as compressed bytes, for the database and for dumps."""

import io
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
from pyarrow import parquet


def to_parquet(frame: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    parquet.write_table(table, buffer, compression="zstd")
    return buffer.getvalue()


def from_parquet(
    data: bytes, columns: Sequence[str] | None = None, *, arrow_lists: bool = False
) -> pd.DataFrame:
    """A list is a NumPy array, unless `arrow_lists` is set."""

    def dtype(type_: pa.DataType) -> pd.ArrowDtype | None:
        return pd.ArrowDtype(type_) if arrow_lists and pa.types.is_nested(type_) else None

    return parquet.ParquetFile(pa.BufferReader(data)).read(columns).to_pandas(types_mapper=dtype)
