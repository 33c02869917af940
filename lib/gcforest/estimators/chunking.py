"""Predicting a chunk of samples at a time, so that memory does not grow with their number."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing, indexable

from gcforest.estimators.rows import chunks
from gcforest.utils.inputs import split_groups

VALUES_A_CHUNK = 1 << 24


def in_chunks(function: Callable[[Any], Any], X: Any, width: int, groups: bool = False) -> Any:
    """`function(X)`, for a function that treats each sample on its own and gives an array or a list of them.

    `width` is about how many values it holds for a sample. With `groups`, X may be a list of feature groups.
    """
    parts, size = split_groups(X) if groups else [X], max(1, VALUES_A_CHUNK // max(1, width))
    lengths = {_length(part) for part in parts}
    if len(lengths) > 1 or (n_samples := lengths.pop()) <= size:  # `function` says what is wrong with X
        return function(X)
    is_single, parts = parts[0] is X, indexable(*parts)
    wholes: list[np.ndarray] = []
    for chunk in chunks(n_samples, size):
        taken = [_safe_indexing(part, chunk) for part in parts]
        try:
            result = function(taken[0] if is_single else taken)
        except ValueError as error:
            if chunk.start:
                raise ValueError(f"in the rows from {chunk.start} on, counted from there: {error}") from error
            raise
        arrays = result if isinstance(result, list) else [result]
        wholes = wholes or [np.empty((n_samples, *array.shape[1:]), array.dtype) for array in arrays]
        for whole, array in zip(wholes, arrays, strict=True):
            whole[chunk] = array
    return wholes if isinstance(result, list) else wholes[0]


def _length(part: Any) -> int:
    shape = (len(part),) if isinstance(part, list | tuple) else getattr(part, "shape", ())
    return shape[0] if shape else 0
