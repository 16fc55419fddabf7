"""Builds the steps of a vector kernel, with carries only where bounds would be too loose."""

from collections.abc import Sequence
from fractions import Fraction
from operator import gt

from mumford.fields import lane_routines as routines
from mumford.fields.lane_routines import Highs, Made
from mumford.fields.layouts import Layout
from mumford.limbs.lanes import Overflow
from mumford_core.ir.lanes import LaneStep, LaneTerm, Residue, digits_of, number_of

Meaning = Sequence[tuple[Fraction | int, Sequence[int]]]  # (weight, factors), alike in every lane


class Steps:
    """A kernel under construction. A value is the index of its step; equal steps are shared."""

    def __init__(self, layout: Layout, width: int = 1) -> None:
        self.layout, self.width = layout, width
        self.steps: list[LaneStep] = []
        self._known: dict[object, int] = {}
        self._better: dict[int, int] = {}

    def highs(self, value: int) -> Highs:
        return self.steps[value].highs

    def put(self, step: LaneStep) -> int:
        key = step.place, step.digits, step.residue, id(step.routine), step.operands, step.meaning
        index = self._known.setdefault(key, len(self.steps))
        if index == len(self.steps):
            self.steps.append(step)
        return index

    def call(
        self, made: Made, operands: Sequence[int], meaning: Meaning, positions: tuple[int, ...] = ()
    ) -> int:
        operands = (*operands, *map(self.residue, made.constants))
        lanes = tuple(
            tuple(
                LaneTerm(Fraction(w), tuple((x, lane) for x in factors)) for w, factors in meaning
            )
            for lane in range(self.width)
        )
        positions = positions or self.layout.positions
        return self.put(
            LaneStep(positions, made.highs, routine=made.routine, operands=operands, meaning=lanes)
        )

    def residue(self, residue: Residue, offsets: Sequence[int] = ()) -> int:
        layout = self.layout
        offsets = offsets or (0,) * layout.limbs
        known = routines.fixed_digits(layout, residue) if layout.fixed else ()
        highs = tuple(map(sum, zip(offsets, known or layout.residue_highs(residue), strict=True)))
        digits = tuple((x,) for x in (highs if known else offsets))
        return self.put(
            LaneStep(layout.positions, highs, digits=digits, residue=None if known else residue)
        )

    def element(self, factor: Fraction | int, symbol: str = "") -> int:
        return self.residue(Residue(Fraction(factor * self.layout.radix), symbol))

    def elements(self, numbers: Sequence[int]) -> int:
        """A constant with one element in each lane."""
        layout = self.layout
        lanes = (digits_of(x * layout.radix % layout.p, layout.positions) for x in numbers)
        digits = tuple(zip(*lanes, strict=True))
        return self.put(LaneStep(layout.positions, tuple(map(max, digits)), digits=digits))

    def bias(self, least: Sequence[int]) -> int:
        """A multiple of p whose limbs are at least `least`, rounded so that few differ."""
        layout = self.layout
        times = max(-(-x // high) for x, high in zip(least, layout.tight, strict=True))
        times = times if layout.fixed else 1 << (times - 1).bit_length()
        offsets = [times * high for high in layout.tight]
        number = number_of(offsets, layout.positions)
        return self.residue(Residue(Fraction(-number)), offsets)

    def linear(self, terms: Sequence[tuple[int, int]]) -> int:
        """Emit a weighted sum, given as pairs (weight, value)."""
        if not terms:
            return self.element(0)
        if len(terms) == 1 and terms[0][0] == 1:
            return terms[0][1]
        terms = sorted(((w, self.best(x)) for w, x in terms), key=lambda term: -term[0])
        less = [[-w * high for high in self.highs(x)] for w, x in terms if w < 0]
        biased = [(1, self.bias([*map(sum, zip(*less, strict=True))]))] if less else []
        biased += terms
        made = routines.linear(self.layout, tuple((w, self.highs(x)) for w, x in biased))
        if made:
            return self.call(made, [x for _, x in biased], [(w, (x,)) for w, x in terms])
        if self.improve([x for _, x in terms]):
            return self.linear(terms)
        if terms[1:]:  # too many for one limb, so that each half must be reduced
            halves = terms[::2], terms[1::2]
            return self.linear([(1, self.linear(x)) for x in halves])
        return self.dot([(terms[0][1], self.element(terms[0][0]))])

    def dot(
        self, products: Sequence[Sequence[int]], addend: int | None = None, loose: bool = False
    ) -> int:
        """Emit a sum of products and an addend. Each product has two values, or one to square.

        The result is tight, unless `loose` is set and the layout can do without carries.
        """
        groups = sorted(([*dict.fromkeys(map(self.best, x))] for x in products), key=len)
        extra = [] if addend is None else [self.best(addend)]
        operands = [x for group in groups for x in group] + extra
        highs = tuple(tuple(map(self.highs, group)) for group in groups)
        made = None
        if loose and not extra:
            made = routines.loose_dot(self.layout, highs, self._latest(operands))
        made = made or routines.dot(self.layout, highs, self.highs(extra[0]) if extra else ())
        if made:
            scale = Fraction(1, self.layout.radix)
            meaning: Meaning = [(scale, (x[0], x[-1])) for x in groups]
            return self.call(made, operands, [*meaning, *((1, (x,)) for x in extra)])
        if self.improve(operands):
            return self.dot(groups, addend, loose)
        if len(groups) + len(extra) == 1:
            raise Overflow
        half = max(1, len(groups) // 2)
        rest = self.dot(groups[half:], addend) if groups[half:] else extra[0]
        return self.linear([(1, self.dot(groups[:half])), (1, rest)])

    def long_product(self, factors: Sequence[int]) -> int:
        """Emit a product for sums alone to read, which spares it all shifts of its factors."""
        group = [*dict.fromkeys(map(self.best, factors))]
        if made := routines.long_dot(self.layout, (tuple(map(self.highs, group)),)):
            return self.call(made, group, [(1, (group[0], group[-1]))])
        return self.dot([group], loose=True)

    def tighten(self, value: int, bounds: Highs = ()) -> int:
        """Reduce a value until its limbs are within these bounds, or else the tight ones."""
        value = self.best(value)
        while any(map(gt, self.highs(value), bounds or self.layout.tight)):
            value = self._replace(value, routines.reduce(self.layout, self.highs(value)))
        return value

    def best(self, value: int) -> int:
        """The step with the tightest bounds so far that holds the same field element."""
        while value in self._better:
            value = self._better[value]
        return value

    def _latest(self, values: Sequence[int]) -> int | None:
        """The position of the value with the longest chain of calls behind it; None for a tie."""
        depths: list[int] = []
        for step in self.steps:
            depths.append(max((depths[x] + 1 for x in step.operands), default=0))
        own = [depths[x] for x in values]
        return own.index(max(own)) if own[1:] and own.count(max(own)) == 1 else None

    def _looseness(self, value: int) -> float:
        return max(x / y for x, y in zip(self.highs(value), self.layout.tight, strict=True))

    def improve(self, values: Sequence[int]) -> bool:
        """Carry, or else reduce, the loosest value. Return False if all are tight already."""
        layout = self.layout
        loose = [x for x in values if not layout.is_tight(self.highs(x))]
        uncarried = [x for x in loose if not layout.is_tight((*self.highs(x)[:-1], 0))]
        if uncarried and layout.radix > 1:
            value = max(uncarried, key=self._looseness)
            self._replace(value, routines.carry(layout, self.highs(value)))
        elif loose:
            self.tighten(max(loose, key=self._looseness))
        return bool(loose)

    def _replace(self, value: int, made: Made | None) -> int:
        if made is None or made.highs == self.highs(value):
            raise Overflow
        self._better[value] = self.call(made, [value], [(1, (value,))])
        return self._better[value]
