"""Apply the difference between the nodes and edges that are and those that should be.

Nothing is dropped and rebuilt, since a lab's own relationships and notes may hang on our nodes.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.columns import cells, joined, rows_as_text
from cda.cypher.client import BATCH_ROWS, Transaction
from cda.cypher.statements import statement
from cda.progress import log
from cda.schema import Kind

DIGEST = "cda_digest"
BOOKKEEPING = ("id", DIGEST, "retired")
_ENDS = ("start", "end")


def with_digests(frame: pd.DataFrame) -> pd.DataFrame:
    rows = rows_as_text((joined(column, "\x1e") for _, column in frame.items()), "\x1f")
    digests = pd.util.hash_array(rows.to_numpy(zero_copy_only=False), categorize=False)
    return frame.assign(**{DIGEST: digests.view(np.int64)})


class Difference(NamedTuple):
    new: NDArray[np.bool_]  # of the wanted rows
    changed: NDArray[np.bool_]
    gone: pd.DataFrame  # the keys of stored rows


def _difference(stored: dict[str, list[Any]], wanted: pd.DataFrame) -> Difference:
    """`stored` has the digests, and the one or two columns that tell rows apart."""
    digests = np.array(stored.pop(DIGEST), dtype=np.int64)
    known = pd.DataFrame({name: pd.array(each, dtype=wanted[name].dtype) for name, each in stored.items()})
    keys = np.zeros(len(wanted) + len(known), dtype=np.int64)
    for name in known:
        keys = keys << 32 | pd.concat([wanted[name], known[name]]).factorize()[0]
    codes, distinct = pd.factorize(keys)
    stored_digest, is_stored = np.zeros(len(distinct), dtype=np.int64), np.zeros(len(distinct), dtype=bool)
    ours, theirs = np.split(codes, [len(wanted)])
    stored_digest[theirs], is_stored[theirs] = digests, True
    changed = is_stored[ours] & (stored_digest[ours] != wanted[DIGEST].to_numpy())
    # Codes are given in order of appearance, so the wanted rows have the first.
    return Difference(~is_stored[ours], changed, known[theirs > ours.max(initial=-1)])


def node_difference(transaction: Transaction, label: str, wanted: pd.DataFrame) -> Difference:
    """One label's stored nodes against the wanted ones, given by `id` and digest."""
    return _difference(transaction.columns(statement("sync.node_digests", label=label)), wanted)


def _write(transaction: Transaction, name: str, rows: pd.DataFrame, **identifiers: str) -> None:
    """Each column is one parameter. A null, which "" becomes, stores no property and removes an old one."""
    for at in range(0, len(rows), BATCH_ROWS):
        chunk = rows.iloc[at : at + BATCH_ROWS]
        chunk = chunk.assign(
            **{key: chunk[key].mask(chunk[key] == "") for key in chunk if chunk[key].dtype in ("str", object)}
        )
        query = statement(f"sync.{name}", **identifiers, row=[each for each in chunk if each not in _ENDS])
        transaction.run(query, **{str(key): cells(column) for key, column in chunk.items()})


def write_nodes(transaction: Transaction, label: str, wanted: pd.DataFrame, new: NDArray[np.bool_]) -> None:
    """Create the `new` ones, and update the others."""
    _write(transaction, "create_nodes", wanted[new], label=label)
    _write(transaction, "update_nodes", wanted[~new], label=label)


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


def apply_difference(transaction: Transaction, label: str, wanted: pd.DataFrame, found: Difference) -> None:
    touched = found.new | found.changed
    write_nodes(transaction, label, wanted[touched], found.new[touched])
    release_nodes(transaction, label, found.gone["id"].tolist(), list(wanted))


def sync_nodes(transaction: Transaction, label: str, wanted: pd.DataFrame) -> None:
    wanted = with_digests(wanted)
    apply_difference(transaction, label, wanted, node_difference(transaction, label, wanted))


def sync_edges(transaction: Transaction, start: Kind, type_: str, end: Kind, wanted: pd.DataFrame) -> None:
    """Make our edges of one type equal `wanted`: `start`, `end` and properties, one row per pair."""
    names = {"start": start.label, "type": type_, "end": end.label}
    wanted = with_digests(wanted.astype(dict.fromkeys(_ENDS, "str")))
    new, changed, gone = _difference(transaction.columns(statement("sync.edge_digests", **names)), wanted)
    _write(transaction, "delete_edges", gone, **names)
    _write(transaction, "create_edges", wanted[new], **names)
    _write(transaction, "update_edges", wanted[changed], **names)


def delete_edges(transaction: Transaction, start: Kind, type_: str, end: Kind, pairs: pd.DataFrame) -> None:
    _write(transaction, "delete_edges", pairs, start=start.label, type=type_, end=end.label)
