"""The server's files, which several commands share and a killed command must not leave half done."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cda.errors import ServerError
from cda.progress import log


class Folder:
    """Where each file of one server lies. `path` is what Neo4j calls its home."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.password = path / "password"
        self.pid = path / "pid"
        self.lock = path / "lock"
        self.conf = path / "conf" / "neo4j.conf"
        self.log = path / "logs" / "console.log"
        self.data = path / "data"
        self.first_start = path / "first-start"  # there until new stores have been opened once

    def read_password(self) -> str:
        if not self.password.exists():
            raise self.password_error("is missing")
        return self.password.read_text(encoding="utf-8-sig").strip()

    def password_error(self, problem: str) -> ServerError:
        return ServerError(
            f"The private Neo4j server's password in {self.password} {problem}. Write the right one there. "
            "If it is lost, run `cda db stop`, then delete that file and the folders databases/system and "
            f"transactions/system in {self.data}: the graph is kept, and gets a new password."
        )


def write_private(path: Path, text: str) -> None:
    """Replace a file whole, readable by its owner alone. The caller holds the folder's lock."""
    draft = path.with_name(path.name + ".new")
    with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


@contextmanager
def exclusive(path: Path, note_if_waiting: str) -> Iterator[None]:
    """Hold a lock that the operating system frees if this process dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.info(note_if_waiting)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
