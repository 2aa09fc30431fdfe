"""Which of our entities each of a lab's nodes is."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import pandas as pd

from cda.exchange.identifiers import (
    BY_PREFIX,
    NAMESPACES,
    Namespace,
    bare_numbers,
    namespace_named,
    read_identifier,
    unwrapped,
)
from cda.exchange.sieve import coarse
from cda.schema import HUMAN, Kind

MATCHED, AMBIGUOUS = "matched", "ambiguous"
# Where PrimeKG and Hetionet say what namespace a number is in. It holds for no other property.
_SOURCE_PROPERTIES = {"node_id": "node_source", "identifier": "source"}
_HUMAN = re.compile(r"(?:.*\D)?9606(?:\.0)?|human|homo[ _]sapiens|h\. ?sapiens|hsa", re.IGNORECASE)
_RODENT_STYLE = re.compile(r"[A-Z][^A-Z]*[a-z][^A-Z]*")
_NEEDS_LIFTING = re.compile("hg38|grch38", re.IGNORECASE)

Resolve = Callable[[Kind, list[str]], pd.DataFrame]


@dataclass(frozen=True)
class Rule:
    label: str
    property: str
    kind: Kind
    namespace: str = ""  # the prefix of its bare numbers, where the user gave one


def source_property(rule: Rule) -> str | None:
    return _SOURCE_PROPERTIES.get(rule.property)


class ForeignNode(NamedTuple):
    element: str  # Neo4j's ID for it
    values: list[str]
    source: str
    name: str
    species: str


class Strength(IntEnum):
    """Of a node's values, only the strongest that mean something decide."""

    IDENTIFIER = 0
    CROSS_REFERENCE = 1
    NAME = 2
    BARE_NUMBER = 3


class _Reading(NamedTuple):
    strength: Strength
    text: str


class Verdict(NamedTuple):
    status: str
    element: str
    value: str
    id: str  # "" if it is ambiguous
    detail: str  # what matched, or why it is ambiguous


class Matcher:
    """Spellings are undone here. What a name or an identifier means is left to `resolve`."""

    def __init__(self, rule: Rule, entities: pd.DataFrame, keys: Collection[str], resolve: Resolve) -> None:
        self._rule, self._keys, self._resolve = rule, keys, resolve
        self._species = dict(zip(entities["id"], entities["species"], strict=True))
        self._namespace = BY_PREFIX.get(rule.namespace) or namespace_named(rule.property, rule.kind)
        self._meant: dict[str, tuple[str, str]] = {}

    def verdicts(self, nodes: Sequence[ForeignNode]) -> list[Verdict]:
        """For the nodes that are, or may be, one of our entities."""
        readings = [[each for value in node.values for each in self._read(value, node)] for node in nodes]
        texts = {each.text for own in readings for each in own}
        for node, own in zip(nodes, readings, strict=True):
            if node.name and any(each.strength is Strength.BARE_NUMBER for each in own):
                texts.add(node.name)
        self._look_up(texts)
        return [each for each in map(self._verdict, nodes, readings) if each]

    def _read(self, value: str, node: ForeignNode) -> list[_Reading]:
        text, kind = unwrapped(value), self._rule.kind
        if numbers := bare_numbers(text):
            if stated := self._namespace or namespace_named(node.source, kind):
                return [each for number in numbers for each in _identifiers(stated, number, bare=True)]
            return [
                _Reading(Strength.BARE_NUMBER, each.text)
                for namespace in NAMESPACES
                if namespace.kind == kind and re.fullmatch(namespace.local, text)
                for each in _identifiers(namespace, text, bare=True)
            ]
        if found := read_identifier(text, kind):
            return _identifiers(*found, bare=False)
        return [_Reading(Strength.NAME, text)] if coarse(text) in self._keys else []

    def _look_up(self, texts: set[str]) -> None:
        self._meant = {text: (text, "") for text in texts if text in self._species}
        asked = sorted(text for text in texts - self._meant.keys() if not _NEEDS_LIFTING.search(text))
        found = self._resolve(self._rule.kind, asked)
        for text, id_, rule in zip(asked, found["id"], found["matched_by"], strict=True):
            if rule.startswith(AMBIGUOUS):
                self._meant[text] = "", "fits" + rule.removeprefix(f"{AMBIGUOUS}:")
            elif id_:
                self._meant[text] = id_, ""

    def _verdict(self, node: ForeignNode, readings: list[_Reading]) -> Verdict | None:
        readings = [each for each in readings if each.text in self._meant]
        if not readings:
            return None
        strength = min(each.strength for each in readings)
        texts = [each.text for each in readings if each.strength is strength]
        ids = {self._meant[text][0] for text in texts} - {""}

        def verdict(id_: str, detail: str) -> Verdict:
            return Verdict(MATCHED if id_ else AMBIGUOUS, node.element, "; ".join(node.values), id_, detail)

        if not ids:
            return verdict("", self._meant[texts[0]][1])
        other_species = bool(node.species) and not _HUMAN.fullmatch(node.species)
        if not (ours := {each for each in ids if self._may_link(each, other_species)}):
            return None
        if strength is Strength.BARE_NUMBER:
            if (named := self._meant.get(node.name, ("", ""))[0]) in ours:
                return verdict(named, "number and name")
            if named or node.source:  # it is another entity, or in a namespace that is not ours
                return None
            return verdict("", "a bare number: say what it is with --namespace")
        # A group is one node that stands for all its members, of which only some need be ours.
        grouped = len(node.values) == 1 and len(bare_numbers(node.values[0])) > 1
        if len(rivals := ours if grouped else ids) > 1:
            return verdict("", f"fits {', '.join(sorted(rivals))}")
        if self._rule.kind is Kind.GENE and not node.species and all(map(_RODENT_STYLE.fullmatch, texts)):
            return verdict("", "spelt as a mouse or rat gene, with no species")
        return verdict(
            ours.pop(), "member of a group" if grouped else strength.name.lower().replace("_", "-")
        )

    def _may_link(self, id_: str, other_species: bool) -> bool:
        return id_ in self._species and not (other_species and self._species[id_] == HUMAN)


def _identifiers(namespace: Namespace, local: str, bare: bool) -> list[_Reading]:
    strength = Strength.IDENTIFIER if namespace.exact else Strength.CROSS_REFERENCE
    # `resolve` takes a miRBase accession without its prefix.
    texts = [local.upper()] if namespace.kind is Kind.MIRNA else namespace.curies(local, bare)
    return [_Reading(strength, text) for text in texts]
