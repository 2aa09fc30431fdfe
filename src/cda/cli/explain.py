"""Commands that show why: explanations, the report and Neo4j Browser."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cda
from cda.cli.common import BuildOption, Format, FormatOption, app, db, show


@app.command()
def explain(
    circrna: Annotated[str, Argument(help="A name, an ID or a position.")],
    disease: Annotated[str, Argument(help="A name or an ID.")],
    build: BuildOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show a pair's ranks, and the published paths that support it."""
    rows = cda.api.explain(circrna, disease, build=build)
    if format is Format.TABLE:
        from cda.cli.sections import print_explanation

        print_explanation(rows)
    else:
        show(rows, format)


@app.command()
def report(
    disease: Annotated[str, Option(metavar="NAME", help="Rank circRNAs for this disease.")],
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")],
    circrnas: Annotated[Path | None, Option(metavar="FILE", help="Rank your own list.")] = None,
    top: Annotated[int, Option(metavar="N", help="How many candidates.")] = 50,
    model: Annotated[str | None, Option(metavar="NAME", help="By default, the ranker.")] = None,
    include_unpublished: Annotated[
        bool, Option("--include-unpublished", help="Show your lab's own rows too, labelled.")
    ] = False,
    build: BuildOption = None,
) -> None:
    """Write one page of candidates and their evidence, which works offline and can be mailed."""
    cda.api.report(
        disease,
        out,
        circrnas=circrnas,
        top=top,
        model=model,
        include_unpublished=include_unpublished,
        build=build,
    )


@db.command()
def browser(
    queries: Annotated[bool, Option("--queries", help="Print the ready queries instead.")] = False,
    show_password: Annotated[
        bool | None,
        Option("--show-password/--hide-password", help="By default, it is shown only on a terminal."),
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Open Neo4j Browser, with a style sheet and ready queries."""
    from cda.cli.sections import print_fields, print_queries

    if queries:
        rows, print_table = cda.api.ready_queries(), print_queries
    else:
        # CI jobs often run in a terminal that is logged.
        watched = sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")
        interactive = watched and format is Format.TABLE
        with_password = interactive if show_password is None else show_password
        rows, print_table = cda.api.db_browser(open=interactive, show_password=with_password), print_fields
    if format is Format.TABLE:
        print_table(rows)
    else:
        show(rows, format)
