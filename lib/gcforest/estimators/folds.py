"""Dealing samples into folds."""

import threading

import numpy as np

_local = threading.local()


def _generator(seed: int) -> np.random.RandomState:
    # Making a RandomState takes longer than growing a forest on a small table; seeding one does not.
    if not hasattr(_local, "generator"):
        _local.generator = np.random.RandomState()
    _local.generator.seed(seed)
    return _local.generator


def check_fold_count(class_sizes: np.ndarray, n_folds: int) -> None:
    if class_sizes.max() < n_folds:
        raise ValueError(
            f"n_folds is {n_folds}, but the largest class has {class_sizes.max()} samples; use fewer folds"
        )


def stratified_folds(labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each sample's fold, by the rule of scikit-learn 0.20, which the original's numbers rest on."""
    order = np.argsort(labels, kind="stable")
    sizes = np.unique(labels, return_counts=True)[1]
    check_fold_count(sizes, n_folds)
    generator, dealt = _generator(seed), []
    for size in sizes:
        places = max(size, n_folds)
        runs = np.repeat(np.arange(n_folds), places // n_folds + (np.arange(n_folds) < places % n_folds))
        fold_of_place = np.empty(places, np.int64)
        fold_of_place[generator.permutation(places)] = runs
        dealt.append(fold_of_place[:size])
    folds = np.empty(len(labels), np.int64)
    folds[order] = np.concatenate(dealt)
    return folds


def shuffled_folds(n_samples: int, n_folds: int, seed: int) -> np.ndarray:
    return _generator(seed).permutation(n_samples) % n_folds
