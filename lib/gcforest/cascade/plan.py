"""What a front door asks of the cascade."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gcforest.cascade.blending import Blend, proportions
from gcforest.cascade.flow import Wiring
from gcforest.cascade.scoring import Score, accuracy
from gcforest.cascade.stopping import Stopping
from gcforest.estimators.member import Member
from gcforest.estimators.target import Target

# From a level's held-out vectors to its members' weights.
Weighting = Callable[[Target, list[np.ndarray]], Sequence[float]]
# From a level's held-out vectors, and the previous level's prediction, to the way they are mixed.
Blending = Callable[[Target, list[np.ndarray], np.ndarray | None], Blend]
# From a level's held-out probabilities to the confidence above which samples leave the cascade.
Screening = Callable[[Target, np.ndarray], float | None]


@dataclass(frozen=True)
class CascadePlan:
    """A plan is needed only while fitting, so it may hold functions that do not pickle."""

    members: Callable[[int], Sequence[Member]]  # the unfitted members of a level
    stopping: Stopping
    score: Score = accuracy
    wiring: Wiring = Wiring()
    weighting: Weighting | None = None
    stop_by_test: bool = False
    blending: Blending | None = None  # in place of `weighting`
    drop_unused: bool = False  # whether a level forgets the members that got no share
    screening: Screening | None = None


def weights_by_accuracy(target: Target, vectors: list[np.ndarray]) -> list[float]:
    return proportions([accuracy(target, block) for block in vectors])
