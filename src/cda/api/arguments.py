"""Checks on what callers pass, made before any work starts."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from cda.errors import InputError
from cda.models import model_name

FilePath = str | os.PathLike[str]
DEVICES = ("cpu", "cuda")


def listed(given: Any) -> list[Any]:
    """One name or path stands for a list of one."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def model_names(models: str | Iterable[str] | None) -> list[str]:
    return list(dict.fromkeys(model_name(name) for each in listed(models) for name in each.split(",")))


def choice(option: str, given: str, choices: Collection[str]) -> str:
    if (value := str(given).strip().lower()) not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}, not '{given}'.")
    return value


def within(option: str, given: int, low: int, high: int = 2**31 - 1) -> int:
    if not low <= given <= high:
        raise InputError(f"{option} must be from {low} to {high:,}, not {given}.")
    return int(given)


def output_file(given: FilePath, inputs: Iterable[FilePath] = ()) -> Path:
    path = Path(given).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
    if path.exists() and any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is also an input, and would be overwritten. Choose another name.")
    return path
