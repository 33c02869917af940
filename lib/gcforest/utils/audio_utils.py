"""Features of audio clips. They need librosa, which the `audio` extra installs."""

from collections.abc import Callable
from types import ModuleType

import numpy as np


def import_librosa() -> ModuleType:
    """Import librosa, or say how to get it."""
    try:
        import librosa
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            'Audio needs librosa: run `pip install ".[audio]"` in gcforest\'s folder.', name="librosa"
        ) from error
    return librosa


def get_feature_mfcc(X: np.ndarray, sr: int, n_mfcc: int = 13) -> np.ndarray:
    """The mel-frequency cepstral coefficients, (frames, n_mfcc), of signal `X` with `sr` samples a second."""
    return import_librosa().feature.mfcc(y=X, sr=sr, n_mfcc=n_mfcc).T


def select_feature_func(feature_name: str) -> Callable[[np.ndarray, int], np.ndarray]:
    """Return the function `f(signal, sample_rate)` that computes the named feature."""
    if feature_name != "mfcc":
        raise ValueError(f"Unknown audio feature {feature_name!r}; use 'mfcc'.")
    return get_feature_mfcc
