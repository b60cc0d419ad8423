"""Sixteen labels at a time: vector operations for kernels.

LLVM does not keep a short row of sums in a register across a loop of look-ups, so kernels say it
outright. LLVM then maps these vectors to whatever the processor has.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numpy.typing import DTypeLike, NDArray

LANES = 16
_CACHE_LINE = 64

Array = NDArray[Any]
_intrinsic: Any = extending.intrinsic


def width_for(labels: int) -> int:
    """The length of a row of `labels` numbers, padded to whole vectors."""
    return -(-labels // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


class _VectorModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


extending.register_model(_Vector)(_VectorModel)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_Vector(array_type.dtype))
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def _load(_: Any, array: Any, index: Any) -> Any:
    """The vector that starts at a flat index of a contiguous array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _Vector(array.dtype)(array, types.int64), generate


def _store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector at a flat index of a contiguous array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.int64, _Vector(array.dtype)), generate


def _spread(_: Any, like: Any, number: Any) -> Any:
    """One number in every lane, in the precision of the array `like`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = context.get_value_type(signature.return_type)(ir.Undefined)
        first = builder.insert_element(empty, arguments[1], cgutils.int32_t(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, LANES)(None))

    return _Vector(like.dtype)(like, like.dtype), generate


def _add_product(_: Any, total: Any, left: Any, right: Any) -> Any:
    """total + left * right, lane by lane."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        product = builder.fmul(arguments[1], arguments[2], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return total(total, total, total), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the vector at a flat index, without waiting for it."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        signature = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        # For reading, into the second-level cache, as data.
        builder.call(function, [address, *map(cgutils.int32_t, (0, 2, 1))])

    return types.void(array, types.int64), generate


prefetch = _intrinsic(_prefetch)
load = _intrinsic(_load)
store = _intrinsic(_store)
spread = _intrinsic(_spread)
add_product = _intrinsic(_add_product)
