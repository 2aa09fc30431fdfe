"""All that the graph says of some circRNAs and one disease."""

from collections.abc import Mapping
from dataclasses import dataclass

from cda import schema
from cda.report.edges import Edge, Node, Support
from cda.report.paths import Paths
from cda.report.sponges import Sponge


@dataclass(frozen=True)
class Explanation:
    # What is known of the pair, by the word that `predict` has for it: yes, negative, subtype, ...
    findings: list[tuple[str, Edge]]
    paths: Paths
    sponge: Sponge


@dataclass(frozen=True)
class Explanations:
    disease: Node
    of: Mapping[str, Explanation]
    support: Mapping[Edge, Support]
    names: Mapping[Node, str]

    def name(self, node: Node) -> str:
        return self.names.get(node, node.id)

    def sentence(self, edge: Edge) -> str:
        start, end = map(self.name, edge.nodes)
        predicted = self.support[edge].predicted
        verb = (
            {schema.SPONGES: "may sponge", schema.TARGETS: "may target"}[edge.relation]
            if predicted
            else edge.verb
        )
        return f"{start} {verb} {end}"

    def mirna_name(self, mirna: str) -> str:
        return self.name(Node(schema.Kind.MIRNA, mirna))
