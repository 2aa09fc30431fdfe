"""The driver's values, as plain Python ones."""

from typing import Any

from neo4j import EagerResult
from neo4j.graph import Node, Path, Relationship

from cda.cypher.sync import DIGEST


def plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Node):
        return {"labels": sorted(value.labels), **_properties(value)}
    if isinstance(value, Relationship):
        return {"type": value.type, **_properties(value)}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return [plain(value.start_node), *(plain(each) for step in steps for each in step)]
    if isinstance(value, dict):
        return _properties(value)
    if isinstance(value, bytes):
        return f"<{len(value):,} bytes>"
    if hasattr(value, "iso_format"):
        return value.iso_format()
    return [plain(each) for each in value] if isinstance(value, list | tuple) else str(value)


def _properties(holder: Node | Relationship | dict[str, Any]) -> dict[str, Any]:
    return {key: plain(value) for key, value in holder.items() if key != DIGEST}


def describe_updates(result: EagerResult) -> str:
    counts = vars(result.summary.counters).items()
    done = [
        f"{count} {name.replace('_', ' ')}" for name, count in counts if count and not name.startswith("_")
    ]
    return ", ".join(done) or "no change"
