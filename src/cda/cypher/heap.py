"""A transaction lives in Neo4j's heap. Refuse one that would not fit before spending minutes on it."""

import math
import re
from collections.abc import Collection, Iterable, Mapping

from cda.cypher.client import Transaction
from cda.cypher.failures import more_heap
from cda.cypher.statements import statement
from cda.errors import LimitError
from cda.schema import prediction_type

# Somewhat under what Neo4j 5.26 counts by the end of a commit, so that no write that would fit is refused.
_NODE_BYTES, _RELATIONSHIP_BYTES, _PREDICTION_BYTES = 3_500, 2_000, 3_200
_MARGIN = 2  # so that what is advised does fit
_TRANSACTIONS_SHARE = 0.7  # of the heap, by Neo4j's default
_ALWAYS_FITS = 100e6
_LIMITS = [
    "dbms.memory.transaction.total.max",
    "db.memory.transaction.total.max",
    "db.memory.transaction.max",
]
_SIZE = re.compile(r"([0-9.,]+)([KMGT]?)i?B")


def _room(transaction: Transaction, needed: float) -> float:
    """The bytes that a transaction may take. A limit of 0 is none, and one that is hidden from us unknown."""
    found = transaction.rows(statement("meta.settings"), names=_LIMITS) if needed > _ALWAYS_FITS else []
    sizes = filter(None, (_SIZE.fullmatch(row["value"] or "") for row in found))
    limits = (float(size[1].replace(",", ".")) * 1024 ** " KMGT".index(size[2] or " ") for size in sizes)
    return min(filter(None, limits), default=math.inf)


def _too_large(job: str, needed: float, room: float, advice: str) -> LimitError:
    heap = math.ceil(_MARGIN * needed / _TRANSACTIONS_SHARE / 2**30)
    return LimitError(
        f"{job} needs at least {needed / 1e9:.1f} GB of Neo4j's heap, and it allows a transaction "
        f"{room / 1e9:.1f} GB. Nothing was changed. {advice} {more_heap(f'set CDA_HEAP={heap}g')}"
    )


def _stored_edges(transaction: Transaction, types: Iterable[str]) -> int:
    return sum(transaction.columns(statement("meta.all_edges", type=each))["count"] for each in set(types))


def require_heap_for_graph(
    transaction: Transaction, nodes: Mapping[str, int], relationships: Iterable[tuple[str, int]]
) -> None:
    """The counts, by label and by type, are those of the graph that should be."""
    types, counts = zip(*relationships, strict=True)
    needed = _NODE_BYTES * sum(nodes.values()) + _RELATIONSHIP_BYTES * sum(counts)
    if needed <= (room := _room(transaction, needed)):
        return
    stored = sum(transaction.columns(statement("meta.all_nodes", label=each))["count"] for each in nodes)
    needed -= _NODE_BYTES * stored + _RELATIONSHIP_BYTES * _stored_edges(transaction, types)
    if needed > room:
        parts = math.ceil(_MARGIN * needed / room)
        raise _too_large("This load", needed, room, f"Ingest the rows in {parts} parts, a command for each.")


def require_heap_for_predictions(
    transaction: Transaction, models: Collection[str], circrnas: int, diseases: int, top: int
) -> None:
    """Each circRNA gets about `top` predictions from each model, and so does each disease."""
    needed = _PREDICTION_BYTES * len(models) * min(top * max(circrnas, diseases), circrnas * diseases)
    if needed <= (room := _room(transaction, needed)):
        return
    needed -= _PREDICTION_BYTES * _stored_edges(transaction, map(prediction_type, models))
    if needed > room:
        fitting = int(room / (_MARGIN * _PREDICTION_BYTES * len(models) * (circrnas + diseases)))
        advice = f"--top {fitting} would fit." if fitting else "Train one model at a time, with --top 1."
        raise _too_large("Writing the predictions", needed, room, advice)
