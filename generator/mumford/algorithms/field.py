"""The field's part of a library: the kernels of its operations, and its public functions."""

from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import accumulate

from mumford.algorithms.kernels import Kernel
from mumford.fields import Field
from mumford.passes.bounds import Interface
from mumford.passes.placement import Reduction
from mumford.passes.scheduling import Style
from mumford_core.fields import gf2
from mumford_core.fields.spec import modulus_of
from mumford_core.ir.exports import Callee, Export, Parameter, Section, Timing, Type
from mumford_core.ir.parameters import BYTES_IN, BYTES_OUT, COUNT
from mumford_core.ir.program import FieldOp, FieldStep, Program
from mumford_core.ir.specialisation import Specialisation

SQUARES = "squares"  # a binary field's operation: one of many squares in a row
_MAP_BYTES = 48 * 1024  # the most that the maps of an inversion take
_FEWEST_SQUARINGS = 12  # a shorter run is as quick as a map


def field_operations(field: Field, state: int) -> tuple[Kernel, ...]:
    """Return kernels from canonical elements to one; `settle` takes any value up to `state`."""
    a, b, top = (
        FieldStep(FieldOp.INPUT, name="a"),
        FieldStep(FieldOp.INPUT, name="b"),
        field.canonical,
    )
    known = Specialisation(field.elements)
    style = Style(Reduction.LAZY if field.extension else Reduction.EAGER)

    def kernel(name: str, *steps: FieldStep, given: int = top, result: int = top) -> Kernel:
        inputs = tuple((step.name,) for step in steps if step.op is FieldOp.INPUT)
        program = Program(steps, inputs, (len(steps) - 1,))
        interface = Interface((given,) * len(inputs), result)
        return Kernel(name, program, known, interface, style, refined=True)

    # The operand's looser bound keeps a result from being a bare copy of another coefficient,
    # which might be overwritten before it is read.
    frobenius = kernel("frobenius", a, FieldStep(FieldOp.FROBENIUS, (0,)), given=top + 1)
    square, loose = FieldStep(FieldOp.SQR, (0,)), field.capacity
    return (
        kernel("add", a, b, FieldStep(FieldOp.ADD, (0, 1))),
        kernel("sub", a, b, FieldStep(FieldOp.SUB, (0, 1))),
        kernel("mul", a, b, FieldStep(FieldOp.MUL, (0, 1))),
        kernel("sqr", a, square),
        kernel("neg", a, FieldStep(FieldOp.SCALE, (0,), Fraction(-1))),
        kernel("settle", a, given=loose if field.binary else state),
        *([kernel(SQUARES, a, square, given=loose, result=loose)] if field.binary else []),
        *([frobenius] if field.extension else []),
    )


def squaring_maps(field: Field, most: int) -> tuple[tuple[int, ...], ...]:
    """Return the longest runs of squarings in a binary field's inversion, as linear maps.

    A map lists the images of 1, t, t^2 and so on. On words of 32 bits, memory is too dear for any.
    """
    if not field.binary or field.word_bits < 64:
        return ()
    m, modulus = field.bits, modulus_of(field.spec)

    def times(a: int, b: int) -> int:
        return gf2.reduce(gf2.mul(a, b), modulus)

    def images(squarings: int) -> tuple[int, ...]:
        image = reduce(lambda x, _: times(x, x), range(squarings), 0b10)
        return tuple(accumulate([image] * (m - 1), times, initial=1))

    runs = [n for j in range(most) if (n := (m - 1) >> j + 1) >= _FEWEST_SQUARINGS]
    return tuple(map(images, runs[: _MAP_BYTES // (8 * field.limbs * m)]))


def _export(
    name: str, parameters: tuple[Parameter, ...], contract: str = "", returns: bool = False
) -> Export:
    timing = Timing.VARIABLE if name.endswith("_vartime") else Timing.CONSTANT
    text = f"{contract} {{timing}}.".lstrip()
    return Export(f"fe_{name}", parameters, Callee(f"field_{name}"), timing, text, returns)


_R = Parameter("r", Type.FIELD_ELEMENT, written=True)
_A, _B = Parameter("a", Type.FIELD_ELEMENT), Parameter("b", Type.FIELD_ELEMENT)
_SUM = Parameter("w", Type.WIDE_SUM, written=True)
_DECODE = "From MF_FIELD_BYTES big-endian bytes: 0, or MF_ERROR_NOT_CANONICAL."
_BATCH = "r[i] = 1/a[i] for i < n, sharing inversions; r may equal a."

_COMMON = (
    _export("decode", (_R, BYTES_IN), _DECODE, returns=True),
    _export("encode", (BYTES_OUT, _A)),
    _export("equal", (_A, _B), "1 or 0.", returns=True),
    *(_export(name, (_R, _A, _B)) for name in ("add", "sub", "mul")),
    *(_export(name, (_R, _A)) for name in ("neg", "sqr")),
    _export("inv", (_R, _A), "r = 1/a, and 0 for 0."),
    _export("inv_vartime", (_R, _A), "r = 1/a, and 0 for 0, by a faster method."),
    _export("inv_batch_vartime", (_R, _A, COUNT), _BATCH),
    _export("sqrt_vartime", (_R, _A), "0, or MF_ERROR_NOT_SQUARE.", returns=True),
)
_WIDE = (
    Export("fe_wide_zero", (_SUM,), Callee("field_wide_zero"), Timing.CONSTANT),
    Export("fe_wide_addmul", (_SUM, _A, _B), Callee("field_wide_addmul"), Timing.CONSTANT,
           "w += a*b without a reduction, any number of times. {timing}."),
    Export("fe_wide_submul", (_SUM, _A, _B), Callee("field_wide_submul"), Timing.CONSTANT,
           "w -= a*b without a reduction, any number of times. {timing}."),
    Export("fe_wide_reduce", (_R, Parameter("w", Type.WIDE_SUM)), Callee("field_reduce"),
           Timing.CONSTANT),
)  # fmt: skip
_LEGENDRE = _export("legendre_vartime", (_A,), "1, 0 or -1.", returns=True)
_BINARY = (
    _export("sqrt", (_R, _A), "The one square root."),
    _export("trace", (_A,), "0 or 1.", returns=True),
)
_EXTENSION = (
    _export("frobenius", (_R, _A), "r = a^p."),
    _export("norm", (_R, _A), "r = the product of a's conjugates, which lies in GF(p)."),
    *(replace(x, contract=x.contract.replace(" without a reduction", "")) for x in _WIDE),
)
_HALF_TRACE = _export("half_trace", (_R, _A), "r^2 + r = a + its trace.")


def field_exports(field: Field) -> Section:
    if field.binary:
        return Section("The field", (*_COMMON, *_WIDE, *_BINARY, *[_HALF_TRACE] * (field.bits % 2)))
    return Section("The field", (*_COMMON, _LEGENDRE, *(_EXTENSION if field.extension else _WIDE)))
