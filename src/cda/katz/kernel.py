"""The GIP kernel of many binary profiles, as a product that never forms it.

With n_i diseases in profile i and o_ij in common, the kernel is exp(-g n_i) exp(-g n_j) (1 + q)^o_ij for
q = exp(2g) - 1, and (1 + q)^o_ij sums q^|S| over the sets S of diseases that both hold. So the kernel is
F F' for a sparse F with one column per set. A set that only one profile holds touches only the diagonal,
which is known to be 1, so it needs no column. A long profile has too many sets, and gets its kernel column.
"""

import numpy as np
from scipy import sparse

from cda.graph import Floats, Ints
from cda.memory import require_memory

_FEW_PROFILES = 500  # up to here, plain kernel columns are quicker
_CELLS_PER_PRODUCT = 4_000_000
_ROWS_IN_CACHE = 128


def distinct_rows(matrix: sparse.csr_array) -> tuple[sparse.csr_array, Ints]:
    """The distinct rows of a binary matrix, and which of them each row is."""
    # Rows are told apart by sums of random 64-bit keys; a million rows collide with odds under 1e-7.
    keys = np.random.default_rng(0).integers(2**64, size=matrix.shape[1], dtype=np.uint64)
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(keys[matrix.indices])])
    _, first, which = np.unique(np.diff(running[matrix.indptr]), return_index=True, return_inverse=True)
    return matrix[first], which


class GipKernel:
    """Of a binary matrix's rows. Equal rows share one profile, and `kernel @ values` has a row per row."""

    def __init__(self, matrix: sparse.csr_array, bandwidth: float | None = None) -> None:
        rows = matrix.shape[0]
        bandwidth = bandwidth or rows / matrix.nnz
        profiles, self.profile_of = distinct_rows(matrix)
        self.profiles, count = profiles, profiles.shape[0]
        self.members = sparse.csr_array((np.ones(rows), (self.profile_of, np.arange(rows))))
        # A profile of n diseases has 2^n sets, and an entry of F costs about eight of a dense column.
        longest = np.log2(count) - 3 if count > _FEW_PROFILES else -1
        lengths = np.diff(profiles.indptr)
        is_long = lengths > longest
        self.long = np.flatnonzero(is_long)
        require_memory(
            16.0 * len(self.long) * (count + matrix.shape[1]),
            "The circRNA kernel",
            "Train another model, or on fewer sources.",
        )
        columns = profiles @ (2.0 * profiles[self.long].T.toarray())
        columns -= lengths[:, None]
        columns -= lengths[self.long]
        columns *= bandwidth
        self.long_columns = np.exp(columns, out=columns)
        self.sets = None
        if not is_long.all():
            self.sets = _shared_sets(profiles, np.flatnonzero(~is_long), bandwidth)
            self.rest_of_diagonal = 1 - self.sets.multiply(self.sets).sum(axis=1)

    def __matmul__(self, values: Floats) -> Floats:
        return self.among_profiles(self.members @ values)[self.profile_of]

    def among_profiles(self, values: Floats | sparse.csr_array) -> Floats:
        """The product with values, and a result, of one row per profile. Sparse values are much quicker."""
        if self.sets is None:
            return self.long_columns @ values
        product, of_long = np.empty(values.shape), values[self.long]
        for start in range(0, len(product), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            product[rows] = self.long_columns[rows] @ of_long
        width = max(_CELLS_PER_PRODUCT // max(self.sets.shape), 8)
        for start in range(0, values.shape[1], width):
            part = values[:, start : start + width]
            part = part.toarray() if isinstance(part, sparse.sparray) else np.ascontiguousarray(part)
            through_sets = self.sets @ (self.sets.T @ part)
            product[:, start : start + width] += through_sets + self.rest_of_diagonal[:, None] * part
        product[self.long] = (values.T @ self.long_columns).T
        return product


def _shared_sets(profiles: sparse.csr_array, holders: Ints, bandwidth: float) -> sparse.csr_array:
    """F for the rows `holders`, grown a disease at a time from the sets that several profiles hold."""
    profiles = profiles.sorted_indices()
    lengths = np.diff(profiles.indptr)
    sets = np.zeros(len(holders), dtype=np.int64)
    following = profiles.indptr[holders].astype(np.int64)  # where each set's next disease may come from
    columns: list[sparse.coo_array] = []
    while len(holders):
        size = len(columns)
        # exp(-g n) q^(size / 2), arranged so that nothing overflows.
        values = np.exp(-bandwidth * (lengths[holders] - size)) * (-np.expm1(-2 * bandwidth)) ** (size / 2)
        columns.append(sparse.coo_array((values, (holders, sets)), shape=(len(lengths), sets.max() + 1)))

        choices = profiles.indptr[holders + 1] - following
        grown = np.repeat(np.arange(len(holders)), choices)
        added = following[grown] + np.arange(len(grown)) - (np.cumsum(choices) - choices)[grown]
        keys = sets[grown] * profiles.shape[1] + profiles.indices[added]
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        shared = counts[which] > 1
        holders, following = holders[grown[shared]], added[shared] + 1
        sets = (np.cumsum(counts > 1) - 1)[which[shared]]
    return sparse.hstack(columns, format="csr")
