"""Real Neo4j servers for tests, which can never be a user's."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from cda.server import PINNED, Release, Server, java

# Port 0 is any free one, so never Neo4j's usual ones. Give these to a subprocess that may start a server.
THROWAWAY_SETTINGS = {"CDA_HEAP": "1g", "CDA_BOLT_PORT": "0", "CDA_HTTP_PORT": "0"}

# Tests empty and fill the graph all the time, and Neo4j would plan every query again each time.
PLAN_ONCE = "dbms.cypher.min_replan_interval=1h"

CALENDAR = Release(
    "2026.08.1",
    "org.neo4j.server.Neo4jCommunity",
    Path(__file__).parent,
    (
        # By default this release announces itself to the local network.
        "server.fleet_discovery.enabled=false",
        "dbms.fleet_manager.enabled=false",
        PLAN_ONCE,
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
def quick_starts():
    """A server that lives for seconds never earns back what Java's optimising compiler costs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(java, "SERVER_OPTIONS", [*java.SERVER_OPTIONS, "-XX:TieredStopAtLevel=1"])
        yield
