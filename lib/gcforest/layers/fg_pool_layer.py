"""The pooling layer."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from gcforest.config import PoolLayerSettings
from gcforest.layers.base_layer import OneTopForEachBottom, Shape
from gcforest.layers.class_maps import reduce_samples
from gcforest.utils.window_shape import Pair, check_image_layout


class FGPoolLayer(OneTopForEachBottom):
    """Tiles each channel with cells of `win_y` by `win_x`, and keeps each cell's mean or maximum."""

    settings_class = PoolLayerSettings

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        for shape in input_shapes:
            check_image_layout(shape)
        return [(c, -(-h // self.settings.win_y), -(-w // self.settings.win_x)) for c, h, w in input_shapes]

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        cell, method = (self.settings.win_y, self.settings.win_x), self.settings.pool_method
        return [reduce_samples(maps, partial(pool, cell=cell, method=method)) for maps in inputs]


def pool(maps: np.ndarray, cell: Pair, method: str = "avg") -> np.ndarray:
    """Pool (n, channels, height, width) to float32. A cell at the edge covers only the values that exist."""
    n, channels, height, width = maps.shape
    pooled = np.empty((n, channels, -(-height // cell[0]), -(-width // cell[1])), np.float32)
    for rows, to_rows, high in _runs_of_equal_cells(height, cell[0]):
        for columns, to_columns, wide in _runs_of_equal_cells(width, cell[1]):
            part = pooled[:, :, to_rows, to_columns]
            cells = maps[:, :, rows, columns].reshape(n, channels, part.shape[2], high, part.shape[3], wide)
            # Each cell is flattened into a contiguous row: the rounding of the original's mean depends on it.
            flat = np.ascontiguousarray(cells.swapaxes(3, 4)).reshape(*part.shape, -1)
            part[...] = flat.mean(axis=-1) if method == "avg" else flat.max(axis=-1)
    return pooled


def _runs_of_equal_cells(length: int, cell: int) -> list[tuple[slice, slice, int]]:
    """The whole cells and the edge cell along one axis: where they lie, where they go, and their size."""
    whole, rest = divmod(length, cell)
    runs = [(slice(whole * cell), slice(whole), cell), (slice(whole * cell, None), slice(whole, None), rest)]
    return [run for run, count in zip(runs, (whole, rest), strict=True) if count]
