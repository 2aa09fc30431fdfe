"""Reading gene symbols, among them those that a spreadsheet turned into dates."""

import re

from cda.identity.text import clean, is_missing, split

_GREEK = str.maketrans("\u0391\u0392\u0393\u0394\u0395\u0396\u039a", "ABGDEZK")
_BEFORE_NUMBER = re.compile(r"(?<=[A-Z])[- ](?=\d{1,3}(?!\d))|[- ](?=[\u0391-\u03a9])")
_ORF = re.compile(r"^(C(?:\d\d?|[XY]))ORF(?=\d)")
_FAMILIES = {"FEB": "FEB", "MAR": "MARCH", "SEP": "SEPT", "OCT": "OCT", "DEC": "DEC"}
_MONTHS = {"02": "FEB", "03": "MAR", "09": "SEP", "10": "OCT", "12": "DEC"}
_SHORT_DATE = re.compile(r"(\d\d?)-([A-Z]{3})(?:-\d\d)?|([A-Z]{3})-(\d\d?)", re.ASCII)
_FULL_DATE = re.compile(r"20(\d\d)-(\d\d)-(\d\d)(?:[ T]00:00:00)?", re.ASCII)
_SEPARATORS = re.compile(r"[,;|]|/(?!\d)| and | or ")
_REMARK = re.compile(r"\([^()]{0,60}\)")
_ANTIBODY = re.compile(r"(?:\w )?anti-|^and | (?:an-?tibod(?:y|ies)|axis)$|\.$", re.IGNORECASE)
_CONTROL = re.compile(r"\bIgG\b|^immunoglobulin G$", re.IGNORECASE)

# What papers call some much-studied proteins. HGNC's table, where it is loaded, gives many more.
PROTEIN_NAMES = {
    "ARGONAUTE2": "AGO2",
    "BCATENIN": "CTNNB1",
    "CASPASE1": "CASP1",
    "CASPASE3": "CASP3",
    "CASPASE8": "CASP8",
    "CASPASE9": "CASP9",
    "CJUN": "JUN",
    "CKIT": "KIT",
    "CMET": "MET",
    "CMYC": "MYC",
    "CYCLIND1": "CCND1",
    "CYCLINE1": "CCNE1",
    "ECADHERIN": "CDH1",
    "FOXO3A": "FOXO3",
    "HTERT": "TERT",
    "HUR": "ELAVL1",
    "NCADHERIN": "CDH2",
    "P21": "CDKN1A",
    "P27": "CDKN1B",
    "P53": "TP53",
    "PDL1": "CD274",
    "SURVIVIN": "BIRC5",
    "VIMENTIN": "VIM",
    "YAP": "YAP1",
}


def _undate(text: str) -> str | None:
    if found := _SHORT_DATE.fullmatch(text):
        month, number = found[2] or found[3], int(found[1] or found[4])
    elif found := _FULL_DATE.fullmatch(text):
        # SEPT11 becomes 11 September of this year or, in some locales, 1 September 2011.
        year, day = int(found[1]), int(found[3])
        month, number = _MONTHS.get(found[2], ""), year if day == 1 and 0 < year <= 15 else day
    else:
        return None
    return f"{_FAMILIES[month]}{number}" if month in _FAMILIES else None


def _is_plain(text: str) -> bool:
    return text.isalnum() and text.isupper() and text.isascii()


def upper_gene(text: str) -> str:
    """A symbol in HGNC's letter case, and no longer a date."""
    symbol = text if _is_plain(text) else clean(text).upper()
    if "-" in symbol:
        symbol = _undate(symbol) or symbol
    return _ORF.sub(r"\1orf", symbol) if "ORF" in symbol else symbol


def normal_gene(text: str) -> str:
    """Bcl-2 is BCL2, and a Greek letter is the Latin one that symbols use."""
    symbol = upper_gene(text)
    return symbol if _is_plain(symbol) else _BEFORE_NUMBER.sub("", symbol).translate(_GREEK)


def split_genes(cell: str) -> list[str]:
    """Protein cells often list a pull-down's antibodies; its IgG control binds nothing."""
    if _is_plain(cell) and cell != "IGG" and not is_missing(cell):
        return [cell]
    names = (_ANTIBODY.sub("", part).strip() for part in split(_REMARK.sub("", cell), _SEPARATORS))
    return [name for name in names if name and not _CONTROL.search(name)]
