"""Whatever breaks a write, the graph is wholly the old or wholly the new one, and the next command works."""

import errno
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import neo4j
import psutil
import pytest

from cda import api
from tests.exchange.stopping import before_each_statement
from tests.exchange.worlds import add_lab_diseases, write_world
from tests.graphs import SYNTHETIC, cda, contents, revision, wipe
from tests.servers import quick_starts, throwaway_server

ROOT = Path(__file__).resolve().parents[1]
_PATIENCE_SECONDS = 120


class Write(NamedTuple):
    command: tuple
    statements: int
    result: list[str]


def state():
    """A run's record differs by its time, so only its ID is compared."""
    runs = api.query("MATCH (run:CdaRun) RETURN run.id AS id ORDER BY id")["id"].tolist()
    return [*runs, *contents("NOT n:CdaMeta AND NOT n:CdaRun")]


def succeeds(*command):
    outcome = cda(*command)
    assert outcome.code == 0, outcome.err


@contextmanager
def small_disk(folder):
    """Yields whether the folder is now a disk of its own. Mounting takes privileges."""
    command = ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", folder]
    mounted = subprocess.run(command, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("faults")
    with (
        quick_starts(),
        small_disk(home),
        throwaway_server(home) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("CDA_HOME", str(home))
        yield server


@pytest.fixture(scope="module")
def rehearsed(server, tmp_path_factory):
    """The first state's dump, and each write in turn with what it does when nothing breaks."""
    folder = tmp_path_factory.mktemp("files")
    api.ingest(write_world(folder))
    api.db_dump(first := folder / "first.zip")
    add_lab_diseases()
    commands = [
        ("ingest", *SYNTHETIC),
        ("train", "--model", "katz", "--top", "2"),
        ("link", "--label", "Disease", "--property", "doid", "--kind", "disease"),
        ("remove", "public"),
        ("db", "load", first, "--overwrite"),
    ]
    writes = []
    for command in commands:
        seen = []
        with before_each_statement(seen.append):
            succeeds(*command)
        writes.append(Write(command, len(seen), state()))
    return first, writes


@pytest.fixture
def writes(rehearsed):
    wipe()
    api.db_load(rehearsed[0])
    add_lab_diseases()
    return rehearsed[1]


def wait_until(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def open_writes():
    return len(api.query("SHOW TRANSACTIONS YIELD activeLockCount WHERE activeLockCount > 1"))


@contextmanager
def stopped_inside(write, fault):
    """A real client, held at a seeded moment of its write."""
    arguments = [f"{fault} {write.command[0]}", write.statements, *write.command]
    command = [sys.executable, "-m", "tests.exchange.stopping", *map(str, arguments)]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as client:
        try:
            watched = psutil.Process(client.pid)
            wait_until(lambda: watched.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
            assert client.poll() is None, client.stderr.read()
            assert open_writes() == 1
            yield client
        finally:
            client.kill()


def resumed(client):
    """Its exit status and standard error."""
    client.send_signal(signal.SIGCONT)
    errors = client.communicate(timeout=_PATIENCE_SECONDS)[1]
    assert "Traceback" not in errors, errors
    return client.returncode, errors


def test_a_killed_or_interrupted_client_changes_nothing_and_leaves_no_lock(writes):
    for write in writes:
        old = state(), revision()
        assert old[0] != write.result
        for fault, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
            with stopped_inside(write, fault.name) as client:
                client.send_signal(fault)
                assert resumed(client)[0] == status
            wait_until(lambda: open_writes() == 0)
            assert (state(), revision()) == old
        succeeds(*write.command)
        assert state() == write.result


def test_a_killed_server_comes_back_with_the_old_graph(server, writes):
    old = state()
    for write in writes:
        with stopped_inside(write, "server") as client:
            psutil.Process(server.status().pid).kill()
            wait_until(lambda: not server.status().running)
            status, errors = resumed(client)
        assert (status, "Run the command again" in errors) == (2, True), errors
        assert state() == old
        succeeds(*write.command)
        assert (old := state()) == write.result


def test_a_server_killed_during_the_commit_keeps_all_of_it_or_none(server, writes):
    write, old = writes[0], state()
    killing = threading.Timer(0.02, psutil.Process(server.status().pid).kill)
    commit = neo4j.Transaction.commit

    def commit_and_kill(transaction):
        commits.append(transaction)
        if len(commits) == 2:  # the first only checks the constraints
            killing.start()
        commit(transaction)

    commits = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neo4j.Transaction, "commit", commit_and_kill)
        outcome = cda(*write.command)
    killing.join()
    wait_until(lambda: not server.status().running)
    assert outcome.code == 0 or "either wholly there or wholly absent" in outcome.err, outcome.err
    assert state() in ([old, write.result] if outcome.code else [write.result])
    succeeds(*write.command)
    assert state() == write.result


@contextmanager
def full_disk(server):
    """Where no disk could be mounted, a limit on the size of the server's files stands in."""
    if not server.home.is_mount():
        process, unlimited = psutil.Process(server.status().pid), resource.getrlimit(resource.RLIMIT_FSIZE)
        logs = server.home.glob("*/data/transactions/neo4j/neostore.transaction.db.*")
        newest = max(logs, key=lambda path: int(path.suffix[1:]))
        process.rlimit(psutil.RLIMIT_FSIZE, (newest.stat().st_size + 20_000, unlimited[1]))
        yield
        with suppress(psutil.NoSuchProcess):
            process.rlimit(psutil.RLIMIT_FSIZE, unlimited)
        return
    ballast = server.home / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(server.home).free - 20_000))
    with pytest.raises(OSError, match=rf"\[Errno {errno.ENOSPC}\]"):
        (server.home / "probe").write_bytes(bytes(100_000))
    (server.home / "probe").unlink()
    yield
    ballast.unlink()


def test_a_full_disk_is_named_and_needs_only_room(server, writes):
    write, old = writes[0], state()
    with full_disk(server):
        refused = cda(*write.command)
    assert (refused.code, "disk" in refused.err) == (2, True), refused.err
    assert state() in (old, write.result)
    succeeds(*write.command)
    assert state() == write.result
