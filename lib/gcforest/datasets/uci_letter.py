"""Letter Recognition, by David Slate and Peter Frey."""

from string import ascii_uppercase
from typing import Any

import numpy as np

from gcforest.datasets.ds_base import as_table, ds_base, encode, find_file, read_fields

_PUBLISHED = "https://archive.ics.uci.edu/dataset/59/letter+recognition"
_ROWS = {"train": slice(16000), "test": slice(16000, None), "all": slice(None)}


class UCILetter(ds_base):
    """Type `uci_letter`: float32 (n, 1, 16, 1), with A as label 0. The first 16,000 rows train."""

    def __init__(self, **common: Any) -> None:
        super().__init__(**common)
        path = find_file("uci_letter/letter-recognition.data", _PUBLISHED)
        fields = read_fields(path, 17, ",")[_ROWS[self.data_set]]
        if len(fields) == 0:
            raise ValueError(f"{path} ends before its test rows, which start at row 16,001.")
        y = encode(fields[:, 0], {letter: code for code, letter in enumerate(ascii_uppercase)}, path)
        self.store(as_table(fields[:, 1:].astype(np.float32)), y, 26)
