"""Writing the `net` section of a config, a layer at a time."""

from dataclasses import dataclass
from typing import Any

from gcforest.utils.window_shape import Pair, WindowShape

N_FOLDS = 3
_CELLS_AN_AXIS = 4
_MOST_POSITIONS = 1024


@dataclass(frozen=True)
class Grain:
    """The windows of one size. A `stride` of None is the least that gives a bounded number of them."""

    size: Pair
    stride: Pair | None = None
    dilation: Pair = (1, 1)
    padding: str | None = None

    def shape(self, extent: Pair) -> WindowShape:
        span = WindowShape(self.size, dilation=self.dilation).span
        padding = (span[0] // 2, span[1] // 2) if self.padding == "zero" else (0, 0)
        if self.padding is None and (span[0] > extent[0] or span[1] > extent[1]):
            wide, room = (
                " x ".join(map(str, pair[: 1 + (span[1] * extent[1] > 1)])) for pair in (span, extent)
            )
            raise ValueError(
                f"one of the windows spans {wide} values, but there are only {room}; "
                "use smaller windows, less dilation, or padding"
            )
        for step in range(1, max(extent) + 1):
            stride = self.stride or (min(step, extent[0]), min(step, extent[1]))
            shape = WindowShape(self.size, stride, self.dilation, padding, self.padding == "circular")
            down, across = shape.grid(*extent)
            if self.stride or down * across <= _MOST_POSITIONS:
                break
        return shape


class NetBuilder:
    """Each layer's first top has the layer's name. `pooling` and `pool_size` apply to class vectors."""

    def __init__(self, n_outputs: int, pooling: str | None, pool_size: Pair | None) -> None:
        self.n_outputs, self.pooling, self.pool_size = n_outputs, pooling, pool_size
        self.layers: list[dict[str, Any]] = []
        self.outputs: list[str] = []

    def config(self) -> dict[str, Any]:
        return {"outputs": self.outputs, "layers": self.layers}

    def add(self, layer_type: str, name: str, bottom: str, **settings: Any) -> str:
        self.layers.append(
            {"type": layer_type, "name": name, "bottoms": [bottom], "tops": [name], **settings}
        )
        return name

    def add_pool(self, name: str, bottom: str, cell: Pair, **settings: Any) -> str:
        return self.add("FGPoolLayer", name, bottom, win_y=cell[0], win_x=cell[1], **settings)

    def add_grain(
        self, name: str, bottom: str, extent: Pair, grain: Grain, forests: list[dict[str, Any]]
    ) -> None:
        """Scan `bottom`, which is `extent` high and wide, and make the pooled class vectors outputs."""
        shape = grain.shape(extent)
        tops = [name] if len(forests) == 1 else [f"{name}/{i}" for i in range(len(forests))]
        self.layers.append(
            {"type": "FGWinLayer", "name": name, "bottoms": [bottom, "y"], "tops": tops}
            | _window_settings(shape)
            | {"n_classes": self.n_outputs, "estimators": forests}
        )
        if self.pooling is not None:
            method = {"pool_method": "max"} if self.pooling == "maximum" else {}
            cell = self._cell(shape.grid(*extent))
            tops = [self.add_pool(f"{top}/pooled", top, cell, **method) for top in tops]
        self.outputs += tops

    def _cell(self, grid: Pair) -> Pair:
        if self.pooling == "global":
            return grid
        return self.pool_size or (-(-grid[0] // _CELLS_AN_AXIS), -(-grid[1] // _CELLS_AN_AXIS))


def forest(
    forest_type: str, n_trees: int, max_rows: int, min_samples_split: int, max_features: int | str = "sqrt"
) -> dict[str, Any]:
    return {
        "type": forest_type,
        "n_folds": N_FOLDS,
        "n_estimators": n_trees,
        "max_features": max_features,
        "min_samples_split": min_samples_split,
        "max_rows": max_rows,
    }


def _window_settings(shape: WindowShape) -> dict[str, Any]:
    """The keys that differ from a window layer's defaults."""
    pairs = {"win": (shape.size, 0), "stride": (shape.stride, 1), "dilation": (shape.dilation, 1)}
    settings = {
        f"{key}_{axis}": value
        for key, (pair, default) in (pairs | {"pad": (shape.padding, 0)}).items()
        for axis, value in zip("yx", pair, strict=True)
        if value != default
    }
    return settings | ({"circular": True} if shape.circular else {})
