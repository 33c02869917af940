"""How data passes from level to level. Fitting and predicting share it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcforest.cascade.blending import Blend, proportions
from gcforest.estimators.member import Member
from gcforest.estimators.rows import Block, Table


@dataclass(frozen=True)
class Wiring:
    """What each level sees besides the previous level's vectors.

    Level L reads the feature groups `look_cycle[L % len(look_cycle)]`, or all of them. With `enhancement`
    it also reads the accuracy-weighted mean of all earlier levels.
    """

    look_cycle: Sequence[Sequence[int]] | None = None
    enhancement: bool = False

    def groups_of(self, level: int, n_groups: int) -> Sequence[int]:
        return self.look_cycle[level % len(self.look_cycle)] if self.look_cycle else range(n_groups)


@dataclass(frozen=True)
class Level:
    """A fitted level. `weights` sum to 1, and scale its members' vectors; None means equal, unscaled.

    With a `blend`, that makes the prediction instead of a mean. Samples predicted with more than
    `exit_confidence` skip all later levels.
    """

    members: Sequence[Member]
    weights: Sequence[float] | None = None
    accuracy: float = float("nan")  # on held-out training samples
    blend: Blend | None = None
    exit_confidence: float | None = None

    def weigh(self, vectors: list[np.ndarray]) -> list[np.ndarray]:
        if self.weights is None:
            return vectors
        return [block * float(weight) for block, weight in zip(vectors, self.weights, strict=True)]

    def mix(self, vectors: list[np.ndarray], previous: np.ndarray | None) -> np.ndarray:
        return block_mean(self.weigh(vectors)) if self.blend is None else self.blend.mix(vectors, previous)


def block_mean(blocks: Sequence[np.ndarray], dtype: type | np.dtype = np.float64) -> np.ndarray:
    total = blocks[0].astype(dtype)
    for block in blocks[1:]:
        total += block
    return total / len(blocks)


@dataclass(frozen=True)
class Flow:
    """One set of samples, after the levels `passed`."""

    groups: Sequence[Block]
    wiring: Wiring
    dtype: type = np.float32  # of the carried vectors
    passed: tuple[Level, ...] = ()
    means: tuple[np.ndarray, ...] = ()  # of each passed level's weighted vectors, as far as they are needed
    carried: np.ndarray | None = None
    staying: np.ndarray | None = None  # the samples that the next level sees; None is all of them

    def next_input(self) -> Table:
        blocks = [self.groups[i] for i in self.wiring.groups_of(len(self.passed), len(self.groups))]
        if self.carried is not None:
            blocks.insert(0, Block(self.carried))
            if self.wiring.enhancement:
                blocks.append(Block(self._enhancement()))
        return Table(blocks if self.staying is None else [block.take(self.staying) for block in blocks])

    @property
    def previous(self) -> np.ndarray | None:
        """The last level's mix of vectors for the samples that stay."""
        if not self.means:
            return None
        return self.means[-1] if self.staying is None else self.means[-1][self.staying]

    def after(self, level: Level, vectors: list[np.ndarray]) -> "Flow":
        """The flow past `level`, whose members gave `vectors` to the samples that stayed."""
        mean, blocks = level.mix(vectors, self.previous), level.weigh(vectors)
        staying = self.staying
        if level.exit_confidence is not None:
            unsure = mean.max(axis=1) <= level.exit_confidence
            staying = np.flatnonzero(unsure) if staying is None else staying[unsure]
        if self.staying is not None:
            mean, *blocks = map(self._with_those_gone, (mean, *blocks))
        means = (*(self.means if self.wiring.enhancement else ()), mean)
        carried: np.ndarray = np.concatenate(blocks, axis=1, dtype=self.dtype)
        return replace(self, passed=(*self.passed, level), means=means, carried=carried, staying=staying)

    def _with_those_gone(self, vectors: np.ndarray) -> np.ndarray:
        """Samples that have left keep the prediction with which they left."""
        whole = self.means[-1].astype(vectors.dtype)
        whole[self.staying] = vectors
        return whole

    @property
    def width(self) -> int:
        """About how many values each sample takes: its features, and a level's vectors in several forms."""
        return sum(group.values.shape[1] for group in self.groups) + 4 * self.encoding.shape[1]

    @property
    def encoding(self) -> np.ndarray:
        """The last level's vectors, side by side."""
        if self.carried is None:
            raise ValueError("the samples have passed no level yet")
        return self.carried

    @property
    def exact_prediction(self) -> np.ndarray:
        """The last level's prediction in float64, from vectors not yet rounded. Levels are scored on it."""
        return self.means[-1] * self._scale

    @property
    def prediction(self) -> np.ndarray:
        if self.passed[-1].blend is not None:
            return self.exact_prediction.astype(self.dtype)
        return block_mean(np.hsplit(self.encoding, len(self.passed[-1].members)), self.dtype) * self._scale

    @property
    def _scale(self) -> int:
        """Weighted vectors add up to the prediction; unweighted ones average to it."""
        return 1 if self.passed[-1].weights is None else len(self.passed[-1].members)

    def _enhancement(self) -> np.ndarray:
        shares = proportions([level.accuracy for level in self.passed])
        return block_mean([mean * share for mean, share in zip(self.means, shares, strict=True)])
