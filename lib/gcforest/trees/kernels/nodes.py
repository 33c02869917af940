"""Writing a tree's nodes, and the stack of those that are still to grow."""

from collections import namedtuple
from typing import Any

from ..layout import JUMP_SHIFT, LEAF_FLAG, SQUARED_ERROR, STACK_FIELDS, THRESHOLD_MASK, THRESHOLD_SHIFT
from .compiling import helper, inlined
from .lanes import advance, opaque
from .rows import mean_target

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
        "sums",  # scratch, with a number for each output
        "filled",  # the numbers of nodes and of stored leaves, and the most nodes allowed
        "nodes",
        "means",  # the stored leaves of regression trees
        "shares",  # or those of classification trees
        "leaf_room",
        "importances",
    ],
)


@inlined
def push(
    stack: Any, top: int, node: int, start: int, end: int, size: int, depth: int, n_constant: int
) -> int:
    entry = advance(stack, top)
    entry[0], entry[1], entry[2], entry[3], entry[4], entry[5] = node, start, end, size, depth, n_constant
    return top + STACK_FIELDS


@inlined
def peek(stack: Any, top: int) -> Any:
    entry = advance(stack, top - STACK_FIELDS)
    return entry[0], entry[1], entry[2], entry[3], entry[4], entry[5]


@inlined
def rows_at(growth: Any, depth: int, start: int) -> Any:
    return advance(growth.other_rows if depth & 1 else growth.rows, start)


@inlined
def may_split(growth: Any, size: int, depth: int) -> bool:
    return depth < growth.max_depth and size >= growth.min_split


@inlined
def set_leaf(growth: Any, node: int, number: int) -> None:
    """The number of a pure leaf is its label."""
    growth.nodes[node] = LEAF_FLAG | number << THRESHOLD_SHIFT


@helper
def store_leaf(search: Any, slots: Any, growth: Any, node: int, rows: Any, n_rows: int) -> bool:
    """Returns whether there was room."""
    n_leaves, n_outputs, sums = growth.filled[1], search.n_outputs, growth.sums
    if n_leaves == growth.leaf_room:
        return False
    set_leaf(growth, node, n_outputs + n_leaves)
    growth.filled[1], first = n_leaves + 1, n_leaves * n_outputs
    if search.criterion == SQUARED_ERROR:
        for output in range(n_outputs):
            growth.means[first + output] = mean_target(slots, rows, n_rows, n_outputs, output)[0]
        return True
    for label in range(n_outputs):
        sums[label] = 0
    weight, i = 0.0, 0
    while i < n_rows:
        slot, i = rows[i] & slots.mask, opaque(i + 1)
        sums[slots.labels[slot]] += slots.weights[slot]
        weight += slots.weights[slot]
    factor = 1 / weight
    for label in range(n_outputs):
        growth.shares[first + label] = sums[label] * factor
    return True


@inlined
def set_split(growth: Any, node: int, feature: int, threshold: int) -> int:
    """Returns the left child, or 0 if there is no room."""
    child, headroom = growth.filled[0], THRESHOLD_MASK - threshold
    if child + 2 > growth.filled[2]:
        return 0
    growth.nodes[node] = (child - node) << JUMP_SHIFT | headroom << THRESHOLD_SHIFT | feature
    growth.filled[0] = child + 2
    return child
