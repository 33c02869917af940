"""The layer that weighs class maps as WCDForest does."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.config import GCTrainConfig, WeightLayerSettings
from gcforest.data_cache import DataCache
from gcforest.estimators.target import Target
from gcforest.layers.base_layer import BaseLayer, Shape
from gcforest.layers.scan_weights import Grain, ScanWeights
from gcforest.utils.schema import ConfigError
from gcforest.utils.window_shape import check_image_layout


class FGWeightLayer(BaseLayer):
    """Scales the tops of window layers. Bottom i gives top i, and the last bottom is the labels.

    Each run of `forests_per_window` bottoms belongs to one window size.
    """

    settings_class = WeightLayerSettings

    def __init__(self, layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> None:
        super().__init__(layer_config, data_cache, path)
        if len(self.top_names) != len(self.input_names):
            raise ConfigError(
                f"{path}.tops = {self.top_names}: must name one top for each bottom but the labels"
            )
        if len(self.input_names) % self.settings.forests_per_window:
            raise ConfigError(
                f"{path}.forests_per_window = {self.settings.forests_per_window}: must divide the number "
                f"of class maps among the bottoms, {len(self.input_names)}"
            )
        self.weights: ScanWeights | None = None

    @property
    def input_names(self) -> list[str]:
        return self.bottom_names[:-1]

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        for shapes in self._by_window(input_shapes):
            check_image_layout(shapes[0])
            if len(set(shapes)) > 1 or shapes[0][0] < 2:
                raise ValueError(
                    f"the bottoms of one window size must be class maps of one shape; got {list(shapes)}"
                )
        return list(input_shapes)

    def fit_transform(self, train_config: GCTrainConfig) -> None:
        inputs = self._inputs("train")
        target = Target.from_labels(self.data_cache.get("train", self.bottom_names[-1]), inputs[0].shape[0])
        for name, maps in zip(self.input_names, inputs, strict=True):
            if maps.shape[1] != target.n_outputs:
                raise ConfigError(
                    f"{self.path}.bottoms: {name!r} has {maps.shape[1]} channels, not one for each of the "
                    f"{target.n_outputs} classes; name the tops of window layers"
                )
        self.weights = ScanWeights.fit(self._grains(inputs), target)
        super().fit_transform(train_config)

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        if self.weights is None:
            raise NotFittedError(f"the layer {self.name} is not fitted")
        weighted = chain.from_iterable(self.weights.weigh(self._grains(inputs)))
        return [
            vectors.swapaxes(1, 2).reshape(maps.shape) for vectors, maps in zip(weighted, inputs, strict=True)
        ]

    def _grains(self, inputs: Sequence[Any]) -> Sequence[Grain]:
        return self._by_window([np.reshape(maps, (*maps.shape[:2], -1)).swapaxes(1, 2) for maps in inputs])

    def _by_window(self, items: Sequence[Any]) -> list[Sequence[Any]]:
        size = self.settings.forests_per_window
        return [items[start : start + size] for start in range(0, len(items), size)]
