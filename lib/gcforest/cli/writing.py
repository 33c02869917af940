"""Writing results as CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

import pandas as pd

_FORMULA = re.compile(r"\s*[-+=@]\s*\S")
_SIGNED_NUMBER = re.compile(r"[-+](\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%?")


def as_inert_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, but not before numbers such as -1."""
    text = re.sub(r"\r\n?", "\n", text)  # Before Python 3.13, csv may leave a carriage return unquoted.
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def write_csv(chunks: Iterable[pd.DataFrame], file: TextIO) -> int:
    """Write the first chunk's column names and then every chunk's rows. Returns the number of rows."""
    writer = csv.writer(file, lineterminator="\n")
    n_rows = 0
    for number, chunk in enumerate(chunks):
        if number == 0:
            writer.writerow(as_inert_text(str(name)) for name in chunk.columns)
        writer.writerows(zip(*(_as_cells(column) for _, column in chunk.items()), strict=True))
        n_rows += len(chunk)
    return n_rows


def _as_cells(column: pd.Series) -> list[str]:
    # Taken from the array, a float32 keeps its short form.
    return [
        "" if missing else as_inert_text(value) if isinstance(value, str) else str(value)
        for value, missing in zip(column.to_numpy(), column.isna(), strict=True)
    ]
