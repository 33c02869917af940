"""Adult, by Barry Becker and Ronny Kohavi, from the 1994 US Census."""

from pathlib import Path
from typing import Any

import numpy as np

from gcforest.datasets.ds_base import Samples, as_table, check_choice, ds_base, encode, find_file, read_fields

_PUBLISHED = "https://archive.ics.uci.edu/dataset/2/adult"
_FILES = {"train": "uci_adult/adult.data", "test": "uci_adult/adult.test"}
_N_FEATURES = 14
_NUMERIC = (0, 2, 4, 10, 11, 12)


class UCIAdult(ds_base):
    """Type `uci_adult`: float32 (n, 1, 14, 1), or 113 columns with `cate_as_onehot`. Label 1 is over 50K.

    Categories count from 1, in the order of the side file `features` or else sorted, and `?` is 0.
    """

    def __init__(self, cate_as_onehot: bool = False, **common: Any) -> None:
        super().__init__(**common)
        check_choice("cate_as_onehot", cate_as_onehot, (0, 1))
        self.cate_as_onehot = cate_as_onehot
        self.store(*self._read_parts(self._read_part), 2)

    def _read_part(self, part: str) -> Samples:
        path, fields = _read_rows(part)
        side_file = path.with_name("features")
        if side_file.exists():
            categories = _listed_categories(side_file)
        else:
            categories = _sorted_categories(fields if part == "train" else _read_rows("train")[1])
        columns = []
        for values, names in zip(fields.T[:_N_FEATURES], categories, strict=True):
            if names is None:
                columns.append(values.astype(np.float32))
                continue
            if not side_file.exists():
                values = np.where(np.isin(values, names), values, "?")  # Unseen in training.
            codes = encode(values, {name: code for code, name in enumerate(["?", *names])}, path)
            columns.append(np.eye(len(names) + 1)[codes] if self.cate_as_onehot else codes)
        y = ~np.strings.startswith(fields[:, _N_FEATURES], "<=50K")
        return as_table(np.column_stack(columns).astype(np.float32)), y.astype(np.int64)


def _read_rows(part: str) -> tuple[Path, np.ndarray]:
    path = find_file(_FILES[part], _PUBLISHED)
    return path, read_fields(path, _N_FEATURES + 1, ",")


def _sorted_categories(training_fields: np.ndarray) -> list[list[str] | None]:
    return [
        None if column in _NUMERIC else sorted(set(training_fields[:, column].tolist()) - {"?"})
        for column in range(_N_FEATURES)
    ]


def _listed_categories(side_file: Path) -> list[list[str] | None]:
    lines = [line.strip() for line in side_file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    if len(lines) != _N_FEATURES:
        raise ValueError(f"{side_file} has {len(lines)} lines; expected {_N_FEATURES}, one for each column.")
    return [None if line == "C" else [name.strip() for name in line.rstrip(".").split(",")] for line in lines]
