"""What is stored for speed says the same as the graph, and the graph is mended from the tables."""

import pandas as pd
import pytest

from cda import api
from cda.api.context import read
from cda.columns import cells
from cda.cypher.sync import DIGEST, with_digests
from tests.exchange.worlds import fill
from tests.graphs import SYNTHETIC, contents, write_table


def test_the_ready_findings_are_the_graphs_and_can_be_done_without(graph, tmp_path):
    fill(tmp_path)
    in_graph = api.query(
        """MATCH (c:CdaCircRNA {species: 'human'})-[e:ASSOCIATED_WITH|TESTED_NOT_ASSOCIATED]->(d:CdaDisease)
        RETURN c.id AS circrna, d.id AS disease, type(e) <> 'ASSOCIATED_WITH' AS negative, e.pmids AS pmids,
               coalesce(e.direction, '') AS direction, e.unpublished AS unpublished, c.name AS circrna_name,
               coalesce(c.host_gene, '') AS host_gene, d.name AS disease_name
        ORDER BY circrna, disease, negative"""
    )
    assert in_graph["negative"].any() and in_graph["unpublished"].any()
    findings = read(lambda view: view.knowledge.findings)
    assert {name: cells(findings[name]) for name in in_graph} == in_graph.to_dict("list")

    listed = api.predict("frond blight", include_known=True)
    api.query("MATCH (table:CdaTable {id: 'answers'}) DELETE table", write=True)
    pd.testing.assert_frame_equal(api.predict("frond blight", include_known=True), listed)


def test_the_next_write_mends_what_was_deleted_by_hand(graph, tmp_path):
    api.ingest(SYNTHETIC)
    before = contents()
    api.query("MATCH ()-[e:SPONGES]->() WITH e LIMIT 5 DELETE e", write=True)
    api.query("MATCH (e:CdaEvidence) WITH e LIMIT 5 DETACH DELETE e", write=True)
    api.ingest(write_table(tmp_path / "more.tsv", "circRNA|disease|PMID", "circFERN1|root rot|30000001"))
    api.remove("more")
    assert contents() == before


@pytest.mark.parametrize(
    "other", [("a", ["b"], 2), ("a", ["b", "c"], 1), ("ab", ["c"], 2), ("a", ["bc"], 2), ("a", None, 2)]
)
def test_a_digest_tells_any_change_and_no_other(other):
    first, second, again = with_digests(pd.DataFrame([("a", ["b", "c"], 2), other, ("a", ["b", "c"], 2)]))[
        DIGEST
    ]
    assert first == again != second
