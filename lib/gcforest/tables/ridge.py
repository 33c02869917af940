"""Ridge members for tables. Trees cut along one column at a time; these find what is oblique or smooth."""

from typing import Any

import numpy as np

from gcforest.estimators.wide_ridge import WideRidgeClassifier, WideRidgeRegressor, _WideRidge

# Of the waves, for rows scaled to a mean square length of 1.
_FREQUENCY = 1.25
_ROWS_FOR_SLOPES = 500


class _WaveRidge(_WideRidge):
    """A ridge that reads the columns and `n_waves` random cosines of them (Rahimi and Recht, 2007).

    With waves it approaches a Gaussian kernel model, yet keeps no training row. Without, it is linear.
    """

    def __init__(self, n_waves: int = 0, random_state: int = 0) -> None:
        self.n_waves = n_waves
        self.random_state = random_state

    def _fit(self, X: np.ndarray, Y: np.ndarray, *options: Any) -> np.ndarray:
        generator = np.random.default_rng(self.random_state)
        self.waves_ = generator.normal(0, _FREQUENCY, (X.shape[1] + 1, self.n_waves))
        self.waves_[-1] = generator.uniform(0, 2 * np.pi, self.n_waves)  # phases, for the column of ones
        held_out = super()._fit(X, Y, *options)
        self.feature_importances_ = self._explained(X[generator.permutation(len(X))[:_ROWS_FOR_SLOPES]])
        return held_out

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        rows = super()._scaled(X)
        if not self.n_waves:
            return rows
        # Sums in float32 would differ with the number of rows that are predicted together.
        return np.hstack([np.cos((rows @ self.waves_).astype(np.float32)) * self._amplitude, rows])

    @property
    def _amplitude(self) -> float:
        return (2 / max(1, self.n_waves)) ** 0.5

    def _explained(self, X: np.ndarray) -> np.ndarray:
        """How far each column's part of the outputs, its value times its slope, moves with the whole.

        Slopes alone would favour correlated columns whose large coefficients cancel.
        """
        coef, rows = self.coef_ / (np.abs(self.coef_).max() or 1), super()._scaled(X)
        outputs = self._scaled(X) @ coef
        of_waves, of_columns = np.hsplit((outputs - outputs.mean(axis=0)) @ coef.T, [self.n_waves])
        slopes = of_columns - (np.sin(rows @ self.waves_) * self._amplitude * of_waves) @ self.waves_.T
        return (rows * slopes).mean(axis=0)[:-1].clip(0)


class WaveRidgeClassifier(_WaveRidge, WideRidgeClassifier):
    pass


class WaveRidgeRegressor(_WaveRidge, WideRidgeRegressor):
    pass
