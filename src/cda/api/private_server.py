"""`cda db start|stop|status`."""

import pandas as pd

from cda import server
from cda.api.context import read
from cda.errors import InputError


def _private_server(action: str) -> server.Server:
    if named := server.connection_from_environment():
        raise InputError(
            f"NEO4J_URI names the server at {named.uri}, which cda does not {action}. "
            "Unset NEO4J_URI to use the private server."
        )
    return server.Server()


def db_start() -> pd.DataFrame:
    """Start the private server, installing it first if need be."""
    _private_server("start").ensure_running()
    return db_status()


def db_stop() -> pd.DataFrame:
    """Stop the private server. Its data stays."""
    _private_server("stop").stop()
    return db_status()


def db_status() -> pd.DataFrame:
    """Which server cda uses, and whether it runs. Starts nothing."""
    if named := server.connection_from_environment():
        read(lambda view: None)
        return pd.DataFrame(
            [{"server": "NEO4J_URI", "running": True, "uri": named.uri, "username": named.username}]
        )
    private = server.Server()
    found = private.status()
    paths = {"home": found.home, "password_file": private.password_file, "log_file": found.log_file}
    row = {"server": "private", "running": found.running, "uri": found.uri, "browser": found.browser_url}
    return pd.DataFrame(
        [row | {"version": found.version, "pid": found.pid} | {key: str(path) for key, path in paths.items()}]
    )
