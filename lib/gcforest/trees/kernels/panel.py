"""Panels: the rows of a subtree, copied column by column into tiles of 64.

A node of a panel is a list of pieces, each a tile and a bit set of its rows. One comparison cuts a whole
piece, and counting bits weighs the sides, so single rows are not touched again.
"""

from collections import namedtuple
from typing import Any

from numba import float32, int32, int64, types, uint8, uint16

from ..layout import CHUNK_BYTES, TILE_ROWS
from .bitsets import count_bits, highest_bit, transpose
from .compiling import helper, inlined, writes
from .lanes import address, advance, bits, full_like, load, lowest_bit, opaque, prefetch, store, where
from .nodes import peek, push

# A smaller panel is mostly cut from a larger one, whose rows are still in the cache.
_CACHED_ROWS = 512

Panel = namedtuple(
    "Panel",
    [
        "most_rows",  # 0 if the trees use no panel
        "n_chunks",
        "chunk_offsets",  # where each chunk of adjacent codes starts in a row, in bytes
        "chunk_places",  # and where its first column starts in a tile
        "places",  # of each feature's column in a tile
        "tile_codes",
        "tail_start",  # a row from here on is read from a padded copy, since a chunk may pass its end
        "tail_shift",  # the way to that copy
        "tiles",
        "wide_tiles",  # the same memory, for codes of two bytes
        "rows",
        "starts",  # of the rows in the coded data
        "peers",  # for each row, the rows of its tile that have its label and weight
        "labels",
        "weights",
        "piece_room",
        "piece_tiles",
        "piece_rows",
        "left_rows",  # for each piece of a node, and each cut tried
        "thresholds",  # of the cuts tried
        "stack",  # of nodes whose start and end count pieces
    ],
)

PANEL_ARGUMENTS = types.Tuple((
    int64, writes(int64, 2), writes(int64), writes(uint8), int64, writes(uint8), writes(uint16),
    writes(int64, 2), writes(int32), writes(float32), writes(int64, 2), writes(int64), writes(float32),
    writes(int64),
))  # fmt: skip


@inlined
def make_panel(
    codes: Any, most_rows: int, chunks: Any, places: Any, tail: Any, tail_start: int, tiles: Any, wide: Any,
    row_lists: Any, labels: Any, weights: Any, pieces: Any, left_rows: Any, thresholds: Any, stack: Any,
) -> Any:  # fmt: skip
    n_chunks, length, piece_room = chunks.shape[1], row_lists.shape[1], pieces.shape[1]
    rows, tail_shift = address(row_lists), int64(tail.ctypes.data) - int64(codes.ctypes.data) - tail_start
    return Panel(
        most_rows, n_chunks, address(chunks), advance(address(chunks), n_chunks), address(places),
        len(places) * TILE_ROWS, tail_start, tail_shift, address(tiles), address(wide),
        rows, advance(rows, length), advance(rows, 2 * length), address(labels), address(weights),
        piece_room, address(pieces), advance(address(pieces), piece_room),
        address(left_rows), address(thresholds), address(stack),
    )  # fmt: skip


@inlined
def _first_bits(count: int) -> int:
    """For a count from 1 to 64."""
    return ~(-2 << (count - 1))


@inlined
def column(panel: Any, tiles: Any, piece: int, place: int) -> Any:
    return load(tiles, panel.piece_tiles[piece] * panel.tile_codes + place, TILE_ROWS)


@inlined
def admit(panel: Any, slots: Any, top: int, n_rows: int, node: int, rows: Any, size: int, depth: int) -> int:
    """Add a node, with its rows after the first `n_rows`. Returns the new top of the panel's stack."""
    i = 0
    while i < size:
        row, place = rows[i], n_rows + i
        slot, start = row & slots.mask, row >> slots.bits
        panel.rows[place] = row
        panel.starts[place] = start + (panel.tail_shift if start >= panel.tail_start else 0)
        panel.labels[place], panel.weights[place] = slots.labels[slot], slots.weights[slot]
        i = opaque(i + 1)
    first_piece = piece = peek(panel.stack, top)[2] if top else 0
    end = n_rows + size
    while n_rows < end:
        tile, first = divmod(n_rows, TILE_ROWS)
        count = min(end - n_rows, TILE_ROWS - first)
        panel.piece_tiles[piece], panel.piece_rows[piece] = tile, _first_bits(count) << first
        n_rows, piece = n_rows + count, piece + 1
    return push(panel.stack, top, node, first_piece, piece, size, depth, int64(0))


@inlined
def _find_peers(panel: Any, first: int, count: int) -> None:
    labels, weights = load(panel.labels, first, TILE_ROWS), load(panel.weights, first, TILE_ROWS)
    peers, unplaced = load(panel.peers, first, TILE_ROWS), _first_bits(count)
    while unplaced:
        row = first + lowest_bit(unplaced)
        alike = (labels == panel.labels[row]) & (weights == panel.weights[row])
        peers, unplaced = where(alike, full_like(peers, bits(alike)), peers), unplaced & ~bits(alike)
    store(panel.peers, first, peers)


@helper
def fill_tiles(panel: Any, codes: Any, wide: bool, n_rows: int) -> None:
    for i in range(TILE_ROWS):
        panel.starts[n_rows + i] = panel.starts[n_rows - 1]
    for first in range(0, n_rows, TILE_ROWS):
        tile, starts, fetched = first // TILE_ROWS * panel.tile_codes, advance(panel.starts, first), -1
        for chunk in range(panel.n_chunks):
            offset, place = panel.chunk_offsets[chunk], tile + panel.chunk_places[chunk]
            if n_rows > _CACHED_ROWS and offset >= fetched:
                fetched = offset + 2 * CHUNK_BYTES
                for i in range(TILE_ROWS):
                    prefetch(advance(codes, offset + CHUNK_BYTES - 1), starts[TILE_ROWS + i])
            # The columns that a short chunk writes in excess are overwritten by the next.
            if wide:
                transpose(advance(codes, offset), starts, advance(panel.wide_tiles, place))
            else:
                transpose(advance(codes, offset), starts, advance(panel.tiles, place))
        _find_peers(panel, first, min(n_rows - first, TILE_ROWS))


@inlined
def outer_labels(panel: Any, start: int, end: int) -> Any:
    """The labels of a node's first and last row."""
    return (
        panel.labels[panel.piece_tiles[start] * TILE_ROWS + lowest_bit(panel.piece_rows[start])],
        panel.labels[panel.piece_tiles[end - 1] * TILE_ROWS + highest_bit(panel.piece_rows[end - 1])],
    )


@inlined
def list_rows(panel: Any, start: int, end: int, out: Any) -> None:
    while start < end:
        rows, members = advance(panel.rows, panel.piece_tiles[start] * TILE_ROWS), panel.piece_rows[start]
        while members:
            out[0], out = rows[lowest_bit(members)], advance(out, 1)
            members &= members - 1
        start = opaque(start + 1)


@inlined
def split_pieces(panel: Any, tiles: Any, start: int, end: int, feature: int, threshold: int) -> Any:
    """Keep the left pieces from `start` on and the right ones from `end` on.

    Returns where each list ends, and the number of left rows.
    """
    left_end, right_end, n_left, place, piece = start, end, 0, panel.places[feature], start
    while piece < end:
        tile, members = panel.piece_tiles[piece], panel.piece_rows[piece]
        left = members & bits(column(panel, tiles, piece, place) <= threshold)
        panel.piece_tiles[left_end], panel.piece_rows[left_end] = tile, left
        panel.piece_tiles[right_end], panel.piece_rows[right_end] = tile, members ^ left
        left_end, right_end = left_end + (left != 0), right_end + (left != members)
        n_left, piece = n_left + count_bits(left), opaque(piece + 1)
    return left_end, right_end, n_left
