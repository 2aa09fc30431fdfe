"""Write the list of jars for one Neo4j release, with their SHA-256. For maintainers: it needs Maven.

python scripts/lock_jars.py 5.26.30 src/cda/server --browser 5.24.0
python scripts/lock_jars.py 2026.08.1 tests
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>cda</groupId><artifactId>lock</artifactId><version>0</version>
  <dependencies>{}</dependencies>
</project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
# group:artifact:jar[:classifier]:version:scope:path, and on newer Java " -- module NAME"
LISTED = re.compile(r"^\s*([^:\s]+:[^:]+):jar(:[^:]+)?:([^:]+):(?:compile|runtime):(.+?\.jar)", re.MULTILINE)


def resolve(roots: list[tuple[str, str, str]]) -> dict[str, Path]:
    """Each run-time jar's `group:artifact:version[:classifier]`, and where Maven put it."""
    with tempfile.TemporaryDirectory() as folder:
        pom, listing = Path(folder, "pom.xml"), Path(folder, "list.txt")
        pom.write_text(POM.format("".join(DEPENDENCY.format(*root) for root in roots)))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", f"-DoutputFile={listing}"]
        maven = ["mvn", "--batch-mode", "--quiet", "--strict-checksums", "--file", str(pom)]
        subprocess.run([*maven, "dependency:list", *options], check=True)
        found = LISTED.findall(listing.read_text())
    return {f"{name}:{version}{classifier}": Path(path) for name, classifier, version, path in found}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("version", help="the Neo4j release")
    parser.add_argument("folder", type=Path, help="where to write neo4j-VERSION.lock")
    parser.add_argument("--browser", metavar="VERSION", help="add this release of Neo4j Browser")
    arguments = parser.parse_args()

    roots = [("org.neo4j", "neo4j", arguments.version)]
    if arguments.browser:
        roots.append(("org.neo4j.client", "neo4j-browser", arguments.browser))
    lines = [
        f"{coordinates} {hashlib.sha256(path.read_bytes()).hexdigest()}\n"
        for coordinates, path in sorted(resolve(roots).items())
    ]
    (arguments.folder / f"neo4j-{arguments.version}.lock").write_text("".join(lines))


if __name__ == "__main__":
    main()
