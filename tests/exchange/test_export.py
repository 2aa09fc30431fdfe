import csv
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

from cda import api
from cda.errors import InputError
from cda.exchange import kgx
from tests.exchange.worlds import HEADER, write_world
from tests.graphs import cda, write_table

# With no PubMed ID these are unpublished: a new circRNA, a new disease, and news on what is published.
OWN = [
    "circSECRET|frond blight||miR-9777-5p|SECRETGENE|up|confirmed",
    "hsa_circ_0900003|secret mould||||up|confirmed",
    "circ_0900001|Leaf Scorch||||down|confirmed",
    "hsa_circ_0900003|stem canker||||up|confirmed",
    "hsa_circ_0900005|root rot||||up|confirmed",
]
AWKWARD = 'hsa_circ_0900002|=odd "quoted" <rot> & co|30000009|||up|confirmed'
CIRC1, CIRC3, CIRC4 = (f"circbase:hsa_circ_090000{number}" for number in (1, 3, 4))


def export_all(folder, **options):
    folder.mkdir()
    for format in ("kgx", "sssom", "graphml", "pyg"):
        api.export(format, folder / format, **options)
    return folder


@pytest.fixture(scope="module")
def exports(module_graph, tmp_path_factory):
    """Before the lab's rows were loaded; after, with a model that saw them; and with those rows asked for."""
    folder = tmp_path_factory.mktemp("exports")
    sponges = write_table(
        folder / "sponges.tsv", "circRNA|predicted miRNA|PMID", "hsa_circ_0900005|miR-9003|30000008"
    )
    api.ingest([*write_world(folder), sponges, write_table(folder / "odd.tsv", HEADER, AWKWARD)])
    export_all(folder / "before")
    api.ingest(write_table(folder / "secret_bench.tsv", HEADER, *OWN))
    api.train("degree")
    export_all(folder / "after")
    export_all(folder / "with", include_unpublished=True)
    return folder


def read_kgx(folder):
    """As KGX's own reader does: no quoting."""
    options = {"sep": "\t", "quoting": csv.QUOTE_NONE, "dtype": "str", "keep_default_na": False}
    return [pd.read_csv(folder / "kgx" / name, **options) for name in ("nodes.tsv", "edges.tsv")]


def read_sssom(folder):
    lines = (folder / "sssom").read_text(encoding="utf-8").splitlines()
    header = [line for line in lines if line.startswith("#")]
    return header, pd.read_csv(folder / "sssom", sep="\t", skiprows=len(header), keep_default_na=False)


def read_pyg(folder):
    import torch

    from cda.gnn.data import HeteroData

    data = HeteroData.from_dict(torch.load(folder / "pyg", weights_only=True))
    assert data.validate()
    return data


def pairs_of(data, name):
    starts, ends = data["circrna", name, "disease"].edge_index.tolist()
    return [
        (data["circrna"].ids[start], data["disease"].ids[end])
        for start, end in zip(starts, ends, strict=True)
    ]


def test_unpublished_rows_leave_no_trace_but_the_predictions(exports):
    before, after = exports / "before", exports / "after"
    for name in ("kgx/nodes.tsv", "sssom", "pyg"):
        assert (after / name).read_bytes() == (before / name).read_bytes()
    edges = read_kgx(after)[1]
    predicted = edges["cda_type"] == "PREDICTED_BY_DEGREE"
    assert edges[~predicted].reset_index(drop=True).equals(read_kgx(before)[1])
    # hsa_circ_0900005 is a published node, but only the lab gave it a disease, and so any prediction.
    assert set(edges[predicted]["subject"]) == {f"circbase:hsa_circ_090000{n}" for n in (1, 2, 3, 4)}
    assert set(edges["object"]) <= set(read_kgx(after)[0]["id"])
    assert set(edges["known"]) == {""}

    network = nx.read_graphml(after / "graphml", force_multigraph=True)
    network.remove_edges_from([edge[:3] for edge in network.edges(keys=True, data="predicted") if edge[3]])
    assert nx.utils.graphs_equal(network, nx.read_graphml(before / "graphml", force_multigraph=True))


def test_unpublished_rows_are_labelled_when_asked_for(exports):
    nodes, edges = read_kgx(exports / "with")
    own = {"circSECRET", "SECRET", "hsa-miR-9777-5p", "SECRETGENE", "secret mould"}
    assert set(nodes[nodes["unpublished"] == "True"]["name"]) == own
    found = edges[edges["cda_type"] == "ASSOCIATED_WITH"].set_index(["subject", "object"])
    labels = found[["direction", "unpublished", "has_unpublished_evidence"]]
    assert labels.loc[CIRC1, "DOID:10534"].tolist() == ["mixed", "", "True"]
    assert labels.loc[CIRC3, "DOID:77"].tolist() == ["up", "True", "True"]
    assert labels.loc[CIRC1, "DOID:77"].tolist() == ["up", "", ""]
    assert set(edges[edges["unpublished"] == ""]["id"]) == set(read_kgx(exports / "after")[1]["id"])

    mappings = read_sssom(exports / "with")[1]
    marked = mappings[mappings["comment"].str.startswith("unpublished")]["subject_label"]
    assert set(marked) == {*own - {"hsa-miR-9777-5p", "SECRET"}, "miR-9777-5p", "circ_0900001", "Leaf Scorch"}
    network = nx.read_graphml(exports / "with" / "graphml")
    assert {node["name"] for node in network.nodes.values() if node["unpublished"]} == own
    data = read_pyg(exports / "with")
    assert pairs_of(data, "associated") == pairs_of(read_pyg(exports / "before"), "associated")
    assert len(pairs_of(data, "unpublished_associated")) == 4
    assert "secret mould (unpublished)" in data["disease"].names


def test_kgx_tells_evidence_predictions_and_negatives_apart(exports):
    nodes, edges = read_kgx(exports / "after")
    assert nodes["id"].is_unique and edges["id"].is_unique
    assert nodes["id"].str.fullmatch(r"[\w.]+:[^\s:/]+").all()
    assert nodes.set_index("id").loc["NCBIGene:7157", ["category", "name"]].tolist() == [
        "biolink:Gene",
        "TP53",
    ]
    assert "'=odd 'quoted' <rot> & co" in set(nodes["name"])
    marks = edges[edges["subject"].str.startswith("circbase")][
        ["cda_type", "negated", "knowledge_level", "agent_type"]
    ]
    assert set(map(tuple, marks.to_numpy())) == {
        ("ASSOCIATED_WITH", "", "knowledge_assertion", "not_provided"),
        ("TESTED_NOT_ASSOCIATED", "True", "knowledge_assertion", "not_provided"),
        ("SPONGES", "", "knowledge_assertion", "not_provided"),
        ("SPONGES", "", "prediction", "computational_model"),
        ("PREDICTED_BY_DEGREE", "", "prediction", "computational_model"),
    }
    merged = edges.drop_duplicates(["subject", "predicate", "object"], keep="last")
    assert len(merged) < len(edges)
    negative = merged[merged["negated"] == "True"][["subject", "predicate", "object", "publications"]]
    assert negative.to_numpy().tolist() == [
        [CIRC4, "biolink:associated_with", "DOID:0050117", "PMID:30000007"]
    ]


def test_sssom_declares_its_prefixes_and_maps_spellings(exports):
    header, mappings = read_sssom(exports / "after")
    declared = {line[1:].split(":")[0].strip() for line in header if line.startswith("#  ")}
    curies = mappings[["subject_id", "predicate_id", "object_id", "mapping_justification"]].stack()
    assert {each.partition(":")[0] for each in curies} <= declared
    triples = set(map(tuple, mappings[["subject_label", "predicate_id", "object_id"]].to_numpy()))
    assert ("frond blight", "skos:exactMatch", "DOID:10534") in triples
    assert ("frond blight", "oboInOwl:hasDbXref", "MONDO:0001056") in triples


def test_graphml_and_pyg_hold_the_graph_in_the_database(exports):
    stored = api.query("MATCH (c)-[:ASSOCIATED_WITH {unpublished: false}]->(d) RETURN c.id, d.id")
    assert pairs_of(read_pyg(exports / "after"), "associated") == sorted(map(tuple, stored.to_numpy()))

    network = nx.read_graphml(exports / "with" / "graphml")
    stored = api.query(
        "MATCH (a)-[r]->(b) WHERE r.cda_digest IS NOT NULL "
        "RETURN a.name, type(r), b.name, coalesce(r.score, 0.0)"
    )
    names = dict(network.nodes(data="name"))
    found = [
        (names[a], e["interaction"], names[b], e.get("score", 0.0)) for a, b, e in network.edges(data=True)
    ]
    assert sorted(found) == sorted(map(tuple, stored.to_numpy()))


def test_stale_predictions_are_marked(exports, tmp_path):
    def stale(folder):
        return set(read_kgx(folder)[1].query("run != ''")["stale"])

    api.ingest(
        write_table(tmp_path / "new.tsv", HEADER, "hsa_circ_0900004|frond blight|30000020|||up|confirmed")
    )
    shown = cda("export", "--format", "KGX", "--out", tmp_path / "kgx")
    api.remove("new")
    assert (stale(exports / "after"), stale(tmp_path)) == ({""}, {"True"})
    assert "marked stale" in shown.err and "left out: 5" in shown.err


def test_a_failed_export_leaves_what_was_there(exports, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(kgx, "_edges", fail)
    (tmp_path / "nodes.tsv").write_text("earlier")
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(InputError, match="No space left"):
            api.export("kgx", folder)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("nodes.tsv", "earlier")]


@pytest.mark.parametrize(
    ("format", "out", "message"),
    [("rdf", "x", "must be one of"), ("graphml", ".", "name a file"), ("kgx", __file__, "takes a folder")],
)
def test_mistakes_are_named(format, out, message):
    with pytest.raises(InputError, match=message):
        api.export(format, Path(out))
