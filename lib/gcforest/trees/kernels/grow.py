"""Growing trees, depth first."""

import math
from collections import namedtuple
from typing import Any

from numba import boolean, float32, float64, int32, int64, uint8, uint64

from ..layout import (
    JUMP_SHIFT,
    LEAF_FLAG,
    MAX_TREE_NODES,
    SQUARED_ERROR,
    STACK_FIELDS,
    THRESHOLD_MASK,
    THRESHOLD_SHIFT,
)
from .chance import mix
from .compiling import helper, inlined, kernel, reads, writes
from .lanes import address, advance
from .rows import Slots, fill_bag, fill_residuals, fill_rows, mean_target, partition, take_all, take_some
from .search import Search, find_cut

# Sampled rows on the smaller side of a best cut. With fewer, as in sparse columns, noise picks the winner.
_LEAST_EVIDENCE = 24

Growth = namedtuple(
    "Growth",
    [
        "max_depth",
        "min_split",
        "min_leaf",
        "search_rows",
        "rows",  # nodes at even depths keep their rows here
        "other_rows",  # and those at odd depths here
        "stack",
        "means",
        "nodes",
        "node_room",
        "leaves",
        "leaf_room",
        "importances",
    ],
)


@inlined
def _push(stack: Any, top: int, node: int, start: int, end: int, depth: int, n_constant: int) -> int:
    stack[top], stack[top + 1], stack[top + 2], stack[top + 3], stack[top + 4] = (
        node,
        start,
        end,
        depth,
        n_constant,
    )
    return top + STACK_FIELDS


@inlined
def _fill_leaf(slots: Any, rows: Any, n_rows: int, n_outputs: int, regression: bool, leaf: Any) -> None:
    if regression:
        for output in range(n_outputs):
            leaf[output] = mean_target(slots, rows, n_rows, n_outputs, output)[0]
        return
    for label in range(n_outputs):
        leaf[label] = 0
    weight = 0.0
    for i in range(n_rows):
        slot = rows[i] & slots.mask
        leaf[slots.labels[slot]] += slots.weights[slot]
        weight += slots.weights[slot]
    for label in range(n_outputs):
        leaf[label] /= weight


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
            scale = fill_residuals(search, slots, rows if whole else out, n_searched, growth.means)
        if scale > 0:
            feature, threshold, gain, n_constant = find_cut(
                search, n_searched, n_runs, min_leaf, n_constant, whole
            )
            if feature >= 0:
                n_left, threshold = partition(search, slots, rows, size, feature, threshold, out)
                smaller = min(n_left, size - n_left)
                trusted = whole or search.random_cuts or smaller * n_searched >= _LEAST_EVIDENCE * size
                if trusted and smaller >= growth.min_leaf:
                    growth.importances[feature] += gain * scale * scale
                    return feature, threshold, n_left, n_constant
        if whole:
            return -1, 0, 0, n_constant
        wanted *= 8  # the sample had no cut, too thin a one, or misjudged the leaf minimum


@helper
def _grow_tree(search: Any, slots: Any, growth: Any, n_rows: int, root: int, n_leaves: int) -> Any:
    """Returns the new numbers of nodes and stored leaves; the first is -1 if there was too little room."""
    regression, n_outputs, stack = search.criterion == SQUARED_ERROR, search.n_outputs, growth.stack
    n_nodes, node_room = root + 1, min(growth.node_room, root + MAX_TREE_NODES)
    top = _push(stack, int64(0), root, int64(0), n_rows, int64(0), int64(0))
    while top:
        top -= STACK_FIELDS
        node, start, end, depth, n_constant = (
            stack[top],
            stack[top + 1],
            stack[top + 2],
            stack[top + 3],
            stack[top + 4],
        )
        rows = advance(growth.other_rows if depth & 1 else growth.rows, start)
        spare = advance(growth.rows if depth & 1 else growth.other_rows, start)
        size, label = end - start, slots.labels[rows[0] & slots.mask]
        if not regression and label == slots.labels[rows[size - 1] & slots.mask]:
            growth.nodes[node] = LEAF_FLAG | label << THRESHOLD_SHIFT
            continue
        feature = -1
        if depth < growth.max_depth and size >= growth.min_split:
            feature, threshold, n_left, n_constant = _split(
                search, slots, growth, rows, size, n_constant, spare
            )
        if feature < 0:
            if n_leaves == growth.leaf_room:
                return -1, n_leaves
            _fill_leaf(slots, rows, size, n_outputs, regression, advance(growth.leaves, n_leaves * n_outputs))
            growth.nodes[node] = LEAF_FLAG | (n_outputs + n_leaves) << THRESHOLD_SHIFT
            n_leaves += 1
            continue
        if n_nodes + 2 > node_room:
            return -1, n_leaves
        headroom = THRESHOLD_MASK - threshold
        growth.nodes[node] = (n_nodes - node) << JUMP_SHIFT | headroom << THRESHOLD_SHIFT | feature
        top = _push(stack, top, n_nodes + 1, start + n_left, end, depth + 1, n_constant)
        top = _push(stack, top, n_nodes, start, start + n_left, depth + 1, n_constant)
        n_nodes += 2
    return n_nodes, n_leaves


@kernel(
    *(reads(uint8), boolean, int64, reads(int64), reads(int64)),
    *(reads(int64), reads(int32), reads(float64), reads(float32), int64, int64),
    *(int64, boolean, int64, int64, int64, int64, boolean, int64, int64, reads(int64)),
    *(writes(uint64), writes(int32), writes(float32), writes(int64, 2), writes(int64), writes(int64)),
    *(writes(float32, 2), writes(float32), writes(float32), writes(float64)),
    *(writes(int64), writes(float64, 2), writes(int64), writes(uint8), writes(float64)),
)
def grow_batch(
    codes: Any, wide: bool, sample_bytes: int, positions: Any, offsets: Any,
    samples: Any, labels: Any, targets: Any, given_weights: Any, slot_bits: int, n_outputs: int,
    criterion: int, random_cuts: bool, max_features: int, max_depth: int, min_split: int, min_leaf: int,
    bootstrap: bool, max_rows: int, search_rows: int, seeds: Any,
    state: Any, features: Any, slot_weights: Any, row_lists: Any, bag: Any, stack: Any,
    values: Any, weights: Any, residuals: Any, means: Any,
    nodes: Any, leaves: Any, roots: Any, bag_draws: Any, importances: Any,
) -> Any:  # fmt: skip
    """Grow a tree for each seed. Returns how many nodes and leaves they fill; -1 nodes if they do not fit."""
    slots = Slots(
        len(samples), slot_bits, (1 << slot_bits) - 1,
        address(samples), address(labels), address(targets), address(given_weights), address(slot_weights),
    )  # fmt: skip
    rows, length = address(row_lists), row_lists.shape[1]
    search = Search(
        address(codes), wide, address(offsets), address(features), len(offsets), n_outputs,
        criterion, random_cuts, max_features, address(state),
        advance(rows, 2 * length), address(weights), advance(rows, 3 * length),
        advance(address(residuals), 1), address(residuals), address(values),
    )  # fmt: skip
    growth = Growth(
        max_depth, min_split, min_leaf, search_rows,
        rows, advance(rows, length), address(stack), address(means),
        address(nodes), len(nodes), address(leaves), len(leaves), address(importances),
    )  # fmt: skip
    n_nodes = n_leaves = int64(0)
    for tree in range(len(seeds)):
        if n_nodes == len(nodes):
            return -1, n_leaves
        state[0] = mix(seeds[tree], 0)
        for feature in range(len(features)):
            features[feature] = feature
        bag_size, bag_draws[tree] = fill_bag(slots, address(bag), seeds[tree], bootstrap)
        n_rows = fill_rows(
            slots, address(bag), bag_size, sample_bytes, positions, max_rows, search.state, rows
        )
        roots[tree] = n_nodes
        n_nodes, n_leaves = _grow_tree(search, slots, growth, n_rows, n_nodes, n_leaves)
        if n_nodes < 0:
            break
    return n_nodes, n_leaves
