"""From disease names to ontology terms. Only the same words match: nothing here is fuzzy."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice

from cda.identity.disease_names import (
    ABBREVIATIONS,
    keys_of,
    normal_disease,
    plain_words,
    read_curie,
    rewordings,
    word_orders,
)
from cda.identity.mentions import UNKNOWN, Match, ambiguous
from cda.identity.ontology import Hit, Ontology

# An ontology lists these as exact synonyms of a broader, a narrower or another disease.
_DISPUTED = {b"aneurysm", b"infantilehemangioma", b"insulinresistance", b"rhinosinusitis"}
_NARROWING = {"adult", "benign", "childhood", "congenital", "familial", "hereditary", "susceptibility"}
_NARROWING |= {"acute", "chronic", "lumbar"}
_FILLERS = {"cell", "disease", "gland", "infection", "malignant", "mellitus", "multiforme", "of", "syndrome"}
_FILLERS |= {"system", "the", "type", "virus"}
_NOT_A_SUBTYPE = {"and", "or", "with", "without", "non", "no", "not", "anti", "pre", "post", "pseudo", "like"}
_NOT_A_SUBTYPE |= {"in", "to", "of", "after", "for", "from", "versus"}
_MOSTLY_BENIGN = {
    "adrenal",
    "adrenal cortex",
    "endocrine",
    "salivary",
    "meningeal",
    "parathyroid",
    "pituitary",
    "uterine",
    "heart",
}
_TOO_GENERAL = {"disease", "diseases", "disorder", "disorders", "syndrome", "injury", "injuries", "tumor"}


def _is_abbreviation(text: str) -> bool:
    return " " not in text and len(text) <= 8 and sum(map(str.isupper, text)) >= 2


def _changes_breadth(synonym: str, label: str, in_both: bool) -> bool:
    """Ontologies file subtypes and parents among their exact synonyms. The words often give them away."""
    said, meant = (set(plain_words(normal_disease(text))) - _FILLERS for text in (synonym, label))
    numbered = any(word.isdigit() for word in meant) and not any(map(str.isdigit, "".join(said)))
    return numbered or bool((meant ^ said) & _NARROWING) or (not in_both and (said < meant or meant < said))


def _by_synonym(name: str, hits: list[Hit], ontology: Ontology) -> set[str]:
    """Of several terms, the one that both ontologies give, or else the one whose label has the words."""
    backers = defaultdict(set)
    for hit in hits:
        if name.isupper() or name == hit.text or not _is_abbreviation(hit.text):  # a scar is not SCAR
            backers[hit.id].add(hit.term)
    in_both = {term for term, members in backers.items() if len(members) > 1}
    terms = {
        hit.id
        for hit in hits
        if hit.id in backers
        and (
            _is_abbreviation(hit.text)
            or not _changes_breadth(hit.text, ontology.label(hit.term), hit.id in in_both)
        )
    }
    if len(terms) <= 1:
        return terms
    words = set(plain_words(normal_disease(name)))
    containing = {
        term for term in terms if words <= set(plain_words(normal_disease(ontology.name(term) or "")))
    }
    return next((each for each in (in_both & terms, containing) if len(each) == 1), terms)


def _first_listed(readings: dict[str, list[str]], ontology: Ontology, labels: bool) -> dict[str, set[str]]:
    """For each name, the terms of the first of its readings that an ontology lists."""
    keys = keys_of([text for texts in readings.values() for text in texts])
    listed, remaining = ontology.lookup(set(keys) if labels else set(keys) - _DISPUTED, labels), iter(keys)
    found = {}
    for name, texts in readings.items():
        for hits in [listed[key] for key in islice(remaining, len(texts)) if key in listed]:
            if labels:
                terms = {hit.id for hit in hits if hit.term.startswith("DOID:")} or {hit.id for hit in hits}
            else:
                terms = _by_synonym(name, hits, ontology)
            if terms:
                found[name] = terms
                break
    return found


def _as_written(name: str) -> list[str]:
    return [ABBREVIATIONS.get(normal_disease(name), name), normal_disease(name)]


def _reworded(name: str) -> list[str]:
    return [
        each
        for words in word_orders(ABBREVIATIONS.get(normal_disease(name), name))
        for each in rewordings(words)
    ]


_READINGS: dict[str, Callable[[str], list[str]]] = {
    "": _as_written,
    ", in another word order": lambda name: word_orders(name)[1:],
    ", reworded": _reworded,
}


def _match(terms: set[str], rule: str) -> Match:
    return Match(min(terms), rule) if len(terms) == 1 else Match("", ambiguous(terms))


def _by_words(names: Iterable[str], ontology: Ontology) -> dict[str, Match]:
    """Any reading of a label comes before a synonym, since synonyms are the less careful."""
    waiting = set(names)
    matches: dict[str, Match] = {}
    readings: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for source in ("label", "synonym"):
        for how, read in _READINGS.items():
            if not waiting:
                return matches
            readings[how] = {name: readings[how].get(name) or read(name) for name in waiting}
            for name, terms in _first_listed(readings[how], ontology, source == "label").items():
                rule = "abbreviation" if normal_disease(name) in ABBREVIATIONS else source + how
                # AD is Alzheimer's disease to one reader and aortic dissection to the next.
                matches[name] = _match(terms, rule) if len(name) > 2 else Match("", ambiguous(terms))
                waiting.remove(name)
    return matches


def _mesh_cancers(names: Iterable[str], ontology: Ontology) -> dict[str, Match]:
    """MeSH files breast cancer under "Breast Neoplasms", so sources that use its headings mean that."""
    headings = {name: normal_disease(name).rpartition(" ") for name in names if "neoplasms" in name.lower()}
    cancers = {
        name: f"{site} cancer"
        for name, (site, _, last) in headings.items()
        if site and last == "neoplasms" and site.removesuffix(" gland") not in _MOSTLY_BENIGN
    }
    terms = _by_words(cancers.values(), ontology)
    return {
        name: Match(term, "MeSH heading")
        for name, cancer in cancers.items()
        if (term := terms.get(cancer, UNKNOWN).id)
    }


def match_terms(names: Iterable[str], ontology: Ontology) -> dict[str, Match]:
    """The names that match. An ambiguous one has no ID, and says which terms it fits."""
    names = set(names)
    curies = {name: curie for name in names if (curie := read_curie(name))}
    terms = ontology.by_curies(curies.values())
    matches = _by_words(names - curies.keys(), ontology)
    for name, curie in curies.items():
        if fits := terms.get(curie):
            matches[name] = _match(fits, "ID" if curie in fits else "cross-reference")
    return matches | _mesh_cancers(names, ontology)


def broader_terms(names: Iterable[str], ontology: Ontology) -> dict[str, str]:
    """For names that are no term, the term that they only qualify: acute ischemic stroke is a stroke."""
    endings = {}
    for name in names:
        words = name.partition(" of ")[0].split()
        stop = next((place for place, word in enumerate(words) if word in _NOT_A_SUBTYPE), None)
        starts = range(0 if " of " in name else 1, len(words)) if stop is None and len(words) < 9 else ()
        endings[name] = [" ".join(words[start:]) for start in starts if words[start] not in _TOO_GENERAL]
    matches = _by_words({ending for each in endings.values() for ending in each}, ontology)
    terms = {
        name: [matches[ending].id for ending in each if ending in matches] for name, each in endings.items()
    }
    return {name: each[0] for name, each in terms.items() if each and each[0]}
