import itertools
import random

import pandas as pd
import pytest

from cda import api
from cda.api.context import read
from cda.errors import InputError
from cda.schema import Kind
from tests.graphs import SYNTHETIC, contents, revision, wipe, write_ontology, write_table

pytestmark = pytest.mark.usefixtures("graph")

HEADER = "circRNA|disease|PMID"
TERMS = {
    "DOID:1": ("fern blight", None),
    "DOID:2": ("frond blight", "DOID:1", "blight of the frond"),
}


def associations():
    found = api.query(
        "MATCH (c:CdaCircRNA)-[a:ASSOCIATED_WITH]->(d:CdaDisease) "
        "RETURN c.id AS c, d.id AS d, a.pmids AS pmids"
    )
    return {(row.c, row.d): row.pmids for row in found.itertuples()}


def test_every_row_becomes_evidence_and_the_counts_add_up(tmp_path):
    table = write_table(
        tmp_path / "lab.tsv",
        "circRNA|disease|PMID|species",
        "hsa_circ_0900001|frond blight|30000001|Human",
        "HSA_CIRC_0900001|Frond Blight|30000002|Human",
        "mmu_circ_0900001|frond blight|30000003|Mouse",
        "hsa_circ_0900002||30000004|Human",
    )
    counts = api.ingest(table, rejects=tmp_path / "rejects.tsv")
    assert counts[["read", "loaded", "filtered", "rejected"]].to_numpy().tolist() == [[4, 2, 1, 1]]
    assert pd.read_csv(tmp_path / "rejects.tsv", sep="\t")["row"].tolist() == [5]
    assert list(associations().values()) == [[30000001, 30000002]]
    rows = api.query(
        "MATCH (:CdaCircRNA)<-[:CDA_MENTIONS]-(e:CdaEvidence)-[:CDA_REPORTED_IN]->(p:CdaPublication) "
        "RETURN e.source, e.file, e.row, e.circrna, p.id ORDER BY e.row"
    )
    assert rows.to_numpy().tolist() == [
        ["lab", "lab.tsv", 2, "hsa_circ_0900001", 30000001],
        ["lab", "lab.tsv", 3, "HSA_CIRC_0900001", 30000002],
    ]


def test_ingesting_twice_changes_nothing_even_in_another_format(tmp_path):
    api.ingest(SYNTHETIC)
    before = contents(), revision()
    pd.read_csv(SYNTHETIC[0], sep="\t", keep_default_na=False).to_excel(tmp_path / "copy.xlsx", index=False)
    again = api.ingest([*SYNTHETIC, tmp_path / "copy.xlsx"])
    assert set(again["action"]) == {"unchanged"}
    assert (contents(), revision()) == before


def test_one_bad_file_stops_the_good_ones(tmp_path):
    (tmp_path / "notes.txt").write_text("shopping list\nmilk and eggs\n")
    with pytest.raises(InputError, match=r"notes\.txt"):
        api.ingest([SYNTHETIC[0], tmp_path / "notes.txt"])
    assert contents("true") == []


def test_a_dry_run_counts_and_writes_nothing():
    assert api.ingest(SYNTHETIC[0], dry_run=True)["loaded"].tolist() == [306]
    assert contents("true") == []


def test_two_tables_never_replace_each_other_by_accident(tmp_path):
    table = write_table(tmp_path / "lab.tsv", HEADER, "hsa_circ_0900001|frond blight|30000001")
    api.ingest(table)
    before = contents()
    write_table(table, HEADER, "hsa_circ_0900002|frond blight|30000002")
    with pytest.raises(InputError, match="--source"):
        api.ingest(table)
    assert contents() == before

    assert api.ingest(table, source="lab")["action"].tolist() == ["replaced"]
    replaced = contents()
    wipe()
    api.ingest(table)
    assert replaced == contents()


def test_rejects_never_overwrite_an_input(tmp_path):
    table = write_table(tmp_path / "lab.tsv", HEADER, "hsa_circ_0900001|frond blight|30000001")
    with pytest.raises(InputError, match="also an input"):
        api.ingest(table, rejects=table)
    assert "hsa_circ_0900001" in table.read_text()


def test_a_paper_in_two_databases_counts_once(tmp_path):
    first = write_table(tmp_path / "first.tsv", HEADER, "hsa_circ_0900001|frond blight|30000001")
    second = write_table(tmp_path / "second.tsv", HEADER, "circ_0900001|Frond blight|30000001")
    api.ingest([first, second])
    found = api.query("MATCH ()-[a:ASSOCIATED_WITH]->() RETURN a.pmids AS pmids, a.sources AS sources")
    assert found.to_dict("records") == [{"pmids": [30000001], "sources": ["first", "second"]}]


def random_files(folder, seed):
    rng = random.Random(seed)
    circrnas = ["hsa_circ_0900001", "hsa_circ_900001", "circ-0900002", "circFERN1", "Circ_FERN1", "mystery"]
    diseases = ["frond blight", "Blight of the frond", "fern blight", "root rot"]

    def rows():
        return [f"{rng.choice(circrnas)}|{rng.choice(diseases)}|3000000{rng.randrange(9)}" for _ in range(8)]

    return [
        write_table(folder / "first.tsv", HEADER, *rows()),
        write_table(folder / "second.tsv", HEADER, *rows()),
        write_ontology(folder / "terms.obo", TERMS),
        write_table(folder / "old_ids.txt", "circID|name", "hsa_circ_0900002|hsa_circ_900001"),
    ]


def test_the_order_of_files_does_not_matter(tmp_path):
    files = random_files(tmp_path, 0)
    api.ingest(files)
    together = contents()
    assert any("DOID:2" in each for each in together)
    for order in [files, *random.Random(0).sample(list(itertools.permutations(files)), 3)]:
        wipe()
        for file in order:
            api.ingest(file)
        assert contents() == together


def test_remove_leaves_the_graph_as_if_never_loaded(tmp_path):
    files = random_files(tmp_path, 5)
    for file in files:
        wipe()
        api.ingest([each for each in files if each != file])
        without = contents()
        api.ingest(file)
        assert contents() != without
        api.remove(file.stem)
        assert contents() == without


def test_removing_an_unknown_source_lists_the_known_ones():
    api.ingest(SYNTHETIC[0])
    with pytest.raises(InputError, match="synthetic_entries"):
        api.remove("entries")


def test_rows_can_come_from_the_labs_own_graph():
    api.query("CREATE (:Hit {rna: 'hsa_circ_0900001', illness: 'root rot', paper: 30000001})", write=True)
    cypher = "MATCH (h:Hit) RETURN h.rna AS circRNA, h.illness AS disease, h.paper AS PMID"
    with pytest.raises(InputError, match="--source"):
        api.ingest(cypher=cypher)
    api.ingest(cypher=cypher, source="hits")
    assert list(associations().values()) == [[30000001]]
    with pytest.raises(InputError, match="writes"):
        api.ingest(cypher="CREATE (h:Hit) RETURN 'x' AS circRNA, 'y' AS disease", source="hits")


def test_ready_answers_are_what_resolving_gives_and_follow_the_sources(tmp_path):
    for file in random_files(tmp_path, 3):
        api.ingest(file)
        pairs = api.query("MATCH (c)-[:ASSOCIATED_WITH]->(d) RETURN c.name AS circrna, d.name AS disease")
        for kind in Kind.CIRCRNA, Kind.DISEASE:
            names = pairs[kind.value].tolist()
            ready, resolved = read(
                lambda view, k=kind, n=names: (view.answered(k, n), view.identity.resolve(k, n))
            )
            pd.testing.assert_frame_equal(ready, resolved)


def test_hostile_text_stays_text(tmp_path):
    name = "x'}) DETACH DELETE n // `%label $rows"
    api.ingest(write_table(tmp_path / "lab.tsv", HEADER, f"hsa_circ_0900001|{name}|30000001"), source=name)
    assert api.query("MATCH (e:CdaEvidence) RETURN e.disease, e.source").to_numpy().tolist() == [[name, name]]
