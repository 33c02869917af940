"""WCDForest's path to `gcforest.estimators.sklearn_estimators`."""

from gcforest.estimators.sklearn_estimators import *  # noqa: F403
