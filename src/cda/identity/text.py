"""Spelling that is the same for every kind of name."""

import re
import unicodedata
from collections.abc import Mapping

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
    | dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", "")
    | {"\u3001": ","}
)
_MISSING = {"", "-", "--", "/", ".", "?", "n/a", "#n/a", "n.a.", "na", "nan", "none", "null", "unknown"}
_NOT_AVAILABLE = re.compile(r"\bn/a\b", re.IGNORECASE)
_ONE_VALUE = re.compile(r"[\w.-]+", re.ASCII)
_LINE_BREAK = re.compile(r"[\r\n]+(?![\r\n]| ?\()")


def clean(text: str) -> str:
    """Plain dashes, apostrophes and single spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES)).translate(_LOOK_ALIKES)
    return " ".join(text.split())


def is_missing(text: str) -> bool:
    return text.lower() in _MISSING


def split(cell: str, separators: re.Pattern[str]) -> list[str]:
    """The distinct values of a cell, cleaned. A line break inside the cell separates values too."""
    if _ONE_VALUE.fullmatch(cell) and not separators.search(cell):
        return [] if is_missing(cell) else [cell]
    lines = _LINE_BREAK.split(_NOT_AVAILABLE.sub("", cell))
    parts = (part.strip() for line in lines for part in separators.split(clean(line)))
    return [part for part in dict.fromkeys(parts) if not is_missing(part)]


def most_used(counts: Mapping[str, int]) -> str:
    """Ties go to the first in sorted order, so the order of rows never matters."""
    if len(counts) == 1:
        return next(iter(counts))
    return min(counts, key=lambda name: (-counts[name], name), default="")
