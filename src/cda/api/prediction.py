"""`predict`: which list is asked for, and what a reader should know beside it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from cda.api.arguments import within
from cda.api.context import View, read
from cda.api.lists import Lists, chosen_model, disease_list, in_rank_order
from cda.api.own_list import (
    OwnList,
    named_circrna,
    rank_own_list,
    read_own_list,
    with_description,
)
from cda.builds import genome_build
from cda.errors import InputError, NotEnoughDataError
from cda.models import model_name
from cda.progress import log
from cda.schema import Kind
from cda.shortlist import trust
from cda.shortlist.pool import Pool
from cda.shortlist.ranking import columns

DEFAULT_TOP = 20
_BYTES_PER_PAIR = 300


def predict(
    disease: str | None = None,
    circrna: str | None = None,
    *,
    circrnas: OwnList | None = None,
    all: bool = False,
    model: str | None = None,
    top: int | None = None,
    include_known: bool = False,
    unstudied: bool = False,
    build: str | None = None,
) -> pd.DataFrame:
    """Ranked candidates for a disease, a circRNA, one pair, or your own list of circRNAs.

    `all` lifts the limit on rows. `attrs["notes"]` says how far to trust the list.
    """
    model, build = model and model_name(model), genome_build(build)
    limit = None if all else within("--top", DEFAULT_TOP if top is None else top, 1)
    if circrnas is not None and (disease is None or circrna is not None or unstudied):
        raise InputError(
            "--circrnas ranks a list for one --disease, and takes neither --circrna nor --unstudied."
        )
    if disease is None and circrna is None:
        if not all and top is None:
            raise InputError("Name a --disease or a --circrna; or, for every disease, give --top N or --all.")
        every = _every_disease(model, limit, include_known, unstudied, held_at_once=True)
        return pd.concat(every, ignore_index=True)
    own = None if circrnas is None else read_own_list(circrnas)

    def work(view: View) -> pd.DataFrame:
        lists = Lists(view, chosen_model(view, model))
        if own is not None and disease is not None:
            rows = rank_own_list(lists, own, *view.find(Kind.DISEASE, disease), build, include_known)
            rows = rows if top is None or all else rows[(rows["rank"] <= top).fillna(False)]
        elif circrna is not None:
            rows = _for_circrna(lists, circrna, disease, limit, build, include_known, unstudied)
        elif disease is not None:
            rows = _for_disease(lists, disease, limit, include_known, unstudied)
        backtest, group = lists.trained.run.details.get("backtest"), "unstudied" if unstudied else "studied"
        # The backtest ranked all of a disease's new candidates, so its shares fit no other list's ranks.
        if own is None and disease is not None and not include_known:
            comparable = (rows["circrna_case"] == group) & (rows["disease_case"] == "studied")
            rows["later_reported"] = trust.later_reported(backtest, group, rows["rank"]).where(comparable)
        rows.attrs["notes"] = list_notes(lists, group)
        return rows

    rows = read(work)
    for note in rows.attrs["notes"]:
        log.info(note)
    return rows


def iter_predictions(
    *, model: str | None = None, top: int | None = None, include_known: bool = False, unstudied: bool = False
) -> Iterator[pd.DataFrame]:
    """Every disease's list in turn, with the main columns: all pairs, in little memory."""
    limit = None if top is None else within("--top", top, 1)
    return _every_disease(model and model_name(model), limit, include_known, unstudied, held_at_once=False)


def _candidates(lists: Lists, unstudied: bool) -> Pool:
    return lists.unstudied() if unstudied else lists.view.knowledge.studied


def _for_disease(
    lists: Lists, disease: str, top: int | None, include_known: bool, unstudied: bool
) -> pd.DataFrame:
    (disease, name), pool = lists.view.find(Kind.DISEASE, disease), _candidates(lists, unstudied)
    return lists.best_rows(lists.column(pool, disease, name, include_known), name, top)


def _for_circrna(
    lists: Lists,
    circrna: str,
    disease: str | None,
    top: int | None,
    build: str | None,
    include_known: bool,
    unstudied: bool,
) -> pd.DataFrame:
    """Its diseases; or given one, the place that it has, or would have, in that disease's list."""
    named = named_circrna(lists.view, circrna, build)
    lists = lists.knowing(named.circrnas)
    if disease is None:
        return with_description(lists.circrna_rows(named, top), named)
    (disease, name), pool = (
        lists.view.find(Kind.DISEASE, disease),
        _candidates(lists, unstudied).joined(named.circrnas),
    )
    is_named = np.asarray(pool.ids == named.ids[0])
    column = lists.column(pool, disease, name, is_named | include_known)
    if np.isnan(column.scores[is_named]).all():
        raise lists.cannot_score(circrna)
    return with_description(lists.disease_rows(column, name, np.flatnonzero(is_named)), named)


def _every_disease(
    model: str | None, top: int | None, include_known: bool, unstudied: bool, held_at_once: bool
) -> Iterator[pd.DataFrame]:
    def work(view: View) -> tuple[Lists, Pool, list[str]]:
        lists = Lists(view, chosen_model(view, model))
        if view.knowledge.findings.empty:
            raise NotEnoughDataError("The graph has no association left. Load some, and run `cda train`.")
        for disease in view.knowledge.diseases.index:
            view.knowledge.related(disease)  # reads the ontology while the transaction is open
        return (
            lists,
            _candidates(lists, unstudied),
            list_notes(lists, "unstudied" if unstudied else "studied"),
        )

    lists, pool, notes = read(work)
    knowledge, trained = lists.view.knowledge, lists.trained
    if held_at_once:
        from cda.memory import require_memory

        pairs = len(knowledge.diseases) * min(len(pool), top or len(pool))
        require_memory(pairs * _BYTES_PER_PAIR, f"Holding {pairs:,} pairs", "Use `iter_predictions`.")
    for note in notes:
        log.info(note)
    stale = lists.view.is_stale(trained.run)
    for column in columns(trained, knowledge, pool, knowledge.diseases.index, include_known):
        name, places = knowledge.diseases[column.disease], column.first_places(top or len(pool))
        yield disease_list(trained, column, name, places, in_rank_order(places, top)).assign(stale=stale)


def list_notes(lists: Lists, group: str = "studied") -> list[str]:
    run = lists.trained.run
    notes = [
        trust.literature_note(lists.view.knowledge.newest_pmid),
        trust.backtest_note(run.details.get("backtest"), group, run.model),
        trust.POPULARITY_NOTE,
    ]
    if lists.view.is_stale(run):
        notes.append(
            f"These predictions are stale: the graph has changed since run {run.id}. Run `cda train`."
        )
    return notes + ([run.details["caveat"]] if run.details["caveat"] else [])
