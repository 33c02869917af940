"""The GTZAN genre collection, by George Tzanetakis and Perry Cook."""

from pathlib import Path
from typing import Any

import numpy as np

from gcforest.datasets.ds_base import check_choice, ds_base, find_file, get_dataset_cache_base, read_fields
from gcforest.utils.audio_utils import import_librosa, select_feature_func
from gcforest.utils.files import write_atomically

_PUBLISHED = "http://marsyas.info/downloads/datasets.html (unpack genres.tar.gz)"
_SPLIT_HELP = "your earlier project or write it, with lines such as 'blues/blues.00000.au 0'"
_SPLITS = {"train": "genre.train", "test": "genre.val", "all": "genre.trainval"}
_N_MFCC, _N_FRAMES = 13, 1280


class GTZAN(ds_base):
    """Type `gtzan`: the clips listed in the file `splits/<data_set>`.

    With `cache="mfcc"`, X is the features written by `cache_features`, (n, 13, 1280, 1). Otherwise it is the
    signals, (n, 1, longest, 1), or with `layout_x="rel_path"` the clips' paths. Zeros pad the ends.
    """

    data_sets = None
    layouts = (*ds_base.layouts, "rel_path")

    def __init__(self, cache: str | None = None, **common: Any) -> None:
        super().__init__(**common)
        check_choice("cache", cache, (None, "mfcc"))
        split = find_file(f"gtzan/splits/{_SPLITS.get(self.data_set, self.data_set)}", _SPLIT_HELP)
        fields = read_fields(split, 2, None)
        clips, y = fields[:, 0].tolist(), fields[:, 1].astype(np.int64)
        if self.layout_x == "rel_path":
            X = clips
        elif cache is None:
            signals = [_read_clip(clip)[0][None] for clip in clips]
            X = _stack(signals, max(signal.shape[1] for signal in signals))
        else:
            X = _stack([_read_features(cache, clip) for clip in clips], _N_FRAMES)
        self.store(X, y, int(y.max()) + 1)


def cache_features(split: str, feature: str) -> None:
    """Compute `feature` for each clip of a split, as `<cache folder>/gtzan/<feature>/<genre>/<clip>.npy`."""
    compute = select_feature_func(feature)
    for clip in GTZAN(data_set=split, layout_x="rel_path").X:
        features = compute(*_read_clip(clip))
        with write_atomically(_feature_path(feature, clip)) as file:
            np.save(file, features)


def _feature_path(feature: str, clip: str) -> Path:
    return Path(get_dataset_cache_base(), "gtzan", feature, Path(clip).parent.name, f"{Path(clip).stem}.npy")


def _read_clip(clip: str) -> tuple[np.ndarray, int]:
    path = find_file(f"gtzan/genres/{clip}", _PUBLISHED)
    return import_librosa().load(path)


def _read_features(feature: str, clip: str) -> np.ndarray:
    path = _feature_path(feature, clip)
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing. gcforest.datasets.gtzan.cache_features writes it.")
    features = np.load(path)
    if features.ndim != 2 or _N_MFCC not in features.shape:
        raise ValueError(f"{path} has shape {features.shape}; expected (frames, {_N_MFCC}).")
    return features.T if features.shape[1] == _N_MFCC else features


def _stack(clips: list[np.ndarray], length: int) -> np.ndarray:
    X = np.zeros((len(clips), len(clips[0]), length, 1), dtype=np.float32)
    for row, clip in zip(X, clips, strict=True):
        row[:, : clip.shape[1], 0] = clip[:, :length]
    return X
