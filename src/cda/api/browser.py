"""`cda db browser`: the way into Neo4j Browser, and the queries that are ready there."""

import os
import sys

import pandas as pd

from cda import server
from cda.progress import log
from cda.server import guide


def ready_queries() -> pd.DataFrame:
    """`title`, `description` and `cypher`. Each runs as it is, in Browser or with `query`."""
    return pd.DataFrame(guide.ready_queries())


def db_browser(*, open: bool = False, show_password: bool = False) -> pd.DataFrame:
    """Where Browser is and how to sign in, after starting the private server if need be.

    `open` also opens the page. The private server's password is in the result only with `show_password`.
    """
    if named := server.connection_from_environment():
        log.info(
            "NEO4J_URI names your own server, whose Browser cda cannot find. It is usually on port 7474 of "
            "that host, or in Aura's console. Sign in as below, and drop the style file on the page. "
            "`cda db browser --queries` prints the ready queries."
        )
        login = {"uri": named.uri, "username": named.username, "database": named.database or ""}
        return pd.DataFrame([{"browser": "", **login, "style_file": str(guide.style_file())}])

    private = server.Server()
    connection = private.ensure_running()
    if open and _has_screen():
        import webbrowser

        webbrowser.open(connection.browser_url or "")
    where = "below" if show_password else "in the file below"
    log.info(f"Open the address, and sign in with the password {where}. Ready queries appear on the left.")
    secret = {"password": connection.password} if show_password else {}
    login = {"uri": connection.uri, "username": connection.username, **secret}
    return pd.DataFrame(
        [{"browser": connection.browser_url, **login, "password_file": str(private.password_file)}]
    )


def _has_screen() -> bool:
    """Without one, `webbrowser` would hand the terminal to a text browser, where Browser cannot run."""
    return sys.platform in ("darwin", "win32") or bool(
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )
