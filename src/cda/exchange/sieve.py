"""A coarse key, by which the server drops the nodes that cannot be ours before any is sent."""

import re
from collections.abc import Iterable

import pandas as pd

from cda.exchange.identifiers import BY_PREFIX

_DROPPED = str.maketrans("", "", " -_,'\u2019")


def coarse(text: str) -> str:
    """The same as in the `scan` statement of links.cypher."""
    return re.split("[:/=]", text.lower())[-1].translate(_DROPPED)


def _spellings(text: str) -> Iterable[str]:
    yield text
    prefix, _, local = text.partition(":")
    if prefix in BY_PREFIX:
        for number in (local, local.lstrip("0")):
            yield from (number, f"{number}.0", *(name + number for name in BY_PREFIX[prefix].names))
    elif text.startswith("hsa"):
        yield text[3:]


def sieve(entities: pd.DataFrame) -> set[str]:
    """The coarse keys of every spelling of the entities' IDs and `spellings`."""
    texts = {*entities["id"], *(text for each in entities["spellings"] for text in each)}
    return {coarse(spelling) for text in texts for spelling in _spellings(text)} - {""}
