"""However a table is saved, it is the same table."""

import csv
import datetime
import gzip
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cda.errors import InputError
from cda.ingest import read_sources

TABLE = [
    ["circRNA", "Disease", "PMID", "Tissue"],
    ["circAAA1", "Leukemia, acute", "11111111", 'the "core"'],
    ["circBBB2", "glioma", "", "two\nlines"],
    ["hsa_circ_0900001", "gastric cancer", "22222222; 33333333", ""],
]


def text(table=TABLE, delimiter="\t", end="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=end).writerows(table)
    return out.getvalue()


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return out.getvalue()


SAVED = {
    "csv": text(delimiter=","),
    "semicolons": "sep=;\r\n" + text(delimiter=";", end="\r\n"),
    "title": "Table S1, circRNA, disease\n\n# made by hand\n" + text(delimiter=","),
    "blank rows": text([[], TABLE[0], ["", "", "", ""], *TABLE[1:], []]),
    "header case": text([[" CIRCRNA ", "disease", "Pmid", "tissue"], *TABLE[1:]]),
    "rows reversed": text([TABLE[0], *TABLE[:0:-1]]),
    "columns reversed": text([row[::-1] for row in TABLE]),
    "header repeated": text([*TABLE[:2], TABLE[0], *TABLE[2:]]),
    "trailing commas": text([TABLE[0], *([*row, ""] for row in TABLE[1:])], ","),
    "missing marks": text([[cell or "N/A" for cell in row] for row in TABLE]),
    "utf-16": text().encode("utf-16"),
    "bom": text().encode("utf-8-sig"),
    "gzip": gzip.compress(text().encode()),
    "zip": zipped(table_tsv=text(), README_md="about"),
    "xlsx": {"Sheet": [[], *([None, *(int(c) if c.isdigit() else c for c in row)] for row in TABLE)]},
}


@pytest.mark.parametrize("way", SAVED)
def test_same_table_however_saved(read, way):
    reading = read(SAVED[way])
    assert reading.counts["loaded"].sum() == 3
    assert reading.source.checksum == read(text()).source.checksum


@pytest.mark.parametrize("column", range(4))
def test_any_changed_cell_changes_the_checksum(read, column):
    changed = [list(row) for row in TABLE]
    changed[1][column] = changed[1][column][:-1] + "9"
    assert read(text(changed)).source.checksum != read(text()).source.checksum


@pytest.mark.parametrize(
    ("circrna", "disease", "encoding"),
    [
        ("circGSK3β", "TGF-β1 disorder", "utf-8"),
        ("circAAA1", "胃癌", "utf-8"),
        ("circAAA1", "胃癌", "gb18030"),
        ("circGSK3β", "Alzheimer’s disease", "gb18030"),
        ("circAAA1", "Alzheimer’s disease", "cp1252"),
        ("circAAA1", "Sjögren syndrome", "cp1252"),
        ("circGSK3β", "B细胞淋巴瘤", "utf-16"),
    ],
)
def test_short_files_in_each_encoding(rows, circrna, disease, encoding):
    content = f"circRNA,disease\n{circrna},{disease}\n".encode(encoding)
    assert rows(content, "circrna disease") == [[circrna, disease]]


@pytest.mark.parametrize(
    ("saved", "guessed"), [("cp1252", "gb18030"), ("gb18030", "cp1252"), ("utf-8", "cp1252")]
)
def test_a_name_that_was_decoded_wrongly_is_rejected(read, saved, guessed):
    garbled = "Alzheimer’s disease".encode(saved).decode(guessed)
    reading = read({"S": [["circRNA", "disease"], ["circA1", "B细胞淋巴瘤"], ["circB2", garbled]]})
    assert "garbled" in reading.rejects["reason"].item()


def test_rows_are_numbered_as_in_a_spreadsheet(rows):
    assert rows("title\n\n" + text(), "row") == [[4], [5], [6]]


@pytest.mark.parametrize("line", ["circB2,Leukemia, acute,22222222", "circB2,Leukemia, acute,"])
def test_a_row_with_more_cells_than_the_header_is_rejected(read, line):
    reading = read(f"circRNA,disease,PMID\ncircA1,glioma,11111111\n{line}\ncircC3,glioma,\n")
    assert reading.source.tables["evidence"]["circrna"].tolist() == ["circA1", "circC3"]
    (reject,) = reading.rejects.to_dict("records")
    assert (reject["row"], reject["circRNA"]) == (3, "circB2")
    assert "more cells" in reject["reason"]


def test_row_names_from_r_do_not_shift_the_header(rows):
    content = '"circRNA"\t"disease"\n"1"\t"circA1"\t"glioma"\n"2"\t"circB2"\t"asthma"\n'
    assert rows(content, "circrna disease") == [["circA1", "glioma"], ["circB2", "asthma"]]


def test_tabs_without_quoting_may_start_a_cell_with_a_quote(rows):
    content = 'circRNA\tdisease\tnote\ncircA1\tglioma\t"sponge" effect\ncircB2\tasthma\t"open\n'
    assert rows(content, "description") == [['"sponge" effect'], ['"open']]


@pytest.mark.parametrize("last", ["circC3,gout,x", 'circC3,gout,5"'])
def test_stray_quotes_never_swallow_rows(read, last):
    with pytest.raises(InputError, match="row 2"):
        read(f'circRNA,disease,note\ncircA1,glioma,"open\ncircB2,asthma,x\n{last}\n')


def test_gene_symbols_held_as_dates(rows):
    dates = [datetime.date(2021, 9, 11), datetime.date(2002, 9, 1), datetime.date(2021, 3, 1)]
    book = {"S": [["circRNA", "disease", "gene"], *(["circA1", "glioma", date] for date in dates)]}
    assert rows(book, "host_gene") == [["Sep-11"], ["Sep-02"], ["Mar-01"]]


def test_a_merged_cell_speaks_for_its_rows(save):
    path = save({"S": [["circRNA", "disease"], ["circA1", "glioma"], ["circB2", None]]})
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("B2:B3")
    book.save(path)
    assert read_sources([path])[0].source.tables["evidence"]["disease"].tolist() == ["glioma", "glioma"]


def test_every_sheet_is_read_or_named(read):
    reading = read({"Notes": [["About this"]], "A": TABLE[:2], "Blank": [], "B": [TABLE[0], TABLE[2]]})
    assert reading.counts["sheet"].tolist() == ["Notes", "A", "Blank", "B"]
    assert reading.counts["loaded"].tolist() == [0, 1, 0, 1]
    assert reading.counts["note"].str.startswith("skipped").tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("circRNA,disease\n", "no rows"),
        ("apple,pear\n1,2\n", "--column circrna=HEADER"),
        ("circA1\ncircB2\n", "predict --circrnas"),
        ("circA1\nhsa_circ_0900001\nchr1:100-900\n", "predict --circrnas"),
        ("circA1,glioma\ncircB2,asthma\n", "needs a header"),
        ("circA1,cancer\ncircB2,asthma\n", "needs a header"),
        ("circRNA,disease\nglioma,circA1\n", "'circA1' is not a disease"),
        ("glioma,circA1\nasthma,circB2\n", "needs a header"),
        ("hsa-miR-1,circA1,0\nhsa-miR-2,circB2,1\n", "needs a header"),
        (bytes(range(256)), "not text"),
        (gzip.compress(text().encode())[:-9], "cannot be unpacked"),
        (zipped(table_tsv=text())[:-30], "cannot be unpacked"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "not a readable workbook"),
        (b"MATLAB 5.0" + bytes(30), "not a readable MATLAB"),
        ('{"graphs": [{"nodes": [', "not a whole ontology"),
    ],
)
def test_a_file_with_nothing_to_load_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"table.txt.*{cause}"):
        read(content)


PIECES = [
    "circRNA",
    "disease",
    "circA1",
    "chr1",
    "100",
    "hsa-miR-1",
    ">",
    "#",
    '"',
    ",",
    "\t",
    "\n",
    "\n",
    "é",
]


@settings(max_examples=60)
@given(
    st.sampled_from(["", "circRNA,disease\n", "id\ta\tb\tc\n"]),
    st.lists(st.sampled_from(PIECES), max_size=25),
)
def test_any_text_is_read_or_refused(tmp_path_factory, header, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzz.txt"
    path.write_text(header + "".join(pieces), encoding="utf-8")
    try:
        (reading,) = read_sources([path])
    except InputError as error:
        assert "fuzz.txt" in str(error)
    else:
        assert reading.counts["loaded"].sum() > 0
        assert (reading.counts["filtered"] >= 0).all()
