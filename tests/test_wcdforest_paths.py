from importlib import import_module

import numpy as np
import pytest
from sklearn.datasets import load_iris

from wcdforest.estimators import get_estimator_kfold
from wcdforest.utils.metrics import accuracy_pb


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("config", "GCTrainConfig"),
        ("data_cache", "DataCache"),
        ("exp_utils", "concat_datas"),
        ("estimators", "get_estimator"),
        ("estimators.base_estimator", "BaseClassifierWrapper"),
        ("estimators.sklearn_estimators", "GCRandomForestClassifier"),
        ("utils.cache_utils", "name2path"),
        ("utils.config_utils", "load_json"),
        ("utils.log_utils", "get_logger"),
        ("utils.metrics", "accuracy"),
    ],
)
def test_old_paths_lead_to_the_same_objects(module, name):
    old, new = (import_module(f"{package}.{module}") for package in ("wcdforest", "gcforest"))
    assert getattr(old, name) is getattr(new, name)


def test_kfold_returns_the_vectors_and_their_first_metric():
    x, y = load_iris(return_X_y=True)
    member = get_estimator_kfold("forest", 3, "RandomForestClassifier", {}, random_state=0)
    (vectors,), accuracy = member.fit_transform(x, np.array(["a", "b", "c"])[y], y)
    assert accuracy == accuracy_pb(y, vectors) > 0.9
    metrics = [("error", lambda y, proba: 1 - accuracy_pb(y, proba)), ("accuracy", accuracy_pb)]
    assert member.fit_transform(x, y, y, eval_metrics=metrics)[1] == 1 - accuracy
