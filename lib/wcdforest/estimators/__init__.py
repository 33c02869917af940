"""gcforest's members, with WCDForest's own KFoldWrapper."""

from gcforest.estimators import (
    GCLR,
    BaseClassifierWrapper,
    GCExtraTreesClassifier,
    GCRandomForestClassifier,
    GCSGDClassifier,
    GCXGBClassifier,
    SKlearnBaseClassifier,
    get_estimator,
    get_estimator_class,
)
from wcdforest.estimators.kfold_wrapper import KFoldWrapper, get_estimator_kfold

__all__ = [
    "BaseClassifierWrapper",
    "GCExtraTreesClassifier",
    "GCLR",
    "GCRandomForestClassifier",
    "GCSGDClassifier",
    "GCXGBClassifier",
    "KFoldWrapper",
    "SKlearnBaseClassifier",
    "get_estimator",
    "get_estimator_class",
    "get_estimator_kfold",
]
