"""Checks of a scheduled program. They share no logic with the passes that made it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from flint import fmpz, fmpz_mod_ctx

from mumford import program as field_program
from mumford.errors import CheckFailed
from mumford.schedule.steps import Act, Schedule, Step, evaluate

_SAMPLES = 3
_MODULAR = (Act.MULTIPLE, Act.SUB_MOD, Act.COND_SUB)


def check_bounds(schedule: Schedule, capacity: int, inputs: Sequence[int], output: int) -> None:
    """Derive an interval for each value from its operands' claims, and compare it with its own."""
    p, steps = schedule.p, schedule.steps
    given = {
        name: high for names, high in zip(schedule.inputs, inputs, strict=True) for name in names
    }
    lows: list[int] = []
    for index, step in enumerate(steps):
        x = [(lows[operand], steps[operand].high) for operand in step.operands]
        if step.act is Act.INPUT:
            low, high = 0, given.get(step.symbol, p - 1)
        else:
            low, high = _interval(step, x, p, schedule.radix)
        faults = {
            "may be negative": low < 0,
            "may exceed its bound": high > step.high,
            "needs a Mersenne prime": step.act is Act.FOLD_MUL and p & (p + 1) != 0,
            "changes the residue": step.act in _MODULAR and step.number % p != 0,
            "has a factor that is too long": step.act in (Act.MUL, Act.SQR, Act.FOLD_MUL)
            and max(high for _, high in x) > capacity,
            "needs a canonical operand": step.act in (Act.INV, Act.GUARD) and x[0][1] >= p,
            "is too large for a result": index in schedule.outputs and step.high > output,
        }
        for fault, found in faults.items():
            if found:
                raise CheckFailed(f"the scheduled step `{schedule.line(index)}` {fault}")
        lows.append(low)


def _interval(step: Step, x: list[tuple[int, int]], p: int, radix: int) -> tuple[int, int]:
    (a_low, a), (b_low, b) = (x[0], x[-1]) if x else ((0, 0), (0, 0))
    match step.act:
        case Act.CONST | Act.MULTIPLE:
            return step.number, step.number
        case Act.ADD:
            return a_low + b_low, a + b
        case Act.SUB:
            return a_low - b, a - b_low
        case Act.SUB_MOD:
            return min(0, a_low - b + step.number), max(a, step.number - 1)
        case Act.COND_SUB:
            return 0, max(min(a, step.number - 1), a - step.number)
        case Act.SCALE:
            return 0, step.number * a
        case Act.HALF:
            return 0, (a + p) // 2
        case Act.MUL | Act.SQR:
            return 0, a * b
        case Act.FOLD_MUL:  # the folded part keeps its low `number` bits zero
            block = 1 << step.number
            return 0, (block - 1) * b + (p + 1 - block) + (a - a % block) * b // (p + 1)
        case Act.REDC:
            return 0, (a + (radix - 1) * p) // radix
        case Act.FOLD:  # it rises within each block of 2^number, so try the last two block ends
            block, residue = 1 << step.number, pow(2, step.number, p)
            ends = (a, max(0, a - a % block - 1))
            return 0, max(end % block + end // block * residue for end in ends)
    return 0, p - 1 if step.act is Act.INV else 1


def with_modulus(schedule: Schedule, q: int) -> Schedule:
    """What a schedule for a run-time modulus does when that modulus is q."""
    steps = (
        replace(step, number=step.number // schedule.p * q) if step.act in _MODULAR else step
        for step in schedule.steps
    )
    return replace(schedule, p=q, steps=tuple(steps))


def compare_values(
    schedule: Schedule,
    program: field_program.Program,
    coefficients: Mapping[str, int | Fraction],
    any_modulus: bool = False,
) -> None:
    """Test, at a few seeded points, that the schedule computes what the field program does."""
    if any_modulus:
        schedule = with_modulus(schedule, _prime_up_to(schedule.p))
    p, radix, random = schedule.p, schedule.radix, Random(0)
    field = fmpz_mod_ctx(p)

    def element(number: int | Fraction) -> object:
        return field(number.numerator) / field(number.denominator)

    highs = {step.symbol: step.high for step in schedule.steps if step.act is Act.INPUT}
    leaves = (field_program.Op.INPUT, field_program.Op.PARAM)
    names = sorted({step.name for step in program.steps if step.op in leaves})
    for _ in range(_SAMPLES):
        held = {name: random.randint(0, min(highs.get(name, p), p - 1)) for name in names}
        values = {name: element(Fraction(x, radix)) for name, x in held.items()}
        values.update({name: element(x) for name, x in coefficients.items()})
        try:
            expected = field_program.evaluate(program, values, element)
        except ZeroDivisionError:
            continue
        results = evaluate(schedule, {**held, "one": radix % p})
        fired = schedule.flag is not None and results[schedule.flag] != 0
        found = tuple(element(Fraction(results[x], radix)) for x in schedule.outputs)
        if expected != (None if fired else found):
            raise CheckFailed("a scheduled program differs from its formula; please report this")


def _prime_up_to(n: int) -> int:
    while not fmpz(n).is_probable_prime():
        n -= 2
    return n
