"""The deep forests with `scan`."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split

from gcforest import DeepForestClassifier, DeepForestRegressor, MultiGrainedScanner


def waves(frequencies, length=80, seed=0):
    generator = np.random.default_rng(seed)
    phases = generator.uniform(0, 7, (len(frequencies), 1))
    clean = np.sin(np.outer(frequencies, np.arange(length)) + phases)
    return clean + generator.normal(0, 0.3, clean.shape)


def classifier(scan="series", **settings):
    return DeepForestClassifier(scan=scan, random_state=0, n_jobs=1, **settings)


Y = np.arange(90) % 3
X = waves(0.3 + 0.15 * Y)


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X,
        lambda X: np.stack([np.zeros_like(X), X * 1e-9], axis=1),
        lambda X: X + 1e9,
        lambda X: np.where(np.arange(80) < 50 + np.arange(90)[:, None] // 3, X, np.nan),
    ],
    ids=["plain", "a dead channel and a faint one", "far from zero", "of unequal lengths"],
)
def test_series(change):
    data = change(X)
    assert classifier().fit(data[::2], Y[::2]).score(data[1::2], Y[1::2]) > 0.95


def test_images():
    digits = load_digits()
    X_train, X_test, y_train, y_test = train_test_split(
        digits.images, digits.target, train_size=300, random_state=0
    )
    assert classifier("image").fit(X_train, y_train).score(X_test, y_test) > 0.96


def test_colour_alone_can_decide():
    images = np.random.default_rng(0).integers(0, 200, (90, 20, 24, 3), np.uint8)
    images[np.arange(90), :, :, Y] += 40
    model = classifier(MultiGrainedScanner("image", channels_last=True)).fit(images[:45], Y[:45])
    assert model.score(images[45:], Y[45:]) > 0.95


@pytest.mark.parametrize("n_targets", [1, 2])
def test_regression(n_targets):
    frequencies = np.random.default_rng(0).uniform(0.2, 1, 100)
    series, y = waves(frequencies), np.column_stack([frequencies, 1 / frequencies])[:, :n_targets].squeeze()
    model = DeepForestRegressor(scan="series", random_state=0).fit(series[:60], y[:60])
    assert model.predict(series).shape == y.shape
    assert model.score(series[60:], y[60:]) > 0.9


def test_regression_on_images():
    widths = np.random.default_rng(0).uniform(2, 7, 80)
    discs = np.hypot(*np.mgrid[-8:8, -8:8]) < widths[:, None, None]
    model = DeepForestRegressor(scan="image", random_state=0).fit(discs[:50], widths[:50])
    assert model.score(discs[50:], widths[50:]) > 0.9


def test_one_sample_of_each_class_is_enough():
    assert classifier().fit(X[:3], Y[:3]).score(X[3:], Y[3:]) > 0.9


def test_no_level_reads_labels_back_from_held_out_vectors():
    model = classifier().fit(np.random.default_rng(1).normal(size=(100, 2, 100)), np.arange(100) % 3)
    assert len(model.history_) > 1
    assert max(level["accuracy"] for level in model.history_) < 0.6


def test_samples_without_weight_teach_no_labels():
    labels, weights = np.where(np.arange(90) < 30, Y, (Y + 1) % 3), np.arange(90) < 30
    assert classifier().fit(X, labels, sample_weight=weights).score(X[30:], Y[30:]) > 0.9


def test_groups_and_own_members():
    model = classifier(members=[LogisticRegression()]).fit(X[:45], Y[:45], groups=np.arange(45) // 15)
    assert model.score(X[45:], Y[45:]) > 0.9


def test_a_scanner_can_be_searched_and_is_left_unfitted():
    scanner = MultiGrainedScanner(windows=[1], n_estimators=3)
    search = GridSearchCV(classifier(scanner), {"scan__windows": [[1], [12]]}, cv=2).fit(X, Y)
    assert search.best_params_ == {"scan__windows": [12]}
    classifier(scanner).fit(X, Y)
    assert not hasattr(scanner, "net_") and scanner.random_state is None


def test_threads_change_nothing():
    one, two = (classifier().set_params(n_jobs=n).fit(X[:30], Y[:30]).predict_proba(X) for n in (1, 2))
    np.testing.assert_allclose(one, two, atol=1e-12)


@pytest.mark.parametrize("model", [DeepForestClassifier(), DeepForestRegressor()])
@pytest.mark.parametrize("data", [np.ones((6, 4, 5)), np.ones((6, 3, 4, 5)).tolist()])
def test_three_axes_without_scan_show_both_choices(model, data):
    with pytest.raises(ValueError, match='scan="series".*scan="image"'):
        model.fit(data, Y[:6])
