"""The named arrays that flow between a net's layers while it is fitted."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gcforest.utils.cache_utils import name2path
from gcforest.utils.files import OnDisk, PathLike, fetch, in_memory, store

PHASES = ("train", "test")
_INPUTS = ("X", "y")


def data_disk_path(cache_dir: PathLike, phase: str, data_name: str) -> str:
    return str(Path(cache_dir, phase, f"{name2path(data_name)}.npy"))


class DataCache:
    """Arrays by phase ("train" or "test") and name, in memory and on disk. It pickles without them.

    An array that is not kept in memory waits in a private file, since another run that shares `cache_dir`
    may replace the public one at any time.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = {
            "keep_in_mem": {"default": True, **config.get("keep_in_mem", {})},
            "cache_in_disk": {"default": False, **config.get("cache_in_disk", {})},
        }
        self.cache_dir: PathLike | None = config.get("cache_dir")
        self.datas: dict[str, dict[str, Any]] = {phase: {} for phase in PHASES}
        # Once a phase has its own X, files in `cache_dir` may be of other data.
        self._phases_begun: set[str] = set()

    def keep_in_mem(self, phase: str, data_name: str) -> bool:
        flags = self.config["keep_in_mem"]
        return bool(flags.get(data_name, data_name in _INPUTS or flags["default"]))

    def cache_in_disk(self, phase: str, data_name: str) -> bool:
        flags = self.config["cache_in_disk"]
        return self.cache_dir is not None and bool(
            flags.get(data_name, data_name not in _INPUTS and flags["default"])
        )

    def reset(self, phase: str, X: Any, y: Any) -> None:
        """Forget the phase's arrays, and store its inputs."""
        self._arrays(phase).clear()
        self._phases_begun.add(phase)
        for name, data in zip(_INPUTS, (X, y), strict=True):
            if data is not None:
                self.update(phase, name, data)

    def update(self, phase: str, data_name: str, data: Any, recipe: str = "") -> None:
        """Store an array. `recipe` is a fingerprint of what it was made from, for `restore`."""
        arrays = self._arrays(phase)
        if self.cache_in_disk(phase, data_name):
            data = np.asarray(data)
            store(self._path(phase, data_name), recipe, partial(np.save, arr=data))
        self._hold(arrays, phase, data_name, data)

    def restore(self, phase: str, data_name: str, recipe: str) -> bool:
        """Take an array from `cache_dir`, if it is there and was made from the same recipe."""
        data = (
            fetch(self._path(phase, data_name), recipe, np.load)
            if self.cache_in_disk(phase, data_name)
            else None
        )
        if data is not None:
            self._hold(self._arrays(phase), phase, data_name, data)
        return data is not None

    def get(self, phase: str, data_name: str, ignore_no_exist: bool = False) -> Any:
        data = self.get_lazily(phase, data_name, ignore_no_exist)
        return None if data is None else np.asarray(data)

    def get_lazily(self, phase: str, data_name: str, ignore_no_exist: bool = False) -> Any:
        """As `get`, but a window layer's top is left uncomputed, for a layer that can read it in chunks."""
        if data_name in self._arrays(phase):
            return in_memory(self.datas[phase][data_name])
        if (
            self.cache_dir is not None
            and phase not in self._phases_begun
            and self._path(phase, data_name).exists()
        ):
            return np.load(self._path(phase, data_name))
        if ignore_no_exist:
            return None
        raise ValueError(f"there is no array {data_name!r} in the phase {phase!r}")

    def gets(self, phase: str, data_names: Sequence[str], ignore_no_exist: bool = False) -> list[Any]:
        return [self.get(phase, name, ignore_no_exist) for name in data_names]

    def updates(self, phase: str, data_names: Sequence[str], datas: Sequence[Any]) -> None:
        for name, data in zip(data_names, datas, strict=True):
            self.update(phase, name, data)

    def _hold(self, arrays: dict[str, Any], phase: str, data_name: str, data: Any) -> None:
        on_disk = isinstance(data, np.ndarray) and not self.keep_in_mem(phase, data_name)
        arrays[data_name] = OnDisk(data, self.cache_dir) if on_disk else data

    def _arrays(self, phase: str) -> dict[str, Any]:
        if phase not in PHASES:
            raise ValueError(f"phase must be 'train' or 'test'; got {phase!r}")
        return self.datas[phase]

    def _path(self, phase: str, data_name: str) -> Path:
        return Path(data_disk_path(self.cache_dir or "", phase, data_name))

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "datas": {phase: {} for phase in PHASES}}
