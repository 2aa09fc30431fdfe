"""The tests share one graph: it has no model at first, and then gains KATZ and `degree`."""

import json
import subprocess
import sys

import pytest

from cda import api
from cda.cypher.paths import literal
from tests.graphs import cda
from tests.report import world
from tests.report.world import DISEASE, LONER, STAR, circ


@pytest.fixture(scope="module")
def untrained(module_graph, tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    world.load_published(folder)
    return api.explain(STAR, DISEASE)


@pytest.fixture(scope="module")
def trained(untrained):
    api.train(["katz", "degree"])
    return api.explain(STAR, DISEASE)


def section(rows, name):
    return rows[rows["section"] == name]


def paths(rows):
    return [edges for _, edges in section(rows, "path").groupby("item")]


def test_it_works_with_no_model(untrained):
    assert "cda train" in section(untrained, "rank")["detail"].item()
    assert section(untrained, "evidence")["name"].tolist() == ["no"]
    assert section(untrained, "support")["name"].item() == "some"


def test_weights_follow_the_degrees_so_that_the_hub_comes_later(untrained):
    shared = [edges for edges in paths(untrained) if edges["name"].iloc[0] == "shared miRNA"]
    assert [(edges["end"].iloc[0], edges["value"].iloc[0]) for edges in shared] == [
        ("hsa-miR-9901", 1),
        ("hsa-miR-9902", pytest.approx((4 * 2) ** -0.5)),  # four circRNAs and two diseases
        ("hsa-miR-9903", pytest.approx(0.1)),
    ]
    assert shared[0][["sources", "pmids"]].to_numpy().tolist() == [
        [["sponges"], [99000020]],
        [["mirnas"], [99000031]],
    ]
    assert shared[2][["predicted", "labels"]].to_numpy().tolist() == [[True, "predicted"], [False, ""]]


def test_the_routes(untrained):
    assert [edges["name"].iloc[0] for edges in paths(untrained)] == [
        *("shared miRNA", "host gene", "miRNA target", "shared miRNA", "circRNA of the same gene"),
        *("circRNA with the same miRNA", "shared miRNA", "sister disease"),
    ]
    below, above = api.explain(circ(4), DISEASE), api.explain(circ(6), DISEASE)
    assert section(below, "evidence")["name"].tolist() == ["no", "subtype"]
    assert paths(below)[0]["detail"].iloc[1] == "early frond blight is a kind of frond blight"
    assert section(above, "evidence")["name"].tolist() == ["no", "parent"]
    assert "broader disease" in section(above, "path")["name"].tolist()


def test_direct_evidence_is_no_part_of_a_path(untrained):
    rows = api.explain(circ(2), DISEASE)
    assert section(rows, "evidence")[["name", "labels", "pmids"]].to_numpy().tolist() == [
        ["yes", "down", [99000003]]
    ]
    edges = section(rows, "path")
    assert len(edges)
    assert not ((edges["start"] == circ(2)) & (edges["end"] == "DOID:9900002")).any()


def test_the_sponge_analysis(untrained):
    sponge = section(untrained, "sponge")
    assert sponge["name"].unique().tolist() == ["", *(f"hsa-miR-990{number}" for number in (1, 2, 3, 4))]
    assert section(untrained, "target")[["end", "labels", "pmids"]].to_numpy().tolist() == [
        ["AIMB", "tied to the disease", [99000041]],
        ["AIMA", "", [99000040]],
    ]
    assert section(untrained, "seed_site")[["name", "detail", "predicted"]].to_numpy().tolist() == [
        ["hsa-miR-9904", "8mer at 45-4 across the junction", True]
    ]
    assert sponge["detail"].iloc[-1] == "hsa-miR-9904 is implicated in early frond blight"


def test_ranks_are_those_of_predict(trained):
    ranks = section(trained, "rank").set_index("name")["value"]
    assert ranks.index.tolist() == ["katz", "degree"]
    for model, rank in ranks.items():
        assert api.predict(DISEASE, model=model).set_index("circrna")["rank"][STAR] == rank
    known = section(api.explain(circ(2), DISEASE), "rank")["value"].iloc[0]
    assert known == api.predict(DISEASE, circ(2), model="katz")["rank"].item()


def test_a_prediction_is_never_support(untrained, trained):
    predicted = "MATCH (:CdaCircRNA {id: $id})-[:PREDICTED_BY_KATZ]->(d {name: $name}) RETURN d"
    assert len(api.query(predicted, {"id": LONER, "name": DISEASE})) == 1
    rows = api.explain(LONER, DISEASE)
    assert section(rows, "support")["detail"].item().startswith("No support")
    assert not {"path", "cypher"} & set(rows["section"])
    assert section(trained, "path").to_dict("records") == section(untrained, "path").to_dict("records")


def test_a_circrna_that_no_model_can_score_is_still_explained(trained):
    rows = api.explain("chr1:1000-2000", DISEASE, build="hg19")
    assert "katz cannot score" in section(rows, "rank")["detail"].iloc[0]
    assert section(rows, "support")["name"].item() == "none"


@pytest.mark.parametrize("circrna", [STAR, world.HOSTILE_CIRCRNA])
def test_the_query_draws_exactly_the_paths(trained, circrna):
    rows = api.explain(circrna, DISEASE)
    drawn = api.query(section(rows, "cypher")["detail"].item())["path"]
    listed = [({*each["start"], *each["end"]}, each["relationship"].tolist()) for each in paths(rows)]
    assert len(drawn) == len(listed) > 0
    for path in drawn:
        assert ({node["id"] for node in path[::2]}, [edge["type"] for edge in path[1::2]]) in listed


def test_any_text_stays_text_in_a_query(module_graph):
    texts = [
        "'",
        "\\",
        "\\'",
        "\\u0027",
        "\\\\u0027 x",
        "a\nb\x1b[2J\u2028",
        '"`;//',
        "环🧬",
        "\U000e0001",
        "$x",
    ]
    written = ", ".join(map(literal, texts))
    assert written.isprintable()
    assert api.query(f"RETURN [{written}] AS texts")["texts"].item() == texts


def test_the_command(trained):
    text = cda("explain", STAR, DISEASE).out
    assert f"{STAR} may sponge hsa-miR-9903 (predicted)  [guesses; PMID 99000022]" in text
    assert "validated targets (* tied to the disease): AIMB*, AIMA" in text
    assert "Little support" in cda("explain", world.HOSTILE_CIRCRNA, DISEASE).out
    assert len(json.loads(cda("explain", STAR, DISEASE, "--format", "json").out)) == len(trained)
    refused = cda("explain", STAR, "frond blihgt")
    assert (refused.code, refused.out) == (2, "")
    assert "Did you mean: frond blight" in refused.err


def test_it_imports_nothing_heavy(trained):
    code = f"import sys, cda; cda.api.explain({STAR!r}, {DISEASE!r}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "sklearn", "matplotlib", "pygraphviz"} & set(modules.split())
