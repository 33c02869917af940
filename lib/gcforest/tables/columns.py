"""One column of a user's table as numbers: numbers, dates, or categories."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from gcforest.estimators.target import Target
from gcforest.tables.categories import fit_categories

_DATE_FEATURES = 4
_SECONDS_A_DAY = 86_400
_ISO_DATE = re.compile(r"\s*\d{4}-\d\d-\d\d")
_ID_NAME = re.compile(r"(^|[^A-Za-z])(?i:id|index)$|[a-z](Id|ID)$|^Unnamed: 0$")
# This many distinct whole numbers fill half of their range only if they count the rows.
_LEAST_ROWS_WITH_GAPS = 30
_DATE_CONTENTS = {"datetime64", "datetime", "date", "period"}
_NUMBER_CONTENTS = {
    "integer",
    "floating",
    "mixed-integer-float",
    "decimal",
    "boolean",
    "timedelta64",
    "timedelta",
    "complex",
}
_MOST_WORDS, _NUMERALS_A_WORD = 3, 8
_PROBED_VALUES = 100
# Joining or saving a table may turn its booleans into numbers.
_OTHER_SPELLING = {"True": "1", "False": "0", "1": "True", "0": "False"}


@dataclass(frozen=True, eq=False)
class Column:
    """`kind` is "number", "numeral" (text that spells numbers), "date", "category" or "ignored".

    `features` has a row for each of the `categories`, and a last one for any other value. `content` is what
    the training values were, in the words of pandas' `infer_dtype`, or "" if that is not known.
    """

    kind: str
    categories: list[str] = field(default_factory=list)
    features: np.ndarray = field(default_factory=lambda: np.empty((1, 0)))
    content: str = ""

    @property
    def width(self) -> int:
        return {"number": 1, "numeral": 1, "date": _DATE_FEATURES}.get(self.kind, len(self.features.T))

    def encode(self, values: pd.Series) -> np.ndarray:
        """The features of `values`, a row for each."""
        if self.kind == "ignored":
            return np.empty((len(values), 0))
        if self.kind == "category":
            codes, keys = _keys(values)
            place = {category: i for i, category in enumerate(self.categories)}
            place = {other: place[key] for key, other in _OTHER_SPELLING.items() if key in place} | place
            return self.features[np.array([place.get(key, -1) for key in keys])[codes]]
        try:
            return (
                _dates(values) if self.kind == "date" else _numbers(values, self.kind == "numeral")[:, None]
            )
        except (TypeError, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise ValueError(f"column {values.name!r} of X must hold {self.kind}s: {reason}") from None


def fit_column(values: pd.Series, target: Target, seed: int) -> tuple[Column, np.ndarray]:
    """How to read a column, and its training features."""
    is_categorical = isinstance(values.dtype, pd.CategoricalDtype)
    content = types.infer_dtype(values.cat.categories if is_categorical else values.dropna())
    column = Column(_kind(values, content), content=content)
    if column.kind == "category":
        codes, keys = _keys(values)
        kept, features, held_out = fit_categories(codes, target, seed)
        if len(kept):
            return Column("category", keys[kept].tolist(), features, content), held_out
        column = Column("ignored")
    return column, column.encode(values)


def may_name_an_id(name: Any) -> bool:
    return str(name).lower().endswith("id") or bool(_ID_NAME.search(str(name)))


def numbers_the_rows(values: pd.Series) -> bool:
    """Whether the column is named as an id and holds a different whole number in each row.

    A name that merely ends in "id" may be PASSENGERID or "paid". Its numbers must also be consecutive, but
    for the gaps that splitting off a test set leaves.
    """
    if not may_name_an_id(values.name) or not values.is_unique:
        return False
    numbers = _numbers(values, True)
    room = len(numbers) * (1 if len(numbers) < _LEAST_ROWS_WITH_GAPS else 2)
    return bool((numbers % 1 == 0).all() and (_ID_NAME.search(str(values.name)) or np.ptp(numbers) < room))


def _kind(values: pd.Series, content: str) -> str:
    present = values.dropna()
    if present.empty:
        return "ignored"
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "category"
    if content in _DATE_CONTENTS:
        return "date"
    if content in _NUMBER_CONTENTS:
        return "ignored" if numbers_the_rows(values) else "number"
    codes, keys = _keys(present)
    if _are_numerals(keys[:_PROBED_VALUES]) and _are_numerals(keys):
        return "ignored" if numbers_the_rows(values) else "numeral"
    return "date" if _ISO_DATE.match(keys[codes[0]]) and _are_dates(keys) else "category"


def _are_numerals(keys: np.ndarray) -> bool:
    """Whether these distinct texts are numbers, but for a few such as "?" among many, which mean missing."""
    numbers = pd.to_numeric(keys[keys != ""], errors="coerce").astype(float)
    n_words = np.isnan(numbers).sum()
    enough = len(numbers) >= max(1, _NUMERALS_A_WORD * n_words)
    return bool(enough and n_words <= _MOST_WORDS and not np.isinf(numbers).any())


def _are_dates(keys: np.ndarray) -> bool:
    try:
        _dates(pd.Series(keys))
    except ValueError:
        return False
    return True


def _numbers(values: pd.Series, lenient: bool = False) -> np.ndarray:
    if values.dtype == object:
        values = values.infer_objects()
    if values.dtype.kind in "mM" and values.isna().all():
        return np.full(len(values), np.nan)
    if values.dtype.kind == "m":
        values = values.dt.total_seconds()
    elif values.dtype.kind not in "biufcM":
        cells = values.to_numpy(object, na_value=np.nan)
        values = pd.Series(pd.to_numeric(cells, errors="coerce" if lenient else "raise"), dtype=float)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"got {values.dtype}, where real numbers are needed")
    numbers = values.to_numpy(np.float64, na_value=np.nan)
    if np.isinf(numbers).any():
        raise ValueError(f"row {np.isinf(numbers).argmax()} is infinite; use NaN for a missing value")
    return numbers


def _dates(values: pd.Series) -> np.ndarray:
    """Days since 1970, day of the year, weekday and hour, all in UTC."""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    elif values.dtype.kind in "biuf" and values.notna().any():
        raise ValueError(f"got {values.dtype}")
    moments = pd.DatetimeIndex(pd.to_datetime(values, utc=True, format="ISO8601")).tz_localize(None)
    days = (moments.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(_SECONDS_A_DAY, "s")
    return np.column_stack([days, moments.day_of_year, moments.day_of_week, days % 1 * 24])


def _keys(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's index among the distinct values, and those as text. A missing value is ""."""
    try:
        codes, distinct = values.factorize()
    except TypeError:  # cells that hold lists or dicts
        codes, distinct = values.map(str, na_action="ignore").factorize()
    texts = [*map(_key, distinct.tolist()), ""]
    merged, keys = pd.factorize(np.array(texts, object))
    return merged[codes], keys


def _key(value: Any) -> str:
    # One missing value turns a column of 1 and 2 into 1.0 and 2.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
