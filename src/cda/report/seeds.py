"""Canonical miRNA seed sites (Bartel 2009) on a circular sequence."""

from typing import NamedTuple

_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_SEED_END = 8
_TYPES = {(True, True): "8mer", (True, False): "7mer-m8", (False, True): "7mer-A1"}


class Site(NamedTuple):
    type: str
    first: int  # from 1, in the spliced sequence
    last: int

    @property
    def spans_junction(self) -> bool:
        return self.last < self.first

    def __str__(self) -> str:
        return f"{self.type} at {self.first}-{self.last}" + " across the junction" * self.spans_junction


def seed_sites(circrna: str, mirna: str) -> list[Site]:
    """Both in DNA letters, 5' to 3'. A site pairs with miRNA bases 2 to 7, and with 8 or has an A at 1."""
    size, seed = len(circrna), mirna[1:_SEED_END]
    if size < _SEED_END or len(seed) < _SEED_END - 1 or not set(seed) <= set("ACGT"):
        return []
    match = seed.translate(_COMPLEMENT)[::-1]
    opposite_8, core = match[0], match[1:]
    circle, sites, at = circrna + circrna[: len(core) - 1], [], -1
    while (at := circle.find(core, at + 1)) >= 0:
        m8, a1 = circrna[at - 1] == opposite_8, circrna[(at + len(core)) % size] == "A"
        if m8 or a1:
            sites.append(Site(_TYPES[m8, a1], (at - m8) % size + 1, (at + len(core) - 1 + a1) % size + 1))
    return sites
