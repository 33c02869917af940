"""The search for a random cut in a node of a panel, by Gini impurity."""

from typing import Any

import numpy as np

from ..layout import PANEL_LANES, TILE_ROWS
from .bitsets import as_columns, as_mask, count_bits, extremes
from .chance import draw_cuts
from .compiling import inlined
from .lanes import (
    advance,
    bits,
    full_like,
    greatest,
    load,
    lowest_bit,
    maximum,
    minimum,
    opaque,
    ramp,
    store,
    where,
)
from .lottery import feature_lottery
from .panel import column
from .score import NO_GAIN, add_class, gini_gains, no_classes, winner


@inlined
def _ranges(panel: Any, tiles: Any, start: int, end: int, places: Any) -> Any:
    """The least and the greatest code in four columns."""
    high_a = high_b = high_c = high_d = full_like(column(panel, tiles, start, 0), 0)
    low_a = low_b = low_c = low_d = full_like(high_a, -1)
    while start < end:
        members = as_mask(panel.piece_rows[start], TILE_ROWS)
        a, b = column(panel, tiles, start, places[0]), column(panel, tiles, start, places[1])
        c, d = column(panel, tiles, start, places[2]), column(panel, tiles, start, places[3])
        low_a, high_a = where(members, minimum(low_a, a), low_a), where(members, maximum(high_a, a), high_a)
        low_b, high_b = where(members, minimum(low_b, b), low_b), where(members, maximum(high_b, b), high_b)
        low_c, high_c = where(members, minimum(low_c, c), low_c), where(members, maximum(high_c, c), high_c)
        low_d, high_d = where(members, minimum(low_d, d), low_d), where(members, maximum(high_d, d), high_d)
        start = opaque(start + 1)
    return extremes((low_a, low_b, low_c, low_d), (high_a, high_b, high_c, high_d))


@inlined
def _cut_four(state: Any, panel: Any, tiles: Any, start: int, end: int, places: Any, first_lane: int) -> int:
    """Draw a cut in each of four columns and note its left rows. Returns a bit for each one that varies."""
    low, high = _ranges(panel, tiles, start, end, places)
    varying = bits(low < high)
    if not varying:
        return varying
    thresholds, out = draw_cuts(state, low, high), advance(panel.left_rows, first_lane)
    store(panel.thresholds, first_lane, thresholds)
    a, b, c, d = as_columns(thresholds, tiles)
    while start < end:
        out[0], out[1], out[2], out[3] = (
            bits(column(panel, tiles, start, places[0]) <= a),
            bits(column(panel, tiles, start, places[1]) <= b),
            bits(column(panel, tiles, start, places[2]) <= c),
            bits(column(panel, tiles, start, places[3]) <= d),
        )
        start, out = opaque(start + 1), advance(out, PANEL_LANES)
    return varying


@inlined
def _best_lane(panel: Any, start: int, end: int, min_leaf: int, usable: int, to_beat: Any, lanes: Any) -> Any:
    """As `score.best_lane`, over the first `lanes` (a constant) cuts."""
    part = n_left = full_like(ramp(lanes, 1), 0)
    sums, total, label, size = no_classes(part), np.float32(0), -1, 0
    for piece in range(start, end):
        first, members = panel.piece_tiles[piece] * TILE_ROWS, panel.piece_rows[piece]
        left = load(panel.left_rows, (piece - start) * PANEL_LANES, lanes)
        if min_leaf > 1:
            n_left, size = n_left + count_bits(left & members), size + count_bits(members)
        while members:
            row = first + lowest_bit(members)
            if panel.labels[row] != label:
                sums, label = add_class(sums, part, total), panel.labels[row]
                part, total = full_like(part, 0), np.float32(0)
            group, weight = members & panel.peers[row], panel.weights[row]
            part = part + count_bits(left & group) * weight
            total += np.float32(count_bits(group)) * weight
            members ^= group
    gains, impurity = gini_gains(add_class(sums, part, total))
    allowed = as_mask(usable, lanes)
    if min_leaf > 1:
        allowed = allowed & (min_leaf <= n_left) & (n_left <= size - min_leaf)
    gains = where(allowed, maximum(gains, 0), NO_GAIN)
    return winner(gains, greatest(gains), impurity, to_beat)


@inlined
def _try_features(search: Any, node: Any, first: int, count: int, competing: bool, to_beat: Any) -> Any:
    (panel, start, end, min_leaf), features, last = node, advance(search.features, first), count - 1
    varying = i = 0
    while i < count:
        places = (
            panel.places[features[i]],
            panel.places[features[min(i + 1, last)]],
            panel.places[features[min(i + 2, last)]],
            panel.places[features[min(i + 3, last)]],
        )
        if search.wide:
            varying |= _cut_four(search.state, panel, panel.wide_tiles, start, end, places, i) << i
        else:
            varying |= _cut_four(search.state, panel, panel.tiles, start, end, places, i) << i
        i = opaque(i + 4)
    varying &= (1 << count) - 1
    if not varying:
        return varying, to_beat, -1, False, 0
    usable = varying if competing else varying & -varying
    if count <= 4:
        gain, best, perfect = _best_lane(panel, start, end, min_leaf, usable, to_beat, 4)
    else:
        gain, best, perfect = _best_lane(panel, start, end, min_leaf, usable, to_beat, PANEL_LANES)
    if best < 0:
        return varying, gain, -1, False, 0
    return varying, gain, features[best], perfect, int(panel.thresholds[best])


find_panel_cut = feature_lottery(_try_features, PANEL_LANES, 0)
