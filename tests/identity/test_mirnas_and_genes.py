from cda.schema import MIRNA_IN_DISEASE, SPONGES, Kind
from tests.identity.worlds import (
    A1,
    MIRBASE,
    evidence,
    identity,
    ids,
    nodes,
    pairs,
    row,
    source,
)

GUIDE, PASSENGER = "hsa-miR-9001-5p", "hsa-miR-9001-3p"


def test_mirna_names_reach_their_mature_form():
    expected = {
        "miR-9001": GUIDE,
        "hsa-mir-9001-1": GUIDE,
        "MI9000001": GUIDE,
        "miR-9001*": PASSENGER,
        "HAS_MIR_9001_3P": PASSENGER,
        "MIMAT9000002": PASSENGER,
        "miR-9003": "hsa-miR-9003a",
        "mmu-miR-9001": "mmu-miR-9001a-3p",
        "miR-9002": "hsa-miR-9002",
        "miR-9999": "",
    }
    answer = identity(MIRBASE).resolve("mirna", expected)
    assert answer["id"].tolist() == list(expected.values())
    assert answer["matched_by"].iloc[-2] == "ambiguous: hsa-miR-9002-3p, hsa-miR-9002-5p"


def test_precursors_join_mature_forms_and_the_arms_stay_apart():
    sponged = [row(circrna=A1, mirna=f"miR-{each}") for each in ("9001-5p", "9001-3p", "9002")]
    rows = [row(mirna="hsa-mir-9001", disease="x"), row(mirna="hsa-mir-9002", disease="y"), *sponged]
    known = identity(MIRBASE, evidence(*rows))
    assert pairs(known, SPONGES) == {(A1, GUIDE), (A1, PASSENGER), (A1, "hsa-miR-9002")}
    both_arms = {(f"hsa-miR-9002{arm}", "y") for arm in ("", "-5p", "-3p")}
    assert pairs(known, MIRNA_IN_DISEASE) == {(GUIDE, "x"), *both_arms}
    assert nodes(known, Kind.MIRNA).loc[GUIDE, "xrefs"] == ["miRBase:MIMAT9000001"]


def test_without_mirbase_a_precursor_joins_the_arms_in_the_evidence():
    known = identity(evidence(row(mirna="hsa-mir-9001", disease="x"), row(circrna=A1, mirna="miR-9001-3p")))
    assert pairs(known, MIRNA_IN_DISEASE) == {("hsa-miR-9001", "x"), (PASSENGER, "x")}


def test_a_mouse_row_names_mouse_mirnas_and_genes():
    known = identity(MIRBASE, evidence(row(mirna="miR-9001, hsa-miR-9003", gene="Alpha", organism="mouse")))
    assert nodes(known, Kind.MIRNA)["species"].to_dict() == {
        "mmu-miR-9001a-3p": "mouse",
        "mouse:hsa-miR-9003": "mouse",
    }
    assert nodes(known, Kind.GENE)["species"].to_dict() == {"mouse:ALPHA": "mouse"}


def test_a_protein_among_mirnas_is_reported_but_made_up_names_are_kept():
    real = evidence(row(circrna=A1, mirna="miR-9001, miR-9002, ALPHA1", row=7))
    known = identity(real, evidence(row(circrna=A1, mirna="toy one; syn-miR-01"), name="toy"))
    assert nodes(known, Kind.MIRNA)["species"].to_dict() == dict.fromkeys(
        ["hsa-miR-9001", "hsa-miR-9002", "syn-miR-01", "toy-one"], "human"
    )
    assert "'ALPHA1' (row 7)" in known.warnings("rows")[0]
    assert known.warnings("toy") == []


def test_genes_follow_hgnc():
    genes = [("NEW1", "HGNC:9", "901", "OLD1", "NICK\tBOTH"), ("NEW2", "HGNC:8", "902", "", "BOTH\tNEW1")]
    known = identity(source("hgnc", genes=genes), evidence(row(gene="Old-1", disease="x")))
    typed = ["new1", "OLD1", "nick", "NCBIGene:902", "HGNC:8", "BOTH", "other"]
    assert ids(known, "gene", *typed) == ["NEW1", "NEW1", "NEW1", "NEW2", "NEW2", "", ""]
    assert nodes(known, Kind.GENE).loc["NEW1", "xrefs"] == ["HGNC:9", "NCBIGene:901"]


def test_symbols_with_one_entrez_id_are_one_gene():
    rows = [row(gene=symbol, gene_id="901") for symbol in ("NEW1", "NEW1", "OLD1")] + [row(gene="c-Myc")]
    assert nodes(identity(evidence(*rows)), Kind.GENE).index.tolist() == ["MYC", "NEW1"]
