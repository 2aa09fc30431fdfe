"""From a path to the files that it holds, unpacked and decoded."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

import charset_normalizer

from cda.errors import InputError, LimitError
from cda.ingest import limits

_GZIP, _ZIP, _OLD_EXCEL, _MATLAB = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"MATLAB"
_EXTENSIONS = re.compile(
    r"(?i)(\.(txt|tsv|csv|tab|dat|xls[xmb]?|ods|obo|json|gff3?|gtf|bed|ciri|fa|fasta|fna|mat|chain|gz|zip))+$"
)
_NOT_DATA = re.compile(
    r"(?i)^(\.|~\$|__MACOSX$|(readme|licen[cs]e|changelog)(\.txt)?$)"
    r"|\.(md|rst|pdf|docx?|pptx?|html?|png|jpe?g|gif|svg|tiff?|py|r|sh|ipynb|log|ini|db|ya?ml|toml)$"
)
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "gb18030", "cp1252"]


@dataclass
class File:
    name: str
    data: bytes

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((_ZIP, _OLD_EXCEL))

    @property
    def is_text(self) -> bool:
        return not self.is_workbook and not self.data.startswith(_MATLAB)

    @cached_property
    def text(self) -> str:
        # Tables are no prose: scoring them by language would take GB18030 for a Western encoding.
        best = charset_normalizer.from_bytes(
            self.data, cp_isolation=_ENCODINGS, threshold=1.0, language_threshold=1.0
        ).best()
        if best is None or "\0" in (text := str(best)):
            raise InputError("it is not text or a workbook. Save it as xlsx, or as TSV or CSV in UTF-8.")
        return text.removeprefix("\ufeff")


def stem(name: str) -> str:
    """A file's name without the extensions that only tell its format."""
    return _EXTENSIONS.sub("", name) or name


def is_data(path: PurePath) -> bool:
    return not _NOT_DATA.search(path.name) and not any(
        part.startswith((".", "__MACOSX")) for part in path.parts
    )


@contextmanager
def blamed_on(name: str) -> Iterator[None]:
    """Put the file's name in front of any refusal, so the code that reads it need not know the name."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise type(error)(f"Cannot read {name}: {error}") from error


def open_file(path: Path) -> File:
    """The file's bytes, after gzip. A zip stays whole: it may be a workbook."""
    try:
        with path.open("rb") as stream:
            limits.check(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes in a file")
            data = _read(stream)
    except OSError as error:
        raise InputError(f"{(error.strerror or str(error)).lower()}. Check the path.") from error
    return File(path.name, _gunzip(data, limits.MAX_UNPACKED_BYTES))


def _read(stream: io.BufferedReader) -> bytes:
    """In blocks, since a pipe does not tell its size."""
    data = bytearray()
    while block := stream.read(1 << 20):
        data += block
        limits.check(len(data), limits.MAX_FILE_BYTES, "bytes in a file")
    return bytes(data)


def unpack(path: Path) -> tuple[list[File], list[str]]:
    """The data files at this path, several if it is a zip, and the names of a zip's other files."""
    file = open_file(path)
    if not file.data.startswith(_ZIP):
        return [file], []
    with open_zip(file.data) as archive:
        names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        if "xl/workbook.xml" in names or "xl/workbook.bin" in names or "content.xml" in names:
            return [file], []
        files, others, room = [], [], limits.MAX_UNPACKED_BYTES
        for name in sorted(names):
            if is_data(PurePath(name)):
                files.append(File(f"{path.name}/{name}", _gunzip(archive.read(name), room)))
                room -= len(files[-1].data)
            else:
                others.append(f"{path.name}/{name}")
    return files, others


@contextmanager
def open_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    """`zipfile` never returns more than an entry's stated size, so the stated sizes can be trusted."""
    with _unpacking(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        limits.check(len(entries), limits.MAX_ARCHIVE_FILES, "files in an archive")
        limits.check(sum(entry.file_size for entry in entries), limits.MAX_UNPACKED_BYTES, "unpacked bytes")
        yield archive


def _gunzip(data: bytes, room: int) -> bytes:
    if not data.startswith(_GZIP):
        return data
    with _unpacking(), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        # Measure first: seeking keeps nothing, so an oversized file is refused in little memory.
        if stream.seek(room + 1) > room:
            raise limits.past(limits.MAX_UNPACKED_BYTES, "unpacked bytes")
        stream.seek(0)
        return stream.read()


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"it cannot be unpacked ({error}). Download or save it again.") from error
