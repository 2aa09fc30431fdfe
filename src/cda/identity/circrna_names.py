"""Reading circRNA names: which naming scheme each follows, and its normalised form."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from cda.identity.gene_names import normal_gene
from cda.identity.positions import Position, parse_position
from cda.identity.species import BY_PREFIX, scoped, species_of
from cda.identity.text import clean, split
from cda.schema import HUMAN, SPECIES_CODES


class Scheme(IntEnum):
    """From the names that say most about which molecule is meant to those that say least."""

    CIRCBASE = 0
    ARRAYSTAR = 1
    OLD_ID = 2
    POSITION = 3
    NUMBER = 4  # a study's own numbering
    OTHER = 5
    GENE = 6


class Name(NamedTuple):
    scheme: Scheme
    id: str
    written: str
    species: str = HUMAN
    loose: bool = False  # six digits, in a spelling that papers use for either six-digit scheme
    gene: str = ""
    position: Position | None = None


_FLAGS = re.IGNORECASE | re.ASCII
_GAP = r"[-_ .:]{0,2}"
_PREFIX = rf"(?:(?P<prefix>{'|'.join(BY_PREFIX)}){_GAP})?"
_RNA = r"circular ?rnas?|(?:circ|cric|cir)[-_ ]?rnas?"
_NUMBERED = re.compile(rf"{_PREFIX}(?:(?P<rna>{_RNA})|circ){_GAP}(?P<digits>\d{{3}},\d{{3}}|\d+)\*?", _FLAGS)
_INNER_ID = re.compile(rf"(?:hsa|has){_GAP}circ(?:rna)?{_GAP}(\d{{7}})(?!\d)", _FLAGS)
_GENE_BASED = re.compile(
    rf"{_PREFIX}(?:(?:{_RNA}|circular|circ){_GAP}|cir[-_ ]|(?-i:c(?=[A-Z]{{2}})))"
    r"(?P<gene>(?!rna)[a-z].*|rna[a-z].*)",
    _FLAGS,
)
_CDR1AS = re.compile(rf"{_PREFIX}(?:(?:{_RNA}|circ){_GAP})?cdr1[-_ ]?as", _FLAGS)
_GENE_FIRST = re.compile(rf"{_PREFIX}(?P<gene>[a-z][a-z0-9]+)[ -]e?circrna", _FLAGS)
_SEPARATORS = re.compile(r"[\W_]+")
_LIST = re.compile(r";|\t|(?<!\d),|,(?!\d{3}(?!\d))| and ")
_SAME = re.compile(r"/|\((?=[^()]{0,4}cir|CDR1)|(?<=[0-9])(?=hsa_circ)", re.IGNORECASE)
PLAIN_ID = re.compile(r"hsa_circ_[0-9]{7}")
_ARRAYSTAR_ONLY = "100000"  # circBase's old IDs stop far below this


@lru_cache(maxsize=1 << 17)
def parse_name(text: str, organism: str = HUMAN) -> Name:
    written, species = clean(text), species_of("", organism)
    if found := _NUMBERED.fullmatch(written):
        return _numbered(found, organism)
    if position := parse_position(written):
        return Name(Scheme.POSITION, scoped(str(position), species), written, species, position=position)
    if len(inner := set(_INNER_ID.findall(written))) == 1:
        return parse_name(f"hsa_circ_{inner.pop()}", organism)._replace(written=written)
    if found := _CDR1AS.fullmatch(written):  # the name of the circRNA itself, not of a gene
        species = species_of((found["prefix"] or "").lower(), organism)
        return Name(Scheme.OTHER, scoped("cdr1as", species), written, species)
    if found := _GENE_FIRST.fullmatch(written) or _GENE_BASED.fullmatch(written):
        species, gene = species_of((found["prefix"] or "").lower(), organism), normal_gene(found["gene"])
        return Name(
            Scheme.GENE, scoped(f"circ{gene.replace(' ', '_')}", species), written, species, gene=gene
        )
    words = _SEPARATORS.sub("_", written.lower()).strip("_")
    words = re.sub(r"^(?:(?:hsa|has)_?)?circrna_?(?=\d)", "hsa_circrna_", words)
    species = species_of(words.partition("_")[0], organism)
    return Name(Scheme.OTHER, words and scoped(words, species), written, species)


def _numbered(found: re.Match[str], organism: str) -> Name:
    prefix, digits = (found["prefix"] or "").lower(), found["digits"].replace(",", "")
    species = species_of(prefix, organism)
    if len(digits) == 7:
        scheme = Scheme.CIRCBASE
    elif len(digits) == 6:
        is_arraystar = found["rna"] or digits >= _ARRAYSTAR_ONLY
        scheme = Scheme.ARRAYSTAR if is_arraystar else Scheme.OLD_ID
    else:
        scheme = Scheme.NUMBER
    word = "circRNA" if scheme == Scheme.ARRAYSTAR or (scheme == Scheme.NUMBER and found["rna"]) else "circ"
    named = BY_PREFIX.get(prefix, species)
    code = "mm9" if prefix == "mm9" else SPECIES_CODES.get(named, "")
    name = f"{code}_{word}_{digits}".lstrip("_")
    if named != species or not code:
        name = scoped(name, species)
    loose = len(digits) == 6 and not prefix and digits < _ARRAYSTAR_ONLY
    return Name(scheme, name, found[0], species, loose)


def is_human_circrna(circrna: str) -> bool:
    """By its ID, which tells any other species by a prefix such as mmu_ or a scope such as mouse:."""
    scope, colon, _ = circrna.partition(":")
    return scope.startswith(("chr", "hg")) if colon else parse_name(circrna).species == HUMAN


def circrna_key(text: str) -> str:
    return parse_name(text).id


def _names(text: str, organism: str) -> list[Name]:
    parts = (part.rstrip(") ") if part.count(")") > part.count("(") else part for part in split(text, _SAME))
    return [name for part in parts if (name := parse_name(part, organism)).id]


@lru_cache(maxsize=1 << 17)
def parse_cell(cell: str, organism: str = HUMAN) -> tuple[tuple[Name, ...], ...]:
    """The circRNAs of a cell, each with its names.

    Names joined by `/` or in brackets are one circRNA's, unless two are circBase IDs. Those in a list are
    one circRNA's too, unless two follow the same scheme.
    """
    if not cell:
        return ()
    if organism == HUMAN and PLAIN_ID.fullmatch(cell):
        return ((Name(Scheme.CIRCBASE, cell, cell),),)
    if parse_position(cell):
        return ((parse_name(cell, organism),),)
    groups = [names for part in split(cell, _LIST) if (names := _names(part, organism))]
    firsts = {names[0].id: names[0].scheme for names in groups}
    if len(set(firsts.values())) == len(firsts):
        groups = [[name for names in groups for name in names]] if groups else []
    circrnas: list[tuple[Name, ...]] = []
    for names in groups:
        ids = {name.id: name for name in names if name.scheme == Scheme.CIRCBASE}
        circrnas += [(name,) for name in ids.values()] if len(ids) > 1 else [tuple(names)]
    return tuple(circrnas)
