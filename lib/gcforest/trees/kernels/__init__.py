"""Compiled code. Importing this package compiles it, or loads it from Numba's cache.

Python's import lock makes that happen once, whichever thread comes first. Kernels check no bounds:
the modules of `gcforest.trees` validate what they pass in.
"""

from .bins import ENCODE, WIDEN_RANGES, place_edges
from .grow import grow_batch
from .walk import AVERAGE_LEAVES

__all__ = ["AVERAGE_LEAVES", "ENCODE", "WIDEN_RANGES", "grow_batch", "place_edges"]
