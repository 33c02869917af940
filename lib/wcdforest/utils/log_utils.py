"""WCDForest's path to `gcforest.utils.log_utils`."""

from gcforest.utils.log_utils import get_logger, strftime, update_default_level, update_default_logging_dir

__all__ = ["get_logger", "strftime", "update_default_level", "update_default_logging_dir"]
