"""The vector type behind `lanes` and `bitsets`, and the LLVM code that they share."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Callable[..., Any] = extending.intrinsic(prefer_literal=True)

I8, I16, I32, I64, F32 = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(name=f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def constant(element: Any, values: list[Any]) -> Any:
    return ir.Constant(ir.VectorType(element, len(values)), values)


def shuffle(builder: Any, vector: Any, picks: Any, second: Any = None) -> Any:
    """Picks past the end of `vector` come from `second`."""
    return builder.shuffle_vector(vector, second or vector, constant(I32, list(picks)))


def compare(relation: str, builder: Any, a: Any, b: Any) -> Any:
    """Integer lanes compare as unsigned."""
    whole = isinstance(a.type.element, ir.IntType)
    return (builder.icmp_unsigned if whole else builder.fcmp_ordered)(relation, a, b)


def lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(compare("<", builder, a, b), a, b)


def greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(compare(">", builder, a, b), a, b)


def load_as(builder: Any, pointer: Any, index: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer()), align=1)
