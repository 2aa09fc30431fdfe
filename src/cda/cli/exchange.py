"""Commands that link to a lab's graph, export ours, and back it up."""

from pathlib import Path
from typing import Annotated

from typer import Option

import cda
from cda.cli.common import DryRunOption, Format, FormatOption, app, db, show

_PROPOSAL = ["matched", "ambiguous", "unmatched", "entities_linked", "applied", "command"]


@app.command()
def link(
    label: Annotated[str | None, Option(metavar="TEXT", help="The label of your nodes.")] = None,
    property: Annotated[
        str | None, Option(metavar="KEY", help="Their property that holds identifiers or names.")
    ] = None,
    kind: Annotated[str | None, Option(metavar="circrna|mirna|disease|gene", help="What they are.")] = None,
    namespace: Annotated[
        str | None, Option(metavar="PREFIX", help="What bare numbers are, such as NCBIGene or MONDO.")
    ] = None,
    dry_run: DryRunOption = False,
    undo: Annotated[
        bool, Option("--undo", help="Remove the rules that fit, or all, and their links.")
    ] = False,
    details: Annotated[bool, Option("--details", help="List each match, in place of the counts.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Join our entities to your own nodes; with no options, propose how."""
    rows = cda.api.link(
        label, property, kind, namespace=namespace, dry_run=dry_run, undo=undo, details=details
    )
    show(rows, format, _PROPOSAL if "command" in rows else ())


@app.command()
def export(
    format: Annotated[str, Option(metavar="kgx|sssom|graphml|pyg", help="What to write.")],
    out: Annotated[Path, Option(metavar="PATH", help="A file; for kgx, a folder.")],
    include_unpublished: Annotated[
        bool, Option("--include-unpublished", help="Add your unpublished rows, labelled.")
    ] = False,
) -> None:
    """Write the graph for other tools."""
    show(cda.api.export(format, out, include_unpublished=include_unpublished), Format.TABLE)


@db.command()
def dump(
    file: Path,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Write the sources, runs, predictions and link rules to one file."""
    show(cda.api.db_dump(file, overwrite=overwrite), format)


@db.command()
def load(
    file: Path,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace cda's data in the database.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Restore a dump. Your own nodes are left alone."""
    show(cda.api.db_load(file, overwrite=overwrite), format)
