"""Link rules, the lab's nodes that they look at, and the CDA_SAME_AS relationships that they make."""

import json
from collections.abc import Collection, Iterable

import pandas as pd

from cda.cypher.client import LABELS, Transaction
from cda.cypher.statements import statement
from cda.cypher.sync import sync_nodes
from cda.exchange.matching import ForeignNode, Rule, source_property
from cda.schema import Kind

EVERY_NODE = 2**63 - 1

Pair = tuple[str, str]  # our entity's ID, and Neo4j's for the lab's node


def foreign_labels(transaction: Transaction) -> list[str]:
    return sorted(set(transaction.columns(statement("links.labels"))["label"]) - set(LABELS))


def read_properties(transaction: Transaction, label: str, limit: int) -> list[str]:
    return sorted(transaction.columns(statement("links.properties", label=label), limit=limit)["key"])


def read_entities(transaction: Transaction, kind: Kind) -> pd.DataFrame:
    return transaction.frame(statement("links.entities", label=kind.label))


def scan(
    transaction: Transaction, rule: Rule, keys: Collection[str], limit: int
) -> tuple[int, list[ForeignNode]]:
    """How many nodes have the rule's property, and those of them that have one of these coarse keys."""
    source = source_property(rule)
    found = transaction.columns(
        statement("links.scan", label=rule.label, property=rule.property),
        keys=dict.fromkeys(keys, True),
        limit=limit,
        source=source or "cda_digest",  # which a lab's node never has
        grouped=rule.kind is Kind.DISEASE and source == "node_source",
    )
    return found["total"], [ForeignNode(*node) for node in found["nodes"]]


def rule_id(rule: Rule) -> str:
    return json.dumps([rule.kind.value, rule.label, rule.property], ensure_ascii=False)


def list_rules(transaction: Transaction) -> list[Rule]:
    return [Rule(**row | {"kind": Kind(row["kind"])}) for row in transaction.rows(statement("links.rules"))]


def store_rules(transaction: Transaction, rules: Iterable[Rule]) -> None:
    """Make these the only rules. Of two for one label, property and kind, the later stays."""
    rows = {rule_id(each): (each.label, each.property, each.kind.value, each.namespace) for each in rules}
    wanted = pd.DataFrame(
        [(id_, *row) for id_, row in rows.items()], columns=["id", "label", "property", "kind", "namespace"]
    )
    sync_nodes(transaction, "CdaLinkRule", wanted)


def read_links(transaction: Transaction, rule: Rule) -> dict[Pair, str]:
    """The rule's relationships, by what they join."""
    stored = transaction.columns(statement("links.linked", label=rule.kind.label), rule=rule_id(rule))
    return dict(zip(map(tuple, stored["pair"]), stored["link"], strict=True))


def sync_links(transaction: Transaction, rule: Rule, wanted: set[Pair]) -> None:
    stored, name = read_links(transaction, rule), rule_id(rule)
    gone = [link for pair, link in stored.items() if pair not in wanted]
    transaction.batches(statement("links.withdraw"), gone, rule=name)
    new = sorted(wanted - stored.keys())
    transaction.batches(statement("links.add", label=rule.kind.label), new, rule=name)
