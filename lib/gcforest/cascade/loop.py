"""The one cascade loop."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import NotFittedError

from gcforest.cascade.flow import Flow, Level, Wiring
from gcforest.cascade.plan import CascadePlan
from gcforest.cascade.scoring import accuracy
from gcforest.estimators.foreign_model import ForeignModel
from gcforest.estimators.rows import Block
from gcforest.estimators.stage import fit_members, held_out_vectors, predict_vectors
from gcforest.estimators.target import Target
from gcforest.utils.progress import start_step

LOGGER = logging.getLogger(__name__)


@dataclass(frozen=True)
class Grown:
    """The training samples, and the test samples if there are any, just after the level `index`."""

    index: int
    train: Flow
    test: Flow | None
    before: "Grown | None" = None  # the same samples, just before the level


class Cascade:
    """The levels that predict and, in `history`, a record of every level that was grown."""

    def __init__(self) -> None:
        self.levels: list[Level] = []
        self.history: list[dict[str, float]] = []
        self.wiring = Wiring()
        self.regression = False
        self.width = 0  # about how many values a sample takes on its way through the levels

    def fit(
        self,
        plan: CascadePlan,
        groups: Sequence[np.ndarray],
        target: Target,
        test: tuple[Sequence[np.ndarray], Target | None] | None = None,
        n_jobs: int | None = None,
        on_level: Callable[[Grown], None] | None = None,
    ) -> Grown:
        """Grow levels until the plan says stop, and return the best. Ctrl-C leaves the best so far usable."""
        self.levels, self.history, self.width = [], [], 0
        self.wiring, self.regression = plan.wiring, target.classes is None
        test_groups, test_target = test or (None, None)
        if plan.stop_by_test and test_target is None:
            raise ValueError("stop_by_test needs a test set with labels")
        best = grown = Grown(
            -1, self._start(groups), None if test_groups is None else self._start(test_groups)
        )
        scores: list[float] = []
        try:
            while not scores or not plan.stopping.done(scores):
                start_step(f"level {len(scores) + 1}")
                began = time.perf_counter()
                grown = grow_level(plan, grown, target, n_jobs)
                record = self._record(plan, grown, target, test_target, time.perf_counter() - began)
                scores.append(record["test_score" if plan.stop_by_test else "score"])
                if plan.stopping.best(scores) == grown.index:
                    self.width = max(self.width, grown.train.width)
                    best, self.levels = grown, list(grown.train.passed)
                if on_level is not None:
                    on_level(grown)
        except Exception:
            self.levels = []
            raise
        LOGGER.info("level %d predicts", best.index)
        return best

    def run(self, groups: Sequence[np.ndarray], n_jobs: int | None = None) -> Flow:
        """Pass new samples through the levels."""
        if not self.levels:
            raise NotFittedError("the cascade is not fitted")
        flow = self._start(groups)
        for level in self.levels:
            flow = _pass(flow, level, n_jobs)
        return flow

    def _start(self, groups: Sequence[np.ndarray]) -> Flow:
        return start(groups, self.wiring, self.regression)

    def _record(
        self, plan: CascadePlan, grown: Grown, target: Target, test_target: Target | None, seconds: float
    ) -> dict[str, float]:
        record = {"score": plan.score(target, grown.train.exact_prediction), "seconds": seconds}
        parts = [] if plan.score is accuracy else [f"held-out score {record['score']:.5g}"]
        if not self.regression:
            record["accuracy"] = accuracy(target, grown.train.means[-1])
            parts.append(f"held-out accuracy {record['accuracy']:.2%}")
        if grown.test is not None and test_target is not None:
            record["test_score"] = plan.score(test_target, grown.test.exact_prediction)
            shown = "accuracy {:.2%}" if plan.score is accuracy else "score {:.5g}"
            parts.append("test set " + shown.format(record["test_score"]))
        self.history.append(record)
        LOGGER.info("level %d: %s (%.1f s)", grown.index, ", ".join(parts), seconds)
        return record


def start(groups: Sequence[np.ndarray], wiring: Wiring, regression: bool) -> Flow:
    return Flow([Block(group) for group in groups], wiring, np.float64 if regression else np.float32)


def grow_level(plan: CascadePlan, last: Grown, target: Target, n_jobs: int | None) -> Grown:
    members, table = plan.members(last.index + 1), last.train.next_input()
    previous = last.train.previous
    if last.train.staying is not None:
        target = target.take(last.train.staying)
    fit_members(members, table, target, n_jobs)
    vectors = [block[:, 0] for block in held_out_vectors(members, table, target, n_jobs)]
    for model in (model for member in members for model in member.models):
        if isinstance(model, ForeignModel):
            model.forget_training_rows()
    del table  # its codes are large, and no longer needed
    level = Level(members, None if plan.weighting is None else plan.weighting(target, vectors))
    if plan.blending is not None:
        blend = plan.blending(target, vectors, previous)
        kept = [i for i, share in enumerate(blend.shares) if share or not plan.drop_unused] or [0]
        level = Level([members[i] for i in kept], blend=blend.of(kept))
        vectors = [vectors[i] for i in kept]
    if target.classes is not None:
        proba = level.mix(vectors, previous)
        confidence = None if plan.screening is None else plan.screening(target, proba)
        level = replace(level, accuracy=accuracy(target, proba), exit_confidence=confidence)
    test = None if last.test is None else _pass(last.test, level, n_jobs)
    return Grown(last.index + 1, last.train.after(level, vectors), test, replace(last, before=None))


def _pass(flow: Flow, level: Level, n_jobs: int | None) -> Flow:
    if flow.staying is not None and not len(flow.staying):
        return flow.after(level, [flow.exact_prediction[:0]] * len(level.members))
    vectors = predict_vectors(level.members, flow.next_input(), n_jobs)
    return flow.after(level, [block[:, 0] for block in vectors])
