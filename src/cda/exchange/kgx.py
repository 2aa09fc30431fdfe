"""KGX: nodes.tsv and edges.tsv, in the terms of the Biolink Model."""

from collections.abc import Iterator, Mapping
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd

from cda import schema
from cda.exchange.curies import curies, piped, references, unquoted_tsv
from cda.exchange.outgoing import LABELS, Outgoing
from cda.files import whole_files
from cda.schema import HUMAN, Kind, Relation, prediction_type

# Biolink has no class for circular RNAs.
_CATEGORIES = {
    Kind.CIRCRNA: "NoncodingRNAProduct",
    Kind.MIRNA: "MicroRNA",
    Kind.DISEASE: "Disease",
    Kind.GENE: "Gene",
}
_PREDICATES = {
    schema.ASSOCIATED: "associated_with",
    schema.NOT_ASSOCIATED: "associated_with",
    schema.BINDS: "physically_interacts_with",
    schema.SPONGES: "physically_interacts_with",
    schema.MIRNA_IN_DISEASE: "associated_with",
    schema.GENE_IN_DISEASE: "associated_with",
    schema.SHARES_GENES: "similar_to",
    schema.TARGETS: "regulates",
    schema.HOST_GENE: "transcribed_from",
    schema.SUBCLASS: "subclass_of",
}
_TAXA = {HUMAN: "NCBITaxon:9606", "mouse": "NCBITaxon:10090", "rat": "NCBITaxon:10116"}
_NODE_COLUMNS = ["id", "category", "name", "synonym", "xref", "taxon", "provided_by", "cda_id"]
_NODE_COLUMNS += ["species", "host_gene", "position", "strand", "length", *LABELS]
_EDGE_COLUMNS = ["id", "subject", "predicate", "object", "category", "negated", "knowledge_level"]
_EDGE_COLUMNS += [
    "agent_type",
    "primary_knowledge_source",
    "publications",
    "cda_type",
    "sources",
    "direction",
]
_EDGE_COLUMNS += ["jaccard", "run", "score", "rank_in_disease", "rank_in_circrna", "known", "stale", *LABELS]
_US = "infores:cda"


def write_kgx(graph: Outgoing, folder: Path) -> None:
    ids = {kind: curies(kind, entities) for kind, entities in graph.entities.items()}
    with whole_files(folder, "nodes.tsv", "edges.tsv") as (nodes, edges):
        _write(nodes, _NODE_COLUMNS, (_nodes(kind, graph.entities[kind], ids[kind]) for kind in Kind))
        _write(edges, _EDGE_COLUMNS, _edges(graph, ids))


def _write(path: Path, columns: list[str], frames: Iterator[pd.DataFrame]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(columns) + "\n")
        for frame in frames:
            # KGX reads any text as true, even "False".
            flags = {name: np.where(frame[name], "True", "") for name in frame.select_dtypes(bool)}
            file.write(unquoted_tsv(frame.assign(**flags).reindex(columns=columns), header=False))


def _nodes(kind: Kind, entities: pd.DataFrame, ids: Mapping[str, str]) -> pd.DataFrame:
    nodes = entities.assign(
        id=entities["id"].map(ids),
        cda_id=entities["id"],
        category=f"biolink:{_CATEGORIES[kind]}",
        synonym=piped(entities["aliases"]),
        provided_by=_US,
    )
    if "xrefs" in nodes:
        nodes["xref"] = piped(nodes["xrefs"].map(references))
    if "species" in nodes:
        nodes["taxon"] = nodes["species"].map(_TAXA)
    return nodes.astype({"length": "Int64"}) if "length" in nodes else nodes


def _edges(graph: Outgoing, ids: Mapping[Kind, Mapping[str, str]]) -> Iterator[pd.DataFrame]:
    def joined(pairs: pd.DataFrame, relation: Relation, type_: str) -> pd.DataFrame:
        starts = [ids[relation.start][each] for each in pairs["start"].tolist()]
        ends = [ids[relation.end][each] for each in pairs["end"].tolist()]
        keys = (f"{start} {type_} {end}".encode() for start, end in zip(starts, ends, strict=True))
        return pairs.assign(
            id=[f"cda.edge:{blake2b(key, digest_size=12).hexdigest()}" for key in keys],
            subject=starts,
            predicate=f"biolink:{_PREDICATES[relation]}",
            object=ends,
            category="biolink:Association",
            primary_knowledge_source=_US,
            cda_type=type_,
        )

    # First, since KGX's in-memory graph merges a pair's edges and lets the later row win.
    for each in graph.predictions:
        yield joined(each.pairs, schema.ASSOCIATED, prediction_type(each.model)).assign(
            knowledge_level="prediction", agent_type="computational_model"
        )
    for relation, pairs in graph.edges.items():
        level, agent = _standing(pairs)
        yield joined(pairs, relation, relation.type).assign(
            negated=relation is schema.NOT_ASSOCIATED,
            knowledge_level=level,
            agent_type=agent,
            publications=piped(pairs["pmids"], "PMID:"),
            sources=piped(pairs["sources"]),
        )


def _standing(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The knowledge level and the agent type. A row does not say whether a person or a program made it."""
    computed = pairs["jaccard"].notna() if "jaccard" in pairs else False
    predicted = ~pairs["validated"].astype(bool) if "validated" in pairs else False
    cases = [np.broadcast_to(each, len(pairs)) for each in (computed, predicted)]
    return (
        np.select(cases, ["statistical_association", "prediction"], "knowledge_assertion"),
        np.select(cases, ["data_analysis_pipeline", "computational_model"], "not_provided"),
    )
