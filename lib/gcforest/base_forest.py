"""What the scikit-learn estimators share: the steps of fitting and predicting."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted, validate_data

from gcforest.cascade.loop import Cascade, Grown
from gcforest.cascade.plan import CascadePlan
from gcforest.estimators.chunking import in_chunks
from gcforest.estimators.constraints import ENGINE, N_JOBS
from gcforest.estimators.resuming import run_seed
from gcforest.estimators.target import Target, share_right
from gcforest.records.checkpoints import checkpoints_in
from gcforest.tables.layout import TableLayout, as_table
from gcforest.tables.targets import label_target, with_folds, with_weights
from gcforest.utils.files import writable_folder
from gcforest.utils.progress import showing_progress, write_line


class BaseDeepForest(TransformerMixin, BaseEstimator):
    """Fitting and predicting as small steps, which a subclass may replace one by one.

    Fitting is `_read`, `_target`, `_fit_features`, `_plan`, `_grow`. Predicting is `_features`, then the
    cascade. The steps in this class read only the parameters `random_state`, `n_jobs` and `verbose`.
    """

    random_state: Any
    n_jobs: int | None
    checkpoint_dir: Any = None
    levels_dir: Any = None
    verbose: int | None = None
    _parameter_constraints: dict[str, list[Any]] = {
        "engine": ENGINE,
        "n_jobs": N_JOBS,
        "random_state": ["random_state"],
        "checkpoint_dir": [str, os.PathLike, None],
        "levels_dir": [str, os.PathLike, None],
    }

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Grow the cascade. Rows that share a value in `groups` are always held out together."""
        self._fit(X, y, sample_weight, groups)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> np.ndarray:
        """Fit, and return the rows' held-out features, on which another model can safely be trained."""
        return self._fit(X, y, sample_weight, groups).train.encoding

    def transform(self, X: Any) -> np.ndarray:
        """The learned features: the vectors of the last level's members, side by side."""
        return self._run(X, "encoding")

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each column of `transform`: its member, then its class or target."""
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        members, outputs = self.cascade_.levels[-1].members, self._output_names()
        return np.array([f"{member.name}_{output}" for member in members for output in outputs], object)

    @property
    def n_layers_(self) -> int:
        """How many levels predict."""
        check_is_fitted(self)
        return len(self.cascade_.levels)

    @property
    def history_(self) -> list[dict[str, float]]:
        """A record of each level that was grown, kept or not: its held-out `score` and `seconds`."""
        check_is_fitted(self)
        return self.cascade_.history

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cascade_") and bool(self.cascade_.levels)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Grown:
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)
        self._validate_params()
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if self.levels_dir is not None:
            writable_folder(self.levels_dir, "levels_dir")
        with checkpoints_in(self.checkpoint_dir), showing_progress(self.verbose):
            seed = run_seed(self.random_state, "forest")
            X = self._read(X)
            target = self._target(X, y, sample_weight, groups, seed)
            features = self._fit_features(X, target, seed)
            return self._grow(self._plan(features, target, seed), features, target)

    def _read(self, X: Any) -> Any:
        """The training input, checked, as something that has a `shape`."""
        table = as_table(X)
        return validate_data(self, table, skip_check_array=True)

    def _target(self, X: Any, y: Any, sample_weight: Any, groups: Any, seed: int) -> Target:
        raise NotImplementedError

    def _fit_features(self, X: Any, target: Target, seed: int) -> list[Any]:
        """Learn how to turn the input into feature groups, and return those of the training samples."""
        self.layout_, matrix = TableLayout.fit(X, target, seed)
        return [matrix]

    def _features(self, X: Any) -> list[Any]:
        """The feature groups of new samples."""
        table = self.layout_.in_training_order(as_table(X))
        is_plain = isinstance(table, np.ndarray) and not hasattr(self, "feature_names_in_")
        if not is_plain or table.shape[1] != self.n_features_in_:  # the check takes longer than a row's trees
            validate_data(self, table, reset=False, skip_check_array=True)
        return [self.layout_.encode(table)]

    def _plan(self, features: list[Any], target: Target, seed: int) -> CascadePlan:
        raise NotImplementedError

    def _grow(self, plan: CascadePlan, features: list[Any], target: Target) -> Grown:
        self.cascade_ = Cascade()
        return self.cascade_.fit(plan, features, target, n_jobs=self.n_jobs, on_level=self._after_level)

    def _after_level(self, grown: Grown) -> None:
        if self.levels_dir is not None:
            for member in grown.train.passed[-1].members:
                member.keep_in_memory(False, self.levels_dir)
        if self.verbose:
            figures = ", ".join(f"{key} {value:.4g}" for key, value in self.cascade_.history[-1].items())
            write_line(f"level {grown.index + 1}: held-out {figures}")

    def _run(self, X: Any, outcome: str = "exact_prediction") -> np.ndarray:
        """That attribute of the samples' flow past the last level."""
        if not self.__sklearn_is_fitted__():  # spares each call the slower check
            check_is_fitted(self)

        def run(part: Any) -> np.ndarray:
            return getattr(self.cascade_.run(self._features(part), self.n_jobs), outcome)

        return in_chunks(run, X, self.cascade_.width)

    def _output_names(self) -> Sequence[Any]:
        raise NotImplementedError


class BaseDeepForestClassifier(ClassifierMixin, BaseDeepForest):
    """Labels in, labels out. It honours the parameters `class_weight` and `cv` where a subclass has them."""

    class_weight: Any = None
    cv: Any = None

    def predict_proba(self, X: Any) -> np.ndarray:
        """A probability for each class, in the order of `classes_`."""
        proba = self._run(X)
        return proba / proba.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable label of each row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples that `predict` gets right."""
        return share_right(self.predict(X), y, sample_weight)

    def _output_names(self) -> Sequence[Any]:
        return self.classes_

    def _target(self, X: Any, y: Any, sample_weight: Any, groups: Any, seed: int) -> Target:
        target = with_weights(label_target(y, X.shape[0]), sample_weight, self.class_weight)
        self.classes_: Any = target.classes
        return with_folds(target, self.cv, groups, X, seed)
