"""What the graph holds, as far as `predict` and `status` need it."""

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.schema import Kind


def read_circrnas(transaction: Transaction, ids: list[str]) -> pd.DataFrame:
    """What the bench needs, by ID, for those that are nodes."""
    found = transaction.frame(statement("knowledge.circrnas"), rows=ids)
    return found.astype(dict.fromkeys(found, "str") | {"length": "int64"}).set_index("id").rename_axis(None)


def read_aliases(transaction: Transaction, kind: Kind, ids: list[str]) -> dict[str, list[str]]:
    found = transaction.columns(statement("knowledge.aliases", label=kind.label), rows=ids)
    return dict(zip(found["id"], found["aliases"], strict=True))


def count_nodes(transaction: Transaction, label: str) -> int:
    return transaction.columns(statement("meta.count_nodes", label=label))["count"]


def count_edges(transaction: Transaction, start: Kind, type_: str, end: Kind) -> int:
    query = statement("meta.count_edges", start=start.label, type=type_, end=end.label)
    return transaction.columns(query)["count"]
