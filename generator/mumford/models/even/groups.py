"""The Jacobian of an even-degree model. Its elements are triples (u, v, n) on the user's model.

A library moves them to the model that `moves.py` chooses, or `quartics.py` in genus 1. Where that
has odd degree, a `Point` is a Mumford pair as on any other curve, and else a balanced divisor.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mumford.models.even.moves import best_move, even_group
from mumford.models.even.quartics import inner_map, plain_map
from mumford.models.inner import stored_pair
from mumford.models.odd.groups import COMPOSITION, ELEMENT, SET_UP, OddDegreeJacobian
from mumford_core.curve import Curve, GroupElement
from mumford_core.fields.finite import coefficients, integer
from mumford_core.ir.exports import Callee, Parameter, Section, Source, Timing, Type
from mumford_core.ir.procedures import Data
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language.models import ROOT
from mumford_core.language.procedures import Constant, KernelName
from mumford_core.options import Family

_DIVISORS = Source("balanced.proc", (COMPOSITION,))
_ODD, _SPLIT, _INERT = range(3)  # as curve.proc numbers the kinds of model
_CONVERTING = {name: f"even_{name}" for name in ("decode", "encode", "lift_x")}
_PAIRS = OddDegreeJacobian()


def _section(bodies: dict[str, str]) -> Section:
    """Return the group's exports, of which these have other bodies, and take variable time."""
    exports = (
        replace(x, body=Callee(bodies[x.name]), timing=Timing.VARIABLE) if x.name in bodies else x
        for x in _PAIRS.section.exports
    )
    return Section(_PAIRS.section.title, tuple(exports))


class EvenDegreeJacobian(OddDegreeJacobian):
    """An even-degree model whose kernels run on an odd-degree one."""

    holds_pairs = False
    folders = (*OddDegreeJacobian.folders, Path(__file__).parent)
    sources = (*_PAIRS.sources, _DIVISORS)
    section = _section(_CONVERTING)
    set_up = replace(
        _PAIRS.set_up,
        parameters=(*_PAIRS.set_up.parameters, Parameter("h", Type.BYTES)),
        body=Callee("even_setup"),
        contract=_PAIRS.set_up.contract.replace("y^2 =", "y^2 + h*y =").replace(
            "2*MF_GENUS + 2 coefficients of f",
            "2*MF_GENUS + 3 coefficients of f and MF_GENUS + 2 of h",
        ),
    )

    def known_coefficients(self, subject: Curve | Family) -> dict[str, int]:
        return _PAIRS.known_coefficients(_odd(subject))

    def constants(
        self, subject: Curve | Family, kernels: Mapping[str, KernelName], known: Specialisation
    ) -> dict[str, Constant]:
        own: dict[str, Constant] = {
            "EVEN": True,
            "POINT_ABOVE": "even_above",
            "OFFSET_TERMS": subject.genus + 1,
        }
        return super().constants(subject, kernels, known) | own

    def inner_equation(self, subject: Curve | Family) -> str:
        return _PAIRS.inner_equation(_odd(subject))

    def is_mapped(self, curve: Curve) -> bool:
        return True

    def stored_curve(self, curve: Curve) -> Data:
        pairs = _PAIRS.stored_curve(best_move(curve).middle)
        assert isinstance(pairs, tuple)
        return (*pairs, *_stored_move(curve))

    def stored_element(self, curve: Curve, element: GroupElement) -> Data:
        move = best_move(curve)
        return _PAIRS.stored_element(move.middle, move(element))

    def compression_parts(self, subject: Curve | Family) -> tuple[str, ...]:
        binary = isinstance(subject, Curve) and subject.base.binary
        files = ["residues_binary.proc" if binary else "residues.proc"]
        files += ["even_parts.proc", "quartic.proc" if subject.genus == 1 else "even.proc"]
        files += ["even_above.proc", "factors.proc", "compress_signs.proc", "random.proc"]
        return (*files, *["even_setup.proc"] * isinstance(subject, Family))

    def encoding(self, subject: Curve | Family) -> str:
        text = "balanced divisors (u, v, n)."
        if isinstance(subject, Family):
            rule = "the smaller if h = 0, and else the one with the smaller negative"
            return (
                f"{text} Of the two values of y/x^{subject.genus + 1} at infinity, inf+ has {rule}."
            )
        group = even_group(subject)
        if group.plus is not None:
            root = group.number_text(integer(group.plus[subject.genus + 1]))
            return f"{text} The model is split, and inf+ is where y/x^{subject.genus + 1} = {root}."
        base = f", and the base divisor is {group.pair_text(group.base)}" if group.base else ""
        return f"{text} The model is inert{base}."


class QuarticPoints(EvenDegreeJacobian):
    """A quartic. Over a fixed field, one map leads all the way to the inner model."""

    def is_mapped(self, curve: Curve) -> bool:
        return False

    def stored_curve(self, curve: Curve) -> Data:
        to = inner_map(curve)
        equation = (to.cubic.f, to.cubic.h)[: 1 + curve.base.binary]
        return (*equation, (0,), (0,), 0, _stored_equation(curve), to.stored)

    def stored_element(self, curve: Curve, element: GroupElement) -> Data:
        return stored_pair(inner_map(curve)(element))


class BalancedJacobian(EvenDegreeJacobian):
    """An even-degree model whose kernels, if it has any, run on a split one."""

    sources = (Source("balanced_point.proc", (ELEMENT, _DIVISORS)), SET_UP)
    section = _section(_CONVERTING | {"neg": "group_neg"})

    def known_coefficients(self, subject: Curve | Family) -> dict[str, int]:
        top = subject.genus + 1
        known = {f"h{i}": 0 for i in range(top + 1)}
        if isinstance(subject, Family):
            return known | {f"f{2 * top - 1}": 0, f"f{2 * top}": 1, ROOT: 1}
        group = even_group(best_move(subject).middle)
        known = {f"h{i}": integer(group.h[i]) for i in range(top + 1)}
        known |= {f"f{i}": integer(group.f[i]) for i in range(2 * top + 1)}
        return known | ({} if group.plus is None else {ROOT: integer(group.plus[top])})

    def constants(
        self, subject: Curve | Family, kernels: Mapping[str, KernelName], known: Specialisation
    ) -> dict[str, Constant]:
        return super().constants(subject, kernels, known) | {
            "BALANCED": True,
            "AFFINE_NEG": kernels.get("affine_neg"),
        }

    def negates_cheaply(self, subject: Curve | Family) -> bool:
        has_h = isinstance(subject, Curve) and bool(best_move(subject).middle.h)
        return subject.genus % 2 == 0 and not has_h

    def inner_equation(self, subject: Curve | Family) -> str:
        if isinstance(subject, Family):
            return "y^2 = f with f monic of degree 2g + 2 and without an x^(2g+1) term"
        return best_move(subject).middle.equation

    def stored_curve(self, curve: Curve) -> Data:
        f = best_move(curve).middle.f[: 2 * curve.genus + 2]
        return (f, *[()] * curve.base.binary, *_stored_move(curve))

    def stored_element(self, curve: Curve, element: GroupElement) -> Data:
        move = best_move(curve)
        group, (u, v, n) = even_group(move.middle), move(element)
        if (u, v, n) == group.zero:
            return ((), (), 0)
        tilt = 0 if group.plus is None else n - (curve.genus + 1) // 2 + len(u) // 2
        return stored_pair((u, v), tilt)


def moved(curve: Curve) -> Curve:
    """Return the model to which a library moves the curve's elements first."""
    return plain_map(curve).cubic if curve.genus == 1 else best_move(curve).middle


def _odd(subject: Curve | Family) -> Curve | Family:
    return subject if isinstance(subject, Family) else moved(subject)


def _stored_move(curve: Curve) -> tuple[Data, ...]:
    """Return the members of `Curve` from `user` on."""
    move = best_move(curve)
    unscale = integer(1 / curve.base.arithmetic.element(move.scale))
    stored = (move.matrix, move.scale, unscale, move.offset)
    return _stored_equation(curve), _stored_equation(move.middle), stored, not move.is_identity


def _stored_equation(curve: Curve) -> Data:
    if not curve.is_even:
        return (curve.f, curve.h, (), _ODD, ((), (), 0))
    group = even_group(curve)
    if group.plus is not None:
        return (curve.f, curve.h, coefficients(group.plus), _SPLIT, ((), (), 0))
    return (curve.f, curve.h, (), _INERT, stored_pair(group.base or ((1,), ())))
