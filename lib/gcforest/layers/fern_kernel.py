"""The compiled loop of the ferns. Importing this module compiles it, or loads it from Numba's cache."""

import numpy as np
from numba import float32, int64, uint8, uint64

from gcforest.trees.kernels.compiling import kernel, reads, writes


@kernel(
    reads(float32, 3), reads(int64, 2), reads(float32, 3), reads(float32, 2),
    writes(float32), writes(uint8), writes(float32, 3),
)  # fmt: skip
def count_leaves(
    windows: np.ndarray,
    channels: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    sums: np.ndarray,
    leaves: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Add each of `windows` (channels, taps, samples * positions) to `counts` (samples, ferns, leaves).

    `sums` and `leaves` are scratch for one block of windows. The number of taps is a multiple of 3.
    """
    n_ferns, depth, n_taps = weights.shape
    n_windows = windows.shape[2]
    n_positions = n_windows // len(counts)
    for start in range(0, n_windows, len(sums)):
        size = min(len(sums), n_windows - start)
        for fern in range(n_ferns):
            for i in range(size):
                leaves[i] = 0
            for test in range(depth):
                values, taps = windows[channels[fern, test]], weights[fern, test]
                for i in range(size):
                    sums[i] = 0
                for tap in range(0, n_taps, 3):
                    a, b, c = values[tap, start:], values[tap + 1, start:], values[tap + 2, start:]
                    of_a, of_b, of_c = taps[tap], taps[tap + 1], taps[tap + 2]
                    for i in range(size):
                        sums[i] += of_a * a[i] + of_b * b[i] + of_c * c[i]
                threshold = thresholds[fern, test]
                for i in range(size):
                    leaves[i] = 2 * leaves[i] + (sums[i] > threshold)
            for sample in range(start // n_positions, (start + size - 1) // n_positions + 1):
                tally, first = counts[sample, fern], sample * n_positions - start
                for i in range(uint64(max(first, 0)), uint64(min(first + n_positions, size))):
                    tally[leaves[i]] += float32(1)
