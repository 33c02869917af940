"""What all loaders share: where files are, the common keys, and the layout of the result."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

Samples = tuple[np.ndarray, np.ndarray]


def get_dataset_base() -> str:
    """The data folder: `$GCFOREST_DATA`, or else `datasets` in the working directory."""
    return os.path.abspath(os.path.expanduser(os.environ.get("GCFOREST_DATA") or "datasets"))


def get_dataset_cache_base() -> str:
    """The folder for computed features: the data folder's path with `-cache` added."""
    return f"{get_dataset_base()}-cache"


def keras_folder() -> Path:
    """Where Keras keeps the data sets that it has downloaded."""
    return Path(os.environ.get("KERAS_HOME") or "~/.keras").expanduser() / "datasets"


def find_file(name: str, published: str, also: Sequence[Path] = ()) -> Path:
    """Find `name` under the data folder, or else one of the paths `also`, or say where to get it."""
    expected = Path(get_dataset_base(), name)
    for path in (expected, *also):
        if path.exists():
            return path
    raise FileNotFoundError(
        f"{expected} is missing. Get it from {published}, or set GCFOREST_DATA to your data folder."
    )


def read_fields(path: Path, n_fields: int, separator: str | None) -> np.ndarray:
    """Read a UCI file as (rows, n_fields) strings, skipping blank lines and those starting with a bar."""
    rows = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), start=1):
        if line.strip() and not line.startswith("|"):
            rows.append([field.strip() for field in line.split(separator)])
            if len(rows[-1]) != n_fields:
                raise ValueError(f"{path}, line {number}: expected {n_fields} fields, got {len(rows[-1])}.")
    if not rows:
        raise ValueError(f"{path} has no rows.")
    return np.array(rows)


def encode(values: np.ndarray, codes: dict[str, int], path: Path) -> np.ndarray:
    """Look up each of the `values` read from `path` in `codes`."""
    try:
        return np.array([codes[value] for value in values.tolist()])
    except KeyError as error:
        raise ValueError(f"{path} holds {error}; expected one of {', '.join(codes)}.") from None


def check_choice(key: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{key} is {value!r}; use one of {', '.join(map(repr, choices))}.")


def as_table(X: np.ndarray) -> np.ndarray:
    """Give (n, d) values the shape (n, 1, d, 1)."""
    return X[:, None, :, None]


class ds_base:
    """Base class of the loaders. A subclass reads its files and calls `store`.

    Parameters
    ----------
    data_set : "train", "test" or "all"
    norm : whether MNIST and CIFAR-10 pixels are divided by 255
    layout_x : "tensor" (n, c, h, w), "vector" (n, c*h*w) or, where w is 1, "sequence" (n, h, c)
    layout_y : "label", or "bin" for one-hot rows
    conf : accepted for old configs, with no effect
    """

    data_sets: tuple[str, ...] | None = ("train", "test", "all")
    layouts: tuple[str, ...] = ("tensor", "vector", "sequence")

    def __init__(
        self,
        data_set: str = "train",
        norm: bool = False,
        layout_x: str = "tensor",
        layout_y: str = "label",
        conf: Any = None,
    ) -> None:
        if self.data_sets is not None:
            check_choice("data_set", data_set, self.data_sets)
        check_choice("norm", norm, (False, True))
        check_choice("layout_x", layout_x, self.layouts)
        check_choice("layout_y", layout_y, ("label", "bin"))
        self.data_set = data_set
        self.norm = norm
        self.layout_x = layout_x
        self.layout_y = layout_y
        self.conf = conf

    def store(self, X: Any, y: np.ndarray, n_classes: int) -> None:
        """Set `X`, `y` and `n_classes`, laid out as asked, from X (n, c, h, w) and labels from 0."""
        if self.layout_x == "vector":
            X = X.reshape(len(X), -1)
        elif self.layout_x == "sequence":
            if X.ndim != 4 or X.shape[3] != 1:
                raise ValueError(f"layout_x 'sequence' needs data of shape (n, c, h, 1), not {X.shape}.")
            X = X[..., 0].transpose(0, 2, 1)
        self.X = X
        self.y = np.eye(n_classes, dtype=np.float32)[y] if self.layout_y == "bin" else y
        self.n_classes = n_classes

    def _read_parts(self, read: Callable[[str], Samples]) -> Samples:
        """The rows of `data_set`, where `read("train")` and `read("test")` give the published parts."""
        if self.data_set != "all":
            return read(self.data_set.removesuffix("-small"))
        X, y = zip(read("train"), read("test"), strict=True)
        return np.concatenate(X), np.concatenate(y)

    def _split(self, X: np.ndarray, y: np.ndarray, **split: float) -> Samples:
        """The rows of `data_set` under a stratified split, where none is published."""
        if self.data_set == "all":
            return X, y
        train, test = train_test_split(np.arange(len(y)), stratify=y, **split)
        rows = train if self.data_set == "train" else test
        return X[rows], y[rows]


class TenClassImages(ds_base):
    """What MNIST and CIFAR-10 share: small subsets, and `norm`."""

    data_sets = ("train", "test", "all", "train-small", "test-small")

    def _store_images(self, read: Callable[[str], Samples], small_train: int) -> None:
        X, y = self._read_parts(read)
        rows = slice({"train-small": small_train, "test-small": 1000}.get(self.data_set))
        self.store(X[rows] / np.float32(255) if self.norm else X[rows], y[rows], 10)
