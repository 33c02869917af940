"""The wrapper around a member that is not a native forest."""

import copy
import inspect
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from scipy.special import log_expit, softmax
from sklearn.exceptions import NotFittedError

from gcforest.estimators.rows import chunks
from gcforest.utils.cache_utils import name2path
from gcforest.utils.files import PathLike, fetch, fingerprint, store


@cache
def parameter_names(est_class: Any) -> frozenset[str]:
    """The constructor's parameters; "**" among them if it takes any other."""
    parameters = inspect.signature(est_class).parameters.values()
    return frozenset("**" if p.kind is p.VAR_KEYWORD else p.name for p in parameters)


class BaseClassifierWrapper:
    """Builds `est_class(**est_args)` and fits it. The fitted model is `est`."""

    def __init__(self, name: str, est_class: Any, est_args: Mapping[str, Any]) -> None:
        self.name = name
        self.est_class = est_class
        self.est_args = dict(est_args)
        self.est: Any = None

    def _init_estimator(self) -> Any:
        args, names = copy.deepcopy(self.est_args), parameter_names(self.est_class)
        if "random_state" not in names and "**" not in names:
            args.pop("random_state", None)  # every member is offered a seed
        return self.est_class(**args)

    def _cache_path(self, cache_dir: PathLike) -> Path:
        return Path(cache_dir, f"{name2path(self.name)}.pkl")

    def fit(self, X: Any, y: Any, cache_dir: PathLike | None = None, **fit_args: Any) -> None:
        """Fit the model or, if `cache_dir` holds one made from the same data and settings, load it."""
        self.est = None
        if cache_dir is not None:
            recipe = fingerprint(self.est_class, self.est_args, X, y, fit_args)
            self.est = fetch(self._cache_path(cache_dir), recipe, joblib.load)
        if self.est is None:
            est = self._init_estimator()
            est.fit(X, y, **fit_args)
            self.est = est
            if cache_dir is not None:
                store(self._cache_path(cache_dir), recipe, partial(joblib.dump, est))

    def predict_proba(
        self, X: Any, cache_dir: PathLike | None = None, batch_size: int | None = None
    ) -> np.ndarray:
        est = self.est
        if est is None and cache_dir is not None and self._cache_path(cache_dir).exists():
            est = joblib.load(self._cache_path(cache_dir))
        if est is None:
            raise NotFittedError(f"{self.name} is not fitted; call fit first")
        if not batch_size:
            return self._predict_proba(est, X)
        return np.concatenate([self._predict_proba(est, X[batch]) for batch in chunks(len(X), batch_size)])

    def _predict_proba(self, est: Any, X: Any) -> np.ndarray:
        if hasattr(est, "predict_proba"):
            return est.predict_proba(X)
        return margins_to_proba(est.decision_function(X))


def margins_to_proba(margins: np.ndarray) -> np.ndarray:
    """One-against-rest margins as probabilities: each row of sigmoids divided by its sum."""
    if margins.ndim == 1:
        margins = np.column_stack([-margins, margins])
    return softmax(log_expit(margins), axis=1)
