"""Training models on the graph, and writing their predictions back."""

import platform
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import pandas as pd

from cda.api.arguments import DEVICES, choice, model_names, within
from cda.api.context import View, read, write
from cda.api.walks import with_instances
from cda.cypher.heap import require_heap_for_predictions
from cda.cypher.runs import RunArrays, review_predictions, store_run, write_predictions
from cda.cypher.sources import fingerprint
from cda.errors import NotEnoughDataError
from cda.models import DEFAULT_MODELS, Model, make_model
from cda.parquet import to_parquet
from cda.progress import log
from cda.runs import Run, Trained
from cda.schema import Kind, parse_metapaths
from cda.scorer import Scorer
from cda.settings import by_owner
from cda.shortlist.ranking import top_candidates

if TYPE_CHECKING:
    from cda.graph import Snapshot

# A backtest costs a second fit, so the neural models leave theirs to `cda evaluate`.
_BACKTESTED = ("ranker", "katz", "degree")
_LIBRARIES = ("cda", "numpy", "pandas", "scipy", "scikit-learn", "torch", "torch-geometric", "neo4j")


@dataclass(frozen=True)
class _Fit:
    name: str
    model: Model
    scorer: Scorer
    details: dict[str, Any]


def train(
    models: str | Iterable[str] | None = None,
    *,
    metapaths: str | Iterable[str] = "all",
    seed: int = 0,
    top: int = 10,
    device: str = "cpu",
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Train, then replace these models' predictions with the `top` best for each disease and each circRNA."""
    asked = model_names(models)
    configured = {
        name: make_model(name, each) for name, each in by_owner(settings, asked or DEFAULT_MODELS).items()
    }
    seed, top, device = (
        within("--seed", seed, 0),
        within("--top", top, 1),
        choice("--device", device, DEVICES),
    )
    wanted = parse_metapaths(metapaths)
    extracted = wanted if any(model.uses_metapaths for model in configured.values()) else ()

    def extract(view: View) -> tuple["Snapshot", pd.DataFrame]:
        sizes = len(view.knowledge.studied), len(view.knowledge.diseases)
        require_heap_for_predictions(view.transaction, configured, *sizes, top)
        return view.snapshot(extracted), view.sources

    snapshot, sources = read(extract)
    snapshot = replace(snapshot, metapaths=tuple(with_instances(snapshot)))

    fits = []
    for name, model in configured.items():
        try:
            fits.append(_fit(name, model, snapshot, seed, device))
        except NotEnoughDataError as error:
            if asked:
                raise
            log.warning(f"{name} is skipped. {error}")
    if not fits:
        raise NotEnoughDataError("No model could be trained on so little. Load more associations.")

    def store(view: View) -> list[dict[str, Any]]:
        if view.knowledge.findings.empty:
            raise NotEnoughDataError("The associations were removed during training, so nothing was stored.")
        stored = []
        for number, fit in enumerate(fits, start=max((run.number for run in view.runs), default=0) + 1):
            run = Run(
                number=number,
                model=fit.name,
                created=datetime.now(UTC).isoformat(timespec="seconds"),
                seed=seed,
                top=top,
                fingerprint=fingerprint(sources),
                metapaths=[str(each) for each in snapshot.metapaths if fit.model.uses_metapaths],
                settings=asdict(fit.model),  # type: ignore[call-overload]
                versions={"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
                sources=sources[["name", "checksum", "credit"]].fillna("").to_dict("records"),
                details=fit.details,
            )
            shortlist = top_candidates(Trained(run, fit.scorer), view.knowledge)
            store_run(view.transaction, run, RunArrays(fit.scorer.to_bytes(), to_parquet(shortlist)))
            write_predictions(view.transaction, run, shortlist)
            if view.is_stale(run):
                review_predictions(view.transaction, run, True, view.knowledge.published)
            seconds = fit.details["seconds"]
            stored.append(
                {"run": run.id, "model": run.model, "predictions": len(shortlist), "seconds": seconds}
            )
        return stored

    return pd.DataFrame(write(store))


def _fit(name: str, model: Model, snapshot: "Snapshot", seed: int, device: str) -> _Fit:
    from cda.evaluate import backtest

    started = time.perf_counter()
    scorer = model.fit(snapshot, seed, device)
    details = {
        **scorer.details,
        "seconds": round(time.perf_counter() - started, 2),
        "device": device,
        "title": model.title,
        "citation": model.citation,
        "caveat": model.caveat,
        "associations": int(snapshot.associations().nnz),
        "circrnas": len(snapshot.in_scope(Kind.CIRCRNA)),
        "diseases": len(snapshot.in_scope(Kind.DISEASE)),
    }
    for note in filter(None, [*details.get("notes", ()), model.caveat]):
        log.info(f"{name}: {note}")
    if name in _BACKTESTED:
        try:
            details["backtest"] = backtest(snapshot, model, seed)
        except NotEnoughDataError:
            log.info(f"{name}: too few dated associations for a backtest.")
    return _Fit(name, model, scorer, details)
