"""Disease Ontology and Mondo as one: a Mondo term with an equivalent DOID goes by that DOID."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple

import pandas as pd

from cda.columns import among, records, values
from cda.identity.disease_names import XREF_PREFIXES, keys_of, normal_disease, plain_words
from cda.identity.hierarchy import Hierarchy
from cda.identity.store import Store


class Hit(NamedTuple):
    id: str
    term: str  # as its own ontology knows it
    text: str


class Ontology:
    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def _terms(self) -> pd.DataFrame:
        return self._store.get("terms", "id", "name", "obsolete")

    @cached_property
    def _labels(self) -> dict[str, str]:
        """Of the terms in use. One that any loaded release calls obsolete is not."""
        terms = self._terms[~self._terms["obsolete"]]
        labels = dict(records(terms[["id", "name"]]))
        if len(labels) < len(terms):
            labels = dict(sorted(records(terms[["id", "name"]])))
        for term in self._obsolete & labels.keys():
            del labels[term]
        return labels

    @cached_property
    def _obsolete(self) -> set[str]:
        return set(values(self._terms.loc[self._terms["obsolete"], "id"]))

    @cached_property
    def _label_keys(self) -> list[bytes]:
        return keys_of(list(self._labels.values()))

    @cached_property
    def _xrefs(self) -> pd.DataFrame:
        return self._store.get("term_xrefs", "id", "xref", "relation")

    @cached_property
    def _equivalent(self) -> dict[str, str]:
        """By Mondo's exact mappings, and else by having the same label."""
        if not self._labels:
            return {}
        xrefs = self._xrefs[self._xrefs["xref"].str.startswith("DOID:")]
        xrefs = xrefs[xrefs["id"].str.startswith("MONDO:")]
        keys = dict(zip(self._labels, self._label_keys, strict=True))
        mapped = defaultdict(list)
        for mondo, doid in records(xrefs[["id", "xref"]]):
            # Some of Mondo's "X neoplasm" terms, which hold the cancers, map to "X benign neoplasm".
            if (
                mondo in keys
                and doid not in self._obsolete
                and (b"benign" in keys[mondo] or b"benign" not in keys.get(doid, b""))
            ):
                mapped[mondo].append(doid)
        equivalent = {
            mondo: doids[0] if len(doids) == 1 else self._closest(mondo, doids)
            for mondo, doids in mapped.items()
        }
        taken = set(equivalent.values())
        free = {keys[term]: term for term in sorted(keys.keys() - taken) if term.startswith("DOID:")}
        for term, key in keys.items():
            if key in free and term.startswith("MONDO:"):
                equivalent.setdefault(term, free[key])
        return equivalent

    def _closest(self, mondo: str, doids: list[str]) -> str:
        """Mondo maps gastric carcinoma to both stomach carcinoma and gastric fundus cancer."""
        words = {
            term: set(plain_words(normal_disease(self._labels.get(term, "")))) for term in (mondo, *doids)
        }
        return min(doids, key=lambda doid: (doid not in self._labels, len(words[doid] ^ words[mondo]), doid))

    def canonical(self, term: str) -> str:
        return self._equivalent.get(term, term)

    @property
    def is_loaded(self) -> bool:
        return bool(self._labels)

    @cached_property
    def _borrowed(self) -> dict[str, str]:
        """Mondo's names for the DOIDs that no loaded Disease Ontology lists."""
        pairs = self._equivalent.items()
        return {
            doid: self._labels[mondo]
            for mondo, doid in sorted(each for each in pairs if each[1] not in self._labels)
        }

    @cached_property
    def names(self) -> dict[str, str]:
        """Every term's ID and name."""
        return self._borrowed | {
            term: name for term, name in self._labels.items() if term not in self._equivalent
        }

    def label(self, term: str) -> str:
        """In the term's own ontology."""
        return self._labels[term]

    def name(self, term: str) -> str | None:
        return self._labels.get(term) or self._borrowed.get(term)

    @cached_property
    def _synonyms(self) -> pd.DataFrame:
        table = self._store.get("term_synonyms", "id", "synonym", "scope")
        return table.loc[table["scope"].isin(["EXACT", ""]), ["id", "synonym"]]

    @cached_property
    def _synonym_keys(self) -> list[bytes]:
        return keys_of(values(self._synonyms["synonym"]))

    def lookup(self, keys: set[bytes], labels: bool) -> dict[bytes, list[Hit]]:
        """The labels, or the exact synonyms, that have these keys."""
        if not keys or not self._labels:
            return {}
        listed = self._label_keys if labels else self._synonym_keys
        rows = list(compress(count(), map(keys.__contains__, listed)))
        texts = [self._label_rows[row] for row in rows] if labels else records(self._synonyms.iloc[rows])
        hits = defaultdict(list)
        for row, (term, text) in zip(rows, texts, strict=True):
            if listed[row] and term in self._labels:
                hits[listed[row]].append(Hit(self.canonical(term), term, text))
        return hits

    @cached_property
    def _label_rows(self) -> list[tuple[str, str]]:
        return list(self._labels.items())

    @cached_property
    def _references(self) -> pd.DataFrame:
        xref = self._xrefs["xref"].str.upper().str.replace("UMLS_CUI:", "UMLS:")
        xref = xref.mask(xref.str.startswith("MIM:"), "O" + xref)
        return self._xrefs.assign(xref=xref)[xref.str.startswith(tuple(f"{each}:" for each in XREF_PREFIXES))]

    def by_curies(self, curies: Iterable[str]) -> dict[str, set[str]]:
        """Mondo's exact matches come first. Disease Ontology also lists a term's subtypes among its xrefs."""
        wanted = set(curies)
        found = {curie: {self.canonical(curie)} for curie in wanted if self.name(self.canonical(curie))}
        if wanted := wanted - found.keys():
            terms = self._store.get("terms", "id", "replaced_by")
            replaced = [(new, old) for old, new in records(terms[among(terms["id"], wanted)])]
            rows = self._references[among(self._references["xref"], wanted)]
            ranks = [rows["relation"] == "alt_id", rows["relation"] == "exact"]
            ranks.append(
                (rows["relation"] == "xref") & ~rows["xref"].str.startswith("OMIM:")
                | ~among(rows["id"], self._listing_subtypes)
            )
            for pairs in (replaced, *(records(rows.loc[rank, ["id", "xref"]]) for rank in ranks)):
                targets = defaultdict(set)
                for term, curie in pairs:
                    if term in self._labels:
                        targets[curie].add(self.canonical(term))
                found = targets | found
        return dict(found)

    def citing(self, curies: set[str]) -> list[tuple[str, str]]:
        """Each of these identifiers with every term that lists it, as an exact match or not."""
        rows = records(self._references.loc[among(self._references["xref"], curies), ["xref", "id"]])
        return [(curie, self.canonical(term)) for curie, term in rows if term in self._labels]

    @cached_property
    def _listing_subtypes(self) -> set[str]:
        """Terms with several OMIM numbers: each is for one genetic form of the disease."""
        terms = self._references.loc[self._references["xref"].str.startswith("OMIM:"), ["id", "xref"]]
        listed = terms.drop_duplicates()["id"]
        return set(values(listed[listed.duplicated()]))

    def _members(self, ids: Iterable[str]) -> dict[str, str]:
        members = {term: term for term in ids}
        return members | {mondo: doid for mondo, doid in self._equivalent.items() if doid in members}

    def _gather(self, table: pd.DataFrame, members: dict[str, str]) -> dict[str, set[str]]:
        found = defaultdict(set)
        for term, value in records(table[among(table["id"], members)]):
            found[members[term]].add(value)
        return found

    def xrefs(self, ids: Iterable[str]) -> dict[str, set[str]]:
        members = self._members(ids)
        found = self._gather(self._references[["id", "xref"]], members)
        for term, chosen in members.items():
            if self.name(term):
                found[chosen].add(term)
        return found

    def other_names(self, ids: Iterable[str]) -> dict[str, set[str]]:
        """Labels, exact synonyms and the IDs of equivalent terms."""
        members = self._members(ids)
        found = self._gather(self._synonyms, members)
        for term, chosen in members.items():
            found[chosen] |= {term, self._labels.get(term, term)}
        return found

    @cached_property
    def hierarchy(self) -> Hierarchy:
        links = [
            (child.startswith("MONDO:"), self.canonical(child), self.canonical(parent))
            for child, parent in self._store.rows("term_parents", "id", "parent")
            if child in self._labels and parent in self._labels
        ]
        return Hierarchy(links)
