import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError

from gcforest import WCDForest
from gcforest.estimators import get_estimator_kfold
from gcforest.utils.schema import ConfigError
from gcforest.weighted import WeightedCascadeClassifier, WeightedNet

X, Y = load_iris(return_X_y=True)
FOREST = {"type": "RandomForestClassifier", "n_folds": 3, "n_estimators": 8}
PAIR = [FOREST, FOREST | {"max_features": 1}]


def accuracy_of(vectors, y):
    return np.mean(vectors.reshape(len(y), -1, 2).sum(axis=1).argmax(axis=1) == y)


def config(net=(), cascade=()):
    return {
        "n_jobs": 1,
        "net": {"windows": [2, 3], "estimators": PAIR * 2, "random_state": 0, **dict(net)},
        "cascade": {"n_classes": 3, "early_stopping_rounds": 2, "estimators": PAIR, "random_state": 0}
        | dict(cascade),
    }


@pytest.mark.parametrize("engine", ["native", "sklearn"])
def test_random_labels_score_at_chance(engine):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(600, 4)), rng.permutation(600) % 2
    encoding = WCDForest(config(cascade={"n_classes": 2, "max_layers": 2}), engine).fit_transform(x, y)
    assert accuracy_of(encoding, y) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("engine", ["native", "sklearn"])
def test_windows_that_resemble_each_other_do_not_give_the_label_away(engine):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(300, 1)) + 1e-3 * rng.normal(size=(300, 6)), rng.permutation(300) % 2
    model = WCDForest({"net": config()["net"]}, engine)
    assert accuracy_of(model.fit_transform(x, y), y) == pytest.approx(0.5, abs=0.09)
    # Folds over windows, as in the original, do give it away.
    windows = model.fg.scanner.rows(x)[0].matrix(np.arange(300))
    leaky = get_estimator_kfold("leaky", 3, FOREST["type"], {}, 0, engine)
    assert accuracy_of(leaky.fit_transform(windows, np.repeat(y, 6))[0], y) > 0.8


@pytest.mark.parametrize("labels", [["setosa", "b", "c"], [25, -3, 10]])
@pytest.mark.parametrize("sections", [("net", "cascade"), ("cascade",)])
def test_predicts_the_users_labels(labels, sections):
    y, given = np.array(labels)[Y], {key: config()[key] for key in sections}
    before = copy.deepcopy(given)
    model = WCDForest(given).fit(X[::2], y[::2])
    proba = model.predict_proba(X[1::2])
    assert_allclose(proba.sum(axis=1), 1, atol=1e-6)
    assert_array_equal(model.predict(X[1::2]), model.classes_[proba.argmax(axis=1)])
    assert np.mean(model.predict(X[1::2]) == y[1::2]) > 0.85
    assert given == before


@pytest.mark.parametrize(("circular", "n_windows"), [(True, 4 + 4), (False, 3 + 2)])
@pytest.mark.parametrize("weighting", [True, False])
def test_the_nets_switches(circular, n_windows, weighting):
    model = WCDForest({"net": config({"circular": circular, "weighting": weighting})["net"]})
    for features in (model.fit_transform(X, Y), model.transform(X)):
        assert features.shape == (150, n_windows * 2 * 3)
        first_window = features[:, :6].sum(axis=1)
        assert_allclose(first_window, model.fg.win_each[0] if weighting else 2, atol=1e-5)
    assert len(model.fg.forest_each) == 4 * weighting


@pytest.mark.parametrize("weighting", [True, False])
@pytest.mark.parametrize("enhancement", [True, False])
def test_the_cascades_switches(weighting, enhancement):
    grown, switches = [], {"weighting": weighting, "enhancement": enhancement}
    cascade = WeightedCascadeClassifier(config(cascade=switches)["cascade"])
    _, encoding, _ = cascade.fit_transform(X, Y, on_level=grown.append)
    assert_allclose(encoding.sum(axis=1), 1 if weighting else 2, atol=1e-5)
    assert grown[0].train.next_input().n_features == 6 + 4 + 3 * enhancement


@pytest.mark.parametrize(("cycle", "widths"), [(None, [1, 3, 1]), ([1, 1, 0], [3, 3, 1])])
def test_a_level_looks_at_one_group(cycle, widths):
    settings, grown = {"look_indexs_cycle": cycle, "early_stopping_rounds": 0, "max_layers": 3}, []
    cascade = WeightedCascadeClassifier(config(cascade=settings)["cascade"])
    cascade.fit_transform([X[:, :1], X[:, 1:]], Y, on_level=grown.append)
    seen = [len(level.members[0].estimator1d[0].feature_importances_) for level in grown[-1].train.passed]
    assert seen == [widths[0], widths[1] + 9, widths[2] + 9]


def test_frames_missing_values_pickles_and_members_on_disk():
    frame = pd.DataFrame(X, columns=list("abcd")).mask(np.eye(150, 4, dtype=bool))
    expected = WCDForest(config()).fit(frame, Y).predict_proba(frame)
    model = WCDForest(config() | {"train": {"keep_model_in_mem": False}}).fit(frame, Y)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(frame[list("dcba")]), expected)


def test_a_failed_fit_leaves_no_model():
    model = WCDForest(config())
    with pytest.raises(NotFittedError):
        model.transform(X)
    with pytest.raises(ValueError, match=r"\(n, 3\).*\(n, 4\)"):
        model.fit(X, Y).predict(X[:, :3])
    with pytest.raises(ValueError, match=r"windows = \[2, 3\], but 1 columns allow at most 2"):
        model.fit(X[:, :1], Y)
    with pytest.raises(NotFittedError):
        model.predict(X[:, :1])


@pytest.mark.parametrize(
    ("net", "cascade", "message"),
    [
        ({"estimators": PAIR}, {}, "need two each"),
        ({"windows": [2, 0]}, {}, r"net.windows\[1\]"),
        ({"circlar": False}, {}, "did you mean 'circular'"),
        ({}, {"n_classes": 4}, "cascade.n_classes"),
        ({}, {"look_indexs_cycle": [0, 1]}, "groups are 0 to 0"),
    ],
)
def test_config_mistakes(net, cascade, message):
    with pytest.raises(ConfigError, match=message):
        WCDForest(config(net, cascade)).fit(X, Y)


def test_the_net_refuses_a_table_that_is_not_doubled():
    with pytest.raises(ValueError, match="doubled table"):
        WeightedNet(config()["net"]).fit_transform(X, Y)
