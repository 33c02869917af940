"""The estimators' parameters as a cascade plan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gcforest.cascade.audit import Audited
from gcforest.cascade.blending import fit_blend
from gcforest.cascade.plan import CascadePlan
from gcforest.cascade.scoring import make_score, negative_squared_error
from gcforest.cascade.screening import exit_confidence
from gcforest.cascade.stopping import LeastGain, Patience
from gcforest.estimators.member import Member
from gcforest.estimators.target import Target
from gcforest.tables.custom import custom_kinds
from gcforest.tables.recipe import Recipe, level_members

# A level must cut the held-out squared error by this share.
_LEAST_GAIN = 0.01
# A user's metric may move in steps, as accuracy does, so one level without a gain does not end the growth.
_PATIENCE = 2


@dataclass(frozen=True)
class Planner:
    n_trees: int | None
    max_levels: int
    members: Sequence[Any] | None
    scoring: Any
    screening: bool
    engine: str
    seed: int

    def plan(self, groups: Sequence[Any], target: Target, light: bool = False) -> CascadePlan:
        custom = None if self.members is None else custom_kinds(self.members, target, self.seed)

        def members(level: int) -> list[Member]:
            kinds = custom or Recipe(groups[0], target, self.n_trees, light).kinds(level)
            return level_members(kinds, level, self.seed, self.engine)

        plan = CascadePlan(
            members,
            LeastGain(_LEAST_GAIN, self.max_levels),
            negative_squared_error,
            blending=fit_blend,
            drop_unused=custom is None,
            screening=exit_confidence if self.screening else None,
        )
        if self.scoring is None or light:
            return plan
        return replace(
            plan, stopping=Patience(_PATIENCE, self.max_levels), score=make_score(self.scoring, target)
        )

    def audited_plan(self, groups: Sequence[Any], target: Target, n_jobs: int | None) -> CascadePlan:
        plan, trial = self.plan(groups, target), partial(self.plan, light=True)
        return replace(plan, stopping=Audited(plan.stopping, trial, groups, target, self.seed, n_jobs))
