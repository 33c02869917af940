"""Yeast, by Kenta Nakai and Paul Horton."""

from pathlib import Path
from typing import Any

import numpy as np

from gcforest.datasets.ds_base import as_table, ds_base, encode, find_file, read_fields

_PUBLISHED = "https://archive.ics.uci.edu/dataset/110/yeast"
_CLASSES = ("CYT", "NUC", "MIT", "ME3", "ME2", "ME1", "EXC", "VAC", "POX", "ERL")


class UCIYeast(ds_base):
    """Type `uci_yeast`: float32 (n, 1, 8, 1), split 70/30."""

    def __init__(self, **common: Any) -> None:
        super().__init__(**common)
        path = find_file("uci_yeast/yeast.data", _PUBLISHED)
        fields = read_fields(path, 10, None)
        codes = _class_codes(path.with_name("yeast.label"))
        X, y = as_table(fields[:, 1:9].astype(np.float32)), encode(fields[:, 9], codes, path)
        self.store(*self._split(X, y, train_size=0.7, random_state=0), len(codes))


def _class_codes(side_file: Path) -> dict[str, int]:
    if side_file.exists():
        return {name: int(code) for code, name in read_fields(side_file, 2, None).tolist()}
    return {name: code for code, name in enumerate(_CLASSES)}
