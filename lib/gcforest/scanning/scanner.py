"""Multi-grained scanning as a scikit-learn transformer."""

import copy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from gcforest.config import GCTrainConfig
from gcforest.estimators.constraints import AT_LEAST_ONE, ENGINE, N_JOBS
from gcforest.estimators.resuming import run_seed
from gcforest.estimators.target import Target
from gcforest.fgnet import FGNet
from gcforest.scanning.defaults import add_image_layers, add_plain_layers, add_series_layers
from gcforest.scanning.layout import KINDS, as_net_input, resolve_kind
from gcforest.scanning.net_builder import N_FOLDS, Grain, NetBuilder
from gcforest.tables.targets import (
    label_target,
    number_target,
    with_folds,
    with_plain_folds_if_few,
    with_weights,
)
from gcforest.utils.inputs import as_array, unmasked
from gcforest.utils.window_shape import Pair


class MultiGrainedScanner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Turns series or images into a table: forests give each window a class vector, and these are pooled.

    As with `TargetEncoder`, `fit_transform` gives each sample vectors from forests that never saw it, so it
    differs from `fit` followed by `transform`, and is safe in a `Pipeline`.

    Parameters
    ----------
    kind : "series", "image" or None
        Series are (n, length) or (n, channels, length); images are (n, height, width) or
        (n, channels, height, width). None takes two axes as series and four as images.
    windows : list of sizes, or None
        None chooses filters, windows and label-free features from the data's shape. A list scans the raw
        values, with a random and a completely random forest for each size. An image's may be (height, width).
    stride, dilation : int, list with an entry for each window, or None
        The step between windows, and between the values of one. A stride of None is 1, or as much more as
        keeps a sample to 1,024 windows.
    padding : "zero", "circular" or None
        Either puts a window at every position, ends included.
    pooling : "average", "maximum", "global" or None
        How class vectors are summed up: by cells of `pool_size` windows, or by one average over all.
    pool_size : int or None
        None makes at most four cells along each axis.
    n_estimators : int or None
        Trees in each forest, for each of the three folds.
    channels_last : bool or None
        Whether the channels are the last axis. None is False, but refuses shapes such as (n, 32, 32, 3).
    target_type : "auto", "classes" or "numbers"
        "auto" takes y as numbers if it has fractions or several columns.
    engine, n_jobs, random_state
        As in `DeepForestClassifier`.

    Attributes
    ----------
    config_ : dict
        The net that was chosen, as a config for `GCForest`.
    classes_ : array, or None for numbers
    prior_ : array
        The classes' shares in training, or the targets' means.

    Examples
    --------
    >>> X, y = np.random.default_rng(0).normal(size=(12, 400)), np.arange(12) % 3
    >>> MultiGrainedScanner(windows=[100], pooling=None).fit_transform(X, y).shape
    (12, 1806)
    """

    _parameter_constraints = {
        "kind": [StrOptions(set(KINDS)), None],
        "windows": [AT_LEAST_ONE, "array-like", None],
        "stride": [AT_LEAST_ONE, "array-like", None],
        "dilation": [AT_LEAST_ONE, "array-like", None],
        "padding": [StrOptions({"zero", "circular"}), None],
        "pooling": [StrOptions({"average", "maximum", "global"}), None],
        "pool_size": [AT_LEAST_ONE, None],
        "n_estimators": [AT_LEAST_ONE, None],
        "channels_last": ["boolean", None],
        "target_type": [StrOptions({"auto", "classes", "numbers"})],
        "engine": ENGINE,
        "n_jobs": N_JOBS,
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        kind: str | None = None,
        *,
        windows: Any = None,
        stride: Any = None,
        dilation: Any = None,
        padding: str | None = None,
        pooling: str | None = "average",
        pool_size: int | None = None,
        n_estimators: int | None = None,
        channels_last: bool | None = None,
        target_type: str = "auto",
        engine: str | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.kind = kind
        self.windows = windows
        self.stride = stride
        self.dilation = dilation
        self.padding = padding
        self.pooling = pooling
        self.pool_size = pool_size
        self.n_estimators = n_estimators
        self.channels_last = channels_last
        self.target_type = target_type
        self.engine = engine
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Samples that share a value in `groups` are always held out together."""
        self.fit_transform(X, y, sample_weight, groups)
        return self

    def fit_transform(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> np.ndarray:
        """Fit, and return the samples' held-out features."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        X = self.read_training_input(X)
        numbers = self.target_type == "numbers" or (self.target_type == "auto" and _holds_numbers(y))
        target = with_weights((number_target if numbers else label_target)(y, len(X)), sample_weight)
        return _side_by_side(self.fit_groups(X, with_folds(target, None, groups, X, 0)))

    def transform(self, X: Any) -> np.ndarray:
        """The features of new samples."""
        return _side_by_side(self.feature_groups(X, self.n_jobs))

    def read_training_input(self, X: Any) -> np.ndarray:
        """The first half of a fit: check the parameters and X, and return X as the net reads it."""
        self.__dict__.pop("net_", None)
        self._validate_params()
        X = self._checked(X, reset=True)
        if len(X) < 2:
            raise ValueError("X has 1 sample; held-out vectors need at least two")
        self.kind_ = resolve_kind(self.kind, X.shape)
        self.sample_shape_ = X.shape[1:]
        return as_net_input(X, self.kind_, self.channels_last)

    def fit_groups(self, X: np.ndarray, target: Target) -> list[np.ndarray]:
        """The second half: fit the net, and return the held-out features of each of its outputs."""
        seed = self.random_state
        seed = int(seed) if isinstance(seed, Integral) else run_seed(seed, "scanner")
        target = with_plain_folds_if_few(target, N_FOLDS)
        self.classes_, self.prior_ = target.classes, target.prior()
        self.config_ = {"net": self._net_config(X.shape, target.n_outputs), "train": {"random_state": seed}}
        train_config = GCTrainConfig(self.config_["train"])
        net = FGNet(self.config_["net"], train_config.data_cache, self.engine, self.n_jobs)
        net.fit_transform(X, target, train_config=train_config)
        groups = _flat(net.get_outputs("train"))
        net.data_cache.reset("train", None, None)
        self.net_, self.n_features_out_ = net, sum(group.shape[1] for group in groups)
        return groups

    def feature_groups(self, X: Any, n_jobs: int | None) -> list[np.ndarray]:
        """As `transform`, but each of the net's outputs apart."""
        X, net = self.net_input(X), copy.copy(self.net_)
        net.layers = [copy.copy(layer) for layer in net.layers]
        for layer in net.layers:
            layer.n_jobs = n_jobs
        return _flat(net.transform(X))

    def net_input(self, X: Any) -> np.ndarray:
        """New samples, checked, as (n, channels, height, width)."""
        check_is_fitted(self)
        shape = getattr(X, "shape", ())
        if max(len(shape) - 1, len(self.sample_shape_)) > 1 and shape:
            self._check_sample_shape(shape)  # before scikit-learn speaks of "features"
        X = self._checked(X, reset=False)
        self._check_sample_shape(X.shape)
        return as_net_input(X, self.kind_, bool(self.channels_last))

    @property
    def _n_features_out(self) -> int:
        return self.n_features_out_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "net_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _checked(self, X: Any, reset: bool) -> np.ndarray:
        if isinstance(X, list | tuple) and len(shapes := {np.shape(sample) for sample in X}) > 1:
            raise ValueError(
                f"the samples of X differ in shape ({', '.join(map(str, sorted(shapes)[:3]))}); "
                "pad the shorter ones with NaN, or resample them"
            )
        return as_array(validate_data(self, unmasked(X), reset=reset, allow_nd=True, ensure_all_finite=False))

    def _check_sample_shape(self, shape: tuple[int, ...]) -> None:
        if tuple(shape[1:]) != self.sample_shape_:
            expected = ", ".join(map(str, self.sample_shape_))
            raise ValueError(f"X has shape {tuple(shape)}, but the scanner was fitted on (n, {expected})")

    def _net_config(self, shape: tuple[int, ...], n_outputs: int) -> dict[str, Any]:
        if self.pool_size is not None and self.pooling in (None, "global"):
            raise ValueError(f"pool_size needs pooling 'average' or 'maximum'; got {self.pooling!r}")
        cell = None if self.pool_size is None else self._pair("pool_size", self.pool_size)
        net = NetBuilder(n_outputs, self.pooling, cell)
        if self.windows is None:
            add_layers = add_series_layers if self.kind_ == "series" else add_image_layers
            (given,) = self._settings_of_each_grain(1)
            add_layers(net, shape, self.n_estimators, given)
        else:
            sizes = [self.windows] if isinstance(self.windows, Integral) else list(self.windows)
            if not sizes:
                raise ValueError("windows is empty; give at least one size, or None for the defaults")
            settings = zip(sizes, self._settings_of_each_grain(len(sizes)), strict=True)
            grains = [Grain(self._pair("windows", size), **given) for size, given in settings]
            add_plain_layers(net, shape, grains, self.n_estimators)
        return net.config()

    def _settings_of_each_grain(self, n_grains: int) -> list[dict[str, Any]]:
        """The fields of `Grain` that the user set."""
        settings: list[dict[str, Any]] = [{"padding": self.padding} for _ in range(n_grains)]
        for name in ("stride", "dilation"):
            value = getattr(self, name)
            values = [value] * n_grains if value is None or isinstance(value, Integral) else list(value)
            if len(values) != n_grains:
                raise ValueError(
                    f"{name} must be one number, or one for each entry of windows; got {name}={value!r} "
                    f"and windows={self.windows!r}"
                )
            for grain, entry in zip(settings, values, strict=True):
                grain[name] = None if entry is None else self._pair(name, entry)
        return [{key: value for key, value in grain.items() if value is not None} for grain in settings]

    def _pair(self, name: str, size: Any) -> Pair:
        """A size as (height, width). A series lies along the height."""
        is_series = self.kind_ == "series"
        pair = [size, 1 if is_series else size] if np.ndim(size) == 0 else [] if is_series else list(size)
        if len(pair) != 2 or not all(isinstance(side, Integral) and int(side) > 0 for side in pair):
            allowed = "whole numbers above 0" + ("" if is_series else ", or pairs (height, width) of them")
            raise ValueError(f"{name} must hold {allowed}; got {size!r}")
        return int(pair[0]), int(pair[1])


def _holds_numbers(y: Any) -> bool:
    return type_of_target(y, "y") not in ("binary", "multiclass", "unknown")


def _flat(outputs: list[np.ndarray]) -> list[np.ndarray]:
    return [output.reshape(len(output), -1) for output in outputs]


def _side_by_side(groups: list[np.ndarray]) -> np.ndarray:
    return np.concatenate(groups, axis=1, dtype=np.float32)
