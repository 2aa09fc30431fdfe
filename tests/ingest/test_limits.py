"""Oversized input is refused by a process that has too little memory and time to read it."""

import gzip
import subprocess
import sys
import zipfile
import zlib

import pytest

from cda.ingest import limits

CAPPED = """
import resource, sys, psutil
from cda.errors import LimitError
from cda.ingest import read_sources
import scipy.io
room = psutil.Process().memory_info().data + 400_000_000
resource.setrlimit(resource.RLIMIT_DATA, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
for path in sys.argv[1:]:
    try:
        read_sources([path])
        print("loaded")
    except LimitError as error:
        print(error)
"""
MEGABYTE = bytes(1_000_000)
PAST_UNPACKED = limits.MAX_UNPACKED_BYTES // len(MEGABYTE) + 1


def deflated_zeros():
    """One flushed block, repeated, which is much quicker than compressing them all."""
    packer = zlib.compressobj()
    first, block = (packer.compress(MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * PAST_UNPACKED


def edited_workbook(save, name, replacements, stated_size=None):
    plain = save({"S": [["circRNA", "disease"]]}, "plain")
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path := plain.with_stem(name), "w", 8) as new:
        for member in old.namelist():
            data = old.read(member)
            for before, after in replacements.items():
                data = data.replace(before, after)
            new.writestr(member, data)
        if stated_size:
            new.infolist()[0].file_size = stated_size
        if b"<sst>" in replacements:
            new.writestr("xl/sharedStrings.xml", replacements[b"<sst>"])
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_oversized_input_is_refused_under_a_cap(save):
    with (huge := save("", "huge.csv")).open("wb") as stream:
        stream.truncate(limits.MAX_FILE_BYTES + 1)
    far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    copies = b"<row>" + b'<c t="s"><v>0</v></c>' * 2000 + b"</row></sheetData>"
    shared = b"<sst><si><t>" + b"x" * 1_000_000 + b"</t></si></sst>"
    zeros = deflated_zeros()
    matlab = b"MATLAB".ljust(124) + b"\0\1IM" + (15).to_bytes(4, "little") + len(zeros).to_bytes(4, "little")
    causes = {
        huge: "bytes in a file",
        save(gzip.compress(MEGABYTE) * PAST_UNPACKED, "a.gz"): "unpacked bytes",
        save(matlab + zeros, "a.mat"): "unpacked bytes",
        edited_workbook(save, "stated", {}, limits.MAX_UNPACKED_BYTES + 1): "unpacked bytes",
        edited_workbook(save, "far", {b"</sheetData>": far}): "cells in a table",
        edited_workbook(save, "copies", {b"</sheetData>": copies, b"<sst>": shared}): "unpacked bytes",
        save(
            "circRNA,disease\ncircA1," + "x" * (limits.MAX_CELL_LENGTH + 1), "cell.csv"
        ): "characters in a cell",
        save("a,b\n" + "," * 100_000, "wide.csv"): "columns",
        save("a,b\n" + "," * 10_000 + "\na,b" * 10_000, "ragged.csv"): "cells in a table",
        save("circRNA,disease\ncircA1,gout\n", "small.csv"): "loaded",
    }
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *causes], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    for line, cause in zip(done.stdout.splitlines(), causes.values(), strict=True):
        assert cause in line


def test_an_overlong_name_is_rejected(read):
    reading = read("circRNA,disease\ncircA1,gout\ncircB2," + "x" * (limits.MAX_NAME_LENGTH + 1))
    assert reading.rejects["reason"].tolist() == ["disease is over 2,000 characters"]
