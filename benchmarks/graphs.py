"""Throwaway databases for benchmarks, holding the public files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from cda import api
from cda.api.context import read
from cda.graph import Snapshot
from cda.schema import PAPER_METAPATHS
from cda.server import Server
from tests.realdata import DATA

_REFERENCE = ("circbank", "circbase", "arraystar", "disease-ontology", "mondo", "mimminer", "expression")
_OTHER_ASSOCIATIONS = ("circr2disease-v1", "circrnadisease", "circ2disease", "hmcda")


@contextmanager
def empty_database() -> Iterator[Server]:
    """A new private server, which the API and any `cda` subprocess use until the block ends."""
    before = dict(os.environ)
    with TemporaryDirectory() as home:
        os.environ.pop("NEO4J_URI", None)
        os.environ.update(CDA_HOME=home, CDA_BOLT_PORT="0", CDA_HTTP_PORT="0")
        server = Server(Path(home))
        try:
            server.ensure_running()
            yield server
        finally:
            server.stop()
            os.environ.clear()
            os.environ.update(before)


def load_real(name: str) -> None:
    """`hmcda`: the authors' graph. `v1`: CircR2Disease v1 and the reference tables. `v2`: its two v2 tables.

    `v2+`: those with every source that is no circRNA-disease database. `all`: everything.
    """
    if name == "hmcda":
        api.ingest(DATA / "hmcda", layout="hmcda")
        return
    folders = {
        "v1": [DATA / each for each in ("circr2disease-v1", *_REFERENCE)],
        "v2": [DATA / "circr2disease-v2"],
        "v2+": [
            each for each in sorted(DATA.iterdir()) if each.is_dir() and each.name not in _OTHER_ASSOCIATIONS
        ],
        "all": [DATA],
    }
    api.ingest(folders[name])


@cache
def real_snapshot(name: str) -> Snapshot:
    with empty_database():
        load_real(name)
        return read(lambda view: view.snapshot(PAPER_METAPATHS))
