"""What one row says about a circRNA, and which ID that alone establishes."""

import re
from typing import NamedTuple

from cda.builds import HG38
from cda.identity.catalogue import Catalogue
from cda.identity.circrna_names import PLAIN_ID, Name, Scheme, parse_cell, parse_name
from cda.identity.gene_names import normal_gene, split_genes
from cda.identity.mentions import Match
from cda.identity.positions import Position, parse_position, read_build
from cda.identity.species import species_of
from cda.schema import HUMAN

CIRCBASE_ID = "circBase ID"
_ISOFORM_SUFFIX = re.compile(r"[-_.( ](?!AS\d|IT\d|DT$)(?=[\dE(])|[_ (]")


class Claim(NamedTuple):
    names: tuple[Name, ...]  # those of the name cell; the first leads
    synonyms: tuple[Name, ...] = ()
    host_gene: str = ""
    position: Position | None = None
    build: str = ""

    @property
    def lead(self) -> Name:
        return self.names[0]

    @property
    def every_name(self) -> tuple[Name, ...]:
        return self.names + self.synonyms


def read_claims(
    circrna: str,
    synonyms: str = "",
    host_gene: str = "",
    position: str = "",
    strand: str = "",
    build: str = "",
    organism: str = HUMAN,
) -> list[Claim]:
    """One claim per circRNA. Of a row that lists several, the other cells might describe any."""
    if not (synonyms or host_gene or position) and organism == HUMAN and PLAIN_ID.fullmatch(circrna):
        return [Claim((Name(Scheme.CIRCBASE, circrna, circrna),))]
    organism, build = species_of("", organism), build and read_build(build)
    place = parse_position(position, strand)
    others = tuple(name for names in parse_cell(synonyms, organism) for name in names)
    circrnas = parse_cell(circrna, organism)
    if not circrnas and (others or place):
        circrnas, others = (others or (parse_name(str(place), organism),),), ()
    if len(circrnas) != 1:
        return [Claim(names, position=names[0].position, build=build) for names in circrnas]
    names, hosts = circrnas[0], split_genes(host_gene) if host_gene else []
    if names[0].position and not (place and place[:3] == names[0].position[:3]):
        place = parse_position(names[0].written, strand)
    others = tuple(name for name in others if name.species == names[0].species)
    return [Claim(names, others, hosts[0] if len(hosts) == 1 else "", place, build)]


def gene_in_name(claim: Claim, catalogue: Catalogue) -> str:
    """The gene of circSLC8A1, also in circSLC8A1-1; one that the catalogue knows is preferred."""
    whole = [name.gene for name in claim.every_name if name.gene]
    cut = [_ISOFORM_SUFFIX.split(gene)[0] for gene in whole]
    return next((gene for gene in whole + cut if catalogue.is_host(gene)), cut[0] if cut else "")


def by_position(claim: Claim, catalogue: Catalogue, any_build: bool) -> Match | None:
    """Curators mix builds without saying so, and both ends of a junction do not match by chance."""
    if claim.position is None or claim.lead.species != HUMAN:
        return None
    found = catalogue.by_position(claim.position, claim.build)
    return found or (catalogue.by_position(claim.position, HG38) if any_build and not claim.build else None)


def stated(claim: Claim, catalogue: Catalogue, any_build: bool = False) -> Match | None:
    """The ID that a row gives by itself. A synonym never overrules the row's own ID."""
    for name in claim.names:
        if name.scheme == Scheme.CIRCBASE:
            return Match(name.id, CIRCBASE_ID)
    if not claim.lead.loose and (listed := catalogue.by_name(claim.lead)):
        return listed
    placed = by_position(claim, catalogue, any_build)
    if placed and claim.lead.position:
        return placed
    in_name = gene_in_name(claim, catalogue)
    genes = {in_name, normal_gene(claim.host_gene)} - {""}

    def host(clue: Match) -> str:
        return normal_gene(catalogue.host(clue.id))

    ids = [Match(name.id, "synonym in the row") for name in claim.synonyms if name.scheme == Scheme.CIRCBASE]
    clues = [placed] if placed else []
    for name in claim.every_name:
        own, other = (catalogue.by_name(name, other_scheme) for other_scheme in (False, True))
        if name.position and name is not claim.lead:
            own = by_position(claim._replace(position=name.position), catalogue, any_build)
        confirmed = [each for each in (own, other) if each and host(each) in genes]
        clues += confirmed[:1] or ([own] if own and not name.loose else [])
    for offered in (ids, clues):
        fitting = {clue.id: clue for clue in reversed(offered) if not catalogue.outside(clue.id, in_name)}
        if len(fitting) == 1:
            return fitting.popitem()[1]
        if placed and placed.id in fitting and offered is ids:
            return placed
        if fitting:
            return None
    return None
