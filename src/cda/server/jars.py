"""Download a release's jars into the user's cache, trusting only the checksums that ship with cda."""

import hashlib
import os
import shutil
import tempfile
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

from cda.errors import ServerError
from cda.files import cache_folder
from cda.progress import log, task
from cda.server.files import exclusive
from cda.server.release import Release

_THREADS = 8
_ATTEMPTS = 3
_SILENCE_SECONDS = 30


class Jar(NamedTuple):
    coordinates: str  # group:artifact:version[:classifier]
    sha256: str

    @property
    def filename(self) -> str:
        return self.coordinates.replace(":", "_") + ".jar"

    def is_at(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def install(release: Release) -> Path:
    """The folder that holds the release's jars, after fetching any that are missing or damaged."""
    listing = release.lock_file.read_text(encoding="ascii")
    jars = [Jar(*line.split()) for line in listing.splitlines()]
    # The whole folder is the class path, so another list of jars gets another folder.
    name = f"neo4j-{release.version}-{hashlib.sha256(listing.encode()).hexdigest()[:8]}"
    folder = cache_folder() / name

    if missing := _missing(jars, folder):
        folder.mkdir(parents=True, exist_ok=True)
        with exclusive(folder / "lock", "Waiting for another cda command to download Neo4j."):
            if missing := _missing(missing, folder):
                log.info("Downloading Neo4j Community %s (GPL) to %s.", release.version, folder)
                _download_all(missing, folder)
    return folder


def _missing(jars: list[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not jar.is_at(folder / jar.filename)]


def _download_all(jars: list[Jar], folder: Path) -> None:
    staging = folder / "staging"
    staging.mkdir(exist_ok=True)
    try:
        # Unlike an executor's, this pool's threads do not hold up Ctrl-C while a download stalls.
        with task("Downloading Neo4j", total=len(jars)) as advance, ThreadPool(_THREADS) as pool:
            for _ in pool.imap_unordered(lambda jar: _download(jar, staging, folder), jars):
                advance()
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _download(jar: Jar, staging: Path, folder: Path) -> None:
    import requests

    mirror = os.environ.get("CDA_MAVEN_MIRROR", "").strip().rstrip("/")
    # Causes are put in our own words: the libraries' quote the mirror's address, password and all.
    for _ in range(_ATTEMPTS):
        try:
            # jgo trusts any file that it finds, even half of one, so each attempt gets an empty folder.
            fetched = _fetch(jar, mirror, Path(tempfile.mkdtemp(dir=staging)))
        except requests.exceptions.SSLError:
            cause = "its TLS certificate is not trusted (REQUESTS_CA_BUNDLE can name your site's authority)"
        except requests.RequestException as error:
            cause = f"the connection failed ({type(error).__name__})"
        except RuntimeError:
            cause = "it does not have that file, or refused it"
        else:
            if jar.is_at(fetched):
                fetched.replace(folder / jar.filename)
                return
            cause = "what it sent has the wrong checksum"
    source = "the mirror in CDA_MAVEN_MIRROR" if mirror else "Maven Central"
    raise ServerError(
        f"Could not download Neo4j's {jar.coordinates} from {source}: {cause}. Run the command again to "
        "resume. Behind a firewall, set HTTPS_PROXY or CDA_MAVEN_MIRROR; or set NEO4J_URI to use a server "
        "of your own."
    )


def _fetch(jar: Jar, mirror: str, into: Path) -> Path:
    from jgo.maven import MavenContext

    maven = MavenContext(
        repo_cache=into, remote_repos={"mirror": mirror} if mirror else None, timeout=_SILENCE_SECONDS
    )
    group, artifact, version, *classifier = jar.coordinates.split(":")
    return maven.project(group, artifact).at_version(version).artifact(*classifier).resolve()
