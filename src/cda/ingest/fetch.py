"""Download the public sources that catalogue.toml lists, each pinned to a commit and a checksum."""

import logging
import os
import tomllib
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from cda.errors import InputError
from cda.files import cache_folder
from cda.progress import task

PUBLIC_HOST = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 30


def _entries() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files("cda.ingest").joinpath("catalogue.toml").read_text(encoding="utf-8"))


def catalogue() -> pd.DataFrame:
    """What can be fetched: name, what, credit, terms, and whether it is in the default set."""
    rows = [{"name": name, **entry} for name, entry in _entries().items()]
    return pd.DataFrame(rows, columns=["name", "what", "credit", "terms", "default"])


def fetch(names: Iterable[str] = ()) -> pd.DataFrame:
    """Download what is not there yet. One row per path to ingest: name, path, credit, terms, layout.

    `layout` is "" where it is recognised without help.
    """
    entries = _entries()
    wanted = list(dict.fromkeys(name.strip().lower() for name in names))
    if unknown := [name for name in wanted if name not in entries]:
        raise InputError(f"There is no public source '{unknown[0]}'. The names are {', '.join(entries)}.")
    wanted = wanted or [name for name, entry in entries.items() if entry["default"]]
    root = cache_folder() / "sources"
    rows = []
    with task("Downloading", sum(len(entries[name]["files"]) for name in wanted)) as advance:
        for name in wanted:
            entry, paths = entries[name], []
            for file in entry["files"]:
                paths.append(_download(file, root / name))
                advance()
            # The files of a named layout are read together, as a folder.
            layout = entry.get("layout", "")
            for path in [root / name] if layout else paths:
                rows.append([name, str(path), entry["credit"], entry["terms"], layout])
    return pd.DataFrame(rows, columns=["name", "path", "credit", "terms", "layout"])


def _download(file: dict[str, str], folder: Path) -> Path:
    import pooch

    host = os.environ.get("CDA_DATA_MIRROR") or PUBLIC_HOST
    address = f"{host.rstrip('/')}/{quote(file['from'])}"
    name = file.get("name") or file["from"].rpartition("/")[2]
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)
        return Path(pooch.retrieve(address, f"sha256:{file['sha256']}", name, folder, downloader=downloader))
    except OSError as error:
        # The error's own text is left out, since a mirror's address may hold a password.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
        raise InputError(
            f"Cannot download {file['from']} into {folder} ({cause}). Check the network and the folder, "
            f"or set CDA_DATA_MIRROR to a server with the paths of {PUBLIC_HOST}."
        ) from None
    except ValueError as error:
        raise InputError(
            f"The download of {file['from']} does not have its pinned checksum, and was discarded. "
            "Try again, or check the proxy or CDA_DATA_MIRROR."
        ) from error
