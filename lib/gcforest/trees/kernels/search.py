"""The search for one node's cut, four features at a time."""

from collections import namedtuple
from typing import Any

from .chance import draw
from .compiling import inlined
from .lanes import (
    advance,
    bits,
    full_like,
    lane,
    lowest_bit,
    maximum,
    minimum,
    opaque,
    quad,
    ramp,
    read_quad,
    store,
)
from .score import NO_GAIN, best_lane

Search = namedtuple(
    "Search",
    [
        "codes",  # the coded data, as bytes
        "wide",  # whether a code has two bytes
        "offsets",  # of each feature, in bytes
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

# A node whose cuts all break the leaf minimum is given up after this many features that vary.
_PATIENCE = 8
# The grid already tries most ways to split this few rows.
_ZOOM_ROWS = 8
_UNIT = 1 << 20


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
def _draw_features(search: Any, first: int, count: int) -> None:
    features = search.features
    for i in range(first, first + count):
        j = i + draw(search.state, search.n_features - i)
        features[i], features[j] = features[j], features[i]


@inlined
def _set_aside(features: Any, first: int, constant_lanes: int, n_constant: int) -> int:
    while constant_lanes:
        i = first + lowest_bit(constant_lanes)
        features[i], features[n_constant] = features[n_constant], features[i]
        n_constant += 1
        constant_lanes &= constant_lanes - 1
    return n_constant


@inlined
def find_cut(search: Any, n_rows: int, n_runs: int, min_leaf: int, n_constant: int, whole: bool) -> Any:
    """Return (feature, threshold, gain, n_constant); the feature is -1 if no cut is usable.

    Features found constant are handed down only if the searched rows are the `whole` node.
    """
    features, n_features, state = search.features, search.n_features, search.state
    # Known constants use up their share of `max_features`, as in scikit-learn, without being drawn.
    share = search.max_features * (n_features - n_constant) + draw(state, n_features)
    position, quota_end = n_constant, n_constant + share // n_features
    best, feature, threshold, perfect, n_varying = NO_GAIN, -1, 0, False, 0
    lowest = highest = 0
    while position < n_features and not perfect:
        in_quota = position < quota_end
        if not in_quota and (feature >= 0 or n_varying >= _PATIENCE):
            break
        first, count = position, min(4, (quota_end if in_quota else n_features) - position)
        position += count
        _draw_features(search, first, count)
        last = position - 1
        low, high = _gather(
            search,
            n_rows,
            features[first],
            features[min(first + 1, last)],
            features[min(first + 2, last)],
            features[last],
        )
        usable = (low < high) & (ramp(4, 1) < count)
        varying = bits(usable)
        if varying:
            if in_quota:
                n_varying += count
            else:  # past the quota, features do not compete
                usable = usable & (ramp(4, 1) <= lowest_bit(varying))
                n_varying += 1
            if search.random_cuts:
                fractions = quad(
                    draw(state, _UNIT), draw(state, _UNIT), draw(state, _UNIT), draw(state, _UNIT)
                )
                drawn = minimum(low + fractions * (1 / _UNIT) * (high - low), high - 1)
                gain, winner, perfect = best_lane(search, n_rows, n_runs, min_leaf, drawn, usable, best)
                cut = lane(drawn, winner & 3)
            else:
                grid = low + 0.5 + ramp(64, 4) * ((high - low - 1) * (1 / 15))
                gain, winner, perfect = best_lane(search, n_rows, n_runs, min_leaf, grid, usable, best)
                cut = lane(grid, winner & 63)
            if winner >= 0:
                best, feature, threshold = gain, features[first + (winner & 3)], int(cut)
                lowest, highest = int(lane(low, winner & 3)), int(lane(high, winner & 3)) - 1
        if whole:
            n_constant = _set_aside(features, first, ~varying & ((1 << count) - 1), n_constant)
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
