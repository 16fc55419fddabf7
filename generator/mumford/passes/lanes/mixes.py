"""Mixes: routines that move, negate and add the lanes of packed values.

A mix computes modulo 2^64. It tracks what each lane stands for and the range of its limbs, and ends
by adding a multiple of p to any lane whose limbs could be negative.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from operator import add
from typing import NamedTuple

from mumford.limbs.lanes import ZERO, LaneBuilder, Limb, Overflow
from mumford.passes.lanes.steps import Steps
from mumford_core.ir.lanes import LANE, LaneDo, LaneStep, LaneTerm, digits_of, number_of


class Lane(NamedTuple):
    form: Counter[tuple[int, int]]  # the weight of each (step, lane)
    offset: int  # the lane's number minus that sum
    lows: Sequence[int]
    highs: Sequence[int]

    def plus(self, other: "Lane") -> "Lane":
        form = self.form.copy()
        form.update(other.form)
        lows, highs = [*map(add, self.lows, other.lows)], [*map(add, self.highs, other.highs)]
        return Lane(form, self.offset + other.offset, lows, highs)

    def times(self, weight: int) -> "Lane":
        form = Counter({x: weight * w for x, w in self.form.items()})
        lows, highs = ([weight * x for x in ends] for ends in (self.lows, self.highs))
        return Lane(form, weight * self.offset, *((highs, lows) if weight < 0 else (lows, highs)))


class Mixed(NamedTuple):
    limbs: Sequence[Limb]  # the bounds in these are unused: `lanes` has the true ones
    lanes: Sequence[Lane]


def _is_plain(weights: Sequence[int]) -> bool:
    """Whether a term is added or subtracted as it is, with no product."""
    return all(abs(x) == 1 for x in weights)


class Mix:
    def __init__(self, steps: Steps, masks: bool) -> None:
        """Prepare to add mixes to these steps.

        With `masks`, one instruction can subtract in some lanes alone.
        """
        self.steps, self.layout, self.masks = steps, steps.layout, masks
        self.out = LaneBuilder(steps.layout.multiplier)
        self.operands: list[int] = []

    def load(self, step: int) -> Mixed:
        self.operands += [step] * (step not in self.operands)
        highs, lanes = self.steps.highs(step), range(self.steps.width)
        limbs = self.out.load(self.operands.index(step), highs)
        return Mixed(
            limbs, [Lane(Counter({(step, i): 1}), 0, [0] * len(highs), highs) for i in lanes]
        )

    def shuffle(self, x: Mixed, y: Mixed, picks: Sequence[int]) -> Mixed:
        if list(picks) == list(range(len(picks))):
            return x
        return Mixed(
            self._each(LaneDo.SHUFFLE, (x, y), picks), [[*x.lanes, *y.lanes][i] for i in picks]
        )

    def choose(self, x: Mixed, clear: Sequence[int], secret: Sequence[int]) -> Mixed:
        """Shuffle by the secret bit. The lanes' meanings are recorded for a bit of 0."""
        return Mixed(
            self._each(LaneDo.CHOOSE, (x,), (*clear, *secret)), [x.lanes[i] for i in clear]
        )

    def add(self, x: Mixed, y: Mixed) -> Mixed:
        return Mixed(self._each(LaneDo.ADD, (x, y)), [*map(Lane.plus, x.lanes, y.lanes)])

    def negate(self, x: Mixed, flips: Sequence[int]) -> Mixed:
        if not any(flips):
            return x
        less = [lane.times(-1) if flip else lane for lane, flip in zip(x.lanes, flips, strict=True)]
        if self.masks:
            zero, pairs = [0] * self.layout.limbs, zip(less, flips, strict=True)
            bias = self._constant([self._bias(lane) if flip else zero for lane, flip in pairs])
            limbs = self._each(LaneDo.MINUS, (x, bias), flips)
        else:
            bias = self._constant([[-flip] * self.layout.limbs for flip in flips])
            limbs = self._each(LaneDo.FLIP, (x,), flips)
        return Mixed(limbs, [*map(Lane.plus, less, bias.lanes)])

    def weigh(self, terms: Sequence[tuple[Mixed, Sequence[int]]], halves: bool = False) -> Mixed:
        """The sum of values times a weight in each lane. No term may have weights of both signs.

        With `halves`, a limb times its weight may pass 52 bits. The rest joins the next limb.
        """
        times = self._in_halves if halves else Lane.times
        scaled = ([*map(times, x.lanes, weights)] for x, weights in terms)
        lanes = [reduce(Lane.plus, parts) for parts in zip(*scaled, strict=True)]
        bias = self._constant([*map(self._bias, lanes)])
        limbs, uppers = [], [ZERO, ZERO]
        for i, start in enumerate(bias.limbs):
            sums = [self.out.shift_left(x, self._gap(i)) if i else ZERO for x in uppers]
            sums[0], uppers = self.out.add(start, sums[0]), [ZERO, ZERO]
            for x, weights in sorted(terms, key=lambda term: not _is_plain(term[1])):
                limb = Limb(x.limbs[i].at, max(lane.highs[i] for lane in x.lanes))
                factor, side = self.out.constant(*map(abs, weights)), min(weights) < 0
                if _is_plain(weights):
                    sums[side] = self.out.add(sums[side], limb)
                    continue
                if self.layout.multiplier == 52 and limb.high * factor.high >> 52:
                    if not halves or i + 1 == len(bias.limbs):
                        raise Overflow
                    uppers[side] = self.out.mac(uppers[side], limb, factor, upper=True)
                sums[side] = self.out.mac(sums[side], limb, factor)
            limbs.append(self.out.emit(LaneDo.SUB, sums, 1) if sums[1].high else sums[0])
        return Mixed(limbs, [*map(Lane.plus, lanes, bias.lanes)])

    def finish(self, x: Mixed, name: str = "mix") -> int:
        """Make the limbs non-negative, and return the step that holds the mix."""
        biases = [*map(self._bias, x.lanes)]
        x = self.add(x, self._constant(biases)) if any(map(any, biases)) else x
        highs = tuple(map(max, *(lane.highs for lane in x.lanes)))
        if max(highs) > LANE:
            raise Overflow
        meaning = tuple(
            tuple(LaneTerm(Fraction(w), (source,)) for source, w in lane.form.items() if w)
            for lane in x.lanes
        )
        routine, operands = self.out.finish(name, x.limbs)[0], tuple(self.operands)
        positions = self.layout.positions
        return self.steps.put(
            LaneStep(positions, highs, routine=routine, operands=operands, meaning=meaning)
        )

    def _gap(self, limb: int) -> int:
        """The bits from the start of a limb to the upper half of a product in the limb below."""
        return 52 + self.layout.position(limb - 1) - self.layout.position(limb)

    def _in_halves(self, lane: Lane, weight: int) -> Lane:
        whole = lane.times(abs(weight))
        uppers = (0, *(x >> 52 << self._gap(i) for i, x in enumerate(whole.highs[:-1], 1)))
        highs = [*map(add, uppers, (min(x, (1 << 52) - 1) for x in whole.highs))]
        return whole._replace(lows=[0] * len(highs), highs=highs).times(-1 if weight < 0 else 1)

    def _each(self, do: LaneDo, values: Sequence[Mixed], lanes: Sequence[int] = ()) -> list[Limb]:
        limbs = zip(*(x.limbs for x in values), strict=True)
        return [self.out.emit(do, operands, 1, lanes=tuple(lanes)) for operands in limbs]

    def _bias(self, lane: Lane) -> list[int]:
        """The limbs to add so that none is negative and the lane's offset is a multiple of p."""
        least = [max(0, -low) for low in lane.lows]
        rest = -(lane.offset + number_of(least, self.layout.positions)) % self.layout.p
        return [*map(add, least, digits_of(rest, self.layout.positions))]

    def _constant(self, lanes: Sequence[Sequence[int]]) -> Mixed:
        positions = self.layout.positions
        limbs = [self.out.constant(*(x & LANE for x in limb)) for limb in zip(*lanes, strict=True)]
        return Mixed(limbs, [Lane(Counter(), number_of(x, positions), x, x) for x in lanes])
