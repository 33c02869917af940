"""The layers of a net, wired by the names of their arrays."""

from collections.abc import Mapping
from typing import Any

from gcforest.data_cache import DataCache
from gcforest.layers.base_layer import BaseLayer
from gcforest.layers.fg_concat_layer import FGConcatLayer
from gcforest.layers.fg_fern_layer import FGFernLayer
from gcforest.layers.fg_gradient_layer import FGGradientLayer
from gcforest.layers.fg_pool_layer import FGPoolLayer
from gcforest.layers.fg_slope_layer import FGSlopeLayer
from gcforest.layers.fg_weight_layer import FGWeightLayer
from gcforest.layers.fg_win_layer import FGWinLayer
from gcforest.utils.schema import ConfigError, suggestion

__all__ = [
    "BaseLayer",
    "FGConcatLayer",
    "FGFernLayer",
    "FGGradientLayer",
    "FGPoolLayer",
    "FGSlopeLayer",
    "FGWeightLayer",
    "FGWinLayer",
    "get_layer",
    "get_layer_class",
]

_LAYERS: dict[str, type[BaseLayer]] = {
    layer.__name__: layer
    for layer in (
        FGWinLayer,
        FGPoolLayer,
        FGConcatLayer,
        FGGradientLayer,
        FGWeightLayer,
        FGSlopeLayer,
        FGFernLayer,
    )
}


def get_layer_class(layer_type: str) -> type[BaseLayer]:
    if not isinstance(layer_type, str) or layer_type not in _LAYERS:
        raise ValueError(
            f"{layer_type!r} is not one of {', '.join(_LAYERS)}{suggestion(layer_type, _LAYERS)}"
        )
    return _LAYERS[layer_type]


def get_layer(layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> BaseLayer:
    try:
        layer_class = get_layer_class(layer_config["type"])
    except KeyError:
        raise ConfigError(f"{path}.type is required") from None
    except ValueError as error:
        raise ConfigError(f"{path}.type: {error}") from None
    return layer_class(layer_config, data_cache, path)
