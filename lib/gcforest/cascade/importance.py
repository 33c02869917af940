"""How much a fitted cascade relies on each feature of a table."""

from collections.abc import Sequence

import numpy as np

from gcforest.cascade.flow import Level
from gcforest.estimators.member import Member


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
    estimators = [getattr(model, "wrapper", model).est for model in member.models]
    found = [getattr(estimator, "feature_importances_", None) for estimator in estimators]
    return None if any(own is None for own in found) else np.mean(found, axis=0, dtype=float)


def _as_shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum() or 1)
