"""Disease ontologies and the mappings between them. Each format is parsed to the same records."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from cda.errors import InputError
from cda.ingest.files import File
from cda.ingest.layout import Document, Headed, Tables
from cda.ingest.sheet import Sheet

_CURIE = r"[A-Za-z][\w.]*:\S+"
_MONDO = "Mondo, Monarch Initiative"
_CREDITS = {"DOID": "Disease Ontology, Baron et al. 2024", "MONDO": _MONDO}
_OBO_TAG = re.compile(r"(?m)^(id|name|is_obsolete|replaced_by|synonym|is_a|alt_id|xref): *(.*\S)")
_OBO_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(EXACT|BROAD|NARROW|RELATED)?')
_IRI = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_")
_FIELDS = ["id", "name", "obsolete", "replaced_by", "synonyms", "parents", "xrefs"]

# id, name, obsolete, replaced_by, [(synonym, scope)], [parent], [(xref, relation)]
Term = tuple[str, str, bool, str, list[tuple[str, str]], list[str], list[tuple[str, str]]]


def _records(terms: Iterator[Term]) -> pd.DataFrame:
    try:
        records = pd.DataFrame(terms, columns=_FIELDS).astype({"id": "str", "name": "str"})
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"it is not a whole ontology ({error!r}). Download it again.") from error
    return records.set_axis(range(1, len(records) + 1))


def _xrefs(term: str, is_exact: dict[str, bool], former_ids: list[str]) -> list[tuple[str, str]]:
    """Mondo marks the cross-references that mean the same disease, so its others are known not to."""
    xrefs = [(xref, "exact" if exact else "xref") for xref, exact in is_exact.items()]
    kept = [pair for pair in xrefs if pair[1] == "exact" or not term.startswith("MONDO:")]
    return kept + [(each, "alt_id") for each in former_ids]


def _obo(file: File) -> Iterator[Term]:
    def unescape(text: str) -> str:
        return re.sub(r"\\(.)", r"\1", text)

    for stanza in re.split(r"[\r\n]\[", "\n" + file.text)[1:]:
        if not stanza.startswith("Term]"):
            continue
        tags = defaultdict(list)
        for tag, value in _OBO_TAG.findall(stanza):
            tags[tag].append(value)
        ids = {
            tag: [value.split()[0] for value in tags[tag]] for tag in ("id", "replaced_by", "is_a", "alt_id")
        }
        synonyms = filter(None, map(_OBO_SYNONYM.match, tags["synonym"]))
        xrefs = {unescape(value.split()[0]): '"MONDO:equivalentTo"' in value for value in tags["xref"]}
        yield (
            "".join(ids["id"][:1]),
            unescape(re.sub(r" +(! .*|\{\w+=.*\})$", "", "".join(tags["name"][:1]))),
            any(value.startswith("true") for value in tags["is_obsolete"]),
            "".join(ids["replaced_by"][:1]),
            [(unescape(match[1]), match[2] or "RELATED") for match in synonyms],
            ids["is_a"],
            _xrefs("".join(ids["id"]), xrefs, ids["alt_id"]),
        )


def _cellxgene(file: File) -> Iterator[Term]:
    for curie, term in json.loads(file.text).items():
        parents = [ancestor for ancestor, distance in term["ancestors"].items() if distance == 1]
        synonyms = [(synonym, "") for synonym in term.get("synonyms", ())]
        yield (
            curie,
            term["label"],
            term.get("deprecated", False),
            term.get("replaced_by", ""),
            synonyms,
            parents,
            [],
        )


def _obographs(file: File) -> Iterator[Term]:
    def curie(iri: str) -> str:
        return _IRI.sub(r"\1:", iri)

    def values(meta: dict[str, Any], ending: str) -> list[str]:
        return [each["val"] for each in meta.get("basicPropertyValues", ()) if each["pred"].endswith(ending)]

    for graph in json.loads(file.text)["graphs"]:
        parents = defaultdict(list)
        for edge in graph.get("edges", ()):
            if edge["pred"] == "is_a":
                parents[edge["sub"]].append(curie(edge["obj"]))
        for node in graph.get("nodes", ()):
            if node.get("type") != "CLASS":
                continue
            meta = node.get("meta", {})
            same = {re.split("[/_]", iri)[-1] for iri in values(meta, "#exactMatch")}
            xrefs = {each["val"]: each["val"].partition(":")[2] in same for each in meta.get("xrefs", ())}
            yield (
                curie(node["id"]),
                node.get("lbl", ""),
                meta.get("deprecated", False),
                "".join(map(curie, values(meta, "IAO_0100001")[:1])),
                [
                    (each["val"], each["pred"][3:].removesuffix("Synonym").upper())
                    for each in meta.get("synonyms", ())
                ],
                parents[node["id"]],
                _xrefs(curie(node["id"]), xrefs, values(meta, "#hasAlternativeId")),
            )


def _terms(sheet: Sheet) -> Tables:
    ids = sheet["id"]
    # Both ontologies import anatomy, genes and phenotypes, which must not be taken for diseases.
    prefixes = ids.str.replace(":.*", "", regex=True)
    known = prefixes[prefixes.isin(list(_CREDITS))]
    main = "".join((known if len(known) else prefixes).mode()[:1])
    sheet.filter(prefixes != main, "terms of other ontologies")
    sheet.require("id", _CURIE, "an ID")
    sheet.reject((sheet["name"] == "") & ~sheet.raw("obsolete").astype(bool), "no name")
    sheet.credit = _CREDITS.get(main, "")
    terms = sheet.table(**{role: sheet.raw(role) for role in _FIELDS})

    def listed(role: str) -> Iterator[tuple[str, Any]]:
        return (
            (term, each)
            for term, items in zip(terms["id"].tolist(), terms[role], strict=True)
            for each in items
        )

    parents = [(term, parent) for term, parent in listed("parents") if parent.startswith(f"{main}:")]
    return {
        "terms": terms[_FIELDS[:4]],
        "term_synonyms": pd.DataFrame(
            [(t, *each) for t, each in listed("synonyms")], columns=["id", "synonym", "scope"]
        ),
        "term_parents": pd.DataFrame(parents, columns=["id", "parent"]),
        "term_xrefs": pd.DataFrame(
            [(t, *each) for t, each in listed("xrefs")], columns=["id", "xref", "relation"]
        ),
    }


def _mappings(sheet: Sheet) -> Tables:
    subject, target = sheet.require("subject", _CURIE, "an ID"), sheet.require("object", _CURIE, "an ID")
    exact = sheet["predicate"].isin(["skos:exactMatch", "owl:equivalentClass"]) & (sheet["modifier"] == "")
    sheet.filter(~exact, "not exact matches")
    sheet.credit = _MONDO if subject.str.startswith("MONDO:").any() else ""
    return {"term_xrefs": sheet.table(id=subject, xref=target, relation="exact")}


LAYOUTS = (
    Document("obo", _terms, lambda file: _records(_obo(file)), r"\s*(format-version:|\[Term\])"),
    Document("obographs", _terms, lambda file: _records(_obographs(file)), r'\s*\{\s*"graphs"'),
    Document("cellxgene", _terms, lambda file: _records(_cellxgene(file)), r'\s*\{\s*"\w+:\d+"\s*:\s*\{'),
    Headed(
        "sssom",
        _mappings,
        {
            "subject": "subjectid",
            "predicate": "predicateid",
            "modifier": "predicatemodifier",
            "object": "objectid",
        },
        ["subject predicate object"],
    ),
)
