import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from gcforest.trees.binning import fit_binning


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


@pytest.mark.parametrize("max_bins", [3, 17, 256, 257, 1024, 5000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_code_counts_the_edges_below_the_value(max_bins, dtype):
    x = normal(6000, 3).astype(dtype)
    binning = fit_binning(x, max_bins)
    probe = np.vstack([x * 1.5, np.tile(binning.edges[:, None], 3), [[np.inf] * 3, [-np.inf] * 3]]).astype(
        dtype
    )
    codes = binning.encode(probe)
    assert codes.dtype == (np.uint8 if max_bins <= 256 else np.uint16)
    assert max_bins * 0.9 - 1 <= codes.max() < max_bins
    for j, (start, count, _) in enumerate(binning.spans):
        np.testing.assert_array_equal(
            codes[:, j], np.searchsorted(binning.edges[start : start + count], probe[:, j])
        )


@given(st.sampled_from([np.float32, np.float64, np.int16, np.bool_]).flatmap(
    lambda dtype: arrays(dtype, array_shapes(min_dims=2, max_dims=2, max_side=20))
))  # fmt: skip
def test_few_distinct_values_keep_their_order_and_stay_distinct(x):
    binning = fit_binning(x, 256)
    for codes, source in zip(binning.encode(x).T, binning.source, strict=True):
        finite = np.isfinite(x[:, source])
        ranks = [np.unique(column[finite], return_inverse=True)[1] for column in (x[:, source], codes)]
        np.testing.assert_array_equal(*ranks)


@pytest.mark.parametrize(
    "column",
    [
        1.7e9 + np.arange(200) * 1e-3,
        1_700_000_000_000 + np.arange(200),
        np.linspace(-1, 1, 200) * 1.7e308,
        np.arange(200) * 1e-300,
        np.float32(1) + np.arange(200, dtype=np.float32) * np.finfo(np.float32).eps,
    ],
)
def test_extreme_scales_keep_their_resolution(column):
    codes = fit_binning(column[:, None], 256).encode(column[:, None])
    assert (np.diff(codes[:, 0].astype(int)) > 0).all()


def test_a_sentinel_leaves_detail_to_the_other_values():
    x = normal(100_000, 1)
    x[12345] = -1e12
    codes = fit_binning(x, 256).encode(x)[:, 0]
    assert len(np.unique(codes)) > 120
    assert np.count_nonzero(codes == codes[12345]) == 1


def test_bytes_are_their_own_codes():
    x = np.random.default_rng(0).integers(100, 200, (50, 2), dtype=np.uint8)
    binning = fit_binning(x, 256)
    assert binning.edges.size == 0
    np.testing.assert_array_equal(binning.encode(x), x)
    codes = binning.encode(np.array([[-5, 1e300], [3.4, 3.6], [np.nan, 7]]))
    assert codes[:2].tolist() == [[0, 255], [3, 4]]
    assert 125 < codes[2, 0] < 175


def test_nan_is_lowest_in_one_twin_and_highest_in_the_other():
    x = normal(3000, 2)
    x[7, 1] = np.nan
    binning = fit_binning(x, 256)
    codes = binning.encode(x)
    assert binning.source.tolist() == [0, 1, 1]
    others = np.delete(codes, 7, axis=0)
    assert codes[7, 1] < others[:, 1].min() and codes[7, 2] > others[:, 2].max()


def test_nan_first_seen_at_prediction_is_coded_as_the_median():
    x = np.exp(normal(1001, 1))
    codes = fit_binning(x, 256).encode(np.array([[np.nan], [np.median(x)]]))
    assert codes[0] == codes[1]


def test_any_dtype_layout_and_destination_give_the_same_codes():
    x = np.random.default_rng(0).integers(0, 1000, (700, 900)).astype(np.float32)
    binning = fit_binning(x, 256)
    expected = binning.encode(x)
    read_only = x.copy()
    read_only.flags.writeable = False
    for same in (x.astype(np.int64), x.astype(">f8"), np.asfortranarray(x), read_only):
        np.testing.assert_array_equal(binning.encode(same), expected)
    wider = np.zeros((700, 902), np.uint16)
    binning.encode(x, out=wider[:, 1:-1])
    np.testing.assert_array_equal(wider, np.pad(expected, [(0, 0), (1, 1)]))
    np.testing.assert_array_equal(binning.encode(x[-1:]), expected[-1:])


def test_bad_input_is_refused():
    x = normal(10, 2)
    binning = fit_binning(x, 1024)
    with pytest.raises(ValueError, match="non-empty"):
        fit_binning(x[:0], 256)
    with pytest.raises(ValueError, match="max_bins"):
        fit_binning(x, 70_000)
    with pytest.raises(ValueError, match="2 columns"):
        binning.encode(x[:, :1])
    with pytest.raises(ValueError, match="uint16"):
        binning.encode(x, out=np.empty((10, 2), np.uint8))


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: {"source": b.source + 1},
        lambda b: {"spans": b.spans - 1},
        lambda b: {"edges": b.edges[:-1]},
        lambda b: {"nan_codes": b.nan_codes[:1]},
        lambda b: {"spans": b.spans.astype(float)},
    ],
)
def test_a_damaged_binning_is_refused(damage):
    x = normal(10, 2)
    binning = fit_binning(x, 256)
    with pytest.raises(ValueError, match="damaged"):
        dataclasses.replace(binning, **damage(binning)).encode(x)
