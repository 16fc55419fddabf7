"""The routines that vector kernels call, each specialised to the bounds on its operands' limbs.

Bounds that lead to the same instructions give equal routines, which are printed once.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from mumford.fields import PrimeField
from mumford.fields.folding import Folding
from mumford.fields.layouts import (
    Constants,
    FoldingLayout,
    FullLayout,
    LateLayout,
    Layout,
    Limbs,
    MontgomeryLayout,
    Pair,
    RoomyLayout,
)
from mumford.fields.whole_layout import MOST_BITS, WholeLayout, WideWholeLayout
from mumford.limbs.lanes import ZERO, LaneBuilder, Limb, Overflow
from mumford_core.ir.lanes import (
    INVERSE,
    MODULUS,
    LaneDo,
    LaneRoutine,
    Residue,
    digits_of,
    number_of,
)

Highs = tuple[int, ...]
Products = tuple[tuple[Highs, ...], ...]
_KEPT = 4096  # routines in each cache


class Made(NamedTuple):
    routine: LaneRoutine
    highs: Highs  # the bound on each limb of the result
    constants: tuple[Residue, ...]  # a run-time curve's constants, passed as the last operands


def write(
    layout: Layout,
    name: str,
    highs: Sequence[Highs],
    body: Callable[[LaneBuilder, list[Limbs], Constants], Limbs],
) -> Made | None:
    """Build a routine for operands with these bounds, or return None if a lane could overflow."""
    out, constants = LaneBuilder(layout.multiplier), list[Residue]()

    def known(residue: Residue) -> Limbs:
        if layout.fixed:
            return [out.constant(digit) for digit in fixed_digits(layout, residue)]
        if residue not in constants:
            constants.append(residue)
        return out.load(len(highs) + constants.index(residue), layout.residue_highs(residue))

    try:
        limbs = body(out, [out.load(i, x) for i, x in enumerate(highs)], known)
    except Overflow:
        return None
    return Made(*out.finish(name, limbs), tuple(constants))


def fixed_digits(layout: Layout, residue: Residue) -> tuple[int, ...]:
    p, (factor, symbol) = layout.p, residue
    if symbol == INVERSE:
        return (-pow(p, -1, 1 << layout.position(1)) % (1 << layout.position(1)),)
    number = factor.numerator * pow(factor.denominator, -1, p) % p
    return digits_of(p if symbol == MODULUS else number, layout.positions)


@lru_cache(_KEPT)
def dot(layout: Layout, products: Products, addend: Highs) -> Made | None:
    """Build a reduced sum of products. Its operands are each product's factors, then the addend."""

    def body(out: LaneBuilder, operands: list[Limbs], known: Constants) -> Limbs:
        return layout.dot(out, _pairs(products, operands), operands[-1] if addend else (), known)

    highs = [*chain(*products), *[addend] * bool(addend)]
    made = write(layout, _name(products) + "_add" * bool(addend), highs, body)
    return made._replace(highs=layout.tight) if made and layout.is_tight(made.highs) else None


@lru_cache(_KEPT)
def loose_dot(layout: Layout, products: Products, late: int | None) -> Made | None:
    """Build a sum of products without carries, if the layout allows limbs so long.

    `late` is the index of the operand that is ready last. The routine avoids shifting that one.
    """

    def with_lead(lead: int) -> Made | None:
        def body(out: LaneBuilder, operands: list[Limbs], _: Constants) -> Limbs:
            return layout.uncarried_dot(out, _pairs(products, operands), lead)

        made = write(layout, _name(products) + "_loose", [*chain(*products)], body)
        return made if made and max(made.highs) <= layout.loosest else None

    def burden(made: Made) -> tuple[bool, int]:
        ops = made.routine.ops
        shifted = (ops[x] for op in ops if op.do in (LaneDo.SHL, LaneDo.ADD) for x in op.operands)
        return any(x.do is LaneDo.LOAD and x.number == late for x in shifted), made.routine.size

    return min(filter(None, map(with_lead, layout.leads)), key=burden, default=None)


@lru_cache(_KEPT)
def long_dot(layout: Layout, products: Products) -> Made | None:
    """Build a sum of products with no carry and no shift of a factor. It is no factor itself."""

    def body(out: LaneBuilder, operands: list[Limbs], _: Constants) -> Limbs:
        return layout.uncarried_dot(out, _pairs(products, operands), 0)

    return write(layout, _name(products) + "_long", [*chain(*products)], body)


def _pairs(products: Products, operands: Sequence[Limbs]) -> list[Pair]:
    factors = iter(operands)
    groups = [[next(factors) for _ in product] for product in products]
    return [(x[0], x[-1]) for x in groups]


def _name(products: Products) -> str:
    return "_".join(("sqr", "mul")[len(x) - 1] for x in products)


@lru_cache(_KEPT)
def reduce(layout: Layout, highs: Highs) -> Made | None:
    return write(layout, "reduce", [highs], lambda out, x, known: layout.reduce(out, x[0], known))


@lru_cache(_KEPT)
def carry(layout: Layout, highs: Highs) -> Made | None:
    return write(layout, "carry", [highs], lambda out, x, _: layout.carry(out, x[0]))


@lru_cache(_KEPT)
def linear(layout: Layout, terms: tuple[tuple[int, Highs], ...]) -> Made | None:
    """Build a weighted sum. Positive terms come first, and must outweigh the rest in each limb."""

    def body(out: LaneBuilder, operands: list[Limbs], _: Constants) -> Limbs:
        totals = [ZERO] * layout.limbs
        for (weight, _highs), limbs in zip(terms, operands, strict=True):
            for i, limb in enumerate(limbs):
                x = out.times(limb, abs(weight))
                if weight > 0:
                    totals[i] = out.add(totals[i], x)
                elif x.high:
                    totals[i] = out.emit(LaneDo.SUB, (totals[i], x), totals[i].high)
        return totals

    return write(layout, "sum", [highs for _, highs in terms], body)


@lru_cache(_KEPT)
def regroup(layout: Layout, highs: Highs, to_words: bool, words: int) -> Made | None:
    """Convert a number from words to limbs, or back. The last part takes all remaining bits."""
    whole = tuple(range(0, 64 * words, 64))
    old, new = (layout.positions, whole) if to_words else (whole, layout.positions)

    def body(out: LaneBuilder, operands: list[Limbs], _: Constants) -> Limbs:
        x = layout.carry(out, operands[0]) if to_words else operands[0]
        return [
            _bits(out, x, old, start, end) for start, end in zip(new, (*new[1:], None), strict=True)
        ]

    return write(layout, "join" if to_words else "split", [highs], body)


def rotated(layout: Layout, highs: Highs, factor: Fraction) -> Made | None:
    """Convert words to limbs and multiply by a factor, if that only rotates the bits.

    A power of two does so modulo a Mersenne prime.
    """
    if not isinstance(layout, FoldingLayout) or layout.c != 1:
        return None
    k, digits = layout.p.bit_length(), fixed_digits(layout, Residue(factor))
    if (residue := number_of(digits, layout.positions)) == 1 or residue.bit_count() != 1:
        return None
    ends = tuple(pairwise((*layout.positions, k)))
    turns = (residue.bit_length() - 1, residue.bit_length() - 1 - k)

    def body(out: LaneBuilder, operands: list[Limbs], _: Constants) -> Limbs:
        places = ([turn + 64 * i for i in range(len(highs))] for turn in turns)
        low, high = ([_bits(out, operands[0], at, *each) for each in ends] for at in places)
        return [*map(out.add, low, high)]

    return write(layout, "rotate", [highs], body)


def _bits(
    out: LaneBuilder, x: Limbs, positions: Sequence[int], start: int, end: int | None
) -> Limb:
    total = ZERO
    for limb, at in zip(x, positions, strict=True):
        if end is None or at < end:
            part = out.shift_right(limb, max(0, start - at))
            part = part if end is None else out.low(part, end - max(at, start))
            total = out.add(total, out.shift_left(part, max(0, at - start)))
    return total


@cache
def choose_layout(field: PrimeField, multiplier: int, folding: bool = False) -> Layout | None:
    """Return the layout with the cheapest product, among the narrowest that leave room for sums.

    `folding` rules out Montgomery's reduction, whose rows wait for each other and so slow down a
    packed kernel.
    """
    bits, fixed = field.p.bit_length(), field.prime is not None
    counts = range(-(-bits // multiplier), bits // 16 + 3)

    def widths(limbs: int) -> list[int]:
        """Return limb widths that leave R ten spare bits if possible, and at least four."""
        roomy = min(multiplier, -(-(bits + 10) // limbs))
        roomy = multiplier if multiplier == 52 and roomy >= 50 else roomy
        return [x for x in range(roomy, roomy - 4, -1) if x * limbs >= bits + 4]

    shapes = [(n, width) for n in counts for width in widths(n)]
    families: list[list[Layout]] = [
        [MontgomeryLayout(field.p, fixed, multiplier, *shape) for shape in shapes]
    ]
    if isinstance(field, Folding) and bits >= 24:
        families.insert(0, [FoldingLayout(field.p, fixed, multiplier, n) for n in counts])
    sizes = {}
    for family in families[:-1] if folding else families:
        for layout in family:
            # Leave room for a difference times a sum. With 52-bit limbs it pays to carry first.
            times = (1, 1) if multiplier == 52 and isinstance(layout, MontgomeryLayout) else (3, 2)
            factors = tuple(tuple(n * x for x in layout.tight) for n in times)
            if made := dot(layout, (factors,), ()):
                sizes[layout] = made.routine.size
                break
    return min(sizes, key=sizes.__getitem__, default=None)


def roomy_layout(field: PrimeField, multiplier: int) -> Layout:
    """Return the fewest limbs in Montgomery's form that have four bits of room for weights.

    R has room for the product of two such weights, and for the bounds of their factors.
    """
    width = multiplier - 4
    return RoomyLayout(field.p, True, multiplier, -(-(field.bits + 12) // width), width)


def unpacked_layout(field: PrimeField, multiplier: int, folding: bool = False) -> Layout | None:
    """Return the layout for kernels that run a whole formula in each lane.

    That is one limb if a sum of two products is then shorter, as it is for 2^61 - 1. With products
    of 52 bits, one limb replaces two wherever it has room.
    """
    usual = choose_layout(field, multiplier, folding)
    if not isinstance(usual, FoldingLayout) or field.p >> MOST_BITS:
        return usual
    if multiplier > 32:
        wide = WideWholeLayout(usual.p, usual.fixed, multiplier, 1)
        return wide if field.p >> multiplier and dot(wide, ((wide.tight,) * 2,) * 2, ()) else usual
    layouts = usual, WholeLayout(usual.p, usual.fixed, multiplier, 1)
    sizes = {x: made.routine.size for x in layouts if (made := dot(x, ((x.tight,) * 2,) * 2, ()))}
    return min(sizes, key=sizes.__getitem__, default=usual)


def late_layout(usual: Layout) -> Layout | None:
    """Return the same limbs with their carries put off, if they have the room."""
    layout = LateLayout(usual.p, usual.fixed, usual.multiplier, usual.limbs)
    if not isinstance(usual, FoldingLayout) or max(layout.tight) > min(layout.held):
        return None
    return layout if loose_dot(layout, ((layout.tight,) * 2,), None) else None


def full_layout(usual: Layout) -> Layout | None:
    """Return a layout with a limb fewer and no room for sums, if the prime has one."""
    layout = FullLayout(usual.p, usual.fixed, usual.multiplier, usual.limbs - 1)
    if not isinstance(usual, FoldingLayout) or layout.p.bit_length() != 51 * layout.limbs:
        return None
    return layout if loose_dot(layout, ((layout.tight,) * 2,), None) else None
