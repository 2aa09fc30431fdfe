import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

from cda.errors import InputError
from cda.ingest import fetch as module
from cda.ingest.fetch import catalogue, fetch
from tests.realdata import DATA

TABLE = b"circRNA,disease\ncircA1,gout\n"


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """Path -> bytes, served on loopback."""
    served = {}
    monkeypatch.setenv("CDA_CACHE", str(tmp_path))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = served.get(unquote(self.path[1:]))
            self.send_response(404 if body is None else 200)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("CDA_DATA_MIRROR", f"http://user:secret@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield served
        server.shutdown()


@pytest.fixture
def lab(monkeypatch):
    file = {"from": "o/r/c/a table.csv", "sha256": hashlib.sha256(TABLE).hexdigest()}
    entry = {"what": "rows", "credit": "A lab", "terms": "CC0", "default": True, "files": [file]}
    monkeypatch.setattr(module, "_entries", lambda: {"lab": entry, "extra": entry | {"default": False}})
    return file["from"]


def test_the_default_set_is_downloaded_once(mirror, lab):
    mirror[lab] = TABLE
    (row,) = fetch().to_dict("records")
    assert (row["name"], row["credit"], row["terms"]) == ("lab", "A lab", "CC0")
    assert Path(row["path"]).read_bytes() == TABLE
    mirror.clear()
    assert fetch(["Lab"])["path"].tolist() == [row["path"]]


def test_a_damaged_copy_is_replaced(mirror, lab):
    mirror[lab] = TABLE
    (path := Path(fetch()["path"].item())).write_bytes(b"cut")
    fetch()
    assert path.read_bytes() == TABLE


@pytest.mark.parametrize(("body", "cause"), [(None, "HTTP 404"), (TABLE[:-3], "pinned checksum")])
def test_a_bad_download_leaves_nothing(mirror, lab, tmp_path, body, cause):
    mirror[lab] = body
    with pytest.raises(InputError, match=cause) as refusal:
        fetch()
    assert "secret" not in str(refusal.value)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_an_unknown_name(mirror):
    with pytest.raises(InputError, match=r"'hmd'.*hmdd"):
        fetch(["hmd"])


@pytest.mark.realdata
def test_every_pin_is_that_of_a_public_file(mirror):
    copies = [path.read_bytes() for path in DATA.rglob("*") if path.is_file()]
    copies += [gzip.decompress(data) for data in copies if data.startswith(b"\x1f\x8b")]
    by_checksum = {hashlib.sha256(data).hexdigest(): data for data in copies}
    for entry in module._entries().values():
        mirror.update({file["from"]: by_checksum[file["sha256"]] for file in entry["files"]})
    fetched = fetch(catalogue()["name"])
    assert set(fetched["name"]) == set(catalogue()["name"])
    assert fetched["path"].map(lambda path: Path(path).name).is_unique
