import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

from gcforest import GCForest
from gcforest.estimators.target import Target
from gcforest.layers.scan_weights import ScanWeights

X, Y = load_iris(return_X_y=True)
X = X[:, None, :, None]
PAIR = [{"type": kind, "n_folds": 3} for kind in ("RandomForestClassifier", "ExtraTreesClassifier")]
MAPS = ["rf1", "et1", "rf3", "et3"]
WEIGHTED = [f"{name}_weighted" for name in MAPS]


def net(circular=True, **changes):
    scans = [
        {"type": "FGWinLayer", "name": f"win{w}", "bottoms": ["X", "y"], "tops": [f"rf{w}", f"et{w}"]}
        | {"n_classes": 3, "estimators": PAIR, "win_x": 1, "win_y": w, "circular": circular}
        for w in (1, 3)
    ]
    weigh = {"type": "FGWeightLayer", "name": "weigh", "bottoms": [*MAPS, "y"], "tops": WEIGHTED} | changes
    return {"layers": [*scans, weigh], "outputs": MAPS + weigh["tops"]}


@pytest.mark.parametrize("circular", [True, False])
def test_tops_are_scaled_by_accuracy_and_spread(circular):
    model = GCForest({"net": net(circular)})
    train, test = model.fit_transform(X[::2], Y[::2], X[1::2], Y[1::2])
    forests = np.reshape([np.mean(Y[::2] == maps.argmax(axis=1).T) for maps in train[:4]], (2, 2))
    forests /= forests.sum(axis=1, keepdims=True)
    blends = [u * a + v * b for (u, v), a, b in zip(forests, train[0:4:2], train[1:4:2], strict=True)]
    spreads = np.array([blend.std(axis=1, ddof=1).mean() for blend in blends])
    scales = (forests * spreads[:, None] / spreads.sum()).ravel()
    for outputs in (train, test, model.transform(X)):
        assert outputs[-1].shape[1:] == (3, 4 if circular else 2, 1)
        for maps, weighted, scale in zip(outputs[:4], outputs[4:], scales, strict=True):
            assert_allclose(weighted, maps * scale, atol=1e-6)


def test_all_three_mechanisms_in_one_config():
    cascade = {"n_classes": 3, "early_stopping_rounds": 2, "estimators": PAIR, "random_state": 0}
    config = {
        "net": net() | {"outputs": WEIGHTED},
        "cascade": cascade | {"weighting": True, "enhancement": True},
    }
    model = GCForest(config).fit(X[::2], Y[::2])
    assert_allclose(model.predict_proba(X).sum(axis=1), 1, atol=1e-6)
    assert np.mean(model.predict(X[1::2]) == Y[1::2]) > 0.85


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bottoms": MAPS}, "one top for each bottom"),
        ({"bottoms": [*MAPS, "X"]}, "must be the labels"),
        ({"forests_per_window": 3}, "must divide"),
        ({"forests_per_window": 4}, "of one shape"),
        ({"bottoms": ["X", "X", "y"], "tops": ["a", "b"]}, "class maps"),
    ],
)
def test_mistakes(changes, message):
    with pytest.raises(ValueError, match=message):
        GCForest({"net": net(False, **changes)}).fit(X, Y)


@given(st.integers(0, 99), st.integers(1, 3), st.integers(2, 4))
def test_a_samples_weight_counts_as_copies_of_it(seed, n_forests, n_classes):
    rng = np.random.default_rng(seed)
    grains, copies = rng.dirichlet(np.ones(n_classes), (2, n_forests, 8, 3)), rng.integers(1, 4, 8)
    labels, classes = np.arange(8) % n_classes, np.arange(n_classes)
    weighted = ScanWeights.fit(grains, Target(labels, classes, copies))
    repeated = ScanWeights.fit(grains.repeat(copies, axis=2), Target(labels.repeat(copies), classes))
    assert_allclose(weighted.forests, repeated.forests)
    assert_allclose(weighted.windows, repeated.windows)


def test_vectors_that_say_nothing_get_equal_weights():
    weights = ScanWeights.fit(np.full((2, 2, 3, 4, 2), 0.5), Target(np.ones(3, int), np.arange(2)))
    assert weights == ScanWeights([[0.5, 0.5]] * 2, [0.5, 0.5])
