"""The samples of a forest, checked, sorted and scaled for the kernels."""

from typing import NamedTuple

import numpy as np

from .coded import checked_indices

# Relative to the greatest weight. Products of smaller ones would vanish in float32.
_LEAST_WEIGHT = 2.0**-50


class Samples(NamedTuple):
    """The samples that have weight, sorted by class. Targets and weights are divided by a power of two."""

    indices: np.ndarray
    labels: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    alike: bool  # whether only its label tells one sample's target and weight from another's
    target_power: int
    weight_power: int


def prepare_samples(
    n: int, y: np.ndarray, n_outputs: int, weights: np.ndarray | None, samples: np.ndarray, regression: bool
) -> Samples:
    """`y` and `weights` have an entry for each of the `n` samples that `samples` is chosen from."""
    shape = (n, n_outputs) if regression else (n,)
    if y.shape != shape or n_outputs < 1:
        raise ValueError(
            f"Expected y in shape {shape} and at least one output, got {y.shape} and {n_outputs}."
        )
    samples = checked_indices(samples, n, "samples")
    if (samples[1:] < samples[:-1]).any():
        samples = np.sort(samples)
    if weights is not None:
        if weights.shape != (n,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(f"Expected {n} finite weights, none negative, got {weights}.")
        samples = samples[weights[samples] > 0]
    if not len(samples):
        raise ValueError("Trees need at least one sample with a positive weight, got none.")
    if regression:
        labels, targets = np.zeros(len(samples), np.int32), np.asarray(y[samples], np.float64)
        if not np.isfinite(targets).all():
            raise ValueError("Targets must be finite, got NaN or infinity.")
    else:
        labels, targets = checked_indices(y[samples], n_outputs, "labels"), np.empty(0)
        labels = labels.astype(np.min_scalar_type(n_outputs))
        order = np.argsort(labels, kind="stable")  # a radix sort
        samples, labels = samples[order], labels[order].astype(np.int32)
    targets, target_power = _near_one(targets)
    weights, weight_power = _near_one(np.ones(1) if weights is None else weights[samples].astype(float))
    alike = not regression and bool(np.ptp(weights) == 0)
    weights = np.full(len(samples), np.maximum(weights, _LEAST_WEIGHT), np.float32)
    return Samples(samples, labels, targets.ravel(), weights, alike, target_power, weight_power)


def _near_one(values: np.ndarray) -> tuple[np.ndarray, int]:
    """`values` divided, exactly, by the power of two that brings the greatest near 1; and that power."""
    power = int(np.frexp(np.abs(values).max(initial=0))[1])
    return np.ldexp(values, -power), power
