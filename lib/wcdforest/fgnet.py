"""Circular scanning under its old name."""

from gcforest.weighted import WeightedNet as FGNet

__all__ = ["FGNet"]
