"""The cascade under the original's name, planned from a config's `cascade` section."""

import copy
import pickle
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.cascade.flow import Flow, Wiring
from gcforest.cascade.loop import Cascade, Grown
from gcforest.cascade.plan import CascadePlan, weights_by_accuracy
from gcforest.cascade.scoring import accuracy, check_scoring, make_score
from gcforest.cascade.stopping import Patience
from gcforest.config import CascadeSettings, GCTrainConfig, check_against_labels, check_entries
from gcforest.estimators.chunking import in_chunks
from gcforest.estimators.kfold_wrapper import member_from_entry
from gcforest.estimators.member import Member, resolve_engine
from gcforest.estimators.target import Target
from gcforest.utils.files import write_atomically
from gcforest.utils.inputs import InputLayout
from gcforest.utils.schema import ConfigError, parse


class CascadeClassifier:
    """Levels of k-fold members that choose their own depth. The config's keys become attributes."""

    def __init__(
        self, ca_config: Mapping[str, Any], engine: str | None = None, n_jobs: int | None = None
    ) -> None:
        settings = _validate(ca_config)
        check_entries(settings.estimators, "cascade")
        self.ca_config = ca_config
        self.engine = engine
        self.n_jobs = n_jobs
        self.est_configs = copy.deepcopy(settings.estimators)
        self.__dict__.update({key: value for key, value in settings if key != "estimators"})
        self.cascade = Cascade()

    @property
    def n_estimators_1(self) -> int:
        return len(self.est_configs)

    @property
    def opt_layer_num(self) -> int:
        """How many levels predict; -1 before fitting."""
        return len(self.cascade.levels) or -1

    @property
    def estimator2d(self) -> dict[int, dict[int, Member]]:
        return {i: dict(enumerate(level.members)) for i, level in enumerate(self.cascade.levels)}

    def plan(self, target: Target, n_groups: int, stop_by_test: bool = False) -> CascadePlan:
        """The plan for these labels and feature groups; ConfigError if the config does not fit them."""
        settings, engine = self._settings(), resolve_engine(self.engine)
        check_against_labels(settings.estimators, settings.n_classes, target, "cascade")
        for i, indices in enumerate(settings.look_indexs_cycle or ()):
            if max(indices) >= n_groups:
                raise ConfigError(
                    f"cascade.look_indexs_cycle[{i}] = {indices}, but the groups are 0 to {n_groups - 1}"
                )

        def members(level: int) -> list[Member]:
            return [
                member_from_entry(entry, f"layer_{level} - estimator_{e} - ", settings.random_state, engine)
                for e, entry in enumerate(settings.estimators)
            ]

        return CascadePlan(
            members,
            Patience(settings.early_stopping_rounds, settings.max_layers),
            accuracy if settings.scoring in (None, "accuracy") else make_score(settings.scoring, target),
            Wiring(settings.look_indexs_cycle, settings.enhancement),
            weights_by_accuracy if settings.weighting else None,
            stop_by_test,
        )

    def fit_transform(
        self,
        X_groups_train: Any,
        y_train: Any,
        X_groups_test: Any = None,
        y_test: Any = None,
        stop_by_test: bool = False,
        train_config: GCTrainConfig | None = None,
        on_level: Callable[[Grown], None] | None = None,
        level_input: bool = False,
    ) -> tuple[int, np.ndarray, Any, np.ndarray | None, Any]:
        """Returns the best level's index, its training encoding, y_train, its test encoding and y_test.

        With `level_input`, a level's input is returned and saved in place of its encoding, as in version 1.0.
        """
        self.cascade = Cascade()
        self.layout, groups = InputLayout.read(X_groups_train, "X_train")
        target, test = Target.from_labels(y_train, len(groups[0]), "y_train"), None
        if X_groups_test is not None:
            test_groups = self.layout.conform(X_groups_test, "X_test")
            test = test_groups, None if y_test is None else target.for_labels(y_test, len(test_groups[0]))
        plan, settings = self.plan(target, len(groups), stop_by_test), self._settings()
        train_config = train_config or GCTrainConfig({})
        save_dir = train_config.data_cache.cache_dir or settings.data_save_dir
        if save_dir is not None:
            Path(save_dir).mkdir(parents=True, exist_ok=True)
        self.classes_: Any = target.classes

        def after_level(grown: Grown) -> None:
            for member in grown.train.passed[-1].members:
                member.keep_in_memory(train_config.keep_model_in_mem, train_config.model_cache_dir)
            if settings.data_save_rounds and (grown.index + 1) % settings.data_save_rounds == 0:
                _save_arrays(save_dir, grown.index, _arrays(grown, level_input), (y_train, y_test))
            if on_level is not None:
                on_level(grown)

        best = self.cascade.fit(plan, groups, target, test, self.n_jobs, after_level)
        arrays = _arrays(best, level_input)
        _save_arrays(save_dir, best.index, arrays, (y_train, y_test))
        return best.index, arrays[0], y_train, arrays[1], y_test

    def transform(self, X_groups_test: Any) -> np.ndarray:
        """The best level's class vectors, side by side."""
        return in_chunks(lambda X: self._run(X).encoding, X_groups_test, self.cascade.width, groups=True)

    def predict_proba(self, X: Any) -> np.ndarray:
        return in_chunks(lambda X: self._run(X).prediction, X, self.cascade.width, groups=True)

    def members(self) -> Sequence[Member]:
        return [member for level in self.cascade.levels for member in level.members]

    def _run(self, X: Any) -> Flow:
        if not self.cascade.levels:
            raise NotFittedError("this CascadeClassifier is not fitted; call fit_transform first")
        return self.cascade.run(self.layout.conform(X), self.n_jobs)

    def _settings(self) -> CascadeSettings:
        """The settings as the attributes now have them: scripts change these between fits."""
        keys = CascadeSettings.model_fields.keys() - {"estimators"}
        return _validate({"estimators": self.est_configs} | {key: getattr(self, key) for key in keys})


def _validate(ca_config: Mapping[str, Any]) -> CascadeSettings:
    settings = parse(CascadeSettings, ca_config, "cascade")
    if not settings.early_stopping_rounds and not settings.max_layers:
        raise ConfigError(
            "cascade.early_stopping_rounds = 0 with max_layers = 0 would never stop; set one of them"
        )
    if settings.data_save_rounds and settings.data_save_dir is None:
        raise ConfigError(f"cascade.data_save_rounds = {settings.data_save_rounds} needs a data_save_dir")
    try:
        check_scoring(settings.scoring)
    except ValueError as error:
        raise ConfigError(f"cascade.scoring: {error}") from None
    return settings


def _arrays(grown: Grown, level_input: bool) -> list[Any]:
    """What a level gave, or was given, for the training set and for the test set (None without one)."""
    if level_input and grown.before is not None:
        tables = [flow and flow.next_input() for flow in (grown.before.train, grown.before.test)]
        return [table and table.matrix(np.arange(table.n_samples)) for table in tables]
    return [flow and flow.encoding for flow in (grown.train, grown.test)]


def _save_arrays(folder: Any, level: int, arrays: Sequence[Any], labels: Sequence[Any]) -> None:
    for phase, X, y in zip(("train", "test"), arrays, labels, strict=True):
        if folder is not None and X is not None:
            with write_atomically(Path(folder, f"layer_{level}-{phase}.pkl")) as file:
                pickle.dump({"X": X, "y": y}, file)
