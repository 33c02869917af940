"""What projects put in their configs."""

import sys
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import gcforest
from gcforest.estimators import KFoldWrapper, get_estimator, member_types
from gcforest.estimators.sklearn_estimators import SKlearnBaseClassifier
from gcforest.gcforest import GCForest

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error:(?s).*are not used")

XGB = {"type": "XGBClassifier", "n_estimators": 4}
LOGISTIC = {"type": "LogisticRegression"}
OLD_ENTRIES = {
    "xgboost's old names": XGB | {"nthread": -1, "silent": True, "seed": 3, "missing": None},
    "xgboost's old defaults": XGB | {"scale_pos_weight": 1, "nthread": None, "use_label_encoder": False},
    "a marker for missing values": XGB | {"missing": -999},
    "softprob": XGB | {"objective": "multi:softprob"},
    "softprob with num_class": XGB | {"objective": "multi:softprob", "num_class": 2},
    "a linear booster": XGB | {"booster": "gblinear"},
    "what exact trees no longer do": XGB | {"colsample_bynode": 0.5, "max_depth": 0},
    "booleans as text": {"type": "ExtraTreesClassifier", "bootstrap": "True", "warm_start": "False"},
    "booleans as numbers": {"bootstrap": 0, "oob_score": 0},
    "counts as floats": LOGISTIC | {"max_iter": 1e3},
    "a forest's old defaults": {"max_features": "auto", "min_impurity_split": None, "n_estimators": "warn"},
    "old logistic defaults": LOGISTIC
    | {"solver": "warn", "multi_class": "warn", "penalty": "l2", "n_jobs": -1},
    "lasso": LOGISTIC | {"penalty": "l1"},
    "multinomial": LOGISTIC | {"solver": "lbfgs", "multi_class": "multinomial", "class_weight": "balanced"},
    "old SGD names": {"type": "SGDClassifier", "loss": "log", "n_iter": 20, "penalty": "none"},
    "boosting": {
        "type": "GradientBoostingClassifier",
        "n_estimators": 3,
        "loss": "deviance",
        "presort": "auto",
    },
    "a seed of its own": {"type": "DecisionTreeClassifier", "random_state": 7},
    "SVC": {"type": "SVC", "probability": True},
    "SVC without probabilities": {"type": "SVC"},
    "MLP": {"type": "MLPClassifier", "hidden_layer_sizes": [8, 4], "solver": "lbfgs"},
    "a classifier that takes no seed": {"type": "GaussianNB"},
}


def assert_learns(config, X, y):
    model = GCForest(config)
    model.fit_transform(X[:-18], y[:-18])
    assert np.mean(model.predict(X[-18:]) == y[-18:]) > 0.8
    assert_allclose(model.predict_proba(X).sum(axis=1), 1, atol=1e-5)
    return model


@pytest.mark.parametrize("name", OLD_ENTRIES)
def test_old_entries_train(name, engine, cascade, blobs):
    assert_learns(cascade(OLD_ENTRIES[name], max_layers=1), *blobs())


@pytest.mark.parametrize("name", ["xgboost's old defaults", "softprob", "lasso", "multinomial", "SVC"])
def test_old_entries_train_on_three_classes(name, cascade, blobs):
    assert_learns(cascade(OLD_ENTRIES[name], n_classes=3, max_layers=1), *blobs(90, n_classes=3))


@pytest.mark.parametrize(
    ("kind", "given", "expected"),
    [
        ("RandomForestClassifier", {}, {"n_estimators": 10}),
        ("ExtraTreesClassifier", {"max_features": "auto"}, {"n_estimators": 10, "max_features": "sqrt"}),
        ("LogisticRegression", {}, {"solver": "liblinear"}),
        ("SGDClassifier", {}, {"max_iter": 5, "tol": None}),
        ("SGDClassifier", {"tol": 0.01}, {"max_iter": 1000}),
        ("XGBClassifier", {}, {"max_depth": 3, "learning_rate": 0.1, "tree_method": "exact"}),
        ("XGBClassifier", {"nthread": 3, "seed": 5}, {"n_jobs": 3, "random_state": 5}),
    ],
)
def test_old_defaults_are_supplied(kind, given, expected):
    assert get_estimator("member", kind, given).est_args.items() >= expected.items()


def test_mixed_fold_counts(engine, cascade, blobs):
    model = assert_learns(cascade(XGB | {"n_folds": 1}, {"n_folds": 3}, LOGISTIC | {"n_folds": 6}), *blobs())
    assert [len(member.estimator1d) for member in model.ca.estimator2d[0].values()] == [1, 3, 6]


@pytest.mark.parametrize("weights", [{0: 50, 1: 1}, {"0": 50, "1": 1}])
def test_class_weights_for_float_labels(weights, engine, cascade, blobs):
    X, y = blobs(gap=0)
    config = cascade({"class_weight": weights, "min_samples_leaf": 8}, LOGISTIC | {"class_weight": weights})
    encoding = GCForest(config).fit_transform(X, y.astype(float))
    assert (encoding.mean(axis=0)[::2] > 0.8).all()


@pytest.mark.parametrize("rarest", [1, 2, 4])
def test_svc_probabilities_with_a_rare_class(rarest, cascade, blobs):
    X, y = blobs()
    X[:rarest], y[:rarest] = 9, 2
    assert_learns(cascade(OLD_ENTRIES["SVC"], n_classes=3, max_layers=1), X, y)


def test_lightgbm(engine, cascade, blobs, capfd):
    pytest.importorskip("lightgbm")
    entry = {
        "type": "LGBMClassifier",
        "n_estimators": 4,
        "objective": "multiclass",
        "silent": True,
        "nthread": -1,
    }
    assert_learns(cascade(entry), *blobs(140))
    assert "LightGBM" not in capfd.readouterr().out


def test_lightgbm_is_named_when_it_is_missing(cascade, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(ValueError, match=r"estimators\[0\].*pip install lightgbm"):
        GCForest(cascade({"type": "LGBMClassifier"}))


class Neighbours(SKlearnBaseClassifier):
    def __init__(self, name, kwargs):
        super().__init__(name, KNeighborsClassifier, kwargs)


@pytest.mark.parametrize(("own", "inside"), [(Neighbours, KNeighborsClassifier), (GaussianNB, GaussianNB)])
def test_a_registered_class(own, inside, engine, cascade, blobs, monkeypatch):
    monkeypatch.setattr(member_types, "_registered", {})
    gcforest.register_estimator("Own", own)
    model = assert_learns(cascade({"type": "Own"}), *blobs())
    assert isinstance(model.ca.estimator2d[0][0].estimator1d[0].est, inside)


def test_a_subclass_in_a_kfold_wrapper(blobs, tmp_path):
    X, y = blobs()
    wrapper = KFoldWrapper("near", 3, Neighbours, {"n_neighbors": 3}, random_state=0)
    train, test = wrapper.fit_transform(X, y, y, cache_dir=tmp_path, test_sets=[("test", X[:9], y[:9])])
    assert_array_equal(train.argmax(axis=1), y)
    assert_array_equal(test, wrapper.predict_proba(X[:9]))
    assert [fold.name for fold in wrapper.estimator1d] == ["near/0", "near/1", "near/2"]


@pytest.mark.parametrize(
    ("scoring", "metric"),
    [("roc_auc", lambda y, p: roc_auc_score(y, p[:, 1])), ("f1", lambda y, p: f1_score(y, p.argmax(axis=1)))],
)
def test_scoring_chooses_the_level(scoring, metric, cascade, blobs):
    X, y = blobs(120, gap=0.4)
    model = GCForest(cascade(scoring=scoring, early_stopping_rounds=0, max_layers=4))
    encoding = model.fit_transform(X, y)
    scores = [record["score"] for record in model.ca.cascade.history]
    assert model.ca.opt_layer_num == np.argmax(scores) + 1
    assert max(scores) == pytest.approx(metric(y, encoding), abs=1e-3)


def test_a_forks_keys_and_dataset_do_not_stop_training(cascade, blobs):
    config = cascade(metrics="gini") | {"dataset": {"train": {"type": "our_own"}}}
    with pytest.warns(UserWarning, match="cascade.metrics"):
        assert_learns(config, *blobs())


def test_grains_of_a_sequence_taken_in_turn(engine, cascade, blobs):
    config = cascade({"type": "ExtraTreesClassifier", "max_features": 1}, look_indexs_cycle=[[0], [1]])
    scan = {"type": "FGWinLayer", "bottoms": ["X", "y"], "n_classes": 2, "win_x": 1}
    scan["estimators"] = config["cascade"]["estimators"]
    pool = {"type": "FGPoolLayer", "name": "pool", "win_x": 2, "win_y": 2}  # wider than the maps
    layers = [scan | {"name": f"scan{size}", "tops": [f"scan/{size}"], "win_y": size} for size in (10, 4)]
    layers.append(pool | {"bottoms": ["scan/10", "scan/4"], "tops": ["long", "short"]})
    X, y = blobs(shape=(1, 10, 1))
    model = assert_learns(config | {"net": {"layers": layers, "outputs": ["long", "short"]}}, X, y)
    assert [output.shape for output in model.fg.transform(X)] == [(60, 2, 1, 1), (60, 2, 4, 1)]


def test_logistic_deprecations_are_hidden_before_any_thread_starts(cascade):
    GCForest(cascade(LOGISTIC))
    with warnings.catch_warnings(record=True) as shown:
        warnings.warn("The solver 'liblinear' was deprecated", FutureWarning, stacklevel=1)
    assert not shown
