"""The sponge analysis of KATZHCDA's case study: a circRNA's miRNAs, their targets, and ties to a disease."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from cda import schema
from cda.report.edges import Edge, Reader
from cda.report.seeds import Site, seed_sites
from cda.schema import Relation, Step

_MOST_TIES = 3


@dataclass
class Sponged:
    mirna: str
    edge: Edge | None  # None if only a seed site joins it to the circRNA
    validated: bool
    sites: list[Site]
    ties: list[Edge]  # to the disease, then to its subtypes
    targets: list[Edge] = field(default_factory=list)  # the first few validated ones
    target_count: int = 0
    tied_targets: set[str] = field(default_factory=set)

    @property
    def edges(self) -> list[Edge]:
        return [*filter(None, [self.edge]), *self.ties, *self.targets]


@dataclass
class Sponge:
    mirnas: list[Sponged]  # the best supported first
    has_sequence: bool

    @property
    def summary(self) -> str:
        listed = [each for each in self.mirnas if each.edge]
        text = (
            f"miRNAs in the loaded sources: {len(listed)}, of which {sum(each.validated for each in listed)} "
            f"validated and {sum(bool(each.ties) for each in listed)} tied to the disease or a subtype."
            if listed
            else "No loaded source gives this circRNA a miRNA."
        )
        if not self.has_sequence:
            return f"{text} Seed sites need its sequence and the miRNAs', which are not both loaded."
        return (
            f"{text} Other miRNAs of the disease with a predicted seed site: "
            f"{len(self.mirnas) - len(listed)}. Sites this short often arise by chance."
        )


@dataclass(frozen=True)
class SpongeAnalysis:
    reader: Reader
    disease: str
    subtypes: Collection[str]
    circrna_sequences: Mapping[str, str]
    mirna_sequences: Mapping[str, str]

    def of(self, circrnas: Sequence[str], detailed: int | None, targets: int) -> dict[str, Sponge]:
        """Each circRNA's first `detailed` miRNAs get their first `targets` targets."""
        ties, listed = self._ties(schema.MIRNA_IN_DISEASE), defaultdict[str, dict[str, bool]](dict)
        links = self.reader.links(Step(schema.SPONGES, True), circrnas)
        for circrna, mirna, validated in links[["near", "far", "validated"]].to_numpy().tolist():
            listed[circrna][mirna] = validated
        found = {circrna: self._sponge(circrna, listed[circrna], ties) for circrna in circrnas}
        self._add_targets([each for sponge in found.values() for each in sponge.mirnas[:detailed]], targets)
        return found

    def _ties(self, relation: Relation, among: Collection[str] | None = None) -> dict[str, list[Edge]]:
        links = self.reader.links(Step(relation, False), [self.disease, *self.subtypes], among)
        ties = defaultdict(list)
        pairs = links[["near", "far"]].to_numpy().tolist()
        for disease, start in sorted(pairs, key=lambda pair: (pair[0] != self.disease, pair)):
            ties[start].append(Edge(relation, start, disease))
        return dict(ties)

    def _sponge(self, circrna: str, listed: Mapping[str, bool], ties: Mapping[str, list[Edge]]) -> Sponge:
        sequence, mirnas = self.circrna_sequences.get(circrna, ""), []
        for mirna in sorted(listed.keys() | ties.keys() if sequence else listed):
            sites = seed_sites(sequence, self.mirna_sequences.get(mirna, ""))
            edge = Edge(schema.SPONGES, circrna, mirna) if mirna in listed else None
            if edge or sites:
                mirnas.append(
                    Sponged(mirna, edge, listed.get(mirna, False), sites, ties.get(mirna, [])[:_MOST_TIES])
                )
        mirnas.sort(key=_strength, reverse=True)
        return Sponge(mirnas, bool(sequence and self.mirna_sequences))

    def _add_targets(self, mirnas: list[Sponged], most: int) -> None:
        links = self.reader.links(Step(schema.TARGETS, True), [each.mirna for each in mirnas])
        links = links[links["validated"]]
        tied, genes_of = self._ties(schema.GENE_IN_DISEASE, set(links["far"])), defaultdict(list)
        for mirna, gene in links[["near", "far"]].to_numpy().tolist():
            genes_of[mirna].append(gene)
        for each in mirnas:
            genes = sorted(genes_of[each.mirna], key=lambda gene: (gene not in tied, gene))
            each.targets = [Edge(schema.TARGETS, each.mirna, gene) for gene in genes[:most]]
            each.target_count, each.tied_targets = len(genes), tied.keys() & genes


def _strength(sponged: Sponged) -> tuple[bool, bool, bool, int, int]:
    full_sites = sum(site.type == "8mer" for site in sponged.sites)
    return sponged.validated, bool(sponged.ties), bool(sponged.edge), full_sites, len(sponged.sites)
