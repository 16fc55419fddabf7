"""The layout that holds a whole element in one lane, and cuts it in two only for a product."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from mumford.fields.layouts import Constants, FoldingLayout, Limbs, Pair
from mumford.limbs.lanes import ZERO, Columns, LaneBuilder, Limb
from mumford_core.ir.lanes import LANE

MOST_BITS = 61  # of the prime, so that a lane has room for the terms of one product


@dataclass(frozen=True)
class WholeLayout(FoldingLayout):
    """One limb for p = 2^k - c. A product has four terms, and a sum is one instruction."""

    slack = 8

    def dot(
        self, out: LaneBuilder, pairs: Sequence[Pair], addend: Limbs, known: Constants
    ) -> Limbs:
        total = _Thirds(out, self, addend[0] if addend else ZERO)
        for (a,), (b,) in pairs:
            total.add_product(a, b)
        return [total.reduced()]

    def reduce(self, out: LaneBuilder, x: Limbs, known: Constants) -> Limbs:
        return [_Thirds(out, self, x[0]).reduced()]


@dataclass(frozen=True)
class WideWholeLayout(WholeLayout):
    """One limb for products of 52 bits. A factor is cut at that bit, so a product has seven halves.

    The residue of 2^104 must fit the multiplier.
    """

    slack = 5  # room for the low halves of the products

    def dot(
        self, out: LaneBuilder, pairs: Sequence[Pair], addend: Limbs, known: Constants
    ) -> Limbs:
        cut, columns = self.multiplier, Columns(out, lambda i: self.multiplier * i)

        def parts(x: Limb) -> Iterable[tuple[int, Limb]]:
            return enumerate((out.low(x, cut), out.shift_right(x, cut)))

        for i, x in parts(addend[0]) if addend else ():
            columns.add(i, x)
        for (a,), (b,) in pairs:
            for (i, x), (j, y) in product(parts(a), parts(b)):
                if a != b or i <= j:
                    columns.product(i + j, x, y, a == b and i < j)
        columns.product(0, columns.take(2), out.constant(pow(4, cut, self.p)))
        kept, middle = self.position(1) - cut, columns.take(1)
        columns.add(0, out.times(out.shift_right(middle, kept), self.c))
        total = [out.add(columns.take(0), out.shift_left(out.low(middle, kept), cut))]
        return total if self.is_tight([total[0].high]) else self.reduce(out, total, known)


class _Thirds:
    """A sum in three accumulators, whose weights are 1, 2^half and 2^(2*half).

    A lane has few spare bits, so an accumulator is emptied whenever its next term would not fit.
    """

    def __init__(self, out: LaneBuilder, layout: WholeLayout, start: Limb) -> None:
        self.out, self.layout, self.sums = out, layout, [start, ZERO, ZERO]
        self.bits = layout.position(1)
        self.half = (self.bits + 1) // 2
        self.wrap = layout.c << 2 * self.half - self.bits  # 2^(2*half) modulo p

    def add_product(self, a: Limb, b: Limb) -> None:
        out = self.out
        (a0, a1), (b0, b1) = map(self._halves, (a, b))
        for x, y in [(a0, b1), (a1, b0)] if a != b else [out.spread(a0, a1, 1, False)]:
            self._add(1, x, y)
        self._add(0, a0, b0)
        short, long = sorted((a1, b1), key=lambda x: x.high)
        if (short.high * self.wrap) >> out.multiplier:
            self._add(2, short, long)
        else:
            self._add(0, out.times(short, self.wrap), long)

    def reduced(self) -> Limb:
        self._empty(2)
        self._empty(1)
        if not self.layout.is_tight([self.sums[0].high]):
            self._empty(0)
        return self.sums[0]

    def _halves(self, x: Limb) -> tuple[Limb, Limb]:
        return self.out.low(x, self.half), self.out.shift_right(x, self.half)

    def _add(self, place: int, x: Limb, factor: Limb | None = None) -> None:
        if self.sums[place].high + x.high * (factor.high if factor else 1) > LANE:
            self._empty(place)
        total = self.sums[place]
        self.sums[place] = self.out.mac(total, x, factor) if factor else self.out.add(total, x)

    def _empty(self, place: int) -> None:
        """Move an accumulator into the lower ones, or bring the lowest to about k bits."""
        out, c = self.out, self.layout.c
        x, self.sums[place] = self.sums[place], ZERO
        if place == 2:
            for lower, part in enumerate(self._halves(x)):
                self._add(lower, out.times(part, self.wrap))
            return
        kept = self.bits - place * self.half
        low = out.shift_left(out.low(x, kept), place * self.half)
        self._add(0, out.add(low, out.times(out.shift_right(x, kept), c)))
