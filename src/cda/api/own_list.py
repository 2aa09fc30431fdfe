"""The lab's everyday question: which of our circRNAs should we take to the bench for this disease?"""

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cda.api.arguments import FilePath
from cda.api.context import View
from cda.api.lists import Lists
from cda.errors import InputError
from cda.schema import Kind
from cda.shortlist.pool import Pool
from cda.tables import CIRCRNA_ROLES

if TYPE_CHECKING:
    from cda.ingest import Candidates

OwnList = FilePath | Iterable[str]
_STATUS_ORDER = ("ranked", "published", "unpublished finding", "cannot be scored", "not recognised")


def read_own_list(given: OwnList) -> "Candidates":
    """A file of any layout that lists circRNAs, or the names themselves."""
    from cda.ingest import Candidates, read_candidates

    if isinstance(given, str | PathLike):
        return read_candidates(given)
    names = pd.DataFrame({"circrna": list(given)}, dtype="str")
    if names.empty:
        raise InputError("The list of circRNAs is empty.")
    return Candidates(
        names.rename(columns={"circrna": "input"}), names.reindex(columns=CIRCRNA_ROLES, fill_value="")
    )


def described_circrnas(view: View, names: pd.DataFrame, build: str | None) -> pd.DataFrame:
    """Each row resolved. One with no ID is known by its position or, failing that, by its host gene."""
    found = view.identity.resolve_circrnas(names.reindex(columns=CIRCRNA_ROLES, fill_value=""), build)
    found = found.reset_index(drop=True).fillna(
        {"host_gene": "", "chrom": "", "strand": "", "start": 0, "end": 0}
    )
    start, end = (found[key].astype(np.int64).astype("str") for key in ("start", "end"))
    position = (found["chrom"] + ":" + start + "-" + end).where(found["chrom"] != "", "")
    written = names["circrna"].reset_index(drop=True)
    by_gene = written.where(written != "", "circ" + found["host_gene"])
    genes = view.identity.known_genes(found["host_gene"][(found["id"] == "") & (position == "")].unique())
    by_gene = by_gene.where(found["host_gene"].isin(genes), "")
    cases = [found["id"] != "", position != "", by_gene != ""]
    return found.assign(
        id=np.select(cases, [found["id"], position, by_gene], ""),
        name=np.select(
            [cases[0], written != "", *cases[1:]], [found["name"], written, position, by_gene], ""
        ),
        known_by=np.select(cases, ["", "position only", "host gene only"], ""),
        position=position,
    )


def as_pool(described: pd.DataFrame) -> Pool:
    return Pool(described[described["id"] != ""].drop_duplicates("id").set_index("id").sort_index())


def named_circrna(view: View, name: str, build: str | None) -> Pool:
    """The one circRNA that a user typed."""
    if (found := view.answered(Kind.CIRCRNA, [name])) is not None:
        return Pool(view.describe_circrnas(pd.Index(found["id"])).assign(known_by=""))
    if not len(pool := as_pool(described_circrnas(view, pd.DataFrame({"circrna": [name]}), build))):
        raise view.unknown(Kind.CIRCRNA, name)
    return pool


def with_description(rows: pd.DataFrame, pool: Pool) -> pd.DataFrame:
    """Fill in what the user's own rows say of circRNAs that no table lists."""
    own = (
        pool.circrnas.reindex(rows["circrna"])[["known_by", "position", "strand"]]
        .fillna("")
        .set_axis(rows.index)
    )
    placed = (rows["position"] == "") & (own["position"] != "")
    return rows.assign(
        circrna_case=own["known_by"].where(own["known_by"] != "", rows["circrna_case"]),
        position=rows["position"].mask(placed, own["position"]),
        strand=rows["strand"].mask(placed, own["strand"]),
        build=rows["build"].mask(placed, "hg19"),
        flag=rows["flag"].mask(placed, ""),
    )


def rank_own_list(
    lists: Lists, own: "Candidates", disease: str, name: str, build: str | None, include_known: bool
) -> pd.DataFrame:
    """Every input row with its own columns: the ranked ones first, then the published, then the rest."""
    described = described_circrnas(lists.view, own.names, build)
    pool = as_pool(described)
    lists = lists.knowing(pool.circrnas)
    column = lists.column(pool, disease, name, include_known)
    ranked = with_description(lists.disease_rows(column, name, np.arange(len(pool))), pool)
    group = ranked["circrna_case"].where(ranked["circrna_case"] == "studied", "unstudied")
    ranked.insert(1, "group", group)
    ranked.insert(2, "rank_in_group", ranked["rank"].groupby(group).rank(method="dense").astype("Int64"))
    is_known = ranked["known"].isin(["yes", "subtype"])
    only_own = ranked["known_as"].str.endswith("(unpublished)") & (ranked["pmids"].map(len) == 0)
    cases = [is_known & only_own, is_known, ranked["score"].isna()]
    ranked.insert(
        0, "status", np.select(cases, ["unpublished finding", "published", "cannot be scored"], "ranked")
    )

    whole_numbers = dict.fromkeys(ranked.select_dtypes("integer"), "Int64")
    rows = ranked.astype(whole_numbers).reindex(pool.ids.get_indexer(described["id"])).reset_index(drop=True)
    run = lists.trained.run
    rows = rows.assign(
        disease=disease, disease_name=name, model=run.model, run=run.id, stale=lists.view.is_stale(run)
    )
    rows = rows.fillna({"status": "not recognised"}).fillna(dict.fromkeys(rows.select_dtypes("str"), ""))
    rows["pmids"] = [each if isinstance(each, list) else [] for each in rows["pmids"]]
    rows["matched_by"] = described["matched_by"]

    theirs = own.rows.reset_index(drop=True)
    rows = pd.concat(
        [rows, theirs.rename(columns=lambda key: _unused(key, rows.columns, theirs.columns))], axis=1
    )
    rows.attrs["own_columns"] = list(rows.columns[-theirs.shape[1] :])
    rank = rows["rank"].to_numpy(dtype=float, na_value=np.inf)
    return rows.iloc[np.lexsort((rows["status"].map(_STATUS_ORDER.index), rank))].reset_index(drop=True)


def _unused(name: str, ours: pd.Index, theirs: pd.Index) -> str:
    """A user's column keeps its name unless one of ours has it."""
    if name not in ours:
        return name
    while name in ours or name in theirs:
        name = f"input_{name}"
    return name
