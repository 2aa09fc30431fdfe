"""Reference tables of circRNAs: catalogues, probes, other names, and the chain between builds."""

import re

import pandas as pd

from cda.errors import InputError
from cda.ingest import cells
from cda.ingest.files import File
from cda.ingest.layout import Document, Headed, Headerless, Tables
from cda.ingest.sheet import Sheet, join

_CIRCBASE = "circBase, Glažar et al. 2014"
_CIRCBASE_SAMPLE = (
    r"(Bj|Helas3|A549|Huvec|K562|Hepg2|Sknshra|H1hesc|Hs68_\w+|Ag04450|Gm12878|Nhek|Hmec|cd_\d+|Mcf7|Hsmm"
    r"|neutr|HEK293|Nhlf|H9)"
)
_NAME = r"\S*(circ|cir[-_s]|cdr1as)\S*|(?-i:c[A-Z])\S+"
_CHR1_LENGTHS = ("248956422", "249250621")  # in hg38 and hg19


def _circbase_ids(sheet: Sheet, role: str = "circrna", *, optional: bool = False) -> pd.Series:
    return sheet.require(role, cells.CIRCBASE_ID, "a circBase ID", optional=optional).str.lower()


def _locus(sheet: Sheet) -> dict[str, pd.Series]:
    if "position" in sheet.roles:
        position = sheet.require("position", "[A-Za-z0-9_]+:[0-9]{1,12}-[0-9]{1,12}", "a position")
        position = position.where(sheet.kept, ":0-0")
        chrom, start, end = (position.str.replace(part, "", regex=True) for part in (":.*", ".*:|-.*", ".*-"))
        start, end = (number.astype("int64[pyarrow]").astype("int64") for number in (start, end))
    else:
        chrom = sheet.require("chrom", cells.CHROMOSOME, "a chromosome")
        start, end = cells.integers(sheet, "start"), cells.integers(sheet, "end")
    sheet.reject(start > end, "the start is after the end")
    host_gene = cells.each(sheet["host_gene"], cells.gene)
    return {
        "chrom": chrom,
        "start": start,
        "end": end,
        "strand": cells.strands(sheet),
        "host_gene": host_gene,
    }


def _catalogue(sheet: Sheet) -> Tables:
    circrna = _circbase_ids(sheet)
    sheet.filter(~circrna.str.startswith("hsa"), "not human")
    locus, length = _locus(sheet), cells.integers(sheet, "length", optional=True)
    tables = {
        "catalogue": sheet.table(
            circrna=circrna,
            circbank_id=sheet["circbank_id"],
            length=length,
            annotation=sheet["annotation"],
            **locus,
        )
    }
    return tables | _seen_in(sheet) if "samples" in sheet.roles else tables


def _probes(sheet: Sheet) -> Tables:
    probe = sheet.require("probe", r"\S+", "a probe")
    circrna, locus = _circbase_ids(sheet, optional=True), _locus(sheet)
    return {
        "probes": sheet.table(
            probe=probe, name=sheet["name"], circrna=circrna, junction=sheet["junction"], **locus
        )
    }


def _old_ids(sheet: Sheet) -> Tables:
    circrna, old_id = _circbase_ids(sheet), sheet.require("old_id", r"\S+", "an ID")
    return {"old_ids": sheet.table(circrna=circrna, old_id=old_id)}


def _seen_in(sheet: Sheet) -> Tables:
    circrna = _circbase_ids(sheet)
    return {
        "seen_in": sheet.table(
            circrna=circrna, samples=sheet["samples"].str.replace(r"\s*,\s*", "\t", regex=True)
        )
    }


def _synonyms(sheet: Sheet) -> Tables:
    columns = [sheet.column(place) for place in sheet.cells]
    for names in columns:
        # A third column of diseases, miRNAs or scores must not pass for more names.
        stray = names.str.fullmatch(cells.MIRNA) | names.str.fullmatch(r"[a-z ]+|[A-Z][a-z ]+|[-+\d.]+")
        sheet.reject(stray, "{} is not a name of a circRNA", names)
    return _names(sheet, join(columns, "\t"))


def _exorbase(sheet: Sheet) -> Tables:
    names = [sheet["circrna"], _circbase_ids(sheet, "circbase", optional=True)]
    return _names(sheet, join(names, "\t"))


def _names(sheet: Sheet, names: pd.Series) -> Tables:
    sheet.filter(~names.str.contains("\t", regex=False), "with only one name")
    return {"circrna_synonyms": sheet.table(names=names)}


def _parse_chain(file: File) -> pd.DataFrame:
    text = file.text.replace("\r\n", "\n")
    chr1 = re.search(r"(?m)^chain\s+\S+\s+chr1\s+(\d+)\s+\S+\s+\d+\s+\d+\s+chr1\s+(\d+)", text)
    if chr1 and chr1.groups() != _CHR1_LENGTHS:
        raise InputError("this chain does not lead from hg38 to hg19. Load UCSC's hg38ToHg19.over.chain.gz.")
    return pd.DataFrame({"text": [text]}, index=[1])


LAYOUTS = (
    Headed(
        "circbank",
        _catalogue,
        {
            "circbank_id": "circbankid",
            "circrna": "circbaseid",
            "position": "position",
            "strand": "strand",
            "length": "splicedseqlength length",
            "annotation": "annotation",
            "host_gene": "genesymbol",
        },
        ["circbank_id circrna position length"],
        "besttranscript|annotation",
        credit="circBank, Liu et al. 2019",
    ),
    Headed(
        "circbase",
        _catalogue,
        {
            "circrna": "circrnaid",
            "position": "position(genomebrowserlink)?",
            "chrom": "chrom",
            "start": "start",
            "end": "end",
            "strand": "strand",
            "length": "splicedseqlength splicedlength",
            "samples": "samples",
            "annotation": "annotation",
            "host_gene": "genesymbol",
        },
        ["circrna chrom start end length", "circrna position length"],
        "genomiclength besttranscript",
        credit=_CIRCBASE,
    ),
    Headed(
        "arraystar",
        _probes,
        {
            "probe": "probeid id",
            "name": "circrna",
            "circrna": "alias",
            "chrom": "chrom",
            "strand": "strand",
            "start": "txstart",
            "end": "txend",
            "host_gene": "genesymbol",
            "junction": "sequence",
        },
        ["probe name circrna chrom start end"],
        accepts=lambda sheet: not any("normalized" in header.lower() for header in sheet.headers),
        credit="Arraystar",
    ),
    Headed(
        "circbase-ids",
        _old_ids,
        {"circrna": "circid", "old_id": "name"},
        ["circrna old_id"],
        accepts=lambda sheet: all((sheet.column(place) == "").all() for place in sheet.spare()),
        credit=_CIRCBASE,
    ),
    Headed(
        "exorbase",
        _exorbase,
        {"circrna": "circid", "circbase": "circbaseid"},
        ["circrna circbase"],
        "genomicposition genetype",
        credit="exoRBase, Li et al. 2018",
    ),
    Headerless(
        "circbase-expression",
        _seen_in,
        {"circrna": cells.CIRCBASE_ID, "samples": rf"(.*, ?)?{_CIRCBASE_SAMPLE}(,.*)?"},
        credit=_CIRCBASE,
    ),
    Headerless(
        "circbase-samples",
        lambda sheet: {"sample_names": sheet.table(sample=sheet["sample"])},
        {"sample": _CIRCBASE_SAMPLE},
        credit=_CIRCBASE,
    ),
    Document(
        "chain",
        lambda sheet: {"chain": sheet.table(text=sheet.raw("text"))},
        _parse_chain,
        r"(#.*\s+)*chain\s+\d+\s+\S+\s+\d+\s+[-+]",
        credit="UCSC Genome Browser",
    ),
)
# Tried last, since any two columns of circRNAs fit it.
LAST = (Headerless("circrna-synonyms", _synonyms, {"name": _NAME, "other": f"{_NAME}|"}, open_ended=True),)
