"""Random cuts grown in panels, against plain NumPy and against the search by rows."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from gcforest.trees import forest, layout, panels
from gcforest.trees.coded import CodedRows


def split_of(node):
    node = int(node)
    return node & layout.FEATURE_MASK, ~node >> layout.THRESHOLD_SHIFT & layout.THRESHOLD_MASK


def gini(y, weights):
    totals = np.bincount(y, weights)
    return totals.sum() - totals @ totals / totals.sum()


def replay(trees, x, y, weights, max_depth, min_split, min_leaf):
    """Check that each node of one tree is a valid cut or leaf. Returns predictions and importances."""
    predictions, importances = np.empty((len(x), y.max() + 1)), np.zeros(x.shape[1])
    waiting = [(0, np.arange(len(x)), 0)]
    while waiting:
        index, rows, depth = waiting.pop()
        node = int(trees.nodes[index])
        splittable = depth < max_depth and len(rows) >= min_split and np.ptp(y[rows]) > 0
        if node < 0:
            assert not (splittable and min_leaf == 1 and np.ptp(x[rows], axis=0).any())
            predictions[rows] = np.bincount(y[rows], weights[rows], y.max() + 1) / weights[rows].sum()
            continue
        feature, cut = split_of(node)
        sides = rows[x[rows, feature] <= cut], rows[x[rows, feature] > cut]
        assert splittable and min(map(len, sides)) >= min_leaf
        importances[feature] += gini(y[rows], weights[rows]) - sum(gini(y[s], weights[s]) for s in sides)
        waiting += [
            (index + (node >> layout.JUMP_SHIFT) + i, side, depth + 1) for i, side in enumerate(sides)
        ]
    return predictions, importances


@given(
    seed=st.integers(0, 1000),
    n_rows=st.sampled_from([2, 63, 64, 65, 129, 700]),
    n_features=st.sampled_from([1, 7, 16, 17, 70]),
    max_features=st.sampled_from([1, 4, 5, 32, 70]),
    dtype=st.sampled_from([np.uint8, np.uint16]),
    density=st.sampled_from([0.03, 1]),
    weights=st.sampled_from([[1.0], [1, 2, 3], np.linspace(0.1, 9, 99)]),
    limits=st.tuples(st.sampled_from([4, 999]), st.sampled_from([2, 7]), st.sampled_from([1, 1, 3])),
)
def test_every_node_is_valid_and_its_gain_is_exact(
    engine, seed, n_rows, n_features, max_features, dtype, density, weights, limits
):
    rng, shape = np.random.default_rng(seed), (n_rows, n_features)
    x = rng.integers(np.iinfo(dtype).max, size=shape, dtype=dtype, endpoint=True) * (
        rng.random(shape) < density
    )
    y, weights = rng.integers(5, size=n_rows), rng.choice(weights, n_rows).astype(float)
    settings = dict(zip(("max_depth", "min_samples_split", "min_samples_leaf"), limits, strict=True))
    trees = engine.grow(x, y, [seed], weights, cuts="random", max_features=max_features, **settings)
    predictions, importances = replay(trees, x, y, weights, *limits)
    np.testing.assert_allclose(engine.predict(trees, x), predictions, atol=1e-6)
    np.testing.assert_allclose(trees.importances, importances, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("n_features", [3, 40])
def test_the_best_of_the_drawn_cuts_wins(engine, dtype, n_features):
    # A feature with two values has only one cut, so trying all features is an exhaustive search.
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(500, n_features), dtype=dtype)
    y, weights = rng.integers(3, size=500), rng.integers(1, 4, 500).astype(float)
    costs = [sum(gini(y[column == side], weights[column == side]) for side in (0, 1)) for column in x.T]
    trees = engine.grow(x, y, range(5), weights, cuts="random", max_depth=1)
    assert {split_of(trees.nodes[root]) for root in trees.roots} == {(np.argmin(costs), 0)}


@pytest.mark.parametrize(("dtype", "low"), [(np.uint8, 245), (np.uint16, 250)])
def test_features_and_thresholds_are_drawn_evenly(engine, dtype, low):
    x = np.random.default_rng(0).integers(low, low + 11, (200, 6), dtype=dtype)
    trees = engine.grow(x, np.arange(200) % 2, range(3000), cuts="random", max_features=1, max_depth=1)
    cuts, counts = np.unique(
        [split_of(trees.nodes[root]) for root in trees.roots], axis=0, return_counts=True
    )
    assert cuts.tolist() == [[feature, low + step] for feature in range(6) for step in range(10)]
    assert chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize("max_features", [1, 6])
def test_trees_are_as_large_as_those_grown_by_rows(engine, monkeypatch, max_features):
    rng = np.random.default_rng(0)
    x = rng.integers(256, size=(9000, 36), dtype=np.uint8) * (rng.random((9000, 36)) < np.linspace(0, 1, 36))
    y = (x[:, 20:].sum(axis=1) // 300).astype(int)
    settings = {"cuts": "random", "max_features": max_features, "bootstrap": True}
    in_panels = engine.grow(x, y, range(200), **settings)
    monkeypatch.setattr(forest, "panel_rows", lambda *_: 0)
    by_rows = engine.grow(x, y, range(200), **settings)
    assert not np.array_equal(in_panels.nodes, by_rows.nodes)
    assert len(in_panels.nodes) == pytest.approx(len(by_rows.nodes), rel=0.005)  # 4 standard errors


def test_a_chain_too_long_for_one_panel_goes_on_in_the_next(engine):
    # Each cut takes a row from every tile, so the waiting nodes use up the room for pieces.
    x = np.tile(255 - np.eye(64, dtype=np.uint8), (64, 1))
    y = np.repeat([0, 1], 2048)
    trees = engine.grow(x, y, cuts="random", max_features=8)
    predictions, _ = replay(trees, x, y, np.ones(len(y)), 999, 2, 1)
    np.testing.assert_array_equal(engine.predict(trees, x), predictions)


def test_features_in_any_order_and_repeated_are_read_rightly(engine):
    rng = np.random.default_rng(0)
    data, y = rng.integers(256, size=(300, 90), dtype=np.uint8), rng.integers(3, size=300)
    offsets = np.r_[rng.permutation(40), 3, 3, 89, 60, 61]
    trees = engine.grow(CodedRows(data, np.array([0]), offsets), y, cuts="random", max_features=9)
    _, importances = replay(trees, data[:, offsets], y, np.ones(300), 999, 2, 1)
    np.testing.assert_allclose(trees.importances, importances, atol=1e-3)


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
@pytest.mark.parametrize("width", [1, 5, 17])
def test_no_byte_past_the_data_is_read(engine, width):
    memory = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.uint8)
    end = ctypes.c_void_p(memory.ctypes.data + mmap.PAGESIZE)
    assert ctypes.CDLL(None).mprotect(end, mmap.PAGESIZE, 0) == 0
    x = memory[mmap.PAGESIZE - 100 * width : mmap.PAGESIZE].reshape(100, width)
    x[...], y = np.arange(100)[:, None], np.arange(100) % 3
    np.testing.assert_array_equal(engine.predict(engine.grow(x, y, cuts="random"), x), np.eye(3)[y])


def test_panels_are_used_only_where_copying_all_features_can_pay(engine):
    def panel_rows(n_rows, max_features, max_depth=None):
        settings = forest.TreeSettings("random", "gini", max_features, max_depth)
        return panels.panel_rows(engine.rows(np.zeros((1, 3000), np.uint8)), settings, n_rows)

    assert panel_rows(100, 55) == 100
    assert panel_rows(100, 1) == panel_rows(10**6, 55, max_depth=10) == 0
