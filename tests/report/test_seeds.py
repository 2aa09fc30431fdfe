from hypothesis import given
from hypothesis import strategies as st

from cda.report.seeds import Site, seed_sites

MIR_21 = "TAGCTTATCAGACTGATGTTGA"
PAIRS = {"A": "T", "T": "A", "C": "G", "G": "C"}


def test_each_type_of_site_and_no_6mer():
    sequence = "CC" + "ATAAGCTA" + "CC" + "ATAAGCTC" + "CC" + "GTAAGCTA" + "CC" + "GTAAGCTC"
    assert seed_sites(sequence, MIR_21) == [
        Site("8mer", 3, 10),
        Site("7mer-m8", 13, 19),
        Site("7mer-A1", 24, 30),
    ]


def test_a_site_is_found_wherever_the_junction_cuts_it():
    for cut in range(1, 8):
        sequence = "ATAAGCTA"[cut:] + "C" * 12 + "ATAAGCTA"[:cut]
        (site,) = seed_sites(sequence, MIR_21)
        assert str(site) == f"8mer at {21 - cut}-{8 - cut} across the junction"


def test_unknown_bases_and_missing_sequences_match_nothing():
    assert seed_sites("N" * 30 + "A", "N" * 22) == seed_sites("", MIR_21) == seed_sites("ATAAGCTA", "") == []


@given(st.text("AT", min_size=8, max_size=200), st.text("AT", min_size=22, max_size=22))
def test_sites_agree_with_pairing_base_by_base(circrna, mirna):
    expected = []
    for opposite_1 in range(len(circrna)):
        paired = [PAIRS[circrna[opposite_1 - at]] == mirna[at] for at in range(8)]
        m8, a1 = paired[7], circrna[opposite_1] == "A"
        if all(paired[1:7]) and (m8 or a1):
            kind = "8mer" if m8 and a1 else "7mer-m8" if m8 else "7mer-A1"
            expected.append((kind, (opposite_1 - 6 - m8) % len(circrna) + 1))
    assert sorted(site[:2] for site in seed_sites(circrna, mirna)) == sorted(expected)
