"""How often a model's candidates, by rank, were reported in the papers that came later."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cda.baselines.degree import Degree
from cda.evaluate.lists import Lists, Pools
from cda.evaluate.metrics import rows_of, value_of
from cda.graph import Ints, Snapshot
from cda.models import Model, make_model, model_name
from cda.protocols import Temporal, too_little
from cda.schema import ASSOCIATED, Kind

_BAND_ENDS = (0, 10, 50, 200, np.inf)
_FEWEST_PAIRS = 10  # below this, shares say nothing


def backtest(snapshot: Snapshot, model: Model | str, seed: int = 0) -> dict[str, Any]:
    """Fit on all but the latest quarter of the papers, and see where that quarter's pairs were ranked.

    Returns JSON values: `cut`, `pairs` (the later pairs on studied circRNAs), and under `model` and under
    `degree`: `hits@50`, `disease_auc`, and the bands for `studied` and for `unstudied` circRNAs. A band is
    `first` and `last` (ranks; None for no end), `candidates`, `reported` and `share`. `unstudied` is None if
    those cannot be scored; its ranks are estimated from a sample, to within `unstudied_resolution` ranks.
    """
    model = make_model(model_name(model)) if isinstance(model, str) else model
    protocol = Temporal(cut=Temporal().latest_quarter(snapshot))
    split = next(protocol.splits(snapshot, seed))
    scope, edges = split.training.scope, snapshot.edges[ASSOCIATED]
    rankable = split.test[scope[Kind.DISEASE][edges.end[split.test]]]
    if (pairs := int(scope[Kind.CIRCRNA][edges.start[rankable]].sum())) < _FEWEST_PAIRS:
        reason = f"needs {_FEWEST_PAIRS} later pairs on circRNAs that were studied before, and found {pairs}"
        raise too_little(snapshot, protocol.name, reason)

    scorers = {"model": model.fit(split.training, seed), "degree": Degree().fit(split.training)}
    catalogue = len(snapshot.reference.catalogue)
    pools = Pools.draw(snapshot, protocol.cold_sample, seed) if catalogue else None
    trained = split.training.associations()
    lists = Lists(snapshot, split, ("disease", "cold"), pools)

    result: dict[str, Any] = {"cut": protocol.cut, "pairs": pairs}
    result["unstudied_resolution"] = -(-catalogue // protocol.cold_sample) or None
    for name, scorer in scorers.items():
        placed = lists.place(scorer, also_novel=False)
        figures = {metric: value_of(metric, placed) for metric in ("hits@50", "disease_auc")}
        cold = rows_of(placed, "cold")
        result[name] = {
            **{metric: None if np.isnan(value) else value for metric, value in figures.items()},
            "studied": _bands(rows_of(placed, "disease"), trained.shape[0] - trained.count_nonzero(axis=0)),
            "unstudied": _bands(cold, np.full(trained.shape[1], lists.cold_count)) if len(cold) else None,
        }
    return result


def _bands(placed: pd.DataFrame, list_lengths: Ints) -> list[dict[str, Any]]:
    """A pair whose rank is not exact, through ties or sampling, is spread over the ranks it could have."""
    bands = []
    for start, end in pairwise(_BAND_ENDS):
        candidates = int((np.clip(list_lengths, start, end) - start).sum())
        inside = placed["last"].clip(start, end) - placed["first"].clip(start, end)
        reported = float((inside / (placed["last"] - placed["first"])).sum())
        if candidates:
            ranks = {"first": int(start) + 1, "last": None if end == np.inf else int(end)}
            bands.append(
                {
                    **ranks,
                    "candidates": candidates,
                    "reported": round(reported, 2),
                    "share": reported / candidates,
                }
            )
    return bands
