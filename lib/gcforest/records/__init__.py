"""Fitted state as JSON and plain arrays: what model files and checkpoints are made of."""
