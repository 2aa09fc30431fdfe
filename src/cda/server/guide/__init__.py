"""What cda adds to Neo4j Browser: a style sheet, and a guide with ready queries."""

import os
import re
import shutil
import zipfile
from hashlib import sha256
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


def class_path(jars: Path) -> list[Path]:
    """The jars, after a copy of Browser's that also holds our two files.

    Neo4j serves only the first `browser` folder on its class path, and Browser may call no other server.
    The copy is in the cache and not the home, since Neo4j served nothing from a home with an unusual name.
    """
    import jinja2

    original = next(jars.glob("*neo4j-browser*.jar"), None)
    if original is None:
        return [jars / "*"]
    guide = jinja2.Template(_read(GUIDE), autoescape=True).render(queries=ready_queries())
    ours = {STYLE: _read(STYLE), GUIDE: guide}
    copy = jars.parent / f"browser-{sha256(repr((original.name, ours)).encode()).hexdigest()[:12]}.jar"
    if not zipfile.is_zipfile(copy):
        draft = shutil.copyfile(original, copy.with_suffix(f".{os.getpid()}.draft"))
        with zipfile.ZipFile(draft, "a") as jar:
            for name, text in ours.items():
                jar.writestr(f"{FOLDER}/{name}", text)
        draft.replace(copy)
    return [copy, jars / "*"]
