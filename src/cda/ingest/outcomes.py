"""Which rows are negative results. A row that is not plainly a finding never becomes one."""

import re

import pandas as pd

from cda.errors import InputError
from cda.ingest import cells
from cda.ingest.grid import key
from cda.ingest.sheet import Sheet, join

HEADERS = (
    "(?!.*(method|technique|assay|date$|by|mir|gene|rbp|protein|target|sample|cell|tissue|pathway))"
    ".*(outcome|result|verdict|validated|confirmed|replicated|significant).* "
    "(is)?associated|association|validation(status)?|结果"
)

_POSITIVE, _NEGATIVE = "positive", "negative"
_FOUND = (
    r"associat(ed|ion)|significan(t|ce)|validated|confirmed|replicated|verified|supported"
    r"|differential(ly expressed)?"
)
_CHANGED = rf"(significantly )?({cells.UP}|{cells.DOWN}|dys)( ?regulat(ed|ion)| express(ed|ion))?"
_UNCHANGED = (
    r"unchange[ds]|n ?s|insignificant"
    r"|(no|not|non) ?(significant(ly)? ?)?(changed?|differen(t|ce)|effect|significant|sig)"
)
_WORDS = {
    _POSITIVE: re.compile(
        rf"yes|y|true|1|\+|pos(itive)?( result)?|sig|hit|pass(ed)?|{_FOUND}|{_CHANGED}|是|阳性"
    ),
    _NEGATIVE: re.compile(
        rf"no|n|false|0|neg(ative)?s?( results?)?|refuted|unassociated|{_UNCHANGED}"
        rf"|(tested )?(no|not|non) ?(significant(ly)? )?({_FOUND})|否|阴性"
    ),
}
_BARE = "(?i)yes|no|y|n|true|false|[01]([.]0)?|[-+]|x"
_NEGATED = re.compile(
    r"^(no|not|non|neg|negative|failed)\b(?!.*pos)|^(un|non|not|in)(valid|confirm|signif|assoc)"
)
_UNDECIDED = (
    "(?i)pending|planned|in progress|inconclusive|failed|predicted|rejected"
    "|(not |un)(tested|confirmed|validated)"
)
_MAX_OUTCOME_WORDS = 200  # a column with more distinct values holds names or measurements
_MAY_HEAD_DIGITS = re.compile("label|class|status|hit|sig|assoc|valid|^pos|neg")


def outcome(cell: str) -> str:
    """Positive, negative, or "" for anything that is not plainly one of them."""
    if re.match(r"[-\u2212.]\s*\d|\+.*-", cell):  # -1, .1 and +/- would lose their marks below
        return ""
    words = cells.plain(cell)
    return next((name for name, pattern in _WORDS.items() if pattern.fullmatch(words)), "")


def negatives(sheet: Sheet, own: bool) -> pd.Series:
    """Rejects the rows whose outcome is blank, unclear, or different in two columns."""
    if "outcome" not in sheet.roles:
        return _unchanged(sheet) if own else sheet.blank() != ""
    for place in sheet.roles["outcome"]:
        header = sheet.headers[place]
        if _NEGATED.search(cells.plain(header)) and sheet.cells[place].str.fullmatch(_BARE).any():
            raise InputError(
                f"yes and no are ambiguous under the header '{header}'. "
                "Head the column 'outcome', and fill it with positive or negative."
            )
    written = [sheet.cells[place] for place in sheet.roles["outcome"]]
    first, *others = map(_outcomes, written)
    unclear = first == ""
    for other in others:
        unclear |= other != first
    reason = "the outcome {} is not clearly positive or negative (--column outcome= ignores the column)"
    sheet.reject(unclear, reason, join(written, "; "))
    return first == _NEGATIVE


def _unchanged(sheet: Sheet) -> pd.Series:
    """With no outcome column, the direction of expression may still say that nothing was found."""
    words = cells.each(sheet["direction"], cells.plain)
    negative = (cells.each(words, outcome) == _NEGATIVE) & ~words.str.fullmatch("[0-9 ]+")
    doubtful = words.str.match(r"not? (?!data|available|specified|stated|reported|applicable)") & ~negative
    sheet.reject(
        doubtful, "the direction {} is not clearly a finding; add a column 'outcome'", sheet["direction"]
    )
    return negative


def _outcomes(written: pd.Series) -> pd.Series:
    found = cells.each(written, outcome)
    # A dash is a blank, unless the column answers with + and -.
    return found.mask(written.isin(["-", "\u2212", "\u2013"]) & (written == "+").any(), _NEGATIVE)


def refuse_hidden_outcomes(sheet: Sheet) -> None:
    """Stop where a table with no outcome column may hold rows that are no findings."""
    if "outcome" in sheet.roles:
        return
    if {"model", "score", "rank"} <= set(map(key, sheet.headers)):
        raise InputError(
            "it holds predictions (model, score, rank), which are never evidence. "
            "If you tested them, add a column 'outcome' with positive or negative."
        )
    if "outcome" in sheet.options.columns:
        return
    if outcome(sheet.name) == _NEGATIVE and not sheet.name.isdigit():
        raise InputError(f"the sheet '{sheet.name}' needs a column 'outcome' with positive or negative.")
    for place in [*sheet.spare(), *sheet.roles.get("description", ()), *sheet.roles.get("methods", ())]:
        header, written = sheet.headers[place], sheet.column(place)
        written = written[(written != "") & sheet.kept]
        if written.nunique() > _MAX_OUTCOME_WORDS:
            continue
        found = cells.each(written, outcome)
        if not _MAY_HEAD_DIGITS.search(key(header)):
            found = found.mask(written.str.fullmatch(r"[\d.]+"), "")
        suspect = found == _NEGATIVE
        if (found != "").mean() < 0.5:  # among other text, a stray "no" means little
            suspect &= ~written.str.fullmatch(_BARE)
        if "disease" in sheet.roles:
            suspect |= written.str.fullmatch(_UNDECIDED)
        if suspect.any():
            raise InputError(
                f"the column '{header}' may hold outcomes ('{written[suspect].iloc[0]}'). If it does, "
                f"add --column 'outcome={header}'; if every row is a finding, add --column outcome="
            )
