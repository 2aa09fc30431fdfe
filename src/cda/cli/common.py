"""The Typer application, and the options that several commands share."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from cda.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# Without Typer's own tracebacks, which print local variables and so could print a password.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
db = typer.Typer(
    no_args_is_help=True, help="Run the private Neo4j server, open Browser, back up and restore."
)
app.add_typer(db, name="db")


class Format(StrEnum):
    TABLE = "table"
    TSV = "tsv"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print rows.")]
BuildOption = Annotated[
    str | None, typer.Option(metavar="hg19|hg38", help="The build of positions that name none.")
]
DryRunOption = Annotated[
    bool, typer.Option("--dry-run", help="Report what would be done, and change nothing.")
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"cda {version('cda')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Rank circRNA-disease candidates, and store them beside their evidence in Neo4j."""


def assignments(option: str, given: Iterable[str] | None) -> dict[str, str]:
    """Repeated `KEY=VALUE` options."""
    found: dict[str, str] = {}
    for each in given or ():
        key, equals, value = each.partition("=")
        if not equals or not key.strip():
            raise InputError(f"{option} takes NAME=VALUE, not '{each}'.")
        if found.setdefault(key.strip(), value) != value:
            raise InputError(f"{option} gives '{key.strip()}' two values.")
    return found


def show(rows: "pd.DataFrame | Iterable[pd.DataFrame]", format: Format, brief: Sequence[str] = ()) -> None:
    from cda.cli.output import print_rows

    print_rows(rows, format, brief)
