"""The private server of one CDA_HOME."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from cda.errors import ServerError
from cda.server import process
from cda.server.address import LOOPBACK, USERNAME, Connection, connection_from_environment
from cda.server.files import Folder, exclusive, write_private
from cda.server.process import Ports, ServerProcess
from cda.server.release import PINNED, Release


class ServerStatus(NamedTuple):
    running: bool
    pid: int | None
    version: str
    home: Path
    uri: str | None
    browser_url: str | None
    log_file: Path


class Server:
    """A Neo4j server that outlives the command that starts it. Any number of commands may share it.

    `settings` stands in for the environment as the source of CDA_HEAP, CDA_BOLT_PORT and CDA_HTTP_PORT.
    """

    def __init__(
        self, home: Path | None = None, *, release: Release = PINNED, settings: Mapping[str, str] = os.environ
    ) -> None:
        self.home = Path(home or os.environ.get("CDA_HOME") or _default_home()).expanduser().resolve()
        # A folder of our own, since the home may be one where the user keeps other things.
        self._folder = Folder(self.home / "cda-neo4j")
        self._release = release
        self._settings = settings

    @property
    def password_file(self) -> Path:
        return self._folder.password

    def ensure_running(self) -> Connection:
        """Install, start or reuse the server. Returns once it answers queries."""
        with self._explaining_file_errors():
            ports = (self._recorded() or self._start()).ports
            return Connection(
                _uri(ports), USERNAME, self._folder.read_password(), None, _browser_url(ports), private=True
            )

    def stop(self, *, gracefully: bool = True) -> bool:
        """Returns whether there was a server to stop."""
        lock = self._exclusive() if self._folder.path.is_dir() else nullcontext()
        with self._explaining_file_errors(), lock:
            running = process.find(self._folder.path)
            if running:
                self._folder.pid.unlink(missing_ok=True)  # so that other commands wait for the lock
                running.end(gracefully=gracefully)
            return running is not None

    def status(self) -> ServerStatus:
        log_file = self._folder.log
        if (running := process.find(self._folder.path)) is None:
            return ServerStatus(False, None, self._release.version, self.home, None, None, log_file)
        addresses = _uri(running.ports), _browser_url(running.ports)
        return ServerStatus(True, running.process.pid, running.version, self.home, *addresses, log_file)

    def _recorded(self) -> ServerProcess | None:
        """The server in the process file, which is written only after it has answered a query."""
        try:
            running = process.identify(int(self._folder.pid.read_bytes()), self._folder.path)
        except (OSError, ValueError):
            return None
        return running if running and running.accepts_connections() else None

    def _start(self) -> ServerProcess:
        from cda.server.startup import start

        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.path.mkdir(mode=0o700, exist_ok=True)
        with self._exclusive():
            if running := self._recorded():
                return running
            self._folder.pid.unlink(missing_ok=True)
            running = start(self._folder, self._release, self._settings)
            write_private(self._folder.pid, str(running.process.pid))
            return running

    def _exclusive(self) -> AbstractContextManager[None]:
        return exclusive(self._folder.lock, "Waiting for another cda command to start or stop Neo4j.")

    @contextmanager
    def _explaining_file_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ServerError(
                f"Cannot run the private Neo4j server in {self.home}: {error}. CDA_HOME and CDA_CACHE must "
                "be folders that you can write to, on a disk with free space."
            ) from error


def connection(home: Path | None = None) -> Connection:
    """The server that NEO4J_URI names, or else the private one, started if need be."""
    return connection_from_environment() or Server(home).ensure_running()


def _default_home() -> Path:
    import platformdirs

    return platformdirs.user_data_path("cda", appauthor=False)


def _uri(ports: Ports) -> str:
    return f"bolt://{LOOPBACK}:{ports.bolt}"


def _browser_url(ports: Ports) -> str:
    return f"http://{LOOPBACK}:{ports.http}/browser/?dbms=bolt://{USERNAME}@{LOOPBACK}:{ports.bolt}"
