"""WCDForest's path to `gcforest.utils.config_utils`."""

from gcforest.utils.config_utils import get_config_value, load_json

__all__ = ["get_config_value", "load_json"]
