"""The arguments of `fit` besides X, checked and made into a Target."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, check_cv
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.validation import _check_sample_weight

from gcforest.estimators.target import Target, label_array
from gcforest.utils.inputs import check_reach, unmasked

_GROUP_FOLDS = 5
_LARGEST_TARGET = 1e140  # squared errors must add up in float64


def label_target(y: Any, n_samples: int) -> Target:
    return Target.from_labels(column_or_1d(label_array(y), warn=True), n_samples, allow_one_class=True)


def number_target(y: Any, n_samples: int) -> Target:
    values = check_array(unmasked(y), ensure_2d=False, dtype=np.float64, input_name="y")
    if len(values) != n_samples:
        raise ValueError(f"y has {len(values)} values, but there are {n_samples} samples")
    check_reach(values, "y", _LARGEST_TARGET)
    return Target(values.reshape(n_samples, -1), None)


def with_weights(target: Target, sample_weight: Any, class_weight: Any = None) -> Target:
    """Both kinds of weight as one for each sample, with a mean of 1 over those that count."""
    if sample_weight is None and class_weight is None:
        return target
    weights = _check_sample_weight(sample_weight, target.values, dtype=np.float64, ensure_non_negative=True)
    weights = np.ldexp(weights, -np.frexp(weights.max())[1])  # exact, and keeps their sums finite
    if class_weight is not None:
        weights = replace(target, weights=weights).class_weighted(class_weight)
    if not weights.any():
        raise ValueError("every sample has a weight of zero; at least one weight must be positive")
    return replace(target, weights=weights / weights[weights > 0].mean())


def with_folds(target: Target, cv: Any, groups: Any, X: Any, seed: int) -> Target:
    """Fix each sample's fold, if `cv` or `groups` asks for it."""
    if cv is None and groups is None:
        return target
    n_samples = len(target)
    if groups is not None:
        groups = pd.factorize(column_or_1d(groups), use_na_sentinel=False)[0]
        if len(groups) != n_samples or not groups.any():
            raise ValueError(
                f"groups must name one of at least two groups for each of the {n_samples} samples; "
                f"got {len(groups)} entries in {len(set(groups))} groups"
            )
        if cv is None or isinstance(cv, Integral):
            cv = GroupKFold(cv or min(_GROUP_FOLDS, groups.max() + 1))
    elif isinstance(cv, Integral):
        if int(cv) > n_samples:
            raise ValueError(f"cv is {cv}, but there are only {n_samples} samples; use fewer folds")
        return replace(target, folds=with_plain_folds_if_few(target, int(cv)).split(int(cv), seed))
    y = target.values[:, 0] if target.classes is None and target.n_outputs == 1 else target.values
    folds = _folds_of(check_cv(cv).split(X, y, groups), n_samples)
    if groups is not None and len(np.unique(groups * (folds.max() + 1) + folds)) > groups.max() + 1:
        raise ValueError(f"cv = {cv!r:.80} splits a group between folds; use GroupKFold, or leave cv out")
    return replace(target, folds=folds)


def with_plain_folds_if_few(target: Target, n_folds: int) -> Target:
    """Deal the samples in turn, class by class, where no class has enough of them to be stratified."""
    if target.folds is not None or target.classes is None or np.bincount(target.values).max() >= n_folds:
        return target
    return replace(target, folds=np.argsort(np.argsort(target.values, kind="stable")) % n_folds)


def _folds_of(splits: Any, n_samples: int) -> np.ndarray:
    folds, times_held_out = np.zeros(n_samples, np.int64), np.zeros(n_samples, np.int64)
    learns_from_the_rest = True
    for fold, (learned, held_out) in enumerate(splits):
        folds[held_out] = fold
        np.add.at(times_held_out, held_out, 1)
        learns_from_the_rest &= np.array_equal(np.setxor1d(learned, held_out), np.arange(n_samples))
    if (times_held_out != 1).any() or not learns_from_the_rest or folds.min() == folds.max():
        raise ValueError(
            "cv must hold each row out exactly once and train on all the others, as KFold and GroupKFold do; "
            f"this one holds rows out {times_held_out.min()} to {times_held_out.max()} times"
        )
    return np.unique(folds, return_inverse=True)[1]
