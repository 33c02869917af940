"""The weighted cascade under its old name."""

from gcforest.weighted import WeightedCascadeClassifier as CascadeClassifier

__all__ = ["CascadeClassifier"]
