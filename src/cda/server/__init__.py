"""Where Neo4j comes from: the server that NEO4J_URI names, or a private one that cda installs and runs.

Every command passes through here, so whatever only an installation or a start needs is imported on use.
"""

from cda.server.address import Connection, connection_from_environment
from cda.server.private import Server, ServerStatus, connection
from cda.server.release import PINNED, Release

__all__ = [
    "PINNED",
    "Connection",
    "Release",
    "Server",
    "ServerStatus",
    "connection",
    "connection_from_environment",
]
