import pandas as pd
import pytest

from cda.errors import InputError
from cda.schema import ASSOCIATED, HOST_GENE, Kind
from tests.identity.worlds import (
    A1,
    A2,
    B1,
    C1,
    CATALOGUE,
    CHAIN,
    OLD_IDS,
    PROBES,
    REFERENCES,
    edges,
    evidence,
    identity,
    ids,
    nodes,
    pairs,
    row,
    source,
)


def found(*rows, tables=(CATALOGUE, PROBES, OLD_IDS)):
    """The circRNA of each row."""
    mentions = identity(*tables, evidence(*rows)).derive().mentions
    by_row = mentions[mentions["kind"] == "circrna"].set_index("evidence")["id"]
    return [by_row[each["id"]] for each in rows]


def says(circrna, paper, name="circALPHA"):
    return row(circrna=name, synonyms=circrna, papers=str(paper))


def test_each_naming_scheme_reaches_its_id():
    expected = {
        "HSA_CIRC_9999999": "hsa_circ_9999999",
        "circRNA_190001": A1,
        "ascrp9000001": A1,
        "hsa_circRNA_000077": A2,
        "hsa_circ_000077": B1,
        "hsa_circ_000078": C1,
        "hsa_circALPHA_002": A2,
        "circBETA2": B1,
        "circSEPT2": C1,
        "chr1:1000-2000": A1,
        "chr1:1001-2000": A1,
        "chr1:1001|3000": A2,
        "chr7:10-90": "hsa_circRNA_490001",
        "chr1:1000-2000|-": "",
        "chr1:1000-2001": "",
        "hsa_circ_77": "",
        "circALPHA": "",
        "": "",
    }
    assert ids(identity(*REFERENCES), "circrna", *expected) == list(expected.values())


def test_one_six_digit_scheme_never_stands_in_for_the_other():
    assert ids(identity(CATALOGUE, OLD_IDS), "circrna", "hsa_circRNA_000077") == [""]
    assert ids(identity(CATALOGUE, PROBES), "circrna", "hsa_circ_000077") == [""]


def test_the_host_gene_settles_six_digits_with_no_prefix():
    assert found(row(circrna="circ_000077", host_gene="ALPHA")) == [A2]
    assert found(row(circrna="circ_000077")) == [B1]


def test_six_digits_that_the_rows_dispute_stay_their_own_node():
    rows = [says(A2, 1, "circ_000077"), says(B1, 2, "circ_000077"), row(circrna="circ_000077")]
    assert found(*rows) == [A2, B1, "circ_000077"]
    known = identity(*REFERENCES, evidence(*rows))
    assert ids(known, "circrna", "CIRC_000077", "hsa_circ_000077") == ["circ_000077", B1]


def test_an_ambiguous_name_says_what_it_fits():
    answer = identity(CATALOGUE).resolve("circrna", [" circ-Alpha"]).iloc[0]
    assert answer.tolist() == [" circ-Alpha", "", "", f"ambiguous: {A1}, {A2}"]


def test_a_gene_name_follows_papers_that_agree():
    assert found(says(A1, 1), says(A1, 2), row(circrna="Circ-Alpha", papers="3"))[-1] == A1


def test_one_paper_does_not_choose_among_isoforms_for_other_papers():
    bare = [row(circrna="circALPHA", papers=paper) for paper in "12"]
    assert found(says(A1, 1), says(A1, 1), *bare) == [A1, A1, A1, "circALPHA"]


def test_a_labs_own_synonym_is_enough():
    assert found(row(circrna="circALPHA", synonyms=A2), row(circrna="circALPHA")) == [A2, A2]


def test_a_disputed_name_stays_its_own_node_with_its_host_gene():
    bare = row(circrna="circALPHA", papers="9")
    rows = [says(A1, 1), says(A1, 2), says(A2, 3), bare]
    assert found(*rows) == [A1, A1, A2, "circALPHA"]
    known = identity(CATALOGUE, evidence(*rows))
    assert nodes(known).loc["circALPHA", "host_gene"] == "ALPHA"
    assert edges(known, HOST_GENE)["evidence"].to_dict() == {
        ("circALPHA", "ALPHA"): [bare["id"]],
        (A1, "ALPHA"): [],
        (A2, "ALPHA"): [],
    }
    assert known.resolve("circrna", ["CIRCALPHA"])["matched_by"][0].startswith("ambiguous")


def test_one_slip_in_five_does_not_split_a_name():
    rows = [*(says(A1, paper) for paper in range(1, 5)), says(A2, 5), row(circrna="circALPHA", papers="6")]
    assert found(*rows) == [A1, A1, A1, A1, A2, A1]


def test_a_bad_synonym_fuses_nothing():
    rows = [row(circrna=A1, synonyms=B1), row(circrna=B1), says(B1, 1)]
    assert found(*rows) == [A1, B1, "circALPHA"]
    assert nodes(identity(CATALOGUE, evidence(*rows))).loc[A1, "aliases"] == []


def test_synonyms_join_names_that_no_table_knows():
    rows = [
        row(circrna="circFOO", synonyms="circRNA_190009"),
        row(circrna="circ-Foo"),
        row(circrna="circ190009"),
    ]
    assert set(found(*rows, tables=())) == {"hsa_circRNA_190009"}


def test_a_table_of_synonyms_makes_no_node_but_resolves_names():
    known = identity(source("names", circrna_synonyms=[(f"MYCIRC\t{A1}",)]))
    assert ids(known, "circrna", "mycirc") == [A1]
    assert nodes(known).empty


def test_a_row_is_identified_by_its_position_in_either_build():
    rows = [
        row(circrna="circALPHA", position="chr1:1000-3000", strand="+"),
        row(circrna="novel_1", position="chr1:1100-2100", build="GRCh38"),
        row(circrna="novel_2", position="chr1:1100-2100"),
        row(circrna="novel_3", position="chr2:3000-4000", strand="+", build="hg38"),
        row(circrna="novel_4", position="chr1:1000-2000", build="hg18"),
    ]
    assert found(*rows, tables=(CATALOGUE, CHAIN)) == [A2, A1, A1, B1, "novel_4"]


def test_hg38_needs_the_chain_file():
    with pytest.raises(InputError, match="hg38ToHg19"):
        identity(CATALOGUE).resolve("circrna", ["chr1:1100-2100"], "hg38")
    known = identity(CATALOGUE, evidence(row(circrna="chr1:1000-2000", build="hg38")))
    assert nodes(known).index.tolist() == ["hg38:chr1:1000-2000"]
    assert "hg38ToHg19" in known.warnings("rows")[0]


def test_positions_in_the_wrong_build_are_pointed_out(caplog):
    known, places = identity(CATALOGUE, CHAIN), ["chr1:1100-2100", "chr1:1100-3100", "chr2:3000-4000"]
    assert ids(known, "circrna", *places, build="hg38") == [A1, A2, B1]
    assert not caplog.text
    assert ids(known, "circrna", *places) == ["", "", ""]
    assert "build may be wrong. Read as hg38, 100% match" in caplog.text
    calls = source("calls", positions=[(place,) for place in places])
    assert "build may be wrong" in identity(CATALOGUE, calls).warnings("calls")[0]


def test_species_is_part_of_identity():
    rows = [
        says(A1, 1),
        says(A1, 2),
        row(circrna="circALPHA", organism="mouse", position="chr1:1000-2000"),
        row(circrna=A1, organism="mouse"),
        row(circrna="mmu_circ_9000001"),
    ]
    described = nodes(identity(CATALOGUE, evidence(*rows)))
    assert described["species"].to_dict() == {
        A1: "human",
        "mouse:circALPHA": "mouse",
        f"mouse:{A1}": "mouse",
        "mmu_circ_9000001": "mouse",
    }
    assert described.loc["mouse:circALPHA", "host_gene"] == "mouse:ALPHA"


def test_the_users_aliases_win():
    aliases = source("mine", aliases=[("circrna", "circALPHA", "circRNA_000077"), ("circrna", B1, C1)])
    rows = [says(A1, 1), row(circrna="hsa_circ_000077"), row(circrna="circBETA2")]
    assert found(*rows, tables=(*REFERENCES, aliases)) == [A2, C1, C1]


def test_an_alias_to_itself_keeps_a_name_apart():
    aliases = source("mine", aliases=[("circrna", "circBETA2", "circBETA2")])
    assert found(row(circrna="circBETA2"), tables=(CATALOGUE, aliases)) == ["circBETA2"]


def test_an_alias_with_two_targets_is_reported_and_not_used():
    known = identity(source("mine", aliases=[("circrna", "mine", A1), ("circrna", "Mine", A2)]))
    assert ids(known, "circrna", "mine") == [""]
    assert "'mine'" in known.warnings("mine")[0]


def test_a_node_has_its_readable_name_its_locus_and_its_former_ids():
    rows = [row(circrna="circRNA-190001", synonyms="Circ_Alpha", disease="x"), row(circrna=A1, disease="x")]
    known = identity(*REFERENCES, evidence(*rows))
    assert nodes(known).loc[A1].to_dict() == {
        "name": "circALPHA",
        "aliases": ["Circ_Alpha", "circALPHA", "circRNA-190001", "hsa_circRNA_190001"],
        "species": "human",
        "host_gene": "ALPHA",
        "position": "chr1:1000-2000",
        "strand": "+",
        "length": 300,
        "junction": "ACGTACGT",
    }
    assert pairs(known, ASSOCIATED) == {(A1, "x")}
    assert nodes(known, Kind.GENE).index.tolist() == ["ALPHA"]


def test_candidates_keep_their_host_gene_and_position_when_unknown():
    names = pd.DataFrame(
        {
            "circrna": ["probe 1", "circ-Novel1", "", "chr2:5500-7000", "?", "circALPHA"],
            "synonyms": [B1, "", "", "", "", ""],
            "position": ["", "", "chr1:1000-2000", "", "", "chr1:1200-1300"],
        },
        index=list("uvwxyz"),
    )
    answer = identity(CATALOGUE).resolve_circrnas(names)
    assert answer.index.tolist() == list("uvwxyz")
    assert answer[["id", "host_gene", "chrom", "start"]].to_numpy().tolist() == [
        [B1, "BETA2", "chr2", 5000],
        ["", "NOVEL1", "", 0],
        [A1, "ALPHA", "chr1", 1000],
        ["", "BETA2", "chr2", 5500],
        ["", "", "", 0],
        ["", "ALPHA", "chr1", 1200],
    ]


def test_any_id_can_be_described():
    spliced = "A" * 30 + "G" * 10 + "u" * 30
    known = identity(CATALOGUE, PROBES, source("seq", sequences=[("circrna", "circBETA2", spliced, True)]))
    assert known.describe_circrnas([B1, "hsa_circRNA_490001", "nothing", B1]).to_numpy().tolist()[1:] == [
        ["hsa_circRNA_490001", "DELTA", "chr7:10-90", "-", 0, "GGGG"],
        ["nothing", "", "", "", 0, ""],
        [B1, "BETA2", "chr2:5000-6000", "-", 200, "T" * 30 + "A" * 30],
    ]
    assert known.sequences(Kind.CIRCRNA)[B1] == "A" * 30 + "G" * 10 + "T" * 30
    assert A1 not in known.sequences(Kind.CIRCRNA)
    assert known.describe_circrnas([]).empty
