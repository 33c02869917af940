"""One seed for each member, the same in every process and the same as on Python 2.7."""

import numpy as np

_MODULUS = 1_000_000_007


def python2_hash(text: str) -> int:
    """The string hash of 64-bit Python 2.7."""
    data = text.encode()
    value = data[0] << 7 if data else 0
    for byte in data:
        value = (value * 1_000_003) % 2**64 ^ byte
    value ^= len(data)
    if value >= 2**63:
        value -= 2**64
    return -2 if value == -1 else value


def member_seed(base: int | None, name: str) -> int | None:
    return None if base is None else (int(base) + python2_hash(f"[estimator] {name}")) % _MODULUS


def draw_seed() -> int:
    """A seed from NumPy's global generator, so that `np.random.seed` makes unseeded runs repeatable."""
    return int(np.random.randint(_MODULUS))
