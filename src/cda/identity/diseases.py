"""Disease identity: users' aliases, then the ontologies by name, then the cross-references in the rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

import pandas as pd

from cda.columns import values
from cda.identity.disease_matching import broader_terms, match_terms
from cda.identity.disease_names import normal_disease, plain_words, read_curie, word_orders
from cda.identity.hierarchy import Hierarchy
from cda.identity.mentions import ALIAS, AS_WRITTEN, UNKNOWN, Cells, Match, Mention
from cda.identity.ontology import Ontology
from cda.identity.store import Store
from cda.identity.text import clean, is_missing, split
from cda.schema import Kind
from cda.tables import EVIDENCE

_SEPARATORS = re.compile(r"[;|]")


def plain_id(name: str) -> str:
    return read_curie(name) or normal_disease(name)


def _plainest(spellings: Collection[str]) -> str:
    if len(spellings) == 1:
        return next(iter(spellings))
    return min(spellings, key=lambda name: (sum(each.isupper() or each in ",([" for each in name[1:]), name))


def _wording(name: str) -> str:
    return read_curie(name) or " ".join(plain_words(word_orders(name)[:2][-1]))


def _agreed(matches: Iterable[Match]) -> Match:
    found = set(matches)
    return max(found) if len({match.id for match in found} - {""}) <= 1 else UNKNOWN


def _unsure(name: str, match: Match) -> bool:
    """SCAR is an abbreviation, unless the evidence has a scar."""
    return not match.id or (name.isupper() and match.matched_by == "synonym")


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

    @cached_property
    def _same_words(self) -> dict[str, list[str]]:
        """Normalised names by plain words: liver fibrosis with "Fibrosis, Hepatic". The shortest leads."""
        groups = defaultdict(list)
        for key, names in self._spellings.items():
            name = _plainest(names)
            groups[_wording(name)].append((", " in name, len(key), key))
        return {words: [key for _, _, key in sorted(keys)] for words, keys in groups.items()}

    def _of_evidence(self, groups: Iterable[list[str]]) -> dict[str, Match]:
        """By normalised name, so that every spelling of a name makes the same node."""
        groups = list(groups)
        listed = self._by_reference_tables(
            name for keys in groups for key in keys for name in self._spellings[key]
        )
        matches = {
            key: _agreed(listed[name] for name in self._spellings[key]) for keys in groups for key in keys
        }
        curies = {key: self.references.get(key, set()) for key, match in matches.items() if not match.id}
        terms = self._ontology.by_curies(curie for each in curies.values() for curie in each)
        for key, given in curies.items():
            if len(fits := {term for curie in given for term in terms.get(curie, ())}) == 1:
                matches[key] = Match(fits.pop(), "cross-reference in the evidence")
        for keys in groups:
            shared = _agreed(matches[key] for key in keys).id
            for key in (left := [key for key in keys if not matches[key].id]):
                rule = "same words as another name" if shared else matches[key].matched_by or AS_WRITTEN
                matches[key] = Match(shared or left[0], rule)
        return matches

    @cached_property
    def matches(self) -> dict[str, Match]:
        return self._of_evidence(self._same_words.values())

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
        return self._ontology.name(disease) or _plainest(self._spellings.get(disease, [disease]))

    def resolve(self, names: Sequence[str]) -> list[Match]:
        """The evidence is read only for names that no reference table gives."""
        cleaned = [clean(name) for name in names]
        matches = self._by_reference_tables(cleaned)
        keys = {
            name: key for name, match in matches.items() if _unsure(name, match) and (key := self._key(name))
        }
        made = self._of_evidence(map(self._group, set(keys.values()))) if keys else {}
        return [made[keys[name]] if name in keys else matches[name] for name in cleaned]

    def _group(self, key: str) -> list[str]:
        return self._same_words[_wording(_plainest(self._spellings[key]))]

    def _key(self, name: str) -> str | None:
        """The normalised name under which the evidence has this one."""
        if plain_id(name) in self._spellings:
            return plain_id(name)
        if curie := read_curie(name):
            named = [key for key, curies in self.references.items() if curie in curies and key]
            return named[0] if len(named) == 1 else None
        return self._same_words.get(_wording(name), [None])[0]

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The ontologies', and under their terms the names that only qualify one.

        Only the names in circRNA rows are placed. Elsewhere most are syndromes named by a list of signs.
        """
        rows = self._store.get(EVIDENCE, "circrna", "disease", "numbered")
        cells = rows.loc[(rows["circrna"] != "") & ~rows["numbered"], "disease"].drop_duplicates()
        names = (
            {name for cell in values(cells) for name in _names(cell)} if self._ontology.is_loaded else set()
        )
        unlisted = {
            plain_id(name) for name, match in self._by_reference_tables(names).items() if not match.id
        }
        keys = [key for key in unlisted if key in self._spellings]
        made = self._of_evidence(map(self._group, keys))
        own = {
            match.id: word_orders(_plainest(self._spellings[match.id]))[:2][-1]
            for key in keys
            if (match := made[key]).id in self._spellings and not self._ontology.name(match.id)
        }
        broader = broader_terms(own.values(), self._ontology)
        return self._ontology.hierarchy.with_leaves(
            {key: broader[name] for key, name in own.items() if name in broader}
        )
