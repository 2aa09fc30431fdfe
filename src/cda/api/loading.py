"""Adding, replacing and removing sources."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from cda.api.arguments import FilePath, listed, output_file
from cda.api.context import View, read, write
from cda.api.linking import relink
from cda.api.querying import query
from cda.cypher.answers import store_answers
from cda.cypher.derived import sync_graph
from cda.cypher.runs import review_predictions, store_run
from cda.cypher.sources import SourcesAfter, store_sources
from cda.errors import InputError
from cda.identity import Identity, answers
from cda.progress import log
from cda.schema import HUMAN
from cda.spreadsheet import write_tsv
from cda.tables import EVIDENCE, Source

if TYPE_CHECKING:
    from cda.ingest import Reading


def ingest(
    files: FilePath | Iterable[FilePath] | pd.DataFrame | None = None,
    *,
    source: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    species: str = HUMAN,
    build: str | None = None,
    cypher: str | None = None,
    rejects: FilePath | None = None,
    dry_run: bool = False,
) -> pd.DataFrame:
    """Load files, folders, a DataFrame or a Cypher query's rows: all of them, or on an error none.

    Returns, for each file or sheet, the rows read, loaded, filtered and rejected, and what was done.
    """
    from cda.ingest import read_frame, read_sources

    paths = [] if isinstance(files, pd.DataFrame) else listed(files)
    frame = files if isinstance(files, pd.DataFrame) else None
    if (bool(paths) or frame is not None) == (cypher is not None):
        raise InputError("Give either files to load, or --cypher with a query.")
    if source is not None and not (source := source.strip()):
        raise InputError("--source needs a name.")
    rejects_file = output_file(rejects, paths) if rejects else None
    if paths:
        readings = read_sources(
            paths, source=source, layout=layout, columns=columns, species=species, build=build
        )
    elif source is None:
        raise InputError("Rows that come from no file need a name. Add --source NAME.")
    else:
        rows = frame if cypher is None else query(cypher)
        readings = [
            read_frame(rows, source=source, layout=layout, columns=columns, species=species, build=build)
        ]

    refused = pd.concat([reading.rejects for reading in readings], ignore_index=True)
    if rejects_file:
        write_tsv(refused, rejects_file)
    counts = _store(readings, named=source is not None, dry_run=dry_run)
    if len(refused):
        first = refused.iloc[0]
        where = f"They are in {rejects_file}." if rejects_file else "--rejects FILE lists them all."
        log.warning(
            f"{len(refused)} rows were rejected. The first is {first['file']} row {first['row']}: "
            f"{first['reason']}. {where}"
        )
    return counts


def fetch(names: str | Iterable[str] | None = None, *, ingest: bool = False) -> pd.DataFrame:
    """Download public sources, by default a full set, and with `ingest` load them too."""
    from cda.ingest import read_sources
    from cda.ingest.fetch import fetch as download

    fetched = download(listed(names))
    for row in fetched.drop_duplicates("name").itertuples():
        log.info(f"{row.name}: {row.credit}. Terms: {row.terms}.")
    if not ingest:
        return fetched
    readings = [
        reading
        for layout, paths in fetched.groupby("layout")["path"]
        for reading in read_sources(paths.tolist(), layout=layout or None)
    ]
    return _store(readings, named=False, dry_run=False)


def public_sources() -> pd.DataFrame:
    """What `fetch` can download, with each source's credit and terms."""
    from cda.ingest.fetch import catalogue

    return catalogue()


def remove(source: str) -> pd.DataFrame:
    """Leave the graph as if the source had never been loaded. Returns what it held."""

    def work(view: View) -> pd.DataFrame:
        found = view.sources[view.sources["name"] == source]
        if found.empty:
            loaded = ", ".join(view.sources["name"]) or "none"
            raise InputError(f"No source is named '{source}'. The loaded sources are: {loaded}.")
        change_sources(view, [], [source])
        return found[["name", "evidence_rows", "reference_rows"]].rename(columns={"name": "removed"})

    return write(work).reset_index(drop=True)


def change_sources(view: View, added: Sequence[Source], dropped: Collection[str]) -> View:
    """The one way that evidence changes: store the tables, and derive all else from them again."""
    transaction = view.transaction
    store_sources(transaction, added, dropped)
    after = View(transaction)
    graph = after.identity.derive()
    changes = sync_graph(transaction, after.tables, graph, after.identity.resolve)
    store_answers(transaction, answers(after.identity, graph))
    relink(after, changes.written)
    if any(changes.successors.values()):
        for run in after.runs:
            store_run(transaction, run.following(changes.successors))
    for run in after.latest_runs.values():
        review_predictions(transaction, run, after.is_stale(run), after.knowledge.published)
    return after


def _store(readings: Sequence["Reading"], named: bool, dry_run: bool) -> pd.DataFrame:
    def work(view: View) -> tuple[list[tuple[str, str]], list[str]]:
        plan = _plan([reading.source for reading in readings], view.sources, named)
        added = [
            each.source for each, (_, action) in zip(readings, plan, strict=True) if action != "unchanged"
        ]
        if not added:
            return plan, []
        if dry_run:
            identity = Identity(SourcesAfter(view.transaction, added, [source.name for source in added]))
        else:
            identity = change_sources(view, added, []).identity
        notes = [
            f"{source.name}: {warning}"
            for source in added
            if source.tables.keys() & {EVIDENCE, "positions", "expression", "aliases"}
            for warning in identity.warnings(source.name)
        ]
        if view.latest_runs and not dry_run:
            notes.append("The stored predictions are now stale. Run `cda train` to renew them.")
        return plan, notes

    plan, notes = (read if dry_run else write)(work)
    for name, action in plan:
        if action == "replaced":
            log.warning(f"The earlier rows of source '{name}' {'would be' if dry_run else 'were'} replaced.")
    for note in notes:
        log.warning(note)
    if dry_run:
        log.warning("This was a dry run: nothing was written to the graph.")
    counts = pd.concat(
        reading.counts.assign(source=name, action=action)
        for reading, (name, action) in zip(readings, plan, strict=True)
    )
    return counts[["source", "action", *readings[0].counts.columns]].reset_index(drop=True)


def _plan(sources: Sequence[Source], stored: pd.DataFrame, named: bool) -> list[tuple[str, str]]:
    """Each source's name in the graph, and whether it is added, replaced or unchanged."""
    checksums = dict(zip(stored["name"], stored["checksum"], strict=True))
    plan = []
    for source in sources:
        twins = [name for name, checksum in checksums.items() if checksum == source.checksum]
        if source.name in twins or (twins and not named):
            plan.append((source.name if source.name in twins else twins[0], "unchanged"))
            continue
        if source.name in checksums and not named:
            raise InputError(
                f"The name '{source.name}' is taken by a source with other rows than "
                f"{', '.join(source.files)}. "
                f"If this corrects it, add --source '{source.name}' to replace it; if it is another table, "
                "load it alone with a --source of its own. Nothing was changed."
            )
        plan.append((source.name, "replaced" if source.name in checksums else "added"))
        checksums[source.name] = source.checksum
    return plan
