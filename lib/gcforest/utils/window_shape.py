"""Where the windows of an image or a sequence lie."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gcforest.utils.limits import check_sample_size

Pair = tuple[int, int]


@dataclass(frozen=True)
class WindowShape:
    """Windows over arrays of shape (n, channels, height, width). Every pair is (height, width).

    `circular` windows wrap around, so that one starts at every position. Positions are numbered
    row by row, or column by column if `down_first`.
    """

    size: Pair
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: Pair = (0, 0)
    circular: bool = False
    down_first: bool = False

    @property
    def span(self) -> Pair:
        return (self.size[0] - 1) * self.dilation[0] + 1, (self.size[1] - 1) * self.dilation[1] + 1

    def padded_size(self, height: int, width: int) -> Pair:
        if self.circular:
            return height + self.span[0] - 1, width + self.span[1] - 1
        return height + 2 * self.padding[0], width + 2 * self.padding[1]

    def grid(self, height: int, width: int) -> Pair:
        """How many windows there are down and across."""
        room = self.padded_size(height, width)
        check_sample_size(room[0] * room[1], "the input with its padding")
        if self.span[0] > room[0] or self.span[1] > room[1]:
            raise ValueError(
                f"a window {self.span[0]} high and {self.span[1]} wide is larger than the input, which is "
                f"{room[0]} high and {room[1]} wide with its padding"
            )
        return (room[0] - self.span[0]) // self.stride[0] + 1, (room[1] - self.span[1]) // self.stride[1] + 1

    def pad(self, images: np.ndarray) -> np.ndarray:
        if self.circular:
            return np.pad(images, [(0, 0), (0, 0), *((0, span - 1) for span in self.span)], mode="wrap")
        if self.padding == (0, 0):
            return images
        return np.pad(images, [(0, 0), (0, 0), *((pad, pad) for pad in self.padding)])

    def view(self, padded: np.ndarray) -> np.ndarray:
        """The windows of padded images without a copy: (n, down, across, channels, height, width)."""
        windows = sliding_window_view(padded, self.span, axis=(2, 3))  # type: ignore[call-overload]
        steps = [slice(None, None, step) for step in (*self.stride, *self.dilation)]
        return windows[:, :, *steps].transpose(0, 2, 3, 1, 4, 5)


def check_image_layout(shape: tuple[int, ...]) -> None:
    """Refuse a sample shape that is not (channels, height, width)."""
    if len(shape) != 3:
        raise ValueError(
            "windows need an array of shape (n, channels, height, width), or (n, channels, length, 1) "
            f"for sequences; got (n, {', '.join(map(str, shape))})"
        )


def check_series_layout(shape: tuple[int, ...]) -> None:
    """Refuse a sample shape that is not (channels, length, 1)."""
    if len(shape) != 3 or shape[2] != 1:
        raise ValueError(
            f"series must have shape (n, channels, length, 1); got (n, {', '.join(map(str, shape))})"
        )
