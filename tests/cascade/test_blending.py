import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcforest.cascade.blending import fit_blend, least_squares_shares
from gcforest.cascade.screening import exit_confidence
from gcforest.cascade.stopping import LeastGain
from gcforest.estimators.target import Target


def test_shares_follow_the_inverse_variances():
    generator = np.random.default_rng(0)
    y = generator.normal(size=(20_000, 1))
    vectors = [y + generator.normal(0, deviation, y.shape) for deviation in (1, 2, 30)]
    np.testing.assert_allclose(least_squares_shares(Target(y, None), vectors), [0.8, 0.2, 0], atol=0.01)


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(1, 4), st.booleans())
def test_a_blend_of_probabilities_is_probabilities(seed, n_rows, n_members, has_previous):
    generator = np.random.default_rng(seed)
    previous, *vectors = generator.dirichlet([0.3] * 3, (n_members + 1, n_rows))
    previous = previous if has_previous else None
    blend = fit_blend(Target(generator.integers(0, 3, n_rows), np.arange(3)), vectors, previous)
    assert min(blend.shares) >= 0
    np.testing.assert_allclose(blend.mix(vectors, previous).sum(axis=1), 1)


def test_a_timid_member_that_is_right_beats_a_bold_one():
    y = np.arange(1000) % 2
    timid, bold = 0.3 + 0.4 * np.eye(2)[y], np.eye(2)[np.where(np.arange(1000) < 50, 1 - y, y)]
    blend = fit_blend(Target(y, np.arange(2)), [timid, bold], None)
    assert blend.shares[0] > 0.9 and blend.powers[0] > 1 == blend.powers[1]


def test_the_samples_that_leave_are_seldom_wrong():
    generator = np.random.default_rng(0)
    chance = generator.beta(0.3, 0.3, 5000)
    y, proba = (generator.random(5000) < chance).astype(int), np.column_stack([1 - chance, chance])
    leaving = proba.max(axis=1) > exit_confidence(Target(y, np.arange(2)), proba)
    wrong = proba.argmax(axis=1) != y
    assert leaving.mean() > 0.2 and wrong[leaving].mean() <= 0.02 * wrong.mean()
    assert exit_confidence(Target(y[:100], np.arange(2)), proba[:100]) is None


@pytest.mark.parametrize(
    ("scores", "best", "done"),
    [
        ([-1], 0, False),
        ([0], 0, True),
        ([-1, -0.9], 1, False),
        ([-1, -0.995], 0, True),
        ([-3, -2, -1], 2, True),
    ],
)
def test_least_gain(scores, best, done):
    rule = LeastGain(0.01, 3)
    assert (rule.best(scores), rule.done(scores)) == (best, done)
