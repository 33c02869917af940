"""A fold's model from another library: it learns from a copy of its rows."""

import copy
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from gcforest.estimators.base_estimator import BaseClassifierWrapper, parameter_names
from gcforest.estimators.rows import Rows
from gcforest.estimators.target import Target
from gcforest.utils.limits import check_memory

_VALUES_A_JOB = 1 << 23
_shared_generator = threading.Lock()


@dataclass(frozen=True, eq=False)
class ForeignModel:
    """`wrapper` gives the outputs `columns`: a class may be missing from a fold's rows.

    With one class only, there is nothing to learn, and `wrapper` stays unfitted.
    """

    wrapper: Any
    columns: np.ndarray | None  # None in regression
    n_outputs: int

    seconds_a_row = 1e-5

    def rows_a_job(self, rows: Rows) -> int:
        return min(1 << 14, _VALUES_A_JOB // rows.n_features)

    def predictor(self, rows: Rows) -> Callable[[np.ndarray], np.ndarray]:
        def predict(samples: np.ndarray) -> np.ndarray:
            matrix = rows.matrix(samples)
            vectors = self._vectors(self.wrapper.est if self.columns is None else self.wrapper, matrix)
            return vectors.reshape(len(samples), rows.n_positions, -1)

        return predict

    @property
    def leave_one_out(self) -> np.ndarray | None:
        """The training rows' held-out vectors, from a model that works them out as it is fitted."""
        return getattr(getattr(self.wrapper, "est", None), "held_out_", None)

    def forget_training_rows(self) -> None:
        """Empty `leave_one_out` once it has been read, so that a saved model holds nothing row by row."""
        if self.leave_one_out is not None:
            self.wrapper.est.held_out_ = self.leave_one_out[:0].copy()

    def out_of_bag_predictor(self, rows: Rows, target: Target) -> Callable[[np.ndarray], np.ndarray]:
        """For such a model, or a forest of scikit-learn's, whose bags are drawn over rows, not samples."""
        if self.leave_one_out is not None:
            return self._with_every_class(self.leave_one_out)[:, None].__getitem__
        matrix, forest = rows.matrix(np.arange(rows.n_samples)), self.wrapper.est
        totals, counts = np.zeros((matrix.shape[0], self.n_outputs)), np.zeros((matrix.shape[0], 1))
        for tree, bag in zip(forest.estimators_, forest.estimators_samples_, strict=True):
            unseen = np.bincount(bag, minlength=matrix.shape[0]) == 0
            if unseen.any():
                totals[unseen] += self._vectors(tree, matrix[unseen])
                counts[unseen] += 1
        vectors = np.where(counts > 0, totals / np.maximum(counts, 1), target.prior())
        return vectors.reshape(rows.n_samples, rows.n_positions, -1).__getitem__

    def _vectors(self, model: Any, matrix: np.ndarray) -> np.ndarray:
        if self.columns is None:
            return model.predict(matrix).reshape(matrix.shape[0], -1)
        proba = model.predict_proba(matrix) if len(self.columns) > 1 else np.ones((matrix.shape[0], 1))
        return self._with_every_class(proba)

    def _with_every_class(self, proba: np.ndarray) -> np.ndarray:
        if self.columns is None or len(self.columns) == self.n_outputs:
            return proba
        vectors = np.zeros((len(proba), self.n_outputs), proba.dtype)
        vectors[:, self.columns] = proba
        return vectors


def fit_foreign(
    member_type: Callable[[str, Mapping[str, Any]], Any],
    name: str,
    args: dict[str, Any],
    rows: Rows,
    target: Target,
    samples: np.ndarray,
    seed: list[int],
) -> ForeignModel:
    # A generator is copied too: a cluster may run the job again.
    args = args | {"random_state": copy.deepcopy(args["random_state"])}
    max_rows, n_rows = args.pop("max_rows", None), len(samples) * rows.n_positions
    if max_rows is not None and max_rows < n_rows:
        drawn = np.sort(np.random.default_rng(seed).choice(n_rows, max_rows, replace=False))
        owners = samples[drawn // rows.n_positions]
        matrix = rows.matrix(owners, drawn % rows.n_positions)
    else:
        if rows.n_positions > 1:
            check_memory(4 * n_rows * rows.n_features, f"copying the windows for {name}", "set its max_rows")
        owners, matrix = np.repeat(samples, rows.n_positions), rows.matrix(samples)
    y, columns = target.values[owners], None
    if target.classes is not None:
        columns, y = np.unique(y, return_inverse=True)
        if isinstance(args.get("class_weight"), Mapping):
            by_code = target.class_weight_by_code(args["class_weight"])
            args["class_weight"] = {i: by_code[code] for i, code in enumerate(columns)}
    elif target.n_outputs == 1:
        y = y[:, 0]
    wrapper = member_type(name, args)
    if columns is None or len(columns) > 1:
        _keep_to_one_thread(wrapper)
        fit_args = {} if target.weights is None else {"sample_weight": target.weights[owners]}
        with _shared_generator if _draws_from_shared_generator(wrapper) else nullcontext():
            wrapper.fit(matrix, y, **fit_args)
    return ForeignModel(wrapper, columns, target.n_outputs)


def _keep_to_one_thread(wrapper: Any) -> None:
    """The stage's jobs already fill the cores, and sums must not depend on the number of threads."""
    if isinstance(wrapper, BaseClassifierWrapper) and wrapper.est_class is not LogisticRegression:
        boosts = wrapper.est_class.__module__.startswith("xgboost")
        if boosts or "n_jobs" in parameter_names(wrapper.est_class):
            wrapper.est_args["n_jobs"] = 1


def _draws_from_shared_generator(wrapper: Any) -> bool:
    """libsvm and some solvers of liblinear keep one random generator for the whole process."""
    if not isinstance(wrapper, BaseClassifierWrapper):
        return False
    args = wrapper.est_args
    if args.get("solver") == "liblinear":
        return bool(args.get("dual") or args.get("l1_ratio"))
    return wrapper.est_class.__module__.startswith("sklearn.svm")
