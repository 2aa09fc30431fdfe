"""Training examples: hide papers, and describe the pairs that go with them from the graph that remains."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cda.errors import NotEnoughDataError
from cda.graph import Floats, Ints, Mask, Snapshot, mask_of
from cda.protocols import Publication, Split, Temporal, deal, pair_citations
from cda.ranker.paths import feature_parts
from cda.ranker.space import Space
from cda.ranker.table import FeatureTable, Parts
from cda.schema import ASSOCIATED, Kind

CUTS = (0.4, 0.55, 0.7, 0.85)  # the shares of the papers that stay visible when the later ones are hidden
_MOST_POSITIVES = 1500  # in one round
# Rivals per positive. A few thousand array circRNAs hold most discoveries, so they are drawn more densely.
_STUDIED_RIVALS, _ARRAY_RIVALS, _OTHER_RIVALS, _DISEASE_RIVALS = 6, 3, 4, 10


@dataclass(frozen=True)
class Examples:
    """One row per example. A rival stands in for a positive, with another circRNA or another disease."""

    columns: Sequence[str]
    values: Floats
    pair: Ints  # the `ASSOCIATED` edge that it is, or is a rival of
    positive: Mask
    rival_of: Ints  # for a rival with another disease, its positive's row; else -1
    studied: Mask
    density: Floats  # the log of how often, per positive, each circRNA of its kind was drawn


def hidings(snapshot: Snapshot, folds: int, rng: np.random.Generator) -> Iterator[Split]:
    """Folds of papers, where a pair with no paper is a group of its own; then all after each cut."""
    count = len(snapshot.edges[ASSOCIATED])
    cited, pmids = pair_citations(snapshot)
    papers, paperless = np.unique(pmids), np.setdiff1d(np.arange(count), cited)
    for groups in deal(np.concatenate([papers, -1 - paperless]), folds, rng):
        hidden = snapshot.rows_behind(groups) | snapshot.rows_naming(mask_of(-1 - groups[groups < 0], count))
        yield Publication().hold_out(snapshot, 0, groups, hidden)
    for cut in np.unique([papers[int(share * len(papers))] for share in CUTS if len(papers)]):
        with suppress(NotEnoughDataError):
            yield from Temporal(cut=int(cut)).splits(snapshot, 0)


def draw_examples(
    snapshot: Snapshot,
    space: Space,
    columns: Sequence[str],
    splits: Iterator[Split],
    rng: np.random.Generator,
) -> Examples:
    edges = snapshot.edges[ASSOCIATED]
    known = pd.DataFrame(
        {"circrna": space.places[Kind.CIRCRNA][edges.start], "disease": space.places[Kind.DISEASE][edges.end]}
    )
    rounds: list[pd.DataFrame] = []
    values = []
    for split in splits:
        parts = feature_parts(split.training, space)
        # Nothing lists the unstudied circRNAs outside the catalogue, so such a positive would have no rivals.
        usable = split.test[(parts["studied"] | space.catalogued)[known["circrna"].to_numpy()[split.test]]]
        rows = _with_rivals(known, rng.permutation(usable)[:_MOST_POSITIVES], parts, space, rng)
        rows.loc[rows["rival_of"] >= 0, "rival_of"] += sum(len(each) for each in rounds)
        table, places = FeatureTable(parts), (rows["circrna"].to_numpy(), rows["disease"].to_numpy())
        values.append(np.stack([table.values(each, *places) for each in columns], axis=1, dtype=np.float32))
        rounds.append(rows)
    rows = pd.concat(rounds)
    keys = "pair", "positive", "rival_of", "studied", "density"
    return Examples(columns, np.concatenate(values), *(rows[key].to_numpy() for key in keys))


def _with_rivals(
    known: pd.DataFrame, hidden: Ints, parts: Parts, space: Space, rng: np.random.Generator
) -> pd.DataFrame:
    studied, sizes = parts["studied"], parts["disease_circrnas/disease"]
    unstudied, on_array = space.catalogued & ~studied, parts.get("on_array/circrna", np.False_)
    positives = known.iloc[hidden].reset_index(drop=True).assign(pair=hidden, positive=True, rival_of=-1)
    rivals, density = [], np.zeros(len(studied))
    for pool, count in (
        (studied, _STUDIED_RIVALS),
        (unstudied & on_array, _ARRAY_RIVALS),
        (unstudied & ~on_array, _OTHER_RIVALS),
    ):
        if pool.any():
            density[pool] = np.log(count / pool.sum())
            drawn = rng.choice(np.flatnonzero(pool), count * len(hidden))
            rivals.append(positives.loc[positives.index.repeat(count)].assign(circrna=drawn))
    warm = positives[studied[positives["circrna"]] & (sizes[positives["disease"]] > 0)]
    again = warm.loc[warm.index.repeat(_DISEASE_RIVALS)]
    rivals.append(again.assign(disease=rng.choice(np.flatnonzero(sizes), len(again)), rival_of=again.index))

    rows = pd.concat(rivals).assign(positive=False)
    keys = (each["circrna"].to_numpy() << 32 | each["disease"].to_numpy() for each in (rows, known))
    rows = pd.concat([positives, rows[~np.isin(*keys)]], ignore_index=True)
    return rows.assign(studied=studied[rows["circrna"]], density=density[rows["circrna"]])
