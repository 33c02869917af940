"""A window layer's top, computed only when and as far as it is needed."""

from typing import Any

import numpy as np

from gcforest.estimators.member import Member
from gcforest.estimators.rows import Windows
from gcforest.estimators.stage import Reducer, held_out_vectors, predict_vectors
from gcforest.estimators.target import Target


class ClassMaps:
    """The array (samples, classes, down, across) of a member's vectors for every window.

    It is often many times larger than the data, so pooling reads it in chunks through `reduced`, and it
    exists whole only once somebody calls `np.asarray` on it. With a `target`, the vectors are held out.
    """

    def __init__(
        self,
        member: Member,
        windows: Windows,
        n_classes: int,
        n_jobs: int | None,
        target: Target | None = None,
    ) -> None:
        self.shape = (windows.n_samples, n_classes, *windows.grid)
        self._member, self._n_jobs, self._target = member, n_jobs, target
        # Not the windows themselves, which would keep a coded copy of the images for every grain.
        self._images, self._window_shape = windows.images, windows.shape
        self._whole: np.ndarray | None = None

    def reduced(self, reduce: Reducer) -> np.ndarray:
        """`reduce(maps)`, for a function that treats each sample on its own."""
        if self._whole is not None:
            return reduce(self._whole)

        def reduce_vectors(vectors: np.ndarray) -> np.ndarray:
            return reduce(vectors.reshape(len(vectors), *self.shape[2:], -1).transpose(0, 3, 1, 2))

        windows = Windows(self._images, self._window_shape)
        if self._target is None:
            return predict_vectors([self._member], windows, self._n_jobs, reduce_vectors)[0]
        return held_out_vectors([self._member], windows, self._target, self._n_jobs, reduce_vectors)[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        self._whole = self.reduced(lambda maps: maps)
        return np.array(self._whole, dtype, copy=copy)


def reduce_samples(maps: np.ndarray | ClassMaps, reduce: Reducer) -> np.ndarray:
    return maps.reduced(reduce) if isinstance(maps, ClassMaps) else reduce(maps)
