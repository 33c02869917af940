"""What scripts do with GCForest."""

import pickle
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, cross_val_score

from gcforest.gcforest import GCForest
from gcforest.utils.win_utils import get_windows

ROOT = Path(__file__).parents[2]


def test_pickle_and_joblib(engine, cascade, blobs, tmp_path):
    X, y = blobs(gap=0.5)
    model = GCForest(
        cascade({}, {"type": "XGBClassifier", "n_estimators": 2}, {"type": "LogisticRegression"})
    )
    model.set_keep_data_in_mem(False)
    model.fit_transform(X, y)
    joblib.dump(model, tmp_path / "model.pkl", compress=1)
    for loaded in (pickle.loads(pickle.dumps(model, protocol=2)), joblib.load(tmp_path / "model.pkl")):
        assert_array_equal(loaded.transform(X), model.transform(X))


def test_a_memory_mapped_model_predicts(cascade, blobs, tmp_path):
    X, y = blobs(gap=0.5)
    model = GCForest(cascade()).fit(X, y)
    joblib.dump(model, tmp_path / "model.pkl")
    assert_array_equal(joblib.load(tmp_path / "model.pkl", mmap_mode="r").transform(X), model.transform(X))


def test_one_object_refitted_in_a_loop(engine, cascade, blobs):
    reused = GCForest(cascade())
    for seed, with_test_set in enumerate([False, True, False]):
        X, y = blobs(shape=(4 + seed,), gap=0.5, seed=seed)
        data = (X[:40], y[:40], X[40:], y[40:]) if with_test_set else (X, y)
        np.testing.assert_equal(reused.fit_transform(*data), GCForest(cascade()).fit_transform(*data))


class Bare(GCForest, BaseEstimator):
    pass


class WithOwnMethods(GCForest, BaseEstimator):
    def __init__(self, config):
        super().__init__(config)

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.fit_transform(X, y)

    def score(self, X, y):
        return np.mean(self.predict(X) == y)


class WithMixin(GCForest, ClassifierMixin, BaseEstimator):
    pass


@pytest.mark.parametrize(
    ("mine", "scoring"), [(Bare, "accuracy"), (WithOwnMethods, None), (WithMixin, "roc_auc")]
)
def test_a_subclass_in_cross_val_score(mine, scoring, engine, cascade, blobs):
    scores = cross_val_score(mine(cascade()), *blobs(), cv=3, scoring=scoring, error_score="raise")
    assert len(scores) == 3
    assert scores.min() > 0.85


def test_a_subclass_in_a_grid_search(cascade, blobs):
    configs = [cascade({"type": "DummyClassifier"}), cascade()]
    search = GridSearchCV(WithOwnMethods(configs[0]), {"config": configs}, cv=2).fit(*blobs())
    assert search.best_index_ == 1


@pytest.mark.parametrize("labels", [[0.0, 1.0], [0, -1], ["ham", "spam"], [False, True]])
@pytest.mark.parametrize("form", [np.array, list, pd.Series, pd.DataFrame, lambda y: y[:, None]])
def test_labels(labels, form, cascade, blobs):
    X, y = blobs(gap=20)
    y = np.array(labels)[y]
    model = GCForest(cascade())
    model.fit_transform(X, form(y), X, form(y))
    assert model.predict(X).tolist() == y.tolist()


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.reshape(-1, 2, 3),
        lambda X: X.reshape(-1, 1, 3, 2),
        lambda X: X.tolist(),
        lambda X: pd.DataFrame(X, columns=list("abcdef")),
        lambda X: [X],
        np.asfortranarray,
    ],
)
def test_forms_of_x(form, engine, cascade, blobs):
    X, y = blobs(gap=0.5)
    expected = GCForest(cascade()).fit(X, y).predict_proba(X)
    assert_array_equal(GCForest(cascade()).fit(form(X), y).predict_proba(form(X)), expected)


def test_a_list_of_arrays_means_feature_groups(engine, cascade, blobs):
    (signal, y), (noise, _) = blobs(), blobs(shape=(2, 2), gap=0, seed=1)
    model = GCForest(cascade(look_indexs_cycle=[[1], [0]], early_stopping_rounds=0))
    model.fit_transform([signal, noise], y)
    on_noise, on_signal = (record["score"] for record in model.ca.cascade.history)
    assert on_noise < 0.7 < 0.9 < on_signal


def test_a_checkouts_lib_on_the_path(in_new_process):
    code = """
import sys
sys.path.insert(0, "lib")
from GCForest import *
from gcforest.gcforest import GCForest
from gcforest.utils.config_utils import load_json
print(np, train_test_split, RandomForestClassifier, accuracy_score, gcForest)
print(sys.modules["GCForest"].__file__, sys.modules["gcforest"].__file__, sep="\\n")
"""
    files = [ROOT / line for line in in_new_process(code, cwd=ROOT).splitlines()[1:]]
    assert files == [ROOT / "lib/GCForest.py", ROOT / "lib/gcforest/__init__.py"]


def test_members_are_reached_inside_a_model(engine, cascade, blobs):
    (X, y), config = blobs(shape=(2, 4, 4), gap=0.5), cascade(max_layers=1)
    scan = {"type": "FGWinLayer", "name": "scan", "bottoms": ["X", "y"], "tops": ["maps"], "n_classes": 2}
    scan |= {"win_x": 3, "win_y": 2, "estimators": config["cascade"]["estimators"]}
    model = GCForest(config | {"net": {"layers": [scan], "outputs": ["maps"]}}).fit(X, y)
    (maps,), (scanner,) = model.fg.transform(X), model.fg.name2layer["scan"].estimator1d
    vectors = scanner.predict_proba(get_windows(X, 3, 2).reshape(60, 6, 12))
    assert_allclose(vectors, maps.reshape(60, 2, 6).swapaxes(1, 2), atol=1e-6)
    member = model.ca.estimator2d[0][0]
    assert_allclose(member.predict_proba(maps.reshape(60, -1)), model.transform(X), atol=1e-6)
    assert member.estimator1d[1].est.feature_importances_.shape == (12,)
