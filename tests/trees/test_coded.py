import numpy as np
import pytest

from gcforest.trees.coded import CodedRows

DATA = np.empty((3, 4, 5), np.uint8)


@pytest.mark.parametrize(
    ("data", "positions", "offsets", "message"),
    [
        (DATA.astype(np.int8), [0], [0], "uint8 or uint16"),
        (DATA[:, ::2], [0], [0], "C-contiguous"),
        (DATA, [-1], [1], "positions must lie"),
        (DATA, [0], [20], "offsets must lie"),
        (DATA, [0], [0.5], "integers"),
        (DATA, [0, 10], [0, 10], "reaches element 20"),
        (DATA, [0], np.empty(0, int), "features"),
    ],
)
def test_unsafe_rows_are_refused(data, positions, offsets, message):
    with pytest.raises(ValueError, match=message):
        CodedRows(data, np.array(positions), np.array(offsets))
