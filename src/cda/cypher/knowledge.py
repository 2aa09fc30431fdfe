"""What the graph holds, as far as `predict` and `status` need it."""

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.schema import HUMAN, Kind


def read_findings(transaction: Transaction) -> pd.DataFrame:
    """One row for each human pair that is associated, or was tested and is not."""
    found = transaction.frame(statement("knowledge.findings"), species=HUMAN)
    return found.astype({"negative": bool, "unpublished": bool}).sort_values(
        ["circrna", "disease", "negative"]
    )


def read_aliases(transaction: Transaction, kind: Kind, ids: list[str]) -> dict[str, list[str]]:
    found = transaction.columns(statement("knowledge.aliases", label=kind.label), rows=ids)
    return dict(zip(found["id"], found["aliases"], strict=True))


def count_nodes(transaction: Transaction, label: str) -> int:
    return transaction.rows(statement("meta.count_nodes", label=label))[0]["count"]


def count_edges(transaction: Transaction, start: Kind, type_: str, end: Kind) -> int:
    return transaction.rows(statement("meta.count_edges", start=start.label, type=type_, end=end.label))[0][
        "count"
    ]
