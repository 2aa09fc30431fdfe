"""What reference tables say of a circRNA, whether or not anyone has studied it.

Only catalogued circRNAs count towards a gene's values or a typical value, since other IDs come from evidence.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.ranker.table import NO_GENE, Ints, Parts, fingerprints

if TYPE_CHECKING:
    from cda.graph import Reference

_MOST_SAMPLES = 50  # that get a weight of their own
_ARRAY_WORTH = 3  # samples, in ranking a gene's isoforms
_SHORT = 300  # bases
_FARTHEST = 200_000  # bases to a splice site that may still be the same gene's
_LARGEST = 60_000  # that half precision holds


def reference_traits(reference: "Reference", circrnas: pd.Index, host: Ints, gene_count: int) -> Parts:
    """Feature parts, with NAME/spare for `spare_ids`: the circRNAs that only a measurement names."""
    measured = [reference.seen_in.index, *(each.index for each in reference.expression.values())]
    spare = reference.on_array.append([each.astype("str") for each in measured]).unique()
    spare = spare[circrnas.get_indexer(spare) < 0]
    own = _measurements(reference, circrnas.append(spare))
    parts: Parts = {"spare_ids": fingerprints(spare.tolist())}
    parts |= {f"{name}/spare": values[len(circrnas) :] for name, values in own.items()}
    own = {name: values[: len(circrnas)] for name, values in own.items()}
    if len(reference.catalogue):
        catalogue = reference.catalogue.reindex(circrnas)
        listed = reference.catalogue.index.get_indexer(circrnas) >= 0
        lengths = catalogue["length"].where(catalogue["length"] > 0).to_numpy(dtype=float)
        typical = np.nanmedian(lengths) if (lengths > 0).any() else _SHORT
        own |= _length_traits(np.nan_to_num(lengths, nan=typical)) | _flanks(catalogue)
        parts["typical_length"] = np.array(typical)
        seen = own.get("samples", 0.0) + _ARRAY_WORTH * own.get("on_array", 0.0) + np.zeros(len(host))
        parts |= _isoform_ranks(seen, np.where(listed, host, NO_GENE), gene_count)
    return parts | {f"{name}/circrna": values for name, values in own.items()}


def described_traits(described: pd.DataFrame, arrays: Mapping[str, NDArray[Any]]) -> Parts:
    """The own values of circRNAs that the table lacks. Any that is not given here is 0."""
    places = pd.Index(arrays["spare_ids"]).get_indexer(fingerprints(described.index.tolist()))
    traits = {
        key.removesuffix("/spare"): np.append(values, 0)[places]
        for key, values in arrays.items()
        if key.endswith("/spare")
    }
    if "typical_length" in arrays:
        span = np.abs((described["end"] - described["start"]).fillna(0).to_numpy(dtype=float))
        traits |= _length_traits(np.minimum(np.where(span > 0, span, np.inf), arrays["typical_length"]))
    return traits


def _measurements(reference: "Reference", circrnas: pd.Index) -> Parts:
    found: Parts = {}
    if len(reference.on_array):
        found["on_array"] = reference.on_array.unique().get_indexer(circrnas) >= 0
    if reference.seen_in.size:
        seen = reference.seen_in.reindex(circrnas, fill_value=False).to_numpy(dtype=bool)
        found["samples"] = seen.sum(axis=1).astype(np.float16)
        for sample in np.argsort(-reference.seen_in.sum().to_numpy(), kind="stable")[:_MOST_SAMPLES]:
            found[f"samples:{sample}"] = seen[:, sample].copy()
    total, weight = np.zeros((2, len(circrnas)))
    for matrix in reference.expression.values():
        # Percentiles, as matrices differ in units. A short one is a selection, so it counts for less.
        level = matrix.mean(axis=1).dropna().groupby(level=0).max().rank(pct=True)
        total += len(level) * level.reindex(circrnas, fill_value=0).to_numpy()
        weight += len(level) * (level.index.get_indexer(circrnas) >= 0)
    if weight.any():
        level = total / np.maximum(weight, 1)
        found["expression"] = level.astype(np.float16)
        found["expression:high"] = (level**6).astype(np.float16)
        found["expression:measured"] = weight > 0
    return found


def _length_traits(lengths: NDArray[np.floating]) -> Parts:
    return {
        "length": np.minimum(lengths, _LARGEST).astype(np.float16),
        "length:short": np.maximum(_SHORT / np.maximum(lengths, 20) - 1, 0).astype(np.float16),
    }


def _flanks(catalogue: pd.DataFrame) -> Parts:
    """The distances to the nearest catalogued splice sites outside, which stand for the flanking introns."""
    strand = pd.factorize(catalogue["chrom"] + catalogue["strand"])[0].astype(np.int64) << 32
    starts, ends = (strand + catalogue[key].fillna(0).to_numpy(dtype=np.int64) for key in ("start", "end"))
    listed = ends > starts
    if not listed.any():
        return {}
    before, after = np.unique(ends[listed]), np.unique(starts[listed])
    left = starts - before[np.maximum(np.searchsorted(before, starts) - 1, 0)]
    right = after[np.minimum(np.searchsorted(after, ends, "right"), len(after) - 1)] - ends
    left, right = (np.where(listed & (gap > 0) & (gap < _FARTHEST), gap / 1000, 0) for gap in (left, right))
    plus = (catalogue["strand"] == "+").to_numpy()
    up, down = np.where(plus, left, right), np.where(plus, right, left)
    return {
        "flanks": up.astype(np.float16),
        "flanks:down": down.astype(np.float16),
        "flanks:first": listed & (up == 0),
        "flanks:last": listed & (down == 0),
    }


def _isoform_ranks(seen: NDArray[np.floating], host: Ints, gene_count: int) -> Parts:
    """An uncatalogued circRNA comes after its gene's isoforms; one with no gene has a typical rank."""
    hosted = host != NO_GENE
    ahead = pd.Series(seen).groupby(host).rank(ascending=False).to_numpy() - 1
    last = np.bincount(host, minlength=gene_count).astype(np.float32)
    last[NO_GENE] = np.median(ahead[hosted]) if hosted.any() else 0
    own = np.where(hosted, ahead - last[host], 0).astype(np.float32)
    return {"isoforms_ahead/gene": last, "isoforms_ahead/circrna": own}
