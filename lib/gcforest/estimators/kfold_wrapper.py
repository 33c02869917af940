"""A member under the original's name, with its interface of arrays."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from gcforest.estimators.folds import stratified_folds
from gcforest.estimators.foreign_model import ForeignModel
from gcforest.estimators.member import Member
from gcforest.estimators.member_types import get_estimator_class
from gcforest.estimators.rows import Block, Rows, Table
from gcforest.estimators.seeds import draw_seed, member_seed
from gcforest.estimators.stage import INNER_FOLDS, fit_members, held_out_vectors, predict_vectors
from gcforest.estimators.target import Target
from gcforest.utils.cache_utils import name2path
from gcforest.utils.files import PathLike, fetch, fingerprint, store
from gcforest.utils.inputs import as_array

LOGGER = logging.getLogger(__name__)

Metric = tuple[str, Callable[[np.ndarray, np.ndarray], float]]


class KFoldWrapper(Member):
    """K models of one kind, which give each training sample a class vector without having seen it."""

    legacy_leak = True
    _n_features = 0

    @property
    def estimator1d(self) -> list[Any]:
        if not self._models:
            return [None] * self.n_folds
        return [model.wrapper if isinstance(model, ForeignModel) else model for model in self.models]

    def fit_transform(
        self,
        X: Any,
        y: Any,
        y_stratify: Any = None,
        cache_dir: PathLike | None = None,
        test_sets: Sequence[tuple[str, Any, Any]] | None = None,
        eval_metrics: Sequence[Metric] | None = None,
        keep_model_in_mem: bool = True,
    ) -> list[np.ndarray]:
        """Fit on X (n, d) or (n, windows, d). Returns the held-out vectors, then those of each test set."""
        X, y = as_array(X), np.asarray(y)
        table, n_windows = _as_table(X), X.shape[1] if X.ndim == 3 else 1
        labels = np.repeat(y, n_windows) if y.size == len(X) else y.ravel()
        target = Target.from_labels(labels, table.n_samples)
        if X.ndim == 3 or (y_stratify is not None and self.n_folds > 1):
            strata = labels[::n_windows] if y_stratify is None else y_stratify
            folds = stratified_folds(
                Target.from_labels(strata, len(X), "y_stratify").values,
                self.n_folds if self.n_folds > 1 else INNER_FOLDS,
                draw_seed() if self.random_state is None else self.random_state,
            )
            target = replace(target, folds=np.repeat(folds, n_windows))
        self._n_features = table.n_features
        recipe = "" if cache_dir is None else fingerprint(X, target)
        fit_or_load([self], table, target, None, cache_dir, recipe)
        results = [held_out_vectors([self], table, target)[0].reshape(*X.shape[:-1], -1)]
        results += [self.predict_proba(X_test) for _, X_test, _ in test_sets or ()]
        for (set_name, _, truth), proba in zip(
            [("train_cv", X, y), *(test_sets or ())], results, strict=True
        ):
            for metric_name, metric in (eval_metrics or ()) if truth is not None else ():
                LOGGER.info("%s: %s %s %.2f%%", self.name, set_name, metric_name, 100 * metric(truth, proba))
        self.keep_in_memory(keep_model_in_mem, cache_dir)
        return results

    def predict_proba(self, X_test: Any) -> np.ndarray:
        """The mean of the folds' probabilities."""
        X = as_array(X_test, "X_test")
        if self._n_features and X.shape[-1] != self._n_features:
            raise ValueError(
                f"X_test has shape {X.shape}, but {self.name} was fitted on {self._n_features} columns"
            )
        models = self.models
        if self._n_features or isinstance(models[0], ForeignModel):
            return predict_vectors([self], _as_table(X))[0].reshape(*X.shape[:-1], -1)
        # The native forests of a cascade or a window layer know how their rows were coded.
        matrix = X.reshape(-1, X.shape[-1])
        proba = np.mean([model.predict_proba(matrix) for model in self.estimator1d], axis=0)
        return proba.reshape(*X.shape[:-1], -1)


def _as_table(X: np.ndarray) -> Table:
    if X.ndim not in (2, 3):
        raise ValueError(f"X must have shape (n, features) or (n, windows, features); got {X.shape}")
    return Table([Block(X.reshape(-1, X.shape[-1]))])


def fit_or_load(
    members: Sequence[Member],
    rows: Rows,
    target: Target,
    n_jobs: int | None,
    folder: PathLike | None,
    data_recipe: str,
) -> None:
    """Fit the members, except those that `folder` holds for the same data and settings."""
    if folder is None:
        return fit_members(members, rows, target, n_jobs)
    unfitted = {}
    for member in members:
        path = Path(folder, name2path(member.name), "folds.pkl")
        recipe = fingerprint(data_recipe, member.recipe())
        if (stored := fetch(path, recipe, joblib.load)) is None:
            unfitted[member] = path, recipe
        else:
            member.seed, member.models = stored
            LOGGER.info("%s: loaded from %s", member.name, path)
    if unfitted:
        fit_members(list(unfitted), rows, target, n_jobs)
    for member, (path, recipe) in unfitted.items():
        store(path, recipe, partial(joblib.dump, (member.seed, member.models)))


def get_estimator_kfold(
    name: str,
    n_splits: int,
    est_type: str,
    est_args: Mapping[str, Any],
    random_state: int | None = None,
    engine: str | None = None,
) -> KFoldWrapper:
    return KFoldWrapper(name, n_splits, get_estimator_class(est_type), est_args, random_state, engine)


def member_from_entry(
    entry: Mapping[str, Any], name_prefix: str, base_seed: int | None, engine: str | None
) -> KFoldWrapper:
    """The member that a config's entry describes. Its name decides its seed."""
    args = dict(entry)
    n_folds, est_type = int(args.pop("n_folds")), args.pop("type")
    args |= {key: int(args[key]) for key in ("max_rows", "n_jobs") if args.get(key) is not None}
    name = f"{name_prefix}{n_folds}_folds"
    return get_estimator_kfold(name, n_folds, est_type, args, member_seed(base_seed, name), engine)
