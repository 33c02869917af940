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
