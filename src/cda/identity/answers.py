"""Answers worked out once, when the evidence changes, so that a quick command need not resolve every row."""

import pandas as pd

from cda.columns import among, values
from cda.identity.identity import Identity
from cda.schema import ASSOCIATED, HUMAN, NOT_ASSOCIATED, SUBCLASS, Kind
from cda.tables import DerivedGraph


def answers(identity: Identity, graph: DerivedGraph) -> dict[str, pd.DataFrame]:
    sequences = [
        (kind.value, *each)
        for kind in (Kind.CIRCRNA, Kind.MIRNA)
        for each in identity.sequences(kind).items()
    ]
    return {
        "names": pd.concat(_usual_names(identity, graph, kind) for kind in (Kind.CIRCRNA, Kind.DISEASE)),
        "sequences": pd.DataFrame(sequences, columns=["kind", "id", "sequence"], dtype="str"),
        "findings": _findings(graph),
        "subclasses": graph.edges[SUBCLASS][["start", "end"]],
        "citations": graph.citations,
    }


def _usual_names(identity: Identity, graph: DerivedGraph, kind: Kind) -> pd.DataFrame:
    """What `resolve` says of the names that users most often type."""
    nodes = graph.entities[kind]
    nodes = nodes[among(nodes["id"], graph.edges[ASSOCIATED]["start" if kind is Kind.CIRCRNA else "end"])]
    typed = {*values(nodes["name"]), *values(nodes["id"])}
    if kind is Kind.DISEASE:
        typed |= {alias for aliases in nodes["aliases"] for alias in aliases}
        typed |= {name.lower() for name in typed}
    else:  # a position's meaning depends on the build that comes with it
        typed = {name for name in typed if ":" not in name}
    found = identity.resolve(kind, sorted(typed))
    return found[found["id"] != ""].assign(kind=kind.value)


def _findings(graph: DerivedGraph) -> pd.DataFrame:
    """One row for each human pair that is associated, or was tested and is not."""
    nodes, diseases = graph.entities[Kind.CIRCRNA], graph.entities[Kind.DISEASE]
    nodes = nodes[nodes["species"] == HUMAN]
    hosts = nodes["host_gene"].astype("str").fillna("")
    by_gene = [bool(host) and f"circ{host}" in own for host, own in zip(hosts, nodes["aliases"], strict=True)]
    circrnas = pd.DataFrame({"circrna": nodes["id"], "circrna_name": nodes["name"], "host_gene": hosts})
    pairs = pd.concat(
        graph.edges[each].assign(negative=each is NOT_ASSOCIATED) for each in (ASSOCIATED, NOT_ASSOCIATED)
    ).rename(columns={"start": "circrna", "end": "disease"})
    pairs["direction"] = pairs["direction"].astype("str").fillna("")
    return (
        pairs[["circrna", "disease", "negative", "pmids", "direction", "unpublished"]]
        .merge(circrnas.assign(called_by_gene=pd.array(by_gene, dtype=bool)))
        .merge(pd.DataFrame({"disease": diseases["id"], "disease_name": diseases["name"]}))
        .sort_values(["circrna", "disease", "negative"])
    )
