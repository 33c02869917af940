import json
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sample_models import cascade, entry, samples
from sklearn import ensemble, neighbors, svm
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor

import gcforest
from gcforest.estimators.sklearn_estimators import SKlearnBaseClassifier

X, y = samples(45, 4)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def with_entry(kind, **arguments):
    return gcforest.GCForest({"cascade": cascade(entry(kind, **arguments), max_layers=1)}, "sklearn").fit(
        X, y
    )


def with_member(member):
    return gcforest.DeepForestClassifier(members=[member], max_layers=1, random_state=0).fit(X, y)


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        ("LogisticRegression", {}),
        ("LogisticRegression", {"solver": "lbfgs", "multi_class": "multinomial"}),
        ("SGDClassifier", {}),
        ("SVC", {"probability": True}),
        ("WideRidgeClassifier", {}),
        ("XGBClassifier", {"n_estimators": 3}),
        ("XGBClassifier", {"n_estimators": 3, "booster": "gblinear"}),
        ("XGBClassifier", {"n_estimators": 3, "booster": "dart"}),
        ("XGBClassifier", {"n_estimators": 3, "gamma": 2, "max_depth": 6, "min_child_weight": 0}),
        ("LGBMClassifier", {"n_estimators": 3, "min_child_samples": 3}),
        ("LGBMClassifier", {"n_estimators": 3}),
        ("KNeighborsClassifier", {}),
        ("GradientBoostingClassifier", {"n_estimators": 2}),
        ("HistGradientBoostingClassifier", {"max_iter": 2, "min_samples_leaf": 3}),
        ("AdaBoostClassifier", {"n_estimators": 2}),
        ("BaggingClassifier", {"n_estimators": 2}),
        ("MLPClassifier", {"max_iter": 3, "hidden_layer_sizes": [4]}),
        ("GaussianNB", {}),
    ],
)
def test_a_member_comes_back_the_same(kind, arguments, reloaded):
    if kind == "LGBMClassifier":
        pytest.importorskip("lightgbm")
    model = with_entry(kind, **arguments)
    assert_array_equal(reloaded(model).predict_proba(X), model.predict_proba(X))


def test_xgboost_keeps_its_own_format_in_a_pipeline(reloaded, nodes):
    model = with_member(make_pipeline(StandardScaler(), XGBClassifier(n_estimators=2)))
    assert_array_equal(reloaded(model).predict_proba(X), model.predict_proba(X))
    assert any(node["entry"] for node in nodes(type="booster")[1])


@pytest.mark.parametrize(
    ("member", "n_targets"),
    [
        (XGBRegressor(n_estimators=2), 2),
        (XGBRegressor(n_estimators=2, multi_strategy="multi_output_tree"), 2),
        (svm.SVR(), 1),
        (neighbors.KNeighborsRegressor(), 2),
        (ensemble.GradientBoostingRegressor(n_estimators=2), 1),
    ],
)
def test_a_regressor_comes_back_the_same(member, n_targets, reloaded):
    model = gcforest.DeepForestRegressor(members=[member], max_layers=1).fit(X, X[:, :n_targets] ** 2)
    assert_array_equal(reloaded(model).predict(X), model.predict(X))


class Prior(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.shares_ = np.bincount(y) / len(y)
        return self

    def predict_proba(self, X):
        return np.tile(self.shares_, (len(X), 1))


class Wrapper(SKlearnBaseClassifier):
    def __init__(self, name, kwargs):
        super().__init__(name, DecisionTreeClassifier, kwargs)


class Door(gcforest.GCForest):
    def __init__(self, config):
        super().__init__(config)
        self.unit = "metres"


@pytest.mark.parametrize("own", [Prior, Wrapper, Door])
def test_a_users_class_loads_only_if_trusted(own, path, monkeypatch):
    monkeypatch.setattr("gcforest.estimators.member_types._registered", {})
    gcforest.register_estimator("Own", own if own is not Door else DecisionTreeClassifier)
    model = (Door if own is Door else gcforest.GCForest)({"cascade": cascade(entry("Own"))}).fit(X, y)
    gcforest.save(model, path)
    name = f"{own.__module__}.{own.__name__}"
    with pytest.raises(ValueError, match=re.escape(f"trusted=['{name}']")):
        gcforest.load(path)
    monkeypatch.undo()
    loaded = gcforest.load(path, trusted=[own])
    assert type(loaded) is type(model) and vars(loaded).keys() == vars(model).keys()
    assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_trusted_cannot_be_a_blanket(path):
    with pytest.raises(ValueError, match="trusted must list"):
        gcforest.load(path, trusted=True)


def test_a_member_with_a_lambda_is_refused_when_saved(path):
    model = with_member(make_pipeline(FunctionTransformer(lambda X: X), DecisionTreeClassifier()))
    with pytest.raises(ValueError, match="FunctionTransformer cannot be saved"):
        gcforest.save(model, path)
    assert not list(path.parent.iterdir())


def set_first(array, value):
    array.flat[0] = value


@pytest.mark.parametrize(
    ("kind", "spoil", "words"),
    [
        ("DecisionTreeClassifier", lambda m: set_first(m.tree_.children_left, 10**6), "a child"),
        ("DecisionTreeClassifier", lambda m: set_first(m.tree_.children_right, 0), "a child"),
        ("RandomForestClassifier", lambda m: set_first(m[1].tree_.feature, 4), "a feature"),
        ("GradientBoostingClassifier", lambda m: set_first(m[0][1].tree_.feature, -3), "a feature"),
        (
            "HistGradientBoostingClassifier",
            lambda m: set_first(m._predictors[0][0].nodes["left"], 99),
            "a child",
        ),
        ("SVC", lambda m: set_first(m._n_support, 10**6), "miscounted"),
    ],
)
def test_the_indices_of_scikit_learn_are_checked(kind, spoil, words, reloaded):
    few = {"Gradie": {"n_estimators": 1}, "HistGr": {"max_iter": 1, "min_samples_leaf": 3}}.get(kind[:6], {})
    model = with_entry(kind, **few)
    spoil(model.ca.members()[0].models[0].wrapper.est)
    with pytest.raises(ValueError, match=words):
        reloaded(model)


@pytest.mark.parametrize("key", ["left_children", "right_children", "split_indices", "parents"])
def test_the_indices_of_xgboost_are_checked(key, path, entries, nodes, rewrite):
    gcforest.save(with_entry("XGBClassifier", n_estimators=1), path)
    name = f"data/{nodes(type='booster')[1][0]['entry']}"
    booster = json.loads(entries()[name])
    booster["learner"]["gradient_booster"]["model"]["trees"][0][key][key == "parents"] = 1000
    rewrite(name, booster)
    with pytest.raises(ValueError, match="out of range"):
        gcforest.load(path)


@pytest.mark.parametrize("key", [b"left_child", b"right_child", b"split_feature"])
def test_the_indices_of_lightgbm_are_checked(key, path, entries, nodes, rewrite):
    pytest.importorskip("lightgbm")
    gcforest.save(with_entry("LGBMClassifier", n_estimators=1, min_child_samples=3), path)
    name = f"data/{nodes(type='booster')[1][0]['entry']}"
    rewrite(name, re.sub(key + rb"=-?\d+", key + b"=1000", entries()[name], count=1))
    with pytest.raises(ValueError, match="out of range"):
        gcforest.load(path)
