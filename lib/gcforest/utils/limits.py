"""The limits that docs/model-files.md states, and the checks that refuse early what exceeds them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

MAX_CLASSES = 10_000
MAX_TREES = 1_000_000
MAX_THREADS = 4096
MAX_CONFIG_BYTES = 1 << 18
MAX_CONFIG_VALUES = 100_000
MAX_CONFIG_DEPTH = 20
# Of one sample, as it is given and in any array that is made of it.
MAX_SAMPLE_VALUES = 1 << 26

# Less than this is taken to fit, without asking the system.
_SMALL_BYTES = 1 << 28
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_config_size(config: Any, name: str = "the config") -> None:
    """Refuse too many values, and too deep a nesting, which includes a config that contains itself."""
    level, n_values = [config], 0
    for _ in range(MAX_CONFIG_DEPTH + 1):
        parts = [value.values() if isinstance(value, Mapping) else value for value in level if _nests(value)]
        n_values += sum(map(len, parts))
        if n_values > MAX_CONFIG_VALUES:
            raise ValueError(f"{name} holds more than {MAX_CONFIG_VALUES} values, which is the limit")
        if not parts:
            return
        level = [value for part in parts for value in part]
    raise ValueError(f"{name} is nested more than {MAX_CONFIG_DEPTH} deep, which is the limit")


def _nests(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple)


def check_sample_size(n_values: int, what: str) -> None:
    if n_values > MAX_SAMPLE_VALUES:
        raise ValueError(f"{what} would have {n_values} values a sample; the limit is {MAX_SAMPLE_VALUES}")


def check_memory(n_bytes: int, what: str, remedy: str) -> None:
    """Refuse what could not fit even if nothing else were in memory."""
    if n_bytes > _SMALL_BYTES and n_bytes > (limit := memory_limit()):
        raise ValueError(
            f"{what} would take {n_bytes / 1e9:.1f} GB, but the memory is {limit / 1e9:.1f} GB; {remedy}"
        )


def check_scanned_size(n_samples: int, n_features: int) -> None:
    what = f"{n_features} scanned features for each of {n_samples} samples"
    check_memory(4 * n_samples * n_features, what, "use a larger stride, more pooling or fewer windows")


def memory_limit() -> int:
    """The machine's memory in bytes, or what a container or `ulimit -v` leaves of it."""
    import psutil

    limits = [psutil.virtual_memory().total]
    if psutil.LINUX:
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])  # negative if there is none
        if _CONTAINER_LIMIT.exists() and (text := _CONTAINER_LIMIT.read_text().strip()).isdigit():
            limits.append(int(text))
    return min(limit for limit in limits if limit > 0)
