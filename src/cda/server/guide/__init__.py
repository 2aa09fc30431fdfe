"""What cda adds to Neo4j Browser: a style sheet, and a guide with ready queries."""

import re
import shutil
import zipfile
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

FOLDER = "browser/cda"  # in Browser's jar, and so in its address
STYLE, GUIDE = "style.grass", "guide.html"


class ReadyQuery(NamedTuple):
    title: str
    description: str
    cypher: str


def style_file() -> Path:
    return Path(str(files(__name__) / STYLE))


def _read(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")


def ready_queries() -> list[ReadyQuery]:
    found = re.findall(r"^// (.+)\n// (.+)\n((?:.+\n)+)", _read("ready.cypher"), re.MULTILINE)
    return [ReadyQuery(title, description, cypher.strip()) for title, description, cypher in found]


def extend_browser(jars: Path, copy: Path) -> None:
    """Write a copy of Browser's jar that also holds our two files, to go first on the class path.

    Neo4j serves only the first `browser` folder on its class path, and Browser may call no other server.
    """
    import jinja2

    original = next(jars.glob("*neo4j-browser*.jar"), None)
    if original is None:
        return
    shutil.copyfile(original, copy)
    with zipfile.ZipFile(copy, "a") as jar:
        jar.writestr(f"{FOLDER}/{STYLE}", _read(STYLE))
        jar.writestr(
            f"{FOLDER}/{GUIDE}",
            jinja2.Template(_read(GUIDE), autoescape=True).render(queries=ready_queries()),
        )
