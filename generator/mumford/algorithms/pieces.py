"""The small constant-time functions that protocols use: tests, selection, roots and a total sum."""

from dataclasses import dataclass
from typing import ClassVar, Self

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.curves import Curve
from mumford.curves.hashing import non_square_for
from mumford.fields import Field
from mumford_core.curve import polynomial_text
from mumford_core.fields.finite import integer
from mumford_core.fields.spec import FixedField
from mumford_core.ir.exports import Callee, Export, Parameter, Section, Timing, Type
from mumford_core.ir.parameters import NUMBER, RESULT, A, B
from mumford_core.language.procedures import Constant

_R = Parameter("r", Type.FIELD_ELEMENT, written=True)
_A, _B, _U, _V = (Parameter(name, Type.FIELD_ELEMENT) for name in "abuv")
_RATIO = (
    "Returns 1, with r = sqrt(u/v), if u/v is a square, and else 0, with r = sqrt(Z*u/v) for"
    " Z = {}. The root has the sign 0. If v is 0, r is 0, and only u = 0 returns 1."
)


def _export(
    name: str, parameters: tuple[Parameter, ...], body: str, contract: str, returns: bool = False
) -> Export:
    text = f"{contract} {{timing}}."
    return Export(name, parameters, Callee(body), Timing.CONSTANT, text, returns)


_IS_ZERO = _export("is_zero", (A,), "point_is_zero", "1 if a is neutral, and else 0.", True)
_ADD = _export("add_secret", (RESULT, A, B), "chord_add_secret", "r = a + b, for any a and b.")
_IN_ANY_FIELD = (
    _export("fe_is_zero", (_A,), "field_is_zero", "1 if a is 0, and else 0.", True),
    _export("fe_select", (_R, _A, _B, Parameter("second", Type.CHOICE)), "field_select",
            "r = a if second is 0, and else b."),
)  # fmt: skip
_IN_ODD_FIELDS = (
    _export("fe_reduce", (_R, *NUMBER), "field_from_bytes",
            "r = a big-endian number of any length, modulo p."),
    _export("fe_sgn0", (_A,), "field_is_odd", "The sign of a by RFC 9380, which is 0 or 1.", True),
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Pieces(Algorithm):
    name = "pieces"
    answers: ClassVar = {
        "is_zero": lambda law, a: a == law.zero,
        "add_secret": lambda law, a, b: law.add(a, b),
    }

    binary: bool
    ratio: tuple[int, ...]  # the constants of `sqrt_ratio`, where the field is odd and fixed

    @property
    def parts(self) -> tuple[str, ...]:
        return (*["reduce.proc"] * (not self.binary), "pieces.proc")

    def constants(self) -> dict[str, Constant]:
        return {"RATIO_CONSTANTS": self.ratio}

    @classmethod
    def plan(cls, core: LibraryCore) -> Self:
        adds = core.subject.genus == 1 and core.model.holds_pairs
        curve = core.subject if isinstance(core.subject, Curve) else None
        return cls.for_field(core.field, (_IS_ZERO, *[_ADD] * adds), curve)

    @classmethod
    def for_field(
        cls, field: Field, on_points: tuple[Export, ...] = (), curve: Curve | None = None
    ) -> Self:
        exports = [*on_points, *_IN_ANY_FIELD, *(() if field.binary else _IN_ODD_FIELDS)]
        base, ratio = field.elements, tuple[int, ...]()
        if isinstance(base, FixedField) and not field.binary:
            z, units = non_square_for(base, curve), base.size - 1
            twos = (units & -units).bit_length() - 1
            factor = base.arithmetic.element(z) ** ((units >> twos) // 2 + 1)
            ratio = (twos, integer(factor**2 / base.arithmetic.element(z)), integer(factor))
            contract = _RATIO.format(polynomial_text((z,), base))
            exports += [_export("fe_sqrt_ratio", (_R, _U, _V), "field_sqrt_ratio", contract, True)]
        section = Section("Pieces of protocols", tuple(exports))
        return cls(section=section, binary=field.binary, ratio=ratio)
