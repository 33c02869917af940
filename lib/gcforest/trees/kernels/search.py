"""The search for one node's cut, four features at a time."""

from collections import namedtuple
from typing import Any

from .bitsets import as_mask
from .chance import draw_cuts
from .compiling import inlined
from .lanes import advance, bits, full_like, lane, maximum, minimum, opaque, ramp, read_code, read_quad, store
from .lottery import feature_lottery
from .score import best_lane

Search = namedtuple(
    "Search",
    [
        "codes",  # the coded data, as bytes
        "wide",  # whether a code has two bytes
        "offsets",  # of each feature, in bytes
        "twin_of",  # each feature's twin, or itself
        "tries_twins",
        "features",  # a permutation that starts with the features known to be constant in the node
        "n_features",
        "n_outputs",
        "criterion",
        "random_cuts",
        "max_features",
        "state",  # of the random generator
        "bases",  # where each searched row starts in `codes`
        "weights",  # of the searched rows
        "runs",  # classes: the bounds of each class among the searched rows
        "residuals",  # regression: weight * (target - mean) of the searched rows, output by output
        "squared_error",  # regression: the impurity of the searched rows
        "values",  # four features of each searched row
    ],
)

# The grid already tries most ways to split this few rows.
_ZOOM_ROWS = 8


@inlined
def _gather(search: Any, n_rows: int, f0: int, f1: int, f2: int, f3: int) -> Any:
    """Fill `search.values`, and return each feature's least and greatest value."""
    codes, offsets, bases, values, wide = (
        search.codes,
        search.offsets,
        search.bases,
        search.values,
        search.wide,
    )
    a, b = advance(codes, offsets[f0]), advance(codes, offsets[f1])
    c, d = advance(codes, offsets[f2]), advance(codes, offsets[f3])
    low, high = full_like(ramp(4, 1), 1 << 16), full_like(ramp(4, 1), 0)
    i = 0
    while i < n_rows:
        row = read_quad((a, b, c, d), bases[i], wide)
        store(values, 4 * i, row)
        low, high = minimum(low, row), maximum(high, row)
        i = opaque(i + 1)
    return low, high


@inlined
def _try_features(search: Any, node: Any, first: int, count: int, competing: bool, to_beat: Any) -> Any:
    (n_rows, n_runs, min_leaf), drawn, last = node, advance(search.features, first), count - 1
    a, b, c, d = drawn[0], drawn[min(1, last)], drawn[min(2, last)], drawn[last]
    varying, feature, perfect, cut, twin_of, twins_turn = 0, -1, False, (0, 0, 0), search.twin_of, False
    while True:
        low, high = _gather(search, n_rows, a, b, c, d)
        varying = bits(low < high) & ((1 << count) - 1)
        if not varying:
            break
        usable = as_mask(varying if competing else varying & -varying, 4)
        if search.random_cuts:
            cuts = draw_cuts(search.state, low, high)
            gain, best, pure = best_lane(search, n_rows, n_runs, min_leaf, cuts, usable, to_beat)
            threshold = lane(cuts, best & 3)
        else:
            grid = low + 0.5 + ramp(64, 4) * ((high - low - 1) * (1 / 15))
            gain, best, pure = best_lane(search, n_rows, n_runs, min_leaf, grid, usable, to_beat)
            threshold = lane(grid, best & 63)
        if best >= 0:
            to_beat, feature, perfect = gain, drawn[best & 3], pure
            feature = twin_of[feature] if twins_turn else feature
            cut = int(threshold), int(lane(low, best & 3)), int(lane(high, best & 3)) - 1
        if not search.tries_twins or twins_turn or perfect:
            break
        if (twin_of[a], twin_of[b], twin_of[c], twin_of[d]) == (a, b, c, d):
            break
        a, b, c, d, twins_turn = twin_of[a], twin_of[b], twin_of[c], twin_of[d], True
    return varying, to_beat, feature, perfect, cut


_best_of_drawn = feature_lottery(_try_features, 4, (0, 0, 0))


@inlined
def find_cut(search: Any, n_rows: int, n_runs: int, min_leaf: int, n_constant: int, whole: bool) -> Any:
    """Return (feature, threshold, gain, n_constant); the feature is -1 if no cut is usable.

    Features found constant are handed down only if the searched rows are the `whole` node.
    """
    feature, (threshold, lowest, highest), best, perfect, n_constant = _best_of_drawn(
        search, (n_rows, n_runs, min_leaf), n_constant, whole
    )
    if highest - lowest > 15 and n_rows > _ZOOM_ROWS and not (perfect or search.random_cuts):
        threshold, best = _zoom(search, n_rows, n_runs, min_leaf, feature, threshold, best, lowest, highest)
    return feature, threshold, best, n_constant


@inlined
def _zoom(
    search: Any,
    n_rows: int,
    n_runs: int,
    min_leaf: int,
    feature: int,
    threshold: int,
    best: Any,
    lowest: int,
    highest: int,
) -> Any:
    """Refine a threshold from the grid by spending all lanes on its surroundings."""
    low, high = _gather(search, n_rows, feature, feature, feature, feature)
    step = (highest - lowest + 14) // 15
    while step > 1:
        reach = max(step, 31)
        start, end = max(lowest, threshold - reach), min(highest, threshold + reach)
        grid = ramp(64, 1) * ((end - start) / 63) + (start + 0.5)
        gain, winner, _ = best_lane(search, n_rows, n_runs, min_leaf, grid, low < high, best)
        if winner >= 0:
            best, threshold = gain, int(lane(grid, winner))
        step = (end - start + 62) // 63
    return threshold, best


@inlined
def smaller_side(search: Any, n_rows: int, feature: int, threshold: int) -> int:
    """How many of the searched rows lie on the smaller side of a cut."""
    column, n_left = advance(search.codes, search.offsets[feature]), 0
    for i in range(n_rows):
        n_left += read_code(column, search.bases[i], search.wide) <= threshold
    return min(n_left, n_rows - n_left)
