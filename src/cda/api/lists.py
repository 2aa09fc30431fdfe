"""Ranked lists from one revision of the graph: a disease's circRNAs, or a circRNA's diseases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.api.context import View
from cda.cypher.knowledge import read_aliases
from cda.errors import InputError, NotEnoughDataError
from cda.identity import is_human_circrna
from cda.runs import Trained
from cda.schema import Kind
from cda.shortlist import trust
from cda.shortlist.knowledge import KNOWN_NAMES, Known, PoolKnowledge, is_published
from cda.shortlist.pool import Places, Pool, plain_places
from cda.shortlist.ranking import Column, score_columns

_PREFERRED_MODELS = ("ranker", "hmcda")
_SHOWN_BESIDE = ("hmcda", "katz")


def chosen_model(view: View, model: str | None) -> Trained:
    if model is None:
        if not view.latest_runs:
            raise NotEnoughDataError("No model has been trained yet. Run `cda train`.")
        model = next((each for each in _PREFERRED_MODELS if each in view.latest_runs), view.runs[-1].model)
    return view.trained(model)


def core_columns(
    trained: Trained, pool: Pool, column: Column, name: str, rows: NDArray[np.int64]
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "rank": _ranks(column.places, rows),
            "circrna": pool.ids.array[rows],
            "circrna_name": pool.circrnas["name"].array[rows],
            "disease": column.disease,
            "disease_name": name,
            "model": trained.run.model,
            "score": column.scores[rows],
            "known": KNOWN_NAMES[column.known[rows]],
        }
    )


def in_rank_order(column: Column, top: int | None) -> NDArray[np.int64]:
    """The holders of the first places; with no limit, also those that share a place."""
    rank = column.places.rank
    rows = np.flatnonzero(rank > 0 if top is None else column.places.holders & (rank <= top))
    return rows[np.lexsort((~column.places.holders[rows], rank[rows]))]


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
        scores = next(score_columns(self.trained, pool, pd.Index([disease])))
        known = PoolKnowledge(self.view.knowledge, pool).of(disease)
        return Column(disease, scores, known, pool.places(scores, competing_anyway | ~is_published(known)))

    def disease_rows(self, pool: Pool, column: Column, name: str, rows: NDArray[np.int64]) -> pd.DataFrame:
        """These entries of one disease's list, with every column."""
        frame = core_columns(self.trained, pool, column, name, rows)
        competing, disease = column.places.rank > 0, pd.Index([column.disease])
        for other in self._beside():
            places = pool.places(next(score_columns(other, pool, disease)), competing)
            frame[f"{other.run.model}_rank"] = _ranks(places, rows)
        degrees = self.view.knowledge.degrees("circrna", pool.ids)
        frame["popularity_rank"] = trust.popularity_ranks(degrees, column.places.holders).array[
            column.places.holder[rows]
        ]
        frame["may_be_same_as"] = _sharing_places(pool, column.places, rows)
        return self._annotated(frame, pool, rows, column.known[rows])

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
        rows = in_rank_order(Column("", scores, known, places), top)
        if not len(rows):
            raise self.cannot_score(circrna.circrnas["name"].iloc[0])
        frame = pd.DataFrame(
            {
                "rank": _ranks(places, rows),
                "circrna": circrna.ids[0],
                "circrna_name": circrna.circrnas["name"].iloc[0],
                "disease": diseases.index.array[rows],
                "disease_name": diseases.array[rows],
                "model": self.trained.run.model,
                "score": scores[rows],
                "known": KNOWN_NAMES[known[rows]],
            }
        )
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
            _cited(indexed.grounds(entry, disease, status)) if status != Known.NO else ([], "")
            for entry, disease, status in zip(entries, frame["disease"].tolist(), known, strict=True)
        ]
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
            pmids=pd.Series([pmids for pmids, _ in grounds], dtype=object),
            known_as=pd.Series([text for _, text in grounds], dtype="str"),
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


def _cited(findings: pd.DataFrame) -> tuple[list[int], str]:
    said = (
        f"{row.circrna_name} in {row.disease_name}{' (unpublished)' if row.unpublished else ''}"
        for row in findings.itertuples()
    )
    return sorted({pmid for pmids in findings["pmids"] for pmid in pmids}), "; ".join(said)


def _sharing_places(pool: Pool, places: Places, rows: NDArray[np.int64]) -> Sequence[Any]:
    """For the holder of a place, those that share it; for these, the holder."""
    text = np.full(len(pool), "", dtype=object)
    sharing = np.flatnonzero((places.rank > 0) & ~places.holders)
    for entry, own, holder in zip(
        places.holder[sharing], pool.ids[sharing], pool.ids[places.holder[sharing]], strict=True
    ):
        text[entry] = f"{text[entry]}; {own}" if text[entry] else own
        text[pool.ids.get_loc(own)] = holder
    return text[rows].tolist()
