"""Coded data as the trees see it: tables and sliding windows alike."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .layout import CHUNK_BYTES, MAX_FEATURES


@dataclass(frozen=True, eq=False)
class CodedRows:
    """Feature f of window p of sample s is `data[s].ravel()[positions[p] + offsets[f]]`.

    A table has the one position 0, and offsets 0, 1, 2, ...
    """

    data: np.ndarray
    positions: np.ndarray
    offsets: np.ndarray

    def __post_init__(self) -> None:
        data = self.data
        if data.dtype not in (np.uint8, np.uint16) or data.ndim < 2 or not data.flags.c_contiguous:
            raise ValueError(
                "Coded data must be a C-contiguous uint8 or uint16 array of two or more axes, "
                f"got {data.dtype} in shape {data.shape} with strides {data.strides}."
            )
        size = math.prod(data.shape[1:])
        positions = checked_indices(self.positions, size, "positions")
        offsets = checked_indices(self.offsets, size, "offsets")
        if not (len(positions) and 0 < len(offsets) <= MAX_FEATURES):
            raise ValueError(
                f"Expected at least one position and 1 to {MAX_FEATURES} features, "
                f"got {len(positions)} and {len(offsets)}."
            )
        if (last := int(positions.max() + offsets.max())) >= size:
            raise ValueError(f"A window reaches element {last} of a sample that has {size}.")

    def in_bytes(self) -> tuple[np.ndarray, bool, int, np.ndarray, np.ndarray]:
        """For kernels: the bytes, whether a code has two, a sample's size, the positions and the offsets."""
        size = self.data.itemsize
        return (
            self.data.reshape(-1).view(np.uint8),
            size == 2,
            math.prod(self.data.shape[1:]) * size,
            np.multiply(self.positions, size, dtype=np.int64),
            np.multiply(self.offsets, size, dtype=np.int64),
        )

    @cached_property
    def chunks(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Groups of adjacent features that one read can fetch.

        Returns the offset and the rank of each chunk's first feature, and the rank of every feature's offset.
        """
        order = np.argsort(self.offsets, kind="stable")
        offsets, counted = self.offsets[order].astype(np.int64), np.arange(len(order))
        run_starts = np.maximum.accumulate(counted * (np.diff(offsets, prepend=0) != 1))
        firsts = np.flatnonzero((counted - run_starts) % (CHUNK_BYTES // self.data.itemsize) == 0)
        return offsets[firsts], firsts, np.argsort(order)


def checked_indices(indices: np.ndarray, size: int, name: str) -> np.ndarray:
    """`indices` as a contiguous int64 vector, if all are in 0..size-1."""
    indices = np.asarray(indices)
    if indices.ndim != 1 or indices.dtype.kind not in "iu":
        raise ValueError(
            f"{name} must be a vector of integers, got {indices.dtype} in shape {indices.shape}."
        )
    checked = np.ascontiguousarray(indices, np.int64)
    # Negative numbers are huge when read as unsigned, so one pass finds both faults.
    if len(checked) and checked.view(np.uint64).max() >= size:
        raise ValueError(f"{name} must lie in 0..{size - 1}, got {indices.min()}..{indices.max()}.")
    return checked
