"""The one place where columns get their types: number, date, boolean or text.

A schema is plain JSON: a list of `{"name": ..., "type": ...}`, one for each column. A number column written
with commas also has "decimal", a date column that showed its order has "date_order", and a text column with
few values has "values": those seen more than once, so that no name or id ends up in a model file.
"""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gcforest.cli.notation import Readings, read_booleans, read_dates, read_numbers
from gcforest.cli.options import ReadOptions
from gcforest.cli.reading import find_column, find_columns

logger = logging.getLogger(__name__)

Schema = list[dict[str, Any]]

# A column with this share of numbers or dates is one with mistakes in it, and not text.
_NEARLY_ALL = 0.9
_FEW_VALUES = 100
_MILLISECONDS_A_DAY = 86_400_000
_DASHES = ("-", "–", "—", ".")
_BLANK_OR_NOT_ASCII = re.compile(r"[^!-~]")
_SETTING = {"number": "decimal", "date": "date_order"}
_FLAGS = {"number": "--decimal . or --decimal ,", "date": "--date-order dmy or --date-order mdy"}


class Column:
    """A column of cells. Each distinct cell is interpreted once."""

    def __init__(self, cells: pd.Series, options: ReadOptions) -> None:
        self.cells, self.options = cells, options
        self.codes, distinct = pd.factorize(cells.to_numpy(object))
        self.texts: list[str] = distinct.tolist()
        if _BLANK_OR_NOT_ASCII.search("".join(self.texts)):
            self.texts = list(map(_tidy, self.texts))
        markers = {"", *(marker.casefold() for marker in options.missing)}
        self.present = np.array([text.casefold() not in markers for text in self.texts])
        self._readings: dict[str, Readings] = {}

    @cached_property
    def filled(self) -> np.ndarray:
        """Which distinct cells must hold a value, in a column that is not text: there a dash is a blank."""
        return self.present & [text not in _DASHES for text in self.texts]

    def readings(self, kind: str) -> Readings:
        """The distinct cells as values of a type, under each convention."""
        if kind not in self._readings:
            texts = [
                text if filled else "" for text, filled in zip(self.texts, self.filled.tolist(), strict=True)
            ]
            if kind == "number":
                found = read_numbers(texts)
            elif kind == "date":
                found = read_dates(
                    texts, ("dmy", "mdy", "ymd") if self.options.date_order else ("dmy", "mdy")
                )
            else:
                found = read_booleans(texts)
            self._readings[kind] = found
        return self._readings[kind]

    def share(self, kind: str) -> float:
        """The share of the filled cells that some convention reads as this type."""
        values = np.fmin.reduce(list(self.readings(kind).values()))
        return np.count_nonzero(~np.isnan(values[self.codes])) / max(1, self.filled[self.codes].sum())

    def guess_type(self) -> str:
        kind = next((kind for kind in ("number", "date") if self.share(kind) >= _NEARLY_ALL), None)
        return kind or ("boolean" if self.share("boolean") == 1 else "text")

    def conventions(self, kind: str) -> list[str]:
        """The conventions that the options allow and under which every filled cell is of this type."""
        return [key for key, wrong in self._mistakes(kind).items() if not wrong.any()]

    def values(self, kind: str, shown: set[str], learned: str | None = None) -> tuple[np.ndarray, str | None]:
        """The cells as floats, and their convention if it mattered.

        Where the cells allow two, the one that the rest of the file has `shown` decides, or else the one
        `learned` in training.
        """
        readings, possible = self.readings(kind), self.conventions(kind)
        if not possible:
            raise self._unreadable(kind)
        first, last = readings[possible[0]], readings[possible[-1]]
        differ = self.filled & (first != last)
        if not differ.any():
            return first[self.codes], possible[0] if len(possible) == 1 else None
        if len(likely := shown.intersection(possible)) == 1:
            (chosen,) = likely
        elif kind == "number" and not any("," in text for text in self.texts):
            # 1.234 is a little over one, unless there is a sign of decimal commas.
            chosen = "." if "." in likely or learned != "," else ""
        else:
            chosen = "" if likely else learned or ""
        if chosen not in possible:
            raise ValueError(f"{self._cite(differ)} can be read in two ways. Say which with {_FLAGS[kind]}")
        return readings[chosen][self.codes], chosen

    def as_text(self, known: Iterable[str] = ()) -> np.ndarray:
        """The cells as strings, None where missing, spelled like the `known` values that they stand for."""
        values = set(known)
        texts = np.array(respell(self.texts, values), dtype=object)
        # A model that was fitted in Python may know "?" or "NA" as a category.
        texts[~self.present & [not text or text not in values for text in texts]] = None
        return texts[self.codes]

    def _given(self, kind: str) -> str | None:
        return {"number": self.options.decimal, "date": self.options.date_order}.get(kind)

    def _mistakes(self, kind: str) -> dict[str, np.ndarray]:
        return {
            key: self.filled & ~np.isfinite(values)
            for key, values in self.readings(kind).items()
            if self._given(kind) in (None, key)
        }

    def _unreadable(self, kind: str) -> ValueError:
        wrong, given = list(self._mistakes(kind).values()), self._given(kind)
        if (always := np.all(wrong, axis=0)).any():
            return ValueError(
                f"{self._cite(always)} is not a {'finite number' if kind == 'number' else kind}"
                f"{f' written with {given!r}' if given else ''}. Mend it, name it with --missing, or train "
                f"with --text {self.cells.name!r}."
            )
        return ValueError(f"{self._cite(wrong[0])} and {self._cite(wrong[1])} are written in different ways.")

    def _cite(self, distinct: np.ndarray) -> str:
        at = int(np.argmax(distinct[self.codes]))
        return f"{self.cells.iloc[at][:60]!r} (row {self.cells.index[at]}, column {self.cells.name!r})"


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _loosely(text: str) -> str:
    return re.sub(r"(?<=\d)\.0+$|\.$", "", _tidy(text).casefold())


def respell(texts: Iterable[str], known: Iterable[str]) -> list[str]:
    """Replace each text by the one known value that differs only in case, spaces, or a final `.` or `.0`."""
    exact = set(known)
    if not exact:
        return list(texts)
    counts = Counter(map(_loosely, exact))
    spelling = {_loosely(value): value for value in exact if counts[_loosely(value)] == 1}
    return [text if text in exact else spelling.get(_loosely(text), text) for text in texts]


def warn_of_near_twins(name: str, values: Iterable[str]) -> None:
    """Log values that may be one value typed in two ways. They stay apart, as `a` and `A` can be."""
    seen: dict[str, str] = {}
    for value in values:
        if (twin := seen.setdefault(_loosely(value), value)) != value:
            logger.warning("Column %r has both %r and %r; they count as different values.", name, twin, value)
            return


class TypedReader:
    """Gives types to the cells of one file, chunk by chunk.

    It remembers which decimal mark and date order the file has shown, since one `12,5` or `31/01/2024`
    settles every `1,234` and `01/02/2024`. Typed frames hold float64 (dates as days since 1970, booleans as
    0 and 1, NaN where missing), and text columns hold strings (None where missing).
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
        self._observe(columns, schema)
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
        self._observe(columns, schema)
        typed = {}
        for entry in schema:
            name, kind, column = entry["name"], entry["type"], columns[entry["name"]]
            if kind == "text":
                typed[name] = column.as_text(entry.get("values", ()))
                continue
            if kind != "date" and not column.conventions(kind):  # 1 and 0 stand for true and false, and back.
                kind = next((other for other in ("number", "boolean") if column.conventions(other)), kind)
            typed[name], _ = column.values(kind, self.shown, entry.get(_SETTING.get(kind, "")))
        return _frame(typed, cells.index)

    def _observe(self, columns: dict[str, Column], schema: Schema) -> None:
        for entry in schema:
            if entry["type"] in _SETTING:
                possible = columns[entry["name"]].conventions(entry["type"])
                if len(possible) == 1:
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
