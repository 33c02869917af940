import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest import DeepForestClassifier, DeepForestRegressor
from gcforest.tables.columns import fit_column
from gcforest.tables.targets import label_target, number_target

NAN = np.nan


def read(values, name="x"):
    return fit_column(pd.Series(values, name=name), number_target(np.arange(len(values)), len(values)), 0)


def fit(X, y):
    return DeepForestClassifier(n_estimators=30, random_state=0, n_jobs=1).fit(X, y)


@pytest.fixture(scope="module")
def orders():
    generator, n = np.random.default_rng(0), 450
    X = pd.DataFrame(
        {
            "price": np.where(generator.random(n) < 0.1, NAN, generator.random(n)),
            "colour": generator.choice(np.array(["red", "green", "blue", None]), n),
            "size": pd.Categorical(generator.choice(["S", "L"], n)),
            "paid": pd.array(generator.choice(np.array([True, False, None]), n), "boolean"),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(generator.integers(0, 900, n), "D"),
        }
    )
    y = np.where(X["colour"] == "red", "red", np.where(X["day"].dt.day_of_week >= 5, "weekend", "other"))
    return X, pd.Series(y, dtype="category"), fit(X[:300], y[:300])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.array([1, None, 3], "Int64"), [1, NAN, 3]),
        ([True, None, False], [1, NAN, 0]),
        (np.array([1.5, pd.NA, 2], object), [1.5, NAN, 2]),
        ([Decimal("1.5"), None, Decimal(2)], [1.5, NAN, 2]),
        (["1.5", None, "2"], [1.5, NAN, 2]),
        (["?", *"123456789"], [NAN, *range(1, 10)]),
        (pd.to_timedelta(["1min", None, "2s"]), [60, NAN, 2]),
    ],
)
def test_numbers_in_any_form(values, expected):
    np.testing.assert_array_equal(read(values)[1][:, 0], expected)


@pytest.mark.parametrize(
    "values",
    [
        ["1970-01-03", None],
        [datetime.date(1970, 1, 3), None],
        pd.to_datetime(["1970-01-03", None]),
        pd.to_datetime(["1970-01-03T01:00+01:00", None]),
        pd.PeriodIndex(["1970-01-03", None], freq="D"),
    ],
)
def test_dates_in_any_form(values):
    np.testing.assert_array_equal(read(values)[1], [[2, 3, 5, 0], [NAN] * 4])


@pytest.mark.parametrize(
    ("name", "values", "ignored"),
    [
        ("PassengerId", range(9), True),
        ("user_id", range(9), True),
        ("note", list("abcdefghi"), True),
        ("empty", [None] * 9, True),
        ("PASSENGERID", range(9, 0, -1), True),
        ("userid", [i for i in range(100) if i % 4], True),
        ("paid", [1, 2, 4, 5, 7, 8], False),
        ("paid", range(0, 500, 5), False),
        ("shop_id", [1, 2, 3] * 3, False),
    ],
)
def test_which_columns_are_ignored(name, values, ignored):
    assert (read(values, name)[0].width == 0) == ignored


def test_an_id_among_plain_numbers_is_ignored():
    X = pd.DataFrame({"PASSENGERID": range(40), "citric acid": np.arange(40) / 7})
    assert fit(X, np.arange(40) < 20).feature_importances_.tolist() == [0, 1]


@pytest.mark.parametrize(("trained", "given"), [([True, False], [1, 0]), ([1, 0], [True, False])])
def test_a_boolean_category_is_the_same_as_a_number(trained, given):
    column, features = read(pd.Categorical(trained * 2))
    np.testing.assert_array_equal(column.encode(pd.Series(given)), features[:2])


def test_a_category_stays_itself_when_its_column_turns_to_floats():
    column, features = read(pd.Categorical([1, 2, 3] * 2))
    np.testing.assert_array_equal(column.encode(pd.Series([1, 2, 3, NAN]))[:3], features[:3])


cells = st.one_of(st.none(), st.booleans(), st.integers(-3, 3), st.text("a1 ", max_size=2), st.just(["a"]))


@given(st.lists(cells, min_size=1, max_size=40))
def test_any_cells_are_read_alike_in_a_batch_and_alone(values):
    column, features = read(values)
    together = column.encode(pd.Series(values))
    assert features.shape == together.shape == (len(values), column.width)
    np.testing.assert_array_equal(column.encode(pd.Series(values[-1:])), together[-1:])


def test_a_mixed_frame_is_learned(orders):
    X, y, model = orders
    assert model.score(X[300:], y[300:]) > 0.97
    assert model.feature_names_in_.tolist() == list(X)


def test_column_order_does_not_matter(orders):
    X, _, model = orders
    np.testing.assert_array_equal(model.predict_proba(X[X.columns[::-1]]), model.predict_proba(X))


def test_unseen_and_missing_values(orders):
    X, _, model = orders
    assert (model.predict(X.assign(colour="pink", size="XL")) != "red").all()
    assert np.isfinite(model.predict_proba(pd.DataFrame([dict.fromkeys(X)]))).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.drop(columns="size"), "size"),
        (lambda X: X.assign(price="dear"), "'price' of X must hold numbers"),
        (lambda X: X.assign(price=np.inf), "infinite"),
        (lambda X: X.assign(day="soon"), "'day' of X must hold dates"),
        (lambda X: X[:0], "empty"),
    ],
)
def test_bad_frames_are_refused(orders, change, message):
    X, _, model = orders
    with pytest.raises(ValueError, match=message):
        model.predict(change(X))


def test_ids_and_free_text_change_nothing(orders):
    X, y, model = orders
    wider = X.assign(id=range(len(X)), note=[f"a long remark, number {i}" for i in range(len(X))])
    other = fit(wider[:300], y[:300])
    np.testing.assert_array_equal(other.predict_proba(wider), model.predict_proba(X))
    assert b"remark" not in pickle.dumps(other)


def test_lists_of_mixed_rows():
    rows = [["red", 1.0], ["blue", NAN], ["red", 3.0], ["blue", 2.0]] * 5
    assert fit(rows, [0, 1] * 10).predict([["blue", 1.0], ["red", 3.0]]).tolist() == [1, 0]


def test_many_categories_are_learned():
    generator = np.random.default_rng(0)
    shops = generator.integers(0, 40, 480)
    X, y = pd.DataFrame({"shop": [f"s{shop}" for shop in shops]}), generator.normal(size=40)[shops]
    assert DeepForestRegressor(random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9


def test_a_rows_own_label_is_not_in_its_category_mean():
    y = np.random.default_rng(0).integers(0, 2, 1000)
    _, features = fit_column(pd.Series([f"pair {i // 2}" for i in range(1000)]), label_target(y, 1000), 0)
    assert abs(np.corrcoef(features[:, 1], y)[0, 1]) < 0.15
