"""What the benchmark scripts share: data files, CPU time, and tables of results."""

import argparse
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

T = TypeVar("T")


class Split(NamedTuple):
    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray

    def flat(self) -> "Split":
        x_train, x_test = (x.reshape(len(x), -1) for x in (self.x_train, self.x_test))
        return self._replace(x_train=x_train, x_test=x_test)


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder of data sets: see docs/benchmarks.md")
    return arguments


def load(folder: Path, name: str) -> Split:
    with np.load(folder / f"{name}.npz") as file:
        return Split(*(file[key] for key in Split._fields))


def cpu_time(function: Callable[..., T], *args: Any, **kwargs: Any) -> tuple[float, T]:
    """The CPU seconds that a call takes, over all threads, and its result."""
    began = time.process_time()
    result = function(*args, **kwargs)
    return time.process_time() - began, result


def peak_bytes() -> int:
    """The most memory that this process has held."""
    import resource  # Windows lacks it, and most scripts do not need it

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(ratios)))))


def print_header(columns: Sequence[str]) -> None:
    print_row(columns)
    print_row(["---"] * len(columns))


def print_row(cells: Sequence[object]) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
