"""Confidence screening (Pang et al., 2018): samples that a level is sure of skip the levels after it."""

import numpy as np

from gcforest.estimators.target import Target

# The samples that leave may be wrong at most this often, relative to all that the level saw.
_ERROR_RATIO = 0.02
# Later levels need enough samples to learn from, and to deal into folds.
_LEAST_STAYING = 500
_LEAST_OF_LARGEST_CLASS = 10


def exit_confidence(target: Target, proba: np.ndarray) -> float | None:
    """The confidence above which held-out predictions are nearly always right; None if all should stay."""
    confidence = proba.max(axis=1)
    order = np.argsort(-confidence, kind="stable")
    weights = np.ones(len(order)) if target.weights is None else target.weights[order]
    mistakes, totals = np.cumsum(weights * (proba.argmax(axis=1) != target.values)[order]), np.cumsum(weights)
    safe = mistakes * totals[-1] <= _ERROR_RATIO * mistakes[-1] * totals
    n_safe = np.flatnonzero(safe[: max(0, len(order) - _LEAST_STAYING)])
    if not len(n_safe):
        return None
    threshold = float(confidence[order[n_safe[-1] + 1]])
    staying = confidence <= threshold
    return threshold if not staying.all() and _can_learn(target, staying) else None


def _can_learn(target: Target, staying: np.ndarray) -> bool:
    if target.weights is not None:
        staying = staying & (target.weights > 0)
    if target.folds is not None and len(np.unique(target.folds[staying])) <= target.folds.max():
        return False
    return np.bincount(target.values[staying], minlength=1).max() >= _LEAST_OF_LARGEST_CLASS
