"""Small invented tables. Only a few well-known names in them are real."""

from functools import cache
from itertools import count

from cda.identity import Identity
from cda.schema import Kind
from cda.tables import COLUMNS, EVIDENCE, Source, make_table, stack


class SourceTables:
    def __init__(self, sources):
        self._sources = list(sources)

    def get(self, name, columns=None):
        return stack(
            name, {each.name: each.tables[name] for each in self._sources if name in each.tables}, columns
        )


_ids = count(1)
_derived = cache(Identity.derive)


def source(source_name, **tables):
    """Each table is a list of dicts, or of tuples in the order of its columns."""
    made = {
        name: make_table(
            name,
            [row if isinstance(row, dict) else dict(zip(COLUMNS[name], row, strict=False)) for row in rows],
        )
        for name, rows in tables.items()
    }
    return Source(source_name, "", (), (), made)


def row(**cells):
    flags = dict.fromkeys(("negative", "unpublished", "numbered"), False)
    return {"id": next(_ids), "row": 2, "organism": "human", **flags, **cells}


def evidence(*rows, name="rows"):
    return source(name, **{EVIDENCE: rows})


def identity(*sources):
    return Identity(SourceTables(sources))


def ids(known, kind, *names, build=None):
    return known.resolve(kind, names, build)["id"].tolist()


def nodes(known, kind=Kind.CIRCRNA):
    return _derived(known).entities[kind].set_index("id")


def edges(known, relation):
    return _derived(known).edges[relation].set_index(["start", "end"])


def pairs(known, relation):
    return set(edges(known, relation).index)


A1, A2, B1, C1 = (f"hsa_circ_900000{number}" for number in (1, 2, 3, 4))
CATALOGUE = source(
    "catalogue",
    catalogue=[
        (A1, "hsa_circALPHA_001", "chr1", 1000, 2000, "+", 300, "CDS", "ALPHA"),
        (A2, "hsa_circALPHA_002", "chr1", 1000, 3000, "+", 500, "CDS", "ALPHA"),
        (B1, "hsa_circBETA2_001", "chr2", 5000, 6000, "-", 200, "CDS", "BETA2"),
        (C1, "hsa_circSep-02_001", "chr3", 100, 900, "+", 0, "", "Sep-02"),
        ("hsa_circ_0000077", "hsa_circGAMMA_001", "chr4", 100, 900, "+", 0, "", "GAMMA"),
    ],
)
PROBES = source(
    "probes",
    probes=[
        ("ASCRP9000001", "hsa_circRNA_190001", A1, "chr1", 1000, 2000, "+", "ALPHA", "ACGTACGT"),
        ("ASCRP9000002", "hsa_circRNA_000077", A2, "chr1", 1000, 3000, "+", "ALPHA", "TTTT"),
        ("ASCRP9000003", "hsa_circRNA_490001", "", "chr7", 10, 90, "-", "DELTA", "GGGG"),
    ],
)
OLD_IDS = source("old", old_ids=[(B1, "hsa_circ_000077"), (C1, "hsa_circ_000078*")])
# chr1 moves down by 100, with a gap; chr2 is reversed.
CHAIN = source(
    "chain",
    chain=[
        (
            "chain 9 chr1 9000 + 100 4100 chr1 9000 + 0 4000 1\n2400\t100\t100\n1500\n\n"
            "chain 9 chr2 9000 + 0 9000 chr2 9000 - 0 9000 2\n9000\n",
        )
    ],
)
MIRBASE = source(
    "mirbase",
    mirna_names=[
        ("MI9000001", "hsa-mir-9001"),
        ("MIMAT9000001", "hsa-miR-9001\thsa-miR-9001-5p"),
        ("MIMAT9000002", "hsa-miR-9001*\thsa-miR-9001-3p"),
        ("MIMAT9000003", "hsa-miR-9002-5p"),
        ("MIMAT9000004", "hsa-miR-9002-3p"),
        ("MIMAT9000005", "hsa-miR-9003\thsa-miR-9003a"),
        ("MIMAT9000006", "mmu-miR-9001\tmmu-miR-9001a-3p"),
    ],
    mirna_loci=[
        ("MI9000001", "MI9000001", "hsa-mir-9001-1", ""),
        ("MIMAT9000001", "MIMAT9000001", "hsa-miR-9001-5p", "MI9000001"),
        ("MIMAT9000002", "MIMAT9000002", "hsa-miR-9001-3p", "MI9000001"),
        ("MI9000002", "MI9000002", "hsa-mir-9002", ""),
        ("MIMAT9000003", "MIMAT9000003", "hsa-miR-9002-5p", "MI9000002"),
        ("MIMAT9000004", "MIMAT9000004", "hsa-miR-9002-3p", "MI9000002"),
        ("MIMAT9000005", "MIMAT9000005", "hsa-miR-9003a", ""),
    ],
)
DO = source(
    "do",
    terms=[
        ("DOID:1", "cancer", False),
        ("DOID:2", "stomach cancer", False),
        ("DOID:3", "stomach carcinoma", False),
        ("DOID:10", "gastric fundus cancer", False),
        ("DOID:4", "hepatocellular carcinoma", False),
        ("DOID:5", "widget fever", False),
        ("DOID:6", "obsolete gadget fever", True, "DOID:5"),
    ],
    term_synonyms=[
        ("DOID:5", "sprocket ague", "EXACT"),
        ("DOID:5", "chronic widget fever", "EXACT"),
        ("DOID:5", "gizmo fever", "RELATED"),
        ("DOID:5", "WART", "EXACT"),
        ("DOID:5", "shared ague", "EXACT"),
        ("DOID:4", "shared ague", "EXACT"),
    ],
    term_parents=[("DOID:2", "DOID:1"), ("DOID:3", "DOID:2"), ("DOID:10", "DOID:2"), ("DOID:4", "DOID:1")],
    term_xrefs=[("DOID:4", "UMLS_CUI:C9000004", "xref"), ("DOID:2", "OMIM:900002", "xref")],
)
MONDO = source(
    "mondo",
    terms=[
        ("MONDO:0000002", "gastric cancer", False),
        ("MONDO:0000003", "gastric carcinoma", False),
        ("MONDO:0000007", "gastric neoplasm", False),
        ("MONDO:0000005", "Widget fever", False),
    ],
    # The last link runs against Disease Ontology's.
    term_parents=[("MONDO:0000002", "MONDO:0000007"), ("MONDO:0000002", "MONDO:0000003")],
)
MAPPINGS = source(
    "mappings",
    term_xrefs=[
        ("MONDO:0000002", "DOID:2", "exact"),
        ("MONDO:0000003", "DOID:10", "exact"),
        ("MONDO:0000003", "DOID:3", "exact"),
        ("MONDO:0000005", "mesh:D900005", "exact"),
    ],
)
ONTOLOGIES = (DO, MONDO, MAPPINGS)
REFERENCES = (CATALOGUE, PROBES, OLD_IDS, CHAIN, MIRBASE, *ONTOLOGIES)
