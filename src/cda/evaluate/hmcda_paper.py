"""The experiments of the HMCDA paper (Liang et al. 2023), under its own protocol."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import ClassVar

import numpy as np
import pandas as pd

from cda.baselines.degree import DISEASE_DEGREE
from cda.errors import InputError
from cda.evaluate.experiments import chosen_parts, size_rows
from cda.evaluate.lists import Lists
from cda.evaluate.metrics import value_of
from cda.evaluate.output import Output, papers_by_pair
from cda.evaluate.ranks import scores_in_scope
from cda.evaluate.trial import Row, Trial
from cda.graph import Snapshot
from cda.progress import log, task
from cda.schema import ASSOCIATED, Kind, Metapath, parse_metapaths
from cda.settings import configure, setting

CASE_STUDY_DISEASES = ("gastric cancer", "hepatocellular carcinoma", "lung cancer")
FindDisease = Callable[[str], str | None]

_PAPER_SIZE = (1992, 1556, 243)  # its 2,160 rows hold 1,992 distinct pairs
_METRICS = ("auc", "aupr")
_PUBLISHED = {
    "hmcda": {"auc": 0.9135, "aupr": 0.9212},
    "icircda-mf": {"auc": 0.8134, "aupr": 0.8200},
    "gcncda": {"auc": 0.7334, "aupr": 0.7220},
    "gatnncda": {"auc": 0.8234, "aupr": 0.8317},
}
# Each set adds to the one before. The paper does not say whether dmd or dd comes first.
_ABLATION = {
    "metapath2": "cdc dcd",
    "metapath3": "cmc",
    "metapath4": "dmd",
    "metapath5": "dd",
    "metapath6": "cmdmc",
}
_SEARCH = {"lr": (1e-2, 1e-3, 1e-4), "size": (32, 64, 128), "weight_decay": (1e-2, 1e-3, 1e-4, 1e-5)}
_GRID = [dict(zip(_SEARCH, values, strict=True)) for values in product(*_SEARCH.values())]


@dataclass(frozen=True)
class HmcdaPaper:
    name: ClassVar[str] = "hmcda-paper"
    baselines: ClassVar[tuple[str, ...]] = ("icircda-mf", "gcncda", "gatnncda", "gatcl2cd")

    parts: str = setting("all")
    folds: int = setting(5, 2, 100)

    def run(self, trial: Trial, output: Output, find_disease: FindDisease | None) -> list[Row]:
        """`trial`, which has not been run, holds the snapshot and the models."""
        experiments: dict[str, Callable[[], list[Row]]] = {
            "models": lambda: _models(trial, output),
            "ablation": lambda: _ablation(trial, output),
            "search": lambda: _search(trial, output),
            "cases": lambda: _cases(trial, output, find_disease),
        }
        parts, rows = (
            chosen_parts(self.name, self.parts, list(experiments)),
            size_rows(trial.snapshot, _PAPER_SIZE),
        )
        log.info("%s: %s", self.name, trial.protocol.describe(trial.snapshot))
        fits = {
            "models": self.folds * len(trial.models),
            "ablation": self.folds * len(_ABLATION),
            "search": len(_GRID),
            "cases": 1,
        }
        with task("HMCDA's experiments", sum(fits[part] for part in parts)) as advance:
            for part in parts:
                rows += experiments[part]()
                advance(fits[part])
        return rows


def _models(trial: Trial, output: Output) -> list[Row]:
    rows = trial.run().results(_METRICS, novel=False)
    for row in rows:
        row["published"] = _PUBLISHED.get(row["model"], {}).get(row["metric"])
        if (placed := trial.placed.get(row["model"])) is not None:
            row |= {f"fold{fold}": value_of(row["metric"], each) for fold, each in placed.groupby("fold")}
    output.table("five_fold", pd.DataFrame(rows))
    output.trial(trial)
    return rows


def _ablation(trial: Trial, output: Output) -> list[Row]:
    snapshot, rows, letters, labels = trial.snapshot, [], [], {}
    available = tuple(each for each in snapshot.metapaths if snapshot.instance_count(each))
    before: tuple[Metapath, ...] = ()
    for name, added in _ABLATION.items():
        letters += added.split()
        metapaths = tuple(each for each in parse_metapaths(letters) if each in available)
        if not metapaths:
            raise InputError("The ablation starts from the metapaths cdc and dcd. Leave out --metapaths.")
        new = ", ".join(str(each) for each in metapaths if each not in before)
        labels[name] = ("+ " * bool(before) + new) if new else f"(no {added})"
        if metapaths == available and "hmcda" in trial.placed:
            done = trial
        elif new:
            models = {key: trial.models[key] for key in ("hmcda", "degree", *DISEASE_DEGREE)}
            done = replace(trial, snapshot=replace(snapshot, metapaths=metapaths), models=models).run()
        note = " ".join(map(str, metapaths)) + ("" if new else f"; the graph has no {added}")
        results = done.results(_METRICS, novel=False)
        rows += [row | {"model": f"hmcda {name}", "note": note} for row in results if row["model"] == "hmcda"]
        before = metapaths
    baselines = [row for row in results if row["model"] in ("degree", *DISEASE_DEGREE)]
    to_beat = max(row["value"] for row in baselines if row["metric"] == "auc")
    output.table("ablation", pd.DataFrame(rows + baselines))
    output.figure("ablation", lambda plots: plots.ablation(pd.DataFrame(rows), labels, to_beat))
    return rows if trial.placed else rows + baselines


def _search(trial: Trial, output: Output) -> list[Row]:
    """On validation pairs carved from the first fold's training pairs. The result feeds no other figure."""
    (outer,) = islice(trial.protocol.splits(trial.snapshot, trial.seed), 1)
    (inner,) = islice(trial.protocol.splits(outer.training, trial.seed), 1)
    lists, found = Lists(outer.training, inner, ("pooled",)), []
    with task("Searching HMCDA's settings", len(_GRID)) as advance:
        for settings in _GRID:
            model = configure(trial.models["hmcda"], "hmcda", settings)
            placed = lists.place(model.fit(inner.training, trial.seed, trial.device))
            found.append(settings | {f"validation_{metric}": value_of(metric, placed) for metric in _METRICS})
            advance()
    table = pd.DataFrame(found).sort_values("validation_auc", ascending=False, kind="stable")
    output.table("search", table)
    best = found[table.index[0]]
    note = f"Best of {len(_GRID)}: " + " ".join(f"hmcda.{key}={best[key]}" for key in _SEARCH)
    return [
        {
            "model": "hmcda search",
            "metric": metric,
            "value": best[metric],
            "pairs": len(inner.test),
            "note": note,
        }
        for metric in ("validation_auc", "validation_aupr")
    ]


def _cases(trial: Trial, output: Output, find_disease: FindDisease | None) -> list[Row]:
    """As in the paper, HMCDA is fitted on every pair, and known pairs stay in the lists."""
    snapshot, rows, tables = trial.snapshot, [], []
    scorer = trial.models["hmcda"].fit(snapshot, trial.seed, trial.device)
    edges, papers, studied = (
        snapshot.edges[ASSOCIATED],
        papers_by_pair(snapshot),
        snapshot.in_scope(Kind.CIRCRNA),
    )
    for name in CASE_STUDY_DISEASES:
        row: Row = {"model": "hmcda", "metric": f"known_in_top10 {name}"}
        if (disease := _find(snapshot, name, find_disease)) is None:
            rows.append(row | {"note": "The graph has no association with this disease."})
            continue
        scores = scores_in_scope(scorer, snapshot.scope_ids()[0], snapshot.ids[Kind.DISEASE][[disease]])[:, 0]
        best = np.argsort(-scores, kind="stable")[:10]
        pair_of = {edges.start[pair]: pair for pair in np.flatnonzero(edges.end == disease)}
        table = pd.DataFrame(
            {
                "disease": snapshot.ids[Kind.DISEASE][disease],
                "disease_name": snapshot.names[Kind.DISEASE][disease],
                "rank": np.arange(1, len(best) + 1),
                "circrna": snapshot.ids[Kind.CIRCRNA][studied[best]],
                "circrna_name": snapshot.names[Kind.CIRCRNA][studied[best]],
                "score": scores[best],
                "known": ["yes" if circrna in pair_of else "no" for circrna in studied[best]],
                "pmids": [papers.get(pair_of.get(circrna, -1), []) for circrna in studied[best]],
            }
        )
        tables.append(table)
        predicted = table["circrna_name"][table["known"] == "no"]
        note = f"Known pairs were trained on. Predicted only: {', '.join(predicted) or 'none'}."
        rows.append(row | {"value": len(table) - len(predicted), "pairs": len(table), "note": note})
    if tables:
        output.table("top_ten", pd.concat(tables))
    return rows


def _find(snapshot: Snapshot, name: str, find_disease: FindDisease | None) -> int | None:
    """The disease in scope with that ID or, as among the authors' numbered nodes, with that name."""
    by_id = snapshot.ids[Kind.DISEASE] == ((find_disease and find_disease(name)) or "")
    by_name = np.array(
        [str(each).strip().lower() == name for each in snapshot.names[Kind.DISEASE]], dtype=bool
    )
    matches = [
        place for mask in (by_id, by_name) for place in np.flatnonzero(mask & snapshot.scope[Kind.DISEASE])
    ]
    return int(matches[0]) if matches else None
