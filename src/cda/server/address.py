"""How to reach a Neo4j server, and how the environment names one."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from cda.errors import InputError

LOOPBACK = "127.0.0.1"
USERNAME = "neo4j"

# Not urlsplit: people paste passwords unescaped, and it would take one with a / or a # for the host.
_URI = re.compile(
    r"(?P<scheme>(?:bolt|neo4j)(?:\+s|\+ssc)?)://"
    r"(?:(?P<username>[^:]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>(?:[\w.-]+|\[[\w:.%]+\])(?::(?P<port>\d{1,5}))?)/?(?P<routing>\?policy=[\w.-]+)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Connection:
    uri: str  # never holds a password, so messages may show it
    username: str
    password: str = field(repr=False)
    database: str | None = None  # None: the server's default
    browser_url: str | None = None  # None: unknown
    private: bool = False


def connection_from_environment() -> Connection | None:
    """The server that NEO4J_URI names, if it is set. The other variables outrank a login inside it."""
    uri = os.environ.get("NEO4J_URI", "").strip()
    if not uri:
        return None
    parts = _URI.fullmatch(uri)
    if parts is None or int(parts["port"] or 0) > 65535:
        # The value is not echoed, since it may hold a password.
        raise InputError(
            "NEO4J_URI is not a Bolt address. Write it like bolt://HOST:7687 or neo4j+s://HOST, with a "
            "database's name in NEO4J_DATABASE, or unset it to use cda's private server."
        )
    return Connection(
        uri=f"{parts['scheme'].lower()}://{parts['host']}{parts['routing'] or ''}",
        username=os.environ.get("NEO4J_USERNAME") or unquote(parts["username"] or USERNAME),
        password=os.environ.get("NEO4J_PASSWORD") or unquote(parts["password"] or ""),
        database=os.environ.get("NEO4J_DATABASE") or None,
    )
