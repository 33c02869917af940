"""The scanning layer: members learn from every window of a sample."""

import logging
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.config import GCTrainConfig, WindowLayerSettings, check_against_labels, check_entries
from gcforest.data_cache import PHASES, DataCache
from gcforest.estimators.kfold_wrapper import KFoldWrapper, fit_or_load, member_from_entry
from gcforest.estimators.member import Member
from gcforest.estimators.member_types import FOR_NUMBERS
from gcforest.estimators.rows import Windows
from gcforest.estimators.target import Target
from gcforest.layers.base_layer import BaseLayer, Shape
from gcforest.layers.class_maps import ClassMaps, reduce_samples
from gcforest.utils.files import fingerprint
from gcforest.utils.schema import ConfigError
from gcforest.utils.win_utils import win_avg, win_vote
from gcforest.utils.window_shape import WindowShape, check_image_layout

LOGGER = logging.getLogger(__name__)


class FGWinLayer(BaseLayer):
    """Each entry of `estimators` gives one top, (n, classes, down, across). The last bottom is the labels."""

    settings_class = WindowLayerSettings

    def __init__(self, layer_config: Mapping[str, Any], data_cache: DataCache, path: str = "layer") -> None:
        super().__init__(layer_config, data_cache, path)
        settings = self.settings
        if len(self.bottom_names) < 2:
            raise ConfigError(
                f"{path}.bottoms = {self.bottom_names}: must be the inputs, then the labels 'y'"
            )
        if len(self.top_names) != len(settings.estimators):
            raise ConfigError(f"{path}.tops = {self.top_names}: must name one top for each of the estimators")
        if settings.circular and (settings.pad_x or settings.pad_y):
            raise ConfigError(f"{path}.circular: windows that wrap around take no pad_x or pad_y")
        check_entries(settings.estimators, path)
        self.window_shape = WindowShape(
            (settings.win_y, settings.win_x),
            (settings.stride_y, settings.stride_x),
            (settings.dilation_y, settings.dilation_x),
            (settings.pad_y, settings.pad_x),
            settings.circular,
        )
        self.estimator1d: list[KFoldWrapper] = []

    @property
    def input_names(self) -> list[str]:
        return self.bottom_names[:-1]

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        for shape in input_shapes:
            check_image_layout(shape)
        if len({shape[1:] for shape in input_shapes}) > 1:
            raise ValueError(f"the bottoms must have the same height and width; got {list(input_shapes)}")
        try:
            grid = self.window_shape.grid(*input_shapes[0][1:])
        except ValueError as error:
            hint = "the layout is (n, channels, height, width), or (n, channels, length, 1) with win_x 1"
            raise ValueError(f"{error}; {hint}") from None
        return [(self.settings.n_classes, *grid)] * len(self.top_names)

    def check_labels(self, target: Target) -> None:
        check_against_labels(self.settings.estimators, self.settings.n_classes, target, self.path)

    def members(self) -> Sequence[Member]:
        return self.estimator1d

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        if not self.estimator1d:
            raise NotFittedError(f"the layer {self.name} is not fitted")
        return self._maps(self._windows(inputs))

    def fit_transform(self, train_config: GCTrainConfig) -> None:
        began, cache, self.estimator1d = time.perf_counter(), self.data_cache, []
        windows = self._windows(self._inputs("train"))
        target = Target.from_labels(cache.get_lazily("train", self.bottom_names[-1]), windows.n_samples)
        self.check_labels(target)
        members = [
            member_from_entry(entry, f"{top}/", train_config.random_state, self.engine)
            for top, entry in zip(self.top_names, self.settings.estimators, strict=True)
        ]
        if target.classes is None:
            for member, entry in zip(members, self.settings.estimators, strict=True):
                member.est_class = FOR_NUMBERS[entry["type"]]
        folder: Any = train_config.model_cache_dir
        if folder is None and any(cache.cache_in_disk("train", top) for top in self.top_names):
            folder = Path(cache.cache_dir or "", "models")  # a cached top is no use without its models
        recipe = "" if folder is None else fingerprint(windows.images, self.window_shape, target)
        fit_or_load(members, windows, target, self.n_jobs, folder, recipe)
        in_memory = train_config.keep_model_in_mem and train_config.model_cache_dir is None
        for member in members:
            member.keep_in_memory(in_memory, train_config.model_cache_dir)
        self.estimator1d = members
        LOGGER.info(
            "%s: fitted on %d windows of %d values a sample (%.1f s)",
            *(self.name, windows.n_positions, windows.n_features, time.perf_counter() - began),
        )
        self._write_tops("train", self._maps(windows, target), recipe)
        if self._has_test_phase(train_config):
            windows = self._windows(self._inputs("test"))
            self._write_tops("test", self._maps(windows), recipe and fingerprint(recipe, windows.images))

    def score(self) -> None:
        """Log how often windows are right alone, by vote and on average."""
        labels = self.data_cache.get("train", self.bottom_names[-1])
        target = Target.from_labels(labels, len(labels))
        for phase in PHASES:
            y = self.data_cache.get(phase, self.bottom_names[-1], ignore_no_exist=True)
            for top in self.top_names:
                maps = self.data_cache.get_lazily(phase, top, ignore_no_exist=True)
                if y is not None and maps is not None:
                    right = reduce_samples(maps, _decisions) == target.for_labels(y, len(y)).values[:, None]
                    LOGGER.info(
                        "%s, %s: accuracy of windows %.2f%%, of their vote %.2f%%, of their mean %.2f%%",
                        *(top, phase, 100 * right[:, 2:].mean(), *100 * right[:, :2].mean(axis=0)),
                    )

    def _windows(self, inputs: Sequence[Any]) -> Windows:
        images = np.asarray(inputs[0]) if len(inputs) == 1 else np.concatenate(inputs, axis=1)
        return Windows(images, self.window_shape)

    def _maps(self, windows: Windows, target: Target | None = None) -> list[Any]:
        n_classes = self.settings.n_classes
        return [ClassMaps(member, windows, n_classes, self.n_jobs, target) for member in self.estimator1d]

    def _write_tops(self, phase: str, tops: list[Any], data_recipe: str) -> None:
        for name, member, maps in zip(self.top_names, self.estimator1d, tops, strict=True):
            recipe = data_recipe and fingerprint(data_recipe, member.recipe(), member.seed)
            if not self.data_cache.restore(phase, name, recipe):
                self.data_cache.update(phase, name, maps, recipe)


def _decisions(maps: np.ndarray) -> np.ndarray:
    """For each sample: the class by vote, the class by mean, then each window's class."""
    vectors = maps.reshape(*maps.shape[:2], -1).swapaxes(1, 2)
    each = vectors.argmax(axis=2).astype(np.int16)
    return np.column_stack([win_vote(each, maps.shape[1]), win_avg(vectors).astype(np.int16), each])
