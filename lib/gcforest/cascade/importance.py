"""How much a fitted cascade relies on each feature of a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gcforest.cascade.flow import Level
from gcforest.estimators.member import Member
from gcforest.estimators.native_forest import FORESTS, NativeForest
from gcforest.trees.layout import FEATURE_MASK

# Cuts at this quantile of gain count as chance, and most of their gain is taken off every cut.
_CHANCE_QUANTILE, _CHANCE_SHARE = 0.3, 0.9


def feature_importances(levels: Sequence[Level], n_features: int, n_outputs: int) -> np.ndarray | None:
    """Shares that sum to 1, or zeros if nothing was learned; None if no member reports importances.

    What a member credits to an earlier member's vectors goes on to the features that that member relies on.
    The levels are blended ones, and all read the same features.
    """
    overall, earlier, reported = np.zeros(n_features), np.zeros((0, n_features)), False
    for level in levels:
        credits = np.zeros((len(level.members), n_features))
        for credit, member in zip(credits, level.members, strict=True):
            if (own := _own_importances(member)) is not None:
                reported = True
                through_vectors = own[:-n_features].reshape(len(earlier), n_outputs).sum(axis=1)
                credit += _as_shares(own[-n_features:] + through_vectors @ earlier)
        shares = np.asarray(level.blend.shares if level.blend else np.full(len(credits), 1 / len(credits)))
        overall, earlier = shares @ credits + max(0, 1 - shares.sum()) * overall, credits
    return _as_shares(overall) if reported else None


def _own_importances(member: Member) -> np.ndarray | None:
    found = [_of_model(m if isinstance(m, NativeForest) else m.wrapper.est) for m in member.models]
    known = [own for own in found if own is not None]
    return np.mean(known, axis=0, dtype=float) if known else None


def _of_model(model: Any) -> np.ndarray | None:
    if (gains := getattr(model, "feature_importances_", None)) is None:
        return np.square(np.atleast_2d(model.coef_)).sum(axis=0) if hasattr(model, "coef_") else None
    cuts = _cut_counts(model, len(gains))
    return gains if cuts is None or not cuts.any() else _beyond_chance(gains, cuts)


def _cut_counts(model: Any, n_features: int) -> np.ndarray | None:
    """How often trees cut each feature, if the model's importances are sums of the cuts' gains."""
    if isinstance(model, NativeForest):
        starts = np.cumsum([0, *model.block_widths[:-1]])
        sources = np.concatenate([at + bins.source for at, bins in zip(starts, model.binnings, strict=True)])
        nodes = model.trees.nodes
        return np.bincount(sources[nodes[nodes >= 0] & FEATURE_MASK], minlength=n_features)
    if type(model) in FORESTS:
        features = np.concatenate([tree.tree_.feature for tree in model.estimators_])
        return np.bincount(features[features >= 0], minlength=n_features)
    if getattr(model, "importance_type", None) == "total_gain":
        counts = model.get_booster().get_score(importance_type="weight")
        return np.array([counts.get(f"f{i}", 0) for i in range(n_features)])
    return None


def _beyond_chance(gains: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Any cut gains a little by chance, and a column of many values is cut often, so noise adds up."""
    gain_a_cut = gains / np.maximum(cuts, 1)
    chance = np.quantile(gain_a_cut, _CHANCE_QUANTILE, weights=cuts, method="inverted_cdf")
    return (gains - _CHANCE_SHARE * chance * cuts).clip(0)


def _as_shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1)
