from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest.layers.ferns import DEPTH, LEAVES, TAPS, draw_ferns


@given(st.integers(1, 5), st.integers(1, 3), st.integers(1, 700))
def test_leaf_shares_match_plain_numpy(n, n_channels, length):
    series = np.random.default_rng(length).normal(3, 2, (n, n_channels, length, 1))
    ferns = draw_ferns(series, [1], 5, seed=0)
    shares = ferns.leaf_shares(series).reshape(n, 2, 5, LEAVES) ** 2
    np.testing.assert_allclose(shares.sum(axis=3), 1, rtol=1e-5)

    levels = (series[..., 0] - ferns.centre[:, None]) / ferns.spread[:, None]
    padded = np.pad(levels, [(0, 0), (0, 0), (TAPS // 2, TAPS // 2)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, TAPS, axis=2)[:, ferns.channels[0]]
    sums = np.einsum("nfdpt,fdt->npfd", windows, ferns.weights[0])
    # A threshold is some window's own sum, and rounding decides that window's side.
    clear = (np.abs(sums - ferns.thresholds[0]) > 1e-4).all(axis=3, keepdims=True)
    leaves = (sums > ferns.thresholds[0]) @ 2 ** np.arange(DEPTH)[::-1]
    least = ((leaves[..., None] == np.arange(LEAVES)) & clear).mean(axis=1)
    assert (shares[:, 0] >= least - 1e-5).all()


def test_the_unit_does_not_matter():
    series = np.random.default_rng(0).normal(size=(6, 2, 300, 1))
    shares = [draw_ferns(x, [1, 8], 4, 0).leaf_shares(x) for x in (series, series * 1e-20 + 1e-17)]
    assert np.mean(shares[0] == shares[1]) > 0.98


def test_damaged_ferns_never_reach_the_kernel():
    series = np.ones((2, 2, 20, 1))
    ferns = draw_ferns(series, [1, 2], 3, 0)
    for change in ({"channels": ferns.channels + 2}, {"weights": ferns.weights[..., :4]}, {"scales": (1,)}):
        with pytest.raises(ValueError, match="damaged"):
            replace(ferns, **change).leaf_shares(series)
