"""A net's saved outputs as a data set. A pickle can run code, so open only files that you trust."""

import os
from collections.abc import Sequence

import numpy as np

from gcforest.datasets.ds_pickle import read_pickle


class DSPickle2:
    """Type `ds_pickle2`: `X` is the list of the arrays named `X_keys` in an `outputs.pkl`."""

    def __init__(self, data_path: str | os.PathLike[str], X_keys: Sequence[str]) -> None:
        if isinstance(X_keys, str) or not X_keys:
            raise ValueError(f"X_keys is {X_keys!r}; give a list of one or more output names.")
        *self.X, self.y = read_pickle(data_path, [*X_keys, "y"])
        self.n_classes = len(np.unique(self.y))
