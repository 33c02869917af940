"""When trees grow in panels (see `kernels/panel.py`), and the arrays that a panel needs."""

from typing import Any

import numpy as np

from .coded import CodedRows
from .layout import CHUNK_BYTES, PANEL_LANES, STACK_FIELDS, TILE_ROWS
from .settings import TreeSettings

_MOST_ROWS = 4096
_MOST_BYTES = 1 << 22
_CHUNKS_A_TRY = 5
# With more rows in the average leaf, too few levels follow the copy.
_MOST_IN_A_LEAF = 256
_CACHE_LINE = 64
# The pieces of all waiting nodes, for each tile. A node that finds no room moves to a new panel.
_PIECES_A_TILE = 16


def panel_rows(rows: CodedRows, settings: TreeSettings, n_rows: int) -> int:
    """The size of the largest node that grows in a panel, or 0 where panels do not pay."""
    if settings.cuts != "random" or settings.criterion != "gini":
        return 0
    # A panel copies every feature, which the search must earn back on the few that it tries.
    if len(rows.chunks[0]) > _CHUNKS_A_TRY * (settings.max_features + 4):
        return 0
    if settings.max_depth is not None and n_rows >> settings.max_depth > _MOST_IN_A_LEAF:
        return 0
    n_tiles = _MOST_BYTES // (TILE_ROWS * len(rows.offsets) * rows.data.itemsize)
    return min(n_tiles * TILE_ROWS, _MOST_ROWS, max(n_rows, TILE_ROWS))


def panel_arguments(rows: CodedRows, most_rows: int) -> tuple[Any, ...]:
    """The arguments of `make_panel` that follow the codes."""
    codes, size = rows.data.reshape(-1).view(np.uint8), rows.data.itemsize
    chunk_offsets, chunk_ranks, ranks = rows.chunks if most_rows else np.zeros((3, 1), np.int64)
    n_tiles = -(-most_rows // TILE_ROWS)
    tiles = np.empty((n_tiles * len(ranks) + CHUNK_BYTES) * TILE_ROWS * size + _CACHE_LINE, np.uint8)
    tiles = tiles[-tiles.ctypes.data % _CACHE_LINE :][: len(tiles) - _CACHE_LINE]
    tail_start = max(0, len(codes) - int(chunk_offsets[-1]) * size - CHUNK_BYTES)
    tail = np.concatenate([codes[tail_start:], np.zeros(CHUNK_BYTES, np.uint8)])
    # One tile can hold a node for each row, and each of them a path as long.
    length, piece_room = (n_tiles + 2) * TILE_ROWS, 4 * TILE_ROWS + _PIECES_A_TILE * n_tiles
    return (
        most_rows,
        np.array([chunk_offsets * size, chunk_ranks * TILE_ROWS]),
        ranks * TILE_ROWS,
        tail,
        tail_start,
        tiles,
        tiles.view(np.uint16),
        np.empty((3, length), np.int64),  # rows, starts and peers
        np.empty(length, np.int32),  # labels
        np.empty(length, np.float32),  # weights
        np.empty((2, piece_room), np.int64),  # the tile and the rows of each piece
        np.zeros(n_tiles * PANEL_LANES, np.int64),  # left_rows
        np.empty(PANEL_LANES, np.float32),  # thresholds
        np.empty(piece_room * STACK_FIELDS, np.int64),  # stack
    )
