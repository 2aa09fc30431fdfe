import openpyxl
import pytest

from cda.ingest import read_sources


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, or a workbook given as {sheet: rows}."""

    def write(content, name="table.txt", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path := path.with_suffix(".xlsx"))
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(save):
    def one(content, **options):
        (reading,) = read_sources([save(content)], **options)
        counts = reading.counts
        assert (counts["read"] == counts["loaded"] + counts["filtered"] + counts["rejected"]).all()
        assert counts["rejected"].sum() == len(reading.rejects)
        return reading

    return one


@pytest.fixture
def rows(read):
    """The named columns of a table that was read, as lists."""

    def columns(content, names, table="evidence", **options):
        return read(content, **options).source.tables[table][names.split()].to_numpy().tolist()

    return columns
