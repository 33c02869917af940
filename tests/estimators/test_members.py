import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris

from gcforest.estimators import get_estimator_kfold
from gcforest.estimators.member_types import BUILT_IN
from gcforest.estimators.native_forest import NativeForest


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
