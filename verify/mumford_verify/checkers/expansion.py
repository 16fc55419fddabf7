"""The check that a program about to be compiled is the one that was proved.

The proof record holds a hash of the classical program and its claim. Any other variant must give
the same polynomials, as an identity over the rationals. The check knows nothing of how a variant
multiplies, and needs no Sage.
"""

from dataclasses import replace

from flint import fmpz

from mumford_core.errors import fault
from mumford_core.fields.spec import AnyPrime, FixedField
from mumford_core.ir.program import FieldOp, Program
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import Formula
from mumford_core.language.claims import Proof, claim_hash
from mumford_core.language.expansion import classical_program
from mumford_verify.checkers.values import Algebra, Form


def check_expansion(formula: Formula, proof: Proof, program: Program) -> None:
    """Raise `CheckFailed` unless `proof` is a proof of `program`, an expansion of `formula`.

    The two operands of a plain addition may come in either order.
    """
    proved = classical_program(formula)
    if proof.claim != claim_hash(formula, proved) or proof.characteristic != formula.characteristic:
        raise fault(f"the proof on record for {formula.id} is of another program or claim")
    commutes = formula.general and formula.operation == "add"
    if program.inputs not in (proved.inputs, proved.inputs[:: -1 if commutes else 1]):
        raise fault(f"the expansion of {formula.id} has other operands than were proved")
    for divisor in {step.factor.denominator for step in program.steps}:
        if any(proof.holds_in(int(prime)) for prime, _ in fmpz(divisor).factor()):
            raise fault(f"the expansion of {formula.id} divides by {divisor}, which may be zero")
    if (program.steps, program.outputs) != (proved.steps, proved.outputs):
        algebra = Algebra(AnyPrime())
        if _meaning(algebra, proved) != _meaning(algebra, program):
            raise fault(f"the expansion of {formula.id} differs from the program that was proved")


def check_assumptions(formula: Formula, known: Specialisation) -> None:
    """Raise unless each constant that the formula assumes has that value in the field."""
    for name, value in formula.assumptions.items():
        held = known.coefficients.get(name)
        if held is not None and isinstance(known.field, FixedField):
            element, p = known.field.arithmetic.element, known.field.prime
            holds = element(int(held)) * element(value.denominator % p) == value.numerator % p
        else:
            holds = held == value
        if not holds:
            raise fault(f"{formula.id} assumes {name} = {value}, which is false on this curve")


def _meaning(algebra: Algebra, program: Program) -> tuple[list[Form], list[tuple[FieldOp, Form]]]:
    """The outputs; and each value that is guarded or inverted, in order and without repeats."""
    partial = [step for step in program.steps if step.op in (FieldOp.GUARD, FieldOp.INV)]
    watched = (*(step.operands[0] for step in partial), *program.outputs)
    values, _ = algebra.run(replace(program, outputs=watched), {})
    events = [(step.op, value) for step, value in zip(partial, values, strict=False)]
    return values[len(partial) :], [x for i, x in enumerate(events) if x not in events[:i]]
