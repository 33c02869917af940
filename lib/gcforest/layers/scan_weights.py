"""WCDForest's weighting of scanned class vectors: by forest, and by window size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcforest.cascade.blending import proportions
from gcforest.cascade.plan import weights_by_accuracy
from gcforest.estimators.target import Target

# The vectors (samples, windows, classes) of each forest that scans one window size.
Grain = Sequence[np.ndarray]


@dataclass(frozen=True)
class ScanWeights:
    """`forests[i]` holds the weights within window size i. Each of those lists sums to 1, like `windows`."""

    forests: list[list[float]]
    windows: list[float]

    @classmethod
    def fit(cls, grains: Sequence[Grain], target: Target) -> "ScanWeights":
        """From held-out vectors: a forest counts by its accuracy, a window size by its vectors' spread."""
        forests, spreads = [], []
        for grain in grains:
            of_windows = target.take(np.repeat(np.arange(len(target)), grain[0].shape[1]))
            rows = [vectors.reshape(len(of_windows), -1) for vectors in grain]
            forests.append(weights_by_accuracy(of_windows, rows))
            blend = sum(vectors * weight for vectors, weight in zip(rows, forests[-1], strict=True))
            # The mean, since sizes differ in their number of windows unless these wrap around.
            spread = np.std(blend, axis=1).astype(np.float64)
            spreads.append(float(np.average(spread, weights=of_windows.weights)))
        return cls(forests, proportions(spreads))

    def weigh(self, grains: Sequence[Grain]) -> list[Grain]:
        return [
            [vectors * weight * window for vectors, weight in zip(grain, forests, strict=True)]
            for grain, forests, window in zip(grains, self.forests, self.windows, strict=True)
        ]
