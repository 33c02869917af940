"""Growing trees, depth first."""

import math
from typing import Any

from numba import boolean, float32, float64, int32, int64, uint8, uint64

from ..layout import MAX_TREE_NODES, SQUARED_ERROR, STACK_FIELDS, TILE_ROWS
from .chance import mix
from .compiling import helper, inlined, kernel, reads, writes
from .lanes import address, advance
from .lottery import reset_features
from .nodes import Growth, may_split, peek, push, rows_at, set_leaf, set_split, store_leaf
from .panel import PANEL_ARGUMENTS, admit, make_panel
from .panel_grow import grow_panel
from .rows import Slots, fill_bag, fill_residuals, fill_rows, partition, take_all, take_some
from .search import Search, find_cut, smaller_side

# Sampled rows on the smaller side of a best cut. With fewer, as in sparse columns, noise picks the winner.
_LEAST_EVIDENCE = 24
_RETRY_FACTOR = 8


@inlined
def _split(search: Any, slots: Any, growth: Any, rows: Any, size: int, n_constant: int, out: Any) -> Any:
    """Cut rows into `out`. Returns (feature, threshold, left rows, n_constant); feature -1 means no cut."""
    # The sample grows as the root of the size, from half of the rows up to `search_rows`.
    wanted = min(growth.search_rows, int(math.sqrt(size / 16 * growth.search_rows)) + 1)
    while True:
        whole = 2 * wanted >= size
        n_searched, min_leaf = size, growth.min_leaf
        if whole:
            n_runs = take_all(search, slots, rows, size)
        else:
            n_searched, n_runs = take_some(search, slots, rows, size, wanted, out)
            min_leaf = min(min_leaf, 1 + min_leaf * n_searched // size)
        scale = 1.0
        if search.criterion == SQUARED_ERROR:
            scale = fill_residuals(search, slots, rows if whole else out, n_searched, growth.sums)
        if scale > 0:
            feature, threshold, gain, n_constant = find_cut(
                search, n_searched, n_runs, min_leaf, n_constant, whole
            )
            trusted = whole or search.random_cuts or wanted >= _RETRY_FACTOR * growth.search_rows
            if feature >= 0 and (
                trusted or smaller_side(search, n_searched, feature, threshold) >= _LEAST_EVIDENCE
            ):
                n_left, threshold = partition(search, slots, rows, size, feature, threshold, out)
                if min(n_left, size - n_left) >= growth.min_leaf:
                    growth.importances[feature] += gain * scale * scale
                    return feature, threshold, n_left, n_constant
        if whole:
            return -1, 0, 0, n_constant
        wanted *= _RETRY_FACTOR  # the sample had no cut, too thin a one, or misjudged the leaf minimum


@helper
def _grow_tree(search: Any, slots: Any, growth: Any, panel: Any, n_rows: int, root: int) -> bool:
    """Returns whether there was room."""
    regression, stack, zero = search.criterion == SQUARED_ERROR, growth.stack, int64(0)
    top = push(stack, zero, root, zero, n_rows, n_rows, zero, zero)
    # Small nodes wait in the panel until they fill a tile; a larger one has the panel to itself.
    n_waiting = panel_top = start = n_constant = zero
    while top or n_waiting:
        if n_waiting and (not top or n_waiting + peek(stack, top)[3] > TILE_ROWS):
            top = grow_panel(search, slots, growth, panel, n_waiting, panel_top, top, start, n_constant)
            if top < 0:
                return False
            n_waiting = panel_top = zero
            continue
        node, start, end, size, depth, n_constant = peek(stack, top)
        top -= STACK_FIELDS
        rows = rows_at(growth, depth, start)
        label = slots.labels[rows[0] & slots.mask]
        if not regression and label == slots.labels[rows[size - 1] & slots.mask]:
            set_leaf(growth, node, label)
            continue
        feature = -1
        if may_split(growth, size, depth):
            if size <= panel.most_rows:
                panel_top = admit(panel, slots, panel_top, n_waiting, node, rows, size, depth)
                n_waiting += size
                continue
            feature, threshold, n_left, n_constant = _split(
                search, slots, growth, rows, size, n_constant, rows_at(growth, depth + 1, start)
            )
        if feature < 0:
            if not store_leaf(search, slots, growth, node, rows, size):
                return False
            continue
        child = set_split(growth, node, feature, threshold)
        if not child:
            return False
        top = push(stack, top, child + 1, start + n_left, end, size - n_left, depth + 1, n_constant)
        top = push(stack, top, child, start, start + n_left, n_left, depth + 1, n_constant)
    return True


@kernel(
    *(reads(uint8), boolean, int64, reads(int64), reads(int64)),
    *(reads(int64), reads(int32), reads(float64), reads(float32), int64, boolean, int64),
    *(int64, boolean, reads(int32), int64, int64, int64, int64, boolean, int64, int64, reads(int64)),
    *(writes(uint64), writes(int32), writes(float32), writes(int64, 2), writes(int64), writes(int64)),
    *(writes(float32, 2), writes(float32), writes(float32), writes(float64), writes(int64), PANEL_ARGUMENTS),
    *(writes(int64), writes(float64), writes(float32), int64, writes(int64), writes(uint8), writes(float64)),
)
def grow_batch(
    codes: Any, wide: bool, sample_bytes: int, positions: Any, offsets: Any,
    samples: Any, labels: Any, targets: Any, given_weights: Any, slot_bits: int, alike: bool, n_outputs: int,
    criterion: int, random_cuts: bool, twin_of: Any, max_features: int, max_depth: int,
    min_split: int, min_leaf: int, bootstrap: bool, max_rows: int, search_rows: int, seeds: Any,
    state: Any, features: Any, slot_weights: Any, row_lists: Any, bag: Any, stack: Any,
    values: Any, weights: Any, residuals: Any, sums: Any, filled: Any, panel_arguments: Any,
    nodes: Any, means: Any, shares: Any, leaf_room: int, roots: Any, bag_draws: Any, importances: Any,
) -> Any:  # fmt: skip
    """Grow a tree for each seed. Returns how many nodes and leaves they fill; -1 nodes if they do not fit."""
    slots = Slots(
        len(samples), slot_bits, (1 << slot_bits) - 1, alike,
        address(samples), address(labels), address(targets), address(given_weights), address(slot_weights),
    )  # fmt: skip
    rows, length = address(row_lists), row_lists.shape[1]
    tries_twins = len(features) < len(twin_of) and not random_cuts
    search = Search(
        address(codes), wide, address(offsets), address(twin_of), tries_twins,
        address(features), len(features), n_outputs,
        criterion, random_cuts, max_features, address(state),
        advance(rows, 2 * length), address(weights), advance(rows, 3 * length),
        advance(address(residuals), 1), address(residuals), address(values),
    )  # fmt: skip
    growth = Growth(
        max_depth, min_split, min_leaf, search_rows,
        rows, advance(rows, length), address(stack), address(sums), address(filled),
        address(nodes), address(means), address(shares), leaf_room, address(importances),
    )  # fmt: skip
    panel = make_panel(codes, *panel_arguments)
    filled[0] = filled[1] = 0
    for tree in range(len(seeds)):
        root = filled[0]
        if root == len(nodes):
            return -1, filled[1]
        roots[tree], filled[0], filled[2] = root, root + 1, min(len(nodes), root + MAX_TREE_NODES)
        state[0] = mix(seeds[tree], 0)
        reset_features(search, len(twin_of))
        bag_size, bag_draws[tree] = fill_bag(slots, address(bag), seeds[tree], bootstrap, sample_bytes)
        n_rows = fill_rows(slots, address(bag), bag_size, positions, max_rows, search.state, rows)
        if not _grow_tree(search, slots, growth, panel, n_rows, root):
            return -1, filled[1]
    return filled[0], filled[1]
