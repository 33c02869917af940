"""SIMD for tiles: columns of 64 codes, and sets of those rows as the bits of an int64."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from ..layout import CHUNK_BYTES, TILE_ROWS
from .vectors import F32, I32, I64, Lanes, constant, intrinsic, lesser, load_as, shuffle


@intrinsic
def as_mask(_: Any, number: Any, count: Any) -> Any:
    """The lowest `count` (a constant) bits of an integer as a mask: the inverse of `bits`."""
    result = Lanes(types.boolean, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kept = builder.trunc(args[0], ir.IntType(result.count))
        return builder.bitcast(kept, context.get_value_type(result))

    return result(types.int64, count), emit


@intrinsic
def highest_bit(_: Any, number: Any) -> Any:
    """The index of the highest set bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(I64(63), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), emit


@intrinsic
def count_bits(_: Any, number: Any) -> Any:
    """The number of set bits of an integer, or of each int64 lane as float lanes."""
    if not isinstance(number, Lanes):
        return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [args[0].type])
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{number.count}i64")
        counts = builder.trunc(builder.call(function, args), ir.VectorType(I32, number.count))
        return builder.sitofp(counts, ir.VectorType(F32, number.count))

    return Lanes(types.float32, number.count)(number), emit


@intrinsic
def as_columns(_: Any, quad: Any, codes: Any) -> Any:
    """The whole part of each of four float lanes, as a column of the type that `codes` points to."""
    column, per_lane = Lanes(codes.dtype, TILE_ROWS), 32 // codes.dtype.bitwidth

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = builder.fptosi(args[0], ir.VectorType(I32, 4))
        parts = builder.bitcast(whole, ir.VectorType(context.get_value_type(codes.dtype), 4 * per_lane))
        columns = [shuffle(builder, parts, [i * per_lane] * TILE_ROWS) for i in range(4)]
        return context.make_tuple(builder, signature.return_type, columns)

    return types.UniTuple(column, 4)(quad, codes), emit


@intrinsic
def extremes(_: Any, lows: Any, highs: Any) -> Any:
    """The least code of each of four columns and the greatest of each of four others, as two float quads."""
    width = lows.dtype.dtype.bitwidth
    per_word, largest = 64 // width, (1 << width) - 1

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(a: Any, b: Any, half: int) -> Any:
            firsts = [i for i in range(2 * a.type.count) if not i & half]
            return lesser(builder, *(shuffle(builder, a, (i + by for i in firsts), b) for by in (0, half)))

        def halve(vector: Any) -> Any:
            size = vector.type.count // 2
            return lesser(builder, *(shuffle(builder, vector, range(i, i + size)) for i in (0, size)))

        # The greatest code is the complement of the least complement, so all eight fold together.
        vectors = cgutils.unpack_tuple(builder, args[0])
        vectors += [builder.not_(vector) for vector in cgutils.unpack_tuple(builder, args[1])]
        if width > 8:
            vectors = [halve(vector) for vector in vectors]
        for half in (4 * per_word, 2 * per_word, per_word):
            vectors = [fold(a, b, half) for a, b in zip(vectors[::2], vectors[1::2], strict=True)]
        # Each column is now one 64-bit word.
        (folded,), words = vectors, ir.VectorType(I64, 8)
        for shift in (shift for shift in (32, 16, 8) if shift >= width):
            shifted = builder.lshr(builder.bitcast(folded, words), constant(I64, [shift] * 8))
            folded = lesser(builder, folded, builder.bitcast(shifted, folded.type))
        least = builder.trunc(builder.bitcast(folded, words), ir.VectorType(I32, 8))
        least = builder.and_(least, constant(I32, [largest] * 8))
        least = builder.xor(least, constant(I32, [0] * 4 + [largest] * 4))
        reals = builder.sitofp(least, ir.VectorType(F32, 8))
        quads = [shuffle(builder, reals, range(start, start + 4)) for start in (0, 4)]
        return context.make_tuple(builder, signature.return_type, quads)

    return types.UniTuple(Lanes(types.float32, 4), 2)(lows, highs), emit


@intrinsic
def transpose(_: Any, source: Any, starts: Any, out: Any) -> Any:
    """Read 16 bytes at each of 64 `starts` in `source`, and write their codes to `out` as columns."""
    side = CHUNK_BYTES * 8 // out.dtype.bitwidth

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def side_by_side(rows: range) -> Any:
            if len(rows) == 1:
                start = builder.load(builder.gep(args[1], [I64(rows[0])]))
                return load_as(
                    builder, args[0], start, ir.VectorType(context.get_value_type(out.dtype), side)
                )
            a, b = side_by_side(rows[: len(rows) // 2]), side_by_side(rows[len(rows) // 2 :])
            return shuffle(builder, a, range(len(rows) * side), b)

        # Squares of codes lie side by side, and repeated perfect shuffles of their rows transpose them.
        vectors, half = [side_by_side(range(i, TILE_ROWS, side)) for i in range(side)], side // 2
        weave = [i // side * side + i % side // 2 + i % 2 * TILE_ROWS for i in range(TILE_ROWS)]
        for _ in range(half.bit_length()):
            vectors = [
                shuffle(builder, a, (i + by for i in weave), b)
                for a, b in zip(vectors[:half], vectors[half:], strict=True)
                for by in (0, half)
            ]
        columns = builder.bitcast(args[2], vectors[0].type.as_pointer())
        for i, vector in enumerate(vectors):
            builder.store(vector, builder.gep(columns, [I64(i)]), align=1)
        return context.get_dummy_value()

    return types.none(source, starts, out), emit
