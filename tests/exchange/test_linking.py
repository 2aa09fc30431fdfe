import shlex

import pytest

from cda import api
from cda.cypher.statements import quoted
from cda.errors import InputError
from tests.exchange.worlds import HEADER, cypher, same_as, write_world
from tests.graphs import cda, contents, revision, write_table

BLIGHT, ROT, CANKER = "DOID:10534", "DOID:0050117", "DOID:77"


@pytest.fixture(scope="module")
def world(module_graph, tmp_path_factory):
    api.ingest(write_world(tmp_path_factory.mktemp("world")))


@pytest.fixture(autouse=True)
def no_lab(world):
    cypher("MATCH (n) WHERE n.tag IS NOT NULL OR n:CdaLinkRule DETACH DELETE n")


def add(label, *nodes):
    """Nodes tagged by their place, unless they bring a tag."""
    rows = [{"tag": tag} | node for tag, node in enumerate(nodes)]
    cypher(f"UNWIND $rows AS row CREATE (n:{quoted(label)}) SET n = row", rows=rows)


def counts(*rule, **options):
    return api.link(*rule, **options)[["matched", "ambiguous", "unmatched"]].iloc[0].tolist()


SPELLINGS = {
    ("disease", BLIGHT): [
        *("DOID:10534", "DOID_10534", " doid:10534 ", "DOID10534", "Disease::DOID:10534"),
        *("http://purl.obolibrary.org/obo/DOID_10534", "https://identifiers.org/doid/DOID:10534"),
        *("MONDO:0001056", "MONDO_1056", "MESH:D900001", "D900001", "http://id.nlm.nih.gov/mesh/D900001"),
        *("UMLS_CUI:C9000001", "umls:C9000001", "C9000001", "Frond Blight", "leaf-scorch"),
        *(["ICD10:X1", "DOID:10534"], "ICD10:X1|DOID:10534", ["root rot", "DOID:10534"]),
    ],
    ("gene", "HIPK3"): [
        *("HIPK3", "NCBIGene:10114", "entrez:10114", "HGNC:4915", "Gene::NCBIGene:10114"),
        *("http://identifiers.org/ncbigene/10114", "https://www.ncbi.nlm.nih.gov/gene/10114"),
    ],
    ("mirna", "hsa-miR-9001-5p"): ["hsa-miR-9001-5p", "miR-9001-5p", "HSA-MIR-9001-5P"],
    ("circrna", "hsa_circ_0900001"): ["hsa_circ_0900001", "circ_0900001", "circbase:hsa_circ_0900001"],
}
STRANGERS = ["DOID:88", "HP:10534", "MONDO:0010534", "HGNC:10114", "mmu-miR-9001-5p", "", True, [], [1.5]]


@pytest.mark.parametrize(("kind", "entity"), SPELLINGS)
def test_every_common_spelling_matches_and_no_other_namespace_does(kind, entity):
    spellings = SPELLINGS[kind, entity]
    add("Thing", *({"key": each} for each in [*spellings, *STRANGERS]), {"other": entity})
    found = counts("Thing", "key", kind)
    assert same_as() == [(entity, tag) for tag in range(len(spellings))]
    assert found == [len(spellings), 0, len(STRANGERS)]


def test_a_bare_number_needs_a_namespace_or_a_name_that_agrees():
    add("Thing", {"key": 10114}, {"key": 10114, "name": "HIPK3"}, {"key": 10114, "name": "OTHER1"})
    assert counts("Thing", "key", "gene") == [1, 1, 1]
    assert same_as() == [("HIPK3", 1)]
    assert counts("Thing", "key", "gene", namespace="hgnc") == [0, 0, 3]
    assert same_as() == []
    assert counts("Thing", "key", "gene", namespace="entrez") == [3, 0, 0]


def test_a_property_names_the_namespace_of_its_numbers():
    add("Thing", {"doid": 77, "mondo_id": "77", "entrez_id": 7157.0}, {"doid": 50117})
    for rule in (("doid", "disease"), ("mondo_id", "disease"), ("entrez_id", "gene")):
        api.link("Thing", *rule)
    assert same_as() == [(ROT, 0), (ROT, 1), (CANKER, 0), ("TP53", 0)]


def test_what_is_ambiguous_is_reported_and_not_linked():
    add("Thing", {"key": "wilting sickness"}, {"key": [BLIGHT, ROT]}, {"key": ["DOID:88", "MESH:D900001"]})
    shown = cda("link", "--label=Thing", "--property=key", "--kind=disease", "--details", "--format=tsv")
    rows = shown.rows()
    assert rows.query("status == 'ambiguous'")["detail"].tolist() == [f"fits {ROT}, {BLIGHT}"] * 2
    assert sorted(rows.query("status == 'unmatched'")["id"]) == [ROT, "DOID:1", BLIGHT, CANKER]
    assert "wilting sickness" in shown.err
    assert same_as() == []


def test_another_species_gene_is_not_ours():
    taxa = [{"in_taxon": "NCBITaxon:9606"}, {"in_taxon": ["NCBITaxon:10090"]}, {}]
    add("Thing", *({"key": "Hipk3"} | each for each in taxa))
    assert counts("Thing", "key", "gene") == [1, 1, 1]
    assert same_as() == [("HIPK3", 0)]


def add_hetionet():
    add("Disease", {"identifier": BLIGHT, "name": "their blight", "source": "Disease Ontology"})
    add("Gene", {"identifier": 10114, "name": "OLD3", "source": "Entrez Gene", "tag": 1})
    add("Symptom", {"identifier": "D900001", "name": "root rot", "tag": 2})
    return [(BLIGHT, 0), ("HIPK3", 1)]


def add_primekg(disease="disease", gene="gene__protein"):
    add(disease, {"node_index": 1056, "node_id": "77", "node_name": "their rot", "node_source": "MONDO"})
    add(gene, {"node_index": 7157, "node_id": "10114", "node_name": "OLD3", "node_source": "NCBI", "tag": 1})
    add(disease, {"node_id": "5_1056_9", "node_source": "MONDO_grouped", "tag": 2})
    add(disease, {"node_id": "77_1056", "node_source": "MONDO_grouped", "tag": 3})
    add("Node", {"node_id": "1056", "node_name": "stem canker", "node_source": "HPO", "tag": 4})
    return [(ROT, 0), (BLIGHT, 2), ("HIPK3", 1)]


def add_primekg_under_one_label():
    return add_primekg("Node", "Node")


def test_a_number_of_another_source_is_no_match():
    add("Node", {"node_id": "1056", "node_source": "HPO"}, {"node_index": 1056, "node_source": "MONDO"})
    assert counts("Node", "node_id", "disease") == [0, 0, 1]
    assert counts("Node", "node_index", "disease") == [0, 1, 0]


def add_biolink():
    add("biolink:Disease", {"id": "MONDO:0001056", "xref": ["DOID:10534"]})
    add("biolink:Gene", {"tag": 1, "id": "HGNC:11998", "symbol": "TP53", "in_taxon": "NCBITaxon:9606"})
    add("biolink:Gene", {"tag": 2, "id": "RGD:1", "symbol": "Tp53", "in_taxon": "NCBITaxon:10116"})
    cypher("MATCH (n) WHERE n.tag IS NOT NULL SET n:`biolink:NamedThing`")
    return [(BLIGHT, 0), ("TP53", 1)]


@pytest.mark.parametrize("fill", [add_hetionet, add_primekg, add_primekg_under_one_label, add_biolink])
def test_proposals_change_nothing_and_link_the_public_graphs(fill):
    expected, before = fill(), contents("true")
    commands = cda("link", "--format", "tsv").rows()["command"]
    assert contents("true") == before
    for command in commands:
        assert cda(*shlex.split(command)[1:]).code == 0
    assert same_as() == expected
    assert api.link()["applied"].all()


def test_dry_run_previews_and_undo_removes_only_our_links():
    add("Thing", {"key": BLIGHT, "name": "frond blight"}, {"key": ROT})
    cypher("MATCH (d:CdaDisease {id: $id}), (t:Thing {tag: 0}) CREATE (d)-[:SAME_AS]->(t)", id=CANKER)
    before, unchanged = contents(), revision()
    assert counts("Thing", "key", "disease", dry_run=True) == [2, 0, 0]
    assert (contents(), revision()) == (before, unchanged)

    api.link("Thing", "key", "disease")
    api.link("Thing", "name", "disease")
    linked = revision()
    api.link("Thing", "key", "disease")
    assert api.link(undo=True, dry_run=True)["links"].tolist() == [2, 1]
    assert (same_as(), revision()) == ([(ROT, 1), (BLIGHT, 0)], linked)
    api.link("Thing", "key", "disease", undo=True)
    assert same_as() == [(BLIGHT, 0)]
    api.link(undo=True)
    assert contents() == before


def test_a_rule_follows_entities_as_they_arrive_change_and_go(tmp_path):
    add("Thing", {"key": "DOID:88"}, {"key": "bud drop"}, {"key": BLIGHT})
    api.link("Thing", "key", "disease")
    rows = [
        "hsa_circ_0900001|bark split|30000011||||confirmed",
        "hsa_circ_0900001|bud drop|30000012||||confirmed",
    ]
    api.ingest(write_table(tmp_path / "later.tsv", HEADER, *rows))
    assert same_as() == [(BLIGHT, 2), ("DOID:88", 0), ("bud drop", 1)]
    api.ingest(write_table(tmp_path / "names.tsv", "kind|alias|target", f"disease|bud drop|{ROT}"))
    assert same_as() == [(ROT, 1), (BLIGHT, 2), ("DOID:88", 0)]
    api.remove("names")
    api.remove("later")
    assert same_as() == [(BLIGHT, 2)]
    assert api.query("MATCH (n {retired: true}) RETURN n").empty


def test_labels_and_properties_stay_text():
    label, key = "a`) DETACH DELETE (node // %label $keys", "b` c\\'"
    add(label, {key: BLIGHT})
    assert counts(label, key, "disease") == [1, 0, 0]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("thing", "key", "disease"), {}, "Their labels are: .*Thing"),
        (("CdaDisease", "id", "disease"), {}, "None of your own nodes"),
        (("Thing", "Key", "disease"), {}, "They have: key, tag"),
        (("Thing", "", "disease"), {}, "They have: key, tag"),
        (("Thing", "key", "drug"), {}, "--kind must be"),
        (("Thing", "key"), {}, "together"),
        (("Thing", "key", "gene"), {"namespace": "DOID"}, "NCBIGene, HGNC"),
        (("Thing", "key", "gene"), {"undo": True}, "No link rule"),
    ],
)
def test_mistakes_are_named_and_change_nothing(arguments, options, message):
    add("Thing", {"key": BLIGHT})
    before = revision()
    with pytest.raises(InputError, match=message):
        api.link(*arguments, **options)
    assert revision() == before
