"""Bring a server from whatever state it was left in to answering queries. The caller holds the lock."""

import base64
import http.client
import json
import re
import secrets
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from cda.errors import ServerError
from cda.progress import log, task
from cda.server import guide, jars, java, process
from cda.server.address import LOOPBACK, USERNAME
from cda.server.files import Folder, write_private
from cda.server.process import Ports, ServerProcess
from cda.server.release import Release
from cda.server.settings import choose_ports, heap_options, neo4j_conf

_ATTEMPTS = 3
_PATIENCE_SECONDS = 600  # recovering a large graph on a slow disk takes minutes
_REFUSAL_SECONDS = 3


def start(folder: Folder, release: Release, settings: Mapping[str, str]) -> ServerProcess:
    folder.path.chmod(0o700)  # Neo4j writes its files readable by all
    with task("Starting Neo4j"):
        running = _adopt(folder) or _launch(folder, release, settings)
    folder.first_start.unlink(missing_ok=True)
    return running


def _adopt(folder: Folder) -> ServerProcess | None:
    """A server that an interrupted command left starting, or that has lost its process file."""
    running = process.find(folder.path)
    if running and not folder.data.exists():
        # Its home was deleted under it. Even its shutdown would write into the new one.
        running.end(gracefully=False)
        return None
    return running if running and _comes_up(running, folder) else None


def _launch(folder: Folder, release: Release, settings: Mapping[str, str]) -> ServerProcess:
    heap = heap_options(settings)
    installed = jars.install(release)
    log.info("Starting Neo4j %s in %s.", release.version, folder.path)
    for path in (folder.conf, folder.log):
        path.parent.mkdir(exist_ok=True)
    class_path = guide.class_path(installed)
    for _ in range(_ATTEMPTS):
        ports = choose_ports(settings)
        write_private(folder.conf, neo4j_conf(release, ports))
        _prepare_data(folder, installed)
        options = [*heap, *java.SERVER_OPTIONS, process.tag(release.version, ports)]
        places = [f"--home-dir={folder.path}", f"--config-dir={folder.conf.parent}"]
        child = java.spawn(folder, class_path, [*options, release.main_class, *places, "--console-mode"])
        running = process.watch(child.pid, release.version, ports)
        if running and _comes_up(running, folder):
            return running
        # Another program can take a port between our choosing it and Neo4j's binding it.
        if "already in use" not in _read_log(folder):
            break
    raise _failure(folder)


def _prepare_data(folder: Folder, installed: Path) -> None:
    databases = folder.data / "databases"
    if folder.first_start.exists() and databases.exists() and "Bolt enabled" not in _read_log(folder):
        # Neo4j recovers from any kill but one while it creates its stores. No client has reached these.
        folder.data.rename(folder.path / f"unfinished-data-{time.time_ns()}")
    if databases.exists():
        folder.first_start.unlink(missing_ok=True)
    else:
        folder.first_start.touch()
    if (databases / "system").exists():
        folder.read_password()  # if it is lost, say so before starting a server that no one can use
    else:
        _set_initial_password(folder, installed)


def _set_initial_password(folder: Folder, installed: Path) -> None:
    if not folder.password.exists():
        write_private(folder.password, secrets.token_hex(16))
    # Read from a file, the password is in no argument list.
    arguments = folder.path / "arguments"
    quoted = json.dumps(folder.read_password(), ensure_ascii=False)
    write_private(arguments, f"dbms set-initial-password -- {quoted}\n")
    try:
        tool = java.spawn(
            folder, [installed / "*"], [*java.TOOL_OPTIONS, "org.neo4j.cli.AdminTool", "@arguments"]
        )
        if tool.wait() != 0:
            raise _failure(folder)
    finally:
        arguments.unlink()


def _comes_up(running: ServerProcess, folder: Folder) -> bool:
    """Wait until it answers a query (true) or exits (false)."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while running.is_alive():
        status = _try_query(running.ports, folder.read_password()) if running.holds_its_ports() else None
        if status == http.client.ACCEPTED:
            return True
        if status == http.client.UNAUTHORIZED:
            raise folder.password_error("is not the server's")
        if status is not None:
            # Neo4j opens its ports last, so now it is either stopping or has given up on the database.
            deadline = min(deadline, time.monotonic() + _REFUSAL_SECONDS)
        if time.monotonic() > deadline:
            running.end()  # so that the next command tries afresh
            raise ServerError(
                "The private Neo4j server could not open its database. Check that the disk has room, "
                f"and see {folder.log.with_name('debug.log')} for the cause."
            )
        time.sleep(0.1)
    return False


def _try_query(ports: Ports, password: str) -> int | None:
    """The HTTP status of a trivial query, if there is one."""
    login = base64.b64encode(f"{USERNAME}:{password}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    try:
        # http.client ignores proxy settings, so the password stays on this machine.
        with closing(http.client.HTTPConnection(LOOPBACK, ports.http, timeout=60)) as client:
            client.request("POST", "/db/neo4j/query/v2", json.dumps({"statement": "RETURN 1"}), headers)
            response = client.getresponse()
            response.read()
            return response.status
    except (OSError, http.client.HTTPException):
        return None


def _read_log(folder: Folder) -> str:
    return folder.log.read_text(encoding="utf-8", errors="replace") if folder.log.exists() else ""


def _failure(folder: Folder) -> ServerError:
    unindented = re.findall(r"^\S.*", _read_log(folder), re.MULTILINE)  # leaves out stack frames
    lines = [line.strip() for line in unindented if " INFO " not in line]
    causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
    cause = " ".join(causes[-1:] or lines[-3:]).rstrip(".") or "it was killed, perhaps for lack of memory"
    return ServerError(f"The private Neo4j server could not start: {cause}. See {folder.log}.")
