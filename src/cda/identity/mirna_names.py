"""Reading miRNA names."""

import re
from typing import NamedTuple

from cda.identity.species import BY_PREFIX, scoped, species_of
from cda.identity.text import clean, split
from cda.schema import HUMAN, SPECIES_CODES

_FLAGS = re.IGNORECASE | re.ASCII
_FAMILY = r"micro-?rna|mirna|mir|let|lin"
_NAME = re.compile(
    rf"(?:(?P<prefix>[a-z]{{2,4}}?)[-_ ]{{0,2}})??(?P<family>{_FAMILY})[-_ ]{{0,2}}(?P<number>\d+)"
    r"(?:-?(?P<letters>(?!(?<=[35])p)[a-z]{1,2}))?(?:[-_](?P<copy>\d\d?))?"
    r"(?:[-_ ]?(?P<arm>[35])p(?:\.\d)?)?(?P<star>\*)?\.?",
    _FLAGS,
)
_LOOKS_LIKE = re.compile(rf"(?:{_FAMILY})\S{{0,12}}\d|^mi(?:mat)?\d{{7}}$|bantam|lsy-6", _FLAGS)
_SEPARATORS = re.compile(rf"[,;|/]| and | or |(?<=[\da-z*]) (?=(?:[a-z]{{2,3}}-)?(?:{_FAMILY})-?\d)", _FLAGS)
_SHORTHAND = re.compile(
    r"\d+[a-z]{0,2}(?:-\d)?(?:-[35]p)?|(?P<letter>[a-z](?:-[35]p)?)|(?P<arm>-?[35]p)", _FLAGS
)
_REMARK = re.compile(r" ?\((?!predicted)[^()]{0,60}\)", _FLAGS)
PREDICTED = re.compile(r" ?\(predicted\)$", _FLAGS)


class Name(NamedTuple):
    id: str  # normalised, in the spelling of a mature form
    species: str
    code: str = ""  # miRBase's prefix for the species
    stem: str = ""  # in lower case, without the arm and the number of the gene's copy
    arm: str = ""  # 5p, 3p or *
    precursor: bool = False  # spelt as miRBase spells precursors


def parse_name(text: str, organism: str = HUMAN) -> Name:
    written = PREDICTED.sub("", clean(text))
    if (found := _NAME.fullmatch(written)) is None:
        words = re.sub(r"[\s_]+", "-", written.lower())
        species = species_of(prefix := words.partition("-")[0], organism)
        own = BY_PREFIX.get(prefix) == species
        name = re.sub(r"\bmir-", "miR-", words)
        return Name(name if own or not name else scoped(name, species), species, prefix)
    prefix, family = (found["prefix"] or "").lower(), found["family"].lower()
    species = species_of(prefix, organism)
    named = BY_PREFIX.get(prefix, species)
    code = prefix if prefix and prefix not in BY_PREFIX else SPECIES_CODES.get(named, "")
    family = family if family in ("let", "lin") else "miR"
    stem = f"{code}-{family}-{found['number']}{(found['letters'] or '').lower()}".lstrip("-")
    if named != species or not code:
        stem = scoped(stem, species)
    arm = f"{found['arm']}p" if found["arm"] else found["star"] or ""
    name = stem + (f"-{found['copy']}" if found["copy"] else "") + (f"-{arm}" if found["arm"] else arm)
    return Name(name, species, code, stem.lower(), arm, not arm and found["family"] in ("mir", "let", "lin"))


def mirna_key(text: str) -> str:
    return parse_name(text).id.lower()


def looks_like_mirna(text: str) -> bool:
    return _LOOKS_LIKE.search(text) is not None


def split_mirnas(cell: str) -> list[str]:
    """Shorthand such as miR-375/409-3p or miR-29a/b is written out."""
    if _NAME.fullmatch(cell):
        return [cell]
    names: list[str] = []
    for part in split(_REMARK.sub("", cell), _SEPARATORS):
        name = part.removeprefix("and ")
        if names and (short := _SHORTHAND.fullmatch(name)) and (last := _NAME.fullmatch(names[-1])):
            if name.lstrip("-").lower() in ("3p", "5p") and last["arm"]:
                name = last[0][: last.start("arm")] + name.lstrip("-")
            elif not short["arm"]:
                name = last[0][: last.end("number") if short["letter"] else last.start("number")] + name
        names.append(name)
    return names
