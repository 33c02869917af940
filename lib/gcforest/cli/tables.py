"""Users' tables, ready for training, prediction and evaluation.

A mistake in a file is a one-line ValueError, and a file that cannot be opened is an OSError.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gcforest.cli.column_types import Schema, TypedReader, warn_of_near_twins
from gcforest.cli.options import ReadOptions
from gcforest.cli.reading import FilePath, find_column, iter_cells, read_cells
from gcforest.cli.targets import CLASSIFICATION, has_target, read_target, suggest_task

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class LabelledTable:
    """Typed features (see `TypedReader`), their targets, and what is needed to read more files like it."""

    X: pd.DataFrame
    y: np.ndarray
    schema: Schema
    target: str
    task: str
    rows_without_target: int


def read_for_training(
    path: FilePath,
    target: str,
    options: ReadOptions = _DEFAULTS,
    task: str | None = None,
    ignore: Iterable[str] = (),
) -> LabelledTable:
    """Read a whole file and learn its schema, leaving out the columns `ignore`.

    `task` is "classification", "regression", or None for the one that the target suggests.
    """
    cells = read_cells(path, options)
    _refuse_totals(cells)
    cells, target, left_out = _rows_with_target(cells, target, options)
    features = cells.drop(columns=[target, *(find_column(cells.columns, name) for name in ignore)])
    reader = TypedReader(options)
    X, schema = reader.learn(features)
    if not schema:
        raise ValueError(f"{path} has no column with values to learn from, besides {target!r}.")
    task = task or suggest_task(cells[target], options)
    y = read_target(cells[target], task, reader)
    if task == CLASSIFICATION:
        warn_of_near_twins(target, pd.unique(y))
    return LabelledTable(X, y, schema, target, task, left_out)


def read_for_evaluation(
    path: FilePath,
    schema: Schema,
    target: str,
    task: str,
    options: ReadOptions = _DEFAULTS,
    classes: Iterable[str] = (),
) -> LabelledTable:
    """Read a whole file under a stored schema. Labels are spelled like the model's `classes`."""
    cells, target, left_out = _rows_with_target(read_cells(path, options), target, options)
    reader = TypedReader(options)
    X = reader.apply(cells, schema)
    return LabelledTable(X, read_target(cells[target], task, reader, classes), schema, target, task, left_out)


def read_for_prediction(
    path: FilePath,
    schema: Schema,
    options: ReadOptions = _DEFAULTS,
    keep: Sequence[str] = (),
    chunk_rows: int | None = None,
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Yield `(X, kept)` for each chunk: the features under `schema`, and the `keep` columns as typed.

    Every row comes back, in order. Columns are matched by name, and others are ignored. A file without a
    header that has just as many columns as the schema is matched by position.
    """
    reader = TypedReader(options)
    for cells in iter_cells(path, options, chunk_rows):
        yield reader.apply(cells, schema), cells[[find_column(cells.columns, name) for name in keep]]


def _rows_with_target(
    cells: pd.DataFrame, target: str, options: ReadOptions
) -> tuple[pd.DataFrame, str, int]:
    target = find_column(cells.columns, target)
    rows = has_target(cells[target], options)
    if not rows.any():
        raise ValueError(f"No row has a value in the target column {target!r}.")
    return cells[rows], target, int((~rows).sum())


def _refuse_totals(cells: pd.DataFrame) -> None:
    first = cells.iloc[:, 0]
    if (
        first.iloc[-1].casefold() in ("total", "totals", "grand total")
        and (first == first.iloc[-1]).sum() == 1
    ):
        raise ValueError(f"The last row starts with {first.iloc[-1]!r}. Remove it: a total is not a sample.")
