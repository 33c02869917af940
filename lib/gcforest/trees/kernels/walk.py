"""Prediction. A block of (tree, row) walks advances one step per pass, so their loads overlap."""

from typing import Any

import numpy as np
from numba import boolean, float32, float64, int64, uint8

from ..layout import FEATURE_MASK, JUMP_SHIFT, LEAF_LANES, LEAF_MASK, THRESHOLD_MASK, THRESHOLD_SHIFT
from .chance import bag_count, mix
from .compiling import helper, kernel, reads, writes
from .lanes import address, advance, load, read_code, store

# A walk is one int64: its node above its number in the block.
_NUMBER_BITS = 16
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1


@helper
def _walk(
    codes: Any, wide: bool, offsets: Any, nodes: Any, bases: Any, walks: Any, n_walks: int, ends: Any
) -> None:
    """Take every walk to its leaf, which is left in `ends`."""
    while n_walks:
        kept = 0
        for i in range(n_walks):
            walk = walks[i]
            number = walk & _NUMBER_MASK
            node = ends[number] = nodes[walk >> _NUMBER_BITS]
            code = read_code(codes, bases[number] + offsets[node & FEATURE_MASK], wide)
            jump = (node >> JUMP_SHIFT) + (code > (node >> THRESHOLD_SHIFT & THRESHOLD_MASK))
            walks[kept] = np.uint64(walk) + (np.uint64(jump) << np.uint64(_NUMBER_BITS))
            kept += node >= 0
        n_walks = kept


def _average_leaves(
    codes: Any, wide: bool, sample_bytes: int, positions: Any, offsets: Any, samples: Any,
    nodes: Any, roots: Any, leaves: Any, seeds: Any, bag_draws: Any,
    scratch: Any, sums: Any, means: Any, n_votes: Any,
) -> None:  # fmt: skip
    """Fill `means` (rows, outputs) and `n_votes` (samples). With `seeds`, trees vote only out of bag."""
    (n_rows, n_outputs), (block_rows, padded), room = means.shape, sums.shape, scratch.shape[1]
    bases = address(scratch)
    walks, ends, owners = advance(bases, room), advance(bases, 2 * room), advance(bases, 3 * room)
    row_bases, row_samples, voters = (
        advance(bases, 4 * room),
        advance(bases, 5 * room),
        advance(bases, 6 * room),
    )
    totals, stored, out, out_of_bag = address(sums), address(leaves), address(means), len(seeds) > 0
    sample = position = 0
    for first in range(0, n_rows, block_rows):
        size = min(block_rows, n_rows - first)
        for row in range(size):
            row_bases[row] = samples[sample] * sample_bytes + positions[position]
            row_samples[row], voters[row] = sample, 0 if out_of_bag else len(roots)
            position += 1
            if position == len(positions):
                sample, position = sample + 1, 0
        for i in range(size * padded):
            totals[i] = 0
        tree = 0
        while tree < len(roots):
            n_walks = 0
            while tree < len(roots) and n_walks + size <= room:
                root = roots[tree] << _NUMBER_BITS
                if not out_of_bag:
                    for row in range(size):
                        i = n_walks + row
                        bases[i], owners[i], walks[i] = row_bases[row], row * padded, root | i
                    n_walks += size
                elif bag_draws[tree]:
                    key = mix(seeds[tree], np.int64(bag_draws[tree]))
                    for row in range(size):
                        bases[n_walks], owners[n_walks], walks[n_walks] = (
                            row_bases[row],
                            row * padded,
                            root | n_walks,
                        )
                        votes = bag_count(key, address(samples)[row_samples[row]]) == 0
                        n_walks += votes
                        voters[row] += votes
                tree += 1
            _walk(address(codes), wide, address(offsets), address(nodes), bases, walks, n_walks, ends)
            for i in range(n_walks):
                leaf, total = ends[i] >> THRESHOLD_SHIFT & LEAF_MASK, advance(totals, owners[i])
                if leaf < n_outputs:
                    total[leaf] += np.float32(1)
                else:  # what is read past the leaf lands in the padding of `sums`
                    values, j = advance(stored, (leaf - n_outputs) * n_outputs), 0
                    while j < n_outputs:
                        store(total, j, load(total, j, LEAF_LANES) + load(values, j, LEAF_LANES))
                        j += LEAF_LANES
        for row in range(size):
            n_votes[row_samples[row]] = voters[row]
            divisor = np.float32(max(voters[row], 1))
            for j in range(n_outputs):
                out[(first + row) * n_outputs + j] = totals[row * padded + j] / divisor


AVERAGE_LEAVES = {
    np.dtype(real.name): kernel(
        *(reads(uint8), boolean, int64, reads(int64), reads(int64), reads(int64)),
        *(reads(int64), reads(int64), reads(real), reads(int64), reads(uint8)),
        *(writes(int64, 2), writes(real, 2), writes(real, 2), writes(int64)),
    )(_average_leaves)
    for real in (float32, float64)
}
