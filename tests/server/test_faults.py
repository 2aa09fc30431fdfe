"""Starts that go wrong."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import sys

import pytest

from cda.errors import ServerError
from cda.server import PINNED, Server, java, process, startup
from tests.server.clients import client, values, wait_for
from tests.servers import THROWAWAY_SETTINGS, throwaway_server


@pytest.fixture
def idler():
    """Start a process that only waits, in a folder and with arguments of the test's choosing."""
    started = []

    def start(folder, *arguments):
        folder.mkdir(parents=True)
        command = [sys.executable, "-c", "print(flush=True); input()", *arguments]
        started.append(subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        started[-1].stdout.readline()
        return started[-1]

    yield start
    for each in started:
        each.kill()
        each.communicate()


def test_first_start_survives_a_kill_and_a_stolen_port(tmp_path, monkeypatch):
    with (
        throwaway_server(tmp_path / "new", start=False) as server,
        socket.create_server(("127.0.0.1", 0)) as thief,
    ):
        folder = server.password_file.parent
        first = client(CDA_HOME=server.home)
        wait_for((folder / "data/databases/system/neostore").exists)
        os.kill(server.status().pid, signal.SIGKILL)
        assert "could not start: it was killed" in first.communicate()[1]

        choose_ports, spawn, commands = startup.choose_ports, java.spawn, []
        stolen = [choose_ports(THROWAWAY_SETTINGS)._replace(http=thief.getsockname()[1])]
        monkeypatch.setattr(startup, "choose_ports", lambda s: stolen.pop() if stolen else choose_ports(s))
        monkeypatch.setattr(java, "spawn", lambda *given: commands.append(given[-1]) or spawn(*given))
        running = server.ensure_running()

        assert values(running, "CREATE (n) RETURN count(n)") == [1]
        assert stat.S_IMODE(server.home.stat().st_mode) == 0o700
        assert ["AdminTool" in repr(command) for command in commands] == [True, False, False]
        assert running.password not in repr(commands)
        thief.setblocking(False)
        with pytest.raises(BlockingIOError):  # the password was not sent to whoever held the port
            thief.accept()

        server.stop()
        (folder / "data/databases/neo4j/neostore").write_bytes(b"damaged" * 2000)
        with pytest.raises(ServerError, match=r"could not open its database.*debug\.log"):
            server.ensure_running()
        assert not server.status().running
        assert (folder / "data/databases/neo4j/neostore").read_bytes().startswith(b"damaged")


def test_failed_start_names_its_cause_and_log(tmp_path):
    broken = PINNED._replace(settings=("no.such.setting=1",))
    with (
        pytest.raises(ServerError, match=r"no\.such\.setting.*console\.log"),
        throwaway_server(tmp_path, broken),
    ):
        pass


def test_reused_process_number_is_neither_trusted_nor_ended(tmp_path, idler):
    bystander = idler(tmp_path / "cda-neo4j")
    (tmp_path / "cda-neo4j/pid").write_text(str(bystander.pid))
    assert not Server(tmp_path).status().running
    assert not Server(tmp_path).stop()
    assert bystander.poll() is None


def test_server_of_a_deleted_home_can_be_stopped(tmp_path, idler):
    orphan = idler(tmp_path / "home/cda-neo4j", process.tag("5", process.Ports(0, 0)))
    shutil.rmtree(tmp_path / "home")
    assert Server(tmp_path / "home").stop()
    assert orphan.wait() == -signal.SIGTERM


def test_server_of_a_deleted_home_is_not_adopted_by_the_new_one(tmp_path, idler):
    orphan = idler(tmp_path / "home/cda-neo4j", process.tag("5", process.Ports(0, 0)))
    shutil.rmtree(tmp_path / "home")
    with socket.create_server(("127.0.0.1", 0)) as busy:  # ends the start before it costs any time
        settings = THROWAWAY_SETTINGS | {"CDA_BOLT_PORT": str(busy.getsockname()[1])}
        with pytest.raises(ServerError, match=f"Port {settings['CDA_BOLT_PORT']} is in use"):
            Server(tmp_path / "home", settings=settings).ensure_running()
    assert orphan.wait() == -signal.SIGKILL


def test_status_and_stop_create_nothing(tmp_path):
    server = Server(tmp_path / "new")
    assert server.status()[:6] == (False, None, PINNED.version, server.home, None, None)
    assert not server.stop()
    assert not server.home.exists()


def test_home_that_is_a_file_is_named(tmp_path):
    (tmp_path / "table.tsv").write_text("mine")
    server = Server(tmp_path / "table.tsv", settings=THROWAWAY_SETTINGS)
    with pytest.raises(ServerError, match=r"table\.tsv.*CDA_HOME"):
        server.ensure_running()
    assert not server.stop()
    assert (tmp_path / "table.tsv").read_text() == "mine"
