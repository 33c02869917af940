"""How trees grow."""

from dataclasses import dataclass

import numpy as np

from .coded import checked_indices
from .layout import CRITERIA


@dataclass(frozen=True)
class TreeSettings:
    """The two minimums count distinct rows, whatever their weights."""

    cuts: str  # "best" or "random"
    criterion: str  # "gini", "entropy" or "squared_error"
    max_features: int
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    bootstrap: bool = False
    max_rows: int | None = None  # rows or windows that one tree learns from
    search_rows: int = 4096  # a large node looks for its cut on a sample of at most about this many rows
    twins: tuple[
        tuple[int, int], ...
    ] = ()  # pairs of features drawn as one: best cuts try both, random cuts either

    def __post_init__(self) -> None:
        for name, choices in (("cuts", ("best", "random")), ("criterion", tuple(CRITERIA))):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, got {getattr(self, name)!r}.")
        least_values = {
            "max_features": 1,
            "max_depth": 0,
            "min_samples_split": 2,
            "min_samples_leaf": 1,
            "max_rows": 1,
            "search_rows": 2,
        }
        for name, least in least_values.items():
            value = getattr(self, name)
            if value is None and name in ("max_depth", "max_rows"):
                continue
            if not isinstance(value, int | np.integer) or value < least:
                raise ValueError(f"{name} must be an integer of at least {least}, got {value!r}.")

    def twin_of(self, n_features: int) -> np.ndarray:
        """Each feature's twin, or itself."""
        twin_of = np.arange(n_features, dtype=np.int32)
        if self.twins:
            pairs = checked_indices(np.ravel(self.twins), n_features, "twins").reshape(-1, 2)
            if len(np.unique(pairs)) < pairs.size:
                raise ValueError(f"A feature can have only one twin, got {self.twins}.")
            twin_of[pairs] = pairs[:, ::-1]
        return twin_of
