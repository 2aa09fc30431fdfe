"""`cda db dump` and `cda db load`: our whole graph in one file."""

from pathlib import Path

import pandas as pd

from cda.api.arguments import FilePath, output_file
from cda.api.context import View, read, write
from cda.api.linking import forget, relink
from cda.api.loading import change_sources
from cda.cypher.backup import drop_runs, read_predictions
from cda.cypher.links import list_rules, read_entities, store_rules
from cda.cypher.runs import RunArrays, read_arrays, review_predictions, store_run, write_predictions
from cda.cypher.sources import read_sources
from cda.errors import InputError, NotEnoughDataError
from cda.exchange.archive import PREDICTION_COLUMNS, Dump, StoredRun, read_dump, write_dump
from cda.runs import SCORED_KINDS, latest_by_model
from cda.schema import Kind


def db_dump(file: FilePath, *, overwrite: bool = False) -> pd.DataFrame:
    """Write the sources, runs, predictions and link rules to a file that only its owner can read."""
    path = output_file(file)
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.")
    dump = read(_gather)
    write_dump(dump, path)
    return _counts(dump, path)


def db_load(file: FilePath, *, overwrite: bool = False) -> pd.DataFrame:
    """Make our graph the one in a dump, in one transaction. A lab's own nodes and notes stay."""
    path = Path(file).expanduser()
    dump = read_dump(path)

    def work(view: View) -> None:
        if not overwrite and not _is_empty(view):
            raise InputError(
                "The database already holds cda's sources, runs or link rules. Add --overwrite to replace "
                "them; `cda db dump` would keep a copy first."
            )
        _restore(view, dump)

    write(work)
    return _counts(dump, path)


def _is_empty(view: View) -> bool:
    return view.sources.empty and not view.runs and not list_rules(view.transaction)


def _counts(dump: Dump, path: Path) -> pd.DataFrame:
    row = {"file": str(path), "sources": len(dump.sources), "runs": len(dump.runs)}
    predictions = sum(map(len, dump.predictions.values()))
    return pd.DataFrame([row | {"predictions": predictions, "link_rules": len(dump.rules)}])


def _gather(view: View) -> Dump:
    if _is_empty(view):
        raise NotEnoughDataError("The graph is empty, so there is nothing to dump. See `cda db status`.")
    transaction = view.transaction
    return Dump(
        read_sources(transaction),
        [StoredRun(run, **vars(read_arrays(transaction, run))) for run in view.runs],
        {model: read_predictions(transaction, model) for model in view.latest_runs},
        list_rules(transaction),
    )


def _restore(view: View, dump: Dump) -> None:
    transaction = view.transaction
    forget(view, [rule for rule in list_rules(transaction) if rule not in dump.rules])
    store_rules(transaction, [])  # they are applied once, below, whether or not any entity changes
    after = change_sources(view, dump.sources, view.sources["name"].tolist())
    store_rules(transaction, dump.rules)
    relink(after, list(Kind))

    successors = {kind: _successors(after, dump, kind) for kind in SCORED_KINDS}
    kept = {each.run.id for each in dump.runs}
    drop_runs(transaction, [run for run in view.runs if run.id not in kept])
    for each in dump.runs:
        run = each.run.following(successors) if any(successors.values()) else each.run
        store_run(transaction, run, RunArrays(each.scorer, each.shortlist))
    for model in view.latest_runs.keys() - dump.predictions.keys():
        write_predictions(transaction, view.latest_runs[model], pd.DataFrame(columns=PREDICTION_COLUMNS))
    for model, run in latest_by_model(each.run for each in dump.runs).items():
        pairs = dump.predictions[model].replace(
            {kind.value: each for kind, each in successors.items() if each}
        )
        write_predictions(transaction, run, pairs.drop_duplicates(["circrna", "disease"]))
        review_predictions(transaction, run, after.is_stale(run), after.knowledge.published)


def _successors(view: View, dump: Dump, kind: Kind) -> dict[str, str]:
    """A later cda may derive other IDs from the same tables than the one that wrote the dump."""
    named = {each for pairs in dump.predictions.values() for each in pairs[kind.value].tolist()}
    gone = sorted(named - set(read_entities(view.transaction, kind)["id"]))
    now = view.identity.resolve(kind, gone)["id"].tolist() if gone else []
    return {old: new for old, new in zip(gone, now, strict=True) if new}
