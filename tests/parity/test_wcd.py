"""WCDForest. Its scanning leaked labels, so the model with a net is checked in stages."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gcforest.estimators.target import Target
from gcforest.layers.scan_weights import ScanWeights
from gcforest.layers.table_scanner import TableScanner
from wcdforest.cascade.cascade_classifier import CascadeClassifier
from wcdforest.estimators import KFoldWrapper
from wcdforest.fgnet import FGNet
from wcdforest.wcdforest import WCDForest

assert_close = partial(assert_allclose, rtol=0, atol=1e-6)


def test_slicing(recording):
    recorded = recording("wcd_slicing")
    views = TableScanner(recorded["config"]["windows"], []).rows(recorded["x"])
    for i, rows in enumerate(views):
        assert_array_equal(rows.matrix(np.arange(rows.n_samples)), recorded[f"out_{i}"])
        assert_array_equal(np.repeat(recorded["y"], rows.n_positions), recorded[f"y_out_{i}"])


def assert_levels(recorded, classifier, grown):
    levels = grown[-1].train.passed
    assert_close([level.weights for level in levels], recorded["weight"])
    assert_close([level.accuracy for level in levels], recorded["train_accuracy"])
    encodings = np.array([level.train.encoding for level in grown])
    assert_close(encodings, recorded["layer_train"])
    raw = np.stack(np.split(encodings, len(levels[0].members), axis=2), axis=1)
    assert_close(raw / recorded["weight"][:, :, None, None], recorded["raw_train"])
    assert_close(
        [level.train.next_input().blocks[-1].values for level in grown[:-1]], recorded["enhance_train"]
    )
    best = recorded["best_layer"]
    assert classifier.opt_layer_num == best + 1
    assert_close(list(classifier.estimator2d_w[int(best)].values()), recorded["weight"][best])


def assert_predictions(recorded, model, classifier, grown, x_test):
    best = recorded["best_layer"]
    blocks = recorded["layer_test_weighted"][best].reshape(len(x_test), -1, 3)
    assert_close(model.predict_proba(x_test), blocks.sum(axis=1))
    for i, level in enumerate(grown):
        classifier.cascade.levels = list(level.train.passed)
        assert_close(model.transform(x_test), recorded["layer_test_weighted"][i])
    # The original enhanced new data by another formula, which shows from the third level on.
    assert_close(recorded["layer_test_weighted"][:2], recorded["layer_test"][:2])
    assert abs(recorded["layer_test_weighted"] - recorded["layer_test"]).max() > 1e-3


def test_cascade(recording):
    recorded = recording("wcd_cascade")
    model, grown = WCDForest(recorded["config"]), []
    model.ca.fit_transform = partial(model.ca.fit_transform, on_level=grown.append)
    encoding = model.fit_transform(*(recorded[key] for key in ("x_train", "y_train", "x_test", "y_test")))
    assert_close(encoding, recorded["layer_train"][recorded["best_layer"]])
    assert_levels(recorded, model.ca, grown)
    assert_predictions(recorded, model, model.ca, grown, recorded["x_test"])


def test_scan_weights_and_features_from_the_recorded_vectors(recording):
    recorded = recording("wcd_scan_cascade")
    train, test = (recorded[f"scan_raw_{phase}"].reshape(3, 2, -1, 4, 3) for phase in ("train", "test"))
    weights = ScanWeights.fit(train, Target.from_labels(recorded["y_train"], 75))
    assert_close(np.ravel(weights.forests), recorded["forest_weight"])
    assert_close(weights.windows, recorded["window_weight"])
    scanner = TableScanner([2, 3, 5], [], weights=weights)
    for grains, key in ((train, "scan_train"), (test, "scan_test")):
        assert_close(scanner.features(grains), recorded[key], strict=True)


def test_cascade_from_the_recorded_features(recording):
    recorded = recording("wcd_scan_cascade")
    classifier, grown = CascadeClassifier(recorded["config"]["cascade"]), []
    best, encoding, _ = classifier.fit_transform(
        recorded["scan_train"], recorded["y_train"], on_level=grown.append
    )
    assert_close(encoding, recorded["layer_train"][best])
    assert_levels(recorded, classifier, grown)
    assert_predictions(recorded, classifier, classifier, grown, recorded["scan_test"])


@pytest.mark.parametrize("entry", [0, 5])
def test_scanning_differs_from_the_original_only_in_its_folds(recording, entry):
    recorded = recording("wcd_scan_cascade")
    x, y, config = recorded["x_train"], recorded["y_train"], recorded["config"]["net"]
    net = FGNet(config)
    features = net.fit_transform(np.hstack([x, x]), y).reshape(75, 3, 4, 2, 3)
    member, size = net.members()[entry], entry // 2
    windows = net.scanner.rows(x)[size].matrix(np.arange(75))
    twin = KFoldWrapper("twin", 3, member.est_class, member.est_args, member.seed)

    (by_window,), _ = twin.fit_transform(windows, np.repeat(y, 4))
    assert_close(by_window, recorded["scan_raw_train"][entry])
    (by_sample,), _ = twin.fit_transform(windows.reshape(75, 4, -1), y)
    assert_close(features[:, size, :, entry % 2], by_sample * net.forest_each[entry] * net.win_each[size])
