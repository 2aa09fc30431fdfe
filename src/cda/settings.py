"""`--set OWNER.KEY=VALUE`. A model's or protocol's settings are the fields of a frozen dataclass."""

import math
from collections.abc import Collection, Mapping
from dataclasses import field, fields, replace
from typing import Any, TypeVar

from cda.errors import InputError

Configurable = TypeVar("Configurable")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def setting(
    default: Any, low: float = -math.inf, high: float = math.inf, choices: Collection[str] = ()
) -> Any:
    """A dataclass field whose type is its default's, with inclusive bounds or with choices."""
    return field(default=default, metadata={"low": low, "high": high, "choices": tuple(choices)})


def by_owner(settings: Mapping[str, Any] | None, owners: Collection[str]) -> dict[str, dict[str, Any]]:
    """Group `owner.key` settings. One that would change nothing in this command is an error."""
    grouped: dict[str, dict[str, Any]] = {owner: {} for owner in owners}
    for name, value in (settings or {}).items():
        owner, _, key = name.strip().lower().partition(".")
        if owner not in grouped or not key:
            starts = ", ".join(f"'{each}.'" for each in owners)
            raise InputError(
                f"The setting '{name}' does not apply here. Start its name with one of {starts}."
            )
        grouped[owner][key.replace("-", "_")] = value
    return grouped


def configure(defaults: Configurable, owner: str, values: Mapping[str, Any]) -> Configurable:
    """A copy of the dataclass instance with these values, each converted and checked."""
    declared = {each.name: each for each in fields(defaults)}  # type: ignore[arg-type]
    changes = {}
    for key, value in values.items():
        if key not in declared:
            known = f"Its settings are: {', '.join(declared)}." if declared else "It has no settings."
            raise InputError(f"{owner} has no setting '{key}'. {known}")
        changes[key] = _checked(f"{owner}.{key}", value, type(declared[key].default), declared[key].metadata)
    return replace(defaults, **changes)  # type: ignore[type-var]


def _checked(name: str, given: Any, kind: type, limits: Mapping[Any, Any]) -> Any:
    text = str(given).strip().lower()
    try:
        value = _TRUTH[text] if kind is bool else kind(text)
    except (KeyError, ValueError):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise InputError(f"{name} must be {wanted}, not '{given}'.") from None
    if limits.get("choices") and value not in limits["choices"]:
        raise InputError(f"{name} must be one of {', '.join(limits['choices'])}, not '{given}'.")
    low, high = limits.get("low", -math.inf), limits.get("high", math.inf)
    if kind in (int, float) and not (low <= value <= high and abs(value) != math.inf):
        raise InputError(f"{name} must be a finite number from {low} to {high}, not '{given}'.")
    return value
