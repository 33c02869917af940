"""Copying windows out of images, and turning windows' votes into one decision a sample."""

import numpy as np

from gcforest.utils.window_shape import WindowShape, check_image_layout


def get_windows(
    X: np.ndarray,
    win_x: int,
    win_y: int,
    stride_x: int = 1,
    stride_y: int = 1,
    pad_x: int = 0,
    pad_y: int = 0,
) -> np.ndarray:
    """Copy the windows of X (n, c, h, w) into a float32 array (n, down, across, c * win_y * win_x)."""
    X = np.asarray(X)
    check_image_layout(X.shape[1:])
    shape = WindowShape((win_y, win_x), (stride_y, stride_x), padding=(pad_y, pad_x))
    grid = shape.grid(*X.shape[2:])
    return shape.view(shape.pad(X)).astype(np.float32, order="C").reshape(len(X), *grid, -1)


def win_vote(y_win_predict: np.ndarray, n_classes: int) -> np.ndarray:
    """The commonest class in each row."""
    counts = [np.count_nonzero(np.asarray(y_win_predict) == label, axis=1) for label in range(n_classes)]
    return np.argmax(counts, axis=0).astype(np.int16)


def win_avg(y_win_proba: np.ndarray) -> np.ndarray:
    """The class with the highest mean over the windows, from an array (n, windows, classes)."""
    return np.mean(y_win_proba, axis=1).argmax(axis=1)
