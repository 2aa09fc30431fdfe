import io
import json
import os
import subprocess

import pandas as pd
import pytest

from cda import api
from cda.spreadsheet import to_tsv
from tests.graphs import CDA, SYNTHETIC, cda, cda_process


@pytest.fixture(scope="module", autouse=True)
def trained(module_graph):
    api.ingest(SYNTHETIC)
    api.train(settings={"hmcda.epochs": 2})


def test_each_format_prints_the_same_rows():
    command = "predict", "--disease", "synthetic amber disease 1", "--top", "3"
    as_json, as_tsv = (
        json.loads(cda(*command, "--format", "json").out),
        cda(*command, "--format", "TSV").rows(),
    )
    assert {
        "circrna",
        "circrna_name",
        "disease",
        "disease_name",
        "model",
        "score",
        "rank",
        "known",
    } <= as_json[0].keys()
    assert [row["circrna"] for row in as_json] == as_tsv["circrna"].tolist()
    assert [line.split()[1] for line in cda(*command).out.splitlines()[2:]] == as_tsv["circrna"].tolist()


def test_all_streams_every_new_pair_under_one_header():
    assert len(cda("predict", "--all", "--include-known", "--format", "tsv").rows()) == 100 * 24
    known = api.query("MATCH ()-[a:ASSOCIATED_WITH]->() RETURN count(a) AS n")["n"][0]
    assert len(json.loads(cda("predict", "--all", "--format", "json").out)) == 100 * 24 - known


def test_query_is_read_only_and_takes_parameters():
    refused = cda("query", "CREATE (:Note)")
    assert (refused.code, "--write" in refused.err) == (2, True)
    assert (
        "1 nodes created"
        in cda(
            "query", "CREATE (:Note {n: $n, text: $t})", "--write", "--param", "n=3", "--param", "t=a=b'"
        ).err
    )
    found = json.loads(cda("query", "MATCH (n:Note) RETURN n, null AS nothing", "--format", "json").out)
    assert found == [{"n": {"labels": ["Note"], "n": 3, "text": "a=b'"}, "nothing": None}]
    assert cda("query", "MATCH (n:Nothing) RETURN n", "--format", "json").out == "[]\n"


def test_resolve_echoes_each_line_and_an_unknown_name_is_no_error(tmp_path):
    names = ["SYNTHETIC amber disease 1", "Blight, Frond, Chronic"]
    (tmp_path / "names.txt").write_text("\n".join(names))
    rows = cda("resolve", "--kind", "disease", "--file", tmp_path / "names.txt", "--format", "tsv").rows()
    assert (rows["input"].tolist(), (rows["id"] != "").tolist()) == (names, [True, False])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "no-such-file.tsv"], "no-such-file.tsv"),
        (["ingest"], "Give either files"),
        (["train", "--set", "katz.alpha"], "NAME=VALUE"),
        (["train", "--metapaths", "cxc"], "not a metapath"),
        (["predict"], "--disease"),
        (["predict", "--all", "--model", "degree"], "cda train --model degree"),
        (["query", "MATCH (n RETURN n"], "Invalid input"),
        (["query", "RETURN $n", "--param", f"n={2**70}"], "not a value that Neo4j can take"),
        (["runs", "hmcda-9"], "no run"),
        (["resolve", "--kind", "plant", "fern"], "--kind must be"),
        (["evaluate", "--protocol", "best"], "--protocol must be"),
        (["evaluate", "--protocol", "Publication", "--seed", "-1"], "--seed must be from 0"),
        (["evaluate", "--device", "tpu"], "--device must be one of cpu, cuda"),
        (["resolve", "--kind", "circrna", "circFERN1", "--build", "hg17"], "--build must be one of hg19"),
    ],
)
def test_a_mistake_exits_2_and_names_its_cause(arguments, cause):
    done = cda(*arguments)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


def test_names_cannot_steer_the_terminal():
    assert "\x1b" not in cda("query", "RETURN $t AS text", "--param", "t=\x1b[2Jgone").out


def test_tsv_reads_back_as_it_was():
    frame = pd.DataFrame(
        {
            "a\tb": ['say "x"', "two\nlines", "β"],
            "n": [1, 2, 3],
            "x": [0.1, 1e-30, None],
            "ok": [True, False, True],
        }
    )
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(to_tsv(frame)), sep="\t"), frame)


def test_formulas_stay_text_and_values_stay_values():
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "-", "+", "-1.5e-3", "circ-1"]
    lines = to_tsv(pd.DataFrame({"=h": cells})).splitlines()
    assert lines == ["'=h", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "' =1", "-", "+", "-1.5e-3", "circ-1"]


@pytest.mark.parametrize(
    "arguments",
    [["predict", "--disease", "synthetic amber disease 1"], ["metapaths"], ["ingest", SYNTHETIC[0]]],
    ids=lambda arguments: arguments[0],
)
def test_commands_that_do_not_train_import_no_learning_library(arguments):
    done = cda_process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert (done.code, "neo4j" in imported) == (0, True)
    assert not imported & {"torch", "sklearn", "matplotlib"}


def test_a_closed_pipe_is_no_error():
    command = [*CDA, "metapaths", "cmdmc", "--instances", "--format", "tsv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("metapath")
        process.stdout.close()
        assert process.stderr.read() == ""
