"""A column of cells as typed, and what they could be: numbers, dates, durations, booleans or text."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from gcforest.cli.notation import Readings, read_booleans, read_dates, read_durations, read_numbers
from gcforest.cli.options import ReadOptions

logger = logging.getLogger(__name__)

# A column with this share of numbers or dates is one with mistakes in it, and not text.
_NEARLY_ALL = 0.9
_BLANKS = ("-", "–", "—", ".", "NaT")
_BLANK_OR_NOT_ASCII = re.compile(r"[^!-~]")
_FLAGS = {"number": "--decimal . or --decimal ,", "date": "--date-order dmy or --date-order mdy"}


class Column:
    """A column of cells. Each distinct cell is interpreted once."""

    KINDS = ("number", "date", "duration", "boolean")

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
        return self.present & [text not in _BLANKS for text in self.texts]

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
                found = read_durations(texts) if kind == "duration" else read_booleans(texts)
            self._readings[kind] = found
        return self._readings[kind]

    def share(self, kind: str) -> float:
        """The share of the filled cells that some convention reads as this type."""
        values = np.fmin.reduce(list(self.readings(kind).values()))
        return np.count_nonzero(~np.isnan(values[self.codes])) / max(1, self.filled[self.codes].sum())

    def readable(self, kind: str) -> np.ndarray:
        """Which distinct cells are of this type under some convention."""
        return np.any([np.isfinite(values) for values in self.readings(kind).values()], axis=0)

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
            raise ValueError(f"{self.cite(differ)} can be read in two ways. Say which with {_FLAGS[kind]}")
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
                f"{self.cite(always)} is not a {'finite number' if kind == 'number' else kind}"
                f"{f' written with {given!r}' if given else ''}. Mend it, name it with --missing, or train "
                f"with --text {self.cells.name!r}."
            )
        return ValueError(f"{self.cite(wrong[0])} and {self.cite(wrong[1])} are written in different ways.")

    def cite(self, distinct: np.ndarray) -> str:
        """The first of these distinct cells, and where it stands."""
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
    tidy, loose = _unique_by(_tidy, exact), _unique_by(_loosely, exact)
    return [text if text in exact else tidy.get(text) or loose.get(_loosely(text), text) for text in texts]


def _unique_by(key: Callable[[str], str], values: set[str]) -> dict[str, str]:
    counts = Counter(map(key, values))
    return {key(value): value for value in values if counts[key(value)] == 1}


def warn_of_spacing_twins(name: str, values: Iterable[str]) -> None:
    """Log categories that no file can tell apart, since cells are read without spare spaces."""
    known = set(values)
    if twins := sorted(known - set(_unique_by(_tidy, known).values())):
        logger.warning("Column %r has categories that read alike in a file, such as %s.", name, twins[:4])


def warn_of_near_twins(name: str, values: Iterable[str]) -> None:
    """Log values that may be one value typed in two ways. They stay apart, as `a` and `A` can be."""
    seen: dict[str, str] = {}
    for value in values:
        if (twin := seen.setdefault(_loosely(value), value)) != value:
            logger.warning("Column %r has both %r and %r; they count as different values.", name, twin, value)
            return
