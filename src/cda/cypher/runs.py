"""Runs, their scorers and their predictions in the database."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.cypher.sync import delete_edges, sync_edges
from cda.parquet import from_parquet
from cda.runs import Run, Trained
from cda.schema import Kind, prediction_type
from cda.scorer import scorer_from_bytes

# Neo4j stores no maps in properties.
_AS_JSON = ("settings", "versions", "sources", "details", "former_ids")


@dataclass(frozen=True)
class RunArrays:
    scorer: bytes
    shortlist: bytes  # Parquet: the predictions as they were written back


def list_runs(transaction: Transaction) -> list[Run]:
    names = [each.name for each in fields(Run)]
    return [
        Run(
            **{name: json.loads(row["run"][name]) if name in _AS_JSON else row["run"][name] for name in names}
        )
        for row in transaction.rows(statement("runs.list"))
    ]


def store_run(transaction: Transaction, run: Run, arrays: RunArrays | None = None) -> None:
    stored = {key: json.dumps(value) if key in _AS_JSON else value for key, value in asdict(run).items()}
    transaction.run(statement("runs.store"), run=stored | {"id": run.id})
    if arrays:
        transaction.run(statement("runs.store_arrays"), id=run.id, **asdict(arrays))


def _stored(transaction: Transaction, run: Run, key: str) -> bytes:
    return transaction.rows(statement("runs.arrays"), id=run.id, key=key)[0]["data"]


def read_arrays(transaction: Transaction, run: Run) -> RunArrays:
    return RunArrays(_stored(transaction, run, "scorer"), _stored(transaction, run, "shortlist"))


def read_trained(transaction: Transaction, run: Run) -> Trained:
    return Trained(run, scorer_from_bytes(_stored(transaction, run, "scorer")))


def read_shortlist(transaction: Transaction, run: Run) -> pd.DataFrame:
    return from_parquet(_stored(transaction, run, "shortlist"))


def write_predictions(transaction: Transaction, run: Run, shortlist: pd.DataFrame) -> None:
    """Replace the model's predictions. A pair that stays keeps its relationship, and any note on it."""
    wanted = shortlist.rename(columns={"circrna": "start", "disease": "end"})
    wanted = wanted[["start", "end", "score", "rank_in_disease", "rank_in_circrna", "known"]]
    type_ = prediction_type(run.model)
    sync_edges(transaction, Kind.CIRCRNA, type_, Kind.DISEASE, wanted.assign(run=run.id, stale=False))


def review_predictions(
    transaction: Transaction, run: Run, stale: bool, published: Callable[[str], set[str]]
) -> None:
    """After the evidence changed: drop the predictions that are now known, and mark the others."""
    type_ = prediction_type(run.model)
    known = [
        [circrna, row["disease"]]
        for row in transaction.rows(statement("runs.predicted_pairs", type=type_))
        for circrna in published(row["disease"]).intersection(row["circrnas"])
    ]
    delete_edges(
        transaction, Kind.CIRCRNA, type_, Kind.DISEASE, pd.DataFrame(known, columns=["start", "end"])
    )
    transaction.run(statement("runs.mark_stale", type=type_), stale=stale)
