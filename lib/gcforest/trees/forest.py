"""Growing batches of trees on coded rows, and predicting with them."""

from collections.abc import Sequence

import numpy as np

from .coded import CodedRows, checked_indices
from .layout import CRITERIA, LEAF_LANES, MAX_TREE_NODES, ROWS_AHEAD, STACK_FIELDS
from .model import Trees, check_trees, join_trees
from .panels import panel_arguments, panel_rows
from .samples import prepare_samples
from .settings import TreeSettings

__all__ = [
    "TreeSettings",
    "Trees",
    "check_trees",
    "grow_trees",
    "join_trees",
    "predict_out_of_bag",
    "predict_trees",
]

Seeds = Sequence[int] | np.ndarray

# Room for this many nodes, and leaf values, is reserved at first. Memory is only used once written to.
_FIRST_ROOM = 1 << 26
_GROUP_WALKS = 520
_BLOCK_BYTES = 1 << 19
_BLOCK_TREES = 8
_LEAST_BLOCK_ROWS = 256


def grow_trees(
    rows: CodedRows,
    y: np.ndarray,
    n_outputs: int,
    weights: np.ndarray | None,
    samples: np.ndarray,
    settings: TreeSettings,
    seeds: Seeds,
) -> Trees:
    """Grow one tree for each seed on the windows of `samples`.

    `y` and `weights` have an entry for every sample of `rows`. `y` holds labels below `n_outputs`, or for
    "squared_error" a row of `n_outputs` targets. A tree depends on its own seed, not on the others.
    """
    from .kernels import grow_batch

    regression = settings.criterion == "squared_error"
    chosen = prepare_samples(len(rows.data), y, n_outputs, weights, samples, regression)
    seeds = checked_indices(np.asarray(seeds), 1 << 32, "seeds")
    if not len(seeds):
        raise ValueError("Expected a seed for each tree, got none.")

    n_trees, n_slots, n_features = len(seeds), len(chosen.indices), len(rows.offsets)
    twin_of = settings.twin_of(n_features)
    n_drawn = n_features - len(settings.twins)
    if rows.data.nbytes.bit_length() + n_slots.bit_length() > 63:
        raise ValueError(
            f"{n_slots} samples in {rows.data.nbytes} bytes are too many for one forest; use fewer."
        )
    n_rows = n_slots * len(rows.positions)
    n_rows = min(n_rows, settings.max_rows or n_rows)
    max_depth = n_rows if settings.max_depth is None else min(settings.max_depth, n_rows)
    min_leaf = min(int(settings.min_samples_leaf), n_rows)
    most_in_panel = panel_rows(rows, settings, n_rows)
    search_rows = settings.search_rows
    if most_in_panel and settings.max_features == 1:  # with nothing to compare, a sample only gives the range
        search_rows = max(2, search_rows // 16)
    limits = (
        CRITERIA[settings.criterion],
        settings.cuts == "random",
        twin_of,
        min(settings.max_features, n_drawn),
        max_depth,
        max(settings.min_samples_split, 2 * min_leaf),
        min_leaf,
        settings.bootstrap,
        n_rows,
        min(search_rows, 1 << 40),
    )
    slots = (*chosen[:4], n_slots.bit_length(), chosen.alike, n_outputs)
    scratch = (
        *_growing_scratch(n_slots, n_rows, n_drawn, n_outputs, regression, max_depth + most_in_panel),
        panel_arguments(rows, most_in_panel),
    )

    most_leaves = n_trees * min(n_rows // min_leaf, 1 << min(max_depth, 62))
    room = _FIRST_ROOM
    while True:
        nodes = np.empty(min(2 * most_leaves, room), np.int64)
        leaf_room = min(most_leaves, room // n_outputs)
        leaves = np.empty(leaf_room * n_outputs + LEAF_LANES, np.float64 if regression else np.float32)
        means, shares = (leaves, np.empty(0, np.float32)) if regression else (np.empty(0), leaves)
        roots, bag_draws, importances = (
            np.zeros(n_trees, np.int64),
            np.empty(n_trees, np.uint8),
            np.zeros(n_features),
        )
        n_nodes, n_leaves = grow_batch(
            *rows.in_bytes(), *slots, *limits, seeds, *scratch,
            nodes, means, shares, leaf_room, roots, bag_draws, importances,
        )  # fmt: skip
        if n_nodes >= 0:
            break
        if n_leaves < leaf_room and roots.max() + MAX_TREE_NODES <= len(nodes):
            raise ValueError(f"A tree needs over {MAX_TREE_NODES} nodes; set max_rows or min_samples_leaf.")
        room *= 4

    nodes.resize(n_nodes, refcheck=False)
    leaves.resize(n_leaves * n_outputs + LEAF_LANES, refcheck=False)
    leaves[-LEAF_LANES:] = 0
    if regression:
        np.ldexp(leaves, chosen.target_power, out=leaves)
    # Beyond these powers, importances keep their proportions but not their unit, and so stay finite.
    importances = np.ldexp(importances, max(-800, min(800, chosen.weight_power + 2 * chosen.target_power)))
    return Trees(n_outputs, nodes, roots, leaves, bag_draws, importances)


def predict_trees(trees: Trees, rows: CodedRows, samples: np.ndarray) -> np.ndarray:
    """The mean over the trees, in shape (samples, positions, outputs)."""
    return _average_leaves(trees, rows, samples, np.empty(0, np.int64))[0]


def predict_out_of_bag(
    trees: Trees, rows: CodedRows, samples: np.ndarray, seeds: Seeds, chunk: slice
) -> tuple[np.ndarray, np.ndarray]:
    """For `samples[chunk]`: the mean over the trees whose bag lacks the sample, and their number.

    `samples` and `seeds` are those that grew the trees. The mean is 0 where the number is.
    """
    seeds = checked_indices(np.asarray(seeds), 1 << 32, "seeds")
    if len(seeds) != len(trees):
        raise ValueError(f"Expected a seed for each of the {len(trees)} trees, got {len(seeds)}.")
    return _average_leaves(trees, rows, samples[chunk], seeds)


def _growing_scratch(
    n_slots: int, n_rows: int, n_features: int, n_outputs: int, regression: bool, most_waiting: int
) -> tuple[np.ndarray, ...]:
    """The working arrays of `grow_batch`, in the order of its arguments."""
    return (
        np.empty(1, np.uint64),  # state
        np.empty(n_features, np.int32),  # features
        np.empty(n_slots, np.float32),  # slot_weights
        np.empty((4, n_rows + ROWS_AHEAD), np.int64),  # row_lists: two of rows, then bases and runs
        np.empty(n_slots, np.int64),  # bag
        np.empty((most_waiting + 2) * STACK_FIELDS, np.int64),  # stack
        np.empty((n_rows, 4), np.float32),  # values
        np.empty(n_rows, np.float32),  # weights
        np.empty(1 + n_rows * n_outputs * regression, np.float32),  # the squared error, then the residuals
        np.empty(n_outputs),  # sums
        np.empty(3, np.int64),  # filled
    )


def _average_leaves(
    trees: Trees, rows: CodedRows, samples: np.ndarray, seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    from .kernels import AVERAGE_LEAVES

    if len(rows.offsets) != len(trees.importances):
        raise ValueError(
            f"The trees were grown on {len(trees.importances)} features, got {len(rows.offsets)}."
        )
    samples = checked_indices(samples, len(rows.data), "samples")
    real, n_outputs, n_rows = trees.leaves.dtype, trees.n_outputs, len(samples) * len(rows.positions)
    means, n_votes = np.empty((n_rows, n_outputs), real), np.empty(len(samples), np.int64)
    padded = -(-n_outputs // LEAF_LANES) * LEAF_LANES
    # Each block of rows reads every tree again, so large trees call for large blocks.
    block_bytes = max(_BLOCK_BYTES, _BLOCK_TREES * trees.nodes.nbytes // len(trees))
    row_bytes = rows.data.strides[0] // len(rows.positions) + padded * real.itemsize + 24
    block_rows = max(1, min(n_rows, max(_LEAST_BLOCK_ROWS, block_bytes // row_bytes)))
    scratch = (
        np.empty((7, _GROUP_WALKS), np.int64),
        np.empty((3, block_rows), np.int64),
        np.empty((block_rows, padded), real),
    )
    model = (trees.nodes, trees.roots, trees.leaves, seeds, trees.bag_draws)
    AVERAGE_LEAVES[real](*rows.in_bytes(), samples, *model, *scratch, means, n_votes)
    return means.reshape(len(samples), len(rows.positions), n_outputs), n_votes
