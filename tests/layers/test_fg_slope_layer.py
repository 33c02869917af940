import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest import GCForest
from gcforest.layers.fg_slope_layer import RunningMeans, slope_maps


@given(st.integers(1, 30), st.integers(1, 40), st.integers(1, 40))
def test_means_skip_missing_values_and_stop_at_the_ends(length, scale, stride):
    series = np.random.default_rng(length).normal(size=length)
    series[series > 1] = np.nan
    for cell, mean in enumerate(RunningMeans(series[None, None]).at(scale, stride)[0, 0]):
        start = cell * stride + (stride - scale) // 2
        stretch = series[np.arange(start, start + scale).clip(0, length - 1)]
        known = np.unique(stretch[~np.isnan(stretch)])
        np.testing.assert_allclose(mean, known.mean() if len(known) else np.nan, atol=1e-12)


def test_the_maps_of_a_parabola_and_a_zigzag():
    steps = np.arange(64)
    series = np.stack([steps**2, steps % 2 * 200]).astype(np.uint16)[None, :, :, None]
    level, slope, curvature, rough, rougher = slope_maps(series, 4, 2).reshape(5, 2, 32)[:, :, 4:-4]
    centres = np.arange(4, 28) * 2 + 0.5
    np.testing.assert_allclose(level[0], centres**2 + 1.25)
    np.testing.assert_allclose(slope[0], 2 * centres * 4)
    np.testing.assert_allclose(curvature[0], 2 * 4**2)
    assert (slope[1] == 0).all() and (rough[1] == 200).all() and (rougher[1] == 400).all()


def test_the_layer_in_a_config():
    layer = {"type": "FGSlopeLayer", "name": "s", "bottoms": ["X"], "tops": ["s"], "scale": 3, "stride": 4}
    model = GCForest({"net": {"layers": [layer], "outputs": ["s"]}})
    (top,) = model.fit_transform(np.ones((4, 2, 10, 1)), [0, 1, 0, 1])
    assert top.shape[1:] == model.fg.output_shapes((2, 10, 1))[0] == (10, 3, 1)
    with pytest.raises(ValueError, match=r"\(n, channels, length, 1\)"):
        model.fit_transform(np.ones((4, 2, 1, 10)), [0, 1, 0, 1])
