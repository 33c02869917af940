import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_score,
    cross_validate,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from gcforest import DeepForestClassifier, DeepForestRegressor
from gcforest.estimators.native_forest import NativeForest

IRIS = datasets.load_iris(return_X_y=True)


def classifier(**params):
    return DeepForestClassifier(**{"random_state": 0, "n_jobs": 1, **params})


def regressor(**params):
    return DeepForestRegressor(**{"random_state": 0, "n_jobs": 1, **params})


def members_of(model, level=0):
    return {member.name: member for member in model.cascade_.levels[level].members}


@pytest.fixture(scope="module")
def digits():
    return train_test_split(*datasets.load_digits(return_X_y=True), random_state=0)


def fails_for_forests_too(estimator):
    reason = "a bootstrap draws a weighted row and a repeated row differently"
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}


@parametrize_with_checks(
    [DeepForestClassifier(), DeepForestRegressor()], expected_failed_checks=fails_for_forests_too
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_shifted_labels_come_back(digits):
    X, X_test, y, y_test = digits
    plain, shifted = (classifier(n_estimators=30).fit(X, y + shift).predict(X_test) for shift in (0, 100))
    np.testing.assert_array_equal(shifted, plain + 100)
    assert np.mean(plain == y_test) > 0.96


def test_cross_val_score_takes_it_as_it_is():
    X, y = datasets.make_classification(100, 8, class_sep=2, random_state=0)
    scores = cross_val_score(classifier(), X, y, cv=3)
    assert scores.shape == (3,) and scores.min() > 0.8


@pytest.mark.parametrize("n_rows", [10, 600])
@pytest.mark.parametrize("value", [0, 7.5])
def test_a_constant_target_is_predicted(n_rows, value):
    X = np.random.default_rng(0).random((n_rows, 5))
    model = regressor().fit(X, np.full(n_rows, value, np.float32))
    np.testing.assert_array_equal(model.predict(X), value)
    assert not model.feature_importances_.any()


@pytest.mark.parametrize("y", [list("aaaaa"), list("aabbc"), list("abcde"), [True, False, True, True, False]])
@pytest.mark.parametrize("members", [None, [KNeighborsClassifier(1)]])
def test_five_rows(y, members):
    X = np.arange(10.0).reshape(5, 2)
    model = classifier(members=members).fit(X, y)
    assert model.predict(X).tolist() == y
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)


def test_a_class_with_one_row_keeps_its_column():
    X, y = IRIS[0], np.where(np.arange(150) == 7, -1, IRIS[1])
    model = classifier().fit(X, y)
    assert model.classes_.tolist() == [-1, 0, 1, 2] and model.predict_proba(X).shape == (150, 4)
    assert model.score(X, y) > 0.95


def test_search_and_scorers_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), classifier(n_estimators=10))
    search = GridSearchCV(pipeline, {"deepforestclassifier__max_layers": [1, 2]}, cv=2).fit(*IRIS)
    scores = cross_validate(search.best_estimator_, *IRIS, cv=2, scoring=["roc_auc_ovr", "neg_log_loss"])
    assert scores["test_roc_auc_ovr"].min() > 0.95 and scores["test_neg_log_loss"].min() > -0.5


def test_results_depend_on_the_seed_alone():
    X, y = datasets.make_friedman1(700, random_state=0)
    model = regressor().fit(X, y)
    expected = model.predict(X)
    np.testing.assert_array_equal(regressor(n_jobs=2).fit(X, y).predict(X), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), expected)
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_allclose(np.concatenate(list(pool.map(model.predict, X[:20, None]))), expected[:20])
    assert (regressor(random_state=1).fit(X, y).predict(X) != expected).any()
    assert "boosting" in members_of(model)


def test_a_failed_refit_leaves_no_model():
    model = classifier().fit(*IRIS)
    with pytest.raises(ValueError, match="149 labels"):
        model.fit(IRIS[0], IRIS[1][1:])
    with pytest.raises(NotFittedError):
        model.predict(IRIS[0])


def test_depth_grows_where_it_pays():
    X, X_test, y, y_test = train_test_split(*datasets.make_friedman1(1200, random_state=0), random_state=0)
    forests = [RandomForestRegressor(50, max_features=0.3)]
    deep, flat = (regressor(max_layers=n, members=forests).fit(X, y) for n in (10, 1))
    assert flat.n_layers_ == len(flat.history_) == 1 < deep.n_layers_ <= len(deep.history_)
    assert deep.score(X_test, y_test) > flat.score(X_test, y_test) + 0.03


def test_repeated_rows_do_not_fool_the_choice_of_depth():
    generator = np.random.default_rng(0)
    X = generator.integers(0, 4, (450, 2))
    model = classifier().fit(X, generator.random(450) < 0.2 + 0.15 * X[:, 0])
    assert model.history_[1]["accuracy"] > 0.85  # the second level reads the labels back
    assert model.n_layers_ == 1


def test_fit_transform_is_held_out():
    generator = np.random.default_rng(0)
    X, y = generator.random((300, 5)), generator.integers(0, 2, 300)
    model = classifier(members=[("forest", RandomForestClassifier())], max_layers=1).set_output(
        transform="pandas"
    )
    held_out, seen = model.fit_transform(X, y), model.transform(X)
    assert list(held_out) == ["forest_0", "forest_1"]
    assert np.mean((held_out["forest_1"] > 0.5) == y) < 0.6 < 0.95 < np.mean((seen["forest_1"] > 0.5) == y)


def test_groups_are_held_out_together():
    generator = np.random.default_rng(0)
    subjects = np.repeat(np.arange(60), 5)
    X = generator.normal(size=(60, 6))[subjects] + generator.normal(0, 0.01, (300, 6))
    y = generator.integers(0, 2, 60)[subjects]
    assert classifier().fit(X, y).history_[0]["accuracy"] > 0.95
    assert classifier().fit(X, y, groups=subjects.astype(str)).history_[0]["accuracy"] < 0.7


@pytest.mark.parametrize(
    "cv", [3, StratifiedKFold(2), list(KFold(3, shuffle=True, random_state=0).split(IRIS[0]))]
)
def test_cv(cv):
    assert classifier(cv=cv, n_estimators=20).fit(*IRIS).history_[0]["accuracy"] > 0.9


def test_the_folds_of_cv_are_used():
    # Iris is sorted by class, so each of these folds holds a class that the others lack.
    assert classifier(cv=KFold(3)).fit(*IRIS).history_[0]["accuracy"] == 0


def test_scoring_is_what_the_history_records():
    history = classifier(scoring="accuracy").fit(*IRIS).history_
    assert all(record["score"] == pytest.approx(record["accuracy"]) for record in history)


def test_class_weight_finds_more_of_the_rare_class():
    X, y = datasets.make_classification(800, 10, weights=[0.93], class_sep=0.7, random_state=0)
    labels, rare = np.array(["usual", "rare"])[y], X[400:][y[400:] == 1]
    recalls = [
        np.mean(classifier(class_weight=weight).fit(X[:400], labels[:400]).predict(rare) == "rare")
        for weight in (None, "balanced", {"rare": 15})
    ]
    assert recalls[0] + 0.25 < min(recalls[1:])


def test_rows_without_weight_teach_nothing():
    X = np.random.default_rng(0).random((300, 2))
    wrong = np.arange(300) % 2 == 0
    model = regressor().fit(X, np.where(wrong, 100, X[:, 0]), sample_weight=~wrong)
    np.testing.assert_allclose(model.predict(X), X[:, 0], atol=0.05)


def test_several_targets():
    X, Y = datasets.make_regression(300, 5, n_targets=3, random_state=0)
    model = regressor().fit(X[:200], pd.DataFrame(Y[:200]))
    assert model.predict(X[200:]).shape == (100, 3) and model.score(X[200:], Y[200:]) > 0.95


@pytest.mark.parametrize(("scale", "offset"), [(1e-25, 0), (1e25, 0), (1e100, 0), (1, 1e10)])
def test_the_unit_of_the_target_does_not_matter(scale, offset):
    X, y = datasets.make_friedman1(800, 5, random_state=0)
    predicted = regressor(n_estimators=20).fit(X[:600], y[:600] * scale + offset).predict(X[600:])
    assert np.mean(np.square((predicted - offset) / scale - y[600:])) < 0.2 * y.var()


def test_custom_members():
    members = [RandomForestClassifier(20), make_pipeline(StandardScaler(), LogisticRegression())]
    model = classifier(members=[*members, ("near", KNeighborsClassifier())]).fit(*IRIS)
    assert model.transform(IRIS[0]).shape == (150, 9) and model.score(*IRIS) > 0.95
    assert isinstance(members_of(model)["randomforestclassifier0"].models[0], NativeForest)
    assert not hasattr(members[1][-1], "coef_")


def test_the_sklearn_engine_grows_scikit_learns_forests():
    X, y = datasets.make_blobs(25, random_state=0)
    model = classifier(engine="sklearn", n_estimators=10, max_layers=1).fit(X, y)
    (forest, *_) = members_of(model).values()
    assert len(forest.models[0].wrapper.est.estimators_) == 10 and model.score(X, y) > 0.9


def test_screening_spares_later_levels_the_easy_rows():
    data = datasets.make_classification(
        3000, 12, n_informative=8, n_classes=3, flip_y=0, class_sep=1.5, random_state=0
    )
    X, X_test, y, y_test = train_test_split(*data, random_state=0)
    forests = [RandomForestClassifier(60)]
    model, first = (classifier(max_layers=n, members=forests).fit(X, y) for n in (2, 1))
    first = first.predict_proba(X_test)
    proba, left = model.predict_proba(X_test), first.max(axis=1) > model.cascade_.levels[0].exit_confidence
    assert model.n_layers_ > 1 and left.mean() > 0.1 and model.score(X_test, y_test) > 0.85
    np.testing.assert_array_equal(proba[left], first[left])
    assert (proba[~left] != first[~left]).any()
    assert classifier(screening=False, max_layers=1).fit(X, y).cascade_.levels[0].exit_confidence is None
    for rows in (left, ~left):
        np.testing.assert_allclose(model.predict_proba(X_test[rows]), proba[rows], atol=1e-6)


@pytest.mark.parametrize("make", [classifier, regressor])
def test_a_large_sparse_table(make):
    X = sparse.random_array((1500, 3000), density=0.003, format="lil", random_state=0)
    y = np.arange(1500) % 2
    X[np.flatnonzero(y), 1234] = 0.5
    X = X.tocsr()
    model = make(n_estimators=4, max_layers=1).fit(X[:1400], y[:1400])
    assert model.layout_.sparse_columns is not None and model.feature_importances_.argmax() == 1234
    assert model.score(X[1400:], y[1400:]) > 0.9
    np.testing.assert_array_equal(model.predict(X[1400:].toarray()), model.predict(X[1400:].tocsc()))


def test_silent_unless_verbose(capsys):
    classifier().fit(*IRIS)
    assert capsys.readouterr() == ("", "")
    classifier(verbose=1).fit(*IRIS)
    assert capsys.readouterr().err.startswith("level 1: held-out score")


@pytest.mark.parametrize(
    ("params", "fit_args", "message"),
    [
        ({"max_layers": 0}, {}, "max_layers"),
        ({"n_jobs": 0}, {}, "n_jobs"),
        ({"scoring": "acuracy"}, {}, "accuracy"),
        ({"class_weight": {5: 2}}, {}, "not among the labels"),
        ({"members": []}, {}, "members is empty"),
        ({"members": [Ridge()]}, {}, "scikit-learn classifier"),
        ({"members": [KNeighborsClassifier()], "class_weight": "balanced"}, {}, "takes no sample_weight"),
        ({"cv": ShuffleSplit(random_state=0)}, {}, "exactly once"),
        ({"cv": StratifiedKFold()}, {"groups": np.arange(150) % 7}, "splits a group"),
        ({}, {"groups": [1, 2]}, "each of the 150 samples"),
        ({}, {"sample_weight": np.full(150, -1)}, "Negative"),
        ({}, {"y": np.linspace(0, 1, 150)}, "DeepForestRegressor"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_mistakes_are_named(params, fit_args, message):
    with pytest.raises(ValueError, match=message):
        classifier(**params).fit(**{"X": IRIS[0], "y": IRIS[1], **fit_args})
