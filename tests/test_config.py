"""Mistakes in a config or in the data get a clear error before any training."""

import copy
import re

import numpy as np
import pandas as pd
import pytest

from gcforest import GCForest
from gcforest.estimators.member import Member

FOREST = {"type": "RandomForestClassifier", "n_folds": 2, "n_estimators": 2}
WINDOW = {"type": "FGWinLayer", "name": "w", "bottoms": ["X", "y"], "tops": ["a/b"], "win_x": 2, "win_y": 2}
POOL = {"type": "FGPoolLayer", "name": "p", "bottoms": ["a/b"], "tops": ["p"], "win_x": 2, "win_y": 2}
CONFIG = {
    "net": {"layers": [WINDOW | {"n_classes": 2, "estimators": [dict(FOREST)]}, POOL], "outputs": ["p"]},
    "cascade": {"n_classes": 2, "early_stopping_rounds": 1, "estimators": [dict(FOREST)]},
    "train": {"data_cache": {}},
}
X, Y = np.random.default_rng(0).random((12, 1, 4, 4)), np.arange(12) % 2
GONE = object()


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(Member, "plan_fit", lambda *_: pytest.fail("training began"))


def changed(path, value):
    config = section = copy.deepcopy(CONFIG)
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in parents:
        section = section[key]
    if value is GONE:
        del section[last]
    else:
        section[last] = value
    return config


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("cascde", {}, ["cascde", "'cascade'"]),
        ("engine", "fast", ["engine", "'fast'", "'native'"]),
        ("n_jobs", 0, ["n_jobs"]),
        ("cascade.max_layer", 3, ["cascade.max_layer = 3", "'max_layers'"]),
        ("cascade.n_classes", GONE, ["cascade.n_classes is required"]),
        ("cascade.n_classes", 3, ["cascade.n_classes = 3", "2 classes"]),
        ("cascade.max_layers", "many", ["cascade.max_layers = 'many'"]),
        ("cascade.early_stopping_rounds", 0, ["never stop"]),
        ("cascade.estimators", [], ["cascade.estimators"]),
        ("cascade.look_indexs_cycle", [[0], [1]], ["look_indexs_cycle[1]"]),
        ("cascade.data_save_rounds", 2, ["data_save_dir"]),
        ("cascade.scoring", "roc_au", ["cascade.scoring", "'roc_auc'"]),
        ("cascade.estimators.0.type", "RandomForest", ["estimators[0].type", "'RandomForestClassifier'"]),
        ("cascade.estimators.0.n_estimator", 5, ["estimators[0].n_estimator = 5", "'n_estimators'"]),
        ("cascade.estimators.0.max_depth", -1, ["estimators[0].max_depth = -1"]),
        ("cascade.estimators.0.n_folds", 0, ["estimators[0].n_folds = 0"]),
        ("cascade.estimators.0.n_folds", 7, ["estimators[0]", "n_folds is 7"]),
        ("cascade.estimators.0.class_weight", {"5": 2}, ["estimators[0]", "'5'"]),
        ("cascade.estimators.0", {"type": "XGBClassifier", "n_folds": 2, "max_dept": 2}, ["'max_depth'"]),
        ("cascade.estimators.0", {"type": "XGBClassifier", "n_folds": 2, "subsample": 7}, ["subsample"]),
        (
            "cascade.estimators.0",
            {"type": "LogisticRegression", "n_folds": 2, "dual": True, "solver": "sag"},
            ["dual"],
        ),
        ("train.data_cache.cach_dir", "x", ["train.data_cache.cach_dir", "'cache_dir'"]),
        ("net.outputs", ["pp"], ["net.outputs", "'pp'", "'p'"]),
        ("net.outputs", [], ["net.outputs"]),
        ("net.layers.0.type", "FGWindowLayer", ["net.layers[0].type", "'FGWinLayer'"]),
        ("net.layers.0.stride", 2, ["net.layers[0].stride", "'stride_"]),
        ("net.layers.0.win_x", 5, ["net.layers[0]", "5 wide", "4 wide"]),
        ("net.layers.0.tops", ["a/b", "c"], ["one top for each"]),
        ("net.layers.0.bottoms", ["y", "X"], ["the labels"]),
        ("net.layers.1.name", "w", ["net.layers[1].name"]),
        ("net.layers.1.tops", ["a-b"], ["'a-b'", "'a/b'"]),
        ("net.layers.1.bottoms", ["c"], ["net.layers[1].bottoms", "'c'"]),
        ("net.layers.1.pool_method", "mean", ["pool_method = 'mean'", "'avg'"]),
    ],
)
def test_config_mistakes(path, value, words, no_training):
    with pytest.raises(ValueError) as error:
        GCForest(changed(path, value)).fit_transform(X, Y)
    assert [word for word in words if word not in str(error.value)] == []


def test_a_key_like_nothing_we_know_is_warned_about_once():
    with pytest.warns(UserWarning, match="cascade.metrics") as caught:
        GCForest(changed("cascade.metrics", "gini")).fit(X, Y)
    assert len(caught) == 1


@pytest.mark.parametrize("config", [CONFIG, {"cascade": CONFIG["cascade"]}])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((np.where(X > 0.99, np.inf, X), Y), "infinity"),
        ((X[:0], Y[:0]), "empty"),
        ((X[:, 0, 0, 0], Y), "a row for each sample"),
        ((np.full(X.shape, "a"), Y), "numbers"),
        (([[1, 2], [3]], Y[:2]), "rectangular"),
        ((X, Y * 0), "one class"),
        ((X, Y[1:]), "11 labels"),
        ((X, np.eye(2)[Y]), "one label for each"),
        ((X, np.where(Y, 1, np.nan)), "missing"),
        ((X, np.array(["a", None] * 6)), "missing"),
        ((X, Y, X[..., 1:], Y), "X_test has shape"),
        ((X, Y, X, Y[1:]), "y_test has 11"),
    ],
)
def test_bad_data(config, data, message, no_training):
    with pytest.raises(ValueError, match=message):
        GCForest(config).fit_transform(*data)


def test_a_net_says_which_layout_it_needs(no_training):
    with pytest.raises(ValueError, match=re.escape("(n, channels, length, 1)")):
        GCForest(CONFIG).fit_transform(X[:, 0], Y)


def test_missing_values_are_refused_only_by_members_that_cannot_take_them():
    holes = np.where(X > 0.9, np.nan, X)
    assert np.isfinite(GCForest(CONFIG).fit(holes, Y).predict_proba(holes)).all()
    logistic = changed("cascade.estimators.0", {"type": "LogisticRegression", "n_folds": 2})
    with pytest.raises(ValueError, match="missing values.*LogisticRegression"):
        GCForest({"cascade": logistic["cascade"]}).fit(holes, Y)


def test_data_frame_columns_are_matched_by_name():
    table = pd.DataFrame(X[:, 0, 0], columns=list("abcd"))
    model = GCForest({"cascade": CONFIG["cascade"]}).fit(table, Y)
    np.testing.assert_array_equal(model.predict_proba(table[list("dcba")]), model.predict_proba(table))
    with pytest.raises(ValueError, match="lacks.*'a'"):
        model.predict(table.rename(columns={"a": "z"}))
