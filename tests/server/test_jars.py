"""Downloads, from a mirror on this machine that serves a release of three small files."""

import hashlib
import os
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cda.errors import ServerError
from cda.server import Release
from cda.server.jars import install
from tests.server.clients import client, output, wait_for

PATHS = {
    "org.example:core:1.0": "/org/example/core/1.0/core-1.0.jar",
    "org.other:core:1.0": "/org/other/core/1.0/core-1.0.jar",
    "org.example:native:2:linux": "/org/example/native/2/native-2-linux.jar",
}
CONTENTS = {path: path.encode() * 2000 for path in PATHS.values()}
VICTIM = PATHS["org.example:native:2:linux"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.faults.pop() if self.path == VICTIM and self.server.faults else None
        if self.path not in CONTENTS or fault == "absent":
            self.send_error(404)
            return
        self.server.served.append(self.path)
        body = b"<html>Sign in to the guest network</html>" if fault == "wrong" else CONTENTS[self.path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.server.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.served, server.closing = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("CDA_MAVEN_MIRROR", f"http://me:s3cret@127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("CDA_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def release(tmp_path, mirror):
    release = Release("0", "Main", tmp_path)
    lines = [f"{name} {hashlib.sha256(CONTENTS[path]).hexdigest()}\n" for name, path in PATHS.items()]
    release.lock_file.write_text("".join(lines))
    return release


def installer(release):
    return client(
        "from pathlib import Path; from cda.server import Release, jars; "
        f"jars.install(Release('0', 'Main', Path({str(release.lock_folder)!r})))"
    )


def assert_whole(folder):
    assert sorted(path.read_bytes() for path in folder.rglob("*.jar")) == sorted(CONTENTS.values())


def test_two_commands_at_once_download_each_jar_once(release, mirror):
    for command in [installer(release), installer(release)]:
        output(command)
    assert_whole(install(release))
    assert sorted(mirror.served) == sorted(CONTENTS)


def test_damaged_and_deleted_jars_are_fetched_again(release, mirror):
    damaged, deleted, _ = install(release).glob("*.jar")
    damaged.write_bytes(b"damaged")
    deleted.unlink()
    assert_whole(install(release))
    assert len(mirror.served) == len(CONTENTS) + 2


def test_passing_faults_are_retried(release, mirror):
    mirror.faults += ["cut", "wrong"]
    assert_whole(install(release))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("cut", "connection failed"), ("wrong", "wrong checksum"), ("absent", "does not have")],
)
def test_lasting_fault_is_named_and_the_next_command_works(release, mirror, fault, cause):
    mirror.faults += [fault] * 3
    with pytest.raises(ServerError, match=f"native:2:linux from the mirror.*{cause}") as raised:
        install(release)
    assert "s3cret" not in str(raised.value)
    assert raised.value.__context__ is None
    assert_whole(install(release))


def test_mirror_that_is_down_is_named(release, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CDA_MAVEN_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(ServerError, match=r"connection failed.*HTTPS_PROXY"):
            install(release)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_download_resumes(release, mirror, tmp_path, interruption):
    mirror.faults.append("stall")
    command = installer(release)
    wait_for(lambda: len(list(tmp_path.glob("cache/*/*.jar"))) == 2 and VICTIM in mirror.served)
    os.killpg(command.pid, interruption)
    command.communicate(timeout=20)  # sooner than the stalled download would time out
    assert_whole(install(release))
    assert sorted(mirror.served) == sorted([*CONTENTS, VICTIM])
