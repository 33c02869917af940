"""Scoring a level's held-out predictions."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from gcforest.estimators.target import Target
from gcforest.utils.schema import suggestion

Score = Callable[[Target, np.ndarray], float]


def accuracy(target: Target, proba: np.ndarray) -> float:
    return float(np.average(proba.argmax(axis=1) == target.values, weights=target.weights))


def negative_squared_error(target: Target, predictions: np.ndarray) -> float:
    """Minus the Brier score (summed over classes), or minus the mean squared error."""
    errors = np.square(predictions - target.vectors()).sum(axis=1)
    return -float(np.average(errors, weights=target.weights)) / (
        target.n_outputs if target.classes is None else 1
    )


def check_scoring(scoring: Any) -> None:
    if scoring is not None and not callable(scoring) and scoring not in get_scorer_names():
        raise ValueError(f"{scoring!r} is not a scikit-learn scorer{suggestion(scoring, get_scorer_names())}")


def make_score(scoring: Any, target: Target) -> Score:
    """A scikit-learn scorer, or its name, as a Score. It is tried on `target` first, to fail early."""
    check_scoring(scoring)
    scorer = get_scorer(scoring)

    def score(target: Target, predictions: np.ndarray) -> float:
        if target.classes is None:
            weights = {} if target.weights is None else {"sample_weight": target.weights}
            return float(scorer(_Numbers(), predictions, target.values, **weights))
        # Named scorers take the label 1 as the positive class; without one, it is the last class.
        keep_labels = callable(scoring) or (target.n_outputs == 2 and 1 in target.classes.tolist()[:1])
        labels = target.classes if keep_labels else np.arange(target.n_outputs)
        seen = target.values >= 0
        weights = {} if target.weights is None else {"sample_weight": target.weights[seen]}
        return float(
            scorer(_Probabilities(labels), predictions[seen], labels[target.values[seen]], **weights)
        )

    try:
        with warnings.catch_warnings(action="ignore"):
            score(target, np.tile(target.prior(), (len(target), 1)))
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"scoring {scoring!r} cannot score these targets: {error}") from None
    return score


class _Probabilities(ClassifierMixin, BaseEstimator):
    """Scorers want a model and its input. This model's input is its answer."""

    def __init__(self, labels: np.ndarray) -> None:
        self.labels = self.classes_ = labels

    def predict_proba(self, proba: np.ndarray) -> np.ndarray:
        return proba / proba.sum(axis=1, keepdims=True)

    def predict(self, proba: np.ndarray) -> np.ndarray:
        return self.classes_[proba.argmax(axis=1)]


class _Numbers(RegressorMixin, BaseEstimator):
    def predict(self, values: np.ndarray) -> np.ndarray:
        return values
