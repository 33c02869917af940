"""Categories that were not text when a model was fitted in Python.

The model knows them as Python spells them, such as `2024-01-31 00:00:00`. A file may spell the same value
in many ways, so cells are matched by value.
"""

import logging
import re
from decimal import Decimal

import numpy as np
import pandas as pd

from gcforest.cli.cells import Column
from gcforest.cli.notation import BOOLEANS
from gcforest.cli.options import ReadOptions

logger = logging.getLogger(__name__)

_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"\d\d?:\d\d(:\d\d(\.\d+)?)?"
_PYTHON_SPELLINGS = {
    "number": re.compile(r"True|False|-?((0|[1-9]\d*)(\.\d+)?(e-\d+)?|inf)"),
    "date": re.compile(rf"{_DAY}( {_CLOCK}([-+]\d\d:\d\d)?)?"),
    "duration": re.compile(rf"(-?\d+ days?,? \+?)?{_CLOCK}"),
    # These have no other notation, so a cell is one only if it is spelled as in Python.
    "period": re.compile(rf"\d{{4}}(-\d\d|Q\d)|{_DAY}/{_DAY}"),
    "interval": re.compile(r"[\[(].+, .+[\])]"),
    "byte string": re.compile(r"""b(['"]).*\1"""),
}
_ZONE = re.compile(r":\d\d(\.\d+)? ?([-+]\d\d(:?\d\d)?|Z|UTC|GMT)$")
_LONG_INTEGER = re.compile(r"-?\d{16,}")


def kind_of(categories: list[str]) -> str | None:
    """What these categories are, going by their spelling; None for text."""
    values = [category for category in categories if category]
    kinds = (kind for kind, pattern in _PYTHON_SPELLINGS.items() if all(map(pattern.fullmatch, values)))
    return next(kinds, None) if values else None


class CategoryColumn:
    """A column of cells that stand for the `known` categories, which are of this `kind`, or for others."""

    def __init__(self, column: Column, kind: str, known: list[str]) -> None:
        self.column, self.kind, self.known = column, kind, [category for category in known if category]
        exact = set(known)
        self.unmatched = column.filled & [text not in exact for text in column.texts]
        texts = _without_words(column.texts, kind)
        if kind in Column.KINDS:
            cells = self._column_of(texts)
            readable = np.zeros(len(texts), bool)
            readable[column.codes] = cells.readable(kind)[cells.codes]
        else:
            readable = np.array([bool(_PYTHON_SPELLINGS[kind].fullmatch(text)) for text in texts])
        self._report(self.unmatched & ~readable)
        self.unmatched &= readable & list(map(_fits_a_float, texts))
        self.to_read = self._column_of(texts)

    def categories(self, shown: set[str]) -> np.ndarray:
        """Each cell as the category that it stands for, or else as typed; None where it is missing."""
        cells = self.column.as_text(self.known)
        cells[~self.column.filled[self.column.codes]] = None
        if self.kind not in Column.KINDS or not self.unmatched.any():
            return cells
        if self.kind == "date":
            self._check_zones()
        rows, spelling = self.unmatched[self.column.codes], self._spelling_by_value()
        values = self.to_read.values(self.kind, shown)[0]
        cells[rows] = [
            spelling.get(value, cell)
            for value, cell in zip(values[rows], self.column.cells[rows], strict=True)
        ]
        return cells

    def _column_of(self, texts: list[str]) -> Column:
        """The column with these distinct cells in place of the unmatched ones, and blanks for the rest."""
        column = self.column
        cells = np.where(self.unmatched, np.array(texts, object), "")[column.codes]
        return Column(pd.Series(cells, column.cells.index, object, column.cells.name), column.options)

    def _spelling_by_value(self) -> dict[float, str]:
        known = list(filter(_fits_a_float, self.known))
        if not known:
            return {}
        cells = Column(pd.Series(_without_words(known, self.kind)), ReadOptions(decimal="."))
        values = cells.values(self.kind, set())[0]
        spelling = dict(zip(values.tolist(), known, strict=True))
        if self.kind == "number" and (values % 1 > 0).any() and (values.astype(np.float32) == values).all():
            # In float32, the 0.1 of a file is known as 0.10000000149011612.
            return {float(str(np.float32(value))): text for value, text in spelling.items()} | spelling
        return spelling

    def _check_zones(self) -> None:
        zoned = bool(_ZONE.search(self.known[0]))
        differ = self.unmatched & [bool(_ZONE.search(text)) != zoned for text in self.column.texts]
        if differ.any():
            raise ValueError(
                f"{self.column.cite(differ)} has {'no' if zoned else 'a'} time zone, unlike the model's "
                f"categories. Write it like {self.known[0]!r}."
            )

    def _report(self, unreadable: np.ndarray) -> None:
        """A word is just another category, but digits may be a time in a notation that is not understood."""
        doubtful = unreadable & [
            self.kind == "byte string" or any(map(str.isdigit, text)) for text in self.column.texts
        ]
        if self.kind != "number" and doubtful.any():
            raise ValueError(
                f"{self.column.cite(doubtful)} is no {self.kind}, as the model's categories are. "
                f"Write it like {self.known[0]!r}, or name it with --missing."
            )
        if unreadable.any():
            logger.warning(
                "%s is unlike the model's categories, such as %r.",
                self.column.cite(unreadable),
                self.known[0],
            )


def _fits_a_float(text: str) -> bool:
    """Long ids must not be rounded into each other."""
    return Decimal(text) == float(text) if _LONG_INTEGER.fullmatch(text) else text not in ("inf", "-inf")


def _without_words(texts: list[str], kind: str) -> list[str]:
    """Among numbers, true and false are 1 and 0."""
    return [str(BOOLEANS.get(text.casefold(), text)) for text in texts] if kind == "number" else texts
