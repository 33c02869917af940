"""When a cascade stops growing, and which level predicts. Higher scores are better."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np


class Stopping(Protocol):
    def best(self, scores: Sequence[float]) -> int:
        """The level that would predict. Asked after each level: the newest, or the same as before."""

    def done(self, scores: Sequence[float]) -> bool: ...


@dataclass(frozen=True)
class Patience:
    """The earliest best level predicts; growth ends `rounds` levels after it. 0 switches a limit off."""

    rounds: int
    max_levels: int = 0

    def best(self, scores: Sequence[float]) -> int:
        return int(np.argmax(np.nan_to_num(scores, nan=-np.inf)))

    def done(self, scores: Sequence[float]) -> bool:
        return len(scores) == self.max_levels or 0 < self.rounds <= len(scores) - 1 - self.best(scores)


@dataclass(frozen=True)
class LeastGain:
    """For scores that are minus an error. Growth ends once a level cuts it by less than `share`."""

    share: float
    max_levels: int

    def best(self, scores: Sequence[float]) -> int:
        for level in range(1, len(scores)):
            if not scores[level] > scores[level - 1] * (1 - self.share):
                return level - 1
        return len(scores) - 1

    def done(self, scores: Sequence[float]) -> bool:
        return len(scores) == self.max_levels or scores[-1] == 0 or self.best(scores) < len(scores) - 1
