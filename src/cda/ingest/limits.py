"""What a file may hold. Each limit is well above the largest public source."""

from cda.errors import LimitError

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ARCHIVE_FILES = 1_000
MAX_CELLS = 50_000_000  # rows times columns; MimMiner's full matrix has 26 million
MAX_COLUMNS = 20_000
MAX_CELL_LENGTH = 2_000_000  # a cell may hold a spliced sequence
MAX_NAME_LENGTH = 2_000  # a longer cell of names gets its row rejected


def check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise past(limit, what)


def past(limit: int, what: str) -> LimitError:
    return LimitError(f"it is past the limit of {limit:,} {what}. Split it, or keep only what you need.")


def check_extent(rows: int, columns: int) -> None:
    check(columns, MAX_COLUMNS, "columns")
    check(rows * columns, MAX_CELLS, "cells in a table (rows times columns)")
