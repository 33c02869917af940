"""The rows of a tree: drawing them, preparing them for a search, and splitting them.

A row is one int64: where its window starts in the coded data, above the slot with its label and weight.
Samples are sorted by class, and the rows of a node stay in that order or its reverse, so each class is
one run.
"""

from collections import namedtuple
from typing import Any

import numpy as np

from ..layout import ROWS_AHEAD
from .chance import MOST_IN_BAG, bag_count, draw, mix
from .compiling import helper, inlined
from .lanes import advance, opaque, prefetch, read_code

# The data of a smaller node is still in the cache after its search.
_CACHED_ROWS = 512

Slots = namedtuple(
    "Slots",
    [
        "count",
        "bits",  # that a slot takes in a row
        "mask",
        "alike",  # whether a class's samples may share a slot for each bootstrap count, which stays cached
        "samples",
        "labels",
        "targets",
        "given_weights",
        "weights",  # in the current tree, bootstrap counts included
    ],
)


@helper
def fill_bag(slots: Any, bag: Any, seed: int, bootstrap: bool, sample_bytes: int) -> Any:
    """List the first row of each sample that a tree learns from. Returns their number, and the bags drawn."""
    size = n_draws = 0
    while size == 0:
        n_draws += bootstrap
        key, label, first, shares = mix(seed, n_draws), -1, 0, False
        for i in range(slots.count):
            if slots.labels[i] != label:
                label, first = slots.labels[i], i
                shares = slots.alike and slots.labels[min(i + MOST_IN_BAG, slots.count - 1)] == label
                shares &= i + MOST_IN_BAG < slots.count
            count = bag_count(key, slots.samples[i]) if bootstrap else 1
            slot = first + count if shares else i
            slots.weights[slot] = slots.given_weights[i] * np.float32(count)
            bag[size] = slots.samples[i] * sample_bytes << slots.bits | slot
            size += count > 0
    return size, n_draws


@inlined
def _from_stratum(state: Any, i: int, stride: float) -> int:
    start = int(i * stride)
    return start + draw(state, int((i + 1) * stride) - start)


@helper
def fill_rows(
    slots: Any, bag: Any, bag_size: int, positions: Any, max_rows: int, state: Any, rows: Any
) -> int:
    """Write the windows of the bag to `rows`, or an even draw of `max_rows` of them."""
    n_positions = len(positions)
    n_rows = bag_size * n_positions
    if n_rows <= max_rows:
        for i in range(bag_size):
            for p in range(n_positions):
                rows[i * n_positions + p] = bag[i] + (positions[p] << slots.bits)
        return n_rows
    stride = n_rows / max_rows
    for i in range(max_rows):
        window = np.uint64(_from_stratum(state, i, stride))
        sample, position = np.int64(window // np.uint64(n_positions)), window % np.uint64(n_positions)
        rows[i] = bag[sample] + (positions[position] << slots.bits)
    return max_rows


@inlined
def take_all(search: Any, slots: Any, rows: Any, n_rows: int) -> int:
    """Make all of a node's rows the searched rows. Returns the number of class runs."""
    n_runs, previous = 0, -1
    i = 0
    while i < n_rows:
        slot = rows[i] & slots.mask
        search.bases[i], search.weights[i] = rows[i] >> slots.bits, slots.weights[slot]
        label = slots.labels[slot]
        search.runs[n_runs] = i
        n_runs += label != previous
        previous, i = label, opaque(i + 1)
    search.runs[n_runs] = n_rows
    return n_runs


@helper
def take_some(search: Any, slots: Any, rows: Any, n_rows: int, wanted: int, taken: Any) -> Any:
    """Search on about `wanted` rows, copied to `taken`. Returns their number and that of the class runs.

    Rare classes get more than their share of the rows, and weights that make up for it.
    """
    least = max(4, wanted // (2 * search.n_outputs))
    start = n_taken = n_runs = 0
    while start < n_rows:
        label, inside, end = slots.labels[rows[start] & slots.mask], start, n_rows
        while end - inside > 1:
            middle = (inside + end) >> 1
            if slots.labels[rows[middle] & slots.mask] == label:
                inside = middle
            else:
                end = middle
        size = end - start
        count = min(size, max(least, size * wanted // n_rows))
        stride = size / count
        search.runs[n_runs] = n_taken
        for i in range(count):
            row = taken[n_taken] = rows[start + _from_stratum(search.state, i, stride)]
            search.bases[n_taken] = row >> slots.bits
            prefetch(search.codes, row >> slots.bits)
            search.weights[n_taken] = slots.weights[row & slots.mask] * np.float32(stride)
            n_taken += 1
        start, n_runs = end, n_runs + 1
    search.runs[n_runs] = n_taken
    return n_taken, n_runs


@inlined
def mean_target(slots: Any, rows: Any, n_rows: int, n_outputs: int, output: int) -> Any:
    """The weighted mean of one output, and the greatest distance of a target from the first one."""
    origin = slots.targets[(rows[0] & slots.mask) * n_outputs + output]
    total = weight = spread = 0.0
    for i in range(n_rows):
        slot = rows[i] & slots.mask
        distance = slots.targets[slot * n_outputs + output] - origin
        total += slots.weights[slot] * distance
        weight += slots.weights[slot]
        spread = max(spread, abs(distance))
    return origin + total / weight, spread


@inlined
def fill_residuals(search: Any, slots: Any, rows: Any, n_rows: int, means: Any) -> float:
    """Centre and scale the targets, so that float32 suffices. Returns the scale: 0 if all are equal."""
    n_outputs, scale, squares = search.n_outputs, 0.0, 0.0
    for output in range(n_outputs):
        means[output], spread = mean_target(slots, rows, n_rows, n_outputs, output)
        scale = max(scale, spread)
    if scale < 1e-300:
        return 0.0
    factor = 1 / scale
    for output in range(n_outputs):
        for i in range(n_rows):
            residual = (slots.targets[(rows[i] & slots.mask) * n_outputs + output] - means[output]) * factor
            search.residuals[output * n_rows + i] = search.weights[i] * residual
            squares += search.weights[i] * residual * residual
    search.squared_error[0] = squares
    return scale


@inlined
def partition(search: Any, slots: Any, rows: Any, n_rows: int, feature: int, threshold: int, out: Any) -> Any:
    """Write left rows to the front of `out` and right rows to its back, without a branch.

    Returns the number of left rows and the final threshold, which for best cuts is midway between the sides.
    """
    column = advance(search.codes, search.offsets[feature])
    if search.random_cuts:
        return _partition(column, search.wide, slots.bits, rows, n_rows, threshold, out)[0], threshold
    return _partition(column, search.wide, slots.bits, rows, n_rows, threshold, out)


@inlined
def _partition(
    column: Any, wide: bool, slot_bits: int, rows: Any, n_rows: int, threshold: int, out: Any
) -> Any:
    back = advance(out, n_rows)
    # As unsigned distances from the threshold, the nearest right code is least, the nearest left greatest.
    above, below = np.uint64(1 << 16), np.uint64(0)
    i = n_left = 0
    while i < n_rows:
        if n_rows > _CACHED_ROWS:
            prefetch(column, rows[i + ROWS_AHEAD] >> slot_bits)
        row, back, i = rows[i], advance(back, -1), opaque(i + 1)
        distance = read_code(column, row >> slot_bits, wide) - threshold - 1
        above, below = min(above, np.uint64(distance)), max(below, np.uint64(distance))
        out[n_left] = back[n_left] = row
        n_left += distance < 0
    return n_left, threshold + 1 + (np.int64(above + below) >> 1)
