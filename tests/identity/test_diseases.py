import pytest

from cda.schema import SUBCLASS, Kind
from tests.identity.worlds import (
    A1,
    DO,
    ONTOLOGIES,
    evidence,
    identity,
    ids,
    nodes,
    pairs,
    row,
    source,
)


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("Gastric Cancer ", "DOID:2"),
        ("mondo:0000002", "DOID:2"),
        ("Carcinoma, Hepatocellular", "DOID:4"),
        ("Hepatocellular carcinomas (HCC)", "DOID:4"),
        ("hcc", "DOID:4"),
        ("umls:C9000004", "DOID:4"),
        ("MESH:D900005", "DOID:5"),
        ("C9000004", "DOID:4"),
        ("d900005", "DOID:5"),
        ("DOID:6", "DOID:5"),
        ("Sprocket's ague", "DOID:5"),
        ("WART", "DOID:5"),
        ("Stomach Neoplasms", "DOID:2"),
        ("stomach tumour", "MONDO:0000007"),
        ("gastric carcinoma", "DOID:3"),
    ],
)
def test_the_same_disease_in_other_words(name, term):
    assert ids(identity(*ONTOLOGIES), "disease", name) == [term]


@pytest.mark.parametrize(
    "name",
    ["chronic widget fever", "gizmo fever", "Wart", "gastric cancre", "early gastric cancer", "DOID:99"],
)
def test_subtypes_and_near_matches_are_not_merged(name):
    assert ids(identity(*ONTOLOGIES), "disease", name) == [""]


def test_a_synonym_of_two_terms_is_ambiguous():
    answer = identity(DO).resolve("disease", ["shared ague"]).iloc[0]
    assert (answer["id"], answer["matched_by"]) == ("", "ambiguous: DOID:4, DOID:5")


def test_near_matches_are_suggested_and_those_with_evidence_first():
    known = identity(*ONTOLOGIES, evidence(row(circrna=A1, disease="stomach cancor")))
    assert known.suggest("disease", "stomach cancr", 2) == ["stomach cancor", "stomach cancer"]
    assert known.suggest("disease", "zzzz") == []
    assert "'stomach cancor' (did you mean 'stomach cancer'?)" in known.warnings("rows")[0]


def test_without_an_ontology_spellings_still_make_one_readable_node():
    spellings = [
        "Liver fibrosis",
        "Fibrosis, Hepatic",
        "liver  Fibrosis",
        "Non-Widget’s ague; Nonwidget ague",
    ]
    known = identity(evidence(*(row(disease=name) for name in spellings)))
    assert nodes(known, Kind.DISEASE)["name"].to_dict() == {
        "liver fibrosis": "Liver fibrosis",
        "non-widget ague": "Nonwidget ague",
    }
    assert ids(known, "disease", "HEPATIC FIBROSIS", "fibrosis") == ["liver fibrosis", ""]


def test_a_rows_identifier_resolves_its_name_but_a_broader_heading_does_not():
    rows = [
        row(disease="Odd; liver growth", disease_id="umls:C9000004"),
        row(disease="Early widget fever", disease_id="Widget fever"),
        row(disease="Rare thing", disease_id="umls:C9000009"),
    ]
    known = identity(*ONTOLOGIES, evidence(*rows))
    typed = ["odd liver growth", "early widget fever", "UMLS:C9000009"]
    assert ids(known, "disease", *typed) == ["DOID:4", "early widget fever", "rare thing"]
    assert nodes(known, Kind.DISEASE).loc["rare thing", "xrefs"] == ["UMLS:C9000009"]


def test_the_users_aliases_win():
    aliases = [
        ("disease", "gastric cancer", "gc"),
        ("disease", "GC", "widget fever"),
        ("disease", "DOID:4", "DOID:1"),
    ]
    known = identity(*ONTOLOGIES, source("mine", aliases=aliases))
    assert ids(known, "disease", "Gastric cancer", "gc", "HCC") == ["DOID:5", "DOID:5", "DOID:1"]


def test_one_hierarchy_without_cycles_reaches_the_roots():
    rows = [row(circrna=A1, disease=name) for name in ("Early gastric carcinoma", "flu with gastric cancer")]
    known = identity(*ONTOLOGIES, evidence(*rows))
    assert pairs(known, SUBCLASS) == {
        ("early gastric carcinoma", "DOID:3"),
        ("DOID:3", "DOID:2"),
        ("DOID:2", "DOID:1"),
        ("DOID:2", "MONDO:0000007"),
    }
    assert known.disease_relatives("DOID:2") == (
        {"DOID:1", "MONDO:0000007"},
        {"DOID:3", "DOID:10", "early gastric carcinoma"},
    )


def test_a_term_keeps_its_other_ids():
    node = nodes(identity(*ONTOLOGIES, evidence(row(disease="Gastric Cancer"))), Kind.DISEASE).loc["DOID:2"]
    assert node["name"] == "stomach cancer"
    assert node["aliases"] == ["Gastric Cancer", "MONDO:0000002", "gastric cancer", "stomach cancer"]
    assert node["xrefs"] == ["DOID:2", "MONDO:0000002", "OMIM:900002"]
