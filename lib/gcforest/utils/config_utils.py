"""Reading JSON configs."""

import re
from collections.abc import Mapping
from typing import Any

import json5

from gcforest.utils.files import PathLike
from gcforest.utils.limits import MAX_CONFIG_BYTES, MAX_CONFIG_DEPTH


def load_json(path: PathLike) -> Any:
    """Read a JSON file that may hold comments, trailing commas and a byte-order mark."""
    with open(path, "rb") as file:
        text = file.read(MAX_CONFIG_BYTES + 1)
    if len(text) > MAX_CONFIG_BYTES:
        raise ValueError(f"{path} has more than {MAX_CONFIG_BYTES} bytes, which is the limit for a config")
    try:
        return json5.loads(text.decode("utf-8-sig"), allow_duplicate_keys=False)
    except RecursionError:
        raise ValueError(f"{path} is nested more than {MAX_CONFIG_DEPTH} deep, which is the limit") from None
    except ValueError as error:
        reason = re.sub(r"^<string>:(\d+)", r"line \1:", str(error))
        raise ValueError(f"{path} is not valid UTF-8 JSON: {reason}") from None


def get_config_value(
    config: Mapping[str, Any],
    key: str,
    default_value: Any,
    value_types: type | tuple[type, ...] | None,
    required: bool = False,
    config_name: str | None = None,
) -> Any:
    """Look up one key, checking that it is there if `required`, and of the right type unless null."""
    where = f"{config_name}.{key}" if config_name else key
    if required and key not in config:
        raise ValueError(f"{where} is required")
    value = config.get(key, default_value)
    if value is not None and value_types is not None and not isinstance(value, value_types):
        raise ValueError(f"{where} must be of type {value_types}, not {value!r}")
    return value
