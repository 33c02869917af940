from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.neighbors import KNeighborsClassifier

from gcforest import DeepForestClassifier, DeepForestRegressor
from gcforest.cascade.blending import Blend
from gcforest.cascade.flow import Level
from gcforest.cascade.importance import feature_importances


def made_table(n_rows, seed):
    """The target follows `dose`, `smoker` and `ward`, which work together, and much noise."""
    generator = np.random.default_rng(seed)
    X = pd.DataFrame({f"noise{i}": generator.normal(size=n_rows) for i in range(5)})
    X["key"], X["name"] = generator.permutation(n_rows), [f"person {i}" for i in range(n_rows)]
    X["dose"], X["smoker"] = generator.normal(size=n_rows), generator.random(n_rows) < 0.5
    X["ward"] = generator.choice(list("abc"), n_rows)
    y = 2 * (X["dose"] > 0.5) + 2 * (X["smoker"] ^ (X["ward"] == "a")) + generator.normal(size=n_rows)
    return X, y


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize(("n_rows", "seed"), [(300, 0), (450, 1), (1000, 2)])
def test_informative_columns_rank_first(regression, n_rows, seed):
    X, y = made_table(n_rows, seed)
    model = (DeepForestRegressor if regression else DeepForestClassifier)(random_state=0, n_jobs=1)
    importances = pd.Series(model.fit(X, y if regression else y > 1.5).feature_importances_, X.columns)
    assert set(importances.nlargest(3).index) == {"dose", "smoker", "ward"}
    assert importances.sum() == pytest.approx(1) and importances["name"] == 0


def test_credit_flows_back_through_class_vectors():
    def member(*importances):
        return SimpleNamespace(
            models=[
                SimpleNamespace(
                    wrapper=SimpleNamespace(est=SimpleNamespace(feature_importances_=importances))
                )
            ]
        )

    first = Level([member(1, 0, 0), member(0, 1, 0)], blend=Blend([1, 0], [1, 1]))
    # It reads two vectors of two classes, then the three features.
    second = Level([member(0, 0, 0.25, 0.25, 0, 0, 0.5)], blend=Blend([0.8], [1]))
    np.testing.assert_allclose(feature_importances([first, second], 3, 2), [0.2, 0.4, 0.4])


def test_members_without_importances():
    X, y = made_table(60, 0)
    assert not hasattr(
        DeepForestClassifier(members=[KNeighborsClassifier()]).fit(X, y > 1), "feature_importances_"
    )


def test_scikit_learns_inspection_works():
    X, y = made_table(600, 0)
    model = DeepForestRegressor(n_estimators=20, random_state=0).fit(X[:400], y[:400])
    drops = permutation_importance(model, X[400:], y[400:], n_repeats=1, random_state=0).importances_mean
    assert set(X.columns[np.argsort(drops)[-3:]]) == {"dose", "smoker", "ward"}
    (curve,) = partial_dependence(model, X[400:], ["dose"], grid_resolution=4)["average"]
    assert curve[-1] - curve[0] == pytest.approx(2, abs=0.6)
    by_ward = partial_dependence(model, X[X["smoker"]], ["ward"], categorical_features=["ward"])["average"][0]
    assert by_ward[0] + 1 < by_ward[1:].min()
