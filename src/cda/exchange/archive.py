"""The dump file: a zip of one JSON manifest, Parquet tables and NumPy arrays. Nothing in it is pickled."""

import io
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa

from cda.errors import InputError, LimitError
from cda.exchange.matching import Rule
from cda.files import whole_file
from cda.parquet import to_parquet
from cda.runs import Run
from cda.schema import Kind
from cda.scorer import scorer_from_bytes
from cda.tables import Source, make_table

# Raise it whenever the manifest, the tables' columns or a run's fields change.
DUMP_VERSION = 1
MAX_UNPACKED_BYTES = 4_000_000_000
PREDICTION_COLUMNS = ["circrna", "disease", "score", "rank_in_disease", "rank_in_circrna", "known"]
_MANIFEST = "cda-dump.json"
_DAMAGE = (BadZipFile, zlib.error, pa.ArrowException, EOFError, OSError, RuntimeError)
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError)


@dataclass(frozen=True)
class StoredRun:
    run: Run
    scorer: bytes
    shortlist: bytes


@dataclass(frozen=True)
class Dump:
    sources: Sequence[Source]
    runs: Sequence[StoredRun]
    predictions: Mapping[str, pd.DataFrame]  # by model: its relationships as they stand
    rules: Sequence[Rule]


def write_dump(dump: Dump, path: Path) -> None:
    """Members are named by number, since a source's name may be any text."""
    manifest = {
        "version": DUMP_VERSION,
        "written_by": f"cda {version('cda')}",
        "sources": [vars(each) | {"tables": sorted(each.tables)} for each in dump.sources],
        "runs": [asdict(each.run) for each in dump.runs],
        "link_rules": [asdict(rule) for rule in dump.rules],
    }
    with whole_file(path, 0o600) as draft, ZipFile(draft, "w") as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
        for number, source in enumerate(dump.sources):
            for name, table in source.tables.items():
                archive.writestr(f"sources/{number}/{name}.parquet", to_parquet(table))
        for each in dump.runs:
            archive.writestr(f"runs/{each.run.id}/scorer.npz", each.scorer)
            archive.writestr(f"runs/{each.run.id}/shortlist.parquet", each.shortlist)
        for model, pairs in dump.predictions.items():
            archive.writestr(f"predictions/{model}.parquet", to_parquet(pairs))


def read_dump(path: Path) -> Dump:
    """Read and check all of it, so that a damaged file is refused before the graph is touched."""
    if not path.is_file():
        raise InputError(f"There is no file {path}. Name one that `cda db dump` wrote.")
    with path.open("rb") as file:
        try:
            archive = ZipFile(file)
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise LimitError(f"{path} is past the limit of {MAX_UNPACKED_BYTES:,} unpacked bytes.")
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["version"] > DUMP_VERSION:
                raise InputError(
                    f"{path} was written by a newer cda, in format {manifest['version']}; "
                    f"this one reads up to format {DUMP_VERSION}. Upgrade cda."
                )
            return _contents(archive, manifest)
        except (*_DAMAGE, *_MISSHAPEN) as error:
            raise InputError(
                f"{path} is damaged, or was not written by `cda db dump` ({error}). Use another copy. "
                "Nothing was changed."
            ) from error


def _contents(archive: ZipFile, manifest: Mapping[str, Any]) -> Dump:
    def table(member: str, columns: list[str] | None = None) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(archive.read(f"{member}.parquet")), columns=columns)

    sources = [
        Source(
            each["name"],
            each["checksum"],
            tuple(each["files"]),
            tuple(each["layouts"]),
            {name: make_table(name, table(f"sources/{number}/{name}")) for name in each["tables"]},
            each["credit"],
        )
        for number, each in enumerate(manifest["sources"])
    ]
    runs = [
        StoredRun(
            run, *(archive.read(f"runs/{run.id}/{name}") for name in ("scorer.npz", "shortlist.parquet"))
        )
        for run in (Run(**each) for each in manifest["runs"])
    ]
    for each in runs:
        scorer_from_bytes(each.scorer)
    models = sorted({each.run.model for each in runs})
    predictions = {model: table(f"predictions/{model}", PREDICTION_COLUMNS) for model in models}
    rules = [Rule(**each | {"kind": Kind(each["kind"])}) for each in manifest["link_rules"]]
    return Dump(sources, runs, predictions, rules)
