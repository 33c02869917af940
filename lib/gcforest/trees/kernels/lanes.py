"""SIMD vectors and raw pointers for Numba.

`Lanes` is LLVM's generic vector, which LLVM maps to whatever the CPU has. Operators work lane by lane;
a scalar or a shorter vector is repeated to match the longer operand.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from .vectors import (
    F32,
    I8,
    I16,
    I32,
    I64,
    Lanes,
    compare,
    constant,
    greater,
    intrinsic,
    lesser,
    load_as,
    shuffle,
)


def _longest(*operands: Any) -> Any:
    return max((t for t in operands if isinstance(t, Lanes)), key=lambda t: t.count, default=None)


def _repeat(context: Any, builder: Any, value: Any, kind: Any, to: Lanes) -> Any:
    if not isinstance(kind, Lanes):
        scalar = context.cast(builder, value, kind, to.dtype)
        value = builder.insert_element(ir.VectorType(scalar.type, 1)(ir.Undefined), scalar, I32(0))
    count = value.type.count
    return value if count == to.count else shuffle(builder, value, (i % count for i in range(to.count)))


def _define(function: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    def typer(a: Any, b: Any) -> Any:
        longest = _longest(a, b)
        return Lanes(types.boolean, longest.count) if longest and compares else longest

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to = _longest(*signature.args)
        pairs = zip(args, signature.args, strict=True)
        return emit(builder, *(_repeat(context, builder, value, kind, to) for value, kind in pairs))

    type_callable(function)(lambda context: typer)
    for operands in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(function, *operands)(lower)


def minimum(a: Any, b: Any) -> Any:
    """The lesser value in each lane, in compiled code."""


def maximum(a: Any, b: Any) -> Any:
    """The greater value in each lane, in compiled code."""


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.le, partial(compare, "<="), compares=True)
_define(operator.lt, partial(compare, "<"), compares=True)
_define(operator.eq, partial(compare, "=="), compares=True)
_define(minimum, lesser)
_define(maximum, greater)


@intrinsic
def where(_: Any, mask: Any, a: Any, b: Any) -> Any:
    result = Lanes(_longest(a, b).dtype, _longest(mask, a, b).count)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return builder.select(*(_repeat(context, builder, value, kind, result) for value, kind in pairs))

    return result(mask, a, b), emit


@intrinsic
def full_like(_: Any, like: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(context, builder, args[1], value, like)

    return like(like, value), emit


@intrinsic
def ramp(_: Any, count: Any, repeats: Any) -> Any:
    """0, 1, 2, ... in `count` lanes, each number `repeats` times. Both arguments are constants."""
    numbers = [float(i // repeats.literal_value) for i in range(count.literal_value)]
    return Lanes(types.float32, len(numbers))(count, repeats), lambda *_: constant(F32, numbers)


@intrinsic
def quarters(_: Any, number: Any) -> Any:
    """The four 16-bit parts of a 64-bit number, as float lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.uitofp(builder.bitcast(args[0], ir.VectorType(I16, 4)), ir.VectorType(F32, 4))

    return Lanes(types.float32, 4)(types.uint64), emit


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    return vector.dtype(vector, types.int64), lambda context, builder, _, args: builder.extract_element(*args)


@intrinsic
def greatest(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        while half := value.type.count // 2:
            halves = (shuffle(builder, value, range(start, start + half)) for start in (0, half))
            value = greater(builder, *halves)
        return builder.extract_element(value, I32(0))

    return vector.dtype(vector), emit


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask as an integer, with lane 0 in the lowest bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), I64)

    return types.int64(mask), emit


@intrinsic
def lowest_bit(_: Any, number: Any) -> Any:
    """The index of the lowest set bit; 64 for zero."""
    return types.int64(types.int64), lambda context, builder, _, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@intrinsic
def split_exponent(_: Any, vector: Any) -> Any:
    """Positive float32 lanes as (m, e), where the value is m * 2**e and m is in [sqrt(1/2), sqrt(2))."""
    root_half_bits, mantissa_bits = 0x3F3504F3, 23

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats, shift = args[0].type, constant(I32, [mantissa_bits] * vector.count)
        raw = builder.bitcast(args[0], shift.type)
        exponent = builder.ashr(builder.sub(raw, constant(I32, [root_half_bits] * vector.count)), shift)
        mantissa = builder.bitcast(builder.sub(raw, builder.shl(exponent, shift)), floats)
        return context.make_tuple(
            builder, signature.return_type, [mantissa, builder.sitofp(exponent, floats)]
        )

    return types.UniTuple(vector, 2)(vector), emit


@intrinsic
def opaque(_: Any, number: Any) -> Any:
    """The same number, hidden from the optimiser.

    On a loop's counter this prevents unrolling, whose extra branches cost short loops more than it saves.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.asm(ir.FunctionType(I64, [I64]), "", "=r,0", args, side_effect=False)

    return types.int64(types.int64), emit


@intrinsic
def address(_: Any, array: Any) -> Any:
    """A contiguous array as a bare pointer: one register, and no test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.make_array(array)(context, builder, args[0]).data

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def advance(_: Any, pointer: Any, count: Any) -> Any:
    return pointer(pointer, types.int64), lambda context, builder, _, args: builder.gep(args[0], [args[1]])


def _by_width(builder: Any, wide: Any, read: Callable[[Any], Any]) -> Any:
    incoming = []
    with builder.if_else(wide) as branches:
        for branch, kind in zip(branches, (I16, I8), strict=True):
            with branch:
                incoming.append((read(kind), builder.block))
    result = builder.phi(incoming[0][0].type)
    for value, block in incoming:
        result.add_incoming(value, block)
    return result


@intrinsic
def load(_: Any, pointer: Any, index: Any, count: Any) -> Any:
    """`count` (a constant) values from `pointer[index]` on."""
    result = Lanes(pointer.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return load_as(builder, args[0], args[1], context.get_value_type(result))

    return result(pointer, types.int64, count), emit


@intrinsic
def store(_: Any, pointer: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.gep(args[0], [args[1]])
        builder.store(args[2], builder.bitcast(start, args[2].type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, vector), emit


@intrinsic
def prefetch(_: Any, pointer: Any, index: Any) -> Any:
    """Start to bring a value into the cache. Any address is allowed."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = builder.bitcast(builder.gep(args[0], [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [start, I32(0), I32(3), I32(1)])
        return context.get_dummy_value()

    return types.none(pointer, types.int64), emit


@intrinsic
def read_quad(_: Any, pointers: Any, index: Any, wide: Any) -> Any:
    """`read_code` from four pointers, as float lanes."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(kind: Any) -> Any:
            # Loading into the low end of zeroed lanes takes one instruction for each code.
            per_lane = 32 // kind.width
            vector = constant(kind, [0] * 4 * per_lane)
            for i, pointer in enumerate(cgutils.unpack_tuple(builder, args[0])):
                vector = builder.insert_element(
                    vector, load_as(builder, pointer, args[1], kind), I32(i * per_lane)
                )
            return builder.bitcast(vector, ir.VectorType(I32, 4))

        return builder.sitofp(_by_width(builder, args[2], read), ir.VectorType(F32, 4))

    return Lanes(types.float32, 4)(pointers, types.int64, types.boolean), emit


@intrinsic
def read_code(_: Any, pointer: Any, index: Any, wide: Any) -> Any:
    """The uint16 (if `wide`) or uint8 at a byte index. LLVM moves the test out of loops."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _by_width(
            builder, args[2], lambda kind: builder.zext(load_as(builder, args[0], args[1], kind), I64)
        )

    return types.int64(pointer, types.int64, types.boolean), emit
