"""Members by name, their folds, and the stages that fit them."""

from gcforest.estimators.base_estimator import BaseClassifierWrapper
from gcforest.estimators.kfold_wrapper import KFoldWrapper, get_estimator_kfold
from gcforest.estimators.member_types import get_estimator, get_estimator_class, register_estimator
from gcforest.estimators.sklearn_estimators import (
    GCLR,
    GCCompletelyRandomForestClassifier,
    GCExtraTreesClassifier,
    GCRandomForestClassifier,
    GCSGDClassifier,
    GCXGBClassifier,
    SKlearnBaseClassifier,
)

__all__ = [
    "GCLR",
    "BaseClassifierWrapper",
    "GCCompletelyRandomForestClassifier",
    "GCExtraTreesClassifier",
    "GCRandomForestClassifier",
    "GCSGDClassifier",
    "GCXGBClassifier",
    "KFoldWrapper",
    "SKlearnBaseClassifier",
    "get_estimator",
    "get_estimator_class",
    "get_estimator_kfold",
    "register_estimator",
]
