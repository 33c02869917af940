"""WCDForest's path to `gcforest.utils.metrics`."""

from gcforest.utils.metrics import accuracy, accuracy_pb

__all__ = ["accuracy", "accuracy_pb"]
