"""The names of miRNAs and genes."""

import pandas as pd

from cda.ingest import cells
from cda.ingest.layout import Headed, Headerless, Tables
from cda.ingest.sheet import Sheet

MIRBASE = "miRBase, Kozomara et al. 2019"
_ACCESSION = r"MI(MAT)?\d{7}"


def _aliases(sheet: Sheet) -> Tables:
    accession = sheet.require("accession", _ACCESSION, "a miRBase accession")
    names = sheet.require("names", ".+", "a name").str.strip(";").str.replace(r"\s*;\s*", "\t", regex=True)
    return {"mirna_names": sheet.table(accession=accession, names=names)}


def _loci(sheet: Sheet) -> Tables:
    attributes = sheet["attributes"]

    def attribute(name: str) -> pd.Series:
        return attributes.str.extract(rf"(?:^|;){name}=([^;]*)", expand=False).fillna("")

    locus, name = attribute("ID"), attribute("Name")
    sheet.reject(~locus.str.match(_ACCESSION) | (name == ""), "{} has no miRBase ID and name", attributes)
    loci = sheet.table(id=locus, accession=attribute("Alias"), name=name, precursor=attribute("Derives_from"))
    return {"mirna_loci": loci}


def _hgnc(sheet: Sheet) -> Tables:
    def several(role: str) -> pd.Series:
        return sheet[role].str.replace(r"\s*[|,]\s*", "\t", regex=True)

    hgnc = sheet.require("hgnc", r"(HGNC:)?\d+", "an HGNC ID").str.replace(r"^(\d)", r"HGNC:\1", regex=True)
    symbol = cells.each(sheet.require("symbol", r"\S+", "a symbol"), cells.gene)
    sheet.filter(sheet["status"].str.contains("(?i)withdrawn"), "withdrawn")
    entrez = sheet["entrez"].str.removesuffix(".0")
    genes = sheet.table(
        symbol=symbol, hgnc=hgnc, entrez=entrez, previous=several("previous"), aliases=several("aliases")
    )
    return {"genes": genes}


LAYOUTS = (
    Headerless("mirbase-aliases", _aliases, {"accession": _ACCESSION, "names": r"\S+"}, credit=MIRBASE),
    Headerless(
        "mirbase-gff",
        _loci,
        {
            **dict.fromkeys(["chrom", "source"], ".*"),
            "type": "miRNA(_primary_transcript)?",
            **dict.fromkeys(["start", "end", "score", "strand", "phase"], ".*"),
            "attributes": "ID=MI.*",
        },
        credit=MIRBASE,
    ),
    Headed(
        "hgnc",
        _hgnc,
        {
            "hgnc": "hgncid",
            "symbol": "symbol approvedsymbol",
            "status": "status",
            "entrez": "entrezid ncbigeneid(suppliedbyncbi)?",
            "previous": "prevsymbol previoussymbols?",
            "aliases": "aliassymbols? synonyms",
        },
        ["hgnc symbol"],
        "prevsymbol|previoussymbols?|aliassymbols?|approvedsymbol",
        credit="HGNC, genenames.org",
    ),
)
