"""Disease identity: users' aliases, then the ontologies by name, then the cross-references in the rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd

from cda.identity.disease_matching import match_terms
from cda.identity.disease_names import normal_disease, read_curie, word_orders
from cda.identity.mentions import ALIAS, AS_WRITTEN, UNKNOWN, Cells, Match, Mention
from cda.identity.ontology import Ontology
from cda.identity.store import Store
from cda.identity.text import clean, is_missing, split
from cda.schema import Kind

_SEPARATORS = re.compile(r"[;|]")


def plain_id(name: str) -> str:
    return read_curie(name) or normal_disease(name)


def _plainest(spelling: str) -> tuple[int, str]:
    return sum(letter.isupper() or letter in ",(" for letter in spelling[1:]), spelling


def _names(cell: str, reference: str = "") -> list[str]:
    """A row with an identifier names one disease, whatever its punctuation."""
    if read_curie(reference):
        return [reference if is_missing(clean(cell)) else clean(cell)]
    return split(cell, _SEPARATORS)


class Diseases:
    def __init__(self, store: Store, ontology: Ontology) -> None:
        self._store, self._ontology = store, ontology

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return self._store.aliases(Kind.DISEASE, plain_id)

    def _by_reference_tables(self, names: Iterable[str]) -> dict[str, Match]:
        meant = {name: self._aliases.get(plain_id(name), name) for name in names}
        terms = match_terms(meant.values(), self._ontology)
        matches = {}
        for name, target in meant.items():
            found = terms.get(target, UNKNOWN)
            if plain_id(name) in self._aliases:
                found = Match(found.id or plain_id(target), ALIAS)
            matches[name] = found
        renamed = {match.id for match in matches.values() if match.matched_by != ALIAS} & self._aliases.keys()
        moved = self._by_reference_tables(renamed) if renamed else {}
        return {name: moved.get(match.id, match) for name, match in matches.items()}

    def listed(self, names: Iterable[str]) -> dict[str, str]:
        """IDs by the reference tables alone; an unlisted name is its normalised self."""
        return {name: match.id or plain_id(name) for name, match in self._by_reference_tables(names).items()}

    @cached_property
    def _cells(self) -> dict[str, Cells]:
        return {
            "disease": Cells(self._store, "disease", "disease_id", filled=2),
            "related_disease": Cells(self._store, "related_disease"),
        }

    @cached_property
    def _written(self) -> dict[str, list[list[str]]]:
        return {role: [_names(*cell) for cell in cells.distinct] for role, cells in self._cells.items()}

    @cached_property
    def _spellings(self) -> dict[str, set[str]]:
        spellings = defaultdict(set)
        for cells in self._written.values():
            for name in {name for names in cells for name in names}:
                spellings[plain_id(name)].add(name)
        return {key: names for key, names in spellings.items() if key}

    @cached_property
    def references(self) -> dict[str, set[str]]:
        """For each normalised name, the identifiers that rows give beside it."""
        found = defaultdict(set)
        for (_, reference), names in zip(
            self._cells["disease"].distinct, self._written["disease"], strict=True
        ):
            if curie := read_curie(reference):
                found[plain_id(names[0])].add(curie)
        return dict(found)

    def _of_evidence(self, keys: Iterable[str]) -> dict[str, Match]:
        """By normalised name, so that every spelling of a name makes the same node."""
        keys = set(keys)
        inverted = {
            key: order
            for key in keys
            for name in sorted(self._spellings[key])
            if ", " in name
            for order in word_orders(name)[1:2]
            if order in self._spellings and not any(", " in each for each in self._spellings[order])
        }
        keys |= set(inverted.values())
        listed = self._by_reference_tables(name for key in keys for name in self._spellings[key])
        matches = {}
        for key in keys:
            found = [listed[name] for name in self._spellings[key]]
            ids = {match.id for match in found} - {""}
            matches[key] = max(found) if len(ids) <= 1 else UNKNOWN
        unmatched = [key for key in keys if not matches[key].id]
        terms = self._ontology.by_curies(curie for key in unmatched for curie in self.references.get(key, ()))
        for key in unmatched:
            fits = {term for curie in self.references.get(key, ()) for term in terms.get(curie, ())}
            if len(fits) == 1:
                matches[key] = Match(fits.pop(), "cross-reference in the evidence")
            else:
                matches[key] = Match(key, matches[key].matched_by or AS_WRITTEN)
        for key, order in inverted.items():
            if matches[key].id == key:
                matches[key] = Match(matches[order].id, "word order")
        return matches

    @cached_property
    def matches(self) -> dict[str, Match]:
        return self._of_evidence(self._spellings)

    @cached_property
    def mentions(self) -> dict[str, pd.DataFrame]:
        def mention(name: str) -> Mention:
            return Mention(name, *self.matches.get(plain_id(name), UNKNOWN), plain_id(name))

        return {
            role: cells.spread([list(map(mention, names)) for names in self._written[role]])
            for role, cells in self._cells.items()
        }

    def is_written(self, name: str) -> bool:
        return plain_id(name) in self._spellings

    def name(self, disease: str) -> str:
        """A term's label; else the name as the evidence spells it."""
        return self._ontology.name(disease) or min(self._spellings.get(disease, [disease]), key=_plainest)

    def resolve(self, names: Sequence[str]) -> list[Match]:
        """The evidence is read only for names that no reference table gives."""
        cleaned = [clean(name) for name in names]
        matches = self._by_reference_tables(cleaned)
        keys = {name: self._key(name) for name, match in matches.items() if not match.id}
        made = self._of_evidence(set(keys.values()) - {""}) if any(keys.values()) else {}
        return [made.get(keys.get(name, ""), matches[name]) for name in cleaned]

    def _key(self, name: str) -> str:
        """The normalised name under which the evidence has this one."""
        if curie := read_curie(name):
            named = [key for key, curies in self.references.items() if curie in curies]
            readings = [curie, *(named if len(named) == 1 else ())]
        else:
            readings = word_orders(name)[:2]
        return next((key for key in readings if key in self._spellings), "")
