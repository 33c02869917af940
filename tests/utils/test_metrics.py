import numpy as np
import pytest

from gcforest.utils import metrics


def test_a_column_of_labels_does_not_broadcast():
    assert metrics.accuracy([[0], [1], [1], [2]], [0, 1, 1, 1]) == 0.75


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="3 labels and 1 predictions"):
        metrics.accuracy([0, 0, 0], [0])


def test_windows_vote_or_are_averaged():
    proba = np.array([[[0.6, 0.4], [0.6, 0.4], [0.0, 1.0]]])
    y = np.zeros((1, 3), dtype=int)
    assert metrics.accuracy_pb(y, proba) == pytest.approx(2 / 3)
    assert metrics.accuracy_win_vote(y, proba) == 1
    assert metrics.accuracy_win_avg(y, proba) == 0
