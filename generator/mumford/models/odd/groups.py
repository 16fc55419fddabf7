"""The Jacobian of y^2 + h y = f with f of odd degree. An element is a Mumford pair (u, v)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from mumford.models.groups import GroupModel, StoredMaps
from mumford.models.inner import ModelMap, inner_model, stored_pair
from mumford.models.odd.reference import MOST_RANKED_GENUS
from mumford_core.curve import Curve, Divisor
from mumford_core.ir.exports import Callee, Export, Parameter, Section, Source, Timing, Type
from mumford_core.ir.parameters import BYTES_IN, BYTES_OUT, RESULT, A, B
from mumford_core.ir.procedures import Data
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language.procedures import Constant, KernelName
from mumford_core.options import Family

_TYPES = Source("curve.proc")
_POLYNOMIALS = Source("poly.proc", (_TYPES,))
_MODEL = Source("model.proc", (_TYPES,))
COMPOSITION = Source("compose.proc", (_POLYNOMIALS,))
_CANTOR = Source("cantor.proc", (COMPOSITION, Source("chord.proc", (_TYPES,))))
SET_UP = Source("setup.proc", (_POLYNOMIALS,))
ELEMENT = Source("element.proc", (_TYPES,))
_FIXED, _VARIES = Timing.CONSTANT, Timing.VARIABLE

_SECTION = Section(
    "The group. Every operation is right for every element",
    (
        Export("decode", (RESULT, BYTES_IN), Callee("point_decode"), _VARIES,
               "From MF_POINT_BYTES bytes: 0, MF_ERROR_NOT_CANONICAL or MF_ERROR_NOT_ON_CURVE."
               " {timing}.", returns_status=True),
        Export("encode", (BYTES_OUT, A), Callee("point_encode"), _FIXED),
        Export("zero", (RESULT,), Callee("group_zero"), _FIXED,
               "The neutral element. {timing}."),
        Export("neg", (RESULT, A), Callee("point_neg"), _FIXED),
        Export("add", (RESULT, A, B), Callee("group_add"), _VARIES),
        Export("sub", (RESULT, A, B), Callee("group_sub"), _VARIES),
        Export("dbl", (RESULT, A), Callee("group_dbl"), _VARIES),
        Export("equal", (A, B), Callee("point_equal"), _FIXED, "1 or 0. {timing}.",
               returns_status=True),
        Export("lift_x", (RESULT, Parameter("x", Type.BYTES)), Callee("point_lift_x"), _VARIES,
               "A point above the encoded field element x: 0, or a negative code. {timing}.",
               returns_status=True),
        Export("from_seed", (RESULT, Parameter("seed", Type.SEED)), Callee("point_from_seed"),
               _VARIES, "A pseudo-random element; not for secrets. {timing}."),
    ),
)  # fmt: skip


class OddDegreeJacobian(GroupModel):
    holds_pairs = True
    types = _TYPES
    sources: ClassVar[tuple[Source, ...]] = (
        Source("point.proc", (ELEMENT, _CANTOR, _MODEL)),
        Source("setup_curve.proc", (SET_UP, _MODEL)),
    )
    parts: ClassVar[tuple[str, ...]] = ("group.proc",)
    section = _SECTION

    def known_coefficients(self, subject: Curve | Family) -> dict[str, int]:
        known = {f"h{i}": 0 for i in range(subject.genus + 1)}
        if isinstance(subject, Family):
            return known | {f"f{2 * subject.genus}": 0}
        model = inner_model(subject)
        known |= {f"f{i}": x for i, x in enumerate(model.f)}
        return known | {f"h{i}": x for i, x in enumerate(model.h)}

    def constants(
        self, subject: Curve | Family, kernels: Mapping[str, KernelName], known: Specialisation
    ) -> dict[str, Constant]:
        # Where the degree of 4f + h^2 has dropped, the map to the inner model cancels a term of y.
        dropped = isinstance(subject, Curve) and len(subject.f) > 2 * subject.genus + 2
        return {
            "EVEN": False,  # whether the user's model has even degree
            "BALANCED": False,  # whether the inner one has
            "CHEAP_NEGATION": self.negates_cheaply(subject),
            "POINT_ABOVE": "point_above",
            "OFFSET_TERMS": subject.genus + 1 + dropped,
            "AFFINE_ADD": kernels.get("affine_add"),
            "AFFINE_DBL": kernels.get("affine_dbl"),
            "TOP_OF_H": int(known.coefficients[max(x for x in known.coefficients if x[0] == "h")]),
        }

    def inner_equation(self, subject: Curve | Family) -> str:
        if isinstance(subject, Family):
            return "y^2 = f with f monic and without an x^2g term"
        model = inner_model(subject)
        return replace(subject, f=model.f, h=model.h, form=None).equation

    def is_mapped(self, curve: Curve) -> bool:
        return not inner_model(curve).inward.is_identity

    def stored_curve(self, curve: Curve) -> Data:
        model = inner_model(curve)

        def change(of: ModelMap) -> Data:
            return (of.slope, of.unslope, of.shift, of.scale, tuple(of.offset))

        equation = (model.f, model.h) if curve.base.binary else (model.f,)
        return (*equation, change(model.inward), change(model.outward), self.is_mapped(curve))

    def stored_maps(self, curve: Curve) -> StoredMaps | None:
        if not self.holds_pairs:
            return None
        stored: Any = self.stored_curve(curve)
        f, *h, inward, outward, _ = stored
        return StoredMaps((f, h[0] if h else ()), inward, outward)

    def stored_element(self, curve: Curve, element: Divisor) -> Data:
        return stored_pair(inner_model(curve).inward(element))

    def compression_parts(self, subject: Curve | Family) -> tuple[str, ...]:
        if subject.genus == 1:
            return ("compress_point.proc", "random.proc")
        binary = isinstance(subject, Curve) and subject.p == 2
        residues = "residues_binary.proc" if binary else "residues.proc"
        return (
            residues,
            *["factors.proc"] * (subject.genus > 3),
            "compress_divisor.proc" if subject.genus <= MOST_RANKED_GENUS else "compress_long.proc",
            "random.proc",
        )
