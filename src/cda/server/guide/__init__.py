"""What cda adds to Neo4j Browser: a style sheet, and a guide with ready queries."""

import re
import zipfile
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from cda.files import write_text
from cda.server.files import exclusive

FOLDER = "browser/cda"  # among Browser's files, and so in its address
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


def class_path(jars: Path) -> list[Path]:
    """The jars, after a folder with Browser's files and our two.

    Neo4j serves only the first `browser` folder on its class path, and Browser may call no other server.
    From a jar whose path is not ASCII, it would serve nothing.
    """
    import jinja2

    original = next(jars.glob("*neo4j-browser*.jar"), None)
    if original is None:
        return [jars / "*"]
    guide = jinja2.Template(_read(GUIDE), autoescape=True).render(queries=ready_queries())
    ours = {STYLE: _read(STYLE), GUIDE: guide}
    copy = jars.parent / f"browser-{sha256(repr((original.name, ours)).encode()).hexdigest()[:12]}"
    with exclusive(jars / "lock", "Waiting for another cda command to unpack Neo4j Browser."):
        if not (copy / FOLDER / GUIDE).exists():
            with zipfile.ZipFile(original) as jar:
                jar.extractall(copy, [name for name in jar.namelist() if name.startswith("browser/")])
            (copy / FOLDER).mkdir(exist_ok=True)
            for name, text in ours.items():  # the guide comes last, so it shows that the rest is whole
                write_text(copy / FOLDER / name, text)
    return [copy, jars / "*"]
