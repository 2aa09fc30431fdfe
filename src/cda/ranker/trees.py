"""Boosted trees as look-up tables.

A tree has at most `SPLITS` splits. Their outcomes for a pair make one byte, which indexes the tree's table.
That takes one look-up a tree, where walking it takes several a level.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cda.ranker.table import Arrays

SPLITS = 7


def tree_arrays(trees: Sequence[NDArray[Any]], weight: float) -> dict[str, NDArray[Any]]:
    """From the node records of scikit-learn's histogram boosting, in which a parent precedes its children.

    `tree_steps` is what each split on a pair's path adds to `tree_roots`, the mean leaf value.
    """
    features = np.zeros((len(trees), SPLITS), dtype=np.int64)
    thresholds = np.full((len(trees), SPLITS), np.inf)
    steps, roots = np.zeros((len(trees), 2**SPLITS, SPLITS)), np.zeros(len(trees))
    codes = np.arange(2**SPLITS)
    for number, nodes in enumerate(trees):
        splits = np.flatnonzero(nodes["is_leaf"] == 0)
        children = np.stack([nodes["left"], nodes["right"]], axis=1)
        means = nodes["value"] * weight
        for node in splits[::-1]:
            counts = nodes["count"][children[node]]
            means[node] = means[children[node]] @ counts / counts.sum()
        here = np.zeros(len(codes), dtype=np.int64)
        for place, node in enumerate(splits):
            reached = here == node
            here[reached] = children[node][codes[reached] >> (SPLITS - 1 - place) & 1]
            steps[number, reached, place] = means[here[reached]] - means[node]
        features[number, : len(splits)] = nodes["feature_idx"][splits]
        thresholds[number, : len(splits)] = nodes["num_threshold"][splits]
        roots[number] = means[0]
    # The greatest float32 that is not above the threshold sends every float32 the same way.
    rounded = thresholds.astype(np.float32)
    rounded = np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
    return {
        "tree_features": features,
        "tree_thresholds": rounded,
        "tree_steps": steps,
        "tree_roots": roots,
    }


def tree_sum(arrays: Arrays, columns: Sequence[NDArray[np.float32]]) -> NDArray[np.float64]:
    """The trees' total for each pair. `columns` holds a flat array for each feature."""
    leaves = arrays["tree_roots"][:, None] + arrays["tree_steps"].sum(axis=2)
    total = np.zeros(len(columns[0]))
    for tree, table in enumerate(leaves):
        total += table.take(_codes(arrays, tree, columns))
    return total


def tree_shares(arrays: Arrays, columns: Sequence[NDArray[np.float32]]) -> NDArray[np.float64]:
    """What each feature adds to one pair's total, above the sum of the roots."""
    steps = [table[_codes(arrays, tree, columns)[0]] for tree, table in enumerate(arrays["tree_steps"])]
    return np.bincount(arrays["tree_features"].ravel(), np.ravel(steps), len(columns)).astype(np.float64)


def _codes(arrays: Arrays, tree: int, columns: Sequence[NDArray[np.float32]]) -> NDArray[np.uint8]:
    codes = np.zeros(len(columns[0]), dtype=np.uint8)
    for feature, threshold in zip(
        arrays["tree_features"][tree], arrays["tree_thresholds"][tree], strict=True
    ):
        codes += codes
        codes += (columns[feature] > threshold).view(np.uint8)
    return codes
