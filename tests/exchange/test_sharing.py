"""cda as a guest: beside a lab's own data, and on its own server, of another release, behind TLS."""

from contextlib import contextmanager

import pandas as pd
import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from cda import api
from cda.api.context import database
from cda.errors import LimitError
from cda.katz.model import Katz
from tests.exchange.worlds import HEADER, add_lab_diseases, cypher, fill, same_as, write_world
from tests.graphs import SYNTHETIC, cda, contents, wipe, write_table
from tests.servers import CALENDAR, quick_starts, throwaway_server

READING = [
    ("status",),
    ("resolve", "--kind", "disease", "leaf scorch"),
    ("metapaths",),
    ("runs", "katz"),
    ("predict", "--disease", "frond blight"),
    ("explain", "hsa_circ_0900004", "frond blight"),
    ("report", "--disease", "frond blight", "--out", "report.html"),
    ("query", "MATCH (n:Disease) RETURN n"),
    ("link",),
    ("link", "--label", "Disease", "--property", "doid", "--kind", "disease", "--dry-run"),
    ("export", "--format", "kgx", "--out", "kgx"),
    ("db", "dump", "graph.zip", "--overwrite"),
    ("db", "status"),
]


def run(*commands):
    for command in commands:
        outcome = cda(*command)
        assert outcome.code == 0, (command, outcome.err)


def add_lab_graph():
    cypher("CREATE CONSTRAINT lab_doid FOR (d:Disease) REQUIRE d.doid IS UNIQUE")
    cypher("CREATE INDEX lab_name FOR (c:Compound) ON (c.name)")
    cypher("CREATE INDEX lab_score FOR ()-[a:ASSOCIATED_WITH]-() ON (a.score)")
    cypher(
        """MATCH (c:CdaCircRNA {id: 'hsa_circ_0900003'}), (ours:CdaDisease {name: 'frond blight'})
        CREATE (theirs:Disease {tag: 0, doid: 'DOID:10534', id: 'DOID:10534'}),
               (drug:Compound {name: 'copper'}), (own:CircRNA {id: 'hsa_circ_0900001'}),
               (:Run {number: 1}), (:Meta {revision: 7}),
               (drug)-[:TREATS {lab: 1}]->(theirs), (drug)-[:TREATS {lab: 2}]->(ours),
               (own)-[:ASSOCIATED_WITH {lab: 3, score: 0.5}]->(theirs),
               (own)-[:PREDICTED_BY_KATZ {lab: 4}]->(ours), (c)-[:ASSOCIATED_WITH {lab: 5}]->(ours),
               (c)-[:PREDICTED_BY_KATZ {lab: 6, stale: false}]->(ours),
               (ours)-[:SUBCLASS_OF {lab: 7}]->(theirs), (own)-[:CDA_SAME_AS {lab: 8}]->(theirs)
        SET ours.note = 'mine', ours:Watched"""
    )


def lab_part():
    queries = [
        "MATCH (n) WHERE none(l IN labels(n) WHERE l STARTS WITH 'Cda') "
        "RETURN elementId(n) AS id, n ORDER BY id",
        "MATCH (a)-[r]->(b) WHERE r.lab IS NOT NULL RETURN elementId(a), r, elementId(b) ORDER BY r.lab",
        "MATCH (n:Watched) RETURN elementId(n), n.note",
        *(
            f"SHOW {each} YIELD name, labelsOrTypes, properties WHERE NOT name STARTS WITH 'cda_'"
            for each in ("CONSTRAINTS", "INDEXES")
        ),
    ]
    return [api.query(query).to_numpy().tolist() for query in queries]


def run_every_command_beside_a_lab(folder):
    *references, public = write_world(folder)
    api.ingest(public)
    add_lab_graph()
    before = lab_part()
    rows = "MATCH (c:CircRNA)-[:ASSOCIATED_WITH]->(d:Disease) RETURN c.id AS circRNA, d.doid AS disease"
    run(
        ("link", "--label", "Disease", "--property", "doid", "--kind", "disease"),
        ("ingest", *references, *SYNTHETIC),
        ("ingest", "--cypher", rows, "--source", "ours"),
        ("train", "--model", "katz"),
        ("evaluate", "--model", "degree"),
        *READING,
    )
    assert lab_part() == before
    # The lab's look-alike relationships are no evidence to us.
    found = api.query(
        """MATCH (c:CdaCircRNA)-[p:PREDICTED_BY_KATZ]->(d:CdaDisease)-[:CDA_SAME_AS]->(theirs)
        MATCH (theirs)<-[:TREATS]-(x:Compound)
        WHERE p.rank_in_disease <= 1000 RETURN c.id AS circrna, x.name AS compound"""
    )
    assert ["hsa_circ_0900003", "copper"] in found.to_numpy().tolist()
    run(
        *(("remove", name) for name in ("synthetic_entries", "public", "ours")),
        ("db", "load", "graph.zip", "--overwrite"),
    )
    assert same_as() == [("DOID:10534", 0), ("hsa_circ_0900001", 0)]
    run(("link", "--undo"))
    assert lab_part() == before


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def their_server(tmp_path_factory):
    """The calendar release, which takes only TLS."""
    home, authority = tmp_path_factory.mktemp("theirs"), trustme.CA()
    authority.cert_pem.write_to_path(home / "authority.pem")
    issued, keys = authority.issue_cert("127.0.0.1"), home / "keys"
    keys.mkdir()
    issued.cert_chain_pems[0].write_to_path(keys / "public.crt")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (keys / "private.key").write_bytes(key.private_bytes(*form))
    tls = ("server.bolt.tls_level=REQUIRED", "dbms.ssl.policy.bolt.enabled=true")
    tls += (f"dbms.ssl.policy.bolt.base_directory={keys.as_posix()}",)
    release = CALENDAR._replace(settings=(*CALENDAR.settings, *tls, "db.memory.transaction.max=200m"))
    with quick_starts(), throwaway_server(home, release, start=False) as server:
        yield server, tls


@contextmanager
def using(server):
    connection = server.ensure_running()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", connection.uri.replace("bolt:", "neo4j+s:"))
        patch.setenv("NEO4J_PASSWORD", connection.password)
        patch.setenv("NEO4J_DATABASE", "neo4j")
        patch.setenv("SSL_CERT_FILE", str(server.home / "authority.pem"))
        yield


def test_every_command_leaves_a_labs_data_unchanged(graph, tmp_path):
    run_every_command_beside_a_lab(tmp_path)


def test_and_so_on_its_own_server(their_server, tmp_path):
    with using(their_server[0]):
        wipe()
        run_every_command_beside_a_lab(tmp_path)


def test_a_dump_moves_to_another_release_and_retrains_to_the_same_ranks(graph, their_server, tmp_path):
    fill(tmp_path)
    api.ingest(SYNTHETIC)
    api.train("katz", seed=3)
    api.db_dump("graph.zip")
    expected, ranks = contents(), api.predict(all=True)
    with using(their_server[0]):
        wipe()
        add_lab_diseases()
        api.db_load("graph.zip")
        assert contents() == expected
        pd.testing.assert_frame_equal(api.predict(all=True), ranks)
        (retrained,) = api.train("katz", seed=3)["run"]
        pd.testing.assert_frame_equal(api.predict(all=True), ranks)
        pd.testing.assert_frame_equal(api.shortlist(retrained), api.shortlist("katz-3"))


def test_a_commit_that_runs_out_of_memory_is_not_tried_again(their_server):
    done = []

    def work(transaction):
        properties = ", ".join(f"p{n}: 'text number ' + i" for n in range(12))
        transaction.run(f"UNWIND range(1, 50000) AS i CREATE (:Ballast {{{properties}}})")
        done.append(True)

    with using(their_server[0]):
        with pytest.raises(LimitError, match="ran out of memory, and nothing was changed"):
            database().write(work)
        assert (done, contents("n:Ballast")) == ([True], [])


def test_a_write_past_the_heap_is_refused_first_with_advice(their_server, tmp_path, monkeypatch):
    rows = [f"hsa_circ_{n:07}|blight {n % 40}|{30_000_000 + n}" for n in range(14_000)]
    with using(their_server[0]):
        wipe()
        refused = cda("ingest", write_table(tmp_path / "all.tsv", "circRNA|disease|PMID", *rows))
        assert (refused.code, "allows a transaction 0.2 GB" in refused.err) == (2, True), refused.err
        assert "in 3 parts" in refused.err and contents() == []

        api.ingest(write_table(tmp_path / "part.tsv", "circRNA|disease|PMID", *rows[:2000]))
        monkeypatch.setattr(Katz, "fit", lambda *_: pytest.fail("the refusal should come before training"))
        with pytest.raises(LimitError, match=r"needs at least 0\.3 GB .* --top 16 would fit"):
            api.train("katz", top=40)


def test_reading_needs_no_right_to_write(their_server, tmp_path):
    """Community has no roles, so the whole database is set read-only."""
    server, tls = their_server
    with using(server):
        wipe()
        fill(tmp_path)
    server.stop()
    settings = (*CALENDAR.settings, *tls, "server.databases.default_to_read_only=true")
    with throwaway_server(server.home, CALENDAR._replace(settings=settings)) as locked, using(locked):
        run(*READING)
        table = write_table(tmp_path / "new.tsv", HEADER, "hsa_circ_0900009|root rot|30000031|||up|confirmed")
        for command in (("ingest", table), ("link", "--undo")):
            refused = cda(*command)
            assert (refused.code, "may not do this" in refused.err) == (2, True), refused.err
