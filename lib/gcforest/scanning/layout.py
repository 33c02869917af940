"""Series and images as users hold them, turned into the net's (n, channels, height, width)."""

import numpy as np

KINDS = ("series", "image")
_AXES_OF_ONE_CHANNEL = {"series": 2, "image": 3}
_MOST_COLOURS = 4


def choices(parameter: str) -> str:
    return (
        f'{parameter}="series" takes (n, length) or (n, channels, length); '
        f'{parameter}="image" takes (n, height, width) or (n, channels, height, width)'
    )


def resolve_kind(kind: str | None, shape: tuple[int, ...]) -> str:
    if kind is None and len(shape) in (2, 4):
        return "series" if len(shape) == 2 else "image"
    if kind is None or len(shape) - _AXES_OF_ONE_CHANNEL[kind] not in (0, 1):
        fault = "whose kind is not given" if kind is None else f"which does not suit {kind!r}"
        raise ValueError(f"X has shape {shape}, {fault}: {choices('kind')}")
    return kind


def as_net_input(X: np.ndarray, kind: str, channels_last: bool | None) -> np.ndarray:
    """A view of X. With `channels_last` None, a shape that looks channels-last is refused."""
    if X.ndim == _AXES_OF_ONE_CHANNEL[kind]:
        X = X[:, None]
    elif channels_last:
        X = np.moveaxis(X, -1, 1)
    elif channels_last is None and X.shape[-1] <= _MOST_COLOURS < X.shape[1]:
        raise ValueError(
            f"X has shape {X.shape}, which would mean {X.shape[1]} channels. If the channels come last, scan "
            f"with MultiGrainedScanner({kind!r}, channels_last=True); if not, with channels_last=False"
        )
    return X[..., None] if kind == "series" else X
