import json
import random
import stat
from dataclasses import replace
from zipfile import ZipFile

import pandas as pd
import pytest

from cda import api
from cda.errors import InputError, LimitError, NotEnoughDataError
from cda.exchange import archive
from tests.exchange.worlds import HEADER, cypher, fill, same_as
from tests.graphs import cda, contents, revision, wipe, write_table

OURS = "NOT n:CdaMeta AND NOT n:Disease"


@pytest.fixture(scope="module")
def saved(module_graph, tmp_path_factory):
    """The dump, and the graph's contents when it was made."""
    folder = tmp_path_factory.mktemp("saved")
    fill(folder)
    api.db_dump(folder / "graph.zip")
    return folder / "graph.zip", contents(OURS), api.predict("frond blight", model="katz")


def rewritten(source, target, change):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        change(members)
        for name, data in members.items():
            new.writestr(name, data)
    return target


def test_the_file_is_private_and_holds_only_plain_formats(saved):
    assert stat.S_IMODE(saved[0].stat().st_mode) == 0o600
    with ZipFile(saved[0]) as members:
        assert {name.rpartition(".")[2] for name in members.namelist()} == {"json", "parquet", "npz"}


def test_nothing_is_overwritten_unasked(saved):
    before = revision(), saved[0].read_bytes()
    for command in ("dump", "load"):
        refused = cda("db", command, saved[0])
        assert (refused.code, "--overwrite" in refused.err) == (2, True)
    assert (revision(), saved[0].read_bytes()) == before


def test_overwriting_restores_the_graph_and_spares_the_labs_data(saved, tmp_path):
    file, expected, _ = saved
    api.ingest(
        write_table(tmp_path / "more.tsv", HEADER, "hsa_circ_0900009|bark split|30000030|||up|confirmed")
    )
    api.train(["degree", "icircda-mf"])
    api.link("Disease", "name", "disease")
    cypher("MATCH (d:CdaDisease {id: 'DOID:77'}), (t:Disease {tag: 1}) CREATE (t)-[:NEAR]->(d)")
    theirs = contents("n:Disease")
    api.db_load(file, overwrite=True)
    assert contents(OURS) == expected
    assert contents("n:Disease") == theirs


def test_an_empty_database_takes_a_dump_and_its_rules_wait_for_their_nodes(saved, tmp_path):
    file, expected, predicted = saved
    wipe()
    with pytest.raises(NotEnoughDataError, match="nothing to dump"):
        api.db_dump(tmp_path / "empty.zip")
    api.db_load(file)
    assert contents(OURS) == [each for each in expected if "CDA_SAME_AS" not in each]
    pd.testing.assert_frame_equal(api.predict("frond blight", model="katz"), predicted)
    cypher("CREATE (:Disease {tag: 0, doid: 'DOID:88'})")
    api.ingest(
        write_table(tmp_path / "more.tsv", HEADER, "hsa_circ_0900009|bark split|30000030|||up|confirmed")
    )
    assert same_as() == [("DOID:88", 0)]


def test_ids_that_an_older_cda_derived_are_followed(saved, tmp_path):
    dump = archive.read_dump(saved[0])
    older = {model: pairs.replace("DOID:10534", "leaf scorch") for model, pairs in dump.predictions.items()}
    archive.write_dump(replace(dump, predictions=older), tmp_path / "older.zip")
    api.db_load(tmp_path / "older.zip", overwrite=True)
    found = api.query("MATCH ()-[:PREDICTED_BY_KATZ]->(d {id: 'DOID:10534'}) RETURN d.id")
    assert len(found) == (dump.predictions["katz"]["disease"] == "DOID:10534").sum() > 0


def newer(members):
    members["cda-dump.json"] = json.dumps({"version": archive.DUMP_VERSION + 1})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (newer, "newer cda"),
        (lambda members: members.pop("cda-dump.json"), "not written by"),
        (lambda members: members.pop("predictions/katz.parquet"), "damaged"),
        (lambda members: members.update({"runs/katz-1/scorer.npz": b"no arrays"}), "damaged"),
        (lambda members: members.update({"sources/0/evidence.parquet": b"no table"}), "damaged"),
    ],
)
def test_a_newer_or_incomplete_dump_is_refused(saved, tmp_path, change, message):
    before = revision()
    with pytest.raises(InputError, match=message):
        api.db_load(rewritten(saved[0], tmp_path / "bad.zip", change), overwrite=True)
    assert revision() == before


def test_a_cut_or_a_changed_byte_is_refused_or_harmless(saved, tmp_path):
    data, chance, file = saved[0].read_bytes(), random.Random(0), tmp_path / "bad.zip"
    whole = archive.read_dump(saved[0])
    refused = 0
    for at in [chance.randrange(len(data)) for _ in range(15)] + list(range(len(data) - 300, len(data), 20)):
        file.write_bytes(data[:at])
        with pytest.raises(InputError, match="damaged"):
            archive.read_dump(file)
        file.write_bytes(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :])
        try:
            read = archive.read_dump(file)
        except (InputError, LimitError):
            refused += 1
            continue
        assert (read.runs, read.rules) == (whole.runs, whole.rules)
        for own, other in zip(read.sources, whole.sources, strict=True):
            assert all(own.tables[name].equals(table) for name, table in other.tables.items())
    assert refused >= 15


def test_a_dump_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(LimitError, match="1,000 unpacked bytes"):
        api.db_load(saved[0])
