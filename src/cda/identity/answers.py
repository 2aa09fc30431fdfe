"""Answers worked out once, when the evidence changes, so that a quick command need not resolve every row."""

import pandas as pd

from cda.identity.identity import Identity
from cda.schema import ASSOCIATED, Kind
from cda.tables import DerivedGraph


def answers(identity: Identity, graph: DerivedGraph) -> dict[str, pd.DataFrame]:
    """`names`: what `resolve` says of the names that users most often type. `sequences`: all, by ID."""
    names = []
    for kind, side in (Kind.CIRCRNA, "start"), (Kind.DISEASE, "end"):
        nodes = graph.entities[kind]
        nodes = nodes[pd.Index(graph.edges[ASSOCIATED][side].unique()).get_indexer(nodes["id"]) >= 0]
        typed = {*nodes["name"].tolist(), *nodes["id"].tolist()}
        if kind is Kind.DISEASE:
            typed |= {alias for aliases in nodes["aliases"] for alias in aliases}
            typed |= {name.lower() for name in typed}
        # A position's meaning depends on the build that comes with it.
        typed = {name for name in typed if kind is Kind.DISEASE or ":" not in name}
        found = identity.resolve(kind, sorted(typed))
        names.append(found[found["id"] != ""].assign(kind=kind.value))
    sequences = [
        (kind.value, *each)
        for kind in (Kind.CIRCRNA, Kind.MIRNA)
        for each in identity.sequences(kind).items()
    ]
    return {
        "names": pd.concat(names),
        "sequences": pd.DataFrame(sequences, columns=["kind", "id", "sequence"], dtype="str"),
    }
