"""The tables that a source is read into, and the graph that is derived from them.

`ingest` makes sources, the database stores their tables, and `identity` derives the graph. Text is as the
source wrote it, and "" where it is missing. These columns are part of the stored format.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from cda.schema import Kind, Relation

EVIDENCE = "evidence"

# The cells of an evidence row. Any cell that holds names may hold several.
CIRCRNA_ROLES = ["circrna", "synonyms", "host_gene", "position", "strand", "build"]
ROLES = (
    *CIRCRNA_ROLES,
    "disease",
    "disease_id",  # a cross-reference such as umls:C0019202, or a second name such as MeSH's
    "mirna",  # validated
    "predicted_mirna",
    "gene",  # a target of the row's miRNAs; with no miRNA in the row, a gene of its disease
    "gene_id",  # Entrez
    "protein",  # binds the circRNA
    "related_disease",  # shares genes with `disease`
    "pmid",
    "species",
    "direction",
    "outcome",
    "methods",
    "title",
    "description",
)
PROSE = ("description", "title", "methods", "other")  # free text, which resolves no name

_TEXT, _INT, _FLOAT, _BOOL, _ARRAY = "str", "int64", "float64", "bool", "object"

COLUMNS: dict[str, dict[str, str]] = {
    EVIDENCE: {
        "id": _INT,  # a hash of the source's name, the row's values and which repeat of them it is
        "layout": _TEXT,
        "file": _TEXT,
        "sheet": _TEXT,
        "row": _INT,  # as a spreadsheet would number it
        **dict.fromkeys(ROLES, _TEXT),
        "other": _TEXT,  # the cells that have no role, as a JSON object
        # What ingest read from the cells above:
        "organism": _TEXT,  # lower-case common name: human, mouse, rat, ...
        "papers": _TEXT,  # PubMed IDs joined by spaces
        "regulation": _TEXT,  # up, down or ""
        "negative": _BOOL,
        "unpublished": _BOOL,
        "numbered": _BOOL,  # names are "NUMBER<tab>NAME": one node per number, never merged
    },
    # Positions are hg19 with starts from 0. A length of 0 is unknown.
    "catalogue": {
        "circrna": _TEXT,
        "circbank_id": _TEXT,
        "chrom": _TEXT,
        "start": _INT,
        "end": _INT,
        "strand": _TEXT,
        "length": _INT,
        "annotation": _TEXT,
        "host_gene": _TEXT,
    },
    "probes": {
        "probe": _TEXT,
        "name": _TEXT,
        "circrna": _TEXT,
        "chrom": _TEXT,
        "start": _INT,
        "end": _INT,
        "strand": _TEXT,
        "host_gene": _TEXT,
        "junction": _TEXT,
    },
    "old_ids": {"circrna": _TEXT, "old_id": _TEXT},
    "circrna_synonyms": {"names": _TEXT},  # one circRNA's names, joined by tabs
    "seen_in": {"circrna": _TEXT, "samples": _TEXT},  # joined by tabs
    "sample_names": {"sample": _TEXT},
    # One row per circRNA and matrix. `values` holds a float array, one value per name in `samples`.
    "expression": {"matrix": _TEXT, "circrna": _TEXT, "build": _TEXT, "samples": _TEXT, "values": _ARRAY},
    "positions": {"position": _TEXT, "strand": _TEXT, "build": _TEXT},  # junctions that a caller found
    # `from_literature` marks a list drawn up from known associations, which models must not see.
    "sequences": {"kind": _TEXT, "name": _TEXT, "sequence": _TEXT, "from_literature": _BOOL},
    "chain": {"text": _TEXT},  # one row: a UCSC chain file from hg38 to hg19
    "mirna_names": {"accession": _TEXT, "names": _TEXT},  # joined by tabs, oldest first
    # `id` is the GFF3 ID, which differs from the accession for a mature form with several precursors.
    "mirna_loci": {"id": _TEXT, "accession": _TEXT, "name": _TEXT, "precursor": _TEXT},
    "genes": {"symbol": _TEXT, "hgnc": _TEXT, "entrez": _TEXT, "previous": _TEXT, "aliases": _TEXT},  # tabs
    "terms": {"id": _TEXT, "name": _TEXT, "obsolete": _BOOL, "replaced_by": _TEXT},
    "term_synonyms": {"id": _TEXT, "synonym": _TEXT, "scope": _TEXT},  # EXACT, RELATED, ..., or "" if unsaid
    "term_parents": {"id": _TEXT, "parent": _TEXT},
    "term_xrefs": {"id": _TEXT, "xref": _TEXT, "relation": _TEXT},  # exact (SSSOM), alt_id or xref
    "phenotypes": {"id": _TEXT, "name": _TEXT, "genes": _TEXT},  # OMIM:100050; Entrez IDs joined by tabs
    "phenotype_similarity": {"first": _TEXT, "second": _TEXT, "score": _FLOAT},  # OMIM:100050
    "aliases": {"kind": _TEXT, "alias": _TEXT, "target": _TEXT},  # the user's own, which win
}
_BLANKS = {_TEXT: "", _INT: 0, _FLOAT: 0.0, _BOOL: False, _ARRAY: None}


def make_table(name: str, data: pd.DataFrame | Mapping[str, Any] | Sequence[Any] = ()) -> pd.DataFrame:
    """The table with its declared columns and types. Columns that are not given are blank."""
    frame, columns = pd.DataFrame(data).reset_index(drop=True), COLUMNS[name]
    if unknown := set(frame.columns) - columns.keys():
        raise KeyError(f"table {name} has no column {sorted(unknown)}")
    blanks = {column: _BLANKS[dtype] for column, dtype in columns.items()}
    given = {column: blank for column, blank in blanks.items() if column in frame and blank is not None}
    missing = {column: blank for column, blank in blanks.items() if column not in frame}
    return frame.fillna(given).assign(**missing)[list(columns)].astype(columns)


@dataclass(frozen=True)
class Source:
    name: str
    checksum: str  # of the parsed rows, so the same table in another file format has the same one
    files: tuple[str, ...]
    layouts: tuple[str, ...]
    tables: Mapping[str, pd.DataFrame]
    credit: str = ""


class Tables(Protocol):
    def get(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """All sources' rows of one table, in the order of the sources' names, with a `source` column."""


def stack(name: str, parts: Mapping[str, pd.DataFrame], columns: Sequence[str] | None) -> pd.DataFrame:
    """Join the parts of one table, given by source name, as `Tables.get` returns them."""
    wanted = [column for column in columns or COLUMNS[name] if column != "source"]
    if not parts:
        types = COLUMNS[name] | {"source": _TEXT}
        return pd.DataFrame({key: pd.Series(dtype=types[key]) for key in [*wanted, "source"]})
    return pd.concat([parts[key][wanted].assign(source=key) for key in sorted(parts)], ignore_index=True)


@dataclass(frozen=True)
class DerivedGraph:
    """The graph that should be. Lists are sorted, and an edge's are Arrow's. An unknown value is None."""

    # `id`, and the kind's `ENTITY_PROPERTIES`.
    entities: Mapping[Kind, pd.DataFrame]
    # `start`, `end` and the relation's `properties`, one row per pair (start < end if it is symmetric).
    # `evidence` is empty where a reference table supports the edge by itself, so no fold can hide it.
    edges: Mapping[Relation, pd.DataFrame]
    # `evidence`, `kind`, `id`: the entities that each row names.
    mentions: pd.DataFrame
    # `evidence`, `pmid`, `ambiguous`: each row's papers. Ambiguous ones were taken from several matching
    # entries, of which only some may support the row.
    citations: pd.DataFrame
