"""Joining our entities to the nodes of a lab's own graph."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cda.api.arguments import choice
from cda.api.context import View, read, write
from cda.cypher import links
from cda.errors import InputError
from cda.exchange import proposals
from cda.exchange.identifiers import NAMESPACES, namespace_named
from cda.exchange.matching import AMBIGUOUS, MATCHED, Matcher, Rule, Verdict
from cda.exchange.sieve import sieve
from cda.progress import log
from cda.schema import Kind

_SAMPLE = 10_000
_EXAMPLES = 3
_RULE = ["label", "property", "kind"]
_SUMMARY = [*_RULE, MATCHED, AMBIGUOUS, "unmatched", "entities_linked", "entities_unlinked"]
_DETAILS = ["status", "value", "id", "name", "detail"]


@dataclass(frozen=True)
class _Outcome:
    rule: Rule
    entities: pd.DataFrame
    nodes: int  # that have the rule's property
    verdicts: list[Verdict]

    def having(self, status: str) -> list[Verdict]:
        return [each for each in self.verdicts if each.status == status]

    def pairs(self) -> set[links.Pair]:
        return {(each.id, each.element) for each in self.having(MATCHED)}

    def summary(self) -> list[Any]:
        rule, linked = self.rule, len({each.id for each in self.having(MATCHED)})
        theirs = len(self.having(MATCHED)), len(self.having(AMBIGUOUS)), self.nodes - len(self.verdicts)
        return [rule.label, rule.property, rule.kind.value, *theirs, linked, len(self.entities) - linked]

    def details(self) -> pd.DataFrame:
        names = dict(zip(self.entities["id"], self.entities["name"], strict=True))
        rows = [(v.status, v.value, v.id, names.get(v.id, ""), v.detail) for v in self.verdicts]
        unlinked = names.keys() - {each.id for each in self.verdicts}
        rows += [("unmatched", "", each, names[each], "") for each in unlinked]
        return pd.DataFrame(sorted(rows), columns=_DETAILS)


class _Linker:
    def __init__(self, view: View, kind: Kind) -> None:
        self._view = view
        self.entities = links.read_entities(view.transaction, kind)
        self._keys = sieve(self.entities)

    def match(self, rule: Rule, limit: int = links.EVERY_NODE) -> _Outcome:
        total, nodes = links.scan(self._view.transaction, rule, self._keys, limit)
        matcher = Matcher(rule, self.entities, self._keys, self._view.identity.resolve)
        return _Outcome(rule, self.entities, total, matcher.verdicts(nodes) if nodes else [])


def link(
    label: str | None = None,
    property: str | None = None,
    kind: str | None = None,
    *,
    namespace: str | None = None,
    dry_run: bool = False,
    undo: bool = False,
    details: bool = False,
) -> pd.DataFrame:
    """Join our entities of a kind to the nodes whose property names them, and remember to for later ones.

    With no arguments, propose such rules and change nothing. `undo` forgets the rules that fit the
    arguments, with their links. `details` lists each match, in place of the counts.
    """
    chosen = None if kind is None else Kind(choice("--kind", kind, list(Kind)))
    if undo:
        if namespace is not None or details:
            raise InputError("--undo takes only --label, --property, --kind and --dry-run.")
        result = (read if dry_run else write)(lambda view: _undo(view, (label, property, chosen), dry_run))
    elif label is None and property is None and chosen is None and namespace is None and not details:
        return read(_propose)
    elif label is None or property is None or chosen is None:
        raise InputError("Give --label, --property and --kind together. `cda link` alone proposes some.")
    else:
        rule = Rule(label, property, chosen, _prefix(namespace, chosen))
        outcome = (read if dry_run else write)(lambda view: _apply(view, rule, dry_run))
        _advise(outcome)
        result = outcome.details() if details else pd.DataFrame([outcome.summary()], columns=_SUMMARY)
    if dry_run:
        log.warning("This was a dry run: nothing was written to the graph.")
    return result


def relink(view: View, kinds: Collection[Kind]) -> None:
    """Apply the remembered rules for these kinds again."""
    rules = [rule for rule in links.list_rules(view.transaction) if rule.kind in kinds]
    linkers = {kind: _Linker(view, kind) for kind in {rule.kind for rule in rules}}
    for rule in rules:
        links.sync_links(view.transaction, rule, linkers[rule.kind].match(rule).pairs())


def forget(view: View, rules: Sequence[Rule]) -> None:
    """Remove these rules, and the links that no other rule makes."""
    kept = [rule for rule in links.list_rules(view.transaction) if rule not in rules]
    links.store_rules(view.transaction, kept)
    for rule in rules:
        links.sync_links(view.transaction, rule, set())


def _prefix(namespace: str | None, kind: Kind) -> str:
    if namespace is None:
        return ""
    if found := namespace_named(namespace, kind):
        return found.prefix
    known = ", ".join(each.prefix for each in NAMESPACES if each.kind == kind) or "none"
    raise InputError(f"'{namespace}' is no namespace of --kind {kind}. It has these: {known}.")


def _apply(view: View, rule: Rule, dry_run: bool) -> _Outcome:
    transaction = view.transaction
    if rule.label not in (labels := links.foreign_labels(transaction)):
        raise InputError(
            f"None of your own nodes has the label '{rule.label}'. "
            f"Their labels are: {', '.join(labels) or 'none'}."
        )
    usable = rule.property and "\0" not in rule.property
    if not usable or not (outcome := _Linker(view, rule.kind).match(rule)).nodes:
        present = ", ".join(links.read_properties(transaction, rule.label, _SAMPLE)) or "none"
        raise InputError(f"No {rule.label} node has the property '{rule.property}'. They have: {present}.")
    if not dry_run:
        links.store_rules(transaction, [*links.list_rules(transaction), rule])
        links.sync_links(transaction, rule, outcome.pairs())
    return outcome


def _advise(outcome: _Outcome) -> None:
    if doubtful := outcome.having(AMBIGUOUS):
        shown = "; ".join(f"'{each.value[:60]}' ({each.detail})" for each in doubtful[:_EXAMPLES])
        log.warning(f"Ambiguous, and not linked: {shown}. --details lists all {len(doubtful):,}.")
    elif not outcome.verdicts:
        log.warning(
            "Nothing matched. Identifiers need the table that gives them (Disease Ontology, Mondo, HGNC or "
            "miRBase) to be loaded. `cda link` alone tries the other properties."
        )


def _undo(view: View, asked: tuple[str | None, ...], dry_run: bool) -> pd.DataFrame:
    stored = links.list_rules(view.transaction)
    named = {rule: (rule.label, rule.property, rule.kind.value) for rule in stored}
    rules = [
        rule for rule in stored if all(a in (None, own) for a, own in zip(asked, named[rule], strict=True))
    ]
    if not rules and any(each is not None for each in asked):
        raise InputError("No link rule fits these options. `cda link --undo --dry-run` lists the rules.")
    counts = [len(links.read_links(view.transaction, rule)) for rule in rules]
    if not dry_run:
        forget(view, rules)
    return pd.DataFrame([named[rule] for rule in rules], columns=_RULE).assign(links=counts)


def _propose(view: View) -> pd.DataFrame:
    kinds = {label: proposals.kind_of_label(label) for label in links.foreign_labels(view.transaction)}
    properties = {label: links.read_properties(view.transaction, label, _SAMPLE) for label in kinds}
    outcomes = []
    for kind in Kind:
        if (linker := _Linker(view, kind)).entities.empty:
            continue
        # Where no label names the kind, any label may hold it, as `Entity` or `Node` does.
        named = [label for label in kinds if kinds[label] is kind]
        for label in named or [label for label in kinds if kinds[label] is None]:
            for key in properties[label]:
                rule = Rule(label, key, kind)
                if proposals.may_identify(key, kind) and (named or _holds(linker.match(rule, _SAMPLE))):
                    outcomes.append(linker.match(rule))
    applied = {links.rule_id(rule) for rule in links.list_rules(view.transaction)}
    rows = [
        [*each.summary(), links.rule_id(each.rule) in applied, proposals.command(each.rule)]
        for each in outcomes
        if each.having(MATCHED)
    ]
    if not rows:
        log.info("No node of your own was recognised. Name yours with --label, --property and --kind.")
    found = pd.DataFrame(rows, columns=[*_SUMMARY, "applied", "command"])
    return found.sort_values(
        ["kind", MATCHED, *_RULE[:2]], ascending=[True, False, True, True], ignore_index=True
    )


def _holds(sample: _Outcome) -> bool:
    """A name proves little under another label: a symptom or a protein may be called what ours is."""
    telling = sample.rule.kind in (Kind.CIRCRNA, Kind.MIRNA)
    return any(telling or each.detail != "name" for each in sample.having(MATCHED))
