"""Genome positions: reading them, and lifting them from hg38 to hg19."""

import re
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate
from operator import add
from typing import NamedTuple

import numpy as np

from cda.builds import BUILDS
from cda.identity.text import clean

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
    return next((BUILDS[word] for word in words if word in BUILDS), "".join(words))


class _Blocks(NamedTuple):
    starts: list[int]
    sizes: list[int]
    lifted_starts: list[int]
    chrom: str
    mirror: int  # the chromosome's size if the chain reverses the strand, else 0


def _read_blocks(chain: str) -> _Blocks:
    header, _, body = chain.partition("\n")
    _, _, _, _, start, _, chrom, size, strand, lifted_start, *_ = header.split()
    numbers = [int(word) for word in body.partition("#")[0].split()]
    sizes = numbers[::3]
    starts, lifted_starts = (
        list(accumulate(map(add, sizes, gaps), initial=int(first)))
        for first, gaps in ((start, numbers[1::3]), (lifted_start, numbers[2::3]))
    )
    return _Blocks(starts, sizes, lifted_starts, chrom, int(size) if strand == "-" else 0)


class Chain:
    """A UCSC liftOver chain file. A chain's blocks are parsed only once a position falls inside it."""

    def __init__(self, text: str) -> None:
        self._chains: dict[str, list[str]] = defaultdict(list)
        for chain in f"\n{text}".split("\nchain")[1:]:
            self._chains[chain[:80].split(None, 2)[1]].append(chain)
        self._spans: dict[str, np.ndarray] = {}
        self._parsed: dict[tuple[str, int], _Blocks] = {}

    def _lift_base(self, chrom: str, base: int) -> tuple[str, bool, int] | None:
        chains = self._chains.get(chrom, [])
        if chrom not in self._spans:
            spans = [chain[:200].split(None, 6)[4:6] for chain in chains]
            self._spans[chrom] = np.array(spans, dtype=np.int64).reshape(-1, 2).T.copy()
        starts, ends = self._spans[chrom]
        for place in np.flatnonzero((starts <= base) & (base < ends)).tolist():
            if (chrom, place) not in self._parsed:
                self._parsed[chrom, place] = _read_blocks(chains[place])
            blocks = self._parsed[chrom, place]
            block = bisect_right(blocks.starts, base) - 1
            if (offset := base - blocks.starts[block]) < blocks.sizes[block]:
                lifted = blocks.lifted_starts[block] + offset
                return (
                    blocks.chrom,
                    bool(blocks.mirror),
                    blocks.mirror - 1 - lifted if blocks.mirror else lifted,
                )
        return None

    def lift(self, position: Position) -> Position | None:
        first, last = (self._lift_base(position.chrom, base) for base in (position.start, position.end - 1))
        if first is None or last is None or first[:2] != last[:2]:
            return None
        strand = {"+": "-", "-": "+", "": ""}[position.strand] if first[1] else position.strand
        return Position(first[0], min(first[2], last[2]), max(first[2], last[2]) + 1, strand)
