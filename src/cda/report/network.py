"""Small networks, laid out by Graphviz. It sees only numbered boxes; the page's template draws the names."""

import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pygraphviz

from cda.report.edges import Node

_POINTS_PER_INCH = 72
_CHARACTER, _LINE, _PADDING, _MARGIN = 6.9, 14, 10, 4  # for the style sheet's 12px text
_LINE_LENGTH = 18


class Link(NamedTuple):
    title: str
    style: str  # CSS classes


class Box(NamedTuple):
    x: float  # of the centre
    y: float
    width: float
    height: float
    lines: list[str]
    title: str
    style: str


class Curve(NamedTuple):
    points: str  # SVG path data
    link: Link


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    boxes: list[Box]
    curves: list[Curve]


def draw(
    links: Mapping[tuple[Node, Node], Link], names: Mapping[Node, str], marked: Collection[Node] = ()
) -> Drawing:
    """Links run from left to right."""
    numbers = {
        node: str(number) for number, node in enumerate(dict.fromkeys(n for ends in links for n in ends))
    }
    graph = pygraphviz.AGraph(directed=True, rankdir="LR", nodesep=0.1, ranksep=0.4)
    texts, sizes = {}, {}
    for node, number in numbers.items():
        name = names.get(node, node.id)
        texts[node] = lines = textwrap.wrap(name, _LINE_LENGTH, max_lines=3, placeholder="…") or [""]
        sizes[node] = (max(map(len, lines)) * _CHARACTER + 2 * _PADDING, len(lines) * _LINE + _PADDING)
        width, height = (size / _POINTS_PER_INCH for size in sizes[node])
        graph.add_node(number, label="", shape="box", fixedsize="true", width=width, height=height)
    for start, end in links:
        graph.add_edge(numbers[start], numbers[end], dir="none", tailport="e", headport="w")
    graph.layout("dot")

    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def place(point: str) -> tuple[float, float]:
        x, y = map(float, point.split(","))
        return round(x - left + _MARGIN, 1), round(top - y + _MARGIN, 1)

    boxes = []
    for node, number in numbers.items():
        style = node.kind.value + " marked" * (node in marked)
        centre = place(graph.get_node(number).attr["pos"])
        boxes.append(Box(*centre, *sizes[node], texts[node], names.get(node, node.id), style))
    curves = []
    for (start, end), link in links.items():
        spline = graph.get_edge(numbers[start], numbers[end]).attr["pos"].split()
        first, *others = ("{},{}".format(*place(point)) for point in spline)
        curves.append(Curve(f"M{first}C{' '.join(others)}", link))
    return Drawing(round(right - left + 2 * _MARGIN), round(top - bottom + 2 * _MARGIN), boxes, curves)
