"""The cascade that follows a scanner. Its features are many, weak and alike, unlike a table's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from gcforest.cascade.audit import Audited
from gcforest.cascade.blending import Blend
from gcforest.cascade.flow import Wiring
from gcforest.cascade.plan import CascadePlan
from gcforest.cascade.stopping import Patience
from gcforest.estimators.target import Target
from gcforest.estimators.wide_ridge import WideRidgeClassifier, WideRidgeRegressor
from gcforest.scanning.defaults import LABEL_FREE_OUTPUTS
from gcforest.tables.planning import Planner
from gcforest.tables.recipe import level_members

_TREES = 100
# The ridge solves a system as large as the lesser of samples and features.
_LARGEST_SYSTEM = 8192
# With fewer samples a class, held-out vectors cannot tell which member or depth is better.
_LEAST_CLASS_SIZE = 3
_LEAST_SAMPLES_FOR_DEPTH = 100  # below it, a second level doubles the time and gains nothing
_ONE_LEVEL = Patience(0, 1)
_BLIND_BLEND = Blend(shares=(0.1, 0.9), powers=(1.0, 1.0))


def plan_after_scanning(
    planner: Planner, outputs: Sequence[str], groups: Sequence[Any], target: Target, n_jobs: int | None
) -> CascadePlan:
    """The plan for the feature `groups` that a net's `outputs` hold. Its depth is audited as a table's is."""
    if planner.members is not None:
        return planner.audited_plan(groups, target, n_jobs)
    plan, trial = _plan(planner, outputs, groups, target), partial(_plan, planner, outputs, light=True)
    return replace(plan, stopping=Audited(plan.stopping, trial, groups, target, planner.seed, n_jobs))


def _plan(
    planner: Planner, outputs: Sequence[str], groups: Sequence[Any], target: Target, light: bool = False
) -> CascadePlan:
    regression = target.classes is None
    n_trees = max(1, (planner.n_trees or _TREES) // (3 if light else 1))
    trees = {"n_estimators": n_trees, "bootstrap": True, "max_features": "sqrt"}
    kinds = {"extra_trees": (ExtraTreesRegressor if regression else ExtraTreesClassifier, trees)}
    affordable = min(len(target), sum(group.shape[1] for group in groups)) <= _LARGEST_SYSTEM
    if affordable and (regression or target.n_outputs > 1):
        kinds["ridge"] = WideRidgeRegressor if regression else WideRidgeClassifier, {}
    members = partial(level_members, kinds, seed=planner.seed, engine=planner.engine)
    plan = replace(planner.plan(groups, target, light), members=members, wiring=_wiring(outputs))
    if "ridge" in kinds and not regression and np.median(np.bincount(target.values)) < _LEAST_CLASS_SIZE:
        return replace(plan, stopping=_ONE_LEVEL, blending=lambda *_: _BLIND_BLEND)
    return plan if light or len(target) >= _LEAST_SAMPLES_FOR_DEPTH else replace(plan, stopping=_ONE_LEVEL)


def _wiring(outputs: Sequence[str]) -> Wiring:
    """Only every fourth level reads the label-free features, among which carried vectors would be lost."""
    scanned = [i for i, name in enumerate(outputs) if name not in LABEL_FREE_OUTPUTS]
    return Wiring([list(range(len(outputs))), scanned, scanned, scanned])
