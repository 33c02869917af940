"""The target column: labels as typed, or numbers."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from gcforest.cli.cells import Column, respell
from gcforest.cli.column_types import TypedReader
from gcforest.cli.options import CLASSIFICATION, REGRESSION, ReadOptions

_FEW_CLASSES = 20


def has_target(cells: pd.Series, options: ReadOptions) -> np.ndarray:
    """Which rows have a target."""
    column = Column(cells, options)
    if column.guess_type() == "number":
        return column.filled[column.codes]
    present = column.present
    labels = np.array(column.texts)
    if present.any() and all(re.fullmatch("[A-Z]{2}", label) for label in labels[present]):
        present = present | (labels == "NA")  # Beside EU or ZA, it is a place.
    return present[column.codes]


def suggest_task(cells: pd.Series, options: ReadOptions) -> str:
    """Classification for text, codes such as 007, two values, a few repeated integers, or class numbers."""
    column = Column(cells, options)
    if column.guess_type() != "number" or any(re.fullmatch(r"0\d+", text) for text in column.texts):
        return CLASSIFICATION
    numbers = np.fmin.reduce(list(column.readings("number").values()))[column.filled]
    whole = (numbers[np.isfinite(numbers)] % 1 == 0).all()
    few = len(numbers) <= min(_FEW_CLASSES, len(cells) / 2)
    counts = np.bincount(column.codes)[column.filled]
    # 0, 1, 2 and so on, about equally often. Counts and ages thin out towards their ends.
    numbered = numbers.min() in (0, 1) and np.ptp(numbers) + 1 == len(numbers)
    even = counts.min() >= max(2, counts.mean() / 2)
    return CLASSIFICATION if len(numbers) <= 2 or (whole and (few or (numbered and even))) else REGRESSION


def refuse_non_classes(cells: pd.Series, options: ReadOptions) -> None:
    """Labels are strings, so the classifier cannot see for itself that they are measurements or ids."""
    count = cells.nunique()
    if count > len(cells) / 2 and suggest_task(cells, options) == REGRESSION:
        raise ValueError(
            f"The target {cells.name!r} has {count} distinct numbers in {len(cells)} rows, too many for "
            "classes. Use the regressor: --task regression."
        )
    if count > max(_FEW_CLASSES, 0.9 * len(cells)):
        raise ValueError(f"The target {cells.name!r} has a different value in nearly every row. Is it an id?")


def read_target(cells: pd.Series, task: str, reader: TypedReader, classes: Iterable[str] = ()) -> np.ndarray:
    """Cells that all hold a target, as float64 for regression and as strings for classification.

    Labels stay as typed, except that `>50K.` or `1.0` becomes `>50K` or `1` if that is one of `classes`.
    """
    if task == REGRESSION:
        return Column(cells, replace(reader.options, missing=())).values("number", reader.shown)[0]
    codes, labels = pd.factorize(cells.str.normalize("NFC").to_numpy(object))
    return np.array(respell(labels, classes), dtype=object)[codes]
