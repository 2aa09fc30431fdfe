"""What each of the ranker's features adds, measured only on evidence from before the temporal test period.

    python -m benchmarks.ranker_ablation [GRAPH]

Prints a Markdown table. A star marks a change whose 95% interval, with papers resampled, leaves out 0.
"""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.graphs import real_snapshot
from cda.baselines.degree import Degree
from cda.evaluate.lists import Lists, Pools
from cda.evaluate.metrics import outranked, rows_of
from cda.graph import Snapshot
from cda.protocols import JANUARY_2020, Publication, Split, Temporal, pair_citations
from cda.ranker.features import FEATURES
from cda.ranker.model import Ranker, Training
from cda.ranker.weights import fit_weights

CUTS = (0.45, 0.62, 0.8)  # shares of the earlier papers
COLUMNS = {
    "disease AUC": ("disease", 0),
    "hits@50": ("disease", 50),
    "circRNA hits@10": ("circrna", 10),
    "cold AUC": ("cold", 0),
    "mixed AUC": ("mixed", 0),
}
# Features that stand in for each other, so that leaving out one says little.
GROUPS = {
    "the four measures of closeness": {
        "related_diseases",
        "similar_names",
        "similar_diseases",
        "shared_circrnas",
    },
    "both `siblings` features": {"siblings", "siblings_in_disease"},
    "the three `host_` features": {"host_diseases", "host_mirnas", "host_in_disease"},
    "`on_array` and `expression`": {"on_array", "expression"},
    "`length` and `flanks`": {"length", "flanks"},
}


def before_the_test_period(snapshot: Snapshot) -> Snapshot:
    return next(Temporal(cut=JANUARY_2020).splits(replace(snapshot, half_paths={}), 0)).training


def splits(snapshot: Snapshot) -> Iterator[tuple[str, Split]]:
    papers = np.unique(pair_citations(snapshot)[1])
    for share in CUTS:
        yield "temporal", next(Temporal(cut=int(papers[int(share * len(papers))])).splits(snapshot, 0))
    for split in Publication().splits(snapshot, 0):
        yield "publication", split


def placements(snapshot: Snapshot, variants: Mapping[str, Collection[str]]) -> dict[str, pd.DataFrame]:
    """Where each set of features, and `degree`, ranks the held-out pairs."""
    pools = Pools.draw(snapshot, 1500, 0) if len(snapshot.reference.catalogue) else None
    pairs, pmids = pair_citations(snapshot)
    first_paper, found = pd.Series(pmids).groupby(pairs).min(), defaultdict(list)
    for protocol, split in splits(snapshot):
        lists = Lists(snapshot, split, {kind for kind, _ in COLUMNS.values()}, pools)
        training = Training.on(split.training, Ranker.folds, 0)
        scorers = {
            name: training.scorer(fit_weights(training.examples, features=kept))
            for name, kept in variants.items()
        }
        for name, scorer in ({"degree": Degree().fit(split.training)} | scorers).items():
            placed = lists.place(scorer)
            found[name].append(
                placed.assign(protocol=protocol, paper=placed["pair"].map(first_paper).fillna(0))
            )
    return {name: pd.concat(parts, ignore_index=True) for name, parts in found.items()}


def by_pair(placed: pd.DataFrame, kind: str, top: int, novel: bool = False) -> pd.Series:
    rows = rows_of(placed, kind, novel)
    values = (rows["first"] + 1 + rows["last"]) / 2 <= top if top else outranked(rows)
    return pd.Series(np.asarray(values, dtype=float), index=rows["paper"])


def change(full: pd.Series, reduced: pd.Series) -> str:
    if full.empty:
        return ""
    papers = (reduced - full).groupby(level=0).agg(["sum", "size"]).to_numpy()
    totals = papers[np.random.default_rng(0).integers(len(papers), size=(1000, len(papers)))].sum(axis=1)
    low, high = np.quantile(totals[:, 0] / totals[:, 1], [0.025, 0.975])
    return f"{reduced.mean() - full.mean():+.4f}{'*' if low > 0 or high < 0 else ''}"


def show(placed: Mapping[str, pd.DataFrame]) -> None:
    def line(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    line("", *COLUMNS)
    line(*["---"] * (len(COLUMNS) + 1))
    for name in "degree", "ranker":
        for protocol, rows in placed[name].groupby("protocol"):
            for novel in False, True:
                cells = (f"{by_pair(rows, *column, novel).mean():.3f}" for column in COLUMNS.values())
                line(f"{name}, {protocol}{', novel' * novel}", *cells)
    for name in [each for each in placed if each not in ("degree", "ranker")]:
        line(
            name,
            *(
                change(by_pair(placed["ranker"], *column), by_pair(placed[name], *column))
                for column in COLUMNS.values()
            ),
        )


if __name__ == "__main__":
    earlier = before_the_test_period(real_snapshot(sys.argv[1] if len(sys.argv) > 1 else "v2+"))
    left_out = {f"`{name}`": {name} for name in FEATURES} | GROUPS
    without = {f"without {label}": FEATURES.keys() - names for label, names in left_out.items()}
    show(placements(earlier, {"ranker": FEATURES, **without}))
