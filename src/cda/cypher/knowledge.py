"""What the graph holds, as far as `predict` and `status` need it."""

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.schema import HUMAN, Kind


def read_findings(transaction: Transaction) -> pd.DataFrame:
    """One row for each human pair that is associated, or was tested and is not."""
    found = transaction.frame(statement("knowledge.findings"), species=HUMAN)
    return found.astype(dict.fromkeys(("negative", "unpublished", "called_by_gene"), bool)).sort_values(
        ["circrna", "disease", "negative"]
    )


def read_circrnas(transaction: Transaction, ids: list[str]) -> pd.DataFrame:
    """What the bench needs, by ID, for those that are nodes."""
    found = transaction.frame(statement("knowledge.circrnas"), rows=ids)
    return found.astype(dict.fromkeys(found, "str") | {"length": "int64"}).set_index("id").rename_axis(None)


def read_subclasses(transaction: Transaction) -> list[tuple[str, str]]:
    found = transaction.columns(statement("knowledge.subclasses"))
    return list(zip(found["child"], found["parent"], strict=True))


def read_aliases(transaction: Transaction, kind: Kind, ids: list[str]) -> dict[str, list[str]]:
    found = transaction.columns(statement("knowledge.aliases", label=kind.label), rows=ids)
    return dict(zip(found["id"], found["aliases"], strict=True))


def count_nodes(transaction: Transaction, label: str) -> int:
    return transaction.rows(statement("meta.count_nodes", label=label))[0]["count"]


def count_edges(transaction: Transaction, start: Kind, type_: str, end: Kind) -> int:
    return transaction.rows(statement("meta.count_edges", start=start.label, type=type_, end=end.label))[0][
        "count"
    ]
