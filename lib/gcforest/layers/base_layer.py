"""What all layers of a net share."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from gcforest.config import GCTrainConfig, LayerSettings
from gcforest.data_cache import DataCache
from gcforest.estimators.member import Member
from gcforest.estimators.target import Target
from gcforest.utils.schema import ConfigError, parse

Shape = tuple[int, ...]


class BaseLayer:
    """Reads the arrays `bottom_names` and writes `top_names`."""

    settings_class: ClassVar[type[LayerSettings]] = LayerSettings
    engine: str | None = None
    n_jobs: int | None = None

    def __init__(self, layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> None:
        self.settings: Any = parse(self.settings_class, layer_config, path)
        self.path = path
        self.layer_config = layer_config
        self.data_cache = data_cache
        self.name: str = self.settings.name
        self.bottom_names: list[str] = self.settings.bottoms
        self.top_names: list[str] = self.settings.tops

    @property
    def input_names(self) -> list[str]:
        """The bottoms that new data has too: all but the labels."""
        return self.bottom_names

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        """The shape of one sample in each top; ValueError if the layer cannot take these inputs."""
        raise NotImplementedError

    def check_labels(self, target: Target) -> None:
        """Raise ConfigError if the layer's settings do not fit the training labels."""

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        """The tops for new data. It changes no state."""
        raise NotImplementedError

    def members(self) -> Sequence[Member]:
        return []

    def fit_transform(self, train_config: GCTrainConfig) -> None:
        """Fit on the cache's training arrays, and write the tops of both phases."""
        self._forward_in_cache("train")
        if self._has_test_phase(train_config):
            self.transform()

    def transform(self) -> None:
        """Write the tops of the cache's test phase."""
        self._forward_in_cache("test")

    def score(self) -> None:
        """Log the layer's accuracies, if it has any."""

    def _has_test_phase(self, train_config: GCTrainConfig) -> bool:
        first = self.data_cache.get_lazily("test", self.input_names[0], ignore_no_exist=True)
        return "test" in train_config.phases and first is not None

    def _inputs(self, phase: str) -> list[Any]:
        inputs = [self.data_cache.get_lazily(phase, name) for name in self.input_names]
        self.top_shapes([array.shape[1:] for array in inputs])
        return inputs

    def _forward_in_cache(self, phase: str) -> None:
        self.data_cache.updates(phase, self.top_names, self.forward(self._inputs(phase)))


class OneTopForEachBottom(BaseLayer):
    """A layer in which bottom i gives top i."""

    def __init__(self, layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> None:
        super().__init__(layer_config, data_cache, path)
        if len(self.top_names) != len(self.bottom_names):
            raise ConfigError(f"{path}.tops = {self.top_names}: must name one top for each bottom")
