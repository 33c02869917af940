"""A ridge member for thousands of weak features, such as scanning gives. Trees can use only a few at once."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy.linalg import cho_solve
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from gcforest.estimators.rows import chunks
from gcforest.estimators.triangular import factor_in_place, invert_in_place

# For rows scaled to a mean square length of 1.
_PENALTIES = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 30.0)
_ROWS_TO_CHOOSE_ON = 1000
_SHARPNESSES = np.geomspace(0.5, 50, 25)
_USUAL_PENALTY, _USUAL_SHARPNESS = 0.1, 15.0  # where there is nothing to choose by
_CHUNK_ROWS = 2048
# This share of a feature's range is added to its deviation, so that one rarely above zero counts for less.
_RANGE_SHARE = 0.1


class _WideRidge(BaseEstimator):
    """Ridge regression on standardised features, with its penalty chosen by leave-one-out error.

    One fit gives every row's exact leave-one-out prediction, `held_out_`, so the member needs no folds.
    A missing value counts as the mean, and a new value as no more extreme than those of training.
    """

    def _fit(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        weights: np.ndarray | None,
        penalties: Sequence[float] = _PENALTIES,
    ) -> np.ndarray:
        """Returns the leave-one-out outputs."""
        weights = np.ones(len(X)) if weights is None else weights / weights[weights > 0].mean()
        counted = np.flatnonzero(weights)
        self._fit_scaling(X if len(counted) == len(X) else X[counted])
        self.intercept_ = np.average(Y, axis=0, weights=weights)
        roots = np.sqrt(weights[counted, None])
        rows, targets = self._scaled(X[counted]), (Y[counted] - self.intercept_) * roots
        rows *= roots.astype(np.float32)

        drawn = np.sort(np.random.default_rng(0).permutation(len(rows))[:_ROWS_TO_CHOOSE_ON])
        fits = zip(penalties, _solutions(rows[drawn], targets[drawn], penalties), strict=True)
        self.penalty_, (self.coef_, errors) = min(fits, key=lambda fit: np.square(fit[1][1]).sum())
        if len(drawn) < len(rows):
            ((self.coef_, errors),) = _solutions(rows, targets, [self.penalty_])
        held_out = np.empty(Y.shape)
        # Leaving a row out moves the intercept away from its target, which a later level could read back.
        intercept_shifts = targets * roots / (len(rows) + self.penalty_)
        held_out[counted] = Y[counted] - errors / roots + intercept_shifts
        held_out[weights == 0] = self._outputs(X[weights == 0])
        return held_out

    def _fit_scaling(self, X: np.ndarray) -> None:
        self.low_, self.high_ = np.fmin.reduce(X), np.fmax.reduce(X)
        mean, deviation = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float)
        if (gaps := np.isnan(mean) & ~np.isnan(self.low_)).any():
            mean[gaps], deviation[gaps] = np.nanmean(X[:, gaps], axis=0), np.nanstd(X[:, gaps], axis=0)
        varies = deviation > 1e-6 * np.abs(mean) + np.finfo(X.dtype).tiny
        self.mean_, self.scale_ = mean.astype(X.dtype), np.zeros(len(mean), X.dtype)
        soft = (deviation + _RANGE_SHARE * (self.high_ - self.low_))[varies]
        self.scale_[varies] = 1 / (soft * np.sqrt(np.square(deviation[varies] / soft).sum()))

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        """With a last column of ones, for the intercept."""
        rows = np.ones((len(X), X.shape[1] + 1), np.float32)
        for chunk in chunks(len(X), _CHUNK_ROWS):
            scaled = (X[chunk].clip(self.low_, self.high_) - self.mean_) * self.scale_
            rows[chunk, :-1] = np.where(np.isnan(scaled), 0, scaled)
        return rows

    def _outputs(self, X: np.ndarray) -> np.ndarray:
        return self._scaled(X) @ self.coef_ + self.intercept_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class WideRidgeRegressor(RegressorMixin, _WideRidge):
    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.held_out_ = self._fit(X, y.reshape(len(y), -1), sample_weight)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._outputs(X)


class WideRidgeClassifier(ClassifierMixin, _WideRidge):
    """Regresses on class indicators. A softmax, as sharp as leave-one-out bears, gives probabilities."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        indicators = (codes[:, None] == np.arange(len(sizes))).astype(float)
        # The only sample of a class cannot be predicted from the others, so it tells nothing.
        weights = (sizes[codes] > 1) * (1.0 if sample_weight is None else sample_weight)
        outputs = self._fit(X, indicators, sample_weight, _PENALTIES if weights.any() else [_USUAL_PENALTY])
        self.sharpness_ = _sharpness(outputs, indicators, weights) if weights.any() else _USUAL_SHARPNESS
        self.held_out_ = softmax(self.sharpness_ * outputs, axis=1)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness_ * self._outputs(X), axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self._outputs(X).argmax(axis=1)]


def _solutions(
    rows: np.ndarray, targets: np.ndarray, penalties: Sequence[float]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each penalty, the coefficients and the leave-one-out errors, through the smaller Gram matrix."""
    wide = rows.shape[1] >= len(rows)
    parts = rows.T if wide else rows
    gram = np.zeros((parts.shape[1],) * 2)
    for chunk in chunks(len(parts), _CHUNK_ROWS):  # float32 is twice as fast, and exact enough for short sums
        gram += parts[chunk].T @ parts[chunk]
    for penalty in penalties:
        shifted = gram.copy(order="F")
        shifted[np.diag_indices(len(gram))] += penalty
        factor = factor_in_place(shifted)
        solved = cho_solve(
            (factor, False), targets if wide else _product(rows.T, targets), check_finite=False
        )
        inverse = invert_in_place(factor)
        if wide:
            yield _product(rows.T, solved), solved / np.einsum("ij,ij->i", inverse, inverse)[:, None]
        else:
            inverse = inverse.astype(np.float32)
            batches = (rows[chunk] @ inverse for chunk in chunks(len(rows), _CHUNK_ROWS))
            leverages = np.concatenate([np.einsum("ij,ij->i", batch, batch) for batch in batches])
            yield solved, (targets - _product(rows, solved)) / np.maximum(1 - leverages, 1e-6)[:, None]


def _product(large: np.ndarray, small: np.ndarray) -> np.ndarray:
    """`large @ small` in float64, without a float64 copy of `large`."""
    unit = np.abs(small).max() or 1.0
    return (large @ (small / unit).astype(np.float32)).astype(float) * unit


def _sharpness(outputs: np.ndarray, indicators: np.ndarray, weights: np.ndarray) -> float:
    # Some doubt in the labels keeps a few samples that are all right from making the member certain.
    doubt = 1 / (np.count_nonzero(weights) + 2)
    wanted = (indicators * (1 - doubt) + doubt / indicators.shape[1]) * weights[:, None]
    return float(max(_SHARPNESSES, key=lambda value: (wanted * log_softmax(value * outputs, axis=1)).sum()))
