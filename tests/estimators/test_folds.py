import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st

from gcforest.estimators.folds import stratified_folds


@given(st.lists(st.integers(0, 4), min_size=2, max_size=60), st.integers(2, 6), st.integers(0, 2**32 - 1))
def test_each_class_is_dealt_evenly(labels, n_folds, seed):
    labels = np.array(labels)
    assume(np.bincount(labels).max() >= n_folds)
    folds = stratified_folds(labels, n_folds, seed)
    assert set(folds) == set(range(n_folds))
    for label in set(labels):
        assert np.ptp(np.bincount(folds[labels == label], minlength=n_folds)) <= 1
