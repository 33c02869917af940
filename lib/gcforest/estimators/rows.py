"""Rows are what members learn from: samples, and windows within each sample."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from gcforest.trees.binning import NARROW_BINS, NARROW_WIDTH, Binning, fit_binning
from gcforest.trees.coded import CodedRows
from gcforest.utils.window_shape import WindowShape

Binnings = tuple[Binning, ...]

_BYTE_BINS = 256
# Temporary copies hold at most about this many values.
_CHUNK_VALUES = 1 << 22
# A larger dense block is coded anew for each level, which costs little beside its trees.
_MOST_KEPT_CODES = 1 << 24
_SPARSE_BIN_VALUES = 32


def chunks(length: int, size: int) -> Iterator[slice]:
    size = max(1, size)
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def _has_missing(values: Any) -> bool:
    return values.dtype.kind == "f" and bool(np.isnan(values.min()))


def _typical_values(matrix: Any) -> np.ndarray:
    """A small dense table to fit a sparse one's bins on: for each column, zeros and some stored values."""
    columns = matrix.tocsc()
    counts = np.diff(columns.indptr).astype(np.int64)
    places = columns.indptr[:-1] + np.arange(_SPARSE_BIN_VALUES)[:, None] * counts // _SPARSE_BIN_VALUES
    table = np.zeros((2 * _SPARSE_BIN_VALUES + 1, len(counts)), matrix.dtype)
    table[:_SPARSE_BIN_VALUES, counts > 0] = columns.data[places[:, counts > 0]]
    table[0, matrix.indices[np.isnan(matrix.data)]] = np.nan
    return table


class Rows(ABC):
    """A view of data, made for one call: it caches the codes that all of a stage's forests share."""

    def __init__(self, n_samples: int, n_positions: int, n_features: int) -> None:
        self.n_samples, self.n_positions, self.n_features = n_samples, n_positions, n_features
        self._coded: tuple[Binnings, CodedRows] | None = None

    @abstractmethod
    def matrix(self, samples: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
        """A copy of every window of `samples`, or of one window each, for members that need a matrix."""

    @abstractmethod
    def has_missing(self) -> bool: ...

    @property
    @abstractmethod
    def binnings(self) -> Binnings:
        """Bins fitted to these rows."""

    @property
    @abstractmethod
    def sources(self) -> np.ndarray:
        """For each feature coded by `binnings`, the feature that it came from."""

    @abstractmethod
    def _encode(self, binnings: Binnings) -> CodedRows: ...

    def coded(self, binnings: Binnings) -> CodedRows:
        if self._coded is None or list(map(id, self._coded[0])) != list(map(id, binnings)):
            self._coded = binnings, self._encode(binnings)
        return self._coded[1]


class _PickedRows:
    """`whole[picked]`, read a piece at a time. It has as much of an array as blocks and binning use."""

    ndim = 2

    def __init__(self, whole: np.ndarray, picked: np.ndarray) -> None:
        self.whole, self.picked, self.dtype = whole, picked, whole.dtype
        self.shape, self.size = (len(picked), whole.shape[1]), len(picked) * whole.shape[1]

    def __len__(self) -> int:
        return len(self.picked)

    def __getitem__(self, index: Any) -> np.ndarray:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        return self.whole[self.picked[rows], columns]

    def min(self) -> Any:
        return self.whole.min(axis=1)[self.picked].min()


class Block:
    """Columns of a table, dense or CSR. A block that several levels read is binned only once."""

    def __init__(self, values: Any) -> None:
        self.is_sparse = sparse.issparse(values)
        self.values = values if values.ndim == 2 else values.reshape(len(values), -1)
        self._binnings: dict[int, Binning] = {}
        self._codes: tuple[Binning, np.ndarray] | None = None

    def take(self, samples: np.ndarray) -> "Block":
        """Some of the rows. Many are not copied, since the values may be a file larger than memory."""
        is_few = len(samples) * self.values.shape[1] <= _CHUNK_VALUES
        if is_few or self.is_sparse or self.values.dtype == np.uint8:  # bytes are their own codes
            return Block(self.values[samples])
        return Block(_PickedRows(self.values, samples))

    def binning(self, max_bins: int) -> Binning:
        if self.values.dtype == np.uint8:
            max_bins = _BYTE_BINS
        if max_bins not in self._binnings:
            values = _typical_values(self.values) if self.is_sparse else self.values
            self._binnings[max_bins] = fit_binning(values, max_bins)
        return self._binnings[max_bins]

    def write_codes(self, binning: Binning, out: np.ndarray) -> None:
        if self._codes is not None and self._codes[0] is binning:
            out[...] = self._codes[1]
            return
        if self.is_sparse:
            for chunk in chunks(len(out), _CHUNK_VALUES // binning.width):
                binning.encode(self.values[chunk].toarray(), out=out[chunk])
        else:
            binning.encode(self.values, out=out)
        if self.is_sparse or out.size <= _MOST_KEPT_CODES:
            self._codes = binning, np.ascontiguousarray(out, binning.dtype)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_codes": None}  # a cluster's forests read the table's codes instead


class Table(Rows):
    """Blocks side by side: one window for each sample."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        super().__init__(blocks[0].values.shape[0], 1, sum(block.values.shape[1] for block in blocks))
        self.blocks = blocks

    def matrix(self, samples: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
        if any(block.is_sparse for block in self.blocks):
            return sparse.hstack([sparse.csr_array(block.values[samples]) for block in self.blocks], "csr")
        dtype = np.result_type(np.float32, *(block.values.dtype for block in self.blocks))
        matrix = np.empty((len(samples), self.n_features), dtype)
        for chunk in chunks(len(samples), _CHUNK_VALUES // self.n_features):
            np.concatenate([block.values[samples[chunk]] for block in self.blocks], axis=1, out=matrix[chunk])
        return matrix

    def has_missing(self) -> bool:
        return any(_has_missing(block.values) for block in self.blocks)

    @cached_property
    def binnings(self) -> Binnings:
        max_bins = NARROW_BINS if self.n_features <= NARROW_WIDTH else _BYTE_BINS
        return tuple(block.binning(max_bins) for block in self.blocks)

    @cached_property
    def sources(self) -> np.ndarray:
        starts = np.cumsum([0] + [block.values.shape[1] for block in self.blocks[:-1]])
        return np.concatenate(
            [start + bins.source for start, bins in zip(starts, self.binnings, strict=True)]
        )

    def _encode(self, binnings: Binnings) -> CodedRows:
        width, start = sum(binning.width for binning in binnings), 0
        data = np.empty((self.n_samples, width), np.result_type(*{binning.dtype for binning in binnings}))
        for block, binning in zip(self.blocks, binnings, strict=True):
            block.write_codes(binning, data[:, start : start + binning.width])
            start += binning.width
        return CodedRows(data, np.zeros(1, np.int64), np.arange(width))


class Windows(Rows):
    """The windows of images (n, channels, height, width), which the native trees read in place."""

    def __init__(self, images: np.ndarray, shape: WindowShape) -> None:
        self.images, self.shape, self.grid = images, shape, shape.grid(*images.shape[2:])
        n_features = images.shape[1] * shape.size[0] * shape.size[1]
        super().__init__(len(images), self.grid[0] * self.grid[1], n_features)

    def _view(self, padded: np.ndarray) -> np.ndarray:
        view = self.shape.view(padded)
        return view.swapaxes(1, 2) if self.shape.down_first else view

    def matrix(self, samples: np.ndarray, positions: np.ndarray | None = None) -> np.ndarray:
        if positions is None:
            windows = self._view(self.shape.pad(self.images[samples]))
        else:
            view = self._view(self.shape.pad(self.images))
            windows = view[samples, *np.divmod(positions, view.shape[2])]
        return windows.astype(np.float32, order="C").reshape(-1, self.n_features)

    def has_missing(self) -> bool:
        return _has_missing(self.images)

    def _pixels(self, samples: slice) -> np.ndarray:
        """(samples, height, width, channels), with the padding."""
        return self.shape.pad(self.images[samples]).transpose(0, 2, 3, 1)

    @cached_property
    def binnings(self) -> Binnings:
        # One set of bins for each channel, since a feature of a window visits every position.
        step = min(-(-self.images.size // _CHUNK_VALUES), self.n_samples)
        max_bins = NARROW_BINS if step == 1 and self.images.dtype != np.uint8 else _BYTE_BINS
        pixels = self._pixels(slice(None, None, step))
        return (fit_binning(pixels.reshape(-1, pixels.shape[3]), max_bins),)

    @cached_property
    def sources(self) -> np.ndarray:
        area = self.shape.size[0] * self.shape.size[1]
        return (self.binnings[0].source[:, None] * area + np.arange(area)).ravel()

    def _encode(self, binnings: Binnings) -> CodedRows:
        (binning,) = binnings
        # Channels go last, so that a window's values lie in few cache lines.
        sample_shape = (*self.shape.padded_size(*self.images.shape[2:]), binning.width)
        # So do those of a dilated window, once the columns that it skips are moved away.
        order = np.argsort(np.arange(sample_shape[1]) % self.shape.dilation[1], kind="stable")
        data = np.empty((self.n_samples, *sample_shape), binning.dtype)
        for chunk in chunks(self.n_samples, _CHUNK_VALUES // data[0].size):
            pixels = self._pixels(chunk)
            pixels = pixels.take(order, axis=2) if self.shape.dilation[1] > 1 else pixels
            binning.encode(pixels.reshape(-1, pixels.shape[3]), out=data[chunk].reshape(-1, binning.width))
        places = np.empty((1, *sample_shape), np.int64)
        places[:, :, order] = np.arange(places.size).reshape(sample_shape)
        places = self._view(places.transpose(0, 3, 1, 2))[0]
        return CodedRows(data, places[:, :, 0, 0, 0].flatten(), places[0, 0].flatten())
