"""Plots of what a model has learned. They need matplotlib, which the extra `plot` installs."""
