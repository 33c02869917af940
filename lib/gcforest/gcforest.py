"""The front door for JSON configs: a net, a cascade, or the one feeding the other."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.cascade.loop import Cascade
from gcforest.config import GCTrainConfig, ModelSettings
from gcforest.estimators.chunking import in_chunks
from gcforest.estimators.target import Target, share_right
from gcforest.fgnet import FGNet
from gcforest.records.checkpoints import checkpoints_in
from gcforest.utils.files import PathLike
from gcforest.utils.inputs import InputLayout, as_groups
from gcforest.utils.limits import check_config_size
from gcforest.utils.schema import ConfigError, parse


class GCForest:
    """A deep forest described by a config: see docs/config.md. `engine` overrides the config's.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = {"type": "RandomForestClassifier", "n_folds": 3, "n_estimators": 20}
    >>> model = GCForest({"cascade": {"n_classes": 3, "early_stopping_rounds": 2, "estimators": [forest]}})
    >>> model.fit_transform(X, y).shape
    (150, 3)
    """

    def __init__(self, config: Mapping[str, Any], engine: str | None = None) -> None:
        self.engine = engine
        self.config = config

    @property
    def config(self) -> Mapping[str, Any]:
        return self._config

    @config.setter
    def config(self, config: Mapping[str, Any]) -> None:
        """Setting it, as `set_params` does in a subclass, builds a new, unfitted model."""
        check_config_size(config)
        settings = parse(ModelSettings, copy.deepcopy(config), "")
        if settings.net is None and settings.cascade is None:
            raise ConfigError("the config needs a 'net' section, a 'cascade' section, or both")
        self.train_config = GCTrainConfig(settings.train or {})
        self._build_parts(settings.net, settings.cascade)
        self._config, self._config_engine, self._n_jobs = config, settings.engine, settings.n_jobs

    def _build_parts(self, net: Mapping[str, Any] | None, cascade: Mapping[str, Any] | None) -> None:
        self.fg = None if net is None else FGNet(net, self.train_config.data_cache)
        self.ca = None if cascade is None else CascadeClassifier(cascade)
        if self.fg is not None and self.ca is not None and not self.fg.outputs:
            raise ConfigError("net.outputs is empty, so the cascade would have nothing to learn from")

    def _reset_parts(self) -> None:
        """Forget the last fit, and hand the parts the engine and threads for the next."""
        for part in (self.fg, self.ca):
            if part is not None:
                part.engine, part.n_jobs = self.engine or self._config_engine, self._n_jobs
        if self.ca is not None:
            self.ca.cascade = Cascade()
        if self.fg is not None:
            self.fg.layout = None

    def fit_transform(
        self,
        X_train: Any,
        y_train: Any,
        X_test: Any = None,
        y_test: Any = None,
        train_config: GCTrainConfig | None = None,
    ) -> Any:
        """Fit, and return the held-out encoding of X_train; with a test set, the pair (train, test).

        An encoding is the best level's class vectors or, with no cascade, the list of the net's outputs.
        """
        train_config = train_config or self.train_config
        self._reset_parts()
        with checkpoints_in(train_config.checkpoint_dir):
            return self._fit_parts(X_train, y_train, None if y_test is None else X_test, y_test, train_config)

    def _fit_parts(
        self, train: Any, y_train: Any, test: Any, y_test: Any, train_config: GCTrainConfig
    ) -> Any:
        if self.fg is not None:
            self._check_before_scanning(self.fg, train, y_train, test, y_test)
            self.fg.fit_transform(train, y_train, test, y_test, train_config)
            train = self.fg.get_outputs("train")
            if test is not None:
                test = (
                    self.fg.get_outputs("test") if "test" in train_config.phases else self.fg.transform(test)
                )
        if self.ca is not None:
            _, train, _, test, _ = self.ca.fit_transform(
                train, y_train, test, y_test, train_config=train_config
            )
        return train if test is None else (train, test)

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_transform(X, y)
        return self

    def transform(self, X: Any) -> Any:
        """The encoding of new data."""
        return self._scan(X) if self.ca is None else self._through_both(self._fitted_cascade().transform, X)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Probabilities, with a column for each of `classes_`."""
        return self._through_both(self._fitted_cascade().predict_proba, X)

    def predict(self, X: Any) -> np.ndarray:
        return self._fitted_cascade().classes_[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples that `predict` gets right."""
        return share_right(self.predict(X), y, sample_weight)

    def set_data_cache_dir(self, path: PathLike | None) -> None:
        self.train_config.data_cache.cache_dir = path

    def set_keep_data_in_mem(self, flag: bool) -> None:
        """If false, the net's arrays wait on disk while it is fitted."""
        self.train_config.data_cache.config["keep_in_mem"]["default"] = flag

    def set_keep_model_in_mem(self, flag: bool) -> None:
        """If false, fitted members wait on disk. The model predicts and pickles as usual."""
        self.train_config.keep_model_in_mem = flag
        for part in (self.fg, self.ca):
            for member in part.members() if part is not None else ():
                member.keep_in_memory(flag, self.train_config.model_cache_dir)

    def input_layout(self) -> InputLayout:
        """The shapes and column names of the data that the fitted model was trained on."""
        first_part: Any = self.fg or self.ca
        return first_part.layout

    def __getattr__(self, name: str) -> Any:
        # Not properties, because users' subclasses assign their own.
        if name == "classes_":
            return self._fitted_cascade().classes_
        wants_names = name == "feature_names_in_" and self.__sklearn_is_fitted__()
        if wants_names and (names := self.input_layout().feature_names) is not None:
            return names
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __sklearn_is_fitted__(self) -> bool:
        if self.ca is not None:
            return bool(self.ca.cascade.levels)
        return self.fg is not None and self.fg.layout is not None

    def _check_before_scanning(
        self, net: FGNet, X_train: Any, y_train: Any, X_test: Any, y_test: Any
    ) -> None:
        """Let the cascade's mistakes show now, not once the net is trained."""
        if self.ca is not None:
            target = Target.from_labels(y_train, len(as_groups(X_train, "X_train")[0]), "y_train")
            self.ca.plan(target, len(net.outputs))
            if X_test is not None:
                target.for_labels(y_test, len(as_groups(X_test, "X_test")[0]))

    def _scan(self, X: Any) -> Any:
        return X if self.fg is None else self.fg.transform(X)

    def _through_both(self, cascade_step: Callable[[Any], np.ndarray], X: Any) -> np.ndarray:
        """The net's outputs can be far larger than X, so they never exist for all samples at once."""
        width = self._fitted_cascade().cascade.width
        return in_chunks(lambda part: cascade_step(self._scan(part)), X, width, groups=True)

    def _fitted_cascade(self) -> CascadeClassifier:
        if self.ca is None:
            raise NotFittedError("this GCForest has no cascade, so it can transform but not predict")
        if not self.ca.cascade.levels:
            raise NotFittedError("this GCForest is not fitted; call fit_transform first")
        return self.ca
