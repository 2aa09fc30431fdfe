"""Bring a server from whatever state it was left in to answering queries. The caller holds the lock."""

import base64
import http.client
import json
import secrets
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import psutil

from cda.errors import ServerError
from cda.progress import log, task
from cda.server import jars, java, process
from cda.server.address import LOOPBACK, USERNAME
from cda.server.files import Folder, write_private
from cda.server.process import Ports, ServerProcess
from cda.server.release import Release
from cda.server.settings import choose_ports, heap_options, neo4j_conf

_ATTEMPTS = 3
_PATIENCE_SECONDS = 600  # recovering a large graph on a slow disk takes minutes


def start(folder: Folder, release: Release, settings: Mapping[str, str]) -> ServerProcess:
    folder.path.chmod(0o700)  # Neo4j writes its files readable by all
    if running := _adopt(folder):
        return running
    heap = heap_options(settings)
    installed = jars.install(release)
    log.info("Starting Neo4j %s in %s.", release.version, folder.path)
    for path in (folder.conf, folder.log):
        path.parent.mkdir(exist_ok=True)
    with task("Starting Neo4j"):
        for _ in range(_ATTEMPTS):
            ports = choose_ports(settings)
            write_private(folder.conf, neo4j_conf(release, ports))
            if not (folder.data / "databases").exists():
                _set_initial_password(folder, installed)
            password = folder.read_password()
            options = [*heap, *java.SERVER_OPTIONS, process.tag(release.version, ports)]
            places = [f"--home-dir={folder.path}", f"--config-dir={folder.conf.parent}"]
            child = java.spawn(folder, installed, [*options, release.main_class, *places, "--console-mode"])
            running = ServerProcess(psutil.Process(child.pid), release.version, ports)
            if _comes_up(running, folder, password):
                return running
            # Another program can take a port between our choosing it and Neo4j's binding it.
            if "already in use" not in _read_log(folder):
                break
    raise _failure(folder)


def _adopt(folder: Folder) -> ServerProcess | None:
    """A server that an interrupted command left starting, or that has lost its process file."""
    running = process.find(folder.path)
    if running and not folder.data.exists():
        # Its home was deleted under it. Even its shutdown would write into the new one.
        running.end(gracefully=False)
        return None
    return running if running and _comes_up(running, folder, folder.read_password()) else None


def _set_initial_password(folder: Folder, installed: Path) -> None:
    if not folder.password.exists():
        write_private(folder.password, secrets.token_hex(16))  # hex: a leading "-" would be an option
    # Read from a file, the password is in no argument list.
    arguments = folder.path / "arguments"
    write_private(arguments, f"dbms\nset-initial-password\n{folder.read_password()}\n")
    try:
        tool = java.spawn(folder, installed, [*java.TOOL_OPTIONS, "org.neo4j.cli.AdminTool", "@arguments"])
        if tool.wait() != 0:
            raise _failure(folder)
    finally:
        arguments.unlink()


def _comes_up(running: ServerProcess, folder: Folder, password: str) -> bool:
    """Wait until it answers a query (true) or exits (false)."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while running.is_alive():
        if running.holds_its_ports() and _answers(running.ports, folder, password):
            return True
        if time.monotonic() > deadline:
            raise ServerError(
                f"The private Neo4j server has not answered in {_PATIENCE_SECONDS // 60} minutes. "
                f"See {folder.log}; `cda db stop` ends it."
            )
        time.sleep(0.05)
    return False


def _answers(ports: Ports, folder: Folder, password: str) -> bool:
    login = base64.b64encode(f"{USERNAME}:{password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    try:
        # http.client ignores proxy settings, so the password stays on this machine.
        with closing(http.client.HTTPConnection(LOOPBACK, ports.http, timeout=60)) as client:
            client.request("POST", "/db/neo4j/query/v2", json.dumps({"statement": "RETURN 1"}), headers)
            status = client.getresponse().status
    except (OSError, http.client.HTTPException):
        return False
    if status == http.client.UNAUTHORIZED:
        raise ServerError(
            f"The private Neo4j server refuses the password in {folder.password}. If you changed the "
            "password, write the new one in that file."
        )
    return status == http.client.ACCEPTED


def _read_log(folder: Folder) -> str:
    return folder.log.read_text(encoding="utf-8", errors="replace")


def _failure(folder: Folder) -> ServerError:
    lines = [line for line in _read_log(folder).splitlines() if line.strip() and not line[0].isspace()]
    causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
    cause = (causes or lines or ["it left no message"])[-1].rstrip(".")
    return ServerError(f"The private Neo4j server could not start: {cause}. See {folder.log}.")
