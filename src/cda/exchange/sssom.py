"""SSSOM: each spelling in the evidence with the entity that it names, and each entity's cross-references."""

from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from uuid import UUID

import pandas as pd

from cda.exchange.curies import ADDRESSES, curies, local, references, unquoted_tsv
from cda.files import write_text
from cda.identity.mentions import ALIAS, AMBIGUOUS
from cda.schema import Kind

_COLUMNS = ["subject_id", "subject_label", "predicate_id", "object_id", "object_label"]
_COLUMNS += ["mapping_justification", "comment"]
_VOCABULARIES = {
    "oboInOwl": "http://www.geneontology.org/formats/oboInOwl#",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}


def write_sssom(entities: Mapping[Kind, pd.DataFrame], spellings: pd.DataFrame, path: Path) -> int:
    """`spellings` are those of `Identity.mappings`, with `unpublished`. Returns the number of mappings."""
    ids = {kind.value: curies(kind, nodes) for kind, nodes in entities.items()}
    rows = [
        (
            local("name", f"{each.kind}.{each.written}"),
            each.written,
            "skos:exactMatch",
            ids[each.kind][each.id],
            each.name,
            _justification(each.matched_by),
            "unpublished; " * each.unpublished + each.matched_by,
        )
        for each in spellings.itertuples()
    ]
    # Ontologies also list subtypes among their cross-references, so these claim no equivalence.
    rows += [
        (own, node["name"], "oboInOwl:hasDbXref", xref, "", "semapv:UnspecifiedMatching", comment)
        for kind, nodes in entities.items()
        for node in nodes.to_dict("records")
        for own, comment in [(ids[kind][node["id"]], "unpublished" * node.get("unpublished", False))]
        for xref in references(node.get("xrefs"))
        if xref != own
    ]
    table = unquoted_tsv(pd.DataFrame(sorted(rows), columns=_COLUMNS))
    metadata = [
        "curie_map:",
        *(f'  {prefix}: "{address}"' for prefix, address in sorted((ADDRESSES | _VOCABULARIES).items())),
        f"mapping_set_id: {UUID(bytes=sha256(table.encode()).digest()[:16], version=4).urn}",
        "license: https://w3id.org/sssom/license/unspecified",
        "mapping_tool: cda",
        f'mapping_tool_version: "{version("cda")}"',
    ]
    write_text(path, "".join(f"#{line}\n" for line in metadata) + table)
    return len(rows)


def _justification(matched_by: str) -> str:
    if matched_by == ALIAS:
        return "semapv:ManualMappingCuration"
    if not matched_by.startswith(AMBIGUOUS) and any(
        word in matched_by for word in ("cross-reference", "position", "row", "entry", "only")
    ):
        return "semapv:CompositeMatching"
    return "semapv:LexicalMatching"
