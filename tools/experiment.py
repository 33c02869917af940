"""What the training tools share: their flags, the config and its `dataset` section."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gcforest.config import ModelSettings
from gcforest.datasets import get_dataset
from gcforest.exp_utils import load_model_config
from gcforest.utils.log_utils import get_logger, update_default_logging_dir
from gcforest.utils.schema import ConfigError, parse


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--model", required=True, metavar="FILE", help="the JSON config")
    arguments.add_argument("--log_dir", metavar="DIR", help="also write the log to a file in this folder")
    return arguments


def read_config(args: argparse.Namespace, section: str) -> Any:
    """Start logging, and read the config, which must have `section` and both data sets."""
    get_logger()
    update_default_logging_dir(args.log_dir)
    config = parse(ModelSettings, load_model_config(args.model), "")
    if getattr(config, section) is None:
        raise ConfigError(f"{args.model} has no {section!r} section")
    for phase in ("train", "test"):
        if not isinstance(config.dataset, dict) or not isinstance(config.dataset.get(phase), dict):
            raise ConfigError(f'dataset.{phase} is required: an entry such as {{"type": "uci_letter"}}')
    return config


def load_data(config: Any) -> tuple[Any, Any, Any, Any]:
    """X_train, y_train, X_test and y_test."""
    train, test = (get_dataset(config.dataset[phase]) for phase in ("train", "test"))
    return train.X, train.y, test.X, test.y


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with the message, not a traceback, on a mistake in the config or a missing file."""
    try:
        yield
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
