"""The layer that turns images into maps of edge strength by direction."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gcforest.config import GradientLayerSettings
from gcforest.estimators.jobs import Job, run_jobs
from gcforest.estimators.rows import chunks
from gcforest.layers.base_layer import OneTopForEachBottom, Shape
from gcforest.utils.window_shape import check_image_layout

_PIXELS_A_JOB = 1 << 16  # few enough for the temporaries to stay in the cache
_SECONDS_A_PIXEL = 5e-8
# The code of a response as strong as the sample's root mean square. Codes grow with the square root.
_TYPICAL_CODE = 72


class FGGradientLayer(OneTopForEachBottom):
    """Gives (n, directions, height / stride, width / stride) uint8. It learns nothing.

    A tree cuts on single values, so from raw pixels it must learn every small shift of a stroke anew.
    A blurred edge response barely changes under such a shift, or with the image's contrast.
    """

    settings_class = GradientLayerSettings

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        for shape in input_shapes:
            check_image_layout(shape)
        stride = self.settings.stride
        return [(self.settings.directions, -(-h // stride), -(-w // stride)) for _, h, w in input_shapes]

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        settings = self.settings
        options = settings.directions, settings.blur, settings.stride, settings.deskew, self.n_jobs
        return [edge_maps(np.asarray(images), *options) for images in inputs]


def edge_maps(
    images: np.ndarray,
    directions: int = 8,
    blur: float = 1.2,
    stride: int = 2,
    deskew: bool = False,
    n_jobs: int | None = None,
) -> np.ndarray:
    """Edge strength in each of `directions`, blurred by a Gaussian of `blur` pixels, at every `stride`."""
    down, across = (_blur_matrix(length, blur, stride) for length in images.shape[2:])
    # In memory the directions go last, as the trees read them.
    maps = np.empty((len(images), len(down), len(across), directions), np.uint8).transpose(0, 3, 1, 2)

    def fill(chunk: slice) -> None:
        pixels = images[chunk].astype(np.float64)
        blurred = down @ _edges_by_direction(upright(pixels) if deskew else pixels, directions) @ across.T
        typical = np.sqrt(np.square(blurred).mean(axis=(1, 2, 3), keepdims=True))
        maps[chunk] = np.minimum(np.sqrt(blurred / np.maximum(typical, 1e-30)) * _TYPICAL_CODE, 255)

    batches = chunks(len(images), _PIXELS_A_JOB // images[0].size)
    jobs = [Job(fill, (chunk,), images[chunk].size * _SECONDS_A_PIXEL) for chunk in batches]
    run_jobs(jobs, n_jobs, shared_memory=True)
    return maps


def upright(images: np.ndarray) -> np.ndarray:
    """Slide each row sideways so that the ink, whatever differs from the border, is centred and unslanted."""
    height, width = images.shape[2:]
    grey = np.nan_to_num(images).mean(axis=1)
    ink = np.abs(grey - np.median(np.hstack([grey[:, 0], grey[:, -1]]), axis=1)[:, None, None])
    ink /= np.maximum(ink.sum(axis=(1, 2), keepdims=True), np.finfo(float).tiny)
    columns, by_row = np.arange(width), ink.sum(axis=2)
    sideways = (ink * (columns - (width - 1) / 2)).sum(axis=2)
    below_centre = np.arange(height) - (by_row * np.arange(height)).sum(axis=1, keepdims=True)
    spread = (by_row * below_centre**2).sum(axis=1, keepdims=True)
    slant = (sideways * below_centre).sum(axis=1, keepdims=True) / np.maximum(spread, 1)
    shifts = slant * below_centre + sideways.sum(axis=1, keepdims=True)
    sources = np.clip(shifts[:, None, :, None] + columns, 0, width - 1)
    left = sources.astype(np.intp)
    low, high = (np.take_along_axis(images, at, axis=3) for at in (left, np.minimum(left + 1, width - 1)))
    return low + (high - low) * (sources - left)


def _edges_by_direction(images: np.ndarray, directions: int) -> np.ndarray:
    """Each gradient's length, shared between the two nearest directions and summed over the channels."""
    padded = np.pad(images, [(0, 0), (0, 0), (1, 1), (1, 1)], mode="edge")
    steps = np.stack(
        [padded[:, :, 2:, 1:-1] - padded[:, :, :-2, 1:-1], padded[:, :, 1:-1, 2:] - padded[:, :, 1:-1, :-2]]
    )
    steps[np.isnan(steps)] = 0  # a missing pixel makes no edge
    # Scaled before rounding to float32, so that the data's unit does not matter.
    largest = np.abs(steps).max(axis=(0, 2, 3, 4), keepdims=True)
    dy, dx = (steps / np.where(largest > 0, largest, 1)).astype(np.float32)
    length, turn = np.sqrt(dy * dy + dx * dx), np.arctan2(dy, dx) * np.float32(directions / (2 * np.pi))
    edges = np.empty((len(images), directions, *images.shape[2:]), np.float32)
    for direction in range(directions):
        distance = np.abs(turn - direction)
        share = np.maximum(1 - np.minimum(distance, np.abs(directions - distance)), 0)
        np.sum(share * length, axis=1, out=edges[:, direction])
    return edges


def _blur_matrix(length: int, blur: float, stride: int) -> np.ndarray:
    """Row i holds the Gaussian weights of the pixels around the centre of cell i."""
    centres = np.minimum(np.arange(0, length, stride) + (stride - 1) / 2, length - 1)
    distances = (np.arange(length) - centres[:, None]) / blur
    weights = np.exp(-0.5 * np.square(distances)) * (np.abs(distances) < 5)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
