"""WCDForest's path to `gcforest.estimators.base_estimator`."""

from gcforest.estimators.base_estimator import BaseClassifierWrapper

__all__ = ["BaseClassifierWrapper"]
