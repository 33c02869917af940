"""Features for the categories of one column."""

import numpy as np
from scipy import sparse

from gcforest.estimators.folds import shuffled_folds
from gcforest.estimators.target import Target

_MOST_CATEGORIES = 10_000
_MOST_INDICATORS = 8
_MOST_MEANS = 4
# A category's mean target is pulled towards the overall mean as by this many rows.
_PRIOR_ROWS = 10
_FOLDS = 5


def fit_categories(codes: np.ndarray, target: Target, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The codes worth keeping, their features (and a last row for other values), and each row's features.

    A few categories get an indicator each. Many get their rank by frequency and their mean target; a training
    row's mean comes from other folds. A value seen once says nothing about new rows, so ids and free text
    keep no category at all.
    """
    counts = np.bincount(codes)
    kept = np.argsort(-counts, kind="stable")[: min(_MOST_CATEGORIES, np.count_nonzero(counts > 1))]
    rank_of_code = np.full(len(counts), len(kept))
    rank_of_code[kept] = np.arange(len(kept))
    ranks = rank_of_code[codes]
    if len(kept) <= _MOST_INDICATORS:
        features = np.eye(len(kept) + 1, len(kept))
        if len(kept) == 2 == np.count_nonzero(counts):
            features = np.array([[0.0], [1.0], [0.5]])
        return kept, features, features[ranks]

    def means(rows: np.ndarray) -> np.ndarray:
        return _mean_deviations(ranks[rows], target.take(rows), len(kept), target.prior())

    overall = means(np.arange(len(codes)))
    n_means = max(1, min(_MOST_MEANS, target.n_outputs - (target.classes is not None)))
    directions = np.linalg.svd(overall, full_matrices=False)[2][:n_means].T
    folds = shuffled_folds(len(codes), _FOLDS, seed) if target.folds is None else target.folds
    held_out = np.empty((len(codes), directions.shape[1]))
    for fold in range(folds.max() + 1):
        held_out[folds == fold] = (means(np.flatnonzero(folds != fold)) @ directions)[ranks[folds == fold]]
    features = np.column_stack([np.arange(len(kept) + 1), overall @ directions])
    return kept, features, np.column_stack([ranks, held_out])


def _mean_deviations(ranks: np.ndarray, target: Target, n_kept: int, prior: np.ndarray) -> np.ndarray:
    """How far each category's mean target lies from `prior`; 0 for the last, which stands for all others."""
    weights = np.ones(len(ranks)) if target.weights is None else target.weights
    weights = weights * (ranks < n_kept)
    rows_of = sparse.csr_array((weights, (ranks, np.arange(len(ranks)))), shape=(n_kept + 1, len(ranks)))
    totals = rows_of.sum(axis=1)[:, None]
    return (rows_of @ target.vectors() - totals * prior) / (totals + _PRIOR_ROWS)
