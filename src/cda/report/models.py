"""What the trained models themselves can say of a pair."""

from typing import NamedTuple

import pandas as pd

from cda.report.edges import Node
from cda.runs import Trained
from cda.schema import KIND_BY_LETTER, Kind


class Contribution(NamedTuple):
    feature: str
    text: str
    share: float  # of the score, above or below the average pair's


class Instance(NamedTuple):
    letters: str
    nodes: list[Node]
    attention: float


def spelled_out(letters: str) -> str:
    return " - ".join(KIND_BY_LETTER[letter].word for letter in letters)


def _places(trained: Trained, circrna: str, disease: str) -> tuple[int, int]:
    return (
        trained.places(Kind.CIRCRNA, pd.Index([circrna]))[0],
        trained.places(Kind.DISEASE, pd.Index([disease]))[0],
    )


def contributions(trained: Trained, circrna: str, disease: str) -> list[Contribution]:
    """The largest first. Empty unless the model is the ranker, and can score the pair."""
    if not hasattr(trained.scorer, "contributions") or min(places := _places(trained, circrna, disease)) < 0:
        return []
    return [
        Contribution(
            row.feature, row.description + f": {row.value:.3g}" * pd.notna(row.value), row.contribution
        )
        for row in trained.scorer.contributions(*places).itertuples()
    ]


def top_instances(trained: Trained, circrna: str, disease: str) -> list[Instance]:
    """The walks that HMCDA attends to most when it describes the circRNA, and the disease."""
    scorer, found = trained.scorer, []
    if not trained.run.metapaths or min(places := _places(trained, circrna, disease)) < 0:
        return []
    ends = {"c": scorer.circrnas[places[0]], "d": scorer.diseases[places[1]]}
    for letters in trained.run.metapaths:
        if f"instances.{letters}.nodes" not in scorer.arrays:
            continue
        ids = [scorer.arrays[f"ids.{letter}"] for letter in letters]
        target = ids[-1] == ends[letters[-1]]
        walks, weights = (
            scorer.arrays[f"instances.{letters}.{part}"][target] for part in ("nodes", "weights")
        )
        for walk, weight in zip(walks.reshape(-1, len(letters)), weights.ravel(), strict=True):
            if walk[0] >= 0:
                kinds = [KIND_BY_LETTER[letter] for letter in letters]
                nodes = [
                    _today(trained, kind, str(each[at]))
                    for kind, each, at in zip(kinds, ids, walk, strict=True)
                ]
                found.append(Instance(letters, nodes, float(weight)))
    return found


def _today(trained: Trained, kind: Kind, id_: str) -> Node:
    return Node(kind, trained.run.former_ids.get(kind, {}).get(id_, id_))
