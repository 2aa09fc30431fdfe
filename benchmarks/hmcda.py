"""HMCDA's kernel against enumeration, a fold of the paper's protocol, and a fit with every source loaded.

Run as `python -m benchmarks.hmcda`. The enumerating version needs about 7 GB.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.graphs import real_snapshot
from benchmarks.harness import Results, seconds
from cda.gnn.attention import attend
from cda.gnn.hmcda import Hmcda
from cda.gnn.pairs import Pairs
from cda.gnn.presets import PAPER_SETTINGS
from cda.gnn.threads import coarse_threads
from cda.gnn.trainer import Trainer
from cda.gnn.views import Views, usable_part
from cda.graph import Snapshot
from cda.protocols import Paper
from cda.schema import Metapath
from cda.settings import configure
from tests.gnn import oracle

CPU = torch.device("cpu")
COMPARED = Hmcda(size=64, heads=8)  # the size of the authors' code
AUTHORS_FOLD_SECONDS = 48


def trainer_for(snapshot: Snapshot, model: Hmcda) -> Trainer:
    views = Views(usable_part(snapshot, model.jaccard, model.predicted), True, model.predicted, CPU)
    return Trainer(model, views, Pairs(snapshot, model.title), seed=0)


def against_enumeration(results: Results, snapshot: Snapshot) -> None:
    metapath = Metapath("cmdmc")
    trainer = trainer_for(replace(snapshot, metapaths=(metapath,)), COMPARED)
    network, halves = trainer.network, trainer.views.whole
    instances, layer = oracle.join(*trainer.views.walks[metapath]), oracle.InstanceAttention()
    means = {}

    def step(name: str, values: torch.Tensor) -> None:
        values.square().sum().backward()
        means[name] = values.detach()

    with coarse_threads(CPU):
        ours = seconds(lambda: step("ours", attend(halves, network.terms(halves, dict(network.content)))), 20)
    listed = seconds(lambda: step("listed", layer(network, metapath.letters, instances)))
    difference = (means["listed"][halves.parts[0].targets] - means["ours"]).abs().max() / means[
        "ours"
    ].abs().max()
    results.show(f"cmdmc forward and backward, {len(instances):,} instances enumerated", listed, "s")
    results.show("cmdmc forward and backward, sparse", ours, "s")
    results.at_least("sparse against enumerated", listed / ours, 150)
    results.at_most("largest difference between them", 1e6 * float(difference), 100, "ppm")


def whole_fit(
    results: Results, what: str, model: Hmcda, snapshot: Snapshot, limits: tuple[float, float]
) -> None:
    """In a new process, whose peak is this fit's and the imports'."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        taken, peak = pool.submit(_measured_fit, model, snapshot).result()
    results.at_most(f"{what}: time", taken, limits[0], "s")
    results.at_most(f"{what}: peak memory", peak / 1e9, limits[1], "GB")


def _measured_fit(model: Hmcda, snapshot: Snapshot) -> tuple[float, int]:
    taken = seconds(lambda: model.fit(snapshot))
    # Not getrusage, whose figure starts at the parent's. This needs Linux.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return taken, 1024 * int(status["VmHWM"].split()[0])


def main() -> None:
    results, authors = Results(), real_snapshot("hmcda")
    fold, paper = next(Paper().splits(authors, 0)).training, configure(Hmcda(), "hmcda", PAPER_SETTINGS)
    whole_fit(results, "one fold of the paper's protocol", paper, fold, (AUTHORS_FOLD_SECONDS / 10, 1.5))
    whole_fit(results, "a default fit with every source", Hmcda(), real_snapshot("all"), (70, 3.5))
    against_enumeration(results, authors)
    results.finish()


if __name__ == "__main__":
    main()
