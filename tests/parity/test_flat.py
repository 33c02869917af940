"""The flat class."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from GCForest import gcForest


def test_slicing(recording):
    recorded = recording("flat_slicing")
    x, y = recorded["x"], recorded["y"]
    for i, case in enumerate(recorded["config"]["cases"]):
        model = gcForest(**case, n_mgsRFtree=1)
        model.mg_scanning(x, y)
        windows = model.grains_[case["window"]].windows(x)
        assert_array_equal(windows.matrix(np.arange(len(x))), recorded[f"out_{i}"])
        assert_array_equal(np.repeat(y, windows.n_positions), recorded[f"y_out_{i}"])


def test_seeded_steps(recording):
    recorded = recording("flat_seeded")
    np.random.seed(recorded["config"]["numpy_seed"])
    model = gcForest(**recorded["config"]["params"])
    scan_train = model.mg_scanning(recorded["x_train"], recorded["y_train"])
    model.cascade_forest(scan_train, recorded["y_train"])
    scan_test = model.mg_scanning(recorded["x_test"])
    proba_test = np.mean(model.cascade_forest(scan_test), axis=0)
    for key, actual in (("scan_train", scan_train), ("scan_test", scan_test), ("proba_test", proba_test)):
        assert_allclose(actual, recorded[key], rtol=0, atol=1e-6, strict=True)
    assert model.n_layer == recorded["n_layer"]


@pytest.mark.parametrize("seeded_by", ["numpy", "random_state"])
def test_seeded_fit(recording, seeded_by):
    recorded = recording("flat_seeded")
    seed = recorded["config"]["numpy_seed"]
    np.random.seed(seed if seeded_by == "numpy" else seed + 1)
    model = gcForest(**recorded["config"]["params"], random_state=None if seeded_by == "numpy" else seed)
    model.set_params(n_jobs=2).fit(recorded["x_train"], recorded["y_train"])
    proba = model.predict_proba(recorded["x_test"])
    assert_allclose(proba, recorded["proba_test"], rtol=0, atol=1e-6, strict=True)
    assert model.n_layer == recorded["n_layer"]


@pytest.mark.parametrize("engine", [pytest.param("sklearn", marks=pytest.mark.slow), "native"])
@pytest.mark.parametrize(
    ("name", "tolerance"), [("flat_accuracy_iris", 0.02), ("flat_accuracy_digits", 0.01)]
)
def test_mean_accuracy(recording, name, tolerance, engine):
    """Only means compare, because the original predicted with one of its two pairs of forests."""
    recorded = recording(name)
    x, y, accuracies = recorded["x"], recorded["y"], []
    for seed, is_test in zip(recorded["config"]["seeds"], recorded["is_test"].astype(bool), strict=True):
        np.random.seed(seed)
        model = gcForest(**recorded["config"]["params"], engine=engine).fit(x[~is_test], y[~is_test])
        accuracies.append(model.score(x[is_test], y[is_test]))
    assert np.mean(accuracies) == pytest.approx(recorded["accuracy"].mean(), abs=tolerance)
