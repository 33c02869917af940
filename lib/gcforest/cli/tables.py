"""Users' tables, ready for training, prediction and evaluation.

A mistake in a file is a one-line ValueError, and a file that cannot be opened is an OSError.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from gcforest.cli.cells import warn_of_near_twins
from gcforest.cli.column_types import TypedReader, as_model_input
from gcforest.cli.form import Form, Labelled
from gcforest.cli.names import find_column, find_columns
from gcforest.cli.options import CLASSIFICATION, ReadOptions
from gcforest.cli.reading import is_parquet, iter_cells, read_cells
from gcforest.cli.targets import has_target, read_target, refuse_non_classes, suggest_task
from gcforest.utils.files import PathLike

_DEFAULTS = ReadOptions()


def read_for_training(
    path: PathLike,
    target: str,
    options: ReadOptions = _DEFAULTS,
    task: str | None = None,
    ignore: Iterable[str] = (),
) -> Labelled:
    """Read a whole file and learn its form, leaving out the columns `ignore`.

    `task` is "classification", "regression", or None for the one that the target suggests.
    """
    cells = read_cells(path, options)
    _refuse_totals(cells)
    cells, target, left_out = _rows_with_target(cells, target, options)
    features = cells.drop(columns=[target, *find_columns(cells.columns, ignore)])
    as_text = find_columns(cells.columns, options.text_columns)
    reader = TypedReader(replace(options, text_columns=tuple(features.columns.intersection(as_text))))
    X, schema = reader.learn(features)
    if not schema:
        raise ValueError(f"{path} has no column with values to learn from, besides {target!r}.")
    task = task or (CLASSIFICATION if target in as_text else suggest_task(cells[target], options))
    y = read_target(cells[target], task, reader)
    if task == CLASSIFICATION:
        refuse_non_classes(cells[target], options)
        warn_of_near_twins(target, pd.unique(y))
    return Labelled(as_model_input(X, schema), y, Form(target, task, schema, list(cells.columns)), left_out)


def read_for_evaluation(
    path: PathLike, form: Form, options: ReadOptions = _DEFAULTS, classes: Iterable[str] = ()
) -> Labelled:
    """Read a whole file as in training. Labels are spelled like the model's `classes`."""
    cells = read_cells(path, options, in_seconds=form.from_python)
    if not options.header and not is_parquet(path):
        cells = _named_by_position(cells, form, with_target=True)
    cells, target, left_out = _rows_with_target(cells, form.target, options)
    reader = TypedReader(options)
    X = _features(cells if form.schema else cells.drop(columns=target), form, reader)
    return Labelled(X, read_target(cells[target], form.task, reader, classes), form, left_out)


def read_for_prediction(
    path: PathLike,
    form: Form,
    options: ReadOptions = _DEFAULTS,
    keep: Sequence[str] = (),
    chunk_rows: int | None = None,
) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Yield `(X, kept)` for each chunk: the features as in training, and the `keep` columns as typed.

    Every row comes back, in order. Columns are matched by name, and others are ignored.
    """
    reader = TypedReader(options)
    for cells in iter_cells(path, options, chunk_rows, in_seconds=form.from_python):
        if not options.header and not is_parquet(path):
            cells = _named_by_position(cells, form, with_target=False)
        kept = cells[find_columns(cells.columns, keep)]
        if form.schema is None:
            cells = cells.drop(columns=[*kept.columns, form.target], errors="ignore")
        yield _features(cells, form, reader), kept


def _features(cells: pd.DataFrame, form: Form, reader: TypedReader) -> Any:
    if form.schema is None:
        return reader.apply(cells, [{"name": name, "type": "number"} for name in cells.columns]).to_numpy()
    return as_model_input(reader.apply(cells, form.schema), form.schema)


def _named_by_position(cells: pd.DataFrame, form: Form, with_target: bool) -> pd.DataFrame:
    """The training file's names, for a file with all of its columns or with just those that are needed."""
    if form.schema is None:
        return cells
    needed = {entry["name"] for entry in form.schema} | ({form.target} if with_target else set())
    choices = [form.columns, [name for name in form.columns if name in needed]]
    if not with_target:
        choices.append([name for name in form.columns if name != form.target])
    by_count = {len(names): names for names in choices}
    if cells.shape[1] not in by_count:
        raise ValueError(
            f"The file has {cells.shape[1]} columns, but without a header it needs "
            f"{' or '.join(map(str, sorted(by_count)))}, as in training. See --header and --separator."
        )
    return cells.set_axis(by_count[cells.shape[1]], axis=1)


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
