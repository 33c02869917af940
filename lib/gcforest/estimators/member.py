"""A member of a stage: one kind of model, fitted once for each fold."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags

from gcforest.estimators.base_estimator import BaseClassifierWrapper
from gcforest.estimators.foreign_model import ForeignModel, fit_foreign
from gcforest.estimators.jobs import Job
from gcforest.estimators.member_types import BUILT_IN, MemberType, Wrapping
from gcforest.estimators.native_forest import FORESTS, NativeForest, options_lacking, plan_forest
from gcforest.estimators.rows import Rows
from gcforest.estimators.seeds import draw_seed
from gcforest.estimators.target import Target
from gcforest.utils.files import OnDisk, PathLike, in_memory

LOGGER = logging.getLogger(__name__)
ENGINES = ("native", "sklearn")

FoldModel = NativeForest | ForeignModel
FoldPlan = tuple[list[Job], Callable[[Iterator[Any]], FoldModel]]


def resolve_engine(engine: str | None) -> str:
    source = "engine" if engine is not None else "GCFOREST_ENGINE"
    name = engine if engine is not None else os.environ.get("GCFOREST_ENGINE") or "native"
    if name not in ENGINES:
        raise ValueError(f"{source} must be 'native' or 'sklearn'; got {name!r}")
    return name


class Member:
    """`est_class(name, est_args)`, fitted on the samples outside each of `n_folds` folds.

    With one fold it is fitted once on all samples. Its training vectors then come from the trees that did
    not see a sample, or else from an inner split. Only under the sklearn engine, and only if `legacy_leak`,
    does it predict its own training rows, as the original did.
    """

    legacy_leak = False

    def __init__(
        self,
        name: str,
        n_folds: int,
        est_class: MemberType,
        est_args: Mapping[str, Any],
        random_state: int | None = None,
        engine: str | None = None,
    ) -> None:
        self.name = name
        self.n_folds = n_folds
        self.est_class = est_class
        self.est_args = dict(est_args)
        self.random_state = random_state
        self.engine = resolve_engine(engine)
        self.seed = 0
        self._models: list[FoldModel] | OnDisk[list[FoldModel]] = []

    @property
    def models(self) -> list[FoldModel]:
        if not self._models:
            raise NotFittedError(f"{self.name} is not fitted")
        return in_memory(self._models)

    @models.setter
    def models(self, models: list[FoldModel]) -> None:
        self._models = models

    def keep_in_memory(self, flag: bool, folder: PathLike | None = None) -> None:
        """Bring the fitted models into memory, or let them wait on disk."""
        if flag:
            self._models = self.models
        elif not isinstance(self._models, OnDisk):
            self._models = OnDisk(self.models, folder)

    def recipe(self) -> tuple[Any, ...]:
        """All that decides the models, besides the data."""
        return self.n_folds, self.est_class, self.est_args, self.random_state, self.engine

    def _prototype(self) -> Any:
        args = {key: value for key, value in self.est_args.items() if key != "max_rows"}
        return self.est_class(self.name, args)

    def forest_options(self) -> dict[str, Any] | None:
        """Every option of a member that is a plain forest; None for any other."""
        if isinstance(self.est_class, Wrapping) or self.est_class in BUILT_IN.values():
            wrapper = self._prototype()
            if wrapper.est_class in FORESTS:
                return (
                    FORESTS[wrapper.est_class]
                    | wrapper.est_args
                    | {"max_rows": self.est_args.get("max_rows")}
                )
        return None

    def has_out_of_bag(self, rows: Rows, target: Target) -> bool:
        if isinstance(model := self.models[0], ForeignModel) and model.leave_one_out is not None:
            return target.folds is None and rows.n_positions == 1 and "max_rows" not in self.est_args
        options = self.forest_options()
        if options is None or not options["bootstrap"] or target.folds is not None:
            return False
        # scikit-learn draws its bags over rows, which must then be the samples.
        return isinstance(self.models[0], NativeForest) or (rows.n_positions == 1 and not options["max_rows"])

    def splits(self, target: Target) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each model, the samples that it learns from and those that it gives vectors to."""
        if self.n_folds == 1:
            return [(np.arange(len(target)), np.arange(len(target)))]
        folds = target.split(self.n_folds, self.seed)
        return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(folds.max() + 1)]

    def plan_fit(self, rows: Rows, target: Target) -> list[FoldPlan]:
        """For each fold, the jobs to run and the function that makes a model of their results."""
        self._models = []
        self.seed = draw_seed() if self.random_state is None else int(self.random_state)
        learned = [samples for samples, _ in self.splits(target)]
        if target.weights is not None and not all(target.weights[samples].any() for samples in learned):
            raise ValueError(
                "all samples with a positive weight lie in one fold or group, so nothing is left to learn "
                "from while it is held out; give weight to more samples or groups"
            )
        if options := self._native_options():
            return [plan_forest(options, rows, target, s, [self.seed, k]) for k, s in enumerate(learned)]
        self._refuse_missing_values(rows)
        args = {**self.est_args, "random_state": self._model_seed()}
        seconds = max(0.01, 1e-4 * rows.n_samples * rows.n_positions * rows.n_features)  # as a slow model's
        jobs = [
            Job(
                fit_foreign,
                (self.est_class, f"{self.name}/{k}", args, rows, target, s, [self.seed, k]),
                seconds,
            )
            for k, s in enumerate(learned)
        ]
        return [([job], next) for job in jobs]

    def _model_seed(self) -> Any:
        return self.seed

    def _native_options(self) -> dict[str, Any] | None:
        if self.engine != "native" or (options := self.forest_options()) is None:
            return None
        wrapper = self._prototype()
        if lacking := options_lacking(wrapper.est_class, wrapper.est_args):
            LOGGER.warning("%s runs on scikit-learn: the native trees lack %s", self.name, ", ".join(lacking))
            return None
        return options

    def _refuse_missing_values(self, rows: Rows) -> None:
        wrapper = self._prototype()
        if isinstance(wrapper, BaseClassifierWrapper) and rows.has_missing():
            est = wrapper._init_estimator()
            is_pipeline = hasattr(est, "steps")  # its tags do not tell whether a step fills the gaps
            if (
                hasattr(est, "__sklearn_tags__")
                and not is_pipeline
                and not get_tags(est).input_tags.allow_nan
            ):
                raise ValueError(
                    f"X has missing values (NaN), which {wrapper.est_class.__name__} ({self.name}) cannot "
                    "take; fill them in, or use forests or XGBoost"
                )
