"""Weighing a level's members by how well their held-out vectors combine."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from gcforest.cascade.scoring import negative_squared_error
from gcforest.estimators.rows import chunks
from gcforest.estimators.target import Target

# Shares are pulled towards equal ones as by this many rows, which matters only on small data.
_PRIOR_ROWS = 10
_LEAST_SHARE = 0.02
_CHUNK_VALUES = 1 << 18
_POWERS = (1.0, 1.4, 2.0, 2.8, 4.0, 5.6)
# A higher power must lower the error by this many rows' worth.
_LEAST_GAIN_ROWS = 2


@dataclass(frozen=True)
class Blend:
    """Each member's share in the prediction; what they lack of 1 goes to the previous level's prediction.

    A member's probabilities are first raised to its power and rescaled: the votes of a forest are often too
    even, and the most timid forest may be the most accurate.
    """

    shares: Sequence[float]
    powers: Sequence[float]

    def mix(self, vectors: list[np.ndarray], previous: np.ndarray | None) -> np.ndarray:
        total = np.zeros(vectors[0].shape) if previous is None else previous * max(0, 1 - sum(self.shares))
        for block, share, power in zip(vectors, self.shares, self.powers, strict=True):
            if share:
                total += _sharpened(block, power) * np.float64(share)
        return total

    def of(self, members: Sequence[int]) -> "Blend":
        return Blend([self.shares[i] for i in members], [self.powers[i] for i in members])


def proportions(values: Sequence[float]) -> list[float]:
    """Each value's part of their sum; equal parts if all are 0."""
    total = sum(values)
    return [value / total if total else 1 / len(values) for value in values]


def fit_blend(target: Target, vectors: list[np.ndarray], previous: np.ndarray | None) -> Blend:
    powers = [1.0 if target.classes is None else _best_power(target, block) for block in vectors]
    candidates = [*map(_sharpened, vectors, powers), *([] if previous is None else [previous])]
    return Blend(least_squares_shares(target, candidates)[: len(vectors)].tolist(), powers)


def _sharpened(proba: np.ndarray, power: float) -> np.ndarray:
    if power == 1:
        return proba
    raised = proba**power
    return raised / raised.sum(axis=1, keepdims=True)


def _best_power(target: Target, proba: np.ndarray) -> float:
    best, best_score = 1.0, negative_squared_error(target, proba)
    for power in _POWERS[1:]:
        score = negative_squared_error(target, _sharpened(proba, power))
        if score <= best_score * (1 - _LEAST_GAIN_ROWS / target.effective_size):
            break
        best, best_score = power, score
    return best


def least_squares_shares(target: Target, vectors: list[np.ndarray]) -> np.ndarray:
    """The shares, none negative and 1 in sum, whose mix of `vectors` has the least squared error."""
    products = _error_products(target, vectors)
    errors = products.diagonal()
    if errors.min() <= 1e-12 * errors.max():
        return np.eye(len(errors))[errors.argmin()]
    products = products / errors.min() + np.eye(len(errors)) * _PRIOR_ROWS / target.effective_size
    # Minimising w'Pw + (1 - sum(w))^2 gives a multiple of the best shares that sum to 1.
    values, directions = np.linalg.eigh(products)
    system = np.vstack([(directions * np.sqrt(values.clip(0))).T, np.ones(len(errors))])
    shares = nnls(system, np.eye(len(system))[-1])[0]
    shares[shares < _LEAST_SHARE * shares.max()] = 0
    return shares / shares.sum()


def _error_products(target: Target, vectors: list[np.ndarray]) -> np.ndarray:
    products = np.zeros((len(vectors), len(vectors)))
    for chunk in chunks(len(target), _CHUNK_VALUES // target.n_outputs):
        part = target.take(chunk)
        errors = np.stack([block[chunk] for block in vectors], dtype=np.float64) - part.vectors()
        if part.weights is not None:
            errors *= np.sqrt(part.weights)[:, None]
        # Not BLAS, whose sums depend on its number of threads.
        products += np.einsum("irk,jrk->ij", errors, errors)
    return products
