"""Growing the subtrees of a panel."""

from typing import Any

from ..layout import STACK_FIELDS
from .compiling import helper
from .nodes import may_split, peek, push, rows_at, set_leaf, set_split, store_leaf
from .panel import fill_tiles, list_rows, outer_labels, split_pieces
from .panel_search import find_panel_cut

# A node with fewer rows for each piece is better off in a new panel.
_LEAST_DENSITY = 8


@helper
def grow_panel(
    search: Any, slots: Any, growth: Any, panel: Any, n_rows: int, top: int,
    tree_top: int, first_row: int, known_constant: int,
) -> int:  # fmt: skip
    """Grow the nodes on the panel's stack. Returns the new top of the tree's stack; -1 if out of room.

    A node that has become thinly spread goes back to the tree's stack, with its rows from `first_row` on.
    It keeps only the `known_constant` features, as other nodes reorder the rest in the meantime.
    """
    fill_tiles(panel, search.codes, search.wide, n_rows)
    while top:
        node, start, end, size, depth, n_constant = peek(panel.stack, top)
        top -= STACK_FIELDS
        label, last_label = outer_labels(panel, start, end)
        if label == last_label:
            set_leaf(growth, node, label)
            continue
        feature, n_pieces = -1, end - start
        if may_split(growth, size, depth):
            if (n_pieces > 1 and size < n_pieces * _LEAST_DENSITY) or end + n_pieces >= panel.piece_room:
                list_rows(panel, start, end, rows_at(growth, depth, first_row))
                last_row = first_row + size
                tree_top = push(
                    growth.stack, tree_top, node, first_row, last_row, size, depth, known_constant
                )
                first_row = last_row
                continue
            feature, threshold, gain, _, n_constant = find_panel_cut(
                search, (panel, start, end, growth.min_leaf), max(n_constant, known_constant), True
            )
        if feature < 0:
            list_rows(panel, start, end, search.bases)
            if not store_leaf(search, slots, growth, node, search.bases, size):
                return -1
            continue
        child = set_split(growth, node, feature, threshold)
        if not child:
            return -1
        growth.importances[feature] += gain
        if search.wide:
            left_end, right_end, n_left = split_pieces(
                panel, panel.wide_tiles, start, end, feature, threshold
            )
        else:
            left_end, right_end, n_left = split_pieces(panel, panel.tiles, start, end, feature, threshold)
        top = push(panel.stack, top, child, start, left_end, n_left, depth + 1, n_constant)
        top = push(panel.stack, top, child + 1, end, right_end, size - n_left, depth + 1, n_constant)
    return tree_top
