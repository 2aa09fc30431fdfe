"""What the protocols that regenerate a paper share."""

from collections.abc import Sequence

from cda.errors import InputError
from cda.evaluate.trial import Row
from cda.graph import Snapshot


def chosen_parts(protocol: str, given: str, parts: Sequence[str]) -> list[str]:
    words = set(given.replace(",", " ").split())
    if not words or not words <= {*parts, "all"}:
        raise InputError(f"{protocol}.parts must be 'all' or some of {','.join(parts)}, not '{given}'.")
    return [part for part in parts if words & {part, "all"}]


def size_rows(snapshot: Snapshot, published: tuple[int, int, int]) -> list[Row]:
    """Our data set beside the paper's, since the published figures compare only as far as these do."""
    pairs = snapshot.associations()
    sizes = zip(("pairs", "circrnas", "diseases"), (pairs.nnz, *pairs.shape), published, strict=True)
    return [data_row(*size) for size in sizes]


def data_row(what: str, ours: int, published: int | None, note: str = "") -> Row:
    return {"model": "data set", "metric": what, "value": ours, "published": published, "note": note}
