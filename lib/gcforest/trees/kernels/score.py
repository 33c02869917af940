"""Scoring many cuts at once.

`search.values` holds four features of each searched row. Lane i of a threshold vector cuts feature i % 4.
Summing the weights of one class under all thresholds gives a cumulative histogram that stays in registers.
"""

import math
from typing import Any

import numpy as np

from ..layout import GINI, SQUARED_ERROR
from .compiling import helper, inlined
from .lanes import (
    advance,
    bits,
    full_like,
    greatest,
    lane,
    load,
    lowest_bit,
    maximum,
    opaque,
    ramp,
    split_exponent,
    where,
)

NO_GAIN = np.float32(-1e30)
_TINY = np.float32(1e-30)
_ZERO = np.float32(0)
_LOG2_SCALE = 2 / math.log(2)


@inlined
def _sum_left(values: Any, amounts: Any, start: int, end: int, thresholds: Any) -> Any:
    """The sum of `amounts` on the left of each threshold, and on both sides together."""
    left, total = full_like(thresholds, 0), _ZERO
    while start < end:
        left = where(load(values, 4 * start, 4) <= thresholds, left + amounts[start], left)
        total += amounts[start]
        start = opaque(start + 1)
    return left, total


@helper
def x_log2_x(x: Any) -> Any:
    mantissa, exponent = split_exponent(maximum(x, _TINY))
    s = (mantissa - 1) / (mantissa + 1)
    s2 = s * s
    return x * (exponent + s * _LOG2_SCALE * (1 + s2 * (1 / 3 + s2 * (1 / 5 + s2 * (1 / 7)))))


@inlined
def no_classes(like: Any) -> Any:
    """The sums that `add_class` starts from."""
    zero = full_like(like, 0)
    return zero, zero, _ZERO, zero, zero, _ZERO


@inlined
def add_class(sums: Any, part: Any, total: Any) -> Any:
    """Count in a class that weighs `total`, of which `part` lies on the left of each cut."""
    left, right, weight, left_pairs, right_pairs, pairs = sums
    rest = total - part
    return (
        left + part, right + rest, weight + total,
        left_pairs + left * part, right_pairs + right * rest, pairs + weight * total,
    )  # fmt: skip


@inlined
def gini_gains(sums: Any) -> Any:
    """The gain of each cut, and the node's impurity."""
    # Weighted Gini impurity is 2 * (weight of pairs of unlike rows) / weight, a form free of cancellation.
    left, right, weight, left_pairs, right_pairs, pairs = sums
    impurity = (pairs + pairs) / weight
    return impurity - 2 * (left_pairs / maximum(left, _TINY) + right_pairs / maximum(right, _TINY)), impurity


@inlined
def _gini_gains(search: Any, n_runs: int, thresholds: Any) -> Any:
    sums = no_classes(thresholds)
    for run in range(n_runs):
        part, total = _sum_left(
            search.values, search.weights, search.runs[run], search.runs[run + 1], thresholds
        )
        sums = add_class(sums, part, total)
    return gini_gains(sums)


@helper
def _entropy_gains(search: Any, n_runs: int, thresholds: Any) -> Any:
    left = right = children = full_like(thresholds, 0)
    weight = parent = full_like(ramp(4, 1), 0)
    for run in range(n_runs):
        part, total = _sum_left(
            search.values, search.weights, search.runs[run], search.runs[run + 1], thresholds
        )
        rest = maximum(total - part, 0)
        children = children + x_log2_x(part) + x_log2_x(rest)
        parent = parent + x_log2_x(full_like(parent, total))
        left, right, weight = left + part, right + rest, weight + total
    impurity = lane(x_log2_x(weight) - parent, 0)
    return impurity - (x_log2_x(left) + x_log2_x(right) - children), impurity


@inlined
def _squared_error_gains(search: Any, n_rows: int, thresholds: Any) -> Any:
    left, weight = _sum_left(search.values, search.weights, 0, n_rows, thresholds)
    left_squares = right_squares = full_like(thresholds, 0)
    for output in range(search.n_outputs):
        residuals = advance(search.residuals, output * n_rows)
        part, total = _sum_left(search.values, residuals, 0, n_rows, thresholds)
        left_squares, right_squares = (
            left_squares + part * part,
            right_squares + (total - part) * (total - part),
        )
    # The right weight is a difference, so below this floor it is rounding noise.
    return left_squares / maximum(left, _TINY) + right_squares / maximum(weight - left, weight * 1e-7)


@inlined
def _count_left(values: Any, n_rows: int, thresholds: Any) -> Any:
    count = full_like(thresholds, 0)
    i = 0
    while i < n_rows:
        count = where(load(values, 4 * i, 4) <= thresholds, count + 1, count)
        i = opaque(i + 1)
    return count


@inlined
def best_lane(
    search: Any, n_rows: int, n_runs: int, min_leaf: int, thresholds: Any, usable: Any, to_beat: Any
) -> Any:
    """The greatest gain among the usable features, its lane, and whether it leaves both sides pure.

    The lane is -1 unless the gain exceeds `to_beat`.
    """
    if search.criterion == GINI:
        gains, impurity = _gini_gains(search, n_runs, thresholds)
    elif search.criterion == SQUARED_ERROR:
        gains, impurity = _squared_error_gains(search, n_rows, thresholds), search.squared_error[0]
    else:
        gains, impurity = _entropy_gains(search, n_runs, thresholds)
    gains = where(usable, maximum(gains, 0), NO_GAIN)
    gain = greatest(gains)
    if min_leaf > 1 and gain > to_beat:
        count = _count_left(search.values, n_rows, thresholds)
        gains = where((min_leaf <= count) & (count <= n_rows - min_leaf), gains, NO_GAIN)
        gain = greatest(gains)
    return winner(gains, gain, impurity, to_beat)


@inlined
def winner(gains: Any, gain: Any, impurity: Any, to_beat: Any) -> Any:
    """The result of `best_lane`, where `gain` is the greatest of `gains`."""
    if gain <= to_beat:
        return gain, -1, False
    return gain, lowest_bit(bits(gain <= gains)), gain >= impurity * np.float32(1 - 1e-6)
