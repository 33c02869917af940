"""Logistic regression as scikit-learn 0.20 fitted it."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from gcforest.estimators.base_estimator import margins_to_proba


class OneVsRestLogistic(ClassifierMixin, BaseEstimator):
    """A binary model for each class. Unlike `OneVsRestClassifier`, it honours `class_weight`."""

    def __init__(self, estimator: LogisticRegression) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> "OneVsRestLogistic":
        self.classes_ = np.unique(y)
        if self.estimator.class_weight is not None:
            by_class = compute_sample_weight(self.estimator.class_weight, y)
            sample_weight = by_class if sample_weight is None else by_class * sample_weight
        positives = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        binary = clone(self.estimator).set_params(class_weight=None)
        models = [clone(binary).fit(X, np.asarray(y) == label, sample_weight) for label in positives]
        self.coef_ = np.concatenate([model.coef_ for model in models])
        self.intercept_ = np.hstack([model.intercept_ for model in models])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        margins = np.asarray(X @ self.coef_.T + self.intercept_)
        return margins_to_proba(margins[:, 0] if len(self.classes_) == 2 else margins)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
