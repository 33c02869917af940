"""Values that JSON lacks, but that a few plain values describe: containers, labels, a random state."""

import datetime
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
import pandas as pd


class Plain(NamedTuple):
    cls: type
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


def _as_text(cls: type, parse: Callable[[str], Any] | None = None) -> Plain:
    return Plain(cls, lambda value: [str(value)], lambda text: (parse or cls)(str(text)))


def _container(cls: type) -> Plain:
    return Plain(cls, list, lambda *items: cls(items))


def _random_state(*state: Any) -> np.random.RandomState:
    if not 0 <= state[2] <= len(state[1]) == 624:  # NumPy does not check the position
        raise ValueError("a random state is out of range")
    generator = np.random.RandomState(0)
    generator.set_state(state)
    return generator


def _object_array(shape: list[int], items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items)).reshape(shape)


def _text_array(shape: list[int], items: list[Any]) -> np.ndarray:
    return _object_array(shape, items).astype(np.dtypes.StringDType())


def _array_parts(array: np.ndarray) -> list[Any]:
    return [list(array.shape), array.ravel().tolist()]


# By their names in the format.
PLAIN = {
    "tuple": _container(tuple),
    "set": _container(set),
    "frozenset": _container(frozenset),
    "range": Plain(range, lambda value: [value.start, value.stop, value.step], range),
    "float": _as_text(float),
    "complex": _as_text(complex),
    "decimal": _as_text(Decimal),
    "fraction": Plain(Fraction, lambda value: list(value.as_integer_ratio()), lambda a, b: Fraction(a, b)),
    "bytes": Plain(bytes, lambda value: [value.hex()], bytes.fromhex),
    "path": _as_text(type(Path())),
    "uuid": _as_text(UUID),
    "date": _as_text(datetime.date, datetime.date.fromisoformat),
    "time": _as_text(datetime.time, datetime.time.fromisoformat),
    "datetime": _as_text(datetime.datetime, datetime.datetime.fromisoformat),
    "timedelta": Plain(datetime.timedelta, lambda t: [t.days, t.seconds, t.microseconds], datetime.timedelta),
    "pandas_timestamp": _as_text(pd.Timestamp),
    "pandas_timedelta": _as_text(pd.Timedelta),
    "pandas_period": Plain(
        pd.Period, lambda p: [p.ordinal, p.freqstr], lambda n, f: pd.Period(ordinal=n, freq=f)
    ),
    "pandas_interval": Plain(pd.Interval, lambda value: [value.left, value.right, value.closed], pd.Interval),
    "random_state": Plain(np.random.RandomState, lambda value: list(value.get_state()), _random_state),
    "objects": Plain(np.ndarray, _array_parts, _object_array),
    "texts": Plain(np.ndarray, _array_parts, _text_array),
}
_NAME_OF = {plain.cls: name for name, plain in PLAIN.items()}


def plain_name(value: Any) -> str | None:
    if isinstance(value, np.ndarray):
        return {"O": "objects", "T": "texts"}.get(value.dtype.kind)
    return _NAME_OF.get(type(value))
