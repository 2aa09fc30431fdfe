"""The folder of tables and figures that an evaluation leaves."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from importlib import import_module
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pandas as pd

from cda.errors import InputError
from cda.evaluate.trial import Trial
from cda.graph import Snapshot
from cda.models import MODELS, Model
from cda.protocols import pair_citations
from cda.spreadsheet import write_tsv

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Output:
    """With no folder, nothing is drawn or written."""

    def __init__(self, folder: str | PathLike[str] | None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser()
        if self.folder:  # fail now, not after the fitting
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=self.folder).close()

    def table(self, name: str, frame: pd.DataFrame) -> None:
        if self.folder:
            with self._writing():
                write_tsv(frame, self.folder / f"{name}.tsv")

    def figure(self, name: str, draw: Callable[[ModuleType], "Figure"]) -> None:
        """`draw` is given `cda.evaluate.plots`, which loads matplotlib."""
        if self.folder:
            plots = import_module("cda.evaluate.plots")
            with self._writing():
                plots.save(lambda: draw(plots), self.folder / name)

    def settings(self, seed: int, owners: Mapping[str, Any]) -> None:
        rows = [
            (f"{owner}.{key}", value) for owner, each in owners.items() for key, value in asdict(each).items()
        ]
        self.table("settings", pd.DataFrame([("seed", seed), *rows], columns=["setting", "value"]))

    def trial(self, trial: Trial) -> None:
        """Its splits, what its models were, and its curves."""
        if not self.folder:
            return
        held_out = pd.concat(trial.held_out, ignore_index=True)
        held_out["pmids"] = held_out["pair"].map(papers_by_pair(trial.snapshot)).astype(object)
        self.table("splits", held_out[["fold", "role", "circrna", "disease", "pmids"]])
        if trial.held_out_papers:
            self.table("held_out_papers", pd.concat(trial.held_out_papers))
        about = [
            (name, each.title, each.citation, each.caveat, trial.inputs.get(name))
            for name, each in trial.models.items()
        ]
        self.table(
            "models", pd.DataFrame(about, columns=["model", "title", "citation", "caveat", "first_fit"])
        )
        curves = {
            curve_label(name, trial.models[name]): placed
            for name, placed in trial.placed.items()
            if (placed["list"] == "pooled").any()
        }
        if curves:
            title = f"Protocol: {trial.protocol.name}"
            self.figure("roc", lambda plots: plots.roc({title: curves}))
            self.figure("precision_recall", lambda plots: plots.precision_recall(title, curves))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write to the folder {self.folder}: {error.strerror}. Choose another."
            ) from None


def curve_label(name: str, model: Model) -> str:
    """A star marks a model with a caveat."""
    return (model.title if name in MODELS else name.replace("-", " ").capitalize()) + "*" * bool(model.caveat)


def papers_by_pair(snapshot: Snapshot) -> pd.Series:
    pairs, pmids = pair_citations(snapshot)
    return pd.Series(pmids, index=pairs).groupby(level=0).agg(list)
