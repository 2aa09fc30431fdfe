"""Extract the snapshot that models read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.half_paths import read_half_paths
from cda.cypher.statements import statement
from cda.graph import Edges, Evidence, Ints, Snapshot, association_scope, mask_of
from cda.schema import ASSOCIATED, HUMAN, RELATIONS, Kind, Metapath, Relation
from cda.tables import EVIDENCE, Tables


def read_snapshot(
    transaction: Transaction, tables: Tables, citations: pd.DataFrame, metapaths: Sequence[Metapath]
) -> Snapshot:
    """The human graph, in an order that does not depend on how the database stored it."""
    ids, names = {}, {}
    for kind in Kind:
        found = transaction.frame(statement("snapshot.entities", label=kind.label), species=HUMAN)
        found = found.astype("str").sort_values("id")
        ids[kind], names[kind] = pd.Index(found["id"].array), found["name"].to_numpy(dtype=object)

    rows = tables.get(EVIDENCE, ["id", "organism", "unpublished", "regulation"]).sort_values("id")
    row_ids, regulation = pd.Index(rows["id"]), rows["regulation"]
    citing, (codes, sources) = row_ids.get_indexer(citations["evidence"]), rows["source"].factorize()
    evidence = Evidence(
        sources.to_numpy(dtype=object)[codes],
        rows["unpublished"].to_numpy(dtype=bool),
        (regulation == "up").to_numpy(np.int8) - (regulation == "down").to_numpy(np.int8),
        mask_of(citing[citations["ambiguous"].to_numpy(dtype=bool)], len(rows)),
        citing,
        citations["pmid"].to_numpy(dtype=np.int64),
    )
    edges = {relation: _read_edges(transaction, relation, ids, row_ids) for relation in RELATIONS}
    scope = association_scope(ids, edges[ASSOCIATED].start, edges[ASSOCIATED].end)
    other_species = ~rows["organism"].isin(["", HUMAN]).to_numpy()
    snapshot = Snapshot(ids, names, scope, edges, evidence).without(other_species)
    halves = sorted({half for metapath in metapaths for half in (metapath.left, metapath.right)})
    half_paths = {half: read_half_paths(transaction, half, snapshot) for half in halves}
    return replace(snapshot, metapaths=tuple(metapaths), half_paths=half_paths)


def _flattened(lists: Sequence[Sequence[Any]]) -> tuple[Ints, Ints]:
    """Each value's list number, and the values."""
    owners = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
    return owners, np.fromiter(chain.from_iterable(lists), dtype=np.int64, count=len(owners))


def _read_edges(
    transaction: Transaction, relation: Relation, ids: Mapping[Kind, pd.Index], rows: pd.Index
) -> Edges:
    query = statement(
        "snapshot.edges", start=relation.start.label, type=relation.type, end=relation.end.label
    )
    found = transaction.frame(query)
    start, end = ids[relation.start].get_indexer(found["start"]), ids[relation.end].get_indexer(found["end"])
    if relation.symmetric:
        start, end = np.minimum(start, end), np.maximum(start, end)
    order = np.lexsort((end, start))
    order = order[(start[order] >= 0) & (end[order] >= 0)]
    found = found.iloc[order]

    def supports(column: str) -> tuple[Ints, Ints]:
        edge, row_ids = _flattened(found[column].tolist())
        return edge, rows.get_indexer(row_ids)

    (edge, row), (predicted_edge, predicting_row) = supports("evidence"), supports("predicted_by")
    validated = ~np.isin(edge << 32 | row, predicted_edge << 32 | predicting_row)
    return Edges(start[order], end[order], found["weight"].to_numpy(dtype=float), edge, row, validated)
