"""The engine against a plain NumPy tree and against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.datasets import load_digits, make_friedman1
from sklearn.tree import DecisionTreeClassifier

from gcforest.trees import layout
from gcforest.trees.binning import NARROW_BINS, fit_binning


def impurity(targets, weights, criterion):
    """Weighted impurity. Gini is the squared error of one-hot targets."""
    mean = np.average(targets, axis=0, weights=weights)
    if criterion == "entropy":
        return -weights.sum() * (mean[mean > 0] * np.log2(mean[mean > 0])).sum()
    return weights @ ((targets - mean) ** 2).sum(axis=1)


def replay(trees, x, targets, weights, criterion, max_depth, min_split, min_leaf):
    """Check each node of one tree against an exhaustive search. Returns predictions and importances."""
    predictions, importances = np.empty_like(targets), np.zeros(x.shape[1])

    def cost(rows):
        return impurity(targets[rows], weights[rows], criterion)

    def visit(index, rows, depth):
        node = int(trees.nodes[index])
        costs = {}
        if depth < max_depth and len(rows) >= min_split and np.ptp(targets[rows], axis=0).any():
            for feature, column in enumerate(x[rows].T.astype(int)):
                values = np.unique(column)
                for cut in (values[:-1] + values[1:]) // 2:
                    left, right = rows[column <= cut], rows[column > cut]
                    if min(len(left), len(right)) >= min_leaf:
                        costs[feature, cut] = cost(left) + cost(right)
        assert (node < 0) == (not costs)
        if node < 0:
            predictions[rows] = np.average(targets[rows], axis=0, weights=weights[rows])
            return
        feature, cut = node & layout.FEATURE_MASK, ~node >> layout.THRESHOLD_SHIFT & layout.THRESHOLD_MASK
        assert costs[feature, cut] <= min(costs.values()) + 1e-4 * cost(rows)
        importances[feature] += cost(rows) - costs[feature, cut]
        child = index + (node >> layout.JUMP_SHIFT)
        visit(child, rows[x[rows, feature] <= cut], depth + 1)
        visit(child + 1, rows[x[rows, feature] > cut], depth + 1)

    visit(0, np.arange(len(x)), 0)
    return predictions, importances


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(1, 40), st.integers(1, 6)),
    n_values=st.sampled_from([2, 5, 17]),
    wide=st.booleans(),
    weighted=st.booleans(),
    limits=st.tuples(st.sampled_from([2, 99]), st.sampled_from([2, 7]), st.sampled_from([1, 3])),
)
def test_every_cut_is_the_best_where_the_grid_is_exhaustive(
    engine, criterion, seed, shape, n_values, wide, weighted, limits
):
    rng = np.random.default_rng(seed)
    x = rng.integers(n_values, size=shape)
    x = (65535 - x).astype(np.uint16) if wide else x.astype(np.uint8)
    y = rng.normal(size=(len(x), 2)) if criterion == "squared_error" else rng.integers(4, size=len(x))
    targets = y if y.ndim == 2 else np.eye(y.max() + 1)[y]
    weights = rng.uniform(0.1, 10, len(x)) if weighted else np.ones(len(x))
    settings = dict(zip(("max_depth", "min_samples_split", "min_samples_leaf"), limits, strict=True))
    trees = engine.grow(x, y, [seed], weights, criterion=criterion, **settings)
    predictions, importances = replay(trees, x, targets, weights, criterion, *limits)
    np.testing.assert_allclose(engine.predict(trees, x), predictions, atol=1e-6)
    np.testing.assert_allclose(trees.importances, importances, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("boundary", [0, 1, 12345, 59998])
def test_zooming_finds_an_exact_boundary_among_many_codes(engine, boundary):
    x = np.arange(60000, dtype=np.uint16)[:, None]
    y = (x[:, 0] > boundary).astype(int)
    trees = engine.grow(x, y, search_rows=10**9)
    assert len(trees.nodes) == 3
    np.testing.assert_array_equal(engine.predict(trees, x).argmax(axis=1), y)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_a_shallow_tree_equals_that_of_scikit_learn(engine, criterion):
    x, y = load_digits(return_X_y=True)
    weights = np.random.default_rng(0).uniform(1, 2, len(y))
    settings = {"criterion": criterion, "max_depth": 3, "min_samples_leaf": 20}
    peer = DecisionTreeClassifier(**settings, random_state=0).fit(x, y, weights)
    trees = engine.grow(x.astype(np.uint8), y, weights=weights, search_rows=10**9, **settings)
    np.testing.assert_allclose(engine.predict(trees, x.astype(np.uint8)), peer.predict_proba(x), atol=1e-6)
    np.testing.assert_allclose(
        trees.importances / trees.importances.sum(), peer.feature_importances_, atol=1e-5
    )


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(("cuts", "max_features"), [("best", 5), ("random", 5), ("random", 1)])
def test_forests_match_scikit_learn_in_error_and_size(engine, regression, cuts, max_features):
    x, y = make_friedman1(1800, noise=1, random_state=0) if regression else load_digits(return_X_y=True)
    name = ("RandomForest" if cuts == "best" else "ExtraTrees") + (
        "Regressor" if regression else "Classifier"
    )
    peer = getattr(ensemble, name)(30, max_features=max_features, random_state=0).fit(x[::2], y[::2])
    codes = fit_binning(x[::2], NARROW_BINS).encode(x)
    settings = {"cuts": cuts, "max_features": max_features, "bootstrap": cuts == "best"}
    trees = engine.grow(
        codes, y[:, None] if regression else y, range(30), None, np.arange(0, len(y), 2), **settings
    )
    truth = y[1::2, None] if regression else np.eye(10)[y[1::2]]
    theirs = peer.predict(x[1::2])[:, None] if regression else peer.predict_proba(x[1::2])
    assert np.mean((engine.predict(trees, codes)[1::2] - truth) ** 2) < 1.1 * np.mean((theirs - truth) ** 2)
    assert len(trees.nodes) == pytest.approx(sum(tree.tree_.node_count for tree in peer), rel=0.05)
