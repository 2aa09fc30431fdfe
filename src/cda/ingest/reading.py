"""From files to sources, with an account of every row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from cda.errors import InputError
from cda.ingest import files, hashing
from cda.ingest.layouts import hmcda
from cda.ingest.options import parse_options
from cda.ingest.parts import Part, read_file, read_grid
from cda.ingest.sheet import Options
from cda.ingest.workbook import split_frame
from cda.progress import task
from cda.tables import EVIDENCE, Source


@dataclass(frozen=True)
class Reading:
    source: Source
    # One row per file or sheet: file, sheet, layout, read, loaded, filtered, rejected, note.
    counts: pd.DataFrame
    # One row per rejected row: file, sheet, row, reason, and its cells under their own headers.
    rejects: pd.DataFrame


def read_sources(
    paths: Iterable[str | PathLike[str]],
    *,
    source: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    species: str = "human",
    build: str | None = None,
) -> list[Reading]:
    """One reading per file, or one for all of them if `source` names it.

    What a folder held besides data is named in the last reading's counts.
    """
    options = parse_options(layout, columns, species, build)
    given = [Path(path) for path in paths]
    found = list(dict.fromkeys(each for path in given for each in _walk(path, options)))
    skipped = [Part(str(path), note=f"skipped: {why}") for path, why in found if why]
    wanted = [path for path, why in found if not why]
    if not wanted:
        why = "; ".join(f"{part.file} ({part.note})" for part in skipped[:5])
        raise InputError(f"No data file in {', '.join(map(str, given)) or 'the list'}. {why}".strip())
    read = []
    with task("Reading", len(wanted)) as advance:
        for path in wanted:
            with files.blamed_on(str(path)):
                read.append(_usable(_read_path(path, options)))
            advance()
    if source is not None:
        return [_reading(source, [part for parts in [*read, skipped] for part in parts])]
    read[-1] += skipped
    return [
        _reading(files.stem(path.absolute().name), parts) for path, parts in zip(wanted, read, strict=True)
    ]


def read_frame(
    frame: pd.DataFrame,
    *,
    source: str,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    species: str = "human",
    build: str | None = None,
) -> Reading:
    """Read a table that is already in memory. Its header counts as row 1."""
    options = parse_options(layout, columns, species, build)
    with files.blamed_on(f"the table for {source}"):
        parts = _usable([read_grid("", split_frame(frame), options)])
    return _reading(source, parts)


def _walk(path: Path, options: Options) -> Iterator[tuple[Path, str]]:
    """Each file or folder to read, with "", and each to skip, with the reason."""
    if options.layout == hmcda.NAME:
        yield path if path.is_dir() else path.absolute().parent, ""
    elif not path.is_dir():
        yield path, ""
    elif hmcda.is_folder(path):
        yield path, f"the HMCDA authors' numbered files load only with --as {hmcda.NAME}"
    else:
        for entry in sorted(path.iterdir()):
            if not files.is_data(Path(entry.name)):
                yield entry, "not a data file"
            elif entry.is_symlink() and entry.is_dir():
                yield entry, "a link to a folder"
            else:
                yield from _walk(entry, options)


def _read_path(path: Path, options: Options) -> list[Part]:
    if options.layout == hmcda.NAME:
        parts = [Part.of(name, "", layout, sheet) for name, layout, sheet in hmcda.edge_lists(path, options)]
        return parts + [Part(name, note=note) for name, note in hmcda.unread(path).items()]
    data, others = files.unpack(path)
    parts = [part for file in data for part in read_file(file, options)]
    return parts + [Part(name, note="skipped: not a data file") for name in others]


def _usable(parts: list[Part]) -> list[Part]:
    if any(part.loaded for part in parts):
        return parts
    telling = sorted(parts, key=lambda part: -part.read)[:3]
    causes = [
        f"sheet {part.sheet}: {part.cause}" if len(parts) > 1 and part.sheet else part.cause
        for part in telling
    ]
    raise InputError(" ".join(causes) or "it holds no file.")


def _without_copies(parts: Sequence[Part]) -> Iterator[Part]:
    first: dict[str, Part] = {}
    several = sum(part.loaded > 0 for part in parts) > 1
    for part in parts:
        original = first.setdefault(hashing.checksum(part.tables), part) if several and part.loaded else part
        yield part if original is part else part.as_copy_of(original)


def _reading(name: str, parts: Sequence[Part]) -> Reading:
    if not (name := name.strip()):
        raise InputError("A source needs a name: give one to --source.")
    parts = list(_without_copies(parts))
    loaded = [part for part in parts if part.loaded]
    tables = {
        table: pd.concat([part.tables[table] for part in loaded if table in part.tables], ignore_index=True)
        for table in dict.fromkeys(table for part in loaded for table in part.tables)
    }
    if EVIDENCE in tables:
        tables[EVIDENCE]["id"] = hashing.evidence_ids(name, tables[EVIDENCE])
    source = Source(
        name,
        hashing.checksum(tables),
        files=tuple(dict.fromkeys(part.file for part in loaded if part.file)),
        layouts=tuple(dict.fromkeys(part.layout for part in loaded)),
        tables=tables,
        credit="; ".join(dict.fromkeys(part.credit for part in loaded if part.credit)),
    )
    rejects = [part.rejects for part in parts if part.rejects is not None]
    empty = pd.DataFrame(columns=["file", "sheet", "row", "reason"])
    return Reading(
        source,
        pd.DataFrame([part.counts() for part in parts]),
        pd.concat(rejects, ignore_index=True).fillna("") if rejects else empty,
    )
