"""The proof that a kernel's compact data computes the polynomials of its field program."""

from fractions import Fraction

from mumford_core.errors import fault
from mumford_core.fields.spec import FixedField
from mumford_core.ir.compact import CONSTANTS, Action, Compact
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation
from mumford_verify.checkers.values import Algebra, Form


class _OverExtension(Algebra):
    """Polynomials over GF(p^k) itself, where `Algebra` has those over GF(p)."""

    def __init__(self, field: FixedField) -> None:
        super().__init__(field)
        self._arithmetic = field.arithmetic
        self._field, self.one = self._arithmetic.context, self._arithmetic.element(1)

    def element(self, value: int | Fraction) -> Form:
        found = self._arithmetic.element(int(value))
        return {0: found} if found != 0 else {}

    def frobenius(self, a: Form) -> Form:
        """Apply the Frobenius map.

        The map is additive, and the image of each monomial but 1 is a new symbol.
        """
        total: Form = {}
        for monomial, coefficient in a.items():
            image = self.symbol(("frobenius", 0, monomial)) if monomial else {0: self.one}
            total = self.plus(total, coefficient.frobenius(), image)
        return total


def check_compact(data: Compact, program: Program, known: Specialisation) -> None:
    """Raise unless the steps stay in their arrays, and give the program's results and guards."""
    field = known.field
    assert isinstance(field, FixedField)
    algebra = Algebra(field) if field.degree == 1 or field.binary else _OverExtension(field)
    wanted, guarded = algebra.run(program, known.coefficients)
    arrays = {i: [*map(algebra.symbol, names)] for i, names in enumerate(program.inputs)}
    arrays[CONSTANTS] = [*map(algebra.element, data.constants)]
    memory: dict[int, Form] = {}
    tested: list[Form] = []
    try:
        *steps, last = data.steps
        for number, r, x, y in steps:
            if (action := Action(number)) is Action.GUARD:
                tested.append(memory[x])
            elif action is Action.LOAD:
                memory[r] = arrays[y][x]
            else:
                memory[r] = _result(algebra, action, memory[x], memory[y])
        results = [memory[i] for i in range(len(wanted))]
    except (LookupError, ValueError):
        raise fault("a formula's data has a step that means nothing") from None
    if max(memory, default=0) >= data.places or last != (Action.END, 0, 0, 0):
        raise fault("a formula's data does not fit its arrays")
    if results != wanted or not algebra.same_up_to_sign(tested, guarded):
        raise fault("a formula's data differs from the formula")


def _result(algebra: Algebra, action: Action, a: Form, b: Form) -> Form:
    match action:
        case Action.MUL:
            return algebra.product(a, b)
        case Action.ADD | Action.SUB:
            return algebra.plus(a, algebra.one if action is Action.ADD else -algebra.one, b)
        case Action.NEG:
            return algebra.times(-algebra.one, a)
        case Action.INV:
            return algebra.inverse(a)
        case Action.FROBENIUS:
            return algebra.frobenius(a)
    raise ValueError
