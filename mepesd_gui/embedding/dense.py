"""A small layer's matrix product, with its bias and its floor, in one pass.

BLAS first packs both operands and clears the result, which at these sizes adds half to the time.
"""

from typing import Any

import numpy as np

from mepesd_gui.embedding.vector_math import vectorised
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import intrinsic

UNITS, LANES = 6, 16  # of a tile, whose sums fill twelve of AVX2's sixteen registers


def layer_of(weight: Array, bias: Array | None = None) -> Array:
    """[unit, input and then bias], with units of zeros up to a whole tile."""
    joined = np.column_stack([weight, np.zeros(len(weight)) if bias is None else bias])
    return np.pad(joined, ((0, -len(joined) % UNITS), (0, 0))).astype(np.float32, order="C")


@intrinsic
def _fill_tile(typing: Any, layer: Any, inputs: Any, outputs: Any, unit: Any, column: Any, floor: Any) -> Any:
    """In LLVM's vectors, which suit any processor. numba would keep the sums in memory."""
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector, whole = ir.VectorType(ir.FloatType(), LANES), ir.IntType(64)
        arrays = [context.make_array(signature.args[each])(context, builder, values[each]) for each in range(3)]
        widths = [builder.extract_value(each.shape, 1) for each in arrays]
        rows, count = [builder.add(values[3], whole(each)) for each in range(UNITS)], builder.sub(widths[0], whole(1))

        def at(array: int, row: Any, place: Any) -> Any:
            return builder.gep(arrays[array].data, [builder.add(builder.mul(row, widths[array]), place)])

        def lanes(array: int, row: Any) -> Any:
            return builder.bitcast(at(array, row, values[4]), vector.as_pointer())

        def spread(value: Any) -> Any:
            first_lane = builder.insert_element(vector(None), value, whole(0))
            return builder.shuffle_vector(first_lane, first_lane, ir.VectorType(ir.IntType(32), LANES)(None))

        sums = [cgutils.alloca_once_value(builder, spread(builder.load(at(0, row, count)))) for row in rows]
        with cgutils.for_range(builder, count) as loop:
            given = builder.load(lanes(1, loop.index), align=4)
            for row, total in zip(rows, sums, strict=True):
                term = builder.fmul(spread(builder.load(at(0, row, loop.index))), given, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        for row, total in zip(rows, sums, strict=True):
            found, least = builder.load(total), spread(values[5])
            builder.store(builder.select(builder.fcmp_ordered("<", found, least), least, found), lanes(2, row), align=4)

    return types.void(layer, inputs, outputs, types.int64, types.int64, types.float32), generate


@vectorised
def dense(layer: Array, inputs: Array, floor: float) -> Array:
    """From float32 [input, column] to [unit, column]. Rows of `inputs` beyond the layer's are not read."""
    assert len(layer) % UNITS == inputs.shape[1] % LANES == 0 and len(inputs) >= layer.shape[1] - 1
    layer, inputs = np.ascontiguousarray(layer), np.ascontiguousarray(inputs)
    outputs = np.empty((len(layer), inputs.shape[1]), np.float32)
    for unit in range(0, len(layer), UNITS):
        for column in range(0, inputs.shape[1], LANES):
            _fill_tile(layer, inputs, outputs, unit, column, floor)
    return outputs
