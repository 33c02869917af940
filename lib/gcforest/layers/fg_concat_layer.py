"""The joining layer."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gcforest.config import ConcatLayerSettings
from gcforest.data_cache import DataCache
from gcforest.layers.base_layer import BaseLayer, Shape
from gcforest.utils.schema import ConfigError


class FGConcatLayer(BaseLayer):
    """Joins its bottoms on `axis`. -1 flattens each sample first."""

    settings_class = ConcatLayerSettings

    def __init__(self, layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> None:
        super().__init__(layer_config, data_cache, path)
        if len(self.top_names) != 1:
            raise ConfigError(f"{path}.tops = {self.top_names}: must name exactly one top")

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        joined = self.forward([np.empty((1, *shape), np.uint8) for shape in input_shapes])[0]
        if len(joined) != 1:
            raise ValueError(f"axis {self.settings.axis} would join samples, not features")
        return [joined.shape[1:]]

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        arrays = [np.asarray(array) for array in inputs]
        if self.settings.axis == -1:
            arrays = [array.reshape(len(array), -1) for array in arrays]
        return [np.concatenate(arrays, axis=self.settings.axis)]
