"""The nets that the scanner chooses from the data's shape (n, channels, height, width).

`n_trees`, and the fields of `Grain` in `given`, are the user's, and replace what would be chosen.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gcforest.layers.ferns import LEAVES, TAPS, VIEWS_A_SCALE
from gcforest.scanning.net_builder import Grain, NetBuilder, forest

_FERNS, _POOLED_EDGES = LABEL_FREE_OUTPUTS = "ferns", "edges/pooled"

# A series' grains average a hundredth, a 32nd and a twelfth of its length into each value of a window.
_SERIES_PARTS = (100, 32, 12)
_SERIES_WINDOW = 5
_SERIES_POSITIONS = 64
_MOST_FERN_SCALES = 10
# Many samples get fewer fern features, to keep their table near this many cells.
_FERN_CELLS = 1 << 24
_FERN_FEATURES = 8192  # twice as many for several channels

# Images are brought to about this many cells a side. Windows cover these shares of a side.
_IMAGE_SIDE = 14
_EDGE_WINDOWS = (0.28, 0.5)
_SHADE_WINDOW = 0.28
_DIRECTIONS = 12


def add_series_layers(
    net: NetBuilder, shape: Sequence[int], n_trees: int | None, given: Mapping[str, Any]
) -> None:
    n_samples, n_channels, length, _ = shape
    forests = [forest("ExtraTreesClassifier", n_trees or 8, _clip(16 * n_samples, 2000, 200_000), 8)]
    for scale in sorted({max(1, length // parts) for parts in _SERIES_PARTS}):
        stride = max(scale // 2, -(-length // _SERIES_POSITIONS))
        slopes = net.add("FGSlopeLayer", f"slopes{scale}", "X", scale=scale, stride=stride)
        grain = Grain((_SERIES_WINDOW, 1), dilation=(max(1, scale // stride), 1), padding="zero")
        net.add_grain(f"scan{scale}", slopes, (-(-length // stride), 1), replace(grain, **given), forests)

    widest = max(1, (length - 1) // (TAPS - 1)).bit_length() - 1
    powers = np.linspace(0, widest, min(widest + 1, _MOST_FERN_SCALES))
    scales = [2 ** round(power) for power in powers]
    n_features = _clip(_FERN_CELLS // n_samples, _FERN_FEATURES // 4, _FERN_FEATURES * min(n_channels, 2))
    n_ferns = n_features // (len(scales) * VIEWS_A_SCALE * LEAVES)
    net.outputs.append(net.add("FGFernLayer", _FERNS, "X", scales=scales, n_ferns=n_ferns))


def add_image_layers(
    net: NetBuilder, shape: Sequence[int], n_trees: int | None, given: Mapping[str, Any]
) -> None:
    n_samples, _, height, width = shape
    stride = max(1, round(math.sqrt(height * width) / _IMAGE_SIDE))
    extent = -(-height // stride), -(-width // stride)
    rows = _clip(25 * n_samples, 10_000, 500_000)
    forests = [forest("ExtraTreesClassifier", n_trees or 8, rows, 10 if n_samples < 5000 else 20)]

    def scan(name: str, bottom: str, share: float) -> None:
        side = max(2, round(share * math.sqrt(extent[0] * extent[1])))
        grain = Grain((min(side, extent[0]), min(side, extent[1])))
        net.add_grain(name, bottom, extent, replace(grain, **given), forests)

    blur = round(max(0.8, 0.55 * stride), 2)
    edges = net.add("FGGradientLayer", "edges", "X", directions=_DIRECTIONS, blur=blur, stride=stride)
    for name, share in zip(("fine", "coarse"), _EDGE_WINDOWS, strict=True):
        scan(name, edges, share)
    # Edges know nothing of brightness or colour.
    scan("shades", "X" if stride == 1 else net.add_pool("shrunk", "X", (stride, stride)), _SHADE_WINDOW)
    net.outputs.append(net.add_pool(_POOLED_EDGES, edges, (2, 2)))


def add_plain_layers(
    net: NetBuilder, shape: Sequence[int], grains: Sequence[Grain], n_trees: int | None
) -> None:
    """The paper's scanning: a random forest and a completely random one on each grain's raw values."""
    rows = _clip(25 * shape[0], 20_000, 500_000)
    forests = [
        forest("RandomForestClassifier", n_trees or 10, rows, 10),
        forest("ExtraTreesClassifier", n_trees or 10, rows, 10, max_features=1),
    ]
    for i, grain in enumerate(grains):
        net.add_grain(f"scan{i}", "X", (shape[2], shape[3]), grain, forests)


def _clip(value: int, least: int, most: int) -> int:
    return max(least, min(value, most))
