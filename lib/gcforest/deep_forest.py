"""Deep forests as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import Tags
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from gcforest.base_forest import BaseDeepForest, BaseDeepForestClassifier
from gcforest.cascade.importance import feature_importances
from gcforest.cascade.plan import CascadePlan
from gcforest.estimators.constraints import AT_LEAST_ONE
from gcforest.estimators.member import resolve_engine
from gcforest.estimators.stage import INNER_FOLDS
from gcforest.estimators.target import Target
from gcforest.scanning.choosing import make_scanner, refuse_unscanned
from gcforest.scanning.layout import KINDS
from gcforest.scanning.recipe import plan_after_scanning
from gcforest.scanning.scanner import MultiGrainedScanner
from gcforest.tables.planning import Planner
from gcforest.tables.targets import (
    number_target,
    with_folds,
    with_plain_folds_if_few,
    with_weights,
)


class _SelfTuning(BaseDeepForest):
    """The parameters and the plan that the classifier and the regressor share."""

    screening: bool | None = False
    _parameter_constraints = BaseDeepForest._parameter_constraints | {
        "scan": [StrOptions(set(KINDS)), MultiGrainedScanner, None],
        "n_estimators": [AT_LEAST_ONE, None],
        "max_layers": [AT_LEAST_ONE],
        "members": [list, tuple, None],
        "scoring": [str, callable, None],
        "cv": ["cv_object"],
        "verbose": ["verbose", None],
    }

    def __init__(
        self,
        *,
        scan: Any = None,
        n_estimators: int | None = None,
        max_layers: int = 10,
        members: Any = None,
        scoring: Any = None,
        cv: Any = None,
        engine: str | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int | None = None,
        checkpoint_dir: Any = None,
        levels_dir: Any = None,
    ) -> None:
        self.scan = scan
        self.n_estimators = n_estimators
        self.max_layers = max_layers
        self.members = members
        self.scoring = scoring
        self.cv = cv
        self.engine = engine
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.checkpoint_dir = checkpoint_dir
        self.levels_dir = levels_dir

    def _read(self, X: Any) -> Any:
        if self.scan is None:
            refuse_unscanned(X)
            return super()._read(X)
        inherited = {"engine": self.engine, "n_jobs": self.n_jobs, "random_state": self.random_state}
        self.scanner_ = make_scanner(self.scan, **inherited)
        samples = self.scanner_.read_training_input(X)
        self.n_features_in_ = self.scanner_.n_features_in_
        if hasattr(self.scanner_, "feature_names_in_"):
            self.feature_names_in_ = self.scanner_.feature_names_in_
        return samples

    def _fit_features(self, X: Any, target: Target, seed: int) -> list[Any]:
        if self.scan is None:
            return super()._fit_features(X, target, seed)
        return self.scanner_.fit_groups(X, target)

    def _features(self, X: Any) -> list[Any]:
        if not hasattr(self, "scanner_"):
            return super()._features(X)
        return self.scanner_.feature_groups(X, self.n_jobs)

    def _plan(self, features: list[Any], target: Target, seed: int) -> CascadePlan:
        screening = self.scan is None if self.screening is None else self.screening
        engine = resolve_engine(self.engine)
        planner = Planner(
            self.n_estimators, self.max_layers, self.members, self.scoring, screening, engine, seed
        )
        if self.scan is not None:
            return plan_after_scanning(planner, self.scanner_.net_.outputs, features, target, self.n_jobs)
        return planner.audited_plan(features, target, self.n_jobs)

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each input column's share in the model, with what reaches later levels through class vectors."""
        check_is_fitted(self)
        if hasattr(self, "scanner_"):
            raise AttributeError("feature_importances_ is for tables, and this model scans its input")
        sources = self.layout_.sources
        shares = feature_importances(self.cascade_.levels, max(1, len(sources)), len(self._output_names()))
        if shares is None:
            raise AttributeError(
                "feature_importances_ needs members that have it; use permutation_importance"
            )
        return np.bincount(sources, shares[: len(sources)], self.n_features_in_).astype(float)


class DeepForestClassifier(BaseDeepForestClassifier, _SelfTuning):
    """A cascade of forests that chooses its own depth and mix of members.

    X may be an array, a sparse matrix, or a DataFrame with missing values, text, categories and dates.

    Parameters
    ----------
    scan : "series", "image" or MultiGrainedScanner, optional
        Scan each sample with windows first. By default X is a table.
    n_estimators : int, optional
        Trees in each forest. By default 50 to 300, by the size and kind of the data.
    max_layers : int
        The most levels to grow.
    members : list of estimators or of (name, estimator), optional
        The models of every level, in place of the defaults.
    scoring : str or callable, optional
        The scikit-learn scorer that chooses the depth. By default, minus the Brier score.
    cv : int or splitter, optional
        How rows are held out; each must be held out once. By default, forests use their out-of-bag rows.
    class_weight : dict or "balanced", optional
        Multiplies `sample_weight`.
    screening : bool, optional
        Let rows that a level is sure of skip the later levels. By default on for tables, off after a scan.
    engine : "native" or "sklearn", optional
        What grows the forests. By default, the variable GCFOREST_ENGINE, or else "native".
    n_jobs : int, optional
        Threads. By default all cores or, in a worker of a parallel search, that worker's share.
    random_state : int or RandomState, optional
        One seed gives one model, with any `n_jobs`.
    verbose : int, optional
        By default a long fit shows a progress bar in a terminal or notebook. 0 is silent; 1 adds lines.
    checkpoint_dir : path, optional
        A folder from which a killed fit resumes: see docs/model-files.md.
    levels_dir : path, optional
        A folder in which finished levels wait, in place of memory: see docs/scaling.md.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> DeepForestClassifier(random_state=0).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    _parameter_constraints = _SelfTuning._parameter_constraints | {
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "screening": ["boolean", None],
    }

    def __init__(
        self,
        *,
        scan: Any = None,
        n_estimators: int | None = None,
        max_layers: int = 10,
        members: Any = None,
        scoring: Any = None,
        cv: Any = None,
        class_weight: Any = None,
        screening: bool | None = None,
        engine: str | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int | None = None,
        checkpoint_dir: Any = None,
        levels_dir: Any = None,
    ) -> None:
        super().__init__(
            scan=scan,
            n_estimators=n_estimators,
            max_layers=max_layers,
            members=members,
            scoring=scoring,
            cv=cv,
            engine=engine,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
            checkpoint_dir=checkpoint_dir,
            levels_dir=levels_dir,
        )
        self.class_weight = class_weight
        self.screening = screening

    def _target(self, X: Any, y: Any, sample_weight: Any, groups: Any, seed: int) -> Target:
        target = super()._target(X, y, sample_weight, groups, seed)
        return target if self.members is None else with_plain_folds_if_few(target, INNER_FOLDS)


class DeepForestRegressor(RegressorMixin, _SelfTuning):
    """The deep forest for one numeric target or several.

    It takes the parameters of `DeepForestClassifier`, but for `class_weight` and `screening`. By default
    the mean squared error chooses the depth.

    Examples
    --------
    >>> from sklearn.datasets import load_linnerud
    >>> X, Y = load_linnerud(return_X_y=True)
    >>> DeepForestRegressor(random_state=0).fit(X, Y).predict(X[:2]).shape
    (2, 3)
    """

    def predict(self, X: Any) -> np.ndarray:
        """A number for each row or, after a fit on several targets, a row of numbers."""
        values = self._run(X)
        return values[:, 0] if self.n_outputs_ == 1 else values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _output_names(self) -> Sequence[Any]:
        return range(self.n_outputs_)

    def _target(self, X: Any, y: Any, sample_weight: Any, groups: Any, seed: int) -> Target:
        target = with_weights(number_target(y, X.shape[0]), sample_weight)
        self.n_outputs_ = target.n_outputs
        return with_folds(target, self.cv, groups, X, seed)
