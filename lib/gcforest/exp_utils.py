"""Helpers and baselines for experiment scripts."""

import json
import logging
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from gcforest.utils.config_utils import load_json
from gcforest.utils.metrics import accuracy

logger = logging.getLogger(__name__)


def load_model_config(model_path: str | os.PathLike[str], log_name: str | None = None) -> Any:
    """Read a JSON config and log it, under the heading `log_name` if one is given."""
    config = load_json(model_path)
    logger.info("%s:\n%s", log_name or model_path, json.dumps(config, indent=4, sort_keys=True))
    return config


def _flatten(data: ArrayLike) -> np.ndarray:
    array = np.asarray(data)
    return array.reshape(len(array), -1)


def concat_datas(datas: Any) -> Any:
    """Flatten each array of a list per sample and join them. Anything but a list is returned as it is."""
    if not isinstance(datas, list):
        return datas
    return np.hstack([_flatten(data) for data in datas])


def append_origin(X: ArrayLike, X_origin: ArrayLike) -> np.ndarray:
    """Flatten two arrays per sample and join them."""
    return concat_datas([X, X_origin])


def data_norm(X_train: np.ndarray, X_test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardise both arrays in place by the training columns, and return the mean and deviation used.

    A constant column is divided by 1.
    """
    for name, array in (("X_train", X_train), ("X_test", X_test)):
        if not np.issubdtype(array.dtype, np.floating):
            raise ValueError(f"{name} is changed in place, so it must hold floats, not {array.dtype}.")
    mean = X_train.mean(axis=0)
    std = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))
    for array in (X_train, X_test):
        array -= mean
        array /= std
    return mean, std


def _run_baseline(
    model: Any, X_train: ArrayLike, y_train: ArrayLike, X_test: ArrayLike, y_test: ArrayLike
) -> tuple[Any, np.ndarray]:
    y_pred = model.fit(_flatten(X_train), np.ravel(y_train)).predict(_flatten(X_test))
    logger.info("%s: test accuracy %.2f%%", type(model).__name__, 100 * accuracy(y_test, y_pred))
    return model, y_pred


def prec_ets(
    n_trees: int,
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    random_state: int | None = None,
) -> tuple[Any, np.ndarray]:
    """Fit extra trees, log their test accuracy, and return the model and its test predictions."""
    model = ExtraTreesClassifier(n_estimators=n_trees, n_jobs=-1, random_state=random_state)
    return _run_baseline(model, X_train, y_train, X_test, y_test)


def prec_rf(
    n_trees: int, X_train: ArrayLike, y_train: ArrayLike, X_test: ArrayLike, y_test: ArrayLike
) -> tuple[Any, np.ndarray]:
    """As `prec_ets`, with a random forest."""
    model = RandomForestClassifier(n_estimators=n_trees, n_jobs=-1)
    return _run_baseline(model, X_train, y_train, X_test, y_test)


def prec_xgb(
    n_trees: int,
    max_depth: int,
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    learning_rate: float = 0.1,
) -> tuple[Any, np.ndarray]:
    """As `prec_ets`, with XGBoost.

    The returned predictions are labels. The model itself, as XGBoost requires, works on their sorted indices.
    """
    from xgboost import XGBClassifier

    model = XGBClassifier(n_estimators=n_trees, max_depth=max_depth, learning_rate=learning_rate)
    classes, codes = np.unique(np.ravel(y_train), return_inverse=True)
    index_of = {label: index for index, label in enumerate(classes)}
    test_codes = [index_of.get(label, -1) for label in np.ravel(y_test)]
    _, predicted = _run_baseline(model, X_train, codes, X_test, test_codes)
    return model, classes[predicted]


def prec_log(
    X_train: ArrayLike, y_train: ArrayLike, X_test: ArrayLike, y_test: ArrayLike
) -> tuple[Any, np.ndarray]:
    """As `prec_ets`, with one-vs-rest logistic regression."""
    model = OneVsRestClassifier(LogisticRegression(solver="sag"))
    return _run_baseline(model, X_train, y_train, X_test, y_test)
