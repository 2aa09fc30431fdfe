"""From a sheet's roles to rows of evidence, the same way for every layout."""

import json
from collections.abc import Sequence

import pandas as pd

from cda.ingest import cells, outcomes, species
from cda.ingest.layout import Tables
from cda.ingest.limits import MAX_NAME_LENGTH
from cda.ingest.sheet import Sheet, join
from cda.schema import HUMAN
from cda.tables import EVIDENCE, ROLES

_WORDS = {"circrna": "circRNA", "mirna": "miRNA", "predicted_mirna": "miRNA"}
_PARTNERS = ("mirna", "predicted_mirna", "protein")  # a circRNA's row needs any one of these
_NAMES = (
    "circrna",
    "synonyms",
    "host_gene",
    "position",
    "disease",
    "mirna",
    "predicted_mirna",
    "gene",
    "protein",
)
# What a wrongly guessed encoding leaves: a lone Chinese character in a Latin word, or a pair of symbols.
_GARBLED = (
    "[A-Za-z][\u3400-\u9fff\ue000-\uf8ff](?:[a-z ]|$)"
    "|[\xa1\xa3\xa6\xc2\xc3\xce\xcf\xe2][\xa1-\xff\u0152-\u0192\u2013-\u2122]|\ufffd"
)
_ONE_COLUMN = ("disease", "disease_id", "host_gene", "description", "title", "direction", "species")
_NO_LETTER = r"[\d\s.,:;/+-]+"
_MOLECULE = r"(?i)([a-z]{3}[-_])?(circ(rna)?[-_]?\d+|(mir|let)-\d\S*|(?-i:circ[-_]?[A-Z][A-Z0-9]+))"
# What stands in a column only if cells have slipped or the columns are not what the header says.
_CANNOT_BE = {
    "circrna": ("a circRNA", r"(?i)[\d\s.,;/+-]+|circrna( name| id)?|(hsa-)?(mir|let)-\d+[a-z]?(-[35]p)?"),
    "disease": ("a disease", rf"{_MOLECULE}|{_NO_LETTER}|(up|down)-?(regulated)?|human|mouse"),
    "mirna": ("a miRNA", rf"(?i)[a-z]{{3}}_circ_\d+|{_NO_LETTER}"),
    "species": ("a species", r"(?i)\d{7,}|[-+]|(up|down)-?(regulated)?|chr\w+:.*"),
}


def read_evidence(sheet: Sheet, needs: Sequence[str], *, organism: str = "", own: bool = False) -> Tables:
    """Rows must fill the roles in `needs`. `organism` is that of a source which covers only one."""
    row = role_cells(sheet)
    for role in needs:
        partners = _PARTNERS if role in _PARTNERS and "circrna" in needs else (role,)
        cell = join([row[each] for each in partners if each in row], "")
        sheet.reject(cell == "", f"no {_WORDS.get(role, role)}")
    _reject_misplaced(sheet, row)
    papers = _papers(sheet)
    is_association = tuple(needs) == ("circrna", "disease")
    if own or is_association or "predicted_mirna" in needs:
        outcomes.refuse_hidden_outcomes(sheet)
    negative = outcomes.negatives(sheet, own)
    if not is_association:
        sheet.filter(negative, "negative results that are not about a circRNA and a disease")
    organisms = _organisms(sheet, row, organism)
    if wanted := sheet.options.species:
        sheet.filter(~organisms.isin(wanted), organisms + " (see --species)")
    table = sheet.table(
        **row,
        other=_other(sheet),
        organism=organisms,
        papers=papers,
        regulation=cells.each(row["direction"], cells.regulation) if "direction" in row else "",
        negative=negative,
        unpublished=(papers == "") & own,
    )
    return {EVIDENCE: table.assign(row=table.index)}


def role_cells(sheet: Sheet) -> dict[str, pd.Series]:
    """The cells of the roles that the sheet has. A circRNA's best name leads; its others are synonyms."""
    row = {role: sheet[role] for role in ROLES if role in sheet.roles}
    for role in row.keys() & {"mirna", "predicted_mirna", "gene", "protein", "pmid", "outcome", "methods"}:
        row[role] = join(sheet.columns(role), "; ")
    for role in row.keys() & {"host_gene", "gene", "protein"}:
        row[role] = cells.each(row[role], cells.gene)
    if "disease_id" in row:
        row["disease"] = sheet["disease"].mask(sheet["disease"] == "", row["disease_id"])
    if sheet.roles.keys() & {"circrna", "position", "chrom"}:
        position = cells.positions(sheet)
        name = sheet["circrna"].mask(sheet["circrna"] == "", sheet["synonyms"])
        name = name.mask((name == "") & position.str.contains(r"\d\D\d"), position)
        others = [*sheet.columns("circrna")[1:], *sheet.columns("synonyms")]
        synonyms = join([sheet.blank(), *(names.mask(names == name, "") for names in others)], "; ")
        row |= {"circrna": name, "synonyms": synonyms, "position": position}
        row |= {"strand": cells.strands(sheet), "build": cells.builds(sheet)}
    return row


def _reject_misplaced(sheet: Sheet, row: dict[str, pd.Series]) -> None:
    for role in _NAMES:
        if role in row:
            sheet.reject(
                row[role].str.len() > MAX_NAME_LENGTH, f"{role} is over {MAX_NAME_LENGTH:,} characters"
            )
            sheet.reject(
                row[role].str.contains(_GARBLED),
                "{} is garbled; save the file as xlsx, or as UTF-8 with a BOM",
                row[role],
            )
    for role, (what, pattern) in _CANNOT_BE.items():
        if role in row:
            sheet.reject(row[role].str.fullmatch(pattern), f"{{}} is not {what}", row[role])


def _papers(sheet: Sheet) -> pd.Series:
    written = join([sheet.blank(), *sheet.columns("pmid")], "; ")
    papers = cells.each(written, cells.papers)
    rounded = (papers == "") & written.str.fullmatch(r"(?i)\d([.,]\d*)?e\+?\d+")
    sheet.reject(rounded, "{} is a PubMed ID that a spreadsheet has rounded", written)
    return papers


def _organisms(sheet: Sheet, row: dict[str, pd.Series], only: str) -> pd.Series:
    """The species column, else a prefix such as mmu_, else the one species that was asked for."""
    found = cells.each(sheet["species"], species.organism).replace(["unknown", "not specified"], "")
    for role in ("circrna", "synonyms", "mirna", "predicted_mirna"):
        if role in row and (found == "").any():
            prefixes = row[role].str.slice(0, 3).where(row[role].str.match(species.NAME_PREFIX), "")
            found = found.mask(found == "", cells.each(prefixes, species.organism_of_prefix))
    wanted = sheet.options.species
    return found.mask(found == "", only or (wanted[0] if len(wanted) == 1 else HUMAN))


def _other(sheet: Sheet) -> pd.Series:
    """A JSON object of the cells that no role took."""
    outranked = [place for role in _ONE_COLUMN for place in sheet.roles.get(role, ())[1:]]
    entries, seen = [sheet.blank()], set()
    for place in sorted([*sheet.spare(), *outranked], key=lambda place: sheet.headers[place].lower()):
        name = sheet.headers[place] + (f" ({place + 1})" if sheet.headers[place] in seen else "")
        seen.add(name)
        values = sheet.column(place)
        entries.append((f"{_json(name)}: " + cells.each(values, _json)).where(values != "", ""))
    return "{" + join(entries, ", ") + "}"


_json = json.JSONEncoder(ensure_ascii=False).encode
