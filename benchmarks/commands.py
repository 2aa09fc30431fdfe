"""Every feature through the command line and the Python API, on the real data and on generated graphs.

python -m benchmarks.commands [real] [1] [10] [100]
"""

import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generated import write_tables
from benchmarks.graphs import empty_database
from benchmarks.harness import Results, seconds
from cda import api
from tests.realdata import DATA

# A child's peak memory starts at its parent's size, so a small process stands between.
_MEASURE = """
import os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(status, time.perf_counter() - started, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))
"""
_GROWTH_SLACK = 1.5  # for sorting, and for noise
_EPOCHS = 5  # on generated graphs, so that sizes are compared on the same work


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float


@dataclass(frozen=True)
class Feature:
    name: str
    arguments: list[object]
    call: Callable[[], object] | None = None  # None where a second run would not be the same work
    quick: bool = False  # timed on its second run, when the server has planned its queries
    then: Sequence[list[object]] = ()  # more commands, which count with the first

    def cost(self) -> Cost:
        for _ in range(1 + self.quick):
            costs = [command_cost(*each) for each in (self.arguments, *self.then)]
        return Cost(sum(each.seconds for each in costs), max(each.gigabytes for each in costs))


def command_cost(*arguments: object) -> Cost:
    command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "cda", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    status, elapsed, peak = map(float, done.stdout.split())
    if status:
        raise RuntimeError(f"cda {arguments[0]} failed: {done.stderr}")
    return Cost(elapsed, peak)


def small_table(folder: Path, name: str, disease: str) -> Path:
    rows = "".join(
        f"hsa_circ_{70_000 + number:07}\t{disease}\t{len(name)}500{number:04}\n" for number in range(100)
    )
    (path := folder / f"{name}.tsv").write_text("circRNA\tdisease\tPMID\n" + rows)
    return path


def features(folder: Path, loads: list[list[Path]], circrna: str, disease: str, real: bool) -> list[Feature]:
    page, dump = folder / "report.html", folder / "graph.cda"
    listed = ["--disease", disease]
    training = [Feature("train", ["train", "--metapaths", "all"])]
    if not real:
        epochs = {"hmcda.epochs": _EPOCHS}
        training = [
            Feature(
                f"train {model}",
                ["train", "--model", model, "--top", 1, *extra],
                lambda m=model, s=given: api.train(m, top=1, settings=s),
            )
            for model, extra, given in (
                ("hmcda", ["--set", f"hmcda.epochs={_EPOCHS}"], epochs),
                ("katz", [], {}),
                ("ranker", [], {}),
            )
        ]
    caller = DATA / "callers" / "glioblastoma_RNase_plus_ciriquant.txt"
    on_real_data = [
        Feature(
            "predict --unstudied",
            ["predict", *listed, "--unstudied"],
            lambda: api.predict(disease, unstudied=True),
        ),
        Feature(
            "predict --circrnas",
            ["predict", *listed, "--circrnas", caller, "--format", "tsv"],
            lambda: api.predict(disease, circrnas=caller),
        ),
        *(
            Feature(
                f"export {format}",
                ["export", "--format", format, "--out", folder / format],
                lambda format=format: api.export(format, folder / format),
            )
            for format in ("sssom", "graphml", "pyg")
        ),
    ]
    return [
        Feature("ingest", ["ingest", *loads[0]], then=[["ingest", *files] for files in loads[1:]]),
        Feature("metapaths", ["metapaths"], api.metapaths),
        *training,
        Feature("status", ["status"], api.status, quick=True),
        Feature("query", ["query", "RETURN 1"], lambda: api.query("RETURN 1"), quick=True),
        Feature(
            "resolve",
            ["resolve", "--kind", "circrna", circrna],
            lambda: api.resolve("circrna", circrna),
            quick=True,
        ),
        Feature("runs RUN", ["runs", "katz"], lambda: api.runs("katz"), quick=True),
        Feature("predict --disease", ["predict", *listed], lambda: api.predict(disease), quick=True),
        Feature(
            "predict --circrna",
            ["predict", "--circrna", circrna],
            lambda: api.predict(circrna=circrna),
            quick=True,
        ),
        Feature("explain", ["explain", circrna, disease], lambda: api.explain(circrna, disease), quick=True),
        *(on_real_data if real else []),
        Feature(
            "predict --all",
            ["predict", "--all", "--model", "katz", "--format", "tsv"],
            lambda: sum(map(len, api.iter_predictions(model="katz"))),
        ),
        Feature(
            "report",
            ["report", *listed, "--top", 50, "--out", page],
            lambda: api.report(disease, out=page, top=50),
        ),
        Feature(
            "evaluate katz",
            ["evaluate", "--protocol", "temporal", "--model", "katz"],
            lambda: api.evaluate("temporal", "katz"),
        ),
        Feature(
            "export kgx",
            ["export", "--format", "kgx", "--out", folder / "kgx"],
            lambda: api.export("kgx", folder / "kgx"),
        ),
        Feature("db dump", ["db", "dump", dump], lambda: api.db_dump(folder / "again.cda")),
        Feature(
            "ingest 100 rows",
            ["ingest", small_table(folder, "one", disease)],
            lambda: api.ingest(small_table(folder, "more", disease)),
        ),
        Feature("remove 100 rows", ["remove", "one"], lambda: api.remove("more")),
        *(
            [
                Feature(
                    "db load --overwrite",
                    ["db", "load", dump, "--overwrite"],
                    lambda: api.db_load(dump, overwrite=True),
                )
            ]
            * real
        ),
    ]


def measure(size: str) -> tuple[dict[str, Cost], dict[str, float]]:
    """Each command's cost, and the size of the input that it should grow with."""
    print(f"\n{size + ' x' * (size != 'real'):<24}{'command s':>12}{'peak GB':>12}{'API s':>12}", flush=True)
    with empty_database() as server, TemporaryDirectory() as scratch:
        folder, costs = Path(scratch), {}
        if size == "real":
            chosen = features(folder, [[DATA]], "circHIPK3", "hepatocellular carcinoma", real=True)
        else:
            loads = write_tables(folder, int(size))
            chosen = features(folder, loads, "generated-0", "Generated disease 0", real=False)
        # At this size imports are no part of a slow command's time, so a second run would add nothing.
        huge = size != "real" and int(size) >= 100
        for feature in chosen:
            cost = feature.cost()
            in_python = f"{seconds(feature.call):.2f}" if feature.call and (feature.quick or not huge) else ""
            print(
                f"{feature.name:<24}{cost.seconds:>12.2f}{cost.gigabytes:>12.2f}{in_python:>12}", flush=True
            )
            costs[feature.name] = cost
            if huge and feature.name == "ingest":
                # Or else it keeps half the machine's memory for five minutes, and HMCDA is refused.
                server.stop()
                server.ensure_running()
        counts = api.status().set_index("name")["count"]
        half_paths = api.metapaths()["half_paths"].sum()
    print(f"{counts['CdaEvidence']:,} evidence rows, {half_paths:,} half paths")
    pairs = counts["CdaCircRNA"] * counts["CdaDisease"]
    return costs, {"rows": counts["CdaEvidence"], "half paths": half_paths, "pairs": pairs}


def _grows_with(feature: str) -> str:
    """Finding each circRNA's best diseases, or listing them all, means scoring every pair."""
    if feature in ("train hmcda", "metapaths"):
        return "half paths"
    return "pairs" if feature in ("train katz", "train ranker", "predict --all", "evaluate katz") else "rows"


def main() -> None:
    results = Results()
    measured = {size: measure(size) for size in sys.argv[1:] or ("real", "1", "10", "100")}
    print()
    if "real" in measured:
        costs = measured.pop("real")[0]
        results.at_most("real: ingest everything", costs["ingest"].seconds, 60, "s")
        results.at_most("real: train", costs["train"].seconds, 120, "s")
        results.at_most("real: train, peak memory", costs["train"].gigabytes, 4, "GB")
        for name in ("predict --unstudied", "predict --circrnas"):
            results.at_most(f"real: {name}, peak memory", costs[name].gigabytes, 1, "GB")
    sizes = sorted(measured, key=int)
    for small, large in pairwise(sizes):
        (before, inputs), (after, grown) = measured[small], measured[large]
        growth = {name: grown[_grows_with(name)] / inputs[_grows_with(name)] for name in after}
        for unit in ("seconds", "gigabytes"):
            excess = {
                name: getattr(after[name], unit) / getattr(before[name], unit) / growth[name]
                for name in after
            }
            worst = max(excess, key=excess.__getitem__)
            results.at_most(
                f"{small} x to {large} x: {unit} over input growth, worst ({worst})",
                excess[worst],
                _GROWTH_SLACK,
            )
    results.finish()


if __name__ == "__main__":
    main()
