"""The Olivetti (ORL) faces of AT&T Laboratories Cambridge, in Sam Roweis's 64 x 64 version."""

from typing import Any

import numpy as np
from scipy.io import loadmat
from sklearn.datasets import fetch_olivetti_faces

from gcforest.datasets.ds_base import check_choice, ds_base, find_file

_PUBLISHED = (
    "https://cs.nyu.edu/~roweis/data/olivettifaces.mat (or call sklearn.datasets.fetch_olivetti_faces() once)"
)


class OlivettiFace(ds_base):
    """Type `olivetti_face`: float32 (n, 1, 64, 64) from 0 to 1.

    Of each person's ten images `train_num` train, each repeated `train_repeat` times.
    """

    def __init__(self, train_num: int = 5, train_repeat: int = 1, **common: Any) -> None:
        super().__init__(**common)
        check_choice("train_num", train_num, range(1, 10))
        if not isinstance(train_repeat, int) or train_repeat < 1:
            raise ValueError(f"train_repeat is {train_repeat!r}; use a whole number, 1 or more.")
        faces = _read_faces()[:, None]
        people = np.arange(len(faces)) // 10
        X, y = self._split(faces, people, test_size=(10 - train_num) / 10, random_state=3)
        if self.data_set == "train":
            X, y = X.repeat(train_repeat, axis=0), y.repeat(train_repeat)
        self.store(X, y, len(faces) // 10)


def _read_faces() -> np.ndarray:
    try:
        path = find_file("olivetti_face/olivettifaces.mat", _PUBLISHED)
    except FileNotFoundError as missing:
        try:
            return fetch_olivetti_faces(download_if_missing=False).images
        except OSError:
            raise missing from None
    # One image a column, each stored column by column.
    faces = loadmat(path)["faces"].astype(np.float32).reshape(64, 64, -1).transpose(2, 1, 0)
    return (faces - faces.min()) / np.ptp(faces)
