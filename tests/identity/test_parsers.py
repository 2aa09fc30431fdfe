import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cda.identity import mirna_names
from cda.identity.circrna_names import parse_cell, parse_name
from cda.identity.claims import read_claims
from cda.identity.disease_names import keys_of, normal_disease, rewordings, word_orders
from cda.identity.gene_names import normal_gene, split_genes
from cda.identity.positions import Position, parse_position

PIECES = [*"-_ ./,;:|()*+0179cpX\t\n–β²٣", "circ", "RNA", "hsa", "miR", "let", "chr", "-5p"]
PIECES += ["0000284", "100782", "Sep", " and ", "mmu", "'s", "non", "neoplasms", "N/A", "anti-"]
NAME_LIKE = st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=20)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("has_circ_9000001", "hsa_circ_9000001"),
        ("Circ‑9000001 ", "hsa_circ_9000001"),
        ("hsa_ circRNA 9000001", "hsa_circ_9000001"),
        ("ALPHA-hsa_circ_9000001", "hsa_circ_9000001"),
        ("hsa_circ_000077", "hsa_circ_000077"),
        ("circular RNA_000077", "hsa_circRNA_000077"),
        ("circ-190,001", "hsa_circRNA_190001"),
        ("circ_77", "hsa_circ_77"),
        ("hsa_circ_90000011", "hsa_circ_90000011"),
        ("cricRNA-Alpha", "circALPHA"),
        ("cALPHA", "circALPHA"),
        ("circBETA3β", "circBETA3B"),
        ("circCDR1as", "cdr1as"),
        ("mmu_circ_9000001", "mmu_circ_9000001"),
        ("hsa_circ:chr1:1000–2,000", "chr1:1000-2000"),
    ],
)
def test_circrna_spellings(written, expected):
    assert parse_name(written).id == expected


@pytest.mark.parametrize(
    ("cell", "counts"),
    [
        ("circALPHA/hsa_circRNA_190001", [2]),
        ("circALPHA (hsa_circ_9000001)", [2]),
        ("circALPHA; hsa_circ_9000001", [2]),
        ("circALPHA, circBETA and circGAMMA", [1, 1, 1]),
        ("hsa_circ_9000001/hsa_circ_9000002", [1, 1]),
        ("circ-190,001", [1]),
        ("N/A", []),
    ],
)
def test_a_cell_holds_one_circrna_with_several_names_or_several_circrnas(cell, counts):
    assert [len(names) for names in parse_cell(cell)] == counts


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("MiR‑9001−3P.", ["hsa-miR-9001-3p"]),
        ("has_miR_9001， microRNA-9002p and let-9a", ["hsa-miR-9001", "hsa-miR-9002p", "hsa-let-9a"]),
        ("miR-9001/9002-3p/5p", ["hsa-miR-9001", "hsa-miR-9002-3p", "hsa-miR-9002-5p"]),
        ("miR-9001a/b", ["hsa-miR-9001a", "hsa-miR-9001b"]),
        ("hsa-miR-9001-5p hsa-miR9002-1*", ["hsa-miR-9001-5p", "hsa-miR-9002-1*"]),
        ("N/A", []),
    ],
)
def test_mirna_cells(cell, expected):
    assert [mirna_names.parse_name(name).id for name in mirna_names.split_mirnas(cell)] == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Sep-11; 2-Mar, 2011-09-01 00:00:00, 2024-09-07", ["SEPT11", "MARCH2", "SEPT11", "SEPT7"]),
        ("Bcl-2/HIF-1α and NKX2-1, c9ORF9", ["BCL2", "HIF1A", "NKX2-1", "C9orf9"]),
        ("anti-Ago2 antibody (Maker) or normal IgG", ["AGO2"]),
    ],
)
def test_gene_cells(cell, expected):
    assert [normal_gene(name) for name in split_genes(cell)] == expected


@given(
    st.sampled_from(["1", "22", "X", "M"]),
    st.integers(0, 250_000_000),
    st.integers(1, 100_000),
    st.sampled_from("+-"),
    st.sampled_from(
        [
            "chr{c}:{s}-{e}|{d}",
            "Chr{c}: {s:,}–{e:,} ({d})",
            "chr{c}:{one}|{e}:{d}",
            "chr{c}_{s}_{e}_{d}",
            "chr{c}\t{s}\t{e}\t{d}",
            "chr{c}:{s}-{e}{d}",
        ]
    ),
)
def test_every_form_of_a_position_reads_back(chrom, start, size, strand, form):
    text = form.format(c=chrom, s=start, one=start + 1, e=start + size, d=strand)
    assert parse_position(text) == Position(f"chr{chrom}", start, start + size, strand)


@given(st.text("0123456789", min_size=1, max_size=9), st.sampled_from(["hsa_circ_", "circRNA-", "circ"]))
def test_digits_are_never_padded_or_trimmed(digits, prefix):
    assert parse_name(prefix + digits).id.endswith(f"_{digits}")


@settings(max_examples=300)
@given(NAME_LIKE)
def test_any_text_is_read_and_spacing_does_not_matter(text):
    padded = f"  {text} "
    assert parse_name(padded).id == parse_name(text).id
    assert mirna_names.parse_name(padded).id == mirna_names.parse_name(text).id
    assert normal_gene(padded) == normal_gene(text)
    assert normal_disease(padded) == normal_disease(text)
    assert all(claim.lead.id for claim in read_claims(text, text, text, text, text, text))
    assert all([*mirna_names.split_mirnas(text), *split_genes(text)])
    assert len([each for words in word_orders(text) for each in rewordings(words)]) < 1000


@given(st.lists(NAME_LIKE | st.just("a\0b"), max_size=5))
def test_keys_made_together_equal_keys_made_one_by_one(names):
    assert keys_of(names) == [key for name in names for key in keys_of([name])]
    assert len(keys_of(names)) == len(names)


def test_long_repetitive_text_does_not_stall_a_parser():
    """In a process of its own, since a backtracking pattern cannot be interrupted. It takes seconds."""
    script = f"""
from cda.identity import claims, disease_names, gene_names, mirna_names
for piece in {[*PIECES, "1,111", "miR-1 ", "a ", "(a", "/b"]!r}:
    for start in ("", "circ", "miR-1", "chr1:1"):
        text = start + piece * (10_000 // len(piece)) + "!"
        claims.read_claims(text, position=text, build=text)
        [mirna_names.looks_like_mirna(name) for name in mirna_names.split_mirnas(text)]
        mirna_names.parse_name(text), gene_names.split_genes(text), gene_names.normal_gene(text)
        disease_names.word_orders(text), disease_names.read_curie(text)
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=120, check=False).returncode == 0
