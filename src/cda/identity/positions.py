"""Genome positions: reading them, and lifting them from hg38 to hg19."""

import re
from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from cda.errors import InputError
from cda.identity.text import clean

HG19, HG38 = "hg19", "hg38"
_BUILDS = {HG19: HG19, "grch37": HG19, "b37": HG19, HG38: HG38, "grch38": HG38, "b38": HG38}
_COORDINATE = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,9}"
_POSITION = re.compile(
    r"(?:(?:hsa[_-]?)?circ(?:rna)?[:_ -]?(?=chr))?"
    r"(?:chr(?P<named>[0-9a-z]{1,5}(?:_gl\d{6}(?:_random)?|_[a-z0-9]{3,4}_hap\d)?)|(?P<bare>\d\d?|[xy]|mt))"
    rf"(?: ?: ?|[_ -])(?P<start>{_COORDINATE})(?P<between> ?(?:[-|_:]|\.\.) ?| )(?P<end>{_COORDINATE})"
    r"[ :|_(,]{0,2}(?P<strand>[-+.])?\)?",
    re.IGNORECASE | re.ASCII,
)


class Position(NamedTuple):
    chrom: str
    start: int  # from 0
    end: int
    strand: str = ""

    def __str__(self) -> str:
        return f"{self.chrom}:{self.start}-{self.end}"


def parse_position(text: str, strand: str = "") -> Position | None:
    """A bar between start and end is CIRI's form, which counts from 1. Any other is taken to count from 0."""
    found = _POSITION.fullmatch(clean(text)) if text else None
    if found is None:
        return None
    start, end = sorted(int(found[side].replace(",", "")) for side in ("start", "end"))
    chrom = found["named"] or found["bare"]
    chrom = "M" if chrom.upper() == "MT" else chrom.upper() if len(chrom) <= 3 else chrom
    strand = found["strand"] or clean(strand)
    start = max(start - ("|" in found["between"]), 0)
    return Position(f"chr{chrom}", start, end, strand if strand in ("+", "-") else "")


def read_build(text: str) -> str:
    """hg19, hg38 or "" if unsaid. Any other build is returned as written, and nothing matches in it."""
    words = re.findall(r"[a-z0-9]+", text.lower())
    return next((_BUILDS[word] for word in words if word in _BUILDS), "".join(words))


def check_build(build: str | None) -> str:
    if (known := read_build(build or "")) not in ("", HG19, HG38):
        raise InputError(f"'{build}' is not a genome build that cda knows. Use hg19 or hg38.")
    return known


class Chain:
    """A UCSC liftOver chain file. Its blocks do not overlap in the build that it lifts from."""

    def __init__(self, text: str) -> None:
        # start, size, and then in the other build: chromosome, start, and size if the strand is reversed
        self._blocks: dict[str, list[tuple[int, int, str, int, int]]] = defaultdict(list)
        for fields in map(str.split, text.splitlines()):
            if fields[:1] == ["chain"]:
                blocks, here = self._blocks[fields[2]], int(fields[5])
                chrom, there, mirror = fields[7], int(fields[10]), int(fields[8]) * (fields[9] == "-")
            elif fields and fields[0].isdigit():
                size = int(fields[0])
                blocks.append((here, size, chrom, there, mirror))
                if len(fields) == 3:
                    here, there = here + size + int(fields[1]), there + size + int(fields[2])
        for blocks in self._blocks.values():
            blocks.sort()

    def _lift_base(self, chrom: str, base: int) -> tuple[str, bool, int] | None:
        blocks = self._blocks.get(chrom, [])
        if not (after := bisect_right(blocks, (base + 1,))):
            return None
        start, size, to_chrom, to_start, mirror = blocks[after - 1]
        lifted = to_start + base - start
        if base >= start + size:
            return None
        return to_chrom, bool(mirror), mirror - 1 - lifted if mirror else lifted

    def lift(self, position: Position) -> Position | None:
        first, last = (self._lift_base(position.chrom, base) for base in (position.start, position.end - 1))
        if first is None or last is None or first[:2] != last[:2]:
            return None
        strand = {"+": "-", "-": "+", "": ""}[position.strand] if first[1] else position.strand
        return Position(first[0], min(first[2], last[2]), max(first[2], last[2]) + 1, strand)
