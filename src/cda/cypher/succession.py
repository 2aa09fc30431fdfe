"""When an entity's ID goes: find the entity that takes its place, and hand over what a lab put on it."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.cypher.sync import BOOKKEEPING
from cda.schema import ENTITY_PROPERTIES, Kind
from cda.tables import DerivedGraph

Resolve = Callable[[Kind, list[str]], pd.DataFrame]


def find_successors(
    transaction: Transaction, kind: Kind, gone: list[str], graph: DerivedGraph, resolve: Resolve
) -> dict[str, str]:
    """Old ID to new: what the old ID now resolves to, or else what most of its rows now mean by its names."""
    if not gone:
        return {}
    entities = graph.entities[kind]
    spellings = dict(zip(entities["id"].tolist(), entities["aliases"].tolist(), strict=True))
    resolved = zip(gone, resolve(kind, gone)["id"].tolist(), strict=True)
    successors = {old: new for old, new in resolved if new in spellings}

    unplaced = [old for old in gone if old not in successors]
    described = transaction.batches(statement("succession.describe", label=kind.label), unplaced)
    mentions = graph.mentions[graph.mentions["kind"] == kind.value]
    mentions = mentions[mentions["evidence"].isin([row for node in described for row in node["evidence"]])]
    named: dict[int, list[str]] = {}
    for row, entity in zip(mentions["evidence"].tolist(), mentions["id"].tolist(), strict=True):
        named.setdefault(row, []).append(entity)
    for node in described:
        votes = Counter(entity for row in node["evidence"] for entity in named.get(row, ()))
        known_as = set(node["spellings"])
        ranked = [each for each in votes.most_common() if known_as & {each[0], *(spellings[each[0]] or ())}]
        if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]):
            successors[node["id"]] = ranked[0][0]
    return successors


def hand_over(
    transaction: Transaction, kind: Kind, successors: Mapping[str, str], unborn: Collection[str]
) -> None:
    """Rename a node whose successor does not exist yet; merge the others into theirs."""
    first_heir = {new: old for old, new in sorted(successors.items(), reverse=True) if new in unborn}
    renamed = [[old, new] for new, old in first_heir.items()]
    merged = [[old, new] for old, new in successors.items() if first_heir.get(new) != old]
    ours = [*ENTITY_PROPERTIES[kind], *BOOKKEEPING]

    def query(name: str) -> str:
        return statement(f"succession.{name}", label=kind.label)

    transaction.batches(query("rename"), renamed)
    transaction.batches(query("move_outgoing"), merged)
    transaction.batches(query("move_incoming"), merged)
    annotated = transaction.batches(query("notes"), merged, ours=ours)
    # First, or the lab's own uniqueness constraints could refuse the copies.
    transaction.batches(query("delete"), merged)
    for node in annotated:
        present = transaction.rows(query("properties"), id=node["new"])[0]["properties"]
        notes = {
            key if present.get(key, value) == value else f"{key} ({node['old']})": value
            for key, value in node["properties"].items()
            if key not in ours
        }
        transaction.run(query("add_notes"), id=node["new"], notes=notes, labels=node["labels"])
