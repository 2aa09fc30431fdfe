"""From disease names to ontology terms. Only the same words match: nothing here is fuzzy."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from cda.identity.disease_names import (
    ABBREVIATIONS,
    keys_of,
    normal_disease,
    read_curie,
    rewordings,
    word_orders,
)
from cda.identity.mentions import Match, ambiguous
from cda.identity.ontology import Hit, Ontology

# An ontology lists these as exact synonyms of a broader, narrower or different disease.
_DISPUTED = {
    b"insulinresistance": "DOID:9352",
    b"infantilehemangioma": "",
}


def _is_abbreviation(text: str) -> bool:
    return " " not in text and len(text) <= 8 and sum(map(str.isupper, text)) >= 2


def _choose(name: str, hits: list[Hit], ontology: Ontology) -> set[str]:
    """Of several terms, the one that the name is closest to by the ontologies' own account."""
    if hits[0].is_label:
        return {hit.id for hit in hits if hit.term.startswith("DOID:")} or {hit.id for hit in hits}
    backers = defaultdict(set)
    for hit in hits:
        backers[hit.id].add(hit.term.partition(":")[0])
    if len(backers) == 1:
        return set(backers)
    wordings = [set(words.split()) for words in rewordings(normal_disease(name))]
    labels = {term: set(normal_disease(ontology.name(term) or "").split()) for term in backers}
    containing = {term for term in backers if any(words <= labels[term] for words in wordings)}
    in_both = {term for term, sources in backers.items() if len(sources) > 1}
    return next((terms for terms in (in_both, containing) if len(terms) == 1), set(backers))


def _try(readings: dict[str, list[str]], ontology: Ontology, rule: str, labels: bool) -> dict[str, Match]:
    """For each name, the terms of the first of its readings that an ontology lists."""
    keys = keys_of([text for texts in readings.values() for text in texts])
    listed, remaining = ontology.lookup(set(keys), labels) if keys else {}, iter(keys)
    matches = {}
    for name, texts in readings.items():
        for key in list(islice(remaining, len(texts))):
            hits = [
                hit
                for hit in listed.get(key, ())
                # "Scar" is not SCAR, a severe cutaneous adverse reaction.
                if labels
                or (
                    _DISPUTED.get(key) != hit.id
                    and (name.isupper() or name == hit.text or not _is_abbreviation(hit.text))
                )
            ]
            if hits:
                terms = _choose(name, hits, ontology)
                sure = len(terms) == 1 and len(key) > 2
                matches[name] = Match(min(terms), rule) if sure else Match("", ambiguous(terms))
                break
    return matches


def _as_cancer(words: str) -> list[str]:
    return (
        list(rewordings(f"{words.removesuffix('neoplasms')}cancer")) if words.endswith(" neoplasms") else []
    )


def match_terms(names: Iterable[str], ontology: Ontology) -> dict[str, Match]:
    """The names that match. An ambiguous one has no ID, and says which terms it fits."""
    waiting = set(names)
    curies = {name: curie for name in waiting if (curie := read_curie(name))}
    terms = ontology.by_curies(curies.values())
    matches = {}
    for name, curie in curies.items():
        if fits := terms.get(curie):
            rule = "ID" if curie in fits else "cross-reference"
            matches[name] = Match(min(fits), rule) if len(fits) == 1 else Match("", ambiguous(fits))
    waiting -= curies.keys()
    stages = (
        (
            "label",
            "synonym",
            lambda name: [ABBREVIATIONS.get(normal_disease(name), name), normal_disease(name)],
        ),
        ("word order", "word order", lambda name: word_orders(name)[1:]),
        (
            "rewording",
            "rewording",
            lambda name: [each for words in word_orders(name) for each in rewordings(words)],
        ),
    )
    for by_label, by_synonym, read in stages:
        readings = {name: read(name) for name in waiting}
        for rule, labels in ((by_label, True), (by_synonym, False)):
            found = _try({name: readings[name] for name in waiting}, ontology, rule, labels)
            matches |= found
            waiting -= found.keys()
    for name, match in matches.items():
        if match.id and normal_disease(name) in ABBREVIATIONS:
            matches[name] = Match(match.id, "abbreviation")
    return matches
