"""Our entities as CURIEs, and tables as the TSV that KGX and SSSOM readers take."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

import pandas as pd

from cda.columns import cells
from cda.exchange.identifiers import BY_PREFIX, NAMESPACES
from cda.schema import Kind
from cda.spreadsheet import to_tsv

_CIRCBASE = re.compile(r"hsa_circ_\d{7}")
_PREFERRED = {Kind.GENE: ("NCBIGene:", "HGNC:"), Kind.MIRNA: ("miRBase:",)}


def _biolink(curie: str) -> str:
    return curie.replace("miRBase", "mirbase")


ADDRESSES = {
    **{_biolink(each.prefix): each.address for each in NAMESPACES},
    "circbase": "http://www.circbase.org/cgi-bin/singlerecord.cgi?id=",
    **{f"cda.{name}": f"urn:cda:{name}:" for name in (*Kind, "name")},
}


def local(name: str, text: str) -> str:
    return f"cda.{name}:{quote(text, safe='')}"


def references(xrefs: Sequence[str] | None) -> list[str]:
    return [_biolink(each) for each in xrefs or () if " " not in each]


def curies(kind: Kind, entities: pd.DataFrame) -> dict[str, str]:
    """By our ID: a public identifier that is this entity's alone, or else a local one."""
    xrefs = entities["xrefs"].tolist() if "xrefs" in entities else [[]] * len(entities)
    uses = Counter(each for own in xrefs for each in own)

    def curie(id_: str, own: Sequence[str]) -> str:
        if kind is Kind.DISEASE and re.fullmatch(r"\w+:\w+", id_) and id_.partition(":")[0] in BY_PREFIX:
            return id_
        if kind is Kind.CIRCRNA and _CIRCBASE.fullmatch(id_):
            return f"circbase:{id_}"
        fitting = (each for start in _PREFERRED.get(kind, ()) for each in own if each.startswith(start))
        return next((_biolink(each) for each in fitting if uses[each] == 1), local(kind, id_))

    return {id_: curie(id_, own) for id_, own in zip(entities["id"].tolist(), xrefs, strict=True)}


def piped(lists: pd.Series, prefix: str = "") -> list[str]:
    return ["|".join([prefix + str(item).replace("|", "/") for item in each]) for each in cells(lists)]


def unquoted_tsv(frame: pd.DataFrame, header: bool = True) -> str:
    """KGX's reader knows no quoting, so no cell may need any."""
    frame = frame.infer_objects()
    for name in frame.select_dtypes("str"):
        frame[name] = frame[name].str.replace(r"[\x00-\x1f]+", " ", regex=True).str.replace('"', "'")
    return to_tsv(frame, header)
