"""CIFAR-10, by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton."""

from typing import Any

import numpy as np

from gcforest.datasets.ds_base import Samples, TenClassImages, find_file, keras_folder
from gcforest.datasets.ds_pickle import read_pickle

_PUBLISHED = "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz (unpack it)"


class CIFAR10(TenClassImages):
    """Type `cifar10`: uint8 (n, 3, 32, 32)."""

    def __init__(self, **common: Any) -> None:
        super().__init__(**common)
        self._store_images(_read_part, small_train=1000)


def _read_part(part: str) -> Samples:
    names = [f"data_batch_{number}" for number in range(1, 6)] if part == "train" else ["test_batch"]
    images, labels = zip(*(_read_batch(f"cifar-10-batches-py/{name}") for name in names), strict=True)
    return np.concatenate(images).reshape(-1, 3, 32, 32), np.concatenate(labels).astype(np.uint8)


def _read_batch(name: str) -> list[Any]:
    in_keras = (keras_folder() / name, keras_folder() / "cifar-10-batches-py-target" / name)
    return read_pickle(find_file(f"cifar10/{name}", _PUBLISHED, also=in_keras), ["data", "labels"])
