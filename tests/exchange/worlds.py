"""A small invented world: reference tables, a public table, a lab's own findings, and a lab's own graph."""

from cda import api
from tests.graphs import write_table

ONTOLOGY = """format-version: 1.2
ontology: doid

[Term]
id: DOID:1
name: plant ailment

[Term]
id: DOID:10534
name: frond blight
synonym: "leaf scorch" EXACT []
synonym: "wilting sickness" EXACT []
xref: MESH:D900001
xref: UMLS_CUI:C9000001
is_a: DOID:1

[Term]
id: DOID:0050117
name: root rot
synonym: "wilting sickness" EXACT []
is_a: DOID:1

[Term]
id: DOID:77
name: stem canker
is_a: DOID:1

[Term]
id: DOID:88
name: bark split
is_a: DOID:1
"""
MONDO = """format-version: 1.2
ontology: mondo

[Term]
id: MONDO:0001056
name: frond blight
xref: DOID:10534 {source="MONDO:equivalentTo"}

[Term]
id: MONDO:0000077
name: root rot
xref: DOID:0050117 {source="MONDO:equivalentTo"}
"""
HEADER = "circRNA|disease|PMID|miRNA|target gene|expression|outcome"
PUBLIC = [
    "hsa_circ_0900001|frond blight|30000001|miR-9001-5p|HIPK3|up|confirmed",
    "hsa_circ_0900002|frond blight|30000002|miR-9001-5p|TP53|down|confirmed",
    "hsa_circ_0900002|root rot|30000003|miR-9002-3p||up|confirmed",
    "hsa_circ_0900003|root rot|30000004|||up|confirmed",
    "hsa_circ_0900004|stem canker|30000005|||up|confirmed",
    "hsa_circ_0900001|stem canker|30000006|||up|confirmed",
    "hsa_circ_0900004|root rot|30000007||||negative",
]


def write_world(folder):
    (folder / "terms.obo").write_text(ONTOLOGY, encoding="utf-8")
    (folder / "mondo.obo").write_text(MONDO, encoding="utf-8")
    genes = write_table(
        folder / "hgnc.tsv",
        "hgnc_id|symbol|name|alias_symbol|prev_symbol|entrez_id",
        "HGNC:4915|HIPK3|kinase|||10114",
        "HGNC:11998|TP53|guardian|||7157",
        "HGNC:10114|OTHER1|a gene whose HGNC number is HIPK3's Entrez number|||555",
    )
    return [*sorted(folder.glob("*.obo")), genes, write_table(folder / "public.tsv", HEADER, *PUBLIC)]


def cypher(query, **parameters):
    return api.query(query, parameters, write=True)


def same_as():
    """Each link as our ID and the `tag` of the lab's node."""
    found = api.query("MATCH (ours)-[:CDA_SAME_AS]->(theirs) RETURN ours.id, theirs.tag")
    return sorted(map(tuple, found.to_numpy().tolist()))


def fill(folder):
    """Sources, a superseded run, stale predictions less a known one, and a link rule."""
    api.ingest(
        [*write_world(folder), write_table(folder / "bench.tsv", HEADER, "circOWN|root rot||||up|confirmed")]
    )
    api.train("katz", top=1)
    api.train("katz")
    api.ingest(
        write_table(folder / "later.tsv", HEADER, "hsa_circ_0900003|frond blight|30000021|||up|confirmed")
    )
    add_lab_diseases()
    api.link("Disease", "doid", "disease")


def add_lab_diseases():
    cypher("CREATE (:Disease {tag: 0, doid: 'DOID_10534'}), (:Disease {tag: 1, name: 'root rot'})")
