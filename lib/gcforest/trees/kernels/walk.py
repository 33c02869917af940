"""Prediction. A group of (tree, row) walks advances one step per pass, so their loads overlap."""

from collections import namedtuple
from typing import Any

import numpy as np
from numba import boolean, float32, float64, int64, uint8

from ..layout import FEATURE_MASK, JUMP_SHIFT, LEAF_LANES, LEAF_MASK, THRESHOLD_SHIFT
from .chance import bag_count, mix
from .compiling import helper, inlined, kernel, reads, writes
from .lanes import address, advance, load, opaque, read_code, store

Walks = namedtuple(
    "Walks",
    [
        "places",  # the index of the current node
        "nodes",  # and a copy of it, fetched a pass ahead
        "bases",  # where the row starts in the coded data
        "codes",  # the row's value of the node's feature
        "numbers",  # the walk's index in `ends` and `owners`, which are never compacted
        "ends",  # the leaf reached
        "owners",  # the row that gets the vote
    ],
)


@helper
def _walk(codes: Any, wide: bool, offsets: Any, nodes: Any, walks: Any, n_walks: int) -> None:
    """Take every walk to its leaf."""
    for i in range(n_walks):
        walks.numbers[i] = i
    while n_walks:
        n_arrived = 0
        while 3 * n_arrived < n_walks:
            # Short loops, since the CPU overlaps more loads when fewer instructions wait for each.
            for i in range(n_walks):
                walks.codes[i] = read_code(
                    codes, walks.bases[i] + offsets[walks.nodes[i] & FEATURE_MASK], wide
                )
            for i in range(n_walks):
                # A code above the threshold carries into the jump. A leaf's jump is negative, so it waits.
                walks.places[i] += max(
                    (walks.nodes[i] + (walks.codes[i] << THRESHOLD_SHIFT)) >> JUMP_SHIFT, 0
                )
            for i in range(n_walks):
                walks.nodes[i] = nodes[walks.places[i]]
            n_arrived = 0
            for i in range(n_walks):
                n_arrived += walks.nodes[i] < 0
        kept = 0
        for i in range(n_walks):
            place, node, base, number = walks.places[i], walks.nodes[i], walks.bases[i], walks.numbers[i]
            walks.places[kept], walks.nodes[kept] = place, node
            walks.bases[kept], walks.numbers[kept] = base, number
            walks.ends[number] = node
            kept += node >= 0
        n_walks = kept


@inlined
def _add_votes(walks: Any, n_walks: int, leaves: Any, n_outputs: int, sums: Any, padded: int) -> None:
    for i in range(n_walks):
        leaf = walks.ends[i] >> THRESHOLD_SHIFT & LEAF_MASK
        total = advance(sums, walks.owners[i] * padded)
        if leaf < n_outputs:
            total[leaf] += np.float32(1)
            continue
        values, j = advance(leaves, (leaf - n_outputs) * n_outputs), 0
        while j < n_outputs:  # what is read past the leaf lands in the padding of `sums`
            store(total, j, load(total, j, LEAF_LANES) + load(values, j, LEAF_LANES))
            j = opaque(j + LEAF_LANES)


def _average_leaves(
    codes: Any, wide: bool, sample_bytes: int, positions: Any, offsets: Any, samples: Any,
    nodes: Any, roots: Any, leaves: Any, seeds: Any, bag_draws: Any,
    walk_lists: Any, row_lists: Any, sums: Any, means: Any, n_votes: Any,
) -> None:  # fmt: skip
    """Fill `means` (rows, outputs) and `n_votes` (samples). With `seeds`, trees vote only out of bag.

    A block of rows passes through one tree after another, so a row's sum never depends on other rows.
    """
    (n_rows, n_outputs), (block_rows, padded), room = means.shape, sums.shape, walk_lists.shape[1]
    lists = address(walk_lists)
    walks = Walks(
        lists, advance(lists, room), advance(lists, 2 * room), advance(lists, 3 * room),
        advance(lists, 4 * room), advance(lists, 5 * room), advance(lists, 6 * room),
    )  # fmt: skip
    bases = address(row_lists)
    row_samples, voters = advance(bases, block_rows), advance(bases, 2 * block_rows)
    totals, out, out_of_bag = address(sums), address(means), len(seeds) > 0
    sample = position = 0
    for first in range(0, n_rows, block_rows):
        size = min(block_rows, n_rows - first)
        for row in range(size):
            bases[row] = samples[sample] * sample_bytes + positions[position]
            row_samples[row], voters[row] = sample, 0 if out_of_bag else len(roots)
            position += 1
            if position == len(positions):
                sample, position = sample + 1, 0
        for i in range(size * padded):
            totals[i] = 0
        tree = start = 0
        while tree < len(roots):
            n_walks = 0
            while tree < len(roots) and 4 * n_walks < 3 * room:
                end, before = min(size, start + room - n_walks), n_walks
                if not out_of_bag:
                    for row in range(start, end):
                        walks.owners[before + row - start] = row
                        walks.bases[before + row - start] = bases[row]
                    n_walks += end - start
                elif bag_draws[tree]:
                    key = mix(seeds[tree], np.int64(bag_draws[tree]))
                    for row in range(start, end):
                        walks.owners[n_walks], walks.bases[n_walks] = row, bases[row]
                        votes = bag_count(key, address(samples)[row_samples[row]]) == 0
                        n_walks += votes
                        voters[row] += votes
                root = roots[tree]
                root_node = nodes[root]
                for i in range(before, n_walks):
                    walks.places[i], walks.nodes[i] = root, root_node
                tree, start = (tree + 1, 0) if end == size else (tree, end)
            _walk(address(codes), wide, address(offsets), address(nodes), walks, n_walks)
            _add_votes(walks, n_walks, address(leaves), n_outputs, totals, padded)
        for row in range(size):
            n_votes[row_samples[row]] = voters[row]
            divisor = np.float32(max(voters[row], 1))
            for j in range(n_outputs):
                out[(first + row) * n_outputs + j] = totals[row * padded + j] / divisor


AVERAGE_LEAVES = {
    np.dtype(real.name): kernel(
        *(reads(uint8), boolean, int64, reads(int64), reads(int64), reads(int64)),
        *(reads(int64), reads(int64), reads(real), reads(int64), reads(uint8)),
        *(writes(int64, 2), writes(int64, 2), writes(real, 2), writes(real, 2), writes(int64)),
    )(_average_leaves)
    for real in (float32, float64)
}
