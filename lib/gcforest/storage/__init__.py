"""The model file: see docs/model-files.md."""

from gcforest.storage.model_file import load, read_metadata, save

__all__ = ["load", "read_metadata", "save"]
