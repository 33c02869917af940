"""Turning what users pass as X into checked arrays."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

# Values up to this size, and down to its inverse, leave room for sums and differences in float32.
FLOAT32_REACH = 1e30


def reach(values: np.ndarray) -> float:
    """The greatest size among the values that are not missing."""
    return max(
        -float(np.fmin.reduce(values, None, initial=0)), float(np.fmax.reduce(values, None, initial=0))
    )


def check_reach(values: np.ndarray, name: str, most: float, least: float = 0) -> None:
    """Refuse numbers that would overflow in the work ahead, or would all round to zero."""
    if values.dtype.kind == "f" and ((size := reach(values)) > most or 0 < size < least):
        limit = f"at most {most:g}" if size > most else f"at least {least:g}"
        raise ValueError(
            f"the largest value of {name} has size {size:.3g}, but must have {limit}; rescale {name}"
        )


def unmasked(X: Any) -> Any:
    """A masked array with NaN for its masked values, which NumPy and scikit-learn would read as data."""
    return np.where(X.mask, np.nan, X.data) if np.ma.isMaskedArray(X) and X.mask.any() else X


def as_array(X: Any, name: str = "X") -> np.ndarray:
    """X as a numeric array with a row for each sample. NaN is a missing value; infinities are refused."""
    try:
        array = X.toarray() if sparse.issparse(X) else np.asarray(unmasked(X))
        if array.dtype.kind in "OUS":
            array = X.to_numpy(float, na_value=np.nan) if hasattr(X, "iloc") else array.astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim == 0 or array.size == 0:
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    if array.dtype.kind == "f" and reach(array) == np.inf:
        row = np.argwhere(np.abs(array) > np.finfo(np.float64).max)[0, 0]
        raise ValueError(f"{name} holds an infinity in row {row}; use NaN for a missing value")
    return array.view(np.uint8) if array.dtype == bool else array


def split_groups(X: Any) -> list[Any]:
    is_groups = isinstance(X, list | tuple) and len(X) > 0 and all(getattr(part, "ndim", 0) for part in X)
    return list(X) if is_groups else [X]


def as_groups(X: Any, name: str = "X") -> list[np.ndarray]:
    """A list of arrays as that many feature groups; anything else as one."""
    parts = split_groups(X)
    groups = [as_array(part, name) for part in parts]
    if parts[0] is X and groups[0].ndim < 2:
        raise ValueError(
            f"{name} must have a row for each sample and at least one column; got shape {groups[0].shape}"
        )
    if len({len(group) for group in groups}) > 1:
        lengths = [len(group) for group in groups]
        raise ValueError(f"the feature groups of {name} must have the same number of rows; got {lengths}")
    return groups


def _column_names(part: Any) -> list[str] | None:
    names = list(getattr(part, "columns", ()))
    usable = names and all(isinstance(name, str) for name in names) and len(set(names)) == len(names)
    return names if usable else None


@dataclass(frozen=True)
class InputLayout:
    """The shape and the column names of each feature group in training, to hold new data against."""

    shapes: list[tuple[int, ...]]
    columns: list[list[str] | None]

    @classmethod
    def read(cls, X: Any, name: str = "X") -> tuple["InputLayout", list[np.ndarray]]:
        groups = as_groups(X, name)
        columns = [_column_names(part) for part in split_groups(X)]
        return cls([group.shape[1:] for group in groups], columns), groups

    @property
    def feature_names(self) -> np.ndarray | None:
        """The column names of a single table, as scikit-learn keeps them."""
        return np.array(self.columns[0], object) if len(self.columns) == 1 and self.columns[0] else None

    def conform(self, X: Any, name: str = "X") -> list[np.ndarray]:
        """New data as groups laid out as in training."""
        given, groups = self.read(X, name)
        if len(groups) != len(self.shapes) or not all(map(_same_layout, given.shapes, self.shapes)):
            raise ValueError(f"{name} has shape {given}, but the model was trained on {self}")
        for i, (names, expected) in enumerate(zip(given.columns, self.columns, strict=True)):
            if names and expected and names != expected:
                position = {column: j for j, column in enumerate(names)}
                if missing := [column for column in expected if column not in position]:
                    raise ValueError(f"{name} lacks columns that the model was trained on: {missing[:10]}")
                groups[i] = groups[i][:, [position[column] for column in expected]]
        return [group.reshape(len(group), *shape) for group, shape in zip(groups, self.shapes, strict=True)]

    def __str__(self) -> str:
        shapes = ["(" + ", ".join(["n", *map(str, shape)]) + ")" for shape in self.shapes[:8]]
        return shapes[0] if len(shapes) == 1 else f"{len(self.shapes)} feature groups: {', '.join(shapes)}"


def _same_layout(a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    """Whether two shapes differ only by flattening, or by axes of length 1."""
    long_axes = [[length for length in shape if length != 1] for shape in (a, b)]
    return long_axes[0] == long_axes[1] or (prod(a) == prod(b) and 1 in (len(a), len(b)))
