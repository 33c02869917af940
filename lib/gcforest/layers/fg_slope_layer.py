"""The layer that turns series into their level, slope, curvature and roughness at one scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gcforest.config import SlopeLayerSettings
from gcforest.estimators.jobs import Job, run_jobs
from gcforest.estimators.rows import chunks
from gcforest.layers.base_layer import OneTopForEachBottom, Shape
from gcforest.utils.window_shape import check_series_layout

VALUES_A_JOB = 1 << 16  # few enough for the temporaries to stay in the cache
_SECONDS_A_VALUE = 2e-8
_MAPS_A_CHANNEL = 5


class FGSlopeLayer(OneTopForEachBottom):
    """Gives (n, 5 * channels, length / stride, 1): see `slope_maps`. It learns nothing.

    A tree cuts on single values, so in raw values it cannot see a rise or a peak apart from its height.
    """

    settings_class = SlopeLayerSettings

    def top_shapes(self, input_shapes: Sequence[Shape]) -> list[Shape]:
        for shape in input_shapes:
            check_series_layout(shape)
        return [(_MAPS_A_CHANNEL * c, -(-length // self.settings.stride), 1) for c, length, _ in input_shapes]

    def forward(self, inputs: Sequence[Any]) -> list[Any]:
        return [
            slope_maps(np.asarray(series), self.settings.scale, self.settings.stride, self.n_jobs)
            for series in inputs
        ]


def slope_maps(series: np.ndarray, scale: int, stride: int, n_jobs: int | None = None) -> np.ndarray:
    """At every `stride`: the means of `scale` steps, and their first and second differences.

    Then what those means smooth away: the mean size of the first and second differences of single steps.
    """
    n, channels, length, _ = series.shape
    maps = np.empty((n, _MAPS_A_CHANNEL * channels, -(-length // stride), 1), np.float32)

    def fill(chunk: slice) -> None:
        values = series[chunk, :, :, 0].astype(np.float64)
        steps = differences(values, 1)
        level, *roughness = (
            RunningMeans(part).at(scale, stride) for part in (values, abs(steps), abs(differences(steps, 1)))
        )
        slope = differences(level, scale // stride)
        curvature = differences(slope, scale // stride)
        maps[chunk, :, :, 0] = np.concatenate([level, slope, curvature, *roughness], axis=1)

    batches = chunks(n, VALUES_A_JOB // series[0].size)
    jobs = [Job(fill, (chunk,), series[chunk].size * _SECONDS_A_VALUE) for chunk in batches]
    run_jobs(jobs, n_jobs, shared_memory=True)
    return maps


class RunningMeans:
    """Means of stretches of series (n, channels, length), over the values that are not missing."""

    def __init__(self, series: np.ndarray) -> None:
        missing = np.isnan(series)
        has_gaps = missing.any()
        self._sums = _running_sums(np.where(missing, 0, series) if has_gaps else series)
        self._counts = _running_sums(~missing) if has_gaps else np.arange(series.shape[2] + 1.0)

    def at(self, scale: int, stride: int) -> np.ndarray:
        """The mean of the `scale` steps around the centre of each cell of `stride` steps."""
        length = self._sums.shape[2] - 1
        starts = np.arange(0, length, stride) + (stride - scale) // 2
        starts, ends = starts.clip(0, length - 1), (starts + scale).clip(1, length)
        sums, counts = (run.take(ends, -1) - run.take(starts, -1) for run in (self._sums, self._counts))
        with np.errstate(invalid="ignore"):  # a stretch with no value stays missing
            return sums / counts


def differences(values: np.ndarray, lag: int) -> np.ndarray:
    """Differences over `lag` places (at least one) of the last axis, centred, and shorter at the ends."""
    lag, length = max(1, lag), values.shape[-1]
    starts = np.arange(length) - lag // 2
    return values.take(starts + lag, -1, mode="clip") - values.take(starts, -1, mode="clip")


def _running_sums(series: np.ndarray) -> np.ndarray:
    sums = np.zeros((*series.shape[:2], series.shape[2] + 1))
    np.cumsum(series, axis=2, dtype=np.float64, out=sums[:, :, 1:])
    return sums
