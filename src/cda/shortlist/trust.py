"""How far to trust a list: popularity, the age of the literature, the backtest, and a way to check PubMed."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote_plus

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Backtest = Mapping[str, Any] | None  # as `cda.evaluate.backtest` returns it

# Roughly the first PubMed ID given out in each year from 2013.
_YEAR_STARTS = (
    *(23_280_000, 24_380_000, 25_550_000, 26_720_000, 28_040_000, 29_290_000, 30_600_000),
    *(31_900_000, 33_380_000, 34_970_000, 36_590_000, 38_160_000, 39_740_000),
)
_FIRST_YEAR = 2013
_MOST_SEARCH_TERMS = 12

POPULARITY_NOTE = (
    "Scores are not probabilities. Models learn from what gets published, which favours well-known circRNAs: "
    "above_popularity is how many places higher a candidate stands than by its number of associations alone."
)


def literature_note(newest_pmid: int | None) -> str:
    if newest_pmid is None:
        return "The loaded associations have no PubMed IDs, so how recent they are is unknown."
    passed = bisect_right(_YEAR_STARTS, newest_pmid)
    year = _FIRST_YEAR + passed - 1
    when = {0: f"before {_FIRST_YEAR}", len(_YEAR_STARTS): f"{year} or later"}.get(passed, f"about {year}")
    return (
        f"The newest loaded association is PubMed ID {newest_pmid} ({when}). "
        "Search PubMed for later papers before you order primers."
    )


def _bands(backtest: Backtest, group: str, scorer: str = "model") -> list[dict[str, Any]]:
    return (backtest[scorer][group] if backtest else None) or []


def backtest_note(backtest: Backtest, group: str, model: str) -> str:
    if not backtest or not _bands(backtest, group):
        return f"This run has no backtest. `cda evaluate --model {model}` measures the model."
    shares = [
        f"{own['share']:.2%} at ranks {own['first']}{-own['last'] if own['last'] else ' and on'} "
        f"(degree: {degree['share']:.2%})"
        for own, degree in zip(_bands(backtest, group), _bands(backtest, group, "degree"), strict=True)
    ]
    return (
        f"In a backtest on the papers before PubMed ID {backtest['cut']}, of all diseases' "
        f"{group} candidates the later papers reported {', '.join(shares)}. "
        "Being reported in a database is not the same as working at the bench."
    )


def later_reported(backtest: Backtest, group: str, ranks: pd.Series) -> pd.Series:
    """The share of the backtest's candidates at each rank that later papers reported."""
    shares = pd.Series(np.nan, index=ranks.index)
    for band in _bands(backtest, group):
        shares[(ranks >= band["first"]).fillna(False)] = band["share"]
    return shares


def popularity_ranks(degrees: NDArray[np.int64], competing: NDArray[np.bool_]) -> pd.Series:
    """Ranks by number of associations alone; ties take their expected rank."""
    return pd.Series(degrees).where(competing).rank(ascending=False).round().astype("Int64")


def pubmed_search(circrna_names: Iterable[str], disease_name: str) -> str:
    def phrase(name: str) -> str:
        return '"' + " ".join(name.replace('"', " ").split()) + '"'

    distinct = list({name.casefold(): name for name in circrna_names if name}.values())[:_MOST_SEARCH_TERMS]
    term = f"({' OR '.join(map(phrase, distinct))}) AND ({disease_name.replace(chr(34), ' ')})"
    return "https://pubmed.ncbi.nlm.nih.gov/?term=" + quote_plus(term)
