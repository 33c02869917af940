"""The members of each level: the defaults, or the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sklearn import ensemble

from gcforest.estimators.member import Member
from gcforest.estimators.member_types import Wrapping
from gcforest.estimators.seeds import member_seed
from gcforest.estimators.target import Target


@dataclass(frozen=True)
class Recipe:
    """Call it with a level's index for that level's unfitted members."""

    target: Target
    groups: Sequence[Any]
    n_trees: int | None
    estimators: Sequence[Any] | None
    engine: str
    seed: int

    def __call__(self, level: int) -> list[Member]:
        regression = self.target.classes is None
        kinds = {
            "random_forest": ensemble.RandomForestRegressor
            if regression
            else ensemble.RandomForestClassifier,
            "extra_trees": ensemble.ExtraTreesRegressor if regression else ensemble.ExtraTreesClassifier,
        }
        args = {"n_estimators": self.n_trees or 100, "bootstrap": True}
        return [
            Member(name, 1, Wrapping(kind), args, member_seed(self.seed, f"{level}/{name}"), self.engine)
            for name, kind in kinds.items()
        ]
