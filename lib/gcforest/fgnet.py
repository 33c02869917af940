"""The fine-grained net: layers that scan, pool and join, run in order."""

import pickle
from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.config import GCTrainConfig, NetSettings
from gcforest.data_cache import DataCache
from gcforest.estimators.chunking import in_chunks
from gcforest.estimators.member import Member, resolve_engine
from gcforest.estimators.target import Target
from gcforest.layers import FGPoolLayer, get_layer
from gcforest.layers.base_layer import Shape
from gcforest.utils.cache_utils import name2path
from gcforest.utils.files import PathLike, write_atomically
from gcforest.utils.inputs import FLOAT32_REACH, InputLayout, check_reach
from gcforest.utils.limits import check_sample_size, check_scanned_size
from gcforest.utils.schema import ConfigError, parse, suggestion


class FGTrainConfig(GCTrainConfig):
    """The `train` section as version 1.0 read it: models wait on disk unless it says otherwise."""

    def __init__(self, train_config: Mapping[str, Any]) -> None:
        super().__init__({"keep_model_in_mem": False, **train_config})


class FGNet:
    """Turns X (n, channels, height, width) into the arrays named in the config's `outputs`."""

    def __init__(
        self,
        net_config: Mapping[str, Any],
        data_cache: DataCache,
        engine: str | None = None,
        n_jobs: int | None = None,
    ) -> None:
        settings = parse(NetSettings, net_config, "net")
        self.data_cache = data_cache
        self.engine = engine
        self.n_jobs = n_jobs
        self.inputs = settings.inputs
        self.outputs = settings.outputs
        self.layers = [
            get_layer(layer, data_cache, f"net.layers[{i}]") for i, layer in enumerate(settings.layers)
        ]
        self.name2layer = {layer.name: layer for layer in self.layers}
        self.layout: InputLayout | None = None
        self._check_wiring()

    def output_shapes(self, sample_shape: Shape) -> list[Shape]:
        """The shape of one sample in each output; ValueError if a layer cannot take what reaches it."""
        shapes = self._shapes(sample_shape)
        return [shapes[name] for name in self.outputs]

    def _width(self) -> int:
        """How many values of one sample are held at once. Pooling reads its input in chunks of its own."""
        if self.layout is None:
            return 0
        readers = [layer for layer in self.layers if not isinstance(layer, FGPoolLayer)]
        held = {*self.outputs, *(name for layer in readers for name in layer.input_names)}
        return sum(prod(shape) for name, shape in self._shapes(self.layout.shapes[0]).items() if name in held)

    def _shapes(self, sample_shape: Shape) -> dict[str, Shape]:
        shapes = {"X": sample_shape}
        for layer in self.layers:
            if missing := [name for name in layer.input_names if name not in shapes]:
                raise ConfigError(f"{layer.path}.bottoms: {missing[0]!r} is neither 'X' nor an earlier top")
            try:
                tops = layer.top_shapes([shapes[name] for name in layer.input_names])
                check_sample_size(max(map(prod, tops)), "a top")
            except ValueError as error:
                raise ValueError(f"{layer.path} ({layer.name}): {error}") from None
            shapes.update(zip(layer.top_names, tops, strict=True))
        return shapes

    def fit_transform(
        self,
        X_train: Any,
        y_train: Any,
        X_test: Any = None,
        y_test: Any = None,
        train_config: GCTrainConfig | None = None,
    ) -> None:
        """Fit the layers and fill the cache, from which `get_outputs` reads."""
        self.layout, train_config, engine = (
            None,
            train_config or GCTrainConfig({}),
            resolve_engine(self.engine),
        )
        layout, groups = InputLayout.read(X_train, "X_train")
        if len(groups) > 1:
            raise ValueError(
                "a net takes one array (n, channels, height, width), not a list of feature groups"
            )
        shapes = zip(self.outputs, self.output_shapes(groups[0].shape[1:]), strict=True)
        check_scanned_size(len(groups[0]), sum(prod(shape) for name, shape in shapes if name != "X"))
        target = Target.from_labels(y_train, len(groups[0]), "y_train")
        for name, values in (("X", groups[0]), ("y", target.values)):  # the tops are float32
            check_reach(values, name, FLOAT32_REACH, 1 / FLOAT32_REACH)
        for layer in self.layers:
            layer.check_labels(target)
        self.data_cache.reset(
            "test", None if X_test is None else _new_input(layout, X_test, "X_test"), y_test
        )
        self.data_cache.reset("train", groups[0], y_train)
        for layer in self.layers:
            layer.engine, layer.n_jobs, layer.data_cache = engine, self.n_jobs, self.data_cache
            layer.fit_transform(train_config)
        self.layout = layout

    def get_outputs(self, phase: str) -> list[np.ndarray]:
        return self.data_cache.gets(phase, self.outputs)

    def transform(self, X_test: Any) -> list[np.ndarray]:
        """The outputs for new data. The cache is not touched."""

        def outputs(X: Any) -> list[np.ndarray]:
            arrays = self.arrays(X)
            return [np.asarray(arrays[name]) for name in self.outputs]

        return in_chunks(outputs, X_test, self._width(), groups=True)

    def arrays(self, X_test: Any) -> dict[str, Any]:
        """Every top for new data, by name. Those of window layers are computed only when read."""
        if self.layout is None:
            raise NotFittedError("this FGNet is not fitted; call fit_transform first")
        arrays = {"X": _new_input(self.layout, X_test, "X")}
        for layer in self.layers:
            tops = layer.forward([arrays[name] for name in layer.input_names])
            arrays.update(zip(layer.top_names, tops, strict=True))
        return arrays

    def save_outputs(self, phase: str, save_y: bool = True, save_path: PathLike | None = None) -> None:
        """Pickle `{output name: array, "y": y}`, by default to `<cache_dir>/<phase>/outputs.pkl`."""
        if save_path is None:
            if self.data_cache.cache_dir is None:
                raise ValueError(
                    "save_outputs needs a save_path, or train.data_cache.cache_dir in the config"
                )
            save_path = Path(self.data_cache.cache_dir, phase, "outputs.pkl")
        names = [*self.outputs, "y"] if save_y else self.outputs
        with write_atomically(save_path) as file:
            pickle.dump(dict(zip(names, self.data_cache.gets(phase, names), strict=True)), file, protocol=5)

    def score(self) -> None:
        for layer in self.layers:
            layer.score()

    def members(self) -> Sequence[Member]:
        return [member for layer in self.layers for member in layer.members()]

    def _check_wiring(self) -> None:
        # Keyed by file name, in one letter case, since two arrays must never share a cache file.
        files = {name2path(name).lower(): name for name in ("X", "y", *self.inputs)}
        for i, layer in enumerate(self.layers):
            if any(layer.name == other.name for other in self.layers[:i]):
                raise ConfigError(f"{layer.path}.name = {layer.name!r}: an earlier layer has this name")
            _check_known(layer.bottom_names, list(files.values()), f"{layer.path}.bottoms")
            if layer.input_names != layer.bottom_names and layer.bottom_names[-1] != "y":
                raise ConfigError(
                    f"{layer.path}.bottoms = {layer.bottom_names}: the last must be the labels, 'y'"
                )
            for top in layer.top_names:
                if (file := name2path(top).lower()) in files:
                    raise ConfigError(f"{layer.path}.tops: {top!r} collides with the earlier {files[file]!r}")
                files[file] = top
        _check_known(
            self.outputs, ["X", *(top for layer in self.layers for top in layer.top_names)], "net.outputs"
        )


def _new_input(layout: InputLayout, X: Any, name: str) -> np.ndarray:
    (array,) = layout.conform(X, name)
    check_reach(array, name, FLOAT32_REACH)
    return array


def _check_known(names: Sequence[str], known: Sequence[str], path: str) -> None:
    for name in names:
        if name not in known:
            raise ConfigError(f"{path}: no layer before has the top {name!r}{suggestion(name, known)}")
