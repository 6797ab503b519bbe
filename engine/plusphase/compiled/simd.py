"""Vectors of sixteen float32 for kernels, with the usual operators.

Layers are too short for the compiler's own vectoriser, which leaves most of each to scalar
remainder loops. LLVM turns these operations into whatever the processor has: AVX-512, AVX2, NEON.
Each is rounded exactly, and sums have a fixed order, so every processor gives the same bits.

A comparison gives a mask. Masks combine with `&`, `|` and `~`, and are stored as sixteen bits.
A plain number stands for a vector of that number. Indices are flat and are not checked.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from plusphase.arrays import LANES

Vector = Any
Scalar = Any
"""One float32, as a kernel holds it."""
Value = Any
"""An LLVM value."""

F32, I32, I64, BITS = ir.FloatType(), ir.IntType(32), ir.IntType(64), ir.IntType(LANES)
FLOATS, INTS = ir.VectorType(F32, LANES), ir.VectorType(I32, LANES)
FLAGS = ir.VectorType(ir.IntType(1), LANES)
FRACTION_BITS = ir.Constant(INTS, [23] * LANES)


class LanesType(types.Type):  # type: ignore[misc]
    pass


VECTOR, MASK = LanesType("Vector"), LanesType("Mask")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, FLOATS if lanes == VECTOR else FLAGS)


def _shuffle(builder: Any, first: Value, second: Value, lanes: list[int]) -> Value:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def _broadcast(builder: Any, value: Value) -> Value:
    if isinstance(value.type, ir.VectorType):
        return value
    single = builder.insert_element(ir.Constant(FLOATS, ir.Undefined), value, I32(0))
    return _shuffle(builder, single, single, [0] * LANES)


def _operands(context: Any, builder: Any, kinds: str, given: Any, values: Any) -> list[Value]:
    """Numba's values as LLVM's: v a vector, i an integer, a an array's data, m a mask."""
    operands = []
    for kind, numba_type, value in zip(kinds, given, values, strict=True):
        if kind == "a":
            value = context.make_array(numba_type)(context, builder, value).data
        elif kind == "i":
            value = context.cast(builder, value, numba_type, types.int64)
        elif kind == "v" and not isinstance(numba_type, LanesType):
            value = _broadcast(builder, context.cast(builder, value, numba_type, types.float32))
        operands.append(value)
    return operands


def _instruction(kinds: str, result: Any) -> Callable[[Callable[..., Value]], Callable[..., Any]]:
    """Make a function that emits LLVM instructions callable from kernels."""

    def define(emit: Callable[..., Value]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Value:
            value = emit(builder, *_operands(context, builder, kinds, signature.args, values))
            return context.get_dummy_value() if result is types.void else value

        def typer(context: Any, *given: Any) -> Any:
            return result(*given), generate

        typer.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        typer.__name__ = emit.__name__
        return intrinsic(typer)  # type: ignore[no-any-return]

    return define


def _operator(function: Any, operand: LanesType, result: LanesType, emit: Any) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Value:
        kinds = "v" * len(values)
        return emit(builder, *_operands(context, builder, kinds, signature.args, values))

    def typing(context: Any) -> Any:
        if function in (operator.neg, operator.invert, abs):
            return lambda only: result if only == operand else None
        return lambda left, right: result if operand in (left, right) else None

    type_callable(function)(typing)
    lower_builtin(function, LanesType)(generate)
    for pair in ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType)):
        lower_builtin(function, *pair)(generate)


def _call(builder: Any, name: str, *operands: Value) -> Value:
    signature = ir.FunctionType(FLOATS, [FLOATS] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v16f32")
    return builder.call(function, operands)


def _larger(builder: Any, left: Value, right: Value) -> Value:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _smaller(builder: Any, left: Value, right: Value) -> Value:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


def _comparison(sign: str) -> Any:
    return lambda builder, left, right: builder.fcmp_ordered(sign, left, right)


for _name in ("add", "sub", "mul", "truediv"):
    for _form in (_name, f"i{_name}"):
        _emit = getattr(ir.IRBuilder, f"f{_name.removeprefix('true')}")
        _operator(getattr(operator, _form), VECTOR, VECTOR, _emit)
for _name, _sign in {"gt": ">", "ge": ">=", "lt": "<", "le": "<=", "eq": "==", "ne": "!="}.items():
    _operator(getattr(operator, _name), VECTOR, MASK, _comparison(_sign))
_operator(operator.neg, VECTOR, VECTOR, ir.IRBuilder.fneg)
_operator(abs, VECTOR, VECTOR, lambda builder, value: _call(builder, "fabs", value))
_operator(operator.and_, MASK, MASK, ir.IRBuilder.and_)
_operator(operator.or_, MASK, MASK, ir.IRBuilder.or_)
_operator(operator.invert, MASK, MASK, ir.IRBuilder.not_)

maximum = _instruction("vv", VECTOR)(_larger)
minimum = _instruction("vv", VECTOR)(_smaller)


def _pointer(builder: Any, array: Value, index: Value, lanes: Any) -> Value:
    return builder.bitcast(builder.gep(array, [index], inbounds=True), lanes.as_pointer())


@_instruction("v", VECTOR)
def vector(builder: Any, number: Value) -> Value:
    return number


@_instruction("ai", VECTOR)
def load(builder: Any, array: Value, index: Value) -> Value:
    return builder.load(_pointer(builder, array, index, FLOATS), align=4)


@_instruction("aiv", types.void)
def store(builder: Any, array: Value, index: Value, value: Value) -> None:
    builder.store(value, _pointer(builder, array, index, FLOATS), align=4)


def _cells(builder: Any, array: Value, places: Value, index: Value) -> list[Value]:
    numbers = (builder.gep(places, [builder.add(index, I64(lane))]) for lane in range(LANES))
    return [builder.gep(array, [builder.load(number)]) for number in numbers]


@_instruction("aai", VECTOR)
def gather(builder: Any, array: Value, places: Value, index: Value) -> Value:
    """`array[places[index:index + 16]]`."""
    lanes = ir.Constant(FLOATS, ir.Undefined)
    for lane, cell in enumerate(_cells(builder, array, places, index)):
        lanes = builder.insert_element(lanes, builder.load(cell), I32(lane))
    return lanes


@_instruction("aaiv", types.void)
def scatter_add(builder: Any, array: Value, places: Value, index: Value, value: Value) -> None:
    """`array[places[index:index + 16]] += value`."""
    for lane, cell in enumerate(_cells(builder, array, places, index)):
        added = builder.extract_element(value, I32(lane))
        builder.store(builder.fadd(builder.load(cell), added), cell)


@_instruction("ai", MASK)
def load_mask(builder: Any, flags: Value, index: Value) -> Value:
    """The flags of the sixteen units or connections from `index` on."""
    cell = builder.gep(flags, [builder.lshr(index, I64(4))])
    return builder.bitcast(builder.load(cell), FLAGS)


@_instruction("aim", types.void)
def store_mask(builder: Any, flags: Value, index: Value, mask: Value) -> None:
    builder.store(builder.bitcast(mask, BITS), builder.gep(flags, [builder.lshr(index, I64(4))]))


@_instruction("m", types.int64)
def bits(builder: Any, mask: Value) -> Value:
    """The mask as an integer whose bit i is lane i."""
    return builder.zext(builder.bitcast(mask, BITS), I64)


@_instruction("i", MASK)
def mask_of(builder: Any, number: Value) -> Value:
    return builder.bitcast(builder.trunc(number, BITS), FLAGS)


@_instruction("m", types.int64)
def count(builder: Any, mask: Value) -> Value:
    return builder.zext(builder.ctpop(builder.bitcast(mask, BITS)), I64)


@_instruction("i", types.int64)
def lowest_bit(builder: Any, number: Value) -> Value:
    """The position of the lowest bit set in a number that is not 0."""
    return builder.cttz(number, ir.IntType(1)(1))


@_instruction("mvv", VECTOR)
def where(builder: Any, mask: Value, chosen: Value, otherwise: Value) -> Value:
    return builder.select(mask, chosen, otherwise)


@_instruction("vvv", VECTOR)
def multiply_add(builder: Any, left: Value, right: Value, added: Value) -> Value:
    """Rounded twice. A fused instruction rounds once, but not every processor has one."""
    return builder.fadd(builder.fmul(left, right), added)


@_instruction("v", VECTOR)
def sqrt(builder: Any, value: Value) -> Value:
    return _call(builder, "sqrt", value)


@_instruction("v", VECTOR)
def rounded(builder: Any, value: Value) -> Value:
    return _call(builder, "rint", value)


@_instruction("vv", VECTOR)
def ldexp(builder: Any, value: Value, times: Value) -> Value:
    """value·2^times, for whole `times` and a result that is neither denormal nor infinite."""
    exponent = builder.shl(builder.fptosi(times, INTS), FRACTION_BITS)
    return builder.bitcast(builder.add(builder.bitcast(value, INTS), exponent), FLOATS)


@_instruction("v", VECTOR)
def binary_exponent(builder: Any, value: Value) -> Value:
    """The n for which a positive value/2^n lies from ½ up to 1."""
    biased = builder.lshr(builder.bitcast(value, INTS), FRACTION_BITS)
    return builder.sitofp(builder.sub(biased, ir.Constant(INTS, [126] * LANES)), FLOATS)


@_instruction("aiv", VECTOR)
def interpolate(builder: Any, table: Value, first: Value, position: Value) -> Value:
    """Read a table of (value, slope) rows at fractional positions, under 65,536 after `first`."""
    rows = builder.fptosi(position, INTS)
    fraction = builder.fsub(position, builder.sitofp(rows, FLOATS))
    # One 64-bit load per lane brings both numbers.
    table = builder.gep(builder.bitcast(table, ir.DoubleType().as_pointer()), [first])
    pairs = ir.Constant(ir.VectorType(ir.DoubleType(), LANES), ir.Undefined)
    # Taking a number out of a vector is slow, so rows come out four at a time, of 16 bits each.
    fours = builder.trunc(rows, ir.VectorType(ir.IntType(16), LANES))
    fours = builder.bitcast(fours, ir.VectorType(I64, LANES // 4))
    for lane in range(LANES):
        four = builder.extract_element(fours, I32(lane // 4))
        row = builder.and_(builder.lshr(four, I64(16 * (lane % 4))), I64(0xFFFF))
        pair = builder.load(builder.gep(table, [row], inbounds=True), align=4)
        pairs = builder.insert_element(pairs, pair, I32(lane))
    both = builder.bitcast(pairs, ir.VectorType(F32, 2 * LANES))
    value, slope = (_shuffle(builder, both, both, list(range(i, 2 * LANES, 2))) for i in (0, 1))
    return builder.fadd(builder.fmul(slope, fraction), value)


def _reduction(combine: Callable[..., Value]) -> Callable[..., Any]:
    def reduce(builder: Any, value: Value) -> Value:
        while (half := value.type.count // 2) > 0:
            low = _shuffle(builder, value, value, list(range(half)))
            high = _shuffle(builder, value, value, list(range(half, 2 * half)))
            value = combine(builder, low, high)
        return builder.extract_element(value, I32(0))

    return _instruction("v", types.float32)(reduce)


total = _reduction(ir.IRBuilder.fadd)
largest = _reduction(_larger)
smallest = _reduction(_smaller)
