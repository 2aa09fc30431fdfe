"""`evaluate`: from names and settings to a table of figures."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from cda.baselines.degree import DISEASE_DEGREE
from cda.errors import InputError
from cda.evaluate.hmcda_paper import HmcdaPaper
from cda.evaluate.katz_paper import KatzPaper
from cda.evaluate.leave_one_out import has_shortcut
from cda.evaluate.output import Output
from cda.evaluate.trial import Trial
from cda.graph import Snapshot
from cda.models import DEFAULT_MODELS, MODELS, Model, make_model, model_name
from cda.progress import log
from cda.protocols import KFold, LeaveOneOut, Paper, Publication, Temporal
from cda.settings import by_owner, configure

_PROTOCOLS: dict[str, Any] = {
    each.name: each for each in (Publication, Temporal, Paper, KFold, LeaveOneOut, HmcdaPaper, KatzPaper)
}
PROTOCOLS = tuple(_PROTOCOLS)
_COLUMNS = ["protocol", "model", "metric", "value", "low", "high", "pairs", "note"]
_REFITS = 100  # leave-one-out's default sample when a model must be refitted for each pair


def evaluate(
    snapshot: Snapshot,
    protocol: str = "publication",
    models: Iterable[str] | None = None,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    out: str | PathLike[str] | None = None,
    find_disease: Callable[[str], str | None] | None = None,
) -> pd.DataFrame:
    """One row per model and metric, with `degree` beside the models. `low` and `high` bound a 95% interval.

    A value that cannot be measured is NaN, and its `note` says why. With no `models`, the protocol's usual
    ones run, and any that has too little data is skipped. `out` is a folder for tables, splits and plots.
    """
    names = _model_names(protocol, models)
    values = by_owner(settings, [protocol] if protocol == KatzPaper.name else [protocol, *names])
    plan = configure(_PROTOCOLS[protocol](), protocol, values[protocol])
    chosen = {each: _model(each, protocol, values.get(each, {})) for each in names}
    optional = (
        () if models else [each for each in names[:-1] if (protocol, each) != (HmcdaPaper.name, "hmcda")]
    )
    refits = not all(map(has_shortcut, chosen.values()))
    if isinstance(plan, LeaveOneOut) and refits and "pairs" not in values[protocol]:
        plan = replace(plan, pairs=_REFITS)
    output = Output(out)

    if isinstance(plan, KatzPaper):
        rows, chosen = plan.run(snapshot, seed, output), {}
    elif isinstance(plan, HmcdaPaper):
        trial = Trial(snapshot, Paper(plan.folds), chosen | DISEASE_DEGREE, seed, device, optional)
        rows = plan.run(trial, output, find_disease)
    else:
        log.info("%s: %s", protocol, description := plan.describe(snapshot))
        trial = Trial(snapshot, plan, chosen, seed, device, optional).run()
        rows = trial.results()
        rows[0]["note"] = f"{rows[0]['note']} {description}".strip()
        output.trial(trial)
    for row in rows:
        if published := row.get("published"):
            row["note"] = f"Published: {published:g}. {row['note']}".strip()
    table = pd.DataFrame(rows, columns=_COLUMNS).assign(protocol=protocol).fillna({"pairs": 0, "note": ""})
    table = table.astype({"value": float, "low": float, "high": float, "pairs": int, "note": "str"})
    output.table("metrics", table)
    output.settings(seed, {protocol: plan, **chosen})
    return table


def needs_metapaths(protocol: str, models: Iterable[str] | None = None) -> bool:
    """Whether the snapshot for this evaluation must hold half paths."""
    names = _model_names(protocol, models)
    return any(resolve_name(MODELS[name]).uses_metapaths for name in names)


def _model_names(protocol: str, given: Iterable[str] | None) -> list[str]:
    """The models to run, ending in `degree`."""
    names = [model_name(each) for each in ([given] if isinstance(given, str) else given or ())]
    if protocol == KatzPaper.name:
        if set(names) - {"katz", "degree"}:
            raise InputError(
                f"'{protocol}' runs only katz and degree. For other models, use 'kfold' or 'loocv'."
            )
        names = ["katz"]
    elif protocol == HmcdaPaper.name:
        names = ["hmcda", *(names or HmcdaPaper.baselines)]
    return [*dict.fromkeys(each for each in names or DEFAULT_MODELS if each != "degree"), "degree"]


def _model(name: str, protocol: str, settings: Mapping[str, Any]) -> Model:
    if name == "hmcda" and protocol in (Paper.name, HmcdaPaper.name):
        settings = {**resolve_name("cda.gnn.presets:PAPER_SETTINGS"), **settings}
    return make_model(name, settings)
