"""Grown trees as a few flat arrays. `layout` describes a node."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from .layout import FEATURE_MASK, JUMP_SHIFT, LEAF_LANES, LEAF_MASK, MAX_TREE_NODES, THRESHOLD_SHIFT


@dataclass(frozen=True, eq=False)
class Trees:
    n_outputs: int
    nodes: np.ndarray
    roots: np.ndarray
    leaves: np.ndarray  # `n_outputs` values for each stored leaf, then padding; float64 for regression
    bag_draws: np.ndarray  # how many bags each tree drew until one was not empty; 0 without bootstrap
    importances: np.ndarray  # each feature's weighted decrease in impurity, summed over the trees

    def __len__(self) -> int:
        return len(self.roots)


def join_trees(batches: Iterable[Trees]) -> Trees:
    """The trees of all batches, in order, in arrays of their own. Each batch is let go once it is copied."""
    left = list(batches)
    kinds = {(trees.n_outputs, len(trees.importances), trees.leaves.dtype) for trees in left}
    if len(kinds) != 1:
        raise ValueError(f"Expected batches of one kind (outputs, features, leaf type), got {kinds}.")
    ((n_outputs, _, leaf_type),) = kinds
    node_starts = [0, *accumulate(len(trees.nodes) for trees in left)]
    value_starts = [0, *accumulate(len(trees.leaves) - LEAF_LANES for trees in left)]
    joined = Trees(
        n_outputs,
        np.empty(node_starts.pop(), np.int64),
        np.concatenate([trees.roots + start for trees, start in zip(left, node_starts, strict=True)]),
        np.zeros(value_starts.pop() + LEAF_LANES, leaf_type),
        np.concatenate([trees.bag_draws for trees in left]),
        np.add.reduce([trees.importances for trees in left]),
    )
    while left:
        batch, first_node, first_value = left.pop(), node_starts.pop(), value_starts.pop()
        nodes, values = joined.nodes[first_node:][: len(batch.nodes)], batch.leaves[:-LEAF_LANES]
        nodes[:], joined.leaves[first_value:][: len(values)] = batch.nodes, values
        if first_value and len(values):
            is_stored = (nodes < 0) & (_leaf_numbers(nodes) >= n_outputs)
            nodes += is_stored * (first_value // n_outputs << THRESHOLD_SHIFT)
    return joined


def check_trees(trees: Trees, n_features: int) -> None:
    """Raise ValueError unless every walk stays inside the arrays and ends. For trees read from a file."""

    def require(condition: object, fault: str) -> None:
        if not condition:
            raise ValueError(f"The trees are damaged: {fault}.")

    for name, dtypes in (
        ("nodes", ["int64"]),
        ("roots", ["int64"]),
        ("leaves", ["float32", "float64"]),
        ("bag_draws", ["uint8"]),
        ("importances", ["float64"]),
    ):
        array = getattr(trees, name)
        require(
            isinstance(array, np.ndarray)
            and array.ndim == 1
            and array.flags.c_contiguous
            and array.dtype in dtypes,
            f"{name} is not a contiguous vector of {' or '.join(dtypes)}",
        )
    nodes, roots, n_outputs = trees.nodes, trees.roots, trees.n_outputs
    require(isinstance(n_outputs, int | np.integer) and 0 < n_outputs < 1 << 31, f"{n_outputs!r} outputs")
    require(len(trees.importances) == n_features, f"{len(trees.importances)} features, not {n_features}")
    require(0 < len(roots) == len(trees.bag_draws), "no trees, or not one bag for each")
    n_values = len(trees.leaves) - LEAF_LANES
    require(n_values >= 0 and n_values % n_outputs == 0, "the leaves are incomplete")
    require(np.isfinite(trees.leaves).all(), "a leaf is not finite")
    require(((roots >= 0) & (roots < len(nodes))).all(), "a root is out of range")
    require((nodes & FEATURE_MASK).max() < n_features, "a feature is out of range")
    splits = np.flatnonzero(nodes >= 0)
    jumps = nodes[splits] >> JUMP_SHIFT
    require(((jumps > 0) & (jumps + 1 < MAX_TREE_NODES)).all(), "a jump is out of range")
    require((splits + jumps + 1 < len(nodes)).all(), "a child is out of range")
    n_leaves = n_outputs + _n_stored_leaves(trees)
    require((_leaf_numbers(nodes[nodes < 0]) < n_leaves).all(), "a leaf is out of range")


def _leaf_numbers(nodes: np.ndarray) -> np.ndarray:
    return nodes >> THRESHOLD_SHIFT & LEAF_MASK


def _n_stored_leaves(trees: Trees) -> int:
    return (len(trees.leaves) - LEAF_LANES) // trees.n_outputs
