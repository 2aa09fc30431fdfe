import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from cda import api
from cda.api.context import database
from cda.cypher.statements import quoted
from cda.errors import ServerError
from tests.graphs import SYNTHETIC, cda, contents, revision, write_table

pytestmark = pytest.mark.usefixtures("graph")


def test_a_read_runs_again_when_a_write_lands_under_it():
    api.ingest(SYNTHETIC[0])
    seen = []

    def work(transaction):
        seen.append(transaction.rows("MATCH (s:CdaSource) RETURN count(s) AS n")[0]["n"])
        if len(seen) == 1:
            api.ingest(SYNTHETIC[1])
        return seen[-1]

    assert database().read(work) == 2
    assert seen == [1, 2]


def test_a_failed_write_leaves_nothing():
    api.ingest(SYNTHETIC[0])
    before = contents("true")

    def work(transaction):
        transaction.run("MATCH (c:CdaCircRNA) DETACH DELETE c")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        database().write(work)
    assert contents("true") == before


def test_writers_queue_and_none_is_lost(tmp_path):
    tables = [
        write_table(tmp_path / f"lab{n}.tsv", "circRNA|disease|PMID", f"hsa_circ_0900001|root rot|3000000{n}")
        for n in range(4)
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(api.ingest, tables))
    assert revision() == [4]
    found = api.query("MATCH ()-[a:ASSOCIATED_WITH]->() RETURN a.pmids AS pmids")
    assert found["pmids"].tolist() == [[30000000, 30000001, 30000002, 30000003]]


def test_a_newer_format_is_refused_for_reading_and_writing():
    api.ingest(SYNTHETIC[0])
    api.query("MATCH (m:CdaMeta) SET m.format_version = 99", write=True)
    for command in (api.status, lambda: api.ingest(SYNTHETIC[1])):
        with pytest.raises(ServerError, match="newer cda, in format 99"):
            command()


def test_only_our_prefixes_are_used():
    api.ingest(SYNTHETIC)
    assert all(
        label.startswith("Cda")
        for labels in api.query("MATCH (n) RETURN DISTINCT labels(n) AS l")["l"]
        for label in labels
    )
    names = api.query("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'")["name"]
    assert len(names) and names.str.startswith("cda_").all()


@pytest.mark.parametrize("name", ["a`b", "a b) DETACH DELETE n //", "a\\b", "%label", "Krankheit ü"])
def test_any_name_can_be_quoted_as_a_label(name):
    assert api.query(f"CREATE (n:{quoted(name)}) RETURN labels(n) AS labels", write=True)["labels"][0] == [
        name
    ]


def test_an_escaped_backtick_cannot_end_a_label():
    assert (
        len(
            api.query(f"CREATE (n:{quoted(chr(92) + 'u0060:Other')}) RETURN labels(n) AS l", write=True)["l"][
                0
            ]
        )
        == 1
    )


def test_neo4j_uri_is_used_and_its_faults_are_named(graph, monkeypatch):
    api.ingest(SYNTHETIC[0])
    private = graph.ensure_running()
    monkeypatch.setenv("CDA_HOME", str(graph.home / "unused"))
    monkeypatch.setenv("NEO4J_URI", private.uri.replace("bolt:", "neo4j:"))
    monkeypatch.setenv("NEO4J_PASSWORD", private.password)
    assert "synthetic_entries" in cda("status").out
    assert not (graph.home / "unused").exists()

    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    assert "no database 'elsewhere'" in cda("status").err

    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    refused = cda("status")
    assert (refused.code, "refused the password" in refused.err, "not-the-password" in refused.err) == (
        2,
        True,
        False,
    )

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", uri := f"bolt://127.0.0.1:{closed.getsockname()[1]}")
        down = cda("status")
    assert down.code == 2
    assert f"not answering at {uri}" in down.err


def test_a_deadlock_is_tried_again():
    api.query("CREATE (:Lab {id: 1}), (:Lab {id: 2})", write=True)
    both_hold_one, attempts = threading.Barrier(2), []

    def add_one_to_both(order):
        def work(transaction):
            attempts.append(order)
            transaction.run("MATCH (n:Lab {id: $id}) SET n.sum = coalesce(n.sum, 0) + 1", id=order[0])
            if attempts.count(order) == 1:
                both_hold_one.wait(60)
            transaction.run("MATCH (n:Lab {id: $id}) SET n.sum = coalesce(n.sum, 0) + 1", id=order[1])

        database()._transact(work, write=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(add_one_to_both, [(1, 2), (2, 1)]))
    assert len(attempts) > 2
    assert api.query("MATCH (n:Lab) RETURN n.sum AS sum")["sum"].tolist() == [2, 2]
