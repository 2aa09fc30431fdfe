"""Species, and how they enter an ID."""

from cda.schema import HUMAN

CODES = {
    HUMAN: "hsa",
    "mouse": "mmu",
    "rat": "rno",
    "chicken": "gga",
    "pig": "ssc",
    "cow": "bta",
    "sheep": "oar",
    "dog": "cfa",
    "rabbit": "ocu",
    "macaque": "mml",
    "zebrafish": "dre",
    "fly": "dme",
    "worm": "cel",
    "arabidopsis": "ath",
}
# Every prefix that papers put before a name, misspelt ones too.
BY_PREFIX = {code: species for species, code in CODES.items()} | {
    "has": HUMAN,
    "hs": HUMAN,
    "sa": HUMAN,
    "mm9": "mouse",
    "mou": "mouse",
    "rat": "rat",
}


def species_of(prefix: str, organism: str) -> str:
    """Human only if neither the row nor the name says otherwise."""
    return organism if organism not in ("", HUMAN) else BY_PREFIX.get(prefix, HUMAN)


def scoped(name: str, species: str) -> str:
    """The ID of a name that does not tell its species."""
    return name if species == HUMAN else f"{species}:{name}"
