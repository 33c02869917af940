"""Accuracies, as fractions. Where probabilities are given, `y_true` holds their column indices."""

import numpy as np
from numpy.typing import ArrayLike

from gcforest.utils.win_utils import win_avg, win_vote


def accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The share of entries that agree. A column of labels counts as a flat array."""
    truth, predicted = np.ravel(y_true), np.ravel(y_pred)
    if truth.size != predicted.size:
        raise ValueError(
            f"Got {truth.size} labels and {predicted.size} predictions; give one for each label."
        )
    return float(np.mean(truth == predicted))


def accuracy_pb(y_true: ArrayLike, y_proba: ArrayLike) -> float:
    """The accuracy of the likeliest class, over all samples and windows."""
    return accuracy(y_true, np.argmax(y_proba, axis=-1))


def accuracy_win_vote(y_true: ArrayLike, y_proba: ArrayLike) -> float:
    """The accuracy when each sample's windows vote. `y_proba` is (samples, windows, classes)."""
    proba = np.asarray(y_proba)
    return accuracy(np.asarray(y_true)[:, 0], win_vote(proba.argmax(axis=-1), proba.shape[-1]))


def accuracy_win_avg(y_true: ArrayLike, y_proba: ArrayLike) -> float:
    """The accuracy when each sample's windows are averaged. `y_proba` is (samples, windows, classes)."""
    return accuracy(np.asarray(y_true)[:, 0], win_avg(np.asarray(y_proba)))
