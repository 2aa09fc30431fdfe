"""The `parts` setting of the protocols that regenerate a paper."""

from collections.abc import Sequence

from cda.errors import InputError


def chosen_parts(protocol: str, given: str, parts: Sequence[str]) -> list[str]:
    words = set(given.replace(",", " ").split())
    if not words or not words <= {*parts, "all"}:
        raise InputError(f"{protocol}.parts must be 'all' or some of {','.join(parts)}, not '{given}'.")
    return [part for part in parts if words & {part, "all"}]
