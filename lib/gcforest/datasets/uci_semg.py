"""sEMG for Basic Hand Movements, by Christos Sapsanis, Anthony Tzes and George Georgoulas."""

from typing import Any

import numpy as np
from scipy.io import loadmat

from gcforest.datasets.ds_base import as_table, ds_base, find_file

_PUBLISHED = "https://archive.ics.uci.edu/dataset/313/semg+for+basic+hand+movements"
_SUBJECTS = ("female_1", "female_2", "female_3", "male_1", "male_2")
_MOVES = ("spher", "tip", "palm", "lat", "cyl", "hook")


class UCISEMG(ds_base):
    """Type `uci_semg`: (n, 1, 3000, 1), split 70/30. Each channel of a recording is a sample."""

    def __init__(self, **common: Any) -> None:
        super().__init__(**common)
        label_of = {f"{move}_ch{channel}": label for label, move in enumerate(_MOVES) for channel in (1, 2)}
        signals, labels = [], []
        for subject in _SUBJECTS:
            path = find_file(f"uci_semg/Database 1/{subject}.mat", _PUBLISHED)
            recordings = loadmat(path)
            for key in sorted(label_of):
                if key not in recordings:
                    raise ValueError(f"{path} has no array {key!r}. The complete file is at {_PUBLISHED}.")
                signals.append(recordings[key])
                labels += [label_of[key]] * len(recordings[key])
        X, y = as_table(np.concatenate(signals)), np.array(labels)
        self.store(*self._split(X, y, train_size=0.7, random_state=0), len(_MOVES))
