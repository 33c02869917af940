"""Turning real columns into the small integer codes on which trees are grown."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .layout import EDGE_LANES

# Tables of few columns need finer cuts on each, and can afford them.
NARROW_WIDTH = 32
NARROW_BINS = 1024

_CHUNK_VALUES = 1 << 19
# Rows coded column by column: few enough for their cache lines to serve the next columns too.
_BLOCK_ROWS = 128
_SAMPLE_ROWS_PER_BIN = 8
_SAMPLE_VALUES = 1 << 20
_MEDIAN_ROWS = 32


@dataclass(frozen=True, eq=False)
class Binning:
    """A value's code is the number of its column's edges that lie below it.

    A column with NaN in training is coded twice, with NaN lowest and with NaN highest.
    """

    n_columns: int
    max_bins: int
    source: np.ndarray  # the input column of each coded column
    edges: np.ndarray  # of all columns, then padding; empty if the values are their own codes
    spans: np.ndarray  # for each coded column: its first edge, its number of edges, and 1 if NaN is lowest
    nan_codes: np.ndarray  # for each coded column; the median's code if training had no NaN

    @property
    def width(self) -> int:
        return len(self.source)

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(np.uint8 if self.max_bins <= 256 else np.uint16)

    def encode(self, x: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """The codes of `x`, written to `out` if given, which may be a slice of a wider matrix."""
        if x.ndim != 2 or x.shape[1] != self.n_columns:
            raise ValueError(f"Expected a table of {self.n_columns} columns, got shape {x.shape}.")
        if out is None:
            out = np.empty((len(x), self.width), self.dtype)
        elif out.shape != (len(x), self.width) or not np.can_cast(self.dtype, out.dtype):
            raise ValueError(
                f"out must hold {self.dtype} codes in shape {(len(x), self.width)}, "
                f"got {out.dtype} in shape {out.shape}."
            )
        if len(self.edges):
            self._search_edges(x, out)
        elif x.dtype == np.uint8:
            out[...] = x
        else:
            for rows, chunk in _chunks(x, np.dtype(np.float32)):
                out[rows] = np.ceil(np.where(np.isnan(chunk), self.nan_codes, chunk).clip(0, 255) - 0.5)
        return out

    def _search_edges(self, x: np.ndarray, out: np.ndarray) -> None:
        from .kernels import ENCODE

        real = self.edges.dtype
        found = [(array.dtype, array.shape) for array in (self.source, self.spans, self.nan_codes)]
        expected = [(np.int64, (self.width,)), (np.int64, (self.width, 3)), (np.uint16, (self.width,))]
        if real not in ENCODE or self.edges.ndim != 1 or found != expected:
            raise ValueError("The binning is damaged: its arrays do not match.")
        scratch = np.empty(EDGE_LANES + _BLOCK_ROWS, real), np.empty(_BLOCK_ROWS, np.int64)
        for rows, chunk in _chunks(x, real):
            codes = np.empty((len(chunk), self.width), np.uint16)
            if not ENCODE[real](chunk, self.edges, self.source, self.spans, self.nan_codes, *scratch, codes):
                raise ValueError("The binning is damaged: an index is out of range.")
            out[rows] = codes


def fit_binning(x: np.ndarray, max_bins: int) -> Binning:
    """Choose at most `max_bins` codes for each column of `x`."""
    if x.ndim != 2 or x.size == 0 or x.dtype.kind not in "buif":
        raise ValueError(f"Expected a non-empty table of real numbers, got {x.dtype} in shape {x.shape}.")
    if not 3 <= max_bins <= 1 << 16:
        raise ValueError(f"max_bins must be between 3 and 65536, got {max_bins}.")
    n_columns = x.shape[1]
    if x.dtype == np.uint8 and max_bins >= 256:
        sample = np.sort(x[_sample_rows(len(x), _MEDIAN_ROWS)].astype(np.float32), axis=0)
        medians = sample[len(sample) // 2].astype(np.uint16)
        no_edges, no_spans = np.empty(0, np.float32), np.empty((0, 3), np.int64)
        return Binning(n_columns, max_bins, np.arange(n_columns), no_edges, no_spans, medians)

    real = np.dtype(np.float32 if np.can_cast(x.dtype, np.float32) else np.float64)
    low, high, missing = _ranges(x, real)
    edges, counts, median_codes = _place_edges(x, real, low, high, missing, max_bins)
    source = np.concatenate([np.arange(n_columns), np.flatnonzero(missing)])
    nan_lowest = np.concatenate([missing, np.zeros(len(source) - n_columns, bool)])
    spans = np.column_stack([(np.cumsum(counts) - counts)[source], counts[source], nan_lowest])
    nan_codes = np.where(nan_lowest, 0, np.where(missing, counts + 1, median_codes)[source])
    return Binning(n_columns, max_bins, source, edges, spans, nan_codes.astype(np.uint16))


def _chunks(x: np.ndarray, real: np.dtype) -> Iterator[tuple[slice, np.ndarray]]:
    step = max(1, _CHUNK_VALUES // x.shape[1])
    for start in range(0, len(x), step):
        rows = slice(start, start + step)
        with np.errstate(over="ignore"):  # infinity gets the outermost code, as the value would
            chunk = np.ascontiguousarray(x[rows], real)
        yield rows, chunk


def _sample_rows(n_rows: int, wanted: int) -> slice | np.ndarray:
    """One row at random from each of `wanted` stretches, since a fixed stride could match a period."""
    if n_rows <= wanted:
        return slice(None)
    bounds = np.arange(wanted + 1) * n_rows // wanted
    return np.random.default_rng(0).integers(bounds[:-1], bounds[1:])


def _ranges(x: np.ndarray, real: np.dtype) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's least and greatest finite value, and whether it holds NaN."""
    from .kernels import WIDEN_RANGES

    # Narrow rows are laid side by side, to fill the CPU's vectors.
    n_columns = x.shape[1]
    side_by_side = max(1, 256 // n_columns)
    start = np.array([[np.inf], [-np.inf], [0]], real)
    ranges, rest = np.tile(start, side_by_side * n_columns), np.tile(start, n_columns)
    for _, chunk in _chunks(x, real):
        even = len(chunk) - len(chunk) % side_by_side
        WIDEN_RANGES[real](chunk[:even].reshape(-1, ranges.shape[1]), ranges)
        WIDEN_RANGES[real](chunk[even:], rest)
    low, high, missing = np.hstack([ranges, rest]).reshape(3, -1, n_columns).astype(np.float64)
    return low.min(axis=0), high.max(axis=0), missing.max(axis=0) > 0


def _place_edges(
    x: np.ndarray, real: np.dtype, low: np.ndarray, high: np.ndarray, missing: np.ndarray, max_bins: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The padded edges of all columns, each column's number of edges, and its median's code."""
    from .kernels import place_edges

    n_rows, n_columns = x.shape
    wanted = min(n_rows, max(_SAMPLE_ROWS_PER_BIN * max_bins, _SAMPLE_VALUES // max(n_columns, 16)))
    # An odd number of columns keeps the transposition from crowding a few cache sets.
    rows, step = _sample_rows(n_rows, wanted), _CHUNK_VALUES // wanted | 1
    budgets = max_bins - 1 - missing.astype(np.int64)
    (counts, median_codes), distinct = np.empty((2, n_columns), np.int64), np.empty(wanted + 3)
    parts = []
    for start in range(0, n_columns, step):
        part = slice(start, start + step)
        columns = np.array(x[rows, part].T, real, order="C")
        columns.sort(axis=1)
        edges = np.empty(len(columns) * max_bins)
        total = place_edges(
            columns.astype(np.float64, copy=False), low[part], high[part], budgets[part],
            distinct, edges, median_codes[part], counts[part],
        )  # fmt: skip
        # Rounding up could put an edge on the value above it.
        rounded = edges[:total].astype(real)
        parts.append(np.nextafter(rounded, -np.inf, out=rounded, where=rounded > edges[:total]))
    return np.concatenate([*parts, np.zeros(EDGE_LANES, real)]), counts, median_codes
