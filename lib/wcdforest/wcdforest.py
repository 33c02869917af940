"""The model under its old path."""

from gcforest.weighted import WCDForest

__all__ = ["WCDForest"]
