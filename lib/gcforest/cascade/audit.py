"""Checking a level's gain on samples that no level has seen.

A sample's held-out vector depends on the labels of its neighbours, and theirs on its own. Where samples
repeat or lie close together, the next level learns to read labels back from that: its held-out score soars
while its true score falls. Only a second, smaller cascade with a test set of its own can tell.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gcforest.cascade.loop import Grown, grow_level, start
from gcforest.cascade.plan import CascadePlan
from gcforest.cascade.scoring import negative_squared_error
from gcforest.cascade.stopping import Stopping
from gcforest.estimators.target import Target

_TEST_SHARE = 0.3
_MOST_SAMPLES = 6000  # on each side
_LEAST_SAMPLES = 20
_LEAST_OF_LARGEST_CLASS = 3
# The test samples must show this share of the gain that held-out vectors claim, and of their error.
_LEAST_REAL_SHARE, _LEAST_REAL_GAIN = 0.2, 0.005


class Audited:
    """The rule `stopping`, but a level predicts only if its like also gains in the trial cascade.

    `plan_for` plans that cascade for a part of the samples. It grows only when there is a gain to check.
    """

    def __init__(
        self,
        stopping: Stopping,
        plan_for: Callable[[list[Any], Target], CascadePlan],
        groups: Sequence[Any],
        target: Target,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        self._stopping = stopping
        self._verdicts = _verdicts(plan_for, groups, target, seed, n_jobs)
        self._confirmed = 0

    def best(self, scores: Sequence[float]) -> int:
        claimed = self._stopping.best(scores)
        return claimed if self._confirms(claimed) else self._stopping.best(scores[: self._confirmed + 1])

    def done(self, scores: Sequence[float]) -> bool:
        # Once the trial has begun, asking it about the next level is cheaper than growing that level.
        return self._stopping.done(scores) or (len(scores) > 1 and not self._confirms(len(scores)))

    def _confirms(self, level: int) -> bool:
        while self._confirmed < level and next(self._verdicts, False):
            self._confirmed += 1
        return level <= self._confirmed


def _verdicts(
    plan_for: Callable[[list[Any], Target], CascadePlan],
    groups: Sequence[Any],
    target: Target,
    seed: int,
    n_jobs: int | None,
) -> Iterator[bool]:
    """True for each level after the first, as long as they gain on the test samples."""
    learned, tested = _split(target, seed)
    known, unknown = target.take(learned), target.take(tested)
    if len(learned) < _LEAST_SAMPLES or (
        target.classes is not None and np.bincount(known.values).max() < _LEAST_OF_LARGEST_CLASS
    ):
        return
    if known.folds is not None:
        folds = np.unique(known.folds, return_inverse=True)[1]
        known = replace(known, folds=folds if folds.any() else None)
    train, test = ([group[samples] for group in groups] for samples in (learned, tested))
    plan = plan_for(train, known)
    flows = [start(part, plan.wiring, target.classes is None) for part in (train, test)]
    grown, scores = Grown(-1, flows[0], flows[1]), None
    while True:
        grown = grow_level(plan, grown, known, n_jobs)
        pairs = (known, grown.train), (unknown, grown.test)
        before, scores = (
            scores,
            np.array([negative_squared_error(t, f.exact_prediction) for t, f in pairs if f]),
        )
        if before is not None:
            claimed, real = scores - before
            if real <= max(_LEAST_REAL_SHARE * claimed, -_LEAST_REAL_GAIN * before[1]):
                return
            yield True


def _split(target: Target, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Samples to learn from and samples to test on. Fixed folds stay whole, and so do the groups in them."""
    counted = np.arange(len(target)) if target.weights is None else np.flatnonzero(target.weights)
    counted = np.random.default_rng(seed).permutation(counted)
    if target.folds is None:
        is_test = np.arange(len(counted)) < _TEST_SHARE * len(counted)
    else:
        is_test = target.folds[counted] <= np.quantile(target.folds[counted], _TEST_SHARE, method="lower")
    return counted[~is_test][:_MOST_SAMPLES], counted[is_test][:_MOST_SAMPLES]
