"""The tables of `identity.answers`, which each write stores so that a read need not derive them."""

from collections.abc import Mapping

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.sources import list_sources
from cda.cypher.statements import statement
from cda.cypher.sync import release_nodes
from cda.parquet import from_parquet, to_parquet


def store_answers(transaction: Transaction, tables: Mapping[str, pd.DataFrame]) -> None:
    """With no source left, there is nothing to answer."""
    if list_sources(transaction).empty:
        release_nodes(transaction, "CdaTable", ["answers"], tables, cleared=tables)
    else:
        packed = {name: to_parquet(table) for name, table in tables.items()}
        transaction.run(statement("sources.write_answers"), tables=packed)


def read_answers(transaction: Transaction, name: str) -> pd.DataFrame | None:
    rows = transaction.rows(statement("sources.read_answers"), name=name)
    return from_parquet(rows[0]["data"], arrow_lists=True) if rows and rows[0]["data"] else None
