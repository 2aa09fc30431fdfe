"""The report: one HTML page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise

import jinja2
import pandas as pd

from cda.report.edges import Edge, Node
from cda.report.explanation import Explanations
from cda.report.models import Contribution
from cda.report.network import Drawing, Link, draw
from cda.runs import Run
from cda.schema import Kind
from cda.spreadsheet import to_tsv

MOST_MIRNAS, MOST_TARGETS = 5, 3


@dataclass(frozen=True)
class Report:
    disease_name: str
    written: str  # the date
    candidates: pd.DataFrame  # as `predict` gives them, with `support` and `specific_paths`
    explanations: Explanations
    contributions: Mapping[str, Sequence[Contribution]]
    run: Run
    sources: pd.DataFrame  # name, credit, rows and unpublished
    warnings: Sequence[str]
    notes: Sequence[str]
    own_list: bool


def render(report: Report) -> str:
    folder = files("cda.report") / "templates"
    style, script, template = (
        (folder / f"report.{suffix}").read_text(encoding="utf-8") for suffix in ("css", "js", "html")
    )
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    found, candidates = report.explanations, report.candidates
    cells = candidates.astype(object).where(candidates.notna(), None)
    return environment.from_string(template).render(
        report=report,
        found=found,
        rows=cells.to_dict("records"),
        own_columns=candidates.attrs.get("own_columns", []),
        beside=[model for model in ("hmcda", "katz") if f"{model}_rank" in candidates],
        path_network=lambda circrna: _path_network(found, circrna),
        sponge_network=lambda circrna: _sponge_network(found, circrna),
        source_numbers={name: number for number, name in enumerate(report.sources["name"], start=1)},
        most_mirnas=MOST_MIRNAS,
        backtest=report.run.details.get("backtest"),
        tsv=_base64(to_tsv(candidates).encode()),
        style=style,
        script=script,
        # Only our own style and script may run, whatever a name in the data holds.
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _digest(text: str) -> str:
    return f"'sha256-{_base64(hashlib.sha256(text.encode()).digest())}'"


def _link(found: Explanations, edge: Edge) -> Link:
    support = found.support[edge]
    flags = {"predicted": support.predicted, "unpublished": support.unpublished}
    return Link(found.sentence(edge), " ".join(flag for flag, applies in flags.items() if applies))


def _path_network(found: Explanations, circrna: str) -> Drawing:
    links = {}
    for path in found.of[circrna].paths.strongest:
        for (here, there), edge in zip(pairwise(path.nodes), path.edges, strict=True):
            if (there, here) not in links:
                links[here, there] = _link(found, edge)
    return draw(links, found.names, {Node(Kind.CIRCRNA, circrna), found.disease})


def _sponge_network(found: Explanations, circrna: str) -> Drawing:
    links, tied, start = {}, set(), Node(Kind.CIRCRNA, circrna)
    for each in found.of[circrna].sponge.mirnas[:MOST_MIRNAS]:
        mirna = Node(Kind.MIRNA, each.mirna)
        links[start, mirna] = (
            _link(found, each.edge) if each.edge else Link("predicted seed site", "predicted")
        )
        links |= {edge.nodes: _link(found, edge) for edge in each.targets}
        tied |= {Node(Kind.GENE, gene) for gene in each.tied_targets} | ({mirna} if each.ties else set())
    return draw(links, found.names, tied)
