"""Which Neo4j we run."""

from pathlib import Path
from typing import NamedTuple


class Release(NamedTuple):
    version: str
    main_class: str
    lock_folder: Path
    settings: tuple[str, ...] = ()  # lines of neo4j.conf that only this release knows

    @property
    def lock_file(self) -> Path:
        """Each jar's Maven coordinates and SHA-256, as scripts/lock_jars.py writes them."""
        return self.lock_folder / f"neo4j-{self.version}.lock"


PINNED = Release(
    "5.26.30",
    "org.neo4j.server.CommunityEntryPoint",
    Path(__file__).parent,
    # Otherwise a stop idles for ten seconds after the databases have closed.
    ("internal.dbms.bolt.netty_server_shutdown_quiet_period=0",),
)
