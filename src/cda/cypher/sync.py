"""Apply the difference between the nodes and edges that are and those that should be.

Nothing is dropped and rebuilt, since a lab's own relationships and notes may hang on our nodes.
"""

from collections.abc import Collection, Iterator
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from cda.cypher.client import BATCH_ROWS, Transaction
from cda.cypher.statements import statement
from cda.progress import log
from cda.schema import Kind

DIGEST = "cda_digest"
BOOKKEEPING = ("id", DIGEST, "retired")


def _cells(column: pd.Series) -> list[Any]:
    """Plain Python values, with None for what is missing: Neo4j stores no property for it."""
    return [None if cell == "" else cell for cell in column.to_numpy(dtype=object, na_value=None).tolist()]


def with_digests(frame: pd.DataFrame) -> pd.DataFrame:
    rows = zip(*(_cells(frame[column]) for column in frame), strict=True)
    digests = b"".join([blake2b(repr(row).encode(), digest_size=8).digest() for row in rows])
    return frame.assign(**{DIGEST: np.frombuffer(digests, dtype="<i8")})


def _records(frame: pd.DataFrame, keep_missing: bool) -> list[dict[str, Any]]:
    """On an update, a missing value is sent, so that it removes the old one."""
    names = list(frame.columns)
    rows = zip(*(_cells(frame[name]) for name in names), strict=True)
    return [
        {name: cell for name, cell in zip(names, row, strict=True) if keep_missing or cell is not None}
        for row in rows
    ]


def _chunks(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (frame.iloc[at : at + BATCH_ROWS] for at in range(0, len(frame), BATCH_ROWS))


class NodeDifference:
    """One label's stored nodes against the wanted ones, given by `id` and digest."""

    def __init__(self, transaction: Transaction, label: str, wanted: pd.DataFrame) -> None:
        self._transaction, self._label = transaction, label
        stored = transaction.columns(statement("sync.node_digests", label=label))
        stored_ids = pd.Index(stored["id"], dtype=wanted["id"].dtype)
        place = stored_ids.get_indexer(wanted["id"])
        stored_digest = np.array([*stored[DIGEST], 0], dtype=np.int64)[place]
        self.new = pd.Series(place < 0, index=wanted.index)
        self.changed = ~self.new & (stored_digest != wanted[DIGEST].to_numpy())
        self.gone: list[Any] = stored_ids.delete(place[place >= 0]).tolist()

    def write(self, wanted: pd.DataFrame) -> None:
        """Create and update. `wanted` has at least the new and changed rows, with all their properties."""
        for name, chosen in (("create_nodes", self.new), ("update_nodes", self.changed)):
            query = statement(f"sync.{name}", label=self._label)
            for chunk in _chunks(wanted.loc[chosen.index[chosen]]):
                self._transaction.run(query, rows=_records(chunk, keep_missing=name == "update_nodes"))


def release_nodes(
    transaction: Transaction, label: str, ids: list[Any], ours: Collection[str], cleared: Collection[str] = ()
) -> None:
    """Delete these nodes, but keep any that a lab has added to, less the `cleared` properties."""
    query = statement("sync.release_nodes", label=label)
    done = transaction.batches(query, ids, ours=[*ours, *BOOKKEEPING], cleared=dict.fromkeys(cleared))
    if retired := sum(row["retired"] for row in done):
        log.warning(
            f"{retired} {label} nodes lost their evidence but carry your own notes or relationships, "
            "so they stay, with retired = true."
        )


def sync_nodes(transaction: Transaction, label: str, wanted: pd.DataFrame) -> None:
    wanted = with_digests(wanted)
    difference = NodeDifference(transaction, label, wanted)
    difference.write(wanted)
    release_nodes(transaction, label, difference.gone, list(wanted.columns))


def sync_edges(transaction: Transaction, start: Kind, type_: str, end: Kind, wanted: pd.DataFrame) -> None:
    """Make our edges of one type equal `wanted`: `start`, `end` and properties, one row per pair."""
    names = {"start": start.label, "type": type_, "end": end.label}
    wanted = with_digests(wanted)
    stored = transaction.columns(statement("sync.edge_digests", **names))
    digests = dict(zip(zip(stored["start"], stored["end"], strict=True), stored[DIGEST], strict=True))
    found = [
        digests.pop(pair, None) for pair in zip(wanted["start"].tolist(), wanted["end"].tolist(), strict=True)
    ]
    new = np.array([digest is None for digest in found], dtype=bool)
    changed = ~new & (
        np.array([digest or 0 for digest in found], dtype=np.int64) != wanted[DIGEST].to_numpy()
    )

    transaction.batches(statement("sync.delete_edges", **names), [list(pair) for pair in digests])
    for name, chosen in (("create_edges", new), ("update_edges", changed)):
        for chunk in _chunks(wanted[chosen]):
            properties = _records(chunk.drop(columns=["start", "end"]), keep_missing=name == "update_edges")
            rows = zip(chunk["start"].tolist(), chunk["end"].tolist(), properties, strict=True)
            transaction.run(statement(f"sync.{name}", **names), rows=[list(row) for row in rows])
