import logging
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from gcforest import flat, gcForest
from gcforest.flat import WhileGaining

X, y = load_iris(return_X_y=True)
both_engines = pytest.mark.parametrize("engine", ["native", "sklearn"])


def small(**changes):
    settings = {"shape_1X": 4, "window": 2, "n_mgsRFtree": 8, "n_cascadeRFtree": 8, "random_state": 0}
    return gcForest(**settings | changes)


@both_engines
@pytest.mark.parametrize("labels", [["c", "a", "b"], [-1.0, 0.5, 7.0]])
def test_labels_come_back(labels, engine):
    model = small(engine=engine).fit(X, np.array(labels)[y])
    assert model.classes_.tolist() == sorted(labels)
    assert np.mean(model.predict(X) == np.array(labels)[y]) > 0.9


@both_engines
def test_every_forest_of_a_level_is_its_own(engine):
    model = small(engine=engine)
    held_out, new = model.cascade_forest(X, y), model.cascade_forest(X)
    assert [block.shape for block in held_out + new] == [(120, 3)] * 4 + [(150, 3)] * 4
    assert not any(np.array_equal(a, b) for a, b in combinations(new, 2))


@pytest.mark.parametrize("limit", [1, 2, 3])
def test_cascade_layer_is_the_limit(limit):
    assert len(small(cascade_layer=limit, tolerance=-1).fit(X, y).cascade_.history) == limit


@given(
    st.lists(st.sampled_from([0.5, 0.6, 0.7, 0.8]), min_size=6, max_size=6), st.sampled_from([0, 0.15, -0.15])
)
def test_the_stopping_rule(scores, tolerance):
    grown = 2
    while grown < 6 and scores[grown - 1] > scores[grown - 2] + tolerance:
        grown += 1
    rule = WhileGaining(tolerance, 6)
    assert [rule.done(scores[:n]) for n in range(1, grown + 1)] == [False] * (grown - 1) + [True]
    assert [rule.best(scores[:n]) for n in range(1, grown)] == list(range(grown - 1))
    assert rule.best(scores[:grown]) == grown - 1 - (scores[grown - 1] < scores[grown - 2])


@pytest.mark.parametrize(
    ("shape", "window", "n_positions"),
    [
        (4, None, 1),
        (4, [], 1),
        (None, None, 1),
        ((1, 4), (2, 3), 5),
        ([2, 2], np.array([1]), 4),
        (4, np.int64(3), 2),
    ],
)
def test_forms_of_window(shape, window, n_positions):
    model = small(shape_1X=shape, window=window).fit(X, y)
    assert model.mg_scanning(X).shape == (150, n_positions * 2 * 3)
    assert model.score(X, y) > 0.9


def test_the_steps_one_by_one_give_what_fit_gives():
    whole, steps = (small(window=[2, 3], random_state=np.random.RandomState(0)) for _ in range(2))
    scanned = [steps.window_slicing_pred_prob(X, size, [1, 4], y) for size in (2, 3)]
    steps.cascade_forest(np.hstack(scanned), y)
    assert_allclose(steps.predict_proba(X), whole.fit(X, y).predict_proba(X), atol=1e-6)
    assert_array_equal(steps.window_slicing_pred_prob(X, 3, [1, 4]), whole.mg_scanning(X)[:, 18:])


def test_predictions_do_not_depend_on_the_chunks(monkeypatch):
    model = small().fit(X, y)
    expected = model.predict_proba(X)
    monkeypatch.setattr("gcforest.estimators.chunking.VALUES_A_CHUNK", 18 * 40)
    assert_array_equal(model.predict_proba(X), expected)


@both_engines
def test_numpys_seed_decides_an_unseeded_model(engine):
    def run(seed, n_jobs):
        np.random.seed(seed)
        return small(random_state=None, n_jobs=n_jobs, engine=engine).fit(X, y).predict_proba(X)

    assert_array_equal(run(1, 1), run(1, 2))
    assert not np.array_equal(run(1, 1), run(2, 1))


@both_engines
def test_only_the_sklearn_engine_leaks_between_windows_and_it_says_so(engine, caplog):
    generator = np.random.default_rng(0)
    signals = generator.normal(size=(200, 1)) + 0.001 * generator.normal(size=(200, 12))
    labels = generator.integers(2, size=200)
    with caplog.at_level(logging.WARNING):
        scanned = small(shape_1X=12, window=4, min_samples_mgs=2, engine=engine).mg_scanning(signals, labels)
    accuracy = np.mean(scanned.reshape(200, -1, 2).mean(axis=1).argmax(axis=1) == labels)
    assert accuracy > 0.9 if engine == "sklearn" else accuracy < 0.62
    assert ("leaks labels" in caplog.text) == (engine == "sklearn")


@both_engines
def test_a_class_of_one_row_keeps_its_column(engine):
    labels = np.r_[y[:-1], 3]
    model = small(cascade_test_size=0.9, engine=engine).fit(X, labels)
    assert model.predict_proba(X).shape == (150, 4)


def test_columns_are_matched_by_name_and_a_list_holds_samples():
    frame = pd.DataFrame(X, columns=list("abcd"))
    model = small().fit(frame, y)
    assert_array_equal(model.predict_proba(frame[list("dcba")]), model.predict_proba(list(X)))


def test_grid_search():
    search = GridSearchCV(small(), {"window": [2, [2, 3]], "min_samples_cascade": [1.0, 0.05]}, cv=2)
    assert search.fit(X, y).best_score_ > 0.85
    assert search.best_params_["min_samples_cascade"] == 0.05 == gcForest().min_samples_cascade


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"shape_1X": 3}, r"\(150, 4\), but shape_1X=3 needs \(n, 3\)"),
        ({"shape_1X": [1, 2, 2]}, r"shape_1X must be \[rows, columns\]"),
        ({"shape_1X": None}, "window needs shape_1X"),
        ({"window": [2, 5]}, "larger than the input"),
        ({"window": 1.5}, "window must be a whole number"),
        ({"stride": 0}, "'stride'"),
        ({"min_samples_cascade": 1}, "'min_samples_cascade'"),
        ({"cascade_test_size": 0.0}, "'cascade_test_size'"),
        ({"tolerance": -0.1}, "may never stop"),
        ({"engine": "fast"}, "'native' or 'sklearn'"),
    ],
)
def test_a_bad_parameter_is_refused_before_training_and_leaves_no_model(changes, message, monkeypatch):
    model = small().fit(X, y).set_params(**changes)
    monkeypatch.delattr(flat, "fit_members")
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_extra_columns_are_an_error():
    with pytest.raises(ValueError, match=r"\(n, 8\).*\(n, 4\)"):
        small().fit(X, y).predict(np.hstack([X, X]))


@pytest.mark.parametrize("method", ["predict", "mg_scanning", "cascade_forest"])
def test_not_fitted(method):
    with pytest.raises(NotFittedError):
        getattr(small(), method)(X)
