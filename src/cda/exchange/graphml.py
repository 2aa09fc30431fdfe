"""GraphML, with the `name` and `interaction` attributes that Cytoscape shows.

Arrow writes the elements: NetworkX took ten times as long, and held them all in memory.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cda.columns import arrow, as_lines, joined, rows_as_text
from cda.exchange.outgoing import Outgoing
from cda.files import whole_file
from cda.schema import ASSOCIATED, NOT_ASSOCIATED, prediction_type

_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"
_ESCAPED = '&<>"\t\n\r'
_INTERNAL = ["evidence", "validated_by", "start", "end"]
_TYPES = {pa.bool_(): "boolean", pa.int64(): "long", pa.float64(): "double"}

# `node` or `edge`, the XML attributes of each, and their data.
Elements = tuple[str, Mapping[str, pd.Series], pd.DataFrame]


def write_graphml(graph: Outgoing, path: Path) -> None:
    groups = [group for group in _elements(graph) if len(group[2])]
    keys: dict[tuple[str, str], str] = {}
    for tag, _, data in groups:
        for name, column in data.items():
            if not pa.types.is_null(type_ := arrow(column).type):
                keys[tag, str(name)] = _TYPES.get(type_, "string")
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        file.write('<key id="name" for="graph" attr.name="name" attr.type="string"/>\n')
        for (tag, name), type_ in keys.items():
            file.write(f'<key id="{tag}.{name}" for="{tag}" attr.name="{name}" attr.type="{type_}"/>\n')
        file.write('<graph edgedefault="directed">\n<data key="name">cda</data>\n')
        file.writelines(_lines(*group) for group in groups)
        file.write("</graph>\n</graphml>\n")


def _elements(graph: Outgoing) -> Iterator[Elements]:
    for kind, nodes in graph.entities.items():
        data = nodes.rename(columns={"id": "cda_id"}).assign(kind=kind.value)
        yield "node", {"id": f"{kind}:" + nodes["id"]}, data
    tables = [(relation, relation.type, False, pairs) for relation, pairs in graph.edges.items()]
    tables += [(ASSOCIATED, prediction_type(each.model), True, each.pairs) for each in graph.predictions]
    count = 0
    for relation, type_, predicted, pairs in tables:
        ends = {
            "id": "e" + pd.Series(range(count + 1, (count := count + len(pairs)) + 1)).astype("str"),
            "source": f"{relation.start}:" + pairs["start"].astype("str"),
            "target": f"{relation.end}:" + pairs["end"].astype("str"),
        }
        marks = {"interaction": type_, "predicted": predicted, "negated": relation is NOT_ASSOCIATED}
        yield "edge", ends, pairs.drop(columns=_INTERNAL, errors="ignore").assign(**marks)


def _lines(tag: str, attributes: Mapping[str, pd.Series], data: pd.DataFrame) -> str:
    """GraphML has no lists and no nulls."""
    parts: list[str | pa.Array] = [f"<{tag}"]
    for name, column in attributes.items():
        parts += [f' {name}="', _text(column), '"']
    parts.append(">")
    for name, column in data.items():
        element = rows_as_text([f'<data key="{tag}.{name}">', text := _text(column), "</data>"], "")
        parts.append(pc.if_else(pc.equal(text, ""), text, element))
    return as_lines(rows_as_text([*parts, f"</{tag}>"], ""))


def _text(column: pd.Series) -> pa.Array:
    text = joined(column, "; ")
    if not pc.any(pc.match_substring_regex(text, f"{_NOT_IN_XML}|[{_ESCAPED}]")).as_py():
        return text
    for character in _ESCAPED:
        text = pc.replace_substring(text, character, f"&#{ord(character)};")
    return pc.replace_substring_regex(text, _NOT_IN_XML, "\ufffd")
