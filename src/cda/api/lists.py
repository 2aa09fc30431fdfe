"""Ranked lists from one revision of the graph: a disease's circRNAs, or a circRNA's diseases."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.api.context import View
from cda.columns import cells, records, values
from cda.cypher.knowledge import read_aliases
from cda.errors import InputError, NotEnoughDataError
from cda.identity import is_human_circrna
from cda.runs import Trained
from cda.schema import Kind
from cda.shortlist import trust
from cda.shortlist.knowledge import KNOWN_NAMES, Known, PoolKnowledge
from cda.shortlist.pool import Places, Pool, plain_places
from cda.shortlist.ranking import Column, columns, score_columns

_PREFERRED_MODELS = ("ranker", "hmcda")
_SHOWN_BESIDE = ("hmcda", "katz")


def chosen_model(view: View, model: str | None) -> Trained:
    if model is None:
        if not view.latest_runs:
            raise NotEnoughDataError("No model has been trained yet. Run `cda train`.")
        model = next((each for each in _PREFERRED_MODELS if each in view.latest_runs), view.runs[-1].model)
    return view.trained(model)


def _core_columns(
    trained: Trained,
    rank: pd.arrays.IntegerArray,
    circrnas: pd.Series,
    diseases: pd.Series,
    scores: NDArray[np.float64],
    known: NDArray[np.int8],
) -> pd.DataFrame:
    """`circrnas` and `diseases` are names by ID, either one for each row or one for all."""

    def each(texts: Any) -> Any:
        return texts if len(texts) == len(rank) else texts.take(np.zeros(len(rank), dtype=np.int64))

    core = {
        "rank": rank,
        "circrna": each(circrnas.index.array),
        "circrna_name": each(circrnas.array),
        "disease": each(diseases.index.array),
        "disease_name": each(diseases.array),
        "model": each(pd.array([trained.run.model], dtype="str")),
        "score": scores,
        "known": KNOWN_NAMES.take(known),
    }
    return pd.DataFrame(core, copy=False)


def disease_list(
    trained: Trained, column: Column, name: str, places: Places, rows: NDArray[np.int64]
) -> pd.DataFrame:
    """These entries of one disease's list, with the main columns."""
    circrnas, disease = column.pool.circrnas["name"].take(rows), pd.Series({column.disease: name})
    return _core_columns(
        trained, _ranks(places, rows), circrnas, disease, column.scores[rows], column.known[rows]
    )


def in_rank_order(places: Places, top: int | None) -> NDArray[np.int64]:
    """The holders of the first places; with no limit, also those that share a place."""
    rank, holders = places.rank, places.holders
    rows = np.flatnonzero(rank > 0 if top is None else holders & (rank <= top))
    # Sorting one number is several times as quick as a stable argsort.
    return np.sort((2 * rank[rows] - holders[rows]) << 32 | rows) & 0xFFFFFFFF


def _ranks(places: Places, rows: NDArray[np.int64]) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(places.rank[rows], places.rank[rows] == 0)


@dataclass(frozen=True)
class Lists:
    view: View
    trained: Trained

    def unstudied(self) -> Pool:
        """The catalogue's circRNAs that have no disease evidence."""
        catalogue = pd.Index(self.view.tables.get("catalogue", ["circrna"])["circrna"].unique())
        if catalogue.empty:
            raise NotEnoughDataError(
                "--unstudied needs a catalogue. Load circBank's, and run `cda train` again."
            )
        ids = catalogue.difference(self.view.knowledge.studied.ids)
        if not (self.trained.places(Kind.CIRCRNA, ids) >= 0).any():
            raise self.cannot_score("unstudied circRNAs")
        return Pool(self.view.identity.describe_circrnas(ids)[["name", "host_gene"]].fillna("").astype("str"))

    def knowing(self, described: pd.DataFrame) -> "Lists":
        """Lists whose model can also score these circRNAs, if it can score from a description."""
        lacking = described[self.trained.places(Kind.CIRCRNA, described.index) < 0]
        lacking = lacking.loc[[is_human_circrna(each) for each in lacking.index]]
        return (
            Lists(self.view, Trained(self.trained.run, self.trained.scorer.with_circrnas(lacking)))
            if len(lacking)
            else self
        )

    def cannot_score(self, what: str) -> InputError:
        run = self.trained.run
        if run.model != "ranker":
            reason = "it scores only what had an association when it was trained; the ranker needs none"
        else:
            reason = "it knows only human circRNAs and diseases that were loaded when it was trained"
        again = " The graph has changed since: run `cda train`." if self.view.is_stale(run) else ""
        return InputError(f"{run.model} cannot score {what}: {reason}.{again}")

    def _beside(self) -> list[Trained]:
        others = _SHOWN_BESIDE if self.trained.run.model == "ranker" else ()
        return [self.view.trained(model) for model in others if model in self.view.latest_runs]

    def column(
        self, pool: Pool, disease: str, name: str, competing_anyway: NDArray[np.bool_] | bool
    ) -> Column:
        if self.trained.places(Kind.DISEASE, pd.Index([disease]))[0] < 0:
            raise self.cannot_score(name)
        return next(columns(self.trained, self.view.knowledge, pool, pd.Index([disease]), competing_anyway))

    def disease_rows(self, column: Column, name: str, rows: NDArray[np.int64]) -> pd.DataFrame:
        """These entries of one disease's list, with every column."""
        pool, frame = column.pool, disease_list(self.trained, column, name, column.places, rows)
        competing, disease = column.competing, pd.Index([column.disease])
        for other in self._beside():
            places = pool.places(next(score_columns(other, pool, disease)), competing)
            frame[f"{other.run.model}_rank"] = _ranks(places, rows)
        degrees = self.view.knowledge.degrees("circrna", pool.ids)
        frame["popularity_rank"] = trust.popularity_ranks(degrees, column.places.holders).array[
            column.places.holder[rows]
        ]
        frame["may_be_same_as"] = _sharing_places(pool, column.places, rows)
        return self._annotated(frame, pool, rows, column.known[rows])

    def best_rows(self, column: Column, name: str, top: int | None) -> pd.DataFrame:
        return self.disease_rows(column, name, in_rank_order(column.places, top))

    def circrna_rows(self, circrna: Pool, top: int | None) -> pd.DataFrame:
        """One circRNA's diseases, the known ones among them."""
        knowledge = self.view.knowledge
        diseases, everything = knowledge.diseases, np.ones(len(knowledge.diseases), dtype=bool)

        def scores_of(trained: Trained) -> NDArray[np.float64]:
            places = trained.places(Kind.CIRCRNA, circrna.ids), trained.places(Kind.DISEASE, diseases.index)
            return trained.scores(*places)[0]

        scores, indexed = scores_of(self.trained), PoolKnowledge(knowledge, circrna)
        places = plain_places(scores, everything)
        known = np.concatenate([indexed.of(disease) for disease in diseases.index])
        rows = in_rank_order(places, top)
        if not len(rows):
            raise self.cannot_score(circrna.circrnas["name"].iloc[0])
        named = circrna.circrnas["name"], diseases.take(rows)
        frame = _core_columns(self.trained, _ranks(places, rows), *named, scores[rows], known[rows])
        for other in self._beside():
            frame[f"{other.run.model}_rank"] = _ranks(plain_places(scores_of(other), everything), rows)
        degrees = knowledge.degrees("disease", diseases.index)
        frame["popularity_rank"] = trust.popularity_ranks(degrees, places.rank > 0).array[rows]
        frame["may_be_same_as"] = ""
        return self._annotated(frame, circrna, np.zeros(len(rows), dtype=np.int64), known[rows])

    def _annotated(
        self, frame: pd.DataFrame, pool: Pool, entries: NDArray[np.int64], known: NDArray[np.int8]
    ) -> pd.DataFrame:
        """Add what is published, what the bench needs, and where to check."""
        view, knowledge = self.view, self.view.knowledge
        indexed = PoolKnowledge(knowledge, pool)
        grounds = [
            indexed.grounds(entry, disease, status) if status != Known.NO else []
            for entry, disease, status in zip(entries, values(frame["disease"]), known.tolist(), strict=True)
        ]
        pmids, known_as = _cited(knowledge.findings, grounds)
        ids = pd.Index(frame["circrna"])
        described = view.describe_circrnas(ids.unique()).reindex(ids)
        position, length = described["position"].fillna("").to_numpy(), described["length"].astype("Int64")
        studied = knowledge.studied.ids.get_indexer(ids) >= 0
        aliases = read_aliases(view.transaction, Kind.CIRCRNA, ids[studied].unique().tolist())
        names = zip(
            *(frame[key].tolist() for key in ("circrna_name", "circrna", "disease_name")), strict=True
        )
        return frame.assign(
            above_popularity=frame["popularity_rank"] - frame["rank"],
            pmids=pd.Series(pmids, dtype=object),
            known_as=pd.Series(known_as, dtype="str"),
            circrna_case=np.where(studied, "studied", "unstudied"),
            disease_case=np.where(
                frame["disease"].isin(knowledge.diseases.index), "studied", "no circRNA yet"
            ),
            host_gene=pool.circrnas["host_gene"].array[entries],
            position=position,
            build=np.where(position == "", "", "hg19"),
            strand=described["strand"].fillna("").to_numpy(),
            length=length.where(length > 0).array,
            **{f"{way}_elsewhere": knowledge.regulated_elsewhere(frame, way) for way in ("up", "down")},
            junction=described["junction"].fillna("").to_numpy(),
            flag=np.where(position == "", "no position", ""),
            pubmed_search=[
                trust.pubmed_search([name, id_, *aliases.get(id_, ())], disease)
                for name, id_, disease in names
            ],
            run=self.trained.run.id,
            stale=view.is_stale(self.trained.run),
        )


def _cited(findings: pd.DataFrame, grounds: list[list[int]]) -> tuple[list[list[int]], list[str]]:
    """For each list of findings, their papers, and the findings in words."""
    used = findings.take(sorted({row for rows in grounds for row in rows}))
    papers = dict(zip(used.index, cells(used["pmids"]), strict=True))
    said = {
        row: f"{circrna} in {disease}{' (unpublished)' * unpublished}"
        for row, circrna, disease, unpublished in records(
            used[["circrna_name", "disease_name", "unpublished"]].reset_index()
        )
    }
    return (
        [sorted({pmid for row in rows for pmid in papers[row]}) for rows in grounds],
        ["; ".join(said[row] for row in rows) for rows in grounds],
    )


def _sharing_places(pool: Pool, places: Places, rows: NDArray[np.int64]) -> list[str]:
    """For the holder of a place, those that share it; for these, the holder."""
    sharing = np.flatnonzero(
        (places.rank > 0) & ~places.holders & np.isin(places.holder, places.holder[rows])
    )
    holders, others = places.holder[sharing], defaultdict(list)
    for entry, holder, own, holders_own in zip(
        sharing.tolist(), holders.tolist(), values(pool.ids[sharing]), values(pool.ids[holders]), strict=True
    ):
        others[holder].append(own)
        others[entry].append(holders_own)
    return ["; ".join(others.get(row, ())) for row in rows.tolist()]
