"""Weighing a level's members by how well their held-out vectors combine."""

import numpy as np
from scipy.optimize import nnls

from gcforest.estimators.rows import chunks
from gcforest.estimators.target import Target

# Shares are pulled towards equal ones as by this many rows, which matters only on small data.
_PRIOR_ROWS = 10
_LEAST_SHARE = 0.02
_CHUNK_VALUES = 1 << 18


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
