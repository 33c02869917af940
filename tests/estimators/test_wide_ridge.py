import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from gcforest.estimators.wide_ridge import WideRidgeClassifier, WideRidgeRegressor


@given(st.sampled_from([(20, 3), (20, 50), (1100, 4)]), st.booleans(), st.integers(0, 3))
def test_fit_and_held_out_values_match_scikit_learn(shape, weighted, left_out):
    generator, n = np.random.default_rng(left_out), shape[0]
    X = generator.normal(size=shape)
    y = X[:, 0] + generator.normal(size=n) + 50
    weights = generator.uniform(0.2, 2, n) if weighted else np.ones(n)
    weights /= weights.mean()
    model = WideRidgeRegressor().fit(X, y, weights)
    rows, centred = model._scaled(X).astype(float), y - model.intercept_

    def predict(learned):
        ridge = Ridge(model.penalty_, fit_intercept=False)
        return ridge.fit(rows[learned], centred[learned], weights[learned]).predict(rows) + model.intercept_

    np.testing.assert_allclose(model.predict(X)[:, 0], predict(slice(None)), atol=2e-3)
    shift = centred[left_out] * weights[left_out] / (n + model.penalty_)
    expected = predict(np.arange(n) != left_out)[left_out] + shift
    assert model.held_out_[left_out, 0] == pytest.approx(expected, abs=2e-3)


def test_held_out_values_of_useless_features_do_not_give_the_target_away():
    y = np.random.default_rng(0).normal(size=30)
    np.testing.assert_allclose(WideRidgeRegressor().fit(np.ones((30, 40)), y).held_out_, y.mean(), atol=1e-2)


def test_probabilities_are_as_sure_as_they_are_right():
    generator, y = np.random.default_rng(0), np.arange(1200) % 3
    X = generator.normal(size=(1200, 300)) + 0.1 * generator.normal(size=(3, 300))[y]
    X[generator.random(X.shape) < 0.05] = np.nan
    X[:, 0] = np.nan
    model = WideRidgeClassifier().fit(X[:400], y[:400] + 5)
    accuracy = model.score(X[400:], y[400:] + 5)
    assert accuracy > 0.6
    assert model.predict_proba(X[400:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.07)
