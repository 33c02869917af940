"""A data set in a pickle of `{"X", "y"}`. A pickle can run code, so open only files that you trust."""

import os
import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gcforest.datasets.ds_base import ds_base
from gcforest.utils.files import write_atomically


def read_pickle(path: str | os.PathLike[str], keys: Sequence[str]) -> list[Any]:
    """The values of `keys` in a pickled dict, written by Python 2 or 3."""
    with open(path, "rb") as file:
        try:
            content = pickle.load(
                file, encoding="latin1"
            )  # The encoding that keeps Python 2's arrays intact.
        except (pickle.UnpicklingError, EOFError) as error:
            raise ValueError(f"{path} is not a complete pickle: {error}") from error
    if not isinstance(content, dict):
        raise ValueError(f"{path} holds a {type(content).__name__}; expected a dict with the keys {keys}.")
    if missing := [key for key in keys if key not in content]:
        raise ValueError(f"{path} has no {missing[0]!r}; its keys are {list(content)}.")
    return [content[key] for key in keys]


def save_dataset(data_path: str | os.PathLike[str], X: Any, y: Any) -> None:
    """Write a file for `load_dataset` and the type `ds_pickle`."""
    with write_atomically(Path(data_path)) as file:
        pickle.dump({"X": X, "y": y}, file)


def load_dataset(data_path: str | os.PathLike[str]) -> tuple[Any, Any]:
    """Read `X, y` from a file written by `save_dataset`."""
    X, y = read_pickle(data_path, ["X", "y"])
    return X, y


class DSPickle(ds_base):
    """Type `ds_pickle`: all rows of the file at `data_path`."""

    def __init__(self, data_path: str | os.PathLike[str], **common: Any) -> None:
        super().__init__(**common)
        X, y = load_dataset(data_path)
        classes, codes = np.unique(np.ravel(y), return_inverse=True)
        self.store(X, codes if self.layout_y == "bin" else y, len(classes))
