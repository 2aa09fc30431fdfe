"""Which edges the rows of evidence support, and each edge's provenance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cda import schema
from cda.columns import among, lists
from cda.identity.circrnas import MIRNA_TABLE
from cda.identity.mirna_names import PREDICTED
from cda.schema import Relation

_DISGENET = "disgenet"
_ENTRIES = "circr2disease"


def cite(rows: pd.DataFrame, mentions: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """`row`, `pmid`, `ambiguous`. CircR2Disease's miRNA table takes the papers of its matching entries."""
    papers = rows.loc[rows["papers"] != "", "papers"]
    several = papers.str.contains(" ", regex=False)
    each = pd.concat([papers[~several], papers[several].str.split().explode().astype("str")])
    own = pd.DataFrame({"row": each.index, "pmid": each.astype("int64[pyarrow]").to_numpy("int64")})
    layouts = rows["layout"]
    borrows = ((layouts == MIRNA_TABLE) & (rows["papers"] == "")).to_numpy()
    named = [mentions[role][["row", "id", "written"]] for role in ("circrna", "disease")]
    pairs = named[0].merge(named[1], on="row", suffixes=("", "_disease"))
    pairs = pairs[(pairs["id"] != "") & ~rows["negative"].to_numpy()[pairs["row"]]]
    found = pairs[borrows[pairs["row"]]].merge(
        pairs.merge(own), on=["id", "id_disease"], suffixes=("", "_entry")
    )
    entry_layouts = layouts.take(found["row_entry"]).reset_index(drop=True)
    closeness = (
        8 * entry_layouts.str.startswith(_ENTRIES)
        + 4 * (found["written"] == found["written_entry"])
        + 2 * (found["written_disease"] == found["written_disease_entry"])
    )
    taken = found.loc[closeness == closeness.groupby(found["row"]).transform("max"), ["row", "pmid"]]
    taken = taken.drop_duplicates()
    taken["ambiguous"] = taken["row"].duplicated(keep=False)
    return pd.concat([own.drop_duplicates().assign(ambiguous=False), taken], ignore_index=True)


def _pairs(starts: pd.DataFrame, ends: pd.DataFrame) -> pd.DataFrame:
    return starts.rename(columns={"id": "start"}).merge(ends.rename(columns={"id": "end"}), on="row")


def supports(
    rows: pd.DataFrame, mentions: Mapping[str, pd.DataFrame], arms: pd.DataFrame
) -> dict[Relation, pd.DataFrame]:
    """`start`, `end`, `row` and, where it applies, `validated`. `arms` stand in for precursors."""
    negative = rows["negative"].to_numpy()

    def named(lines: pd.DataFrame, in_negative_rows: bool = False) -> pd.DataFrame:
        kept = (lines["id"] != "") & (negative[lines["row"]] == in_negative_rows)
        return lines.loc[kept, ["row", "id"]].drop_duplicates()

    def count(lines: pd.DataFrame) -> np.ndarray:
        return np.bincount(lines["row"], minlength=len(rows))

    circrnas, diseases, genes = (named(mentions[role]) for role in ("circrna", "disease", "gene"))
    marked = mentions["mirna"]["written"].str.contains(PREDICTED.pattern, case=False)
    mirnas = named(mentions["mirna"][~marked])
    predicted = named(pd.concat([mentions["predicted_mirna"], mentions["mirna"][marked]], ignore_index=True))
    targets = _pairs(mirnas, genes)
    # A row with several miRNAs and several genes does not say which goes with which.
    paired = (count(mirnas) == 1) | (count(genes) == 1)
    related = _pairs(diseases, named(mentions["related_disease"]))
    in_order = related["start"] <= related["end"]
    related = related.assign(
        start=related["start"].where(in_order, related["end"]),
        end=related["end"].where(in_order, related["start"]),
    )
    return {
        schema.ASSOCIATED: _pairs(circrnas, diseases),
        schema.NOT_ASSOCIATED: _pairs(named(mentions["circrna"], True), named(mentions["disease"], True)),
        schema.BINDS: _pairs(circrnas, named(mentions["protein"])),
        schema.SPONGES: _pairs(
            circrnas, pd.concat([mirnas.assign(validated=True), predicted.assign(validated=False)])
        ),
        schema.MIRNA_IN_DISEASE: _pairs(pd.concat([mirnas, named(arms)]), diseases),
        schema.GENE_IN_DISEASE: _pairs(genes, diseases),
        schema.SHARES_GENES: related[related["start"] != related["end"]],
        schema.TARGETS: pd.concat(
            [
                targets.assign(validated=paired[targets["row"]]),
                _pairs(predicted[count(circrnas)[predicted["row"]] == 0], genes).assign(validated=False),
            ]
        ),
    }


def shared_genes(rows: pd.DataFrame, found: Mapping[Relation, pd.DataFrame]) -> pd.DataFrame:
    """`start`, `end`, `jaccard`: the overlap of DisGeNET's genes, among the diseases with a circRNA row."""
    studied = pd.concat([found[relation]["end"] for relation in (schema.ASSOCIATED, schema.NOT_ASSOCIATED)])
    links = found[schema.GENE_IN_DISEASE]
    links = links[(rows["layout"] == _DISGENET).to_numpy()[links["row"]] & among(links["end"], studied)]
    codes, diseases = links["end"].factorize(sort=True)
    links = pd.DataFrame({"gene": links["start"].factorize()[0], "disease": codes}).drop_duplicates()
    both = links.merge(links, on="gene")
    shared = both[both["disease_x"] < both["disease_y"]].groupby(["disease_x", "disease_y"]).size()
    first, second = (shared.index.get_level_values(level).to_numpy("int64") for level in (0, 1))
    sizes, overlap = np.bincount(links["disease"]), shared.to_numpy()
    jaccard = overlap / (sizes[first] + sizes[second] - overlap)
    return pd.DataFrame({"start": diseases[first], "end": diseases[second], "jaccard": jaccard})


def _lists(edge: np.ndarray, items: np.ndarray, size: int, labels: pd.Index | None = None) -> Any:
    """For each edge, its distinct items in order."""
    order = np.lexsort((items, edge))
    edge, items = edge[order], items[order]
    new = np.ones(len(edge), dtype=bool)
    new[1:] = (edge[1:] != edge[:-1]) | (items[1:] != items[:-1])
    return lists(edge[new], items[new] if labels is None else labels[items[new]], size)


class Provenance:
    def __init__(self, rows: pd.DataFrame, citations: pd.DataFrame) -> None:
        self._rows, self._citations = rows, citations[["row", "pmid"]]
        self._ids = rows["id"].to_numpy()
        self._source_codes, self._sources = rows["source"].factorize(sort=True)

    def edges(
        self, relation: Relation, support: pd.DataFrame, given: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """One edge per pair. Pairs in `given` rest on a reference table, and so list no evidence."""
        every = support if given is None else pd.concat([support, given], ignore_index=True)
        (starts, start_ids), (ends, end_ids) = (every[side].factorize(sort=True) for side in ("start", "end"))
        _, first, codes = np.unique(
            starts.astype("int64") << 32 | ends, return_index=True, return_inverse=True
        )
        size, from_table = len(first), codes[len(support) :]
        needed = ~np.isin(codes[: len(support)], from_table)
        edge, row = codes[: len(support)][needed], support["row"].to_numpy("int64")[needed]

        def any_of(chosen: Any) -> np.ndarray:
            return np.bincount(edge[np.asarray(chosen)[row]], minlength=size) > 0

        cited = pd.DataFrame({"edge": edge, "row": row}).merge(self._citations)
        columns: dict[str, Any] = {
            "start": start_ids[starts[first]],
            "end": end_ids[ends[first]],
            "evidence": _lists(edge, self._ids[row], size),
            "pmids": _lists(cited["edge"].to_numpy(), cited["pmid"].to_numpy(), size),
            "sources": _lists(edge, self._source_codes[row], size, self._sources),
            "unpublished": any_of(self._rows["unpublished"]) & ~any_of(~self._rows["unpublished"]),
        }
        if "validated" in relation.properties:
            valid = support["validated"].to_numpy(bool)[needed]
            columns["validated"] = np.bincount(edge[valid], minlength=size) > 0
            columns["validated_by"] = _lists(edge[valid], self._ids[row[valid]], size)
        if "direction" in relation.properties:
            up, down = (any_of(self._rows["regulation"] == way) for way in ("up", "down"))
            columns["direction"] = pd.Series(
                np.array([None, "up", "down", "mixed"])[up + 2 * down], dtype=object
            )
        if "jaccard" in relation.properties and given is not None:
            jaccard = np.full(size, None)
            jaccard[from_table] = given["jaccard"].tolist()
            columns["jaccard"] = pd.Series(jaccard, dtype=object)
        return pd.DataFrame(columns)[["start", "end", *relation.properties]]
