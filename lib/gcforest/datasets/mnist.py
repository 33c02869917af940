"""MNIST, by Yann LeCun, Corinna Cortes and Christopher J. C. Burges."""

import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pooch

from gcforest.datasets.ds_base import TenClassImages, find_file, keras_folder

URL = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/mnist.npz"
SHA256 = "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1"
_SAMPLE = Path(__file__).parent / "data" / "mnist_sample.npz"
_KEYS = ("x_train", "y_train", "x_test", "y_test")


@dataclass(frozen=True)
class MnistData:
    """Images as uint8 (n, 28, 28), digits as uint8 (n,), and a phrase saying which copy they come from."""

    x_train: np.ndarray
    y_train: np.ndarray
    x_test: np.ndarray
    y_test: np.ndarray
    source: str


def find_mnist(path: str | os.PathLike[str] | None = None, download: bool = False) -> MnistData:
    """Load the first of these that applies.

    1. The npz file at `path`, with Keras's keys `x_train`, `y_train`, `x_test` and `y_test`.
    2. With `download`, the published file, fetched once into the user's cache and checked against its hash.
    3. A copy already in that cache, or in Keras's.
    4. The packaged sample of 5,000 training and 1,000 test images.

    >>> data = find_mnist()
    >>> data.x_train.shape[1:]
    (28, 28)
    """
    if path is not None:
        return _read(Path(path), f"the file {path}")
    if download:
        cached = _cached_copy()
        pooch.retrieve(URL, f"sha256:{SHA256}", fname=cached.name, path=cached.parent)
    for copy, owner in ((_cached_copy(), "the downloaded copy"), (_keras_copy(), "Keras's copy")):
        if copy.exists():
            return _read(copy, f"{owner} at {copy}")
    return _read(_SAMPLE, "the packaged sample (5,000 training and 1,000 test images)")


def _cached_copy() -> Path:
    return Path(pooch.os_cache("gcforest"), "mnist.npz")


def _keras_copy() -> Path:
    return keras_folder() / "mnist.npz"


def _read(path: Path, source: str) -> MnistData:
    wanted = f"an npz file with the arrays {', '.join(_KEYS)}"
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = {key: np.asarray(archive[key]) for key in _KEYS}
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is not {wanted}: {error}") from error
    for part in ("train", "test"):
        x, y = arrays[f"x_{part}"], arrays[f"y_{part}"]
        if x.shape[1:] != (28, 28) or len(x) == 0:
            raise ValueError(
                f"{path}: x_{part} has shape {x.shape}; expected (n, 28, 28), n being 1 or more."
            )
        if y.shape not in ((len(x),), (len(x), 1)):
            raise ValueError(f"{path}: y_{part} has shape {y.shape}; expected ({len(x)},), a label an image.")
        arrays[f"x_{part}"] = _as_bytes(x, 255, f"{path}: x_{part}")
        arrays[f"y_{part}"] = _as_bytes(y.ravel(), 9, f"{path}: y_{part}")
    return MnistData(**arrays, source=source)


def _as_bytes(values: np.ndarray, largest: int, name: str) -> np.ndarray:
    if values.dtype.kind in "uif" and values.min() >= 0 and values.max() <= largest:
        as_bytes = values.astype(np.uint8, copy=False)
        if np.array_equal(as_bytes, values):
            return as_bytes
    raise ValueError(
        f"{name} must hold whole numbers from 0 to {largest}, but has other {values.dtype} values."
    )


class MNIST(TenClassImages):
    """Type `mnist`: the full set as uint8 (n, 1, 28, 28). The packaged sample never stands in for it."""

    def __init__(self, **common: Any) -> None:
        super().__init__(**common)
        path = find_file("mnist/mnist.npz", URL, also=(_cached_copy(), _keras_copy()))
        data = find_mnist(path)
        parts = {"train": (data.x_train[:, None], data.y_train), "test": (data.x_test[:, None], data.y_test)}
        self._store_images(parts.__getitem__, small_train=2000)
