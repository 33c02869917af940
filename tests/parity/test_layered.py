"""The layered original, from seeds to whole models."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gcforest.cascade.cascade_classifier import CascadeClassifier
from gcforest.estimators import get_estimator_kfold
from gcforest.estimators.folds import stratified_folds
from gcforest.estimators.seeds import member_seed, python2_hash
from gcforest.gcforest import GCForest
from gcforest.utils import metrics
from gcforest.utils.win_utils import get_windows, win_avg, win_vote


def assert_close(actual, expected, tolerance=1e-6):
    assert actual.shape == expected.shape
    assert_allclose(actual, expected, rtol=0, atol=tolerance)


def numbered(recorded, prefix):
    found = [recorded[f"{prefix}_{i}"] for i in range(len(recorded)) if f"{prefix}_{i}" in recorded]
    assert found
    return found


def test_seeds(recording):
    recorded = recording("seeds")
    for i, case in enumerate(recorded["config"]["cases"]):
        name = str(recorded["name"][i])
        assert python2_hash(f"[estimator] {name}") == recorded["hash"][i]
        assert member_seed(case["random_state"], name) == recorded["seed"][i]


def test_folds(recording):
    recorded = recording("folds")
    for i, case in enumerate(recorded["config"]["cases"]):
        folds = stratified_folds(recorded[f"y_{i}"], case["n_folds"], case["random_state"])
        assert_array_equal(folds, recorded[f"fold_{i}"])


def test_metrics(recording):
    recorded = recording("metrics")
    y, proba = recorded["y"], recorded["proba"]
    for name in ("accuracy_pb", "accuracy_win_vote", "accuracy_win_avg"):
        assert getattr(metrics, name)(y, proba) == pytest.approx(recorded[name], abs=1e-6)
    assert_array_equal(win_vote(proba.argmax(axis=-1), proba.shape[-1]), recorded["win_vote"])
    assert_array_equal(win_avg(proba), recorded["win_avg"])


@pytest.mark.parametrize("name", ["windows_image", "windows_sequence"])
def test_windows(recording, name):
    recorded = recording(name)
    for i, case in enumerate(recorded["config"]["cases"]):
        assert_array_equal(get_windows(recorded["x"], **case), recorded[f"out_{i}"], strict=True)


@pytest.mark.parametrize(
    "name", ["net_pool", "net_concat", "net_stacked", "model_net_image", "model_net_sequence"]
)
def test_net(recording, name):
    recorded = recording(name)
    config = recorded["config"] | {"cascade": None}
    model = GCForest(config)
    if "y_train" not in recorded:
        recorded |= {f"y_{phase}": np.arange(len(recorded[f"x_{phase}"])) % 2 for phase in ("train", "test")}
    train, test = model.fit_transform(*(recorded[key] for key in ("x_train", "y_train", "x_test", "y_test")))
    for outputs, key in (
        (train, "net_train"),
        (test, "net_test"),
        (model.transform(recorded["x_test"]), "net_test"),
    ):
        for output, expected in zip(outputs, numbered(recorded, key), strict=True):
            assert_close(output, expected)
            assert output.dtype == expected.dtype


@pytest.mark.parametrize(
    "name",
    [
        "kfold_forests",
        "kfold_near_constant",
        "kfold_windows",
        "kfold_others_binary",
        "kfold_others_multiclass",
    ],
)
def test_kfold(recording, name):
    recorded = recording(name)
    x, y = recorded["x_train"], recorded["y_train"]
    for i, case in enumerate(recorded["config"]["cases"]):
        member = get_estimator_kfold(**case)
        strata = y if y.ndim == 1 else y[:, 0]
        train, test = member.fit_transform(x, y, strata, test_sets=[("test", recorded["x_test"], None)])
        assert_close(train, recorded[f"train_{i}"])
        assert_close(test, recorded[f"test_{i}"])
        assert (train.dtype, test.dtype) == (recorded[f"train_{i}"].dtype, recorded[f"test_{i}"].dtype)


def assert_levels(recorded, classifier, grown, tolerance=1e-6):
    """Every level that was grown, and the best of them, against the recording."""
    for phase, score in (("train", "score"), ("test", "test_score")):
        encodings = np.array([getattr(level, phase).encoding for level in grown])
        assert encodings.shape == recorded[f"layer_{phase}"].shape
        assert (abs(encodings - recorded[f"layer_{phase}"]) <= tolerance).all()
        scores = np.array([record[score] for record in classifier.cascade.history])
        assert_close(scores, recorded[f"{phase}_accuracy"])
    assert classifier.opt_layer_num == recorded["best_layer"] + 1


@pytest.mark.parametrize(
    "name",
    [
        "model_early_stop",
        "model_tie",
        "model_binary_fixed_depth",
        "model_net_image",
        "model_net_sequence",
        "model_max_layers",
        "model_labels",
        "toy_iris",
        "toy_digits",
        "toy_digits_raw",
    ],
)
def test_model(recording, name):
    recorded = recording(name)
    model, grown = GCForest(recorded["config"]), []
    model.ca.fit_transform = partial(model.ca.fit_transform, on_level=grown.append)
    train, test = model.fit_transform(*(recorded[key] for key in ("x_train", "y_train", "x_test", "y_test")))

    n_classes, best = len(model.classes_), recorded["best_layer"]
    tolerance = np.full(train.shape[1], 1e-6)
    if name == "toy_digits_raw":  # liblinear stops at slightly different points on unscaled pixels
        tolerance[-n_classes:] = 5e-3
    assert_levels(recorded, model.ca, grown, tolerance)
    assert_array_equal(train, grown[best].train.encoding)
    assert_array_equal(test, grown[best].test.encoding)
    assert_array_equal(model.transform(recorded["x_test"]), test)

    expected = recorded["layer_test"][best].reshape(len(test), -1, n_classes).mean(axis=1)
    assert_close(model.predict_proba(recorded["x_test"]), expected, tolerance.max())
    labels = np.unique(recorded["y_train"])[expected.argmax(axis=1)]
    assert_array_equal(model.predict(recorded["x_test"]), labels)
    if name in ("model_max_layers", "model_labels"):  # the original predicted with a worse level
        assert recorded["orig_predict_layer"] != best
    else:
        assert_close(model.predict_proba(recorded["x_test"]), recorded["orig_proba_test"], tolerance.max())
        assert_array_equal(labels, recorded["orig_predict_test"])


@pytest.mark.parametrize("name", ["cascade_groups", "cascade_stop_by_test"])
def test_cascade_on_groups(recording, name):
    recorded = recording(name)
    classifier, grown = CascadeClassifier(recorded["config"]["cascade"]), []
    train, test = numbered(recorded, "x_train"), numbered(recorded, "x_test")
    stop_by_test = recorded["config"].get("stop_by_test", False)
    best, encoding, _, test_encoding, _ = classifier.fit_transform(
        train, recorded["y_train"], test, recorded["y_test"], stop_by_test, on_level=grown.append
    )
    assert_levels(recorded, classifier, grown)
    assert best == recorded["best_layer"]
    assert_close(encoding, recorded["layer_train"][best])
    assert_close(test_encoding, recorded["layer_test"][best])
    assert_close(classifier.predict_proba(test), recorded["orig_proba_test"])


def test_version_1_0_returns_the_best_levels_input(recording):
    recorded = recording("v10_cascade")
    best, train, _, test, _ = CascadeClassifier(recorded["config"]["cascade"]).fit_transform(
        *(recorded[key] for key in ("x_train", "y_train", "x_test", "y_test")), level_input=True
    )
    assert best == recorded["best_layer"]
    assert_close(train, recorded["input_train"])
    assert_close(test, recorded["input_test"])
