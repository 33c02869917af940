"""Random numbers: a stream for each tree, and bootstrap counts that need no state."""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from .compiling import inlined
from .lanes import minimum, quarters

MOST_IN_BAG = 8
# The cumulative Poisson(1) distribution, on the scale of a 32-bit hash.
_POISSON = tuple(
    int(p * 2**32) for p in accumulate(1 / (math.e * math.factorial(k)) for k in range(MOST_IN_BAG))
)


@inlined
def mix(key: Any, number: Any) -> Any:
    """Output `number` of the SplitMix64 generator (Steele, Lea and Flood, 2014) seeded with `key`."""
    z = np.uint64(key) + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _step(state: Any) -> Any:
    """A linear congruential generator, whose low bits are weak."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state[0]


@inlined
def draw(state: Any, n: Any) -> Any:
    """An integer in [0, n), for n up to 2**32."""
    return np.int64(((_step(state) >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32))


@inlined
def draw_cuts(state: Any, low: Any, high: Any) -> Any:
    """For each of four features, a threshold whose whole part is uniform in [low, high)."""
    return minimum(low + quarters(mix(_step(state), 0)) * 2.0**-16 * (high - low), high - 1)


@inlined
def bag_count(bag_key: Any, sample: Any) -> Any:
    """How many times a sample is in a bag."""
    uniform = np.int64(mix(bag_key, sample) >> np.uint64(32))
    count = 0
    for bound in _POISSON:
        count += int(uniform >= bound)
    return count
