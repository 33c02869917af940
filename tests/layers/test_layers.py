import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gcforest import GCForest
from gcforest.layers.fg_gradient_layer import edge_maps, upright
from gcforest.layers.fg_pool_layer import pool

sizes = st.tuples(st.integers(1, 9), st.integers(1, 9))


@given(sizes, sizes, st.sampled_from(["avg", "max"]))
def test_pooling_covers_only_the_values_that_exist(size, cell, method):
    maps = np.random.default_rng(0).normal(size=(2, 3, *size))
    pooled = pool(maps, cell, method)
    for i, j in np.ndindex(pooled.shape[2:]):
        values = maps[:, :, i * cell[0] : (i + 1) * cell[0], j * cell[1] : (j + 1) * cell[1]]
        assert_allclose(
            pooled[:, :, i, j], (np.mean if method == "avg" else np.max)(values, (2, 3)), atol=1e-6
        )


@pytest.mark.parametrize(("turns", "direction"), [(0, 0), (-1, 2), (2, 4), (1, 6)])
def test_an_edge_shows_in_its_direction(turns, direction):
    brighter_to_the_right = np.repeat([[0.0] * 4 + [1.0] * 4], 8, axis=0)
    strength = edge_maps(np.rot90(brighter_to_the_right, turns)[None, None]).sum(axis=(0, 2, 3))
    assert np.flatnonzero(strength).tolist() == [direction]


def test_edge_maps_ignore_contrast_other_samples_and_missing_pixels():
    images = np.random.default_rng(0).random((3, 2, 7, 9))
    maps = edge_maps(images)
    assert maps.shape == (3, 8, 4, 5)
    assert_allclose(edge_maps(images * 1e200 + 1e201).astype(int), maps, atol=1)
    assert_array_equal(edge_maps(images[1:2]), maps[1:2])
    assert not edge_maps(np.where(images > 0.5, np.nan, 1.0)).any()


@pytest.mark.parametrize("paper", [0, 1])
def test_a_slanted_stroke_is_set_upright(paper):
    slanted, expected = np.full((2, 1, 1, 7, 11), float(paper))
    slanted[0, 0, np.arange(1, 6), np.arange(1, 6)] = expected[0, 0, 1:6, 5] = 1 - paper
    assert_allclose(upright(slanted), expected, atol=1e-9)


def test_a_sequence_of_several_channels_is_scanned(caplog):
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 3, 200, 1))
    X[y == 1, 2] *= 3
    forest = {"type": "RandomForestClassifier", "n_folds": 2, "n_estimators": 3}
    layer = {"type": "FGWinLayer", "name": "w", "bottoms": ["X", "y"], "tops": ["w"], "n_classes": 2}
    model = GCForest(
        {"net": {"layers": [layer | {"win_x": 1, "win_y": 50, "estimators": [forest]}], "outputs": ["w"]}}
    )
    (maps,) = model.fit_transform(X, y)
    assert maps.shape == (60, 2, 151, 1)
    assert_array_equal(maps.mean(axis=(2, 3)).argmax(axis=1), y)
    with caplog.at_level("INFO", "gcforest"):
        model.fg.score()
    assert "of their mean 100.00%" in caplog.text
