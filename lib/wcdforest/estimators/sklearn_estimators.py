"""WCDForest's path to `gcforest.estimators.sklearn_estimators`."""

from gcforest.estimators.sklearn_estimators import (
    GCLR,
    GCExtraTreesClassifier,
    GCRandomForestClassifier,
    GCSGDClassifier,
    GCXGBClassifier,
    SKlearnBaseClassifier,
)

__all__ = [
    "GCExtraTreesClassifier",
    "GCLR",
    "GCRandomForestClassifier",
    "GCSGDClassifier",
    "GCXGBClassifier",
    "SKlearnBaseClassifier",
]
