"""A small invented graph, with every kind of path, hostile names, and a lab's unpublished rows."""

from cda import api
from tests.graphs import write_ontology, write_table

DISEASE, STAR, LONER = "frond blight", "hsa_circ_0900001", "hsa_circ_0900009"
HOSTILE_CIRCRNA = "=x<img src=x onerror=alert(1)>'\\u0027\\"
HOSTILE_DISEASE = '</script><script>alert(2)</script> "rot" {{7*7}} \' `'
HOSTILE_SOURCE = '"><svg onload=alert(3)>'
# Each occurs in the lab's table alone.
SECRETS = ("secretlab", "circzebra", "circsecret", "secret wilt", "mir-9909", "secretgene", "434343")

MIRNA_SEQUENCE = "UAGCUUAUCAGACUGAUGUUGA"
# An 8mer for that miRNA, ATAAGCTA, across the junction.
STAR_SEQUENCE = "GCTA" + "CG" * 20 + "ATAA"


def circ(number):
    return f"hsa_circ_09000{number:02}"


def load_published(folder):
    terms = {
        "DOID:9900001": ("plant disease", None),
        "DOID:9900002": (DISEASE, "DOID:9900001"),
        "DOID:9900003": ("early frond blight", "DOID:9900002"),
        "DOID:9900004": ("leaf scorch", "DOID:9900001"),
    }
    findings = write_table(
        folder / "findings.tsv",
        "circRNA|Host gene|Disease|Direction|PMID",
        f"{STAR}|HOSTA|leaf scorch|up|99000001",
        f"{STAR}|HOSTA|root gall|up|99000002",
        f"{circ(2)}|HOSTA|{DISEASE}|down|99000003",
        f"{circ(2)}|HOSTA|root gall|down|99000004",
        f"{circ(3)}||{DISEASE}|up|99000005",
        f"{circ(4)}||early frond blight|up|99000006",
        f"{circ(5)}||root gall|up|99000007",
        f"{circ(6)}||plant disease|up|99000008",
        f"{LONER}||stem canker|up|99000009",
    )
    hostile = write_table(
        folder / "hostile.tsv",
        "circRNA|Disease|PMID",
        f"{HOSTILE_CIRCRNA}|{HOSTILE_DISEASE}|99000010",
        f"{circ(3)}|{HOSTILE_DISEASE}|99000011",
    )
    sponges = write_table(
        folder / "sponges.tsv",
        "circRNA|miRNA|PMID",
        f"{STAR}|hsa-miR-9901|99000020",
        *(f"{each}|hsa-miR-9902|99000021" for each in (STAR, circ(3), circ(5), circ(6))),
    )
    guesses = write_table(
        folder / "guesses.tsv", "circRNA|Predicted miRNA|PMID", f"{STAR}|hsa-miR-9903|99000022"
    )
    mirnas = write_table(
        folder / "mirnas.tsv",
        "miRNA|Disease|PMID",
        *(f"hsa-miR-990{number}|{DISEASE}|9900003{number}" for number in (1, 2, 3)),
        "hsa-miR-9902|root gall|99000034",
        "hsa-miR-9904|early frond blight|99000035",
    )
    targets = write_table(
        folder / "targets.tsv",
        "miRNA|Target gene|PMID",
        "hsa-miR-9901|AIMA|99000040",
        "hsa-miR-9901|AIMB|99000041",
    )
    genes = write_table(
        folder / "genes.tsv",
        "Target gene|Disease|PMID",
        f"AIMB|{DISEASE}|99000050",
        f"HOSTA|{DISEASE}|99000051",
    )
    (circle := folder / "circles.fasta").write_text(f">{STAR}\n{STAR_SEQUENCE}\n")
    (mature := folder / "mature.fa").write_text(f">hsa-miR-9904\n{MIRNA_SEQUENCE}\n")
    ontology = write_ontology(folder / "terms.obo", terms)
    api.ingest([ontology, findings, sponges, guesses, mirnas, targets, genes, circle, mature])
    api.ingest(hostile, source=HOSTILE_SOURCE)


def load_unpublished(folder):
    rows = write_table(
        folder / "secretlab.tsv",
        "circRNA|Synonyms|Host gene|Disease|Direction|miRNA",
        f"{STAR}|circZebra||leaf scorch|down|",  # a name for a published circRNA, and the opposite direction
        f"{STAR}|||secret wilt|down|hsa-miR-9909",
        f"{STAR}|||root gall|up|hsa-miR-9903",  # validates a predicted edge
        f"circSecret|||{DISEASE}|up|hsa-miR-9901",
        "circSecret2|||root gall|up|",
        f"{circ(5)}|||{DISEASE}|up|",
        f"{circ(6)}||SECRETGENE|plant disease||",
        f"{circ(3)}|||{DISEASE}|down|",
    )
    places = write_table(
        folder / "secretlab_places.tsv", "circRNA|Position|Disease", f"{LONER}|chr7:424242-434343|stem canker"
    )
    api.ingest([rows, places], build="hg19")
