"""The user's options, checked before any file is opened."""

from collections.abc import Mapping

from cda.builds import genome_build
from cda.errors import InputError
from cda.ingest.layout import Headed
from cda.ingest.layouts import ALL, LAYOUTS, own
from cda.ingest.sheet import Options
from cda.ingest.species import parse_species


def parse_options(
    layout: str | None, columns: Mapping[str, str] | None, species: str, build: str | None
) -> Options:
    layout = None if layout is None else layout.strip().lower()
    if layout is not None and layout not in LAYOUTS:
        raise InputError(f"Unknown layout '{layout}'. --as takes {', '.join(LAYOUTS)}.")
    headers = {
        role.strip().lower().replace("-", "_"): header.strip() for role, header in (columns or {}).items()
    }
    if headers:
        _check_roles(headers, layout)
    return Options(layout, headers, parse_species(species), genome_build(build))


def _check_roles(headers: Mapping[str, str], layout: str | None) -> None:
    named = [
        each for each in ALL if each.name == (layout or own.ASSOCIATIONS.name) and isinstance(each, Headed)
    ]
    if not named:
        raise InputError(f"The layout {layout} has no header, so it takes no --column.")
    roles = dict.fromkeys(role for each in named for role in each.columns)
    if unknown := [role for role in headers if role not in roles]:
        raise InputError(f"Unknown role '{unknown[0]}'. --column takes ROLE=HEADER, for {', '.join(roles)}.")
