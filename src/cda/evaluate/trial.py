"""Fit models on each split of a protocol, and rank what was held out."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cda.baselines.degree import Degree
from cda.errors import NotEnoughDataError
from cda.evaluate.leave_one_out import place_each, scores_without_each
from cda.evaluate.lists import ALL_LISTS, WARM_LISTS, Lists, Pools
from cda.evaluate.metrics import METRICS, measure
from cda.graph import Ints, Snapshot
from cda.models import Model
from cda.progress import log, task
from cda.protocols import ByEvidence, LeaveOneOut, Protocol, Split, pair_citations, too_little
from cda.schema import ASSOCIATED, Kind

Row = dict[str, Any]
Found = dict[str, list[pd.DataFrame]]  # each model's placements, split by split
_ZERO_DEGREE = "A circRNA whose only pair is held out scores 0; the disease's degree alone is harder to beat."


@dataclass
class Trial:
    snapshot: Snapshot
    protocol: Protocol
    models: Mapping[str, Model]
    seed: int = 0
    device: str = "cpu"
    optional: Collection[str] = ()  # the models to skip, not fail on, if they have too little data

    placed: dict[str, pd.DataFrame] = field(default_factory=dict, init=False)
    skipped: dict[str, str] = field(default_factory=dict, init=False)
    inputs: dict[str, str] = field(default_factory=dict, init=False)  # what each said of its first fit
    held_out: list[pd.DataFrame] = field(default_factory=list, init=False)
    held_out_papers: list[pd.DataFrame] = field(default_factory=list, init=False)

    @property
    def kinds(self) -> tuple[str, ...]:
        return ALL_LISTS if isinstance(self.protocol, ByEvidence) else WARM_LISTS

    def run(self) -> "Trial":
        fits = self.protocol.split_count(self.snapshot) * len(self.models)
        with task(f"Evaluating ({self.protocol.name})", fits) as advance:
            if isinstance(self.protocol, LeaveOneOut):
                found = self._leave_one_out(self.protocol, advance)
            else:
                found = self._folds(advance)
        groups = self._bootstrap_groups()
        for name, parts in found.items():
            if name not in self.skipped and parts:
                placed = pd.concat(parts, ignore_index=True)
                self.placed[name] = placed.assign(group=groups[placed["pair"]])
        if all(placed.empty for placed in self.placed.values()):
            reason = "found no held-out pair to rank: none has a circRNA and a disease that other pairs name"
            raise too_little(self.snapshot, self.protocol.name, reason)
        return self

    def results(self, metrics: Iterable[str] = METRICS, novel: bool = True) -> list[Row]:
        """Each model's figures. Its caveat is on its first row."""
        wanted, rows = [metric for metric in metrics if METRICS[metric][0] in self.kinds], []
        for name, model in self.models.items():
            if name in self.skipped:
                rows.append({"model": name, "metric": wanted[0], "note": f"Skipped. {self.skipped[name]}"})
                continue
            own: list[Row] = []
            for only_novel in (False, True) if novel else (False,):
                for metric in wanted:
                    figures = measure(metric, self.placed[name], self.seed, only_novel)
                    note = self._note(metric, figures["pairs"], only_novel)
                    own.append(
                        {"model": name, "metric": metric + "_novel" * only_novel, **figures, "note": note}
                    )
            caveat = _ZERO_DEGREE if model == Degree() and self.kinds == WARM_LISTS else model.caveat
            own[0]["note"] = f"{caveat} {own[0]['note']}".strip()
            rows += own
        return rows

    def _note(self, metric: str, pairs: float, novel: bool) -> str:
        kind, catalogue = METRICS[metric][0], len(self.snapshot.reference.catalogue)
        if kind not in WARM_LISTS and not catalogue:
            return "Needs circBank's catalogue."
        if not pairs:
            others_could = any(
                ((each["list"] == kind) & (each["novel"] == novel)).any() for each in self.placed.values()
            )
            return "Cannot score unstudied circRNAs." if others_could else "No test pair of this kind."
        if kind == "cold" and isinstance(self.protocol, ByEvidence) and self.protocol.cold_sample < catalogue:
            return f"Estimated from {self.protocol.cold_sample:,} of {catalogue:,} candidates."
        return ""

    def _folds(self, advance: Callable[[], None]) -> Found:
        found: Found = {name: [] for name in self.models}
        pools = None
        if isinstance(self.protocol, ByEvidence) and len(self.snapshot.reference.catalogue):
            pools = Pools.draw(self.snapshot, self.protocol.cold_sample, self.seed)
        for split in self.protocol.splits(self.snapshot, self.seed):
            self._record(split)
            lists = Lists(self.snapshot, split, self.kinds, pools)
            for name, model in self.models.items():
                if name not in self.skipped and len(lists.pairs):
                    with self._skipping(name):
                        scorer = model.fit(split.training, self.seed, self.device)
                        self.inputs.setdefault(name, " ".join(scorer.details.get("notes", ())))
                        found[name].append(lists.place(scorer))
                advance()
        return found

    def _leave_one_out(self, protocol: LeaveOneOut, advance: Callable[[], None]) -> Found:
        pairs = protocol.test_set(self.snapshot, self.seed)
        self.held_out.append(self._tests(np.arange(1, len(pairs) + 1), pairs))
        found = {}
        for name, model in self.models.items():
            with self._skipping(name):
                matrices = scores_without_each(self.snapshot, protocol, model, self.seed, self.device)
                found[name] = [place_each(self.snapshot, pairs, matrices, advance)]
        return found

    @contextmanager
    def _skipping(self, name: str) -> Iterator[None]:
        try:
            yield
        except NotEnoughDataError as error:
            if name not in self.optional:
                raise NotEnoughDataError(
                    f"{name} cannot be evaluated under '{self.protocol.name}'. {error}"
                ) from None
            self.skipped[name] = str(error)
            log.warning("Skipping %s. %s", name, error)

    def _record(self, split: Split) -> None:
        self.held_out.append(self._tests(split.fold, split.test))
        if split.negatives:
            self.held_out.append(
                pair_table(self.snapshot, *split.negatives).assign(fold=split.fold, role="negative")
            )
        if len(split.papers):
            self.held_out_papers.append(pd.DataFrame({"fold": split.fold, "pmid": split.papers}))

    def _tests(self, fold: int | Ints, pairs: Ints) -> pd.DataFrame:
        edges = self.snapshot.edges[ASSOCIATED]
        return pair_table(self.snapshot, edges.start[pairs], edges.end[pairs]).assign(
            fold=fold, role="test", pair=pairs
        )

    def _bootstrap_groups(self) -> Ints:
        """Pairs from one paper rise and fall together, so where papers are held out, papers are resampled."""
        groups = -1 - np.arange(len(self.snapshot.edges[ASSOCIATED]))
        if isinstance(self.protocol, ByEvidence):
            pairs, pmids = pair_citations(self.snapshot)
            cited, earliest = np.unique(pairs, return_index=True)
            groups[cited] = pmids[earliest]
        return groups


def pair_table(snapshot: Snapshot, circrnas: Ints, diseases: Ints) -> pd.DataFrame:
    return pd.DataFrame(
        {"circrna": snapshot.ids[Kind.CIRCRNA][circrnas], "disease": snapshot.ids[Kind.DISEASE][diseases]}
    )
