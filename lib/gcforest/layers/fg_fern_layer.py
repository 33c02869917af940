"""The layer that describes a series by how often its windows take each of many random shapes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.config import FernLayerSettings, GCTrainConfig
from gcforest.data_cache import DataCache
from gcforest.estimators.seeds import member_seed
from gcforest.layers.base_layer import OneTopForEachBottom, Shape
from gcforest.layers.ferns import LEAVES, VIEWS_A_SCALE, Ferns, draw_ferns
from gcforest.utils.window_shape import check_series_layout


class FGFernLayer(OneTopForEachBottom):
    """Gives (n, 2 * scales * n_ferns * 16). It reads no labels, so it has nothing to hold out."""

    settings_class = FernLayerSettings

    def __init__(self, layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> None:
        super().__init__(layer_config, data_cache, path)
        self.ferns: list[Ferns] = []

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        for shape in input_shapes:
            check_series_layout(shape)
        width = VIEWS_A_SCALE * len(self.settings.scales) * self.settings.n_ferns * LEAVES
        return [(width,)] * len(input_shapes)

    def fit_transform(self, train_config: GCTrainConfig) -> None:
        scales, n_ferns = self.settings.scales, self.settings.n_ferns
        self.ferns = [
            draw_ferns(np.asarray(series), scales, n_ferns, member_seed(train_config.random_state, top))
            for series, top in zip(self._inputs("train"), self.top_names, strict=True)
        ]
        super().fit_transform(train_config)

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        if not self.ferns:
            raise NotFittedError(f"the layer {self.name} is not fitted")
        pairs = zip(self.ferns, inputs, strict=True)
        return [ferns.leaf_shares(np.asarray(series), self.n_jobs) for ferns, series in pairs]
