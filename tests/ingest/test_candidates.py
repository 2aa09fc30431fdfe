import pytest

from cda.errors import InputError
from cda.ingest import read_candidates, read_names

NAMES = ["cANRIL", "circ-102,166", "chr1:1,000-2,000", "chr1:101|900", "nonsense", "circA1", "circA1"]


@pytest.mark.parametrize("header", ["", "circRNA\n", "ID\n", "My list\n\ncircRNA name\n", "# made today\n"])
def test_a_list_with_or_without_a_header(save, header):
    found = read_candidates(save(header + "\n".join(NAMES)))
    assert found.names["circrna"].tolist() == found.rows.iloc[:, 0].tolist() == NAMES
    assert list(found.names) == ["circrna", "synonyms", "host_gene", "position", "strand", "build"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("circA1,2.5\ncircB2,-1\n", ["circrna", "column 2"]),
        ("feature,logFC\ncircA1,2.5\ncircB2,-1\n", ["feature", "logFC"]),
        (",logFC\ncircA1,2.5\ncircB2,-1\n", ["column 1", "logFC"]),
        ("logFC\tp\ncircA1\t2.5\t0.1\ncircB2\t-1\t0.2\n", ["column 1", "logFC", "p"]),
        ("type,circRNA\ncircRNA,circA1\ncircRNA,circB2\n", ["type", "circRNA"]),
    ],
)
def test_the_column_of_names_is_found(save, content, columns):
    found = read_candidates(save(content))
    assert found.names["circrna"].tolist() == ["circA1", "circB2"]
    assert list(found.rows) == columns


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("track name=x\nchr1\t100\t900\tj1\t0\t-\n", ["chr1:100-900", "-", ""]),
        (
            "chr1\t100\t900\tj\t0\t-\t100\t100\t0,0,0\t1\t800\t0\t5\tcircRNA\tA1\tNM_1\n",
            ["chr1:100-900", "-", "A1"],
        ),
        (
            "circRNA_ID\tchr\tcircRNA_start\tcircRNA_end\tgene_id\tstrand\nchr1:101|900\tchr1\t101\t900\tE1\t+\n",
            ["chr1:101|900", "+", ""],
        ),
    ],
)
def test_callers(save, content, expected):
    found = read_candidates(save(content))
    assert found.names[["circrna", "strand", "host_gene"]].to_numpy().tolist() == [expected]
    assert found.rows.shape == (1, content.splitlines()[-1].count("\t") + 1)


def test_every_row_of_every_sheet_is_kept(save):
    up = [["# notes"], ["circRNA", "Alias", "FC"], ["circA1", "hsa_circ_0900001", 2.5], [None, None, 1]]
    found = read_candidates(
        save({"About": [["Read me"]], "UP": up, "DOWN": [["circRNA", "p"], ["circB2", 0.5]]})
    )
    assert found.rows[["sheet", "FC", "p"]].to_numpy().tolist() == [
        ["UP", "2.5", ""],
        ["UP", "1", ""],
        ["DOWN", "", "0.5"],
    ]
    assert found.names["synonyms"].tolist() == ["hsa_circ_0900001", "", ""]


@pytest.mark.parametrize("content", ["", "circRNA\n", "a,b\n1,2\n"])
def test_no_candidates(save, content):
    with pytest.raises(InputError, match="no circRNAs"):
        read_candidates(save(content))


def test_names_are_unchanged(save):
    path = save('Leukemia, Acute\r\n\r\n "x" \r\nN/A\r\n', encoding="utf-16")
    assert read_names(path) == ["Leukemia, Acute", ' "x" ', "N/A"]
