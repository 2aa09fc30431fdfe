"""Whole-column operations that pandas does a value at a time on Arrow data."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def arrow(column: Any, type_: pa.DataType | None = None) -> pa.Array:
    """In one piece, with null for whatever is missing."""
    array = pa.array(column, type_, from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def values(column: pd.Series | pd.Index) -> list[Any]:
    """As Python objects; several times faster than `tolist` on Arrow strings."""
    return column.to_numpy().tolist()


def records(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    return zip(*(values(column) for _, column in frame.items()), strict=True)


def cells(column: pd.Series) -> list[Any]:
    """Plain Python values and lists, with None for what is missing."""
    if isinstance(column.dtype, pd.ArrowDtype):
        return arrow(column).to_pylist()
    return column.to_numpy(dtype=object, na_value=None).tolist()


def among(column: pd.Series | pd.Index, wanted: Iterable[str]) -> NDArray[np.bool_]:
    """`isin`, which on Arrow strings converts the values one by one."""
    choices = wanted if isinstance(wanted, pd.Series | pd.Index) else list(wanted)
    return np.asarray(pc.is_in(arrow(column, pa.large_string()), arrow(choices, pa.large_string())))


def lists(owners: NDArray[np.int64], items: Any, count: int) -> pd.arrays.ArrowExtensionArray:
    """For each of `count` owners, its items. `owners` is sorted."""
    bounds = np.searchsorted(owners, np.arange(count + 1))
    return pd.arrays.ArrowExtensionArray(pa.LargeListArray.from_arrays(bounds, arrow(items)))


def joined(column: pd.Series, separator: str) -> pa.Array:
    """Each cell as text, and a list as its items with the separator between."""
    array = arrow(column)
    if pa.types.is_nested(array.type):
        return pc.binary_join(array.cast(pa.large_list(pa.large_string())), text(separator)).fill_null("")
    return array.cast(pa.large_string()).fill_null("")


def text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def rows_as_text(columns: Iterable[pa.Array | str], separator: str) -> pa.Array:
    """Each row's texts, with the separator between. A plain string stands in every row."""
    parts = (text(each) if isinstance(each, str) else each for each in columns)
    return pc.binary_join_element_wise(*parts, text(separator))


def as_lines(rows: pa.Array) -> str:
    return pc.binary_join(pa.LargeListArray.from_arrays([0, len(rows)], rows), text("\n"))[0].as_py() + "\n"
