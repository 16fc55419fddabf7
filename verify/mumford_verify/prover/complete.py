"""Completeness: on a curve with no point of order 2, the outputs are never all zero.

A projective formula that is right on generic inputs is right wherever its outputs are not all
zero, at the neutral element (0, Y, 0) too. So it remains to show that they never are.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from mumford_core.errors import BadInput, Place
from mumford_core.ir.program import FieldOp, Program, evaluate
from mumford_core.language import Formula, load_coordinates
from mumford_verify.prover.algebra import Functions, rational
from mumford_verify.prover.complete_edwards import (
    check_edwards_claim,
    e_is_never_one,
    result_denominator,
)
from mumford_verify.prover.identity import free_scales, generic_points

# An operand is the neutral element, or one of two independent points, or the first one's negative.
OPERANDS = {1: ("O", "P"), 2: ("OO", "OP", "PO", "PP", "PN", "PQ")}
# Each system has X, Y and Z first. Any later coordinate is a linear form in X and Z.
_PROJECTIVE = ("projective", "projective-bz")


def check_claim(formula: Formula, program: Program) -> None:
    """Refuse a claim of completeness that the method cannot judge."""
    if not formula.model.is_weierstrass:
        check_edwards_claim(formula, program)
        return
    if (
        formula.output not in (load_coordinates(1, name) for name in _PROJECTIVE)
        or not set(formula.inputs) <= {formula.output, load_coordinates(1, "affine")}
        or formula.operation not in ("add", "dbl")
        or formula.signature.results[1:]
        or formula.conditions
        or formula.characteristic
        or any(step.op in (FieldOp.INV, FieldOp.GUARD) for step in program.steps)
    ):
        cause = "only a projective addition or doubling in genus 1, with no guard, inversion or"
        raise BadInput(f"{cause} precondition, can claim to be complete", Place(str(formula.path)))


def failing_case(formula: Formula, program: Program, units: set[Fraction]) -> str:
    """Operands on which all outputs may vanish, or "". Adds the proof's divisors to `units`."""
    if not formula.model.is_weierstrass:
        shown = _never_zero(*result_denominator(formula, program), units) and e_is_never_one()
        return "" if shown else "some points"
    for case in OPERANDS[len(formula.inputs)]:
        possible = all(x != "O" or y.scales for x, y in zip(case, formula.inputs, strict=True))
        if possible and not _never_zero(*_outputs(formula, program, case), units):
            return " and ".join("-P" if letter == "N" else letter for letter in case)
    return ""


def _outputs(formula: Formula, program: Program, case: str) -> tuple[Functions, Sequence[Any]]:
    """The outputs in one case, in a field whose known factors are not zero in that case."""
    generic = generic_points(formula, extra=["t_"])
    field, setting, curve = generic.field, generic.setting, generic.setting.curve()
    first, zero = generic.divisors[0], field.number(0)
    named = {"P": first, "N": curve.negate(first), "Q": generic.divisors[-1]}
    points = [named[letter] for letter in case if letter != "O"]
    for point in points:
        field.learn(curve.slope(point, None)[0])  # it does not have order 2
    if case in ("PN", "PQ"):
        difference = curve.add(points[0], curve.negate(points[1]))
        field.learn(curve.slope(difference, None)[0])
    values = dict(setting.constants)
    for letter, operand, scales in zip(
        case, formula.signature.inputs, free_scales(formula, field), strict=True
    ):
        if letter == "O":
            own: Sequence[Any] = (zero, scales[0], *[zero] * (len(operand.variables) - 2))
        else:
            own = setting.run(operand.coordinates.embed, setting.point(named[letter]), scales)
        values.update(zip(operand.variables, own, strict=True))
    return field, evaluate(program, values, field.number) or ()


def _never_zero(field: Functions, outputs: Sequence[Any], units: set[Fraction]) -> bool:
    """Look for a Nullstellensatz certificate, and add its denominators to `units`."""
    known = field.product((i, 1) for i in range(len(field.factors)))
    generators = [x.rest for x in (*field.relations, *outputs)]
    generators.append(1 - field.symbols["t_"].rest * known)
    ring = field.ring.change_ring(order="degrevlex")
    ideal = ring.ideal([ring(x) for x in generators])
    if ideal.groebner_basis() != [1]:
        return False
    for cofactor in ring(1).lift(ideal):
        units.update(Fraction(rational(c).denominator) for c in cofactor.coefficients())
    return True
