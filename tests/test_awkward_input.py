"""Input as users bring it, through each front door."""

import pickle

import numpy as np
import pandas as pd
import pytest

from gcforest import (
    DeepForestClassifier,
    DeepForestRegressor,
    GCForest,
    MultiGrainedScanner,
    WCDForestClassifier,
    gcForest,
)

X = np.random.default_rng(0).normal(size=(60, 12))
Y = np.arange(60) % 3
X[:, 0] += 10 * Y
QUICK = {"n_estimators": 10, "random_state": 0, "n_jobs": 1}
FOREST = {"type": "RandomForestClassifier", "n_folds": 3, "n_estimators": 10}
CASCADE = {"n_classes": 3, "max_layers": 1, "early_stopping_rounds": 1, "estimators": [FOREST]}
DOORS = {
    "table": lambda: DeepForestClassifier(**QUICK),
    "series": lambda: DeepForestClassifier(scan="series", **QUICK),
    "weighted": lambda: WCDForestClassifier(windows=[], max_layers=1, **QUICK),
    "config": lambda: GCForest({"cascade": CASCADE | {"random_state": 0}}),
    "flat": lambda: gcForest(n_mgsRFtree=10, n_cascadeRFtree=10, random_state=0),
}


@pytest.fixture(params=DOORS)
def model(request):
    return DOORS[request.param]()


@pytest.mark.parametrize("labels", [Y + 0.5, Y.astype(object), np.asarray(pd.cut(Y, 3))])
def test_labels_that_can_be_fitted_can_be_scored(model, labels):
    right = model.fit(X, labels).predict(X) == labels
    assert model.score(X, labels) == right.mean() > 0.9
    wrong_but_first = np.r_[model.predict(X[:1]), np.roll(labels, 1)[1:]]
    assert model.score(X, wrong_but_first, sample_weight=np.arange(60) == 0) == 1


def test_a_score_refuses_labels_of_another_length_or_kind(model):
    model.fit(X, Y)
    with pytest.raises(ValueError, match="1 labels, but there are 60 samples"):
        model.score(X, Y[:1])
    with pytest.raises(ValueError, match="such as '0', but the model was trained on"):
        model.score(X, Y.astype(str))


@pytest.mark.parametrize(("first", "message"), [(np.nan, "missing .* in row 0"), (7, "mixes labels")])
def test_a_list_of_labels_is_not_turned_into_text(model, first, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, [first, *["ab"[i % 2] for i in range(59)]])


def test_masked_values_are_missing(model):
    gaps = np.random.default_rng(1).random(X.shape) < 0.2
    masked, with_nan = np.ma.array(np.where(gaps, -9999, X), mask=gaps), np.where(gaps, np.nan, X)
    expected = model.fit(with_nan, Y).predict_proba(with_nan)
    np.testing.assert_array_equal(model.fit(masked, Y).predict_proba(masked), expected)


@pytest.mark.parametrize("door", [DeepForestClassifier, DeepForestRegressor])
def test_a_masked_target_is_refused(door):
    with pytest.raises(ValueError, match="NaN|missing"):
        door(**QUICK).fit(X, np.ma.masked_equal(Y, 2))


def test_column_names_of_which_only_some_are_text():
    table = pd.DataFrame(X).rename(columns={0: "age"})
    model = DOORS["table"]().fit(table, Y)
    assert model.feature_names_in_[:2].tolist() == ["age", "1"]
    np.testing.assert_array_equal(model.predict_proba(table.iloc[:, ::-1]), model.predict_proba(table))


@pytest.mark.parametrize(("scale", "limit"), [(1e100, r"at most 1e\+30"), (1e-300, "at least 1e-30")])
def test_scanning_refuses_what_float32_cannot_hold(scale, limit):
    with pytest.raises(ValueError, match=f"{limit}; rescale X"):
        DOORS["series"]().fit(X * scale, Y)
    with pytest.raises(ValueError, match=f"{limit}; rescale y"):
        DeepForestRegressor(scan="series", **QUICK).fit(X, Y * scale)


def test_new_series_may_be_faint_but_not_huge():
    model = DOORS["series"]().fit(X, Y)
    np.testing.assert_allclose(model.predict_proba(X[:2] * 1e-300), model.predict_proba(X[:2] * 0))
    with pytest.raises(ValueError, match="rescale X"):
        model.predict(X * 1e300)


def test_a_target_whose_square_overflows_is_refused():
    with pytest.raises(ValueError, match="rescale y"):
        DeepForestRegressor(**QUICK).fit(X, Y * 1e200)


def test_the_unit_of_weights_does_not_matter():
    small, large = (DOORS["table"]().fit(X, Y, (1 + Y) * unit).predict_proba(X) for unit in (1, 2.0**1020))
    np.testing.assert_array_equal(small, large)


@pytest.mark.parametrize("engine", ["native", "sklearn"])
def test_weight_in_only_one_group_is_refused(engine):
    groups = np.arange(60) % 2
    with pytest.raises(ValueError, match="positive weight lie in one fold or group"):
        DeepForestClassifier(engine=engine, **QUICK).fit(X, Y, sample_weight=groups, groups=groups)


def test_class_weight_may_name_a_class_that_a_split_lacks():
    with_spare, exact = (
        DeepForestClassifier(class_weight={0: 1, 1: 5, 2: 1} | spare, **QUICK).fit(X, Y).predict_proba(X)
        for spare in ({3: 9}, {})
    )
    np.testing.assert_array_equal(with_spare, exact)


def test_small_classes_are_spread_over_the_folds():
    labels = np.arange(15) % 5
    table = np.eye(5)[labels]
    assert WCDForestClassifier(windows=[], **QUICK).fit(table, labels).history_[0]["accuracy"] == 1
    assert DeepForestClassifier(cv=5, **QUICK).fit(table, labels).history_[0]["accuracy"] == 1


def test_a_scanner_takes_labels_that_are_objects():
    assert MultiGrainedScanner(**QUICK).fit(X, Y.astype(object)).classes_.tolist() == [0, 1, 2]


def test_a_pickled_ridge_keeps_nothing_row_by_row():
    model = pickle.loads(pickle.dumps(DOORS["series"]().fit(X, Y)))
    (ridge,) = (member for member in model.cascade_.levels[0].members if member.name == "ridge")
    assert ridge.models[0].leave_one_out.size == 0
