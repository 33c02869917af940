"""WCDForest's path to `gcforest.utils.cache_utils`."""

from gcforest.utils.cache_utils import name2path

__all__ = ["name2path"]
