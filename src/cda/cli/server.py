"""Commands for the server."""

import cda
from cda.cli.common import Format, FormatOption, db, show


@db.command()
def start(format: FormatOption = Format.TABLE) -> None:
    """Start the private server, installing it first if need be."""
    show(cda.api.db_start(), format)


@db.command()
def stop(format: FormatOption = Format.TABLE) -> None:
    """Stop the private server. Its data stays."""
    show(cda.api.db_stop(), format)


@db.command()
def status(format: FormatOption = Format.TABLE) -> None:
    """Show which server cda uses, and whether it runs."""
    show(cda.api.db_status(), format)
