"""Half paths by Cypher. Instances are these joined at the pivot, so they are never read one by one."""

from itertools import chain

import numpy as np
from scipy import sparse

from cda.cypher.client import Transaction
from cda.errors import LimitError
from cda.graph import HalfPaths, Mask, Snapshot, index_half_paths
from cda.memory import require_memory
from cda.schema import ASSOCIATED, KIND_BY_LETTER, Kind, steps

MAX_HALF_PATHS = 30_000_000
_BYTES_PER_NODE_READ = 120


def half_path_query(letters: str) -> str:
    """One row per pivot, with a list of IDs for each earlier position.

    Each step has its own MATCH, since within one Cypher never uses a relationship twice, and a walk may.
    """
    kinds, pivot = [KIND_BY_LETTER[letter] for letter in letters], len(letters) - 1

    def associated(position: int) -> str:
        studied = kinds[position] in (Kind.CIRCRNA, Kind.DISEASE)
        return f"COUNT {{ (n{position})-[:{ASSOCIATED.type}]-() }} > 0" if studied else "true"

    matches = []
    for position, step in reversed(list(enumerate(steps(letters)))):
        edge = f"-[e{position}:{step.relation.type}]-"
        if not step.relation.symmetric:
            edge = f"{edge}>" if step.forward else f"<{edge}"
        matches.append(
            f"MATCH (n{position}:{kinds[position].label}){edge}(n{position + 1}) "
            f"WHERE {associated(position)} AND e{position}.cda_digest IS NOT NULL "
            # A WITH that holds the ID reads it once, not once for each walk that continues from it.
            f"WITH *, n{position}.id AS id{position}"
        )
    lists = ", ".join(f"collect(id{position})" for position in range(pivot))
    return (
        f"MATCH (n{pivot}:{kinds[pivot].label}) WHERE {associated(pivot)} "
        f"CALL (n{pivot}) {{ {' '.join(matches)} RETURN [{lists}] AS earlier }} "
        f"RETURN n{pivot}.id AS pivot, earlier"
    )


def read_half_paths(transaction: Transaction, letters: str, snapshot: Snapshot) -> HalfPaths:
    """The walks of one shape over the snapshot's edges, through circRNAs and diseases in scope."""
    kinds = [KIND_BY_LETTER[letter] for letter in letters]
    if len(letters) == 1:
        return index_half_paths(
            letters, np.flatnonzero(_allowed(snapshot, kinds[0]))[:, None], snapshot.edges
        )
    _refuse_too_many(letters, snapshot)

    found = transaction.rows(half_path_query(letters))
    columns = [
        snapshot.ids[kind].get_indexer(list(chain.from_iterable(row["earlier"][position] for row in found)))
        for position, kind in enumerate(kinds[:-1])
    ]
    pivots = snapshot.ids[kinds[-1]].get_indexer([row["pivot"] for row in found])
    nodes = np.column_stack([*columns, np.repeat(pivots, [len(row["earlier"][0]) for row in found])])
    # The database also holds other species' nodes and edges.
    nodes = nodes[(nodes >= 0).all(axis=1)]
    for position, kind in enumerate(kinds):
        nodes = nodes[_allowed(snapshot, kind)[nodes[:, position]]]
    for position, matrix in enumerate(_step_matrices(letters, snapshot)):
        if len(nodes):
            nodes = nodes[matrix[nodes[:, position], nodes[:, position + 1]]]
    return index_half_paths(letters, nodes.astype(np.int64), snapshot.edges)


def _allowed(snapshot: Snapshot, kind: Kind) -> Mask:
    return snapshot.scope.get(kind, np.ones(snapshot.size(kind), dtype=bool))


def _step_matrices(letters: str, snapshot: Snapshot) -> list[sparse.csr_array]:
    matrices = ((snapshot.matrix(step.relation).astype(bool), step.forward) for step in steps(letters))
    return [matrix if forward else matrix.T.tocsr() for matrix, forward in matrices]


def _refuse_too_many(letters: str, snapshot: Snapshot) -> None:
    ending_at = _allowed(snapshot, KIND_BY_LETTER[letters[0]]).astype(float)
    for letter, matrix in zip(letters[1:], _step_matrices(letters, snapshot), strict=True):
        ending_at = (ending_at @ matrix) * _allowed(snapshot, KIND_BY_LETTER[letter])
    count, advice = ending_at.sum(), "Choose shorter metapaths with --metapaths, such as cdc,dcd,cmc."
    if count > MAX_HALF_PATHS:
        raise LimitError(
            f"There are {count:,.0f} '{letters}' half paths; the limit is {MAX_HALF_PATHS:,}. {advice}"
        )
    require_memory(
        count * len(letters) * _BYTES_PER_NODE_READ, f"Reading {count:,.0f} '{letters}' half paths", advice
    )
