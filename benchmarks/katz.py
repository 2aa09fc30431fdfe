"""KATZ: leave-one-out against dense refits, and growth up to 100,000 circRNAs."""

import tracemalloc
from collections import deque
from functools import partial

import numpy as np

from benchmarks.graphs import real_snapshot
from benchmarks.harness import Results, seconds
from cda.evaluate.katz_paper import rebuild
from cda.graph import Snapshot
from cda.katz.inputs import SideData
from cda.katz.model import Katz
from cda.scorer import diseases_at_once
from tests.katz.dense import dense_katz
from tests.snapshots import build_snapshot, entry

DENSE_REFITS = 20
DISEASES = 1000


def leave_one_out(results: Results, name: str, snapshot: Snapshot) -> None:
    model, side, pairs = Katz(), SideData.of(snapshot), snapshot.associations().toarray()
    expression, (circrnas, diseases) = side.expression @ side.expression.T, pairs.nonzero()
    sample = np.random.default_rng(0).choice(len(circrnas), DENSE_REFITS, replace=False)

    def refit(pair: int) -> np.ndarray:
        left = pairs.copy()
        left[circrnas[pair], diseases[pair]] = 0
        return dense_katz(left, expression, side.phenotype, model)

    fast = seconds(lambda: deque(model.leave_one_out(snapshot, circrnas, diseases), 0), 3) / len(circrnas)
    dense = seconds(lambda: deque(map(refit, sample), 0)) / DENSE_REFITS
    updated = model.leave_one_out(snapshot, circrnas[sample], diseases[sample])
    gap = max(np.abs(scores - refit(pair)).max() for pair, scores in zip(sample, updated, strict=True))
    results.show(f"{name}: leave-one-out of {len(circrnas):,} pairs", fast * len(circrnas), "s")
    results.at_least(f"{name}: against a dense refit per pair", dense / fast, 20)
    results.at_most(f"{name}: largest difference in a score", gap * 1e12, 1, "e-12")


def skewed_snapshot(circrnas: int) -> Snapshot:
    """Power laws on both sides, with somewhat more circRNAs of several diseases than CircR2Disease has."""
    rng = np.random.default_rng(0)
    owners = np.repeat(np.arange(circrnas), np.minimum(rng.zipf(2.4, circrnas), 100))
    popularity = 1 / np.arange(1, DISEASES + 1)
    diseases = rng.choice(DISEASES, len(owners), p=popularity / popularity.sum())
    return build_snapshot(
        [entry(f"c{c}", f"d{d}") for c, d in zip(owners, diseases, strict=True)], metapaths=()
    )


def score_every_pair(snapshot: Snapshot) -> None:
    scorer = Katz().fit(snapshot)
    circrnas, diseases = np.arange(len(scorer.circrnas)), np.arange(len(scorer.diseases))
    for start in range(0, len(diseases), step := diseases_at_once(len(circrnas))):
        scorer.score(circrnas, diseases[start : start + step])


def growth(results: Results) -> None:
    times, peaks = [], []
    for circrnas in 10_000, 100_000:
        job = partial(score_every_pair, skewed_snapshot(circrnas))
        times.append(seconds(job, 2))
        tracemalloc.start()
        job()
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
        results.show(f"fit and score {circrnas:,} circRNAs by {DISEASES:,} diseases", times[-1], "s")
        results.show("  peak memory", peaks[-1], "MB")
    results.at_most("time at ten times the circRNAs", times[1] / times[0], 15)
    results.at_most("memory at ten times the circRNAs", peaks[1] / peaks[0], 12)


def main() -> None:
    results = Results()
    leave_one_out(results, "KATZHCDA's data set, rebuilt", rebuild(real_snapshot("v1"))[0])
    leave_one_out(results, "CircR2Disease v2", real_snapshot("v2"))
    growth(results)
    results.finish()


if __name__ == "__main__":
    main()
