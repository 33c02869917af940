"""gcforest's members, with WCDForest's own KFoldWrapper."""

from gcforest.estimators import *  # noqa: F403
from wcdforest.estimators.kfold_wrapper import (  # type: ignore[assignment]  # noqa: F401
    KFoldWrapper,
    get_estimator_kfold,
)
