"""What single cells say: papers, direction, outcome, strand, build and position."""

import re
import unicodedata
from collections.abc import Callable

import pandas as pd

from cda.builds import BUILDS
from cda.ingest.sheet import Sheet

CIRCBASE_ID = r"(?i)[a-z]{3}_circ_\d{7}"
MIRNA = r"(?i)([a-z]{3,4}[-_])?(mir|let|lin|microrna)[-_a-z]{0,4}\d\S*"
CHROMOSOME = r"(?i)(chr\w+|\d{1,2}|[XYM]|MT)"
POSITION = r"(?i)(chr\w+|\d{1,2}|[XYM]|MT)[:_][\d,]+[-|_:][\d,]+(\W{1,2}[-+.]\)?)?"
CIRCRNA = rf"(?i)\S*(circ|cirs|cdr1as|ASCRP\d)\S*|{POSITION.removeprefix('(?i)')}"

_LINK = re.compile(r"(?i)pubmed(\.ncbi\.nlm\.nih\.gov)?/(\?term=)?")
_NO_PAPER = re.compile(
    r"(?i)\b10\.\d{4,9}/[^\s,]+?(?=[,;]?(\s|$)|[,;]\d{7,8}\b)|https?://(?!\S*PMID)\S+|PMC\s?\d+"
)
_LIST = re.compile(r"(?i)(pm ?ids?|pubmed( ?ids?)?|and|[\d\s,;:|/&#'\[\]()\uff0c\uff1b\u3001]|\.(?!\d))*+")
_IN_PROSE = re.compile(
    r"(?i)(?:pmids?|pubmed(?: ?id)?)\W{0,3}([1-9]\d{4,7})\b|(?<![\w:./-])([1-9]\d{7})(?![\w/-]|\.\d)"
)
_GROUPED = re.compile(r"[0-9]{1,3}([,. '\u2019])[0-9]{3}(\1[0-9]{3}){0,2}")

UP = "up|increased?|over ?express(ed|ion)|high(er|ly)?|elevated|\u2191"
DOWN = "down|decreased?|under ?express(ed|ion)|low(er|ly)?|reduced|\u2193"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def each(cells: pd.Series, read: Callable[[str], str]) -> pd.Series:
    """Read every distinct cell once."""
    codes, distinct = cells.factorize()
    return pd.Series(
        pd.array([read(cell) for cell in distinct.tolist()], dtype="str").take(codes), cells.index
    )


def papers(cell: str) -> str:
    """PubMed IDs joined by spaces. Years, pages, DOIs and PMC IDs are none."""
    cell = unicodedata.normalize("NFKC", cell)
    if number := _digits(cell):
        return number if re.fullmatch("[1-9][0-9]{4,7}", number) else ""
    text = _NO_PAPER.sub(" ", re.sub(r"(?<!\S)\S*PMID/", "PMID ", _LINK.sub("PMID/", cell)))
    text = re.sub(r"(?<=\d{5})[.,]0+\b", "", text)
    if _LIST.fullmatch(text) and not re.search(r"\d\)?:\s?\d", text):
        found = re.findall(r"(?<!\d)[1-9]\d{4,7}(?!\d)", text, re.A)
    else:
        found = [labelled or bare for labelled, bare in _IN_PROSE.findall(text)]
    return " ".join(dict.fromkeys(found))


def plain(cell: str) -> str:
    """Lower-case words with one space between."""
    text = unicodedata.normalize("NFKC", cell).lower().removesuffix(".0")
    return " ".join(re.sub(r"[-_.\u2010-\u2015]", " ", text).split())


def regulation(cell: str) -> str:
    words = plain(cell)
    up, down = (re.search(rf"(?<![a-z])({way})(?![a-z])|\b({way})reg", words) for way in (UP, DOWN))
    return "" if bool(up) == bool(down) or re.search(r"\bno[tn]?\b", words) else "up" if up else "down"


def build(cell: str) -> str:
    """hg19 or hg38 under any of their names; other text is kept."""
    named = {BUILDS[word] for word in re.findall(r"[a-z]+\d+", cell.lower()) if word in BUILDS}
    return named.pop() if len(named) == 1 else cell


def gene(cell: str) -> str:
    """A symbol that a workbook holds as a date, as Excel shows it: SEPT11 is `Sep-11`."""
    if not (date := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", cell)):
        return cell
    year, month, day = map(int, date.groups())
    # Some locales take the number for a year. No table of circRNAs was typed as early as these years.
    number = year - 2000 if day == 1 and 2000 < year <= 2012 else day
    return f"{_MONTHS[month - 1]}-{number:02}"


def _digits(cell: str) -> str:
    """A whole number as programs write it (1,200 1200.0 1.2e+03) in plain digits; "" for anything else."""
    text = unicodedata.normalize("NFKC", cell)
    if _GROUPED.fullmatch(text):
        return re.sub(r"\D", "", text)
    if exact := re.fullmatch(r"([0-9]{1,12})(\.0+)?", text):
        return exact[1]
    parts = re.fullmatch(r"([1-9])[.,]?([0-9]*)([eE])\+?0?([0-9])", text)
    if parts is None:
        return ""
    # R writes 1e+05 only if it is exact, but a spreadsheet's 2.95E+07 is rounded.
    digits, length = parts[1] + parts[2], int(parts[4]) + 1
    whole = not digits[length:].strip("0") and (parts[3] == "e" or len(digits) >= length)
    return digits.ljust(length, "0")[:length] if whole else ""


def digits(cells: pd.Series) -> pd.Series:
    is_plain = cells.str.fullmatch("[0-9]{0,12}")
    return cells if is_plain.all() else each(cells, _digits)


def integers(sheet: Sheet, role: str, *, optional: bool = False) -> pd.Series:
    """After rejecting the rows that hold no whole number. A blank is 0."""
    written = sheet[role]
    found = digits(written)
    sheet.reject(
        (found == "") & ((written != "") | (not optional)), f"the {role} {{}} is no whole number", written
    )
    return found.mask(found == "", "0").astype("int64[pyarrow]").astype("int64")


def _strand(cell: str) -> str:
    word = cell.lower().strip("'\"=() ")
    if word in ("+", "1", "+1", "plus", "forward", "positive"):
        return "+"
    return "-" if word in ("-", "\u2212", "\u2013", "\u2014", "-1", "minus", "reverse", "negative") else ""


def strands(sheet: Sheet) -> pd.Series:
    """+, - or "", after rejecting the rows that hold something else."""
    cells, found = sheet["strand"], each(sheet.raw("strand"), _strand)
    unknown = cells.str.fullmatch(r"(?i)|\*|0|unknown|both|\+/-")
    sheet.reject((found == "") & ~unknown, "{} is not a strand", cells)
    return found


def builds(sheet: Sheet) -> pd.Series:
    """The row's own build, else one in a header such as "Position (hg38)", else the one given."""
    places = [place for role in ("position", "chrom", "start") for place in sheet.roles.get(role, ())]
    headed = build(" ".join(sheet.headers[place].replace("_", " ") for place in places))
    default = headed if headed in BUILDS.values() else sheet.options.build
    return each(sheet["build"], lambda cell: build(cell) or default)


def positions(sheet: Sheet) -> pd.Series:
    """The position as written, or made of the chromosome and the columns for its span or two ends."""
    written = sheet["position"]
    if "chrom" not in sheet.roles:
        return written
    chrom = sheet["chrom"]
    chrom = chrom.where(chrom.str.match("(?i)chr"), "chr" + chrom)
    # CIRI and GTF count from 1, which the field shows with a bar: chr11:33307959|33309057.
    mark = "|" if "circRNA_start" in sheet.headers or "gtf_feature" in sheet.roles else "-"
    span = digits(sheet["start"]) + mark + digits(sheet["end"])
    span = span.mask(written.str.fullmatch(r"[\d,]+\D[\d,]+"), written)
    made = (chrom != "chr") & span.str.fullmatch(r"[\d,]+\D[\d,]+") & ~written.str.contains(":", regex=False)
    return written.mask(made, chrom + ":" + span)
