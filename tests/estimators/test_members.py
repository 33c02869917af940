import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris

from gcforest.estimators import get_estimator_kfold
from gcforest.estimators.member_types import BUILT_IN
from gcforest.estimators.native_forest import NativeForest
from gcforest.trees.layout import FEATURE_MASK


@pytest.mark.parametrize("kind", BUILT_IN)
def test_every_member_type_learns(kind):
    X, y = load_iris(return_X_y=True)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    member = get_estimator_kfold("member", 3, kind, {}, random_state=0)
    (held_out,) = member.fit_transform(X, y, y)
    for proba in (held_out, member.predict_proba(X)):
        assert np.mean(proba.argmax(axis=1) == y) > 0.8
        np.testing.assert_allclose(proba.sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("kind", ["RandomForestClassifier", "ExtraTreesClassifier"])
@pytest.mark.parametrize(
    "args",
    [
        {"criterion": "entropy"},
        {"max_depth": 3, "max_features": 0.5},
        {"min_samples_leaf": 0.03, "max_features": "log2"},
        {"min_samples_split": 60, "class_weight": "balanced"},
    ],
)
def test_options_mean_the_same_under_both_engines(kind, args):
    X, y = (array[:600] for array in load_digits(return_X_y=True))
    confidence = {}
    for engine in ("native", "sklearn"):
        member = get_estimator_kfold("member", 2, kind, {"n_estimators": 20, **args}, 0, engine)
        confidence[engine] = member.fit_transform(X, y, y)[0][np.arange(len(y)), y].mean()
        assert isinstance(member.estimator1d[0], NativeForest) == (engine == "native")
    assert confidence["native"] == pytest.approx(confidence["sklearn"], abs=0.035)


@pytest.mark.parametrize("kind", ["RandomForestClassifier", "ExtraTreesClassifier"])
def test_a_missing_value_does_not_make_its_column_more_likely_to_be_tried(kind):
    X = np.random.default_rng(0).normal(size=(100, 4))
    X[0, 0] = np.nan
    y, args = np.arange(100) % 2, {"n_estimators": 1000, "max_depth": 1, "max_features": 1}
    member = get_estimator_kfold("member", 1, kind, args, 0, "native")
    member.fit_transform(X, y, y)
    trees = member.estimator1d[0].trees
    assert np.isin(trees.nodes[trees.roots] & FEATURE_MASK, [0, 4]).mean() == pytest.approx(0.25, abs=0.05)
