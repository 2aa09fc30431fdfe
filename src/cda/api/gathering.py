"""Gather what explains some circRNAs in one disease, for `explain` and for `report`."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from cda import schema
from cda.api.context import View
from cda.columns import records
from cda.cypher.paths import PathReader
from cda.report.edges import Edge, Node, read_support
from cda.report.explanation import Explanation, Explanations
from cda.report.paths import find_paths
from cda.report.sponges import SpongeAnalysis
from cda.schema import Kind
from cda.shortlist.knowledge import KNOWN_NAMES, Known, PoolKnowledge
from cda.shortlist.pool import Pool

Names = Callable[[Kind, Sequence[str]], dict[str, str]]


def gather(
    view: View, reader: PathReader, names: Names, pool: Pool, disease: Node, mirnas: int | None, targets: int
) -> Explanations:
    """Only the first `mirnas` of each circRNA's miRNAs get their sources, and up to `targets` targets."""
    ids = pool.ids.tolist()
    paths = find_paths(reader, ids, disease.id)
    sequences = (view.sequences.get(kind, {}) for kind in (Kind.CIRCRNA, Kind.MIRNA))
    subtypes = view.relatives(disease.id)[1] - {disease.id}
    analysis = SpongeAnalysis(reader, disease.id, subtypes, *sequences)
    sponges = analysis.of(ids, mirnas, targets)
    findings = dict(zip(ids, _findings(view, pool, disease.id), strict=True))

    edges = {edge for each in findings.values() for _, edge in each}
    edges |= {edge for each in paths.values() for path in each.strongest for edge in path.edges}
    edges |= {edge for each in sponges.values() for mirna in each.mirnas[:mirnas] for edge in mirna.edges}
    named = named_nodes(names, (node for edge in edges for node in edge.nodes))
    named |= {Node(Kind.CIRCRNA, id_): name for id_, name in pool.circrnas["name"].items()}
    explained = {each: Explanation(findings[each], paths[each], sponges[each]) for each in ids}
    return Explanations(disease, explained, read_support(reader, edges), named)


def named_nodes(names: Names, nodes: Iterable[Node]) -> dict[Node, str]:
    distinct = set(nodes)
    return {
        Node(kind, id_): name
        for kind in Kind
        if (ids := [node.id for node in distinct if node.kind is kind])
        for id_, name in names(kind, ids).items()
    }


def _findings(view: View, pool: Pool, disease: str) -> Iterator[list[tuple[str, Edge]]]:
    indexed, pairs = PoolKnowledge(view.knowledge, pool), view.knowledge.findings
    for entry, status in enumerate(indexed.of(disease)):
        yield [
            (KNOWN_NAMES[each], Edge(schema.NOT_ASSOCIATED if negative else schema.ASSOCIATED, circrna, to))
            for each in reversed(Known)
            if each == status != Known.NO or (Known.NO < each < status and each != Known.SAME_GENE)
            for circrna, to, negative in records(
                pairs[["circrna", "disease", "negative"]].take(indexed.grounds(entry, disease, each))
            )
        ]
