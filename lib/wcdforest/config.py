"""WCDForest's path to `gcforest.config`."""

from gcforest.config import GCTrainConfig

__all__ = ["GCTrainConfig"]
