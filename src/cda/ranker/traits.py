"""What reference tables say of a circRNA, whether or not anyone has studied it."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.ranker.table import NO_GENE, Arrays, Ints

if TYPE_CHECKING:
    from cda.graph import Reference


def reference_traits(
    reference: "Reference", circrnas: pd.Index, host: Ints, gene_count: int
) -> dict[str, NDArray[Any]]:
    """Feature parts. Only catalogued circRNAs count towards a gene's, since other IDs come from evidence."""
    own: dict[str, Any] = {}
    of_gene: dict[str, Any] = {}
    typical = {}
    listed = reference.catalogue.index.get_indexer(circrnas) >= 0
    hosted = listed & (host != NO_GENE)
    own["on_array"] = reference.on_array.unique().get_indexer(circrnas) >= 0
    seen = reference.seen_in.reindex(circrnas, fill_value=False)
    own["samples"] = seen.sum(axis=1).to_numpy()
    for number, sample in enumerate(seen):
        own[f"seen{number}"] = seen[sample].to_numpy()
    if listed.any():
        catalogue = reference.catalogue.reindex(circrnas)
        for name, values in ("span", catalogue["end"] - catalogue["start"]), ("length", catalogue["length"]):
            values = values.where(values > 0) / 1000
            typical[name] = values.median() if values.notna().any() else 0
            own[name] = values.fillna(typical[name]).clip(upper=1000).to_numpy()
        of_gene["isoforms"] = np.bincount(host[hosted], minlength=gene_count)
    parts = {f"{name}/circrna": values.astype(np.float16) for name, values in own.items()}
    parts |= {f"{name}/gene": values.astype(np.float32) for name, values in of_gene.items()}
    return parts | {f"typical_{name}": np.array(value) for name, value in typical.items()}


def described_traits(described: pd.DataFrame, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """For circRNAs outside the catalogue. Any value that is not given here is 0."""
    if "typical_span" not in arrays:
        return {}
    span = (described["end"] - described["start"]).fillna(0).to_numpy(dtype=float) / 1000
    span = np.where(span > 0, np.minimum(span, 1000), arrays["typical_span"])
    return {"span": span, "length": np.minimum(span, arrays["typical_length"])}
