"""The vector form: routines on limbs, and kernels that call them.

A register holds one limb in each 64-bit lane. A kernel of width 1 does the same in every lane,
however many there are. A wider one is packed: its lanes hold different values of one formula.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from mumford_core.ir.graph import renumber
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation

LANE = (1 << 64) - 1
Lanes = tuple[int, ...]  # a register: one number for each lane


class LaneDo(StrEnum):
    """The vector instructions.

    ADD, SUB, SHL, FLIP and MINUS work modulo 2^64. A chain of them may wrap around, but its true
    value must fit in a lane if it is a result, or is read by anything other than these and a
    shuffle.
    """

    LOAD = "load"  # limb lanes[0] of operand `number`
    CONST = "const"  # `lanes`, or lanes[0] in every lane
    ADD = "add"
    SUB = "sub"
    SHL = "shl"  # by `number` bits
    SHR = "shr"
    LOW = "low"  # the low `number` bits
    MAC = "mac"  # x*y, plus a third operand if there is one; x and y are below 2^32
    MAC_LOW = "mac_low"  # likewise with x*y mod 2^52; x and y are below 2^52
    MAC_HIGH = "mac_high"  # likewise with x*y div 2^52
    QUOTIENT = "quotient"  # x*y mod 2^number, for any x and y; `number` fits the multiplier
    FLIP = "flip"  # -1 - x in lane i if lanes[i] is 1, and x if it is 0
    MINUS = "minus"  # y - x in lane i if lanes[i] is 1, and x if it is 0
    SHUFFLE = "shuffle"  # in lane i, lane lanes[i] of the two operands laid end to end
    CHOOSE = "choose"  # lane lanes[i] of x, or lanes[width + i] if the kernel's secret is set


class LaneOp(NamedTuple):
    do: LaneDo
    operands: tuple[int, ...] = ()
    number: int = 0
    lanes: Lanes = ()

    def renumbered(self, moved: Mapping[int, int]) -> "LaneOp":
        return LaneOp(self.do, tuple([moved[x] for x in self.operands]), self.number, self.lanes)


@dataclass(frozen=True)
class LaneRoutine:
    """Straight-line code. A value is the index of its op; results are stored after all loads."""

    name: str  # the kind of routine; different routines may share a name
    ops: tuple[LaneOp, ...]
    outputs: tuple[int, ...]

    def __hash__(self) -> int:
        return hash((self.name, self.outputs, self.ops[-4:]))  # all the ops would be slow

    def in_order(self, order: Iterable[int]) -> "LaneRoutine":
        """The routine with just these ops, in this order. Each must follow its operands."""
        ops, moved = renumber(self.ops, order, LaneOp.renumbered)
        return LaneRoutine(self.name, ops, tuple(moved[x] for x in self.outputs))

    @cached_property
    def size(self) -> int:
        """The number of its instructions, apart from loads and stores."""
        return sum(map(cost, self.ops))

    @cached_property
    def chooses(self) -> bool:
        return any(op.do is LaneDo.CHOOSE for op in self.ops)

    def __str__(self) -> str:
        lines = []
        for index, op in enumerate(self.ops):
            words = [f"%{x}" for x in op.operands]
            words += [str(op.number)] if op.number or op.do is LaneDo.LOAD else []
            words += [f"[{' '.join(map(str, op.lanes))}]"] if op.lanes else []
            lines.append(f"%{index} = {op.do} {', '.join(words)}")
        return "\n".join([*lines, "result " + ", ".join(f"%{x}" for x in self.outputs)])


class LaneTerm(NamedTuple):
    """`weight` times a product of one or two numbers, each given as (step, lane)."""

    weight: Fraction
    factors: tuple[tuple[int, int], ...]


class Residue(NamedTuple):
    """A constant of a run-time curve: the least residue of `factor` times coefficient `symbol`.

    An empty symbol stands for 1. The symbols MODULUS and INVERSE give those two numbers.
    """

    factor: Fraction
    symbol: str = ""


MODULUS, INVERSE = "modulus", "inverse"  # p, and -1/p modulo the base of the limbs


@dataclass(frozen=True)
class LaneStep:
    """An input, a constant or a call. Its number is the sum of limb[i] << positions[i]."""

    positions: tuple[int, ...]
    highs: tuple[int, ...]  # a bound on each limb, in every lane
    # An input: which element of which operand, and the program's name for each lane, or "".
    place: tuple[int, int] | None = None
    names: tuple[str, ...] = ()
    # A constant: these limbs, plus the digits of the residue if there is one.
    digits: tuple[Lanes, ...] = ()
    residue: Residue | None = None
    # A call: in each lane, its number is congruent modulo p to a sum of terms.
    routine: LaneRoutine | None = None
    operands: tuple[int, ...] = ()
    meaning: tuple[tuple[LaneTerm, ...], ...] = ()

    def renumbered(self, moved: Mapping[int, int]) -> "LaneStep":
        meaning = tuple(
            tuple(
                LaneTerm(w, tuple((moved[x], lane) for x, lane in factors)) for w, factors in terms
            )
            for terms in self.meaning
        )
        return replace(self, operands=tuple(moved[x] for x in self.operands), meaning=meaning)


@dataclass(frozen=True)
class LaneKernel:
    """The vector code for a field program that has no guard and no inversion.

    The number of an input is congruent to its element times radixes[0], and the number of a result
    to its element times radixes[1]. The program's results fill the lanes of `outputs` in order.

    A kernel that `swaps` takes a secret bit. If the bit is set, the halves of the first input count
    as exchanged: this is a ladder's conditional swap. With `in_place`, the halves of the result
    count as exchanged too. A `pace` is the least number of cycles that its printed code takes.
    """

    name: str
    program: Program
    known: Specialisation
    p: int  # the modulus, or a bound on it
    radixes: tuple[int, int]
    multiplier: int  # the bits that a product takes of each factor: 32 or 52
    width: int
    steps: tuple[LaneStep, ...]
    outputs: tuple[int, ...]
    swaps: bool = False
    in_place: bool = False
    pace: int = 0

    @property
    def size(self) -> int:
        """The number of instructions that the kernel runs, apart from loads and stores."""
        return sum(step.routine.size for step in self.steps if step.routine)

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.size} instructions"]
        for index, step in enumerate(self.steps):
            if step.routine:
                text = f"{step.routine.name} " + ", ".join(f"%{x}" for x in step.operands)
            else:
                text = f"input {', '.join(step.names)}" if step.place else "constant"
            bits = " ".join(str(high.bit_length()) for high in step.highs)
            lines.append(f"{f'%{index} = {text}':52} bits {bits}")
        return "\n".join([*lines, "result " + ", ".join(f"%{x}" for x in self.outputs)])


def cost(op: LaneOp) -> int:
    if op.do in (LaneDo.LOAD, LaneDo.CONST):
        return 0
    return 2 if op.do is LaneDo.QUOTIENT or (op.do is LaneDo.MAC and len(op.operands) == 3) else 1


def run_routine(
    routine: LaneRoutine, operands: Sequence[Sequence[Lanes]], width: int, secret: bool = False
) -> list[Lanes]:
    """Interpret a routine exactly as a CPU would, losing any bits that overflow."""
    values: list[Lanes] = []
    for op in routine.ops:
        x = [values[i] for i in op.operands]
        if op.do is LaneDo.LOAD:
            result = operands[op.number][op.lanes[0]]
        elif op.do is LaneDo.CONST:
            result = op.lanes * (width // len(op.lanes))
        elif op.do is LaneDo.SHUFFLE:
            result = tuple((x[0] + x[1])[i] for i in op.lanes)
        elif op.do is LaneDo.CHOOSE:
            result = tuple(x[0][op.lanes[width * secret + i]] for i in range(width))
        elif op.do is LaneDo.MINUS:
            result = tuple(b - a & LANE if i else a for a, b, i in zip(*x, op.lanes, strict=True))
        elif op.do is LaneDo.FLIP:
            result = tuple(a ^ LANE * flip for a, flip in zip(x[0], op.lanes, strict=True))
        else:
            result = tuple(_in_lane(op, *lane) & LANE for lane in zip(*x, strict=True))
        values.append(result)
    return [values[i] for i in routine.outputs]


def _in_lane(op: LaneOp, x: int, y: int = 0, z: int = 0) -> int:
    match op.do:
        case LaneDo.ADD:
            return x + y
        case LaneDo.SUB:
            return x - y
        case LaneDo.SHL:
            return x << op.number
        case LaneDo.SHR:
            return x >> op.number
        case LaneDo.LOW:
            return x % (1 << op.number)
        case LaneDo.QUOTIENT:
            return x * y % (1 << op.number)
        case LaneDo.MAC:
            return z + x % (1 << 32) * (y % (1 << 32))
    high, low = divmod(x % (1 << 52) * (y % (1 << 52)), 1 << 52)
    return z + (low if op.do is LaneDo.MAC_LOW else high)


def digits_of(number: int, positions: Sequence[int]) -> tuple[int, ...]:
    """Cut a number at these bit positions. The last digit takes all that is left."""
    low = ((number % (1 << end)) >> start for start, end in pairwise(positions))
    return (*low, number >> positions[-1])


def number_of(digits: Sequence[int], positions: Sequence[int]) -> int:
    return sum(x << at for x, at in zip(digits, positions, strict=True))


def run(
    kernel: LaneKernel,
    inputs: Mapping[tuple[int, int], Sequence[Lanes]],
    p: int,
    coefficients: Mapping[str, int],
    secret: bool = False,
) -> list[Sequence[Lanes]]:
    """Interpret a kernel, and return the limbs of every step. Inputs are keyed by their place."""
    values: list[Sequence[Lanes]] = []
    for step in kernel.steps:
        if step.routine:
            operands = [values[x] for x in step.operands]
            values.append(run_routine(step.routine, operands, kernel.width, secret))
        elif step.place:
            values.append(inputs[step.place])
        elif step.residue:
            factor, symbol = step.residue
            special = {MODULUS: p, INVERSE: -pow(p, -1, 1 << 64) & step.highs[0]}
            number = factor.numerator * pow(factor.denominator, -1, p) * coefficients.get(symbol, 1)
            digits = digits_of(special.get(symbol, number % p), step.positions)
            values.append([(a + b,) for (a,), b in zip(step.digits, digits, strict=True)])
        else:
            values.append([x * (kernel.width // len(x)) for x in step.digits])
    return values
