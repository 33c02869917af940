import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine, make_classification
from sklearn.utils.estimator_checks import parametrize_with_checks

from gcforest import WCDForestClassifier
from gcforest.cascade.flow import Flow
from gcforest.weighted_classifier import default_windows

X, Y = load_wine(return_X_y=True)
# scikit-learn's own forests fail these too: a random draw cannot treat a weight of 2 as two rows.
LIKE_ALL_FORESTS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "random draws" for kind in ("dense", "sparse")
}


def small(**params):
    return WCDForestClassifier(**{"n_estimators": 8, "n_folds": 3, "n_jobs": 1, "random_state": 0, **params})


@parametrize_with_checks(
    [WCDForestClassifier(n_jobs=1)],
    expected_failed_checks=lambda _: LIKE_ALL_FORESTS,
)
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_the_papers_defaults():
    model = WCDForestClassifier(max_layers=1, n_jobs=1, random_state=0).fit(X[::4], Y[::4])
    members = model.cascade_.levels[0].members
    assert [member.forest_options()["max_features"] for member in members] == ["sqrt", 1, "sqrt", 1]
    for member in [*members, *model.scanner_.stages[0]]:
        assert [len(forest.seeds) for forest in member.models] == [60] * 5
    assert [default_windows(d) for d in (1, 7, 13, 64, 400)] == [
        [1],
        [2, 4, 7],
        [2, 4, 8],
        [4, 8, 16],
        [25, 50, 100],
    ]


@given(st.integers(1, 12), st.integers(2, 4), st.booleans())
def test_any_table_gives_2dk_features_and_probabilities(d, k, weighting):
    x, y = np.random.default_rng(d).normal(size=(12, d)), np.arange(12) % k
    model = small(n_estimators=2, n_forests=2, n_folds=5, max_layers=2, weighting=weighting).fit(x, y)
    assert model.scanner_.transform(x).shape == (12, len(model.windows_) * 2 * d * k)
    assert_allclose(model.predict_proba(x).sum(axis=1), 1)


def test_random_labels_score_at_chance():
    rng = np.random.default_rng(1)
    # Rows that come in pairs let a cascade read a held-out label back from the twin row's scan.
    x, y = np.repeat(rng.normal(size=(300, 4)), 2, axis=0), rng.permutation(600) % 2
    model = small(n_forests=2, max_layers=2)
    vectors = model.fit_transform(x, y).reshape(600, -1, 2)
    assert np.mean(vectors.sum(axis=1).argmax(axis=1) == y) == pytest.approx(0.5, abs=0.06)
    assert max(record["accuracy"] for record in model.history_) > 0.6


@pytest.mark.parametrize("groups", [None, np.arange(178) % 2, np.arange(178) % 7])
def test_fit_transform_keeps_a_column_for_a_class_of_one_row(groups):
    y = np.array(["b", "c", "d"])[Y]
    y[0] = "a"
    model = small(max_layers=1)
    proba = model.fit_transform(pd.DataFrame(X), y, groups=groups).reshape(178, 4, 4).sum(axis=1)
    assert proba[0, 0] == 0
    assert np.mean(model.classes_[proba.argmax(axis=1)] == y) > 0.85


def test_groups_are_held_out_together_in_the_scan_too():
    rng = np.random.default_rng(0)
    x, y = np.repeat(rng.normal(size=(150, 4)), 3, axis=0), np.repeat(np.arange(150) % 2, 3)
    assert small(max_layers=1).fit(x, y).history_[0]["accuracy"] > 0.8
    assert small(max_layers=1).fit(x, y, groups=np.arange(450) // 3).history_[0]["accuracy"] < 0.63


def test_one_enhancement_formula_in_fitting_and_predicting(monkeypatch):
    x, y = make_classification(200, 6, n_informative=4, n_classes=3, random_state=0)
    tables, next_input = [], Flow.next_input
    monkeypatch.setattr(Flow, "next_input", lambda flow: tables.append(next_input(flow)) or tables[-1])
    monkeypatch.setattr("gcforest.cascade.stopping.Patience.best", lambda _, scores: len(scores) - 1)
    model = small(max_layers=4).fit(x[:150], y[:150])
    model.predict(x[150:])
    accuracies = np.array([record["accuracy"] for record in model.history_])
    assert [table.n_samples for table in tables] == [150] * 4 + [50] * 4
    for later in (tables[1:4], tables[5:8]):
        means = [table.blocks[0].values.reshape(-1, 4, 3).mean(axis=1) for table in later]
        for n, table in enumerate(later, start=1):
            expected = np.average(means[:n], axis=0, weights=accuracies[:n]) / n
            assert_allclose(table.blocks[-1].values, expected, atol=1e-6)


def test_a_frame_with_text_and_gaps():
    frame = (
        pd.DataFrame(X).rename(columns=str).mask(np.eye(*X.shape, dtype=bool)).assign(cellar=["a", "b"] * 89)
    )
    y = np.array(["red", "rose", "white"])[Y]
    model = small().fit(frame[::2], y[::2])
    assert model.score(frame[1::2], y[1::2]) > 0.85
    assert_array_equal(model.predict_proba(frame.iloc[:, ::-1]), model.predict_proba(frame))


def test_each_switch_reaches_the_model():
    full = small().fit(X, Y)
    assert full.scanner_.weights and full.cascade_.levels[0].weights and full.cascade_.wiring.enhancement
    unweighted = small(weighting=False).fit(X, Y)
    assert unweighted.scanner_.weights is None and unweighted.cascade_.levels[0].weights is None
    assert not small(enhancement=False).fit(X, Y).cascade_.wiring.enhancement
    assert small(windows=[4], circular=False).fit(X, Y).scanner_.transform(X).shape[1] == 10 * 2 * 3
    assert small(windows=[]).fit(X, Y).cascade_.levels[0].members[0].models[0].block_widths == (13,)


def test_max_windows_bounds_the_scanning_trees():
    scans = (small(max_windows=limit, max_layers=1).fit(X, Y).scanner_.stages[0] for limit in (50, None))
    few, all_of_them = (len(members[0].models[0].trees.nodes) for members in scans)
    assert few < 8 * 2 * 50 < all_of_them


def test_threads_change_nothing():
    one, two = (small(n_estimators=30, n_jobs=n_jobs).fit(X, Y).transform(X) for n_jobs in (1, 2))
    assert_array_equal(one, two)


@pytest.mark.parametrize("windows", [[0], [2.5], [[2]], [15], "all", 3])
def test_bad_windows(windows):
    with pytest.raises(ValueError, match="windows"):
        small(windows=windows).fit(X, Y)
