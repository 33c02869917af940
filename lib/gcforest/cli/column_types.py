"""The one place where columns get their types: number, date, boolean or text.

A schema is plain JSON: a list of `{"name": ..., "type": ...}`, one for each column. A number column written
with commas also has "decimal", a date column that showed its order has "date_order", and a text column with
few values has "values": those seen more than once, so that no name or id ends up in a model file.

A model from Python may also have the type "duration", and "stand_for" where its categories were not text.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gcforest.cli.categories import CategoryColumn
from gcforest.cli.cells import Column, warn_of_near_twins
from gcforest.cli.names import find_column, find_columns
from gcforest.cli.options import ReadOptions

Schema = list[dict[str, Any]]

_FEW_VALUES = 100
_MILLISECONDS_A_DAY = 86_400_000
_SETTING = {"number": "decimal", "date": "date_order"}


class TypedReader:
    """Gives types to the cells of one file, chunk by chunk.

    It remembers which decimal mark and date order the file has shown, since one `12,5` or `31/01/2024`
    settles every `1,234` and `01/02/2024`. Typed frames hold float64 (dates as days since 1970, durations as
    seconds, booleans as 0 and 1, NaN where missing), and text columns hold strings (None where missing).
    """

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.shown: set[str] = set()

    def learn(self, cells: pd.DataFrame) -> tuple[pd.DataFrame, Schema]:
        """Find each column's type. Columns with no value at all are left out."""
        as_text = find_columns(cells.columns, self.options.text_columns)
        columns = {name: Column(cells[name], self.options) for name in cells.columns}
        schema: Schema = [
            {"name": name, "type": "text" if name in as_text else column.guess_type()}
            for name, column in columns.items()
            if column.present.any()
        ]
        self._observe((columns[entry["name"]], entry["type"]) for entry in schema)
        typed = {}
        for entry in schema:
            name, kind, column = entry["name"], entry["type"], columns[entry["name"]]
            if kind == "text":
                typed[name] = column.as_text()
                counts = pd.Series(typed[name]).value_counts().sort_index()
                if len(counts) <= _FEW_VALUES:
                    entry["values"] = counts.index[counts > 1].tolist()
                    warn_of_near_twins(name, counts.index)
                continue
            typed[name], convention = column.values(kind, self.shown)
            if convention and (kind == "date" or any("," in text for text in column.texts)):
                entry[_SETTING[kind]] = convention
        return _frame(typed, cells.index), schema

    def apply(self, cells: pd.DataFrame, schema: Schema) -> pd.DataFrame:
        """Read the schema's columns, in its order and under its names, with the types found by `learn`."""
        names = [entry["name"] for entry in schema]
        found = [find_column(cells.columns, name) for name in names]
        if shared := [name for name, count in Counter(found).items() if count > 1]:
            raise ValueError(f"The model needs several columns named like {shared[0]!r}, but there is one.")
        columns = {name: Column(cells[own], self.options) for name, own in zip(names, found, strict=True)}
        categories = {
            entry["name"]: CategoryColumn(columns[entry["name"]], entry["stand_for"], entry["values"])
            for entry in schema
            if entry.get("stand_for")
        }
        self._observe((columns[entry["name"]], entry["type"]) for entry in schema)
        self._observe((each.to_read, each.kind) for each in categories.values())
        typed = {}
        for entry in schema:
            name, kind, column = entry["name"], entry["type"], columns[entry["name"]]
            if name in categories:
                typed[name] = categories[name].categories(self.shown)
                continue
            if kind == "text":
                typed[name] = column.as_text(entry.get("values", ()))
                continue
            if kind != "date" and not column.conventions(kind):  # 1 and 0 stand for true and false, and back.
                kind = next((other for other in ("number", "boolean") if column.conventions(other)), kind)
            typed[name], _ = column.values(kind, self.shown, entry.get(_SETTING.get(kind, "")))
        return _frame(typed, cells.index)

    def _observe(self, columns: Iterable[tuple[Column, str]]) -> None:
        for column, kind in columns:
            if kind in _SETTING and len(possible := column.conventions(kind)) == 1:
                self.shown.update(possible)


def _frame(typed: dict[str, np.ndarray], index: pd.Index) -> pd.DataFrame:
    # The dtype is stated so that a text column is the same in every chunk, even one where it is all blank.
    return pd.DataFrame(
        {name: pd.Series(values, index, values.dtype) for name, values in typed.items()}, index
    )


def as_model_input(typed: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """A typed frame with the dtypes by which the estimators know dates and categories."""
    changed: dict[str, Any] = {}
    for entry in schema:
        values = typed[entry["name"]].to_numpy()
        if entry["type"] == "date":
            changed[entry["name"]] = np.round(values * _MILLISECONDS_A_DAY).astype("datetime64[ms]")
        else:
            changed[entry["name"]] = pd.Categorical(values) if entry["type"] == "text" else values
    return pd.DataFrame(changed, typed.index)
