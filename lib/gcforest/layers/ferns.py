"""Random ferns over the windows of series: completely random trees that ask one question at each depth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gcforest.estimators.jobs import Job, run_jobs
from gcforest.estimators.rows import chunks
from gcforest.layers.fg_slope_layer import VALUES_A_JOB, RunningMeans, differences
from gcforest.utils.window_shape import WindowShape

TAPS = 9
DEPTH = 4
LEAVES = 1 << DEPTH
# Each scale is read twice: as levels and as slopes.
VIEWS_A_SCALE = 2

_WINDOWS_A_SCALE = 4  # windows start this often within the stretch that one tap averages
_MOST_POSITIONS = 1024
_SAMPLE_VALUES = 1 << 20  # of the training data, to draw thresholds from
_BLOCK_WINDOWS = 512
_SECONDS_A_VALUE = 3e-7
# In standard deviations. It lies above the rounding error of a flat stretch's slope.
_NEARLY_ZERO = 1e-9


@dataclass(frozen=True, eq=False)
class Ferns:
    """A question is whether a weighted sum of a window's taps, in one channel, exceeds a threshold.

    The weights sum to zero, so that it is about shape. The questions' axes are (views, ferns, depth).
    """

    scales: tuple[int, ...]
    centre: np.ndarray  # of each channel
    spread: np.ndarray
    channels: np.ndarray
    weights: np.ndarray
    thresholds: np.ndarray

    def leaf_shares(self, series: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        """For series (n, channels, length, 1), the root of the share of windows in each leaf of each fern."""
        from gcforest.layers.fern_kernel import count_leaves

        self._check(series.shape[1])
        shares = np.empty((len(series), *self.channels.shape[:2], LEAVES), np.float32)

        def fill(chunk: slice) -> None:
            scratch = np.empty(_BLOCK_WINDOWS, np.float32), np.empty(_BLOCK_WINDOWS, np.uint8)
            for view, windows in enumerate(_views(series[chunk], self.scales, self.centre, self.spread)):
                counts = np.zeros_like(shares[chunk, view], order="C")
                questions = self.channels[view], self.weights[view], self.thresholds[view]
                count_leaves(windows, *questions, *scratch, counts)
                shares[chunk, view] = np.sqrt(counts / np.float32(windows.shape[2] // len(counts)))

        batches = chunks(len(series), VALUES_A_JOB // series[0].size)
        jobs = [Job(fill, (chunk,), series[chunk].size * _SECONDS_A_VALUE) for chunk in batches]
        run_jobs(jobs, n_jobs, shared_memory=True)
        return shares.reshape(len(series), -1)

    def _check(self, n_channels: int) -> None:
        """The kernel checks no bounds, and the arrays may have come from a file."""
        shape = (VIEWS_A_SCALE * len(self.scales), self.channels.shape[1], DEPTH)
        fit = self.channels.shape == self.thresholds.shape == shape and self.weights.shape == (*shape, TAPS)
        if not fit or len(self.centre) != n_channels or not np.isin(self.channels, range(n_channels)).all():
            raise ValueError(f"the ferns are damaged, or were not drawn for {n_channels} channels")


def draw_ferns(series: np.ndarray, scales: Sequence[int], n_ferns: int, seed: int | None) -> Ferns:
    """`n_ferns` for each view of each scale. No label is read."""
    generator, n_channels = np.random.default_rng(seed), series.shape[1]
    n_drawn = min(len(series), max(8, min(64, _SAMPLE_VALUES // series[0].size)))
    sample = series[generator.choice(len(series), n_drawn, replace=False)]
    values = np.ma.masked_invalid(sample.astype(np.float64))
    centre, spread = (np.ma.filled(moment((0, 2, 3)), 0) for moment in (values.mean, values.std))
    spread[spread <= 1e-12 * np.abs(centre)] = 1

    shape = (VIEWS_A_SCALE * len(scales), n_ferns, DEPTH)
    weights = generator.standard_normal((*shape, TAPS), np.float32)
    weights -= weights.mean(axis=-1, keepdims=True)
    # Half of the ferns keep to one channel; the others see how channels move together.
    channels = generator.integers(n_channels, size=shape)
    channels[:, ::2] = channels[:, ::2, :1]
    # Half cut at a random training window's sum; the others cut at zero, and so ignore amplitude.
    thresholds = np.zeros(shape, np.float32)
    for view, windows in enumerate(_views(sample, scales, centre, spread)):
        drawn = windows[channels[view], :, generator.integers(windows.shape[2], size=shape[1:])]
        thresholds[view] = (drawn * weights[view]).sum(axis=-1) * (np.arange(n_ferns)[:, None] % 4 < 2)
    return Ferns(tuple(scales), centre, spread, channels, weights, thresholds + np.float32(_NEARLY_ZERO))


def _views(
    series: np.ndarray, scales: Sequence[int], centre: np.ndarray, spread: np.ndarray
) -> Iterator[np.ndarray]:
    """Each view's windows, as (channels, taps, samples * positions). A tap is a mean of `scale` steps."""
    means = RunningMeans((series[..., 0] - centre[:, None]) / spread[:, None])
    for scale in scales:
        step = max(1, scale // _WINDOWS_A_SCALE)
        level, lag = means.at(scale, step), scale // step
        stride = -(-level.shape[2] // _MOST_POSITIONS)
        shape = WindowShape((TAPS, 1), (stride, 1), (lag, 1), (TAPS // 2 * lag, 0))
        for values in (level, differences(level, lag // 2)):
            # A missing value counts as the padding does.
            known = np.where(np.isnan(values), 0, values).astype(np.float32)[..., None]
            windows = shape.view(shape.pad(known))[:, :, 0, :, :, 0].transpose(2, 3, 0, 1)
            # Less its middle tap, a flat window sums to exactly zero.
            yield np.subtract(windows, windows[:, [TAPS // 2]], order="C").reshape(len(centre), TAPS, -1)
