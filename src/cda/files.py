"""Files that are written whole or not at all, and the folder for what is downloaded."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cda.errors import InputError


def cache_folder() -> Path:
    import platformdirs

    named = os.environ.get("CDA_CACHE") or platformdirs.user_cache_dir("cda", appauthor=False)
    return Path(named).expanduser().resolve()


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a draft, which takes the file's place if the block ends without an error."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file. Choose another name.")
    target = path.resolve()
    draft = target.with_name(f".cda-{secrets.token_hex(6)}.draft")
    try:
        draft.touch(mode, exist_ok=False)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Choose a folder that you can write to, on a "
            "disk with free space."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with whole_file(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


@contextmanager
def whole_files(folder: Path, *names: str) -> Iterator[list[Path]]:
    """The same for several, in a folder that is made if need be. None is replaced until all are written."""
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        with ExitStack() as drafts:
            yield [drafts.enter_context(whole_file(folder / name)) for name in names]
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
