"""The cascade that follows a scanner. Its features are many, weak and alike, unlike a table's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from gcforest.cascade.blending import Blend, fit_blend
from gcforest.cascade.flow import Wiring
from gcforest.cascade.plan import CascadePlan
from gcforest.cascade.stopping import Patience
from gcforest.estimators.member import Member
from gcforest.estimators.member_types import Wrapping
from gcforest.estimators.seeds import member_seed
from gcforest.estimators.target import Target
from gcforest.estimators.wide_ridge import WideRidgeClassifier, WideRidgeRegressor
from gcforest.scanning.defaults import LABEL_FREE_OUTPUTS
from gcforest.scanning.scanner import MultiGrainedScanner

_TREES = 100
# The ridge solves a system as large as the lesser of samples and features.
_LARGEST_SYSTEM = 8192
# With fewer samples a class, held-out vectors cannot tell which member or depth is better.
_LEAST_CLASS_SIZE = 3
_BLIND_BLEND = Blend(shares=(0.1, 0.9), powers=(1.0, 1.0))


def after_scanning(
    plan: CascadePlan,
    scanner: MultiGrainedScanner,
    target: Target,
    n_trees: int | None,
    engine: str | None,
    seed: int,
) -> CascadePlan:
    """`plan`, with extra trees and a ridge as its members."""
    regression = target.classes is None
    trees = {"n_estimators": n_trees or _TREES, "bootstrap": True, "max_features": "sqrt"}
    kinds = {"extra_trees": (ExtraTreesRegressor if regression else ExtraTreesClassifier, trees)}
    if min(len(target), scanner.n_features_out_) <= _LARGEST_SYSTEM:
        kinds["ridge"] = WideRidgeRegressor if regression else WideRidgeClassifier, {}

    def members(level: int) -> list[Member]:
        return [
            Member(name, 1, Wrapping(kind), args, member_seed(seed, f"{level}/{name}"), engine)
            for name, (kind, args) in kinds.items()
        ]

    plan = replace(plan, members=members, blending=fit_blend, wiring=_wiring(scanner.net_.outputs))
    if "ridge" in kinds and not regression and np.median(np.bincount(target.values)) < _LEAST_CLASS_SIZE:
        return replace(plan, stopping=Patience(0, 1), blending=lambda *_: _BLIND_BLEND)
    return plan


def _wiring(outputs: Sequence[str]) -> Wiring:
    """Only every fourth level reads the label-free features, among which carried vectors would be lost."""
    scanned = [i for i, name in enumerate(outputs) if name not in LABEL_FREE_OUTPUTS]
    return Wiring([list(range(len(outputs))), scanned, scanned, scanned])
