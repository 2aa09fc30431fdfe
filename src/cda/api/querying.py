"""Looking at the graph: what is loaded, what a name means, and a user's own Cypher."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from cda.api.arguments import FilePath, choice, listed
from cda.api.context import View, database, read
from cda.builds import genome_build
from cda.cypher.knowledge import count_edges, count_nodes
from cda.cypher.values import describe_updates, plain
from cda.errors import InputError
from cda.progress import log
from cda.schema import RELATIONS, Kind, prediction_type

_MOST_SUGGESTED = 20


def status() -> pd.DataFrame:
    """The sources, nodes, relationships and predictions in the graph."""

    def work(view: View) -> list[tuple[str, str, int, str]]:
        transaction = view.transaction
        rows = [
            ("source", each.name, each.evidence_rows + each.reference_rows, ", ".join(each.layouts))
            for each in view.sources.itertuples()
        ]
        labels = [*(kind.label for kind in Kind), "CdaEvidence", "CdaPublication"]
        rows += [("nodes", label, count_nodes(transaction, label), "") for label in labels]
        for each in RELATIONS:
            count = count_edges(transaction, each.start, each.type, each.end)
            rows.append(
                ("relationships", each.type, count, f"{each.start.title_case} to {each.end.title_case}")
            )
        for run in view.latest_runs.values():
            type_ = prediction_type(run.model)
            detail = f"run {run.id}, {'stale' if view.is_stale(run) else 'current'}"
            rows.append(
                ("predictions", type_, count_edges(transaction, Kind.CIRCRNA, type_, Kind.DISEASE), detail)
            )
        return rows

    found = pd.DataFrame(read(work), columns=["section", "name", "count", "detail"])
    if "source" not in found["section"].to_numpy():
        log.info("Nothing is loaded yet. Start with `cda ingest FILE`, or with `cda fetch --ingest`.")
    return found


def resolve(
    kind: str,
    names: str | Iterable[str] | None = None,
    *,
    file: FilePath | None = None,
    build: str | None = None,
) -> pd.DataFrame:
    """What each name maps to, and by which rule. An unknown name has an empty `id`."""
    chosen, build, wanted = Kind(choice("--kind", kind, list(Kind))), genome_build(build), listed(names)
    if (names is None) == (file is None):
        raise InputError("Give either names, or --file with one name a line.")
    if file is not None:
        from cda.ingest import read_names

        wanted = read_names(file)

    def work(view: View) -> pd.DataFrame:
        found = view.resolve(chosen, wanted, build)
        unknown = found["input"][found["id"] == ""].unique()[:_MOST_SUGGESTED]
        near = {name: "; ".join(view.identity.suggest(chosen, name)) for name in unknown}
        return found.assign(did_you_mean=[near.get(name, "") for name in found["input"].tolist()])

    return read(work)


def query(cypher: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False) -> pd.DataFrame:
    """Run Cypher, read-only unless `write` is set. Nodes and relationships come back as dictionaries."""
    if not cypher.strip():
        raise InputError("The query is empty.")
    result = database().query(cypher, parameters or {}, write)
    if write:
        log.info(f"Done: {describe_updates(result)}.")
    cells = pd.DataFrame(
        [[plain(value) for value in record] for record in result.records], columns=result.keys, dtype=object
    )
    # A column with nulls stays as it is: pandas would make floats of its whole numbers.
    return (
        cells.apply(lambda column: column if column.isna().any() else column.infer_objects())
        if len(cells)
        else cells
    )
