"""What a lab hangs on our nodes survives when their IDs change or their evidence goes."""

import pytest

from cda import api
from tests.graphs import write_ontology, write_table

pytestmark = pytest.mark.usefixtures("graph")

TERMS = {"DOID:2": ("frond blight", None, "leaf scorch")}


@pytest.fixture
def annotated(graph, tmp_path):
    rows = ["hsa_circ_0900001|frond blight|30000001", "hsa_circ_0900002|leaf scorch|30000002"]
    api.ingest(write_table(tmp_path / "lab.tsv", "circRNA|disease|PMID", *rows))
    api.query(
        """MATCH (a:CdaDisease {name: 'frond blight'}), (b:CdaDisease {name: 'leaf scorch'})
        SET a.note = 'first', a.owner = 'bench 1', b.note = 'second', b.seen = date('2026-01-02'), b:Watched
        CREATE (drug:Compound {name: 'copper'}),
               (drug)-[:TREATS {dose: 1}]->(a), (drug)-[:TREATS {dose: 2}]->(b),
               (b)-[:SUBCLASS_OF {by: 'us'}]->(a), (b)-[:STUDIED_IN]->(:Project)""",
        write=True,
    )


def treated():
    found = api.query("MATCH (:Compound)-[t:TREATS]->(d) RETURN t.dose, d.id, d.retired ORDER BY t.dose")
    return found.to_numpy().tolist()


@pytest.mark.usefixtures("annotated")
def test_a_merge_keeps_both_nodes_notes_labels_and_relationships(tmp_path):
    api.ingest(write_ontology(tmp_path / "terms.obo", TERMS))
    (node,) = api.query("MATCH (d:CdaDisease) RETURN d")["d"]
    assert (node["id"], node["labels"]) == ("DOID:2", ["CdaDisease", "Watched"])
    assert (node["owner"], node["seen"]) == ("bench 1", "2026-01-02")
    assert sorted(value for key, value in node.items() if key.startswith("note")) == ["first", "second"]
    assert treated() == [[1, "DOID:2", None], [2, "DOID:2", None]]
    outgoing = api.query("MATCH (:CdaDisease)-[r]->() RETURN type(r) AS type, r.by AS by ORDER BY type")
    assert outgoing.to_numpy().tolist() == [["STUDIED_IN", None], ["SUBCLASS_OF", "us"]]


@pytest.mark.usefixtures("annotated")
def test_a_node_that_loses_its_evidence_is_retired_and_can_return(tmp_path):
    before = treated()
    api.remove("lab")
    assert treated() == [[dose, id_, True] for dose, id_, _ in before]
    assert api.query("MATCH (c:CdaCircRNA) RETURN c").empty
    assert api.status().query("section == 'nodes'")["count"].sum() == 0
    api.ingest(tmp_path / "lab.tsv")
    assert treated() == before
    assert sorted(api.query("MATCH (d:CdaDisease) RETURN d.note AS note")["note"]) == ["first", "second"]


def test_notes_follow_a_node_back_when_the_ontology_is_removed(tmp_path):
    api.ingest(
        write_table(tmp_path / "lab.tsv", "circRNA|disease|PMID", "hsa_circ_0900001|leaf scorch|30000001")
    )
    (plain_id,) = api.query("MATCH (d:CdaDisease) RETURN d.id AS id")["id"]
    api.ingest(write_ontology(tmp_path / "terms.obo", TERMS))
    api.query(
        "MATCH (:CdaCircRNA)-[a]->(d:CdaDisease {id: 'DOID:2'}) SET d.note = 'mine', a.note = 'too'",
        write=True,
    )
    api.remove("terms")
    found = api.query("MATCH (:CdaCircRNA)-[a]->(d:CdaDisease) RETURN d.id, d.note, a.note")
    assert found.to_numpy().tolist() == [[plain_id, "mine", "too"]]
