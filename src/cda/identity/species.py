"""Species, and how they enter an ID."""

from cda.schema import HUMAN, SPECIES_CODES

# Every prefix that papers put before a name, misspelt ones too.
BY_PREFIX = {code: species for species, code in SPECIES_CODES.items()} | {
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
