"""WCDForest's path to `gcforest.data_cache`."""

from gcforest.data_cache import DataCache, data_disk_path

__all__ = ["DataCache", "data_disk_path"]
