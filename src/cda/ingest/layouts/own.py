"""A lab's own tables, whose columns are found by their usual names."""

import re

from cda.errors import InputError
from cda.ingest import cells, outcomes
from cda.ingest.evidence import read_evidence
from cda.ingest.grid import key
from cda.ingest.layout import Headed, Tables
from cda.ingest.sheet import Sheet
from cda.schema import Kind

_CIRC = "(circ|circrnas?|circularrnas?)"
_MIRNA = "(mir|mirnas?|micrornas?)(name|id)?"
_BUILD = "(hg19|hg38|grch3[78])?"

CIRCRNA_COLUMNS = {
    "circrna": f"({_CIRC}(id)?)?circbase(id|name)? {_CIRC}(id|identifier|accession)s? "
    f"(nameof)?{_CIRC}(names?|symbol|nameo?r?id|ido?r?name)? circbankid 环状rna(名称)?",
    "synonyms": f"{_CIRC}?(synonyms?|alias(es)?|othernames?)",
    "host_gene": "(host|parent|parental|source)gene(symbol|name)? gene(symbol|name)? symbol",
    "position": f"{_BUILD}(genomic|genome|chromosomal)?(position|coordinates?|locus|region){_BUILD} "
    f"genomiclocation{_BUILD}",
    "chrom": f"(chr|chrom|chromosome|seqnames?){_BUILD}",
    "start": f"(tx|chrom|circ|circrna)?start{_BUILD}",
    "end": f"(tx|chrom|circ|circrna)?(end|stop){_BUILD}",
    "strand": "strand",
    "build": "(genome)?(build|assembly) genome(version)?",
}
_COLUMNS = {
    **CIRCRNA_COLUMNS,
    "disease": "(associated)?diseases?(names?|term|label|details)? diseasetype|doname "
    "(cancer|tumou?r)(type|name)? phenotype|condition|disorder|illness|diagnosis|indication|疾病(名称)?",
    "disease_id": "diseaseid|(disease)?(doid|mondo(id)?|mesh(id|name)?|umls(cui)?|omim(id)?)",
    "predicted_mirna": f"predicted{_MIRNA}|{_MIRNA}predicted",
    "mirna": f"(validated|sponged|target)?{_MIRNA}(validated|sponged?)?",
    "gene": "(mirna)?target(s|genes?|mrnas?)?|mrna",
    "gene_id": "entrez(gene)?(id)?",
    "protein": "rbps?(validated)?|(rna)?bindingproteins?",
    "pmid": "(?!n|.*count).*(pmid|pubmed).* references?|refs?|citations?|publications?|papers?|literature",
    "species": "species|organism|taxon(id)?|taxid|物种 .*(species|organism).*",
    "direction": "(expression)?(pattern|direction|regulation|change|trend)|dysregulation|expression|updown",
    "outcome": outcomes.HEADERS,
    "methods": "(experimental|detection|validation)?(methods?|techniques?|assays?)|experiments?",
    "title": "(paper|article)?title",
    "description": "(brief|functional)?description|notes?|comments?",
    "related_disease": "relateddisease",
}
# The first of these that a table has is what its rows must fill.
_LINKS = (
    "circrna disease",
    "circrna mirna",
    "circrna predicted_mirna",
    "circrna protein",
    "mirna disease",
    "mirna gene",
    "predicted_mirna gene",
    "gene disease",
    "disease related_disease",
)
_STAND_INS = {
    "circrna": ("circrna", "position", "chrom start end"),
    "disease": ("disease", "disease_id"),
    "gene": ("gene", "host_gene"),
}


def _ways(link: str) -> list[str]:
    first, second = (_STAND_INS.get(role, (role,)) for role in link.split())
    return [f"{one} {other}" for one in first for other in second]


def _link(sheet: Sheet) -> str:
    _find_unnamed_circrnas(sheet)
    present = (link for link in _LINKS for way in _ways(link) if sheet.roles.keys() >= set(way.split()))
    return next(present, "")


def _associations(sheet: Sheet) -> Tables:
    if not (link := _link(sheet)):
        raise InputError("no column of circRNAs was found. Name it with --column circrna=HEADER.")
    if "circrna" not in link and "gene" not in sheet.roles and "host_gene" in sheet.roles:
        sheet.roles["gene"] = sheet.roles.pop("host_gene")  # with no circRNA, "gene" is no host
    if _is_pair_list(sheet, link):
        sheet.roles["predicted_mirna"] = sheet.roles.pop("mirna")
        link = link.replace("mirna", "predicted_mirna")
    tables = read_evidence(sheet, link.split(), own="predicted" not in link)
    named = (f"{role}={' + '.join(sheet.headers[p] for p in places)}" for role, places in sheet.roles.items())
    sheet.notes.append(f"columns: {', '.join(named)}")
    return tables


def _find_unnamed_circrnas(sheet: Sheet) -> None:
    """Under a header such as "ID" or "Name", circRNAs must not be passed over for their host genes."""
    if "circrna" not in sheet.roles and "circrna" not in sheet.options.columns:
        places = [
            place
            for place in sheet.spare()
            if sheet.column(place).head(100).str.fullmatch(cells.CIRCRNA).mean() > 0.5
            and not re.fullmatch(cells.CIRCRNA, sheet.headers[place])  # else the header is a row of data
        ]
        if places:
            sheet.roles["circrna"] = places


def _is_pair_list(sheet: Sheet, link: str) -> bool:
    """Interactions count as validated only if something in the table says that they were tested."""
    return (
        link in ("circrna mirna", "mirna gene")
        and not sheet.roles.keys() & {"pmid", "outcome", "methods", "predicted_mirna"}
        and "mirna" not in sheet.options.columns
        and not any("validated" in key(sheet.headers[place]) for place in sheet.roles["mirna"])
    )


def _aliases(sheet: Sheet) -> Tables:
    kinds = "|".join(Kind)
    kind = sheet.require("kind", f"(?i){kinds}", f"a kind ({kinds.replace('|', ', ')})").str.lower()
    alias, target = sheet.require("alias", ".+", "an alias"), sheet.require("target", ".+", "a target")
    aliases = sheet.table(kind=kind, alias=alias, target=target)
    targets = aliases.groupby(["kind", aliases["alias"].str.lower()])["target"].transform("nunique")
    sheet.reject(sheet.cells.index.isin(targets.index[targets > 1]), "{} is given several targets", alias)
    return {"aliases": aliases[targets == 1]}


ASSOCIATIONS = Headed(
    "associations",
    _associations,
    _COLUMNS,
    ["disease", *(way for link in _LINKS for way in _ways(link))],
    accepts=lambda sheet: bool(_link(sheet)),
)
LAYOUTS = (
    Headed(
        "aliases",
        _aliases,
        {"kind": "kind type", "alias": "alias synonym input", "target": "target id canonical(name|id)? name"},
        ["kind alias target"],
        accepts=lambda sheet: (
            bool(sheet["kind"].str.lower().isin(list(Kind)).any()) and len(sheet.spare()) < 3
        ),
    ),
    ASSOCIATIONS,
)
