"""Checking a section of a config, with errors that say where the mistake is."""

import difflib
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

S = TypeVar("S", bound="Section")


class ConfigError(ValueError):
    """A mistake in a config. The message starts with the key's path."""


class Section(BaseModel):
    model_config = ConfigDict(extra="ignore", defer_build=True, protected_namespaces=())


def nearest(name: object, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    matches = difflib.get_close_matches(str(name).lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def suggestion(name: object, known: Iterable[str]) -> str:
    match = nearest(name, known, cutoff=0.5)
    return f"; did you mean {match!r}?" if match else ""


def parse(section: type[S], config: Any, path: str) -> S:
    """Validate `config`, found at `path`, as a `section`."""
    if not isinstance(config, Mapping):
        raise ConfigError(f"{path or 'the config'} must be a dict (a JSON object), not {config!r:.80}")
    if section.model_config["extra"] == "ignore":
        _check_keys(section, config, path)
    try:
        return section.model_validate(dict(config))
    except ValidationError as error:
        first = error.errors()[0]
        where = _join(path, *first["loc"])
        if first["type"] == "missing":
            raise ConfigError(f"{where} is required") from None
        raise ConfigError(f"{where} = {first['input']!r:.80}: {first['msg']}") from None


def _check_keys(section: type[Section], config: Mapping[Any, Any], path: str) -> None:
    for key, value in config.items():
        if key in section.model_fields:
            continue
        if match := nearest(key, section.model_fields):
            raise ConfigError(f"{_join(path, key)} = {value!r:.80}: unknown key; did you mean {match!r}?")
        # Forks add keys of their own. Python shows a warning from one place only once.
        warnings.warn(f"{_join(path, key)} is not a key that gcforest knows, and is ignored", stacklevel=1)


def _join(path: str, *keys: object) -> str:
    return (path + "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)).lstrip(".")
