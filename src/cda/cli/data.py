"""Commands that load and look at evidence."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cda
from cda.cli.common import BuildOption, DryRunOption, Format, FormatOption, app, assignments, show


@app.command()
def ingest(
    files: Annotated[list[Path] | None, Argument(metavar="FILE...", help="Files or folders.")] = None,
    source: Annotated[
        str | None, Option(metavar="NAME", help="Name them together; replaces that source.")
    ] = None,
    layout: Annotated[
        str | None, Option("--as", metavar="LAYOUT", help="Skip recognising the layout.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="ROLE=HEADER", help="Say what a column holds.")
    ] = None,
    species: Annotated[str, Option(metavar="NAME", help="One or more, joined by commas, or all.")] = "human",
    build: BuildOption = None,
    cypher: Annotated[str | None, Option(metavar="QUERY", help="Take the rows from a query.")] = None,
    rejects: Annotated[
        Path | None, Option(metavar="FILE", help="Write the refused rows, with reasons.")
    ] = None,
    dry_run: DryRunOption = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Load associations, interactions or reference tables."""
    counts = cda.api.ingest(
        files,
        source=source,
        layout=layout,
        columns=assignments("--column", column),
        species=species,
        build=build,
        cypher=cypher,
        rejects=rejects,
        dry_run=dry_run,
    )
    show(
        counts,
        format,
        ["source", "action", "layout", "read", "loaded", "filtered", "rejected", "file", "sheet", "note"],
    )


@app.command()
def remove(source: str, format: FormatOption = Format.TABLE) -> None:
    """Leave the graph as if a source had never been loaded."""
    show(cda.api.remove(source), format)


@app.command()
def fetch(
    names: Annotated[list[str] | None, Argument(metavar="[NAME...]", help="By default, a full set.")] = None,
    load: Annotated[bool, Option("--ingest", help="Load them too.")] = False,
    listing: Annotated[bool, Option("--list", help="Show what there is, and download nothing.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Download public sources, and show their credit and terms."""
    show(cda.api.public_sources() if listing else cda.api.fetch(names, ingest=load), format)


@app.command()
def resolve(
    kind: Annotated[str, Option(metavar="circrna|mirna|disease|gene", help="What the names are.")],
    names: Annotated[list[str] | None, Argument(metavar="[NAME...]")] = None,
    file: Annotated[Path | None, Option(help="One name a line.")] = None,
    build: BuildOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show what names map to, and by which rule."""
    show(cda.api.resolve(kind, names or None, file=file, build=build), format)


@app.command()
def status(format: FormatOption = Format.TABLE) -> None:
    """Show the sources, nodes, relationships and predictions in the graph."""
    show(cda.api.status(), format)


def _parameter(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


@app.command()
def query(
    cypher: str,
    param: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A value for $NAME: JSON, or else text.")
    ] = None,
    write: Annotated[bool, Option("--write", help="Let the query change the database.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Run a Cypher query, read-only by default."""
    parameters = {name: _parameter(value) for name, value in assignments("--param", param).items()}
    show(cda.api.query(cypher, parameters, write=write), format)
