"""Public tables of evidence."""

from functools import partial

from cda.ingest import cells, outcomes, species
from cda.ingest.evidence import read_evidence
from cda.ingest.layout import Headed, Headerless, Tables
from cda.ingest.layouts.sequences import sequence_cells
from cda.ingest.sheet import Sheet
from cda.schema import HUMAN, Kind
from cda.tables import EVIDENCE

_circrna_disease = partial(read_evidence, needs=("circrna", "disease"))


def _circ2disease(sheet: Sheet) -> Tables:
    for note in ("type", "sample", "location", "regulated genes", "more genes", "year", "journal", "note"):
        del sheet.roles[note]
    sequence = sequence_cells(sheet, optional=True)
    tables = read_evidence(sheet, ("circrna", "disease"), organism=HUMAN)
    sequences = sheet.table(
        kind=Kind.CIRCRNA.value, name=sheet["circrna"], sequence=sequence, from_literature=True
    )
    return tables | {"sequences": sequences[sequences["sequence"] != ""].drop_duplicates()}


def _hmdd(sheet: Sheet) -> Tables:
    tables = read_evidence(sheet, ("mirna", "disease"), organism=HUMAN)
    # The direction is the end of the category; "genetics_knock down_promote" has none.
    category = tables[EVIDENCE].get("direction", sheet.blank())
    tables[EVIDENCE]["regulation"] = category.str.extract(r"(?i)[-_](up|down)$", expand=False).str.lower()
    return tables


def _mirtarbase(sheet: Sheet) -> Tables:
    support = sheet["support"].str.lower()
    sheet.filter(support.str.match(r"non\W?functional"), "Non-Functional MTI")
    sheet.filter(support == "", "with no support type")
    sheet.reject(~support.str.startswith("functional"), "{} is not a support type", sheet["support"])
    own, target = (cells.each(sheet[role], species.organism) for role in ("species", "target_species"))
    sheet.filter((own != target) & (own != "") & (target != ""), "with a target in another species")
    del sheet.roles["support"]  # so that weak support stays on record
    return read_evidence(sheet, ("mirna", "gene"))


def _has_no_circrnas(sheet: Sheet) -> bool:
    return not any("circ" in header.lower() for header in sheet.headers)


def _pairs(sheet: Sheet) -> Tables:
    sheet.require("predicted_mirna", cells.MIRNA, "a miRNA")
    return read_evidence(sheet, ("circrna", "predicted_mirna"))


_ENTRIES = {
    "circrna": "circrnaname",
    "synonyms": "synonyms",
    "host_gene": "genesymbol",
    "disease": "diseasename",
    "direction": "expressionpattern",
    "pmid": "pubmedid pmid",
    "position": "region",
    "strand": "strand",
    "species": "species",
    "methods": "experimentaltechniques",
    "description": "briefdescription",
    "title": "title",
    "outcome": outcomes.HEADERS,  # a lab may add its own rows and this column to a public table
}
_V2 = "CircR2Disease v2.0, Fan et al. 2022"
_ANY = ".*"

LAYOUTS = (
    Headed("circr2disease", _circrna_disease, _ENTRIES, ["circrna disease pmid"], "crdid", credit=_V2),
    Headed(
        "circr2disease-v1",
        _circrna_disease,
        _ENTRIES,
        ["circrna disease pmid"],
        "circbaselink",
        credit="CircR2Disease, Fan et al. 2018",
    ),
    Headed(
        "circr2disease-mirna",
        _circrna_disease,
        {
            "circrna": "circrnaname",
            "disease": "diseasename",
            "species": "species",
            "mirna": "mirnavalidated",
            "predicted_mirna": "mirnapredicted",
            "gene": "mirnatarget",
            "protein": "rbpvalidated",
            "outcome": outcomes.HEADERS,
        },
        ["circrna disease mirna predicted_mirna gene"],
        credit=_V2,
    ),
    Headed(
        "circrnadisease",
        _circrna_disease,
        {
            "circrna": "circrnaid circrnaname",
            "synonyms": "circrnasynonyms",
            "host_gene": "hostgene",
            "disease": "disease diseasedetails diseasemondoname",
            "disease_id": "diseasemondoid",
            "direction": "expressionpattern",
            "pmid": "pmid",
            "species": "species(details)?",
            "methods": "methodofcircrnadetection detectionmethod",
            "description": "(functional)?descri(bu|p)tion",
            "outcome": outcomes.HEADERS,
            "title": "title",
        },
        ["circrna disease pmid"],
        "pubtime circrnasynonyms",
        credit="circRNADisease, Zhao et al. 2018",
    ),
    Headerless(
        "circ2disease",
        _circ2disease,
        {
            **dict.fromkeys(["circrna", "synonyms", "chrom"], _ANY),
            "position": r"\d+-\d+|N/?A|",
            "strand": r"[-+]|N/?A|",
            "build": r"hg\d+|GRCh\d+|N/?A|",
            "host_gene": _ANY,
            "sequence": r"[ACGTUN]+|N/?A|",
            "type": _ANY,
            "disease": ".+",
            **dict.fromkeys(["methods", "sample", "location", "direction", "mirna", "gene"], _ANY),
            **dict.fromkeys(["regulated genes", "more genes", "description"], _ANY),
            "pmid": r"\d[\d,.\se+]{6,}",
            **dict.fromkeys(["year", "journal", "title", "note"], _ANY),
        },
        credit="Circ2Disease, Yao et al. 2018",
    ),
    Headed(
        "hmdd",
        _hmdd,
        {
            "direction": "category code",
            "mirna": "mir mirna",
            "disease": "disease",
            "disease_id": "meshname",
            "pmid": "pmid",
            "description": "description",
        },
        ["mirna disease pmid"],
        "category|code description|causality",
        accepts=_has_no_circrnas,
        credit="HMDD, Huang et al. 2019",
    ),
    Headed(
        "mirtarbase",
        _mirtarbase,
        {
            "mirna": "mirna",
            "species": "speciesmirna",
            "gene": "targetgene",
            "gene_id": "targetgeneentrez(gene)?id",
            "target_species": "speciestargetgene",
            "methods": "experiments",
            "support": "supporttype",
            "pmid": "referencespmid",
        },
        ["mirna gene support"],
        credit="miRTarBase, Chou et al. 2018 and Cui et al. 2025",
    ),
    Headed(
        "targetscan",
        partial(read_evidence, needs=("predicted_mirna", "gene")),
        {
            "predicted_mirna": "representativemirna mirna",
            "gene": "targetgene orthologoftargetgene genesymbol",
            "species": "speciesid genetaxid",
        },
        ["predicted_mirna gene"],
        "(cumulative)?weightedcontextscore",
        credit="TargetScan, Agarwal et al. 2015",
    ),
    Headed(
        "disgenet",
        partial(read_evidence, needs=("gene", "disease"), organism=HUMAN),
        {
            "gene": "genesymbol",
            "gene_id": "geneid genencbiid",
            "disease": "diseasename",
            "disease_id": "diseaseid diseaseumlscui",
            "pmid": "pmid",
        },
        ["gene disease disease_id"],
        "score",
        accepts=_has_no_circrnas,
        credit="DisGeNET, Piñero et al. 2015",
    ),
    Headerless("pairs", _pairs, {"predicted_mirna": cells.MIRNA, "circrna": cells.CIRCRNA}),
    Headerless("pairs", _pairs, {"circrna": cells.CIRCRNA, "predicted_mirna": cells.MIRNA}),
)
