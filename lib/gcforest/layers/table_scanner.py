"""Scanning the columns of a table, as WCDForest does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcforest.estimators.member import Member
from gcforest.estimators.rows import Windows
from gcforest.estimators.stage import fit_members, held_out_vectors, predict_vectors
from gcforest.estimators.target import Target
from gcforest.layers.scan_weights import Grain, ScanWeights
from gcforest.utils.limits import check_scanned_size
from gcforest.utils.window_shape import WindowShape


@dataclass
class TableScanner:
    """`stages[i]` learns from runs of `windows[i]` neighbouring columns.

    Features are ordered, outermost first, by window size, position, member and class.
    """

    windows: Sequence[int]
    stages: Sequence[Sequence[Member]]
    circular: bool = True
    weighting: bool = True
    weights: ScanWeights | None = None

    def fit_transform(self, X: np.ndarray, target: Target, n_jobs: int | None = None) -> np.ndarray:
        """Fit the members, and return features from models that saw no window of the sample."""
        grains, stages = [], list(zip(self.stages, self.rows(X), strict=True))
        n_vectors = sum(len(members) * rows.n_positions for members, rows in stages)
        check_scanned_size(len(X), n_vectors * target.n_outputs)
        for members, rows in stages:
            fit_members(members, rows, target, n_jobs)
            grains.append(held_out_vectors(members, rows, target, n_jobs))
        self.weights = ScanWeights.fit(grains, target) if self.weighting else None
        return self.features(grains)

    def transform(self, X: np.ndarray, n_jobs: int | None = None) -> np.ndarray:
        stages = zip(self.stages, self.rows(X), strict=True)
        return self.features([predict_vectors(members, rows, n_jobs) for members, rows in stages])

    def rows(self, X: np.ndarray) -> list[Windows]:
        """A view of the table X for each window size."""
        n_columns = X.shape[1]
        # The original cuts its windows from [X | X], where the last has room for one column more.
        longest = n_columns + self.circular
        if max(self.windows) > longest:
            raise ValueError(
                f"windows = {list(self.windows)}, but {n_columns} columns allow at most {longest}"
            )
        return [
            Windows(X[:, None, :, None], WindowShape((w, 1), circular=self.circular)) for w in self.windows
        ]

    def features(self, grains: Sequence[Grain]) -> np.ndarray:
        if self.weights is not None:
            grains = self.weights.weigh(grains)
        return np.hstack([np.concatenate(grain, axis=2).reshape(len(grain[0]), -1) for grain in grains])
