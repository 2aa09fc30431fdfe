"""Real Neo4j servers for tests, which can never be a user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from cda.server import PINNED, Connection, Release, Server, java

# Port 0 is any free one, so never Neo4j's usual ones. Give these to a subprocess that may start a server.
THROWAWAY_SETTINGS = {"CDA_HEAP": "1g", "CDA_BOLT_PORT": "0", "CDA_HTTP_PORT": "0"}

CALENDAR = Release(
    "2026.08.1",
    "org.neo4j.server.Neo4jCommunity",
    Path(__file__).parent,
    (
        # By default this release announces itself to the local network.
        "server.fleet_discovery.enabled=false",
        "dbms.fleet_manager.enabled=false",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration=0s",
    ),
)


@contextmanager
def throwaway_server(tmp_dir: Path, release: Release = PINNED, *, start: bool = True) -> Iterator[Server]:
    """A server whose home is `tmp_dir`, stopped at the end whoever started it."""
    server = Server(tmp_dir, release=release, settings=THROWAWAY_SETTINGS)
    try:
        if start:
            server.ensure_running()
        yield server
    finally:
        server.stop()


@contextmanager
def calendar_server(tmp_dir: Path) -> Iterator[Connection]:
    """The current calendar release, standing for a lab's own server."""
    with throwaway_server(tmp_dir, CALENDAR) as server:
        yield replace(server.ensure_running(), browser_url=None, private=False)


@contextmanager
def quick_starts():
    """A server that lives for seconds never earns back what Java's optimising compiler costs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(java, "SERVER_OPTIONS", [*java.SERVER_OPTIONS, "-XX:TieredStopAtLevel=1"])
        yield
