"""Named statements from the `.cypher` files."""

import re
from functools import cache
from importlib.resources import files
from string import Template


class _Statement(Template):
    delimiter = "%"  # `$` is Cypher's own


@cache
def _statements(file: str) -> dict[str, _Statement]:
    text = files("cda.cypher").joinpath("queries", f"{file}.cypher").read_text(encoding="utf-8")
    parts = re.split(r"^// name: (\w+)\n", text, flags=re.MULTILINE)[1:]
    return {name: _Statement(body) for name, body in zip(parts[::2], parts[1::2], strict=True)}


def statement(name: str, /, **identifiers: str | list[str]) -> str:
    """The statement `file.name`, with its `%label`s and `%type`s filled in.

    Neo4j 5.26 uses no index for a label given as a parameter, so these go into the text, quoted. A list of
    names becomes a map of row `i`, from parameters of those names that each hold a column.
    """
    file, key = name.split(".")
    return _statements(file)[key].substitute(
        {slot: quoted(each) if isinstance(each, str) else _row(each) for slot, each in identifiers.items()}
    )


def _row(names: list[str]) -> str:
    return "{" + ", ".join(f"{name}: ${name}[i]" for name in map(quoted, names)) + "}"


def quoted(identifier: str) -> str:
    # Cypher expands \uXXXX before it parses, so a backslash could spell the closing backtick.
    return "`" + identifier.replace("\\u0060", "`").replace("`", "``").replace("\\", "\\u005C") + "`"
