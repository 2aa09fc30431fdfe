"""Species as tables write them, to one common name each."""

import re

from cda.errors import InputError
from cda.ingest.cells import plain
from cda.schema import HUMAN, SPECIES_CODES

# Common name -> NCBI taxon, Latin name, other words.
_SPECIES = {
    HUMAN: ("9606", "homo sapiens", "humans", "has", "homo", "hs", "patient", "patients", "人", "人类"),
    "mouse": ("10090", "mus musculus", "mice", "murine", "mus", "mm", "小鼠"),
    "rat": ("10116", "rattus norvegicus", "rats", "大鼠"),
    "chicken": ("9031", "gallus gallus", "chickens"),
    "pig": ("9823", "sus scrofa", "pigs", "swine", "porcine"),
    "cow": ("9913", "bos taurus", "cattle", "bovine"),
    "sheep": ("9940", "ovis aries"),
    "dog": ("9615", "canis familiaris", "canine"),
    "rabbit": ("9986", "oryctolagus cuniculus"),
    "macaque": ("9544", "macaca mulatta", "rhesus"),
    "zebrafish": ("7955", "danio rerio"),
    "fly": ("7227", "drosophila melanogaster", "drosophila", "fruit fly"),
    "worm": ("6239", "caenorhabditis elegans"),
    "arabidopsis": ("3702", "arabidopsis thaliana"),
}
_COMMON = {
    word: name
    for name, words in _SPECIES.items()
    # The last is as in "h sapiens".
    for word in (name, SPECIES_CODES[name], *words, re.sub(r"(?<=^.)\w+", "", words[1]))
}
_ANY = re.compile(rf"\b({'|'.join(word for word in _COMMON if len(word) > 2)})\b")
NAME_PREFIX = r"(?i)^([a-z]{3})[-_:](?:circ|mir|let)"


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", plain(text)))


def organism(text: str) -> str:
    """The common name, or the text in lower case. "Human, mouse" is human; a human virus is not."""
    words = _words(text)
    if words in _COMMON or "virus" in words or words.startswith("non"):
        return _COMMON.get(words, words)
    named = [_COMMON[word] for word in _ANY.findall(words)]
    return HUMAN if HUMAN in named else named[0] if named else words


def organism_of_prefix(prefix: str) -> str:
    return _COMMON.get(prefix.lower(), "")


def parse_species(names: str) -> tuple[str, ...]:
    """The common names in `human,mouse`, or none for `all`."""
    wanted = [_words(name) for name in names.split(",")]
    if "all" in wanted:
        return ()
    if unknown := [name for name in wanted if name not in _COMMON]:
        raise InputError(f"Unknown species '{unknown[0]}'. Use all, or any of {', '.join(_SPECIES)}.")
    return tuple(dict.fromkeys(_COMMON[name] for name in wanted))
