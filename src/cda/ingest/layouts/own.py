"""A lab's own tables, whose columns are found by their usual names."""

import re

from cda.errors import InputError
from cda.ingest import cells
from cda.ingest.evidence import read_evidence
from cda.ingest.layout import Headed, Tables, key
from cda.ingest.sheet import Sheet
from cda.schema import Kind

_CIRC = "(circ|circrnas?|circularrnas?)"
_MIRNA = "(mir|mirnas?|micrornas?)(name|id)?"
_OUTCOME = (
    "(?!.*(method|technique|assay|date|by|mir|gene|rbp|protein|target|disease|sample|cell|tissue|pathway))"
    ".*(outcome|result|verdict|validated|confirmed|replicated|significant).*"
)

CIRCRNA_COLUMNS = {
    "circrna": f"circbase(id|name)? {_CIRC}(id|identifier|accession)s? {_CIRC}(names?|symbol)? circbankid 环状rna(名称)?",
    "synonyms": f"{_CIRC}?(synonyms?|alias(es)?|othernames?)",
    "host_gene": "(host|parent|parental|source)gene(symbol|name)? gene(symbol|name)? symbol",
    "position": "(genomic|genome|chromosomal)?(position|coordinates?|locus|region)(hg19|hg38|grch3[78])? genomiclocation",
    "chrom": "chr|chrom|chromosome|seqnames?",
    "start": "(tx|chrom|circ|circrna)?start",
    "end": "(tx|chrom|circ|circrna)?(end|stop)",
    "strand": "strand",
    "build": "(genome)?(build|assembly) genome(version)?",
}
_COLUMNS = {
    **CIRCRNA_COLUMNS,
    "disease": "(associated)?diseases?(names?|term|label)? (cancer|tumou?r)(type|name)? "
    "phenotype|condition|disorder|diagnosis|indication|疾病(名称)?",
    "disease_id": "diseaseid|doid|mondo(id)?|mesh(id|name)?|umls(cui)?|omim(id)?",
    "predicted_mirna": f"predicted{_MIRNA}|{_MIRNA}predicted",
    "mirna": f"(validated|sponged|target)?{_MIRNA}(validated|sponged?)?",
    "gene": "(mirna)?target(s|genes?|mrnas?)?|mrna",
    "gene_id": "entrez(gene)?(id)?",
    "protein": "rbps?(validated)?|(rna)?bindingproteins?",
    "pmid": "(references?)?(pmids?|pubmed(ids?)?) references?|refs?|citations?|publications?|papers?|literature",
    "species": "species|organism|taxon(id)?|taxid|物种",
    "direction": "(expression)?(pattern|direction|regulation|change|trend)|dysregulation|expression|updown",
    "outcome": f"{_OUTCOME} (is)?associated|association|validation(status)?|结果",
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


def _associations(sheet: Sheet) -> Tables:
    _find_unnamed_circrnas(sheet)
    link = next(link for link in _LINKS if any(sheet.roles.keys() >= set(way.split()) for way in _ways(link)))
    if "circrna" not in link and "gene" not in sheet.roles and "host_gene" in sheet.roles:
        sheet.roles["gene"] = sheet.roles.pop("host_gene")  # with no circRNA, "gene" is no host
    if "outcome" not in sheet.roles:
        _refuse_predictions(sheet)
        if "outcome" not in sheet.options.columns:
            _refuse_hidden_outcome(sheet)
    tables = read_evidence(sheet, link.split(), own=True)
    if link != "circrna disease" and "outcome" in sheet.roles:
        # The graph has a negative relationship for circRNA and disease only.
        negative = tables["evidence"]["negative"]
        sheet.filter(
            sheet.cells.index.isin(negative.index[negative]), "negative, and not about a disease's circRNA"
        )
        tables["evidence"] = tables["evidence"][~negative]
    named = (f"{role}={' + '.join(sheet.headers[p] for p in places)}" for role, places in sheet.roles.items())
    sheet.notes.append(f"columns: {', '.join(named)}")
    return tables


def _find_unnamed_circrnas(sheet: Sheet) -> None:
    """Under a header such as "ID" or "Name", circRNAs must not be passed over for their host genes."""
    if "circrna" not in sheet.roles and "circrna" not in sheet.options.columns:
        places = [
            p for p in sheet.spare() if sheet.column(p).head(100).str.fullmatch(cells.CIRCRNA).mean() > 0.5
        ]
        if places:
            sheet.roles["circrna"] = places


def _refuse_predictions(sheet: Sheet) -> None:
    if {"model", "score", "rank"} <= set(map(key, sheet.headers)):
        raise InputError(
            "it holds predictions (model, score, rank), which are never evidence. "
            "If you tested them, add a column 'outcome' with positive or negative."
        )


def _refuse_hidden_outcome(sheet: Sheet) -> None:
    """Negative results under a header that we do not know would all be loaded as associations."""
    for place in sheet.spare():
        header, written = sheet.headers[place], sheet.column(place)
        written = written[(written != "") & sheet.kept]
        if not re.search("label|class|status|hit|sig|assoc|valid|pos|neg", key(header)):
            written = written.mask(written.str.fullmatch(r"(?i)[\d.]+|n"), "?")
        found = cells.each(written, cells.outcome)
        if (found == "negative").any() and (found != "").mean() >= 0.5:
            raise InputError(
                f"the column '{header}' may hold outcomes ('{written[found == 'negative'].iloc[0]}'). "
                f"If it does, add --column 'outcome={header}'; if every row is a finding, add --column outcome="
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
    "associations", _associations, _COLUMNS, [way for link in _LINKS for way in _ways(link)]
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
