"""The ranker: training against HMCDA, scoring, the stored scorer, and growth to 100 times the size."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.graphs import real_snapshot
from benchmarks.harness import Results, seconds
from cda.graph import Snapshot
from cda.models import make_model
from cda.ranker.model import Ranker
from cda.schema import Kind
from cda.scorer import scorer_from_bytes
from tests.snapshots import build_snapshot, entry

ASSOCIATIONS = 3300  # as in CircR2Disease v2


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def training(results: Results, name: str, snapshot: Snapshot) -> None:
    own, hmcda = (seconds(partial(make_model(each).fit, snapshot)) for each in ("ranker", "hmcda"))
    results.show(f"{name}: fit", own, "s")
    results.at_most(f"{name}: against HMCDA's fit", own / hmcda, 2)


def scoring(results: Results, snapshot: Snapshot) -> None:
    stored = Ranker().fit(snapshot).to_bytes()
    scorer = scorer_from_bytes(stored)
    results.at_most("stored scorer", len(stored) / 1e6, 8, "MB")
    results.show("loading it", seconds(partial(scorer_from_bytes, stored), 3), "s")
    studied, diseases = (
        own.get_indexer(snapshot.ids[kind][snapshot.scope[kind]])
        for own, kind in ((scorer.circrnas, Kind.CIRCRNA), (scorer.diseases, Kind.DISEASE))
    )
    largest = diseases[[snapshot.associations().sum(axis=0).argmax()]]
    every = np.arange(len(scorer.circrnas))
    for rows, columns in (studied, diseases), (studied, largest), (studied[:1], diseases), (every, largest):
        job = partial(scorer.score, rows, columns)
        results.show(f"scoring {len(rows):,} circRNAs by {len(columns)} diseases", seconds(job, 3), "s")
    results.at_most("  its peak memory", peak_megabytes(job), 1000, "MB")


def skewed_snapshot(times: int) -> Snapshot:
    """Power laws on both sides, two associations a paper, and diseases that grow as the square root."""
    rng, count = np.random.default_rng(0), ASSOCIATIONS * times

    def draw(size: int, power: float) -> np.ndarray:
        popularity = np.arange(1, size + 1) ** -power
        return rng.choice(size, count, p=popularity / popularity.sum())

    rows = zip(draw(2 * count, 0.6), draw(int(270 * times**0.5), 1.0), strict=True)
    return build_snapshot(
        [
            entry(f"c{c}", f"d{d}", 1 + number // 2, host_gene=f"g{c % 20_000}")
            for number, (c, d) in enumerate(rows)
        ],
        metapaths=(),
    )


def growth(results: Results) -> None:
    before = None
    for times in 1, 10, 100:
        job = partial(Ranker().fit, skewed_snapshot(times))
        time, peak = seconds(job), peak_megabytes(job)
        results.show(f"fit on {ASSOCIATIONS * times:,} associations", time, "s")
        results.show("  its peak memory", peak, "MB")
        if before:
            results.at_most("  time, against a tenth of the size", time / before[0], 13)
            results.at_most("  memory, against a tenth of the size", peak / before[1], 13)
        before = time, peak


if __name__ == "__main__":
    results = Results()
    for name in "v2", "v2+":
        training(results, name, real_snapshot(name))
    scoring(results, real_snapshot("v2+"))
    growth(results)
    results.finish()
