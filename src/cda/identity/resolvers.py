"""The four kinds' resolvers over one set of tables. Making them reads nothing."""

from collections import Counter
from functools import cached_property

import pandas as pd

from cda.identity.catalogue import Catalogue
from cda.identity.circrna_names import parse_name
from cda.identity.circrnas import CircRNAs
from cda.identity.claims import Claim, gene_in_name
from cda.identity.diseases import Diseases
from cda.identity.genes import Genes
from cda.identity.mirnas import MiRNAs
from cda.identity.numbered import Numbered
from cda.identity.ontology import Ontology
from cda.identity.positions import Position
from cda.identity.store import Store
from cda.identity.text import most_used
from cda.schema import HUMAN, Kind
from cda.tables import Tables


class Resolvers:
    def __init__(self, tables: Tables) -> None:
        self.store = Store(tables)
        self.catalogue, self.ontology = Catalogue(self.store), Ontology(self.store)
        self.circrnas = CircRNAs(self.store, self.catalogue)
        self.mirnas = MiRNAs(self.store)
        self.diseases = Diseases(self.store, self.ontology)
        self.genes = Genes(self.store)
        self.numbered = {kind: Numbered(self.store, kind) for kind in Kind}
        self._mentions: dict[Kind, dict[str, pd.DataFrame]] = {}
        self._claimed_hosts: dict[Claim, str] = {}

    def real_mentions(self, kind: Kind) -> dict[str, pd.DataFrame]:
        if kind == Kind.CIRCRNA:
            return {"circrna": self.circrnas.mentions}
        if kind == Kind.DISEASE:
            return self.diseases.mentions
        return self.mirnas.mentions if kind == Kind.MIRNA else self.genes.mentions

    def mentions(self, kind: Kind) -> dict[str, pd.DataFrame]:
        """By role: one line per evidence `row` and `Mention`, numbered rows included."""
        if kind not in self._mentions:
            self._mentions[kind] = {
                role: pd.concat([lines, self.numbered[kind].mentions[role]], ignore_index=True)
                for role, lines in self.real_mentions(kind).items()
            }
        return self._mentions[kind]

    def all_mentions(self, kind: Kind) -> pd.DataFrame:
        return pd.concat(self.mentions(kind).values(), ignore_index=True)

    def is_node(self, kind: Kind, text: str, entity: str) -> bool:
        """Whether rows that are not numbered name the entity that `text` resolved to."""
        if kind == Kind.CIRCRNA:
            return entity in self.circrnas.entries_of
        if kind == Kind.DISEASE and self.diseases.is_written(text):
            return True
        return bool(entity) and any(
            (lines["id"] == entity).any() for lines in self.real_mentions(kind).values()
        )

    def name(self, kind: Kind, entity: str) -> str:
        if kind == Kind.CIRCRNA:
            return self.circrnas.name(entity)
        return self.diseases.name(entity) if kind == Kind.DISEASE else entity

    def claimed_host(self, claim: Claim) -> str:
        """A known gene in the name, else the row's host gene, else whatever gene the name gives."""
        if claim not in self._claimed_hosts:
            in_name = gene_in_name(claim, self.catalogue)
            symbol = in_name if self.catalogue.is_host(in_name) else claim.host_gene or in_name
            self._claimed_hosts[claim] = self.genes.mention(symbol, claim.lead.species).id if symbol else ""
        return self._claimed_hosts[claim]

    def host(self, circrna: str) -> str:
        """A gene ID: from the catalogue, or else the one that most of the circRNA's rows give."""
        if listed := self.genes.host(self.catalogue.host(circrna)):
            return listed
        hosts: Counter[str] = Counter()
        for entry in self.circrnas.entries_of.get(circrna, ()):
            hosts[self.claimed_host(entry.claim)] += entry.rows
        del hosts[""]
        return most_used(hosts)

    def position(self, circrna: str) -> Position | None:
        """In hg19: from the catalogue, or else where all the circRNA's rows put it."""
        if listed := self.catalogue.position(circrna):
            return listed
        claims = [entry.claim for entry in self.circrnas.entries_of.get(circrna, ())]
        given = {
            self.catalogue.in_hg19(claim.position, claim.build)
            for claim in claims
            if claim.position and claim.lead.species == HUMAN
        }
        places = {place for place in given if place}
        if not claims and circrna.startswith("chr"):
            return parse_name(circrna).position
        if len({place[:3] for place in places}) != 1:
            return None
        strands = {place.strand for place in places} - {""}
        return places.pop()._replace(strand=strands.pop() if len(strands) == 1 else "")

    @cached_property
    def hosts(self) -> dict[str, str]:
        """Of the circRNAs in the evidence."""
        return {circrna: host for circrna in self.circrnas.entries_of if (host := self.host(circrna))}
