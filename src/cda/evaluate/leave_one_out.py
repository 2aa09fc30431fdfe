"""Leave-one-out, where every test pair has a score matrix of its own."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pandas as pd

from cda.evaluate.lists import relatives
from cda.evaluate.ranks import placements, scores_in_scope, standing, tolerance_of
from cda.graph import Floats, Ints, Snapshot
from cda.memory import require_memory
from cda.models import Model
from cda.protocols import LeaveOneOut
from cda.schema import ASSOCIATED, Kind


def has_shortcut(model: Model) -> bool:
    return hasattr(model, "leave_one_out")


def cells_of(snapshot: Snapshot, pairs: Ints) -> tuple[Ints, Ints]:
    """The rows and columns of these edges in `snapshot.associations()`."""
    edges = snapshot.edges[ASSOCIATED]
    return (
        np.searchsorted(snapshot.in_scope(Kind.CIRCRNA), edges.start[pairs]),
        np.searchsorted(snapshot.in_scope(Kind.DISEASE), edges.end[pairs]),
    )


def scores_without_each(
    snapshot: Snapshot, protocol: LeaveOneOut, model: Model, seed: int, device: str
) -> Iterator[Floats]:
    if shortcut := getattr(model, "leave_one_out", None):
        return shortcut(snapshot, *cells_of(snapshot, protocol.test_set(snapshot, seed)))
    scorers = (model.fit(split.training, seed, device) for split in protocol.splits(snapshot, seed))
    return (scores_in_scope(scorer, *snapshot.scope_ids()) for scorer in scorers)


def place_each(
    snapshot: Snapshot, pairs: Ints, matrices: Iterable[Floats], advance: Callable[[], None]
) -> pd.DataFrame:
    """As `Lists.place` would with one split per pair, but with the masks built once."""
    known, family = snapshot.associations(), relatives(snapshot).toarray()
    require_memory(50.0 * known.shape[0] * known.shape[1], "Leave-one-out", "Use the protocol 'kfold'.")
    unknown, related = known.toarray() == 0, known @ family
    unrelated = unknown & (related == 0)
    diseases_of, circrnas_of = known.sum(axis=1), known.sum(axis=0)
    parts = []
    for pair, row, column, scores in zip(pairs[:, None], *cells_of(snapshot, pairs), matrices, strict=True):
        value, tolerance = scores[row, column : column + 1], tolerance_of(scores)
        usual = unrelated[row].copy()
        unrelated[row] = unknown[row] & (related[row] == family[column])
        for novel in (False,) if related[row, column] else (False, True):
            rivals = unrelated if novel else unknown
            parts.append(("pooled", novel, pair, standing(value, scores, rivals, tolerance)))
            if diseases_of[row] > 1 and circrnas_of[column] > 1:
                for kind, cut in ("disease", np.s_[:, column]), ("circrna", np.s_[row]):
                    parts.append((kind, novel, pair, standing(value, scores[cut], rivals[cut], tolerance)))
        unrelated[row] = usual
        advance()
    return placements(parts).assign(fold=1)
