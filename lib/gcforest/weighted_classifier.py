"""WCDForest as a scikit-learn estimator."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing
from sklearn.utils._param_validation import StrOptions

from gcforest.base_forest import BaseDeepForestClassifier
from gcforest.cascade.flow import Wiring
from gcforest.cascade.plan import CascadePlan, weights_by_accuracy
from gcforest.cascade.stopping import Patience
from gcforest.estimators.constraints import AT_LEAST_ONE, AT_LEAST_TWO
from gcforest.estimators.kfold_wrapper import member_from_entry
from gcforest.estimators.member import Member
from gcforest.estimators.resuming import run_seed
from gcforest.estimators.target import Target
from gcforest.layers.table_scanner import TableScanner
from gcforest.tables.layout import as_table
from gcforest.tables.targets import with_plain_folds_if_few
from gcforest.utils.inputs import as_array

_FOREST_TYPES = ("RandomForestClassifier", "CompletelyRandomForestClassifier")
_SHORTEST_WINDOWS = (2, 4, 8)


def default_windows(n_columns: int) -> list[int]:
    """d/16, d/8 and d/4, but at least 2, 4 and 8 columns as far as the table has them."""
    lengths = (
        max(n_columns // part, least) for part, least in zip((16, 8, 4), _SHORTEST_WINDOWS, strict=True)
    )
    return sorted({min(length, n_columns) for length in lengths})


class WCDForestClassifier(BaseDeepForestClassifier):
    """The weighted cascade deep forest of Huang et al. (2023), with the paper's defaults.

    Parameters
    ----------
    windows : "auto" or list of int
        How many neighbouring columns each scan reads. "auto" is d/16, d/8 and d/4 of d columns, but at least
        2, 4 and 8. With an empty list, nothing is scanned and the cascade reads the columns themselves.
    circular : bool
        Windows wrap around, so that every column is seen equally often.
    weighting : bool
        Forests count by their held-out accuracy, and window sizes by the spread of their class vectors.
    enhancement : bool
        Each level also sees the accuracy-weighted mean of all earlier levels.
    n_estimators : int
        Trees in each fold of each forest.
    n_forests : int
        Forests in a level: random and completely random ones in turn. Each scan has one of each kind.
    n_folds : int
        Folds of each forest, unless `cv` or the `groups` given to `fit` fix the folds.
    max_windows : int or None
        A scanning tree learns from at most this many windows, which bounds its size. None is the paper's way,
        and more accurate on large tables.
    max_layers, early_stopping_rounds : int
        Growth ends at `max_layers` levels, or this many levels after the most accurate, which predicts.
    cv, engine, n_jobs, random_state, checkpoint_dir, levels_dir
        As in `DeepForestClassifier`.

    Attributes
    ----------
    windows_ : list of int
        The window lengths that were scanned.
    scanner_ : TableScanner or None
        Its `weights.forests` and `weights.windows` are the weights of the scans.
    classes_, n_layers_, history_
        As in `DeepForestClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> WCDForestClassifier(n_estimators=10, random_state=0).fit(X, y).windows_
    [2, 4]
    """

    _parameter_constraints = BaseDeepForestClassifier._parameter_constraints | {
        "windows": [StrOptions({"auto"}), "array-like"],
        "circular": ["boolean"],
        "weighting": ["boolean"],
        "enhancement": ["boolean"],
        "n_estimators": [AT_LEAST_ONE],
        "n_forests": [AT_LEAST_ONE],
        "n_folds": [AT_LEAST_TWO],
        "max_windows": [AT_LEAST_ONE, None],
        "max_layers": [AT_LEAST_ONE],
        "early_stopping_rounds": [AT_LEAST_ONE],
        "cv": ["cv_object"],
    }

    def __init__(
        self,
        *,
        windows: str | Sequence[int] = "auto",
        circular: bool = True,
        weighting: bool = True,
        enhancement: bool = True,
        n_estimators: int = 60,
        n_forests: int = 4,
        n_folds: int = 5,
        max_windows: int | None = 20_000,
        max_layers: int = 20,
        early_stopping_rounds: int = 2,
        cv: Any = None,
        engine: str | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        checkpoint_dir: Any = None,
        levels_dir: Any = None,
    ) -> None:
        self.windows = windows
        self.circular = circular
        self.weighting = weighting
        self.enhancement = enhancement
        self.n_estimators = n_estimators
        self.n_forests = n_forests
        self.n_folds = n_folds
        self.max_windows = max_windows
        self.max_layers = max_layers
        self.early_stopping_rounds = early_stopping_rounds
        self.cv = cv
        self.engine = engine
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.checkpoint_dir = checkpoint_dir
        self.levels_dir = levels_dir

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> np.ndarray:
        """Fit, and return each row's features from a whole further model that never saw the row's fold.

        The cascade's own held-out vectors would not do: it learns from scans that saw the held-out labels.
        """
        self.fit(X, y, sample_weight, groups)
        table, seed = as_table(X), run_seed(self.random_state, "forest")
        target = self._target(table, y, sample_weight, groups, seed)
        folds = target.split(self.n_folds, seed)
        vectors = np.zeros((len(target), self.n_forests, target.n_outputs), np.float32)
        for fold in np.unique(folds):
            learned, held_out = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            known = target.take(learned)
            together = None if groups is None else pd.factorize(np.ravel(groups)[learned])[0]
            if together is not None and np.ptp(together) == 0:
                together = None  # one group cannot be held out from itself
            twin = type(self)(**self.get_params(deep=False) | {"cv": None, "checkpoint_dir": None})
            twin.fit(_safe_indexing(table, learned), known.values, known.weights, together)
            features = twin._run(_safe_indexing(table, held_out), "encoding")
            places = np.ix_(held_out, np.arange(self.n_forests), twin.classes_)
            vectors[places] = features.reshape(len(held_out), self.n_forests, -1)
        return vectors.reshape(len(target), -1)

    def _target(self, X: Any, y: Any, sample_weight: Any, groups: Any, seed: int) -> Target:
        target = super()._target(X, y, sample_weight, groups, seed)
        if len(target) < 2:
            raise ValueError("X has 1 sample, but holding samples out needs at least 2")
        return with_plain_folds_if_few(target, self.n_folds)

    def _fit_features(self, X: Any, target: Target, seed: int) -> list[Any]:
        groups = super()._fit_features(X, target, seed)
        self.windows_ = self._window_lengths(groups[0].shape[1])
        self.scanner_ = None
        if not self.windows_:
            return groups
        stages = [self._forests(f"window_{i}", 2, seed, self.max_windows) for i in range(len(self.windows_))]
        self.scanner_ = TableScanner(self.windows_, stages, self.circular, self.weighting)
        return [self.scanner_.fit_transform(as_array(groups[0]), target, self.n_jobs)]

    def _features(self, X: Any) -> list[Any]:
        groups = super()._features(X)
        return (
            groups if self.scanner_ is None else [self.scanner_.transform(as_array(groups[0]), self.n_jobs)]
        )

    def _plan(self, features: list[Any], target: Target, seed: int) -> CascadePlan:
        return CascadePlan(
            lambda level: self._forests(f"layer_{level}", self.n_forests, seed),
            Patience(self.early_stopping_rounds, self.max_layers),
            wiring=Wiring(enhancement=self.enhancement),
            weighting=weights_by_accuracy if self.weighting else None,
        )

    def _window_lengths(self, n_columns: int) -> list[int]:
        if isinstance(self.windows, str):
            return default_windows(n_columns)
        if not all(isinstance(length, Integral) and length >= 1 for length in self.windows):
            raise ValueError(
                f"windows must be 'auto' or a list of whole numbers from 1; got {self.windows!r}"
            )
        return [int(length) for length in self.windows]

    def _forests(self, stage: str, count: int, seed: int, max_rows: int | None = None) -> list[Member]:
        entry = {"n_folds": self.n_folds, "n_estimators": self.n_estimators, "max_rows": max_rows}
        return [
            member_from_entry(
                entry | {"type": _FOREST_TYPES[e % 2]}, f"{stage} - estimator_{e} - ", seed, self.engine
            )
            for e in range(count)
        ]
