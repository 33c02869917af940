"""A user's table, in any form, as the one matrix that the cascade reads."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from gcforest.estimators.target import Target
from gcforest.tables.columns import Column, fit_column, may_name_an_id, numbers_the_rows
from gcforest.utils.inputs import as_array, unmasked

# A sparse table stays sparse if it has more cells than this, and few of them are filled.
_MOST_DENSE_CELLS = 1 << 22
_MOST_SPARSE_SHARE = 0.25
# The trees read a byte for each cell, so of a very wide sparse table only the fullest columns are kept.
_MOST_SPARSE_CELLS = 1 << 29
_LEAST_SPARSE_COLUMNS = 2000


def as_table(X: Any) -> Any:
    """X as a DataFrame, a CSR matrix or an array of numbers, with at least one row and one column."""
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X is empty: its shape is {X.shape}")
        # scikit-learn refuses names of which only some are text, as joining a table to an array gives.
        names = X.columns.tolist() if X.columns.dtype == object else []
        is_mixed = len({isinstance(name, str) for name in names}) > 1
        return X.set_axis(list(map(str, names)), axis=1) if is_mixed else X
    X = unmasked(X)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return np.asarray(X)
    columns = getattr(X, "columns", None)
    if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "US":
        X = np.array(X, object)  # keeps the numbers and NaN among the text
    table = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False, input_name="X")
    if sparse.issparse(table) or (columns is None and table.dtype.kind in "biuf"):
        return table
    return pd.DataFrame(table, columns=columns)


@dataclass(frozen=True, eq=False)
class TableLayout:
    """How the training table was read. Without `columns`, each column is a number and its own feature."""

    n_columns: int
    labels: list[str] | None = None  # of a DataFrame's columns
    columns: list[Column] | None = None
    sparse_columns: np.ndarray | None = None  # those that are kept, if the matrix is sparse

    @classmethod
    def fit(cls, table: Any, target: Target, seed: int) -> tuple["TableLayout", Any]:
        """The layout of a result of `as_table`, and its matrix for training."""
        if not isinstance(table, pd.DataFrame):
            cells = table.shape[0] * table.shape[1]
            is_large = sparse.issparse(table) and cells > _MOST_DENSE_CELLS
            stays_sparse = is_large and table.nnz < _MOST_SPARSE_SHARE * cells
            layout = cls(table.shape[1], sparse_columns=_fullest_columns(table) if stays_sparse else None)
            return layout, layout.encode(table)
        labels = list(map(str, table.columns))
        suspects = (table.iloc[:, i] for i, label in enumerate(labels) if may_name_an_id(label))
        if _holds_plain_numbers(table) and not any(map(numbers_the_rows, suspects)):
            layout = cls(len(labels), labels)
            return layout, layout.encode(table)
        columns, parts = zip(*(fit_column(values, target, seed) for _, values in table.items()), strict=True)
        return cls(len(labels), labels, list(columns)), _side_by_side(parts)

    @property
    def sources(self) -> np.ndarray:
        """For each feature of the matrix, the user's column that it came from."""
        if self.sparse_columns is not None:
            return self.sparse_columns
        widths = 1 if self.columns is None else [column.width for column in self.columns]
        return np.repeat(np.arange(self.n_columns), widths)

    def in_training_order(self, table: Any) -> Any:
        """A DataFrame that has the training columns in another order, put in theirs."""
        if self.labels is None or not isinstance(table, pd.DataFrame):
            return table
        given = list(map(str, table.columns.tolist()))
        place = {label: i for i, label in enumerate(given)}
        if given == self.labels or len(place) < len(given) or sorted(given) != sorted(self.labels):
            return table
        return table.iloc[:, [place[label] for label in self.labels]]

    def encode(self, table: Any) -> Any:
        """The matrix of a table that has the training columns in their order."""
        is_frame = isinstance(table, pd.DataFrame)
        if self.columns is not None or (is_frame and not _holds_plain_numbers(table)):
            frame = table if is_frame else pd.DataFrame(as_array(table) if sparse.issparse(table) else table)
            pairs = zip(self.columns or [Column("number")] * self.n_columns, frame.items(), strict=True)
            table = _side_by_side([column.encode(values) for column, (_, values) in pairs])
        elif is_frame:
            table = table.to_numpy(np.result_type(*set(table.dtypes)))
        if self.sparse_columns is None:
            return as_array(table)
        matrix = sparse.csr_array(table, dtype=np.float32)
        if np.isinf(matrix.data).any():
            raise ValueError("X holds an infinity; use NaN for a missing value")
        return matrix[:, self.sparse_columns]


def _fullest_columns(matrix: Any) -> np.ndarray:
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    room = max(_LEAST_SPARSE_COLUMNS, _MOST_SPARSE_CELLS // matrix.shape[0])
    return np.sort(np.argsort(-counts, kind="stable")[: np.clip(np.count_nonzero(counts), 1, room)])


def _holds_plain_numbers(frame: pd.DataFrame) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in set(frame.dtypes))


def _side_by_side(parts: Any) -> np.ndarray:
    matrix = np.concatenate(parts, axis=1, dtype=np.float64)
    # With every column ignored, trees still need something to find constant.
    return matrix if matrix.size else np.zeros((len(matrix), 1))
