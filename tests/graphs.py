"""Helpers for tests that go through the database."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

from cda import api
from cda.cli import main

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SYNTHETIC = [EXAMPLES / "synthetic_entries.tsv", EXAMPLES / "synthetic_mirnas.tsv"]
CDA = [sys.executable, "-m", "cda"]


def wipe():
    while api.query("MATCH (n) WITH n LIMIT 20000 DETACH DELETE n RETURN count(*) AS n", write=True)["n"][0]:
        pass
    for kind in ("CONSTRAINT", "INDEX"):
        extra = " AND type <> 'LOOKUP'" * (kind == "INDEX")
        found = api.query(f"SHOW {kind} YIELD name, type WHERE NOT name STARTS WITH 'cda_'{extra}")
        for name in found["name"]:
            api.query(f"DROP {kind} `{name}`", write=True)


def contents(where="NOT n:CdaMeta"):
    """The nodes that meet the condition, and the relationships from them, in a form to compare."""
    nodes = api.query(f"MATCH (n) WHERE {where} RETURN n")["n"]
    edges = api.query(
        f"MATCH (n)-[r]->(m) WHERE {where} RETURN [labels(n)[0], n.id, r, labels(m)[0], m.id] AS e"
    )
    return sorted(json.dumps(each, sort_keys=True) for each in [*nodes, *edges["e"]])


def revision():
    return api.query("MATCH (m:CdaMeta) RETURN m.revision AS revision")["revision"].tolist()


def write_table(path, header, *rows):
    """A TSV file from a header and rows whose cells are joined by `|`."""
    path.write_text("".join(line.replace("|", "\t") + "\n" for line in (header, *rows)), encoding="utf-8")
    return path


def write_ontology(path, terms):
    """An OBO file from {ID: (name, parent ID or None, synonyms...)}."""
    stanzas = ["format-version: 1.2\nontology: doid\n"]
    for term, (name, parent, *synonyms) in terms.items():
        lines = [f"id: {term}", f"name: {name}", *(f'synonym: "{each}" EXACT []' for each in synonyms)]
        stanzas.append("\n".join(["[Term]", *lines, *([f"is_a: {parent}"] if parent else []), ""]))
    path.write_text("\n".join(stanzas), encoding="utf-8")
    return path


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    def rows(self):
        assert self.code == 0, self.err
        return pd.read_csv(io.StringIO(self.out), sep="\t", keep_default_na=False)


def cda(*arguments):
    """The command, run in this process."""
    out, err = io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out), redirect_stderr(err):
        patch.setattr(sys, "argv", ["cda", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
    return Outcome(stopped.value.code or 0, out.getvalue(), err.getvalue())


def cda_process(*arguments, **options):
    """The command, run as a user runs it."""
    done = subprocess.run(
        [*CDA, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    return Outcome(done.returncode, done.stdout, done.stderr)
