import json

import pandas as pd
import pytest

from cda.errors import InputError
from cda.ingest import read_frame, read_sources
from cda.ingest.cells import papers, regulation
from cda.ingest.outcomes import outcome

TWO = "circRNA,disease\ncircA1,glioma\ncircB2,asthma\n"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("12345678", "12345678"),
        ("12345678.0", "12345678"),
        ("12,345,678", "12345678"),
        ("1.2345678E7", "12345678"),
        ("１２３４５６７８", "12345678"),
        ("12345678,2345678; 12345678", "12345678 2345678"),
        ("PMID: 12345678 and PMID:2345678", "12345678 2345678"),
        ("Li et al. 2019 (12345678)", "12345678"),
        ("https://pubmed.ncbi.nlm.nih.gov/12345678/", "12345678"),
        ("10.1000/abc.12345678; 23456789", "23456789"),
        ("2019", ""),
        ("2018, 2019", ""),
        ("Li et al., 2019", ""),
        ("10.1155/2019/2756516", ""),
        ("https://doi.org/10.1177/15330338211234", ""),
        ("Some J. 2019;12:1012345", ""),
        ("PMC1234567", ""),
        ("GSE118959", ""),
        ("2019-05-01", ""),
    ],
)
def test_papers(cell, expected):
    assert papers(cell) == expected


@pytest.mark.parametrize(
    ("expected", "cells"),
    [
        ("positive", ["Yes", "TRUE", "1", "1.0", "positive.", "Validated", "up-regulated", "+"]),
        (
            "negative",
            ["No", "FALSE", "0", "Negative", "not associated", "no change", "n.s.", "not_significant"],
        ),
        (
            "",
            ["", "pending", "not tested", "false positive", "positive?", "-1", "0.1", ".1", "+/-", "yes/no"],
        ),
    ],
)
def test_outcomes(expected, cells):
    assert {cell: outcome(cell) for cell in cells} == dict.fromkeys(cells, expected)


def test_regulation():
    cells = ["Upregulated", "down-regulated", "Upregulated/Downregulated", "Knockdown", "not upregulated"]
    assert list(map(regulation, cells)) == ["up", "down", "", "", ""]


def test_unclear_outcomes_are_rejected(read):
    reading = read(
        "circRNA,disease,qPCR result\ncircA1,gout,yes\ncircB2,gout,no\ncircC3,gout,maybe\ncircD4,gout,\n"
    )
    evidence = reading.source.tables["evidence"]
    assert evidence[["circrna", "negative"]].to_numpy().tolist() == [["circA1", False], ["circB2", True]]
    assert reading.rejects["row"].tolist() == [4, 5]


def test_plus_and_minus_as_outcomes(rows):
    assert rows("circRNA,disease,outcome\ncircA1,gout,+\ncircB2,gout,-\n", "negative") == [[False], [True]]


def test_outcome_columns_that_disagree(read):
    reading = read("circRNA,disease,significant,validated\ncircA1,gout,yes,yes\ncircB2,gout,yes,no\n")
    assert reading.rejects["circRNA"].tolist() == ["circB2"]


def test_no_change_is_a_negative_result(read):
    directions = ["up", "no change", "not differentially expressed", "not detected"]
    reading = read("circRNA,disease,direction\n" + "".join(f"circA1,gout,{each}\n" for each in directions))
    assert reading.source.tables["evidence"]["negative"].tolist() == [False, True, True]
    assert reading.rejects["direction"].tolist() == ["not detected"]


@pytest.mark.parametrize("header", ["Negative result", "Not significant", "unconfirmed"])
def test_yes_under_a_negated_header_is_no_finding(read, header):
    with pytest.raises(InputError, match="ambiguous"):
        read(f"circRNA,disease,{header}\ncircA1,gout,yes\n")


@pytest.mark.parametrize("cell", ["pending", "predicted", "No association"])
def test_one_row_that_is_no_finding_stops_the_load(read, cell):
    with pytest.raises(InputError, match=cell):
        read(f"circRNA,disease,Status\ncircA1,gout,grows\ncircB2,gout,spreads\ncircC3,gout,{cell}\n")


def test_an_outcome_added_to_a_public_layout_counts(rows):
    content = "CRD ID,circRNA Name,Disease Name,PubMed ID,Outcome\n1,circA1,gout,,negative\n"
    assert rows(content, "layout negative") == [["circr2disease", True]]


@pytest.mark.parametrize(("header", "yes", "no"), [("Worked", "yes", "no"), ("label", "1", "0")])
def test_outcomes_under_an_unknown_header_stop_the_load(rows, header, yes, no):
    content = f"circRNA,disease,{header}\ncircA1,gout,{yes}\ncircB2,gout,{no}\n"
    with pytest.raises(InputError, match=f"outcome={header}"):
        rows(content, "negative")
    assert rows(content, "negative", columns={"outcome": header}) == [[False], [True]]
    assert rows(content, "negative", columns={"outcome": ""}) == [[False], [False]]


def test_a_sheet_of_negative_results_needs_an_outcome_column(read):
    with pytest.raises(InputError, match="Negative results"):
        read({"Negative results": [["circRNA", "disease"], ["circA1", "gout"]]})


def test_a_negative_about_a_mirna_is_left_out(rows):
    assert rows("miRNA,disease,outcome\nmiR-1,gout,yes\nmiR-2,gout,no\n", "mirna") == [["miR-1"]]


def test_predictions_are_not_evidence(read):
    with pytest.raises(InputError, match="never evidence"):
        read("circrna\tdisease\tmodel\tscore\trank\ncircA1\tDOID:1\tranker\t0.5\t1\n")


def test_only_own_rows_are_unpublished(rows):
    own = "circRNA,disease,References\ncircA1,gout,11111111\ncircB2,gout,2019\n"
    assert rows(own, "papers unpublished") == [["11111111", False], ["", True]]
    assert rows("CRD ID,circRNA Name,Disease Name,PubMed ID\n1,circA1,gout,N/A\n", "unpublished") == [[False]]


def test_cells_that_cannot_be_what_their_column_says(read):
    lines = ["circA1,gout,+,", "gout,hsa_circ_0900001,,", "circB2,,,", "7,gout,,", "circC3,gout,up,"]
    reading = read("\n".join(["circRNA,disease,strand,PMID", *lines, "circD4,gout,-,2.95E+07"]))
    assert dict(zip(reading.rejects["row"], reading.rejects["reason"], strict=True)) == {
        3: "'hsa_circ_0900001' is not a disease",
        4: "no disease",
        5: "'7' is not a circRNA",
        6: "'up' is not a strand",
        7: "'2.95E+07' is a PubMed ID that a spreadsheet has rounded",
    }


def test_the_best_name_leads_and_the_rest_is_kept(rows):
    content = "circRNA name,circBase ID,Gene,Disease,Batch\n"
    content += "circA1,hsa_circ_0900001,A1,gout,7\ncircB2,-,None,gout,\n"
    first, second = rows(content, "circrna synonyms host_gene other")
    assert first[:3] == ["hsa_circ_0900001", "circA1", "A1"]
    assert json.loads(first[3]) == {"Batch": "7"}
    assert second == ["circB2", "", "", "{}"]


def test_circrnas_under_a_plain_header_are_not_passed_over_for_their_genes(rows):
    assert rows("ID,Gene,Disease\ncircA1,A1,gout\n", "circrna host_gene gene") == [["circA1", "A1", ""]]
    assert rows("Molecule,Disease\ncircA1,gout\n", "circrna") == [["circA1"]]
    assert rows("ID,Gene,Disease\n1,A1,gout\n", "circrna host_gene gene") == [["", "", "A1"]]


def test_positions_and_builds(rows):
    content = "chr,start,end,strand,disease,build\n1,100,200,-,gout,\nchrX,300,400,+,gout,GRCh37\n"
    assert rows(content, "circrna strand build", build="hg38") == [
        ["chr1:100-200", "-", "hg38"],
        ["chrX:300-400", "+", "hg19"],
    ]
    assert rows("Position (hg38)\tdisease\nchr1:100-200\tgout\n", "build") == [["hg38"]]


def test_interactions_are_validated_only_if_the_table_shows_it(rows):
    names = "mirna predicted_mirna unpublished"
    assert rows("circRNA,miRNA\ncircA1,miR-1\n", names) == [["", "miR-1", False]]
    assert rows("circRNA,miRNA,method\ncircA1,miR-1,RIP\n", names) == [["miR-1", "", True]]


def test_a_row_needs_only_one_of_its_partner_columns(rows):
    table = "circRNA,miRNA,Predicted miRNA,RBP\ncircA1,miR-1,,\ncircB2,,miR-2,\ncircC3,,,FUS\ncircD4,,,\n"
    assert rows(table, "mirna predicted_mirna protein") == [
        ["miR-1", "", ""],
        ["", "miR-2", ""],
        ["", "", "FUS"],
    ]


SPECIES = """circRNA,disease,species
circA1,gout,H. sapiens
circB2,gout,Mice
rno_circ_0900001,gout,
circC3,gout,
"""


@pytest.mark.parametrize(
    ("species", "expected"),
    [
        ("human", "human human"),
        ("Mouse, rat", "mouse rat"),
        ("mouse", "mouse mouse"),
        ("all", "human mouse rat human"),
    ],
)
def test_species(rows, species, expected):
    assert [name for (name,) in rows(SPECIES, "organism", species=species)] == expected.split()


def test_the_note_says_why_rows_were_filtered(read):
    assert "1 mouse" in read(SPECIES).counts["note"].item()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"species": "humna"}, "Unknown species"),
        ({"layout": "nope"}, "Unknown layout"),
        ({"build": "mm10"}, "--build must be"),
        ({"columns": {"colour": "x"}}, "Unknown role 'colour'"),
        ({"columns": {"disease": "Illness"}}, "no column 'Illness'"),
        ({"layout": "hmdd"}, "not those of the layout hmdd"),
        ({"layout": "pairs", "columns": {"circrna": "x"}}, "takes no --column"),
        ({"layout": "hmcda"}, "lacks data.xlsx"),
        ({"source": " "}, "needs a name"),
    ],
)
def test_wrong_options(read, options, cause):
    with pytest.raises(InputError, match=cause):
        read(TWO, **options)


def test_columns_given_by_the_user_win(rows):
    content = "Molecule,Illness,disease\ncircA1,gout,other\n"
    assert rows(content, "circrna disease", columns={"circrna": "molecule", "disease": "Illness"}) == [
        ["circA1", "gout"]
    ]


def test_evidence_ids_follow_values_not_places(read):
    def ids(content, source="lab"):
        return read(content, source=source).source.tables["evidence"]["id"].tolist()

    first, second = ids(TWO)
    assert 0 < first < 2**63
    moved = ids("circRNA\tdisease\ncircB2\tasthma\ncircA1\tglioma\ncircA1\tglioma\n")
    assert moved[:2] == [second, first] and moved[2] not in moved[:2]
    assert not {first, second} & set(ids(TWO, "other"))


def test_sources_are_named_after_files_or_together(save, tmp_path):
    save(TWO, "lab/a.v2.csv.gz"), save(TWO.replace(",", "\t"), "lab/deep/b.tsv"), save("hi", "lab/README.md")
    save(TWO.replace("A1", "Z9"), "lab/c.txt")
    assert [each.source.name for each in read_sources([tmp_path / "lab"])] == ["a.v2", "c", "b"]
    (together,) = read_sources([tmp_path / "lab"], source="lab")
    assert together.counts["loaded"].tolist() == [2, 2, 0, 0]
    assert "same table as a.v2.csv.gz" in together.counts["note"][2]
    assert together.counts["file"][3].endswith("README.md")
    assert together.source.tables["evidence"]["id"].nunique() == 4


def test_paths_with_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: no such file"):
        read_sources([tmp_path / "gone.csv"])
    with pytest.raises(InputError, match="No data file"):
        read_sources([tmp_path])


def test_a_frame_with_lists_numbers_and_gaps():
    frame = pd.DataFrame(
        {
            "circrna": ["circA1", "circB2", None],
            "disease": "gout",
            "pmids": [[11111111, 22222222.0], None, 3.0],
        }
    )
    reading = read_frame(frame, source="query")
    assert reading.source.tables["evidence"]["papers"].tolist() == ["11111111 22222222", ""]
    assert reading.rejects["reason"].tolist() == ["no circRNA"]
    with pytest.raises(InputError, match="no rows"):
        read_frame(frame.head(0), source="query")
