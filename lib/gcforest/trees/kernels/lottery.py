"""Which features a node tries."""

from typing import Any

from .chance import draw
from .compiling import inlined
from .lanes import lowest_bit, opaque
from .score import NO_GAIN

# A node whose cuts all break the leaf minimum is given up after this many features that vary.
_PATIENCE = 8


@inlined
def reset_features(search: Any, n_coded: int) -> None:
    """List the features to draw from, with one of each pair of twins."""
    count = 0
    for feature in range(n_coded):
        twin = search.twin_of[feature]
        if feature <= twin:
            search.features[count] = twin if feature < twin and draw(search.state, 2) else feature
            count += 1


@inlined
def _draw_features(search: Any, first: int, end: int) -> None:
    features = search.features
    while first < end:
        other = first + draw(search.state, search.n_features - first)
        # Twins take turns.
        features[other], features[first] = features[first], search.twin_of[features[other]]
        first = opaque(first + 1)


@inlined
def _set_aside(features: Any, first: int, constant_lanes: int, n_constant: int) -> int:
    while constant_lanes:
        i = first + lowest_bit(constant_lanes)
        features[i], features[n_constant] = features[n_constant], features[i]
        n_constant += 1
        constant_lanes &= constant_lanes - 1
    return n_constant


def feature_lottery(try_features: Any, most_at_once: int, no_cut: Any) -> Any:
    """A function that draws a node's features and returns (feature, cut, gain, perfect, n_constant).

    `try_features(search, node, first, count, competing, to_beat)` scores `count` of `search.features` from
    `first` on, or only the first that varies unless they are `competing`. It returns a bit for each one that
    varies, the best gain, its feature or -1, whether it leaves both sides pure, and its cut.
    """

    @inlined
    def best_of_drawn(search: Any, node: Any, n_constant: int, whole: bool) -> Any:
        features, n_features = search.features, search.n_features
        # Known constants use up their share of `max_features`, as in scikit-learn, without being drawn.
        share = search.max_features * (n_features - n_constant) + draw(search.state, n_features)
        position, quota_end = n_constant, n_constant + share // n_features
        best, feature, cut, perfect, n_varying = NO_GAIN, -1, no_cut, False, 0
        while position < n_features and not perfect:
            in_quota = position < quota_end
            if not in_quota and (feature >= 0 or n_varying >= _PATIENCE):
                break
            first = position
            position = min(first + most_at_once, quota_end) if in_quota else min(first + 4, n_features)
            count = position - first
            _draw_features(search, first, position)
            varying, gain, winner, perfect, its_cut = try_features(search, node, first, count, in_quota, best)
            if varying:
                n_varying += count if in_quota else 1
            if winner >= 0:
                best, feature, cut = gain, winner, its_cut
            if whole:
                n_constant = _set_aside(features, first, ~varying & ((1 << count) - 1), n_constant)
        return feature, cut, best, perfect, n_constant

    return best_of_drawn
