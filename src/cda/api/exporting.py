"""Writing the graph for other tools."""

from pathlib import Path

import pandas as pd

from cda.api.arguments import FilePath, choice, output_file
from cda.api.context import View, read
from cda.api.published import PublishedTables
from cda.cypher.backup import read_predictions
from cda.errors import InputError, NotEnoughDataError
from cda.exchange.outgoing import Outgoing, Predictions
from cda.identity import Identity
from cda.progress import log, task
from cda.tables import EVIDENCE

FORMATS = ("kgx", "sssom", "graphml", "pyg")
_SPELLING = ["kind", "written", "id"]


def export(format: str, out: FilePath, *, include_unpublished: bool = False) -> pd.DataFrame:
    """Write KGX (a folder), SSSOM, GraphML or PyG. A lab's unpublished rows stay out unless asked for."""
    format = choice("--format", format, FORMATS)
    path = _output_folder(out) if format == "kgx" else output_file(out)

    def work(view: View) -> tuple[Outgoing, pd.DataFrame | None, int]:
        exported = _Exported(view, include_unpublished)
        return exported.graph(), exported.spellings() if format == "sssom" else None, len(exported.own_rows)

    with task("Exporting"):
        graph, spellings, own_rows = read(work)
        if all(nodes.empty for nodes in graph.entities.values()):
            way_out = "Add --include-unpublished." if own_rows else "Load some with `cda ingest FILE`."
            raise NotEnoughDataError(f"The graph has no published evidence to export. {way_out}")
        counts = _write(format, graph, spellings, path)
    if own_rows and include_unpublished:
        log.warning(f"{path} holds unpublished findings (rows: {own_rows:,}), labelled as such.")
    elif own_rows:
        log.warning(f"Unpublished rows were left out: {own_rows:,}. --include-unpublished adds them.")
        if counts.get("predictions"):
            log.warning("The models may have learned from those rows, and so their scores may reflect them.")
    if counts.get("predictions") and any(each.pairs["stale"].any() for each in graph.predictions):
        log.warning(
            "Some predictions are older than the evidence, and marked stale. `cda train` renews them."
        )
    return pd.DataFrame([{"format": format, "out": str(path), **counts}])


def _output_folder(given: FilePath) -> Path:
    path = Path(given).expanduser()
    if not (path.is_dir() or (path.parent.is_dir() and not path.exists())):
        raise InputError(f"KGX is two files, so --out takes a folder, and {path} cannot be one.")
    return path


class _Exported:
    def __init__(self, view: View, include_unpublished: bool) -> None:
        rows = view.tables.get(EVIDENCE, ["id", "unpublished"])
        self.own_rows = rows["id"][rows["unpublished"]].tolist()
        self._view, self._published = view, Identity(PublishedTables(view.tables))
        self._with_own = include_unpublished and bool(self.own_rows)

    def graph(self) -> Outgoing:
        view, published, predictions = self._view, self._published.derive(), []
        for model, run in view.latest_runs.items():
            pairs = read_predictions(view.transaction, model).rename(
                columns={"circrna": "start", "disease": "end"}
            )
            predictions.append(Predictions(model, pairs.assign(run=run.id, stale=view.is_stale(run))))
        if self._with_own:
            return Outgoing.labelled(view.identity.derive(), predictions, published, self.own_rows)
        return (Outgoing.published if self.own_rows else Outgoing.whole)(published, predictions)

    def spellings(self) -> pd.DataFrame:
        published = self._published.mappings()
        every = self._view.identity.mappings() if self._with_own else published
        keys = [pd.MultiIndex.from_frame(each[_SPELLING]) for each in (every, published)]
        return every.assign(unpublished=~keys[0].isin(keys[1]))


def _write(format: str, graph: Outgoing, spellings: pd.DataFrame | None, path: Path) -> dict[str, int]:
    """Each writer is imported on use: PyG's brings torch."""
    if spellings is not None:
        from cda.exchange.sssom import write_sssom

        return {"mappings": write_sssom(graph.entities, spellings, path)}
    if format == "kgx":
        from cda.exchange.kgx import write_kgx

        write_kgx(graph, path)
    elif format == "graphml":
        from cda.exchange.graphml import write_graphml

        write_graphml(graph, path)
    else:
        from cda.exchange.pyg import human_part, write_pyg

        write_pyg(graph := human_part(graph), path)
    return {
        "nodes": sum(map(len, graph.entities.values())),
        "edges": sum(map(len, graph.edges.values())),
        "predictions": sum(len(each.pairs) for each in graph.predictions),
    }
