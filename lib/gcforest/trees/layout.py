"""Constants on which the kernels and the Python side agree.

A node is one int64. From the lowest bit up, a split holds its feature, 65535 minus its threshold, and the
jump to its left child; the right child comes next. A leaf is negative, has feature 0, and holds its number
in place of the threshold and the jump. Leaf numbers below `n_outputs` stand for one-hot vectors, which are
not stored.
"""

THRESHOLD_SHIFT = 22
JUMP_SHIFT = 38
FEATURE_MASK = (1 << THRESHOLD_SHIFT) - 1
THRESHOLD_MASK = (1 << (JUMP_SHIFT - THRESHOLD_SHIFT)) - 1
LEAF_MASK = (1 << (63 - THRESHOLD_SHIFT)) - 1
LEAF_FLAG = -(1 << 63)
MAX_FEATURES = FEATURE_MASK + 1
MAX_TREE_NODES = 1 << (63 - JUMP_SHIFT)

# Leaves and bin edges are read this many at a time, so their arrays end in as many spare values.
LEAF_LANES = 8
EDGE_LANES = 16

# How far a pass over a large node prefetches, and so how many spare entries end a list of rows.
ROWS_AHEAD = 128

GINI, ENTROPY, SQUARED_ERROR = range(3)
CRITERIA = {"gini": GINI, "entropy": ENTROPY, "squared_error": SQUARED_ERROR}

# The size of a node on a grower's stack: its index, start, end, rows, depth and constant features.
STACK_FIELDS = 6

# A tile has a row for each bit of an int64, and is filled from this many bytes of each row at a time.
TILE_ROWS = 64
CHUNK_BYTES = 16
# Random cuts that are scored together in a panel.
PANEL_LANES = 32
