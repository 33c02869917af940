"""IMDB film reviews, by Andrew Maas and others, as the word ids that Keras publishes."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from gcforest.datasets.ds_base import Samples, as_table, check_choice, ds_base, find_file, keras_folder

_PUBLISHED = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/imdb.npz"
_N_WORDS = 5000
_LENGTH = 400
# Keras's conventions: 0 pads, 1 starts a review, 2 stands for a rare word, and word ids move up by 3.
_START, _RARE, _OFFSET = 1, 2, 3
_SHUFFLE_SEED = 113


class IMDB(ds_base):
    """Type `imdb`: `feature` "tfidf" gives float32 (n, 1, 5000, 1), "origin" word ids (n, 1, 400, 1)."""

    def __init__(self, feature: str = "tfidf", **common: Any) -> None:
        super().__init__(**common)
        check_choice("feature", feature, ("tfidf", "origin"))
        parts = _read_reviews()
        reviews, y = self._read_parts(parts.__getitem__)
        if feature == "origin":
            X = _pad(reviews)
        else:
            tfidf = TfidfTransformer(smooth_idf=False)
            with np.errstate(divide="ignore"):
                tfidf.fit(_count_words(parts["train"][0]))
            # A word in no training review would weigh infinitely much.
            tfidf.idf_ = np.nan_to_num(tfidf.idf_, posinf=0)
            X = tfidf.transform(_count_words(reviews)).toarray()
        self.store(as_table(X), y, 2)


def _read_reviews() -> dict[str, Samples]:
    path = find_file("imdb/imdb.npz", _PUBLISHED, also=[keras_folder() / "imdb.npz"])
    random = np.random.RandomState(_SHUFFLE_SEED)
    parts = {}
    with np.load(path, allow_pickle=True) as archive:  # The published arrays hold lists.
        for part in ("train", "test"):
            reviews, y = archive[f"x_{part}"], archive[f"y_{part}"]
            order = random.permutation(len(y))
            parts[part] = np.fromiter(map(_word_ids, reviews[order]), dtype=object), y[order]
    return parts


def _word_ids(review: list[int]) -> np.ndarray:
    ids = np.array([_START - _OFFSET, *review], dtype=np.int32) + _OFFSET
    return np.where(ids < _N_WORDS, ids, _RARE)


def _count_words(reviews: np.ndarray) -> csr_matrix:
    rows = np.repeat(np.arange(len(reviews)), [len(review) for review in reviews])
    ones = np.ones(len(rows), dtype=np.float32)
    return csr_matrix((ones, (rows, np.concatenate(reviews))), shape=(len(reviews), _N_WORDS))


def _pad(reviews: np.ndarray) -> np.ndarray:
    X = np.zeros((len(reviews), _LENGTH), dtype=np.int32)
    for row, review in zip(X, reviews, strict=True):
        row[-len(review) :] = review[-_LENGTH:]
    return X
