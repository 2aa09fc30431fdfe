"""GraphML, with the `name` and `interaction` attributes that Cytoscape shows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from cda.columns import cells
from cda.exchange.outgoing import Outgoing
from cda.files import whole_file
from cda.schema import ASSOCIATED, NOT_ASSOCIATED, prediction_type
from cda.spreadsheet import cell_text

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_INTERNAL = ["evidence", "validated_by"]


def write_graphml(graph: Outgoing, path: Path) -> None:
    network = nx.MultiDiGraph(name="cda")
    for kind, entities in graph.entities.items():
        nodes = _records(entities.rename(columns={"id": "cda_id"}).assign(kind=kind.value))
        network.add_nodes_from((f"{kind}:{node['cda_id']}", node) for node in nodes)
    tables = [(relation, relation.type, False, pairs) for relation, pairs in graph.edges.items()]
    tables += [(ASSOCIATED, prediction_type(each.model), True, each.pairs) for each in graph.predictions]
    number = 0
    for relation, type_, predicted, pairs in tables:
        marks = {"interaction": type_, "predicted": predicted, "negated": relation is NOT_ASSOCIATED}
        for edge in _records(pairs.drop(columns=_INTERNAL, errors="ignore").assign(**marks)):
            # The key becomes the edge's ID, which must be unique in the file.
            ends = f"{relation.start}:{edge.pop('start')}", f"{relation.end}:{edge.pop('end')}"
            network.add_edge(*ends, key=f"e{(number := number + 1)}", **edge)
    with whole_file(path) as draft:
        nx.write_graphml(network, draft)


def _records(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """GraphML has no lists and no nulls."""
    names = frame.columns.tolist()
    columns = [cells(column) for _, column in frame.items()]
    for row in zip(*columns, strict=True):
        yield {
            name: _NOT_IN_XML.sub("\ufffd", cell_text(cell)) if isinstance(cell, str | list) else cell
            for name, cell in zip(names, row, strict=True)
            if cell is not None and cell != []
        }
