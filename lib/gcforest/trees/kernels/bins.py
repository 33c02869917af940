"""Placing bin edges, and turning values into codes."""

from typing import Any

import numpy as np
from numba import float32, float64, int64, uint16

from ..layout import EDGE_LANES
from .compiling import helper, inlined, kernel, reads, writes
from .lanes import address, advance, bits, load, lowest_bit, prefetch


def _widen_ranges(x: Any, ranges: Any) -> None:
    """Update `ranges` (3, columns): the least and greatest finite values, and a flag for NaN."""
    n_columns = x.shape[1]
    low = address(ranges)
    high, missing = advance(low, n_columns), advance(low, 2 * n_columns)
    for i in range(len(x)):
        row = advance(address(x), i * n_columns)
        for j in range(n_columns):
            value = row[j]
            finite = value - value == 0
            low[j] = value if finite & (value < low[j]) else low[j]
            high[j] = value if finite & (value > high[j]) else high[j]
            missing[j] = np.float32(1) if value != value else missing[j]


@helper
def _column_edges(distinct: Any, n_distinct: int, budget: int, edges: Any) -> int:
    """Merge edges that are even in rank with edges that are even in value. Returns their number."""
    low, high, n_gaps = distinct[0], distinct[n_distinct - 1], n_distinct - 1
    n_ranked = n_gaps if n_gaps <= budget else (budget + 1) // 2
    n_even = min(n_gaps, budget - n_ranked)
    whole = high - low <= min(budget, 4 * n_distinct)
    for i in range(n_distinct if whole else 0):
        whole &= distinct[i] == np.floor(distinct[i])
    if whole:  # small integers keep their spacing, and so do those that the sample missed
        n_ranked, n_even = 0, int(high - low)
    half_step = (high / 2 - low / 2) / max(n_even, 1)
    count = ranked = even = 0
    while ranked < n_ranked or even < n_even:
        by_rank = by_value = np.inf
        if ranked < n_ranked:
            gap = ranked * (n_gaps - 1) // max(n_ranked - 1, 1)
            by_rank = distinct[gap] / 2 + distinct[gap + 1] / 2
            if by_rank >= distinct[gap + 1]:  # neighbouring floats have no midpoint
                by_rank = distinct[gap]
        if even < n_even:
            by_value = (low / 2 + (even + 0.5) * half_step) * 2
        same = abs(by_rank - by_value) < 1e-3 * half_step
        take_rank = same or by_rank <= by_value
        edges[count] = by_rank if take_rank else by_value
        ranked += take_rank
        even += same or not take_rank
        count += 1
    return count


@kernel(
    *(reads(float64, 2), reads(float64), reads(float64), reads(int64)),
    *(writes(float64), writes(float64), writes(int64), writes(int64)),
)
def place_edges(
    columns: Any, low: Any, high: Any, budgets: Any, distinct: Any, edges: Any, median_codes: Any, counts: Any
) -> int:
    """Write the edges of each sorted row of `columns`, one after another. Returns their total number."""
    total = 0
    for j in range(len(columns)):
        median_codes[j] = counts[j] = 0
        if low[j] > high[j]:
            continue
        column, values = advance(address(columns), j * columns.shape[1]), address(distinct)
        previous = values[0] = low[j]
        n_distinct, n_present = 1, 0
        for i in range(columns.shape[1]):
            if column[i] != column[i]:  # NaN sorts last
                break
            value = values[n_distinct] = min(max(column[i], low[j]), high[j])
            n_distinct += value > previous
            previous, n_present = value, i + 1
        values[n_distinct] = high[j]
        n_distinct += high[j] > previous
        median = column[n_present // 2] if n_present else low[j]
        counts[j] = _column_edges(values, n_distinct, budgets[j], advance(address(edges), total))
        below = 0
        for i in range(total, total + counts[j]):
            below += address(edges)[i] < median
        median_codes[j] = below
        total += counts[j]
    return total


@inlined
def _count_below(edges: Any, count: int, values: Any, n_values: int, pivots: Any, codes: Any) -> None:
    """Find each value's segment among 16, then its place in the segment, 16 edges at a time."""
    segment = (count // EDGE_LANES**2 + 1) * EDGE_LANES
    for k in range(EDGE_LANES):
        last = (k + 1) * segment - 1
        pivots[k] = edges[last] if last < count else np.inf
    coarse = load(pivots, 0, EDGE_LANES)
    for i in range(n_values):
        codes[i] = lowest_bit(~bits(coarse < values[i])) * segment
    for _ in range(segment // EDGE_LANES):
        for i in range(n_values):
            codes[i] = min(codes[i] + lowest_bit(~bits(load(edges, codes[i], EDGE_LANES) < values[i])), count)


def _encode(
    x: Any, edges: Any, source: Any, spans: Any, nan_codes: Any, reals: Any, integers: Any, out: Any
) -> bool:
    """Fill `out`, with `reals` and `integers` as scratch. Returns False if an index is out of range."""
    (n_rows, n_columns), width, block_rows = x.shape, len(source), len(integers)
    pivots, values, codes = address(reals), advance(address(reals), EDGE_LANES), address(integers)
    for first in range(0, n_rows, block_rows):
        size = min(block_rows, n_rows - first)
        for j in range(width):
            start, count, shift, nan_code = spans[j, 0], spans[j, 1], spans[j, 2], nan_codes[j]
            if not (0 <= source[j] < n_columns and 0 <= start <= len(edges)):
                return False
            if not 0 <= count <= len(edges) - EDGE_LANES - start:
                return False
            column = advance(address(x), first * n_columns + source[j])
            for i in range(size):
                values[i] = column[i * n_columns]
            # The CPU does not foresee reads down a column, so each column fetches a share of the next lines.
            for i in range(j & 7, size, 8):
                prefetch(column, i * n_columns + 32)
            _count_below(advance(address(edges), start), count, values, size, pivots, codes)
            coded = advance(address(out), first * width + j)
            for i in range(size):
                code = codes[i] + shift
                coded[i * width] = code if values[i] == values[i] else nan_code
    return True


WIDEN_RANGES = {
    np.dtype(real.name): kernel(reads(real, 2), writes(real, 2))(_widen_ranges) for real in (float32, float64)
}
ENCODE = {
    np.dtype(real.name): kernel(
        *(reads(real, 2), reads(real), reads(int64), reads(int64, 2), reads(uint16)),
        *(writes(real), writes(int64), writes(uint16, 2)),
    )(_encode)
    for real in (float32, float64)
}
