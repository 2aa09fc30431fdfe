"""What only a dump, an export or a load needs of the runs."""

from collections.abc import Sequence
from dataclasses import fields

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.cypher.sync import release_nodes
from cda.runs import Run
from cda.schema import prediction_type

_TYPES = {"score": "float64", "rank_in_disease": "int64", "rank_in_circrna": "int64"}
_ARRAYS = ("scorer", "shortlist")


def read_predictions(transaction: Transaction, model: str) -> pd.DataFrame:
    """The model's relationships as they stand: under today's IDs, less those that have become known."""
    found = transaction.frame(statement("backup.predictions", type=prediction_type(model)))
    found = found.astype(dict.fromkeys(found.columns, "str") | _TYPES)
    return found.sort_values(["disease", "rank_in_disease", "circrna"], ignore_index=True)


def drop_runs(transaction: Transaction, runs: Sequence[Run]) -> None:
    ours = ["name", *(each.name for each in fields(Run))]
    release_nodes(transaction, "CdaRun", [run.id for run in runs], ours, cleared=["number"])
    release_nodes(transaction, "CdaTable", [f"run:{run.id}" for run in runs], _ARRAYS, cleared=_ARRAYS)
