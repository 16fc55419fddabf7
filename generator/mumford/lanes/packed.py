"""From packs to a kernel of width 4. All the sums between two rounds of products are one routine
for each factor, and take one multiple of p at their end."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from mumford.lanes import routines
from mumford.lanes.builder import ZERO, Builder, Limb, Overflow
from mumford.lanes.form import LANE, Do, LaneKernel, Step, Term, digits_of
from mumford.lanes.layouts import Constants, Layout, Limbs
from mumford.lanes.lowering import finish
from mumford.lanes.packing import WIDTH, Job, Packing, Place, Vector
from mumford.lanes.steps import Steps
from mumford.program import Program
from mumford.schedule.specialise import Known

_Form = Counter[tuple[int, int] | None]  # the weight of each (step, lane); under None, a number
_SAME = tuple(range(WIDTH))


def lower_packed(
    name: str, program: Program, known: Known, packing: Packing, layout: Layout
) -> LaneKernel:
    """Inputs and results are tight."""
    lowering = _Lowering(packing, Steps(layout, WIDTH))
    out, values = lowering.out, lowering.values
    for index, pack in enumerate(packing.packs):
        if pack.job is Job.INPUT:
            values[index] = out.put(Step(layout.positions, layout.tight, pack.place, pack.names))
        elif pack.job is not Job.SUM:
            values[index] = out.dot([[lowering.vector(x) for x in pack.operands]])
    outputs = [out.tighten(lowering.vector(x)) for x in packing.outputs]
    return finish(out, name, program, known, outputs)


class _Lowering:
    def __init__(self, packing: Packing, out: Steps) -> None:
        self.packs, self.out = packing.packs, out
        self.values: dict[int, int] = {}  # the step of each pack that is not a sum
        self.vector = cache(self._vector)

    def _vector(self, vector: Vector) -> int:
        """The step that holds a vector."""
        used = {i: x for i, x in enumerate(vector) if x}
        first = next(iter(used.values())).pack
        if all(x.pack is None for x in used.values()):
            return self.numbers(vector)
        if first in self.values and all(x == Place(1, first, i) for i, x in used.items()):
            return self.values[first]
        writer = _Sums(self)
        forms = writer.write(vector, Builder(self.out.layout.multiplier), None)[1]
        operands = list(writer.operands)
        offsets, highs = zip(*(self._bias(form) for form in forms), strict=True)

        def body(out: Builder, loaded: list[Limbs], _: Constants) -> Limbs:
            limbs = []
            for i, high in enumerate(map(max, zip(*highs, strict=True))):
                x = _Sums(self).write(
                    vector, out, dict(zip(operands, (y[i] for y in loaded), strict=True))
                )[0]
                bias = out.constant(*(lane[i] & LANE for lane in offsets))
                limbs.append(out.emit(Do.ADD, (x, bias), high) if bias.high else Limb(x.at, high))
            return limbs

        made = routines.write(self.out.layout, "mix", [*map(self.out.highs, operands)], body)
        if made is None:
            raise Overflow
        meaning = tuple(
            tuple(Term(Fraction(w), (x,)) for x, w in form.items() if x and w) for form in forms
        )
        positions = self.out.layout.positions
        return self.out.put(
            Step(
                positions,
                made.highs,
                routine=made.routine,
                operands=tuple(operands),
                meaning=meaning,
            )
        )

    def numbers(self, vector: Vector) -> int:
        return self.out.elements([x.weight if x and x.pack is None else 0 for x in vector])

    def _bias(self, form: _Form) -> tuple[list[int], list[int]]:
        """What keeps each limb of a lane from being negative, and the bounds then."""
        layout = self.out.layout
        less, more = [0] * layout.limbs, [0] * layout.limbs
        for source, weight in form.items():
            for i, high in enumerate(self.out.highs(source[0]) if source else ()):
                (more if weight > 0 else less)[i] += abs(weight) * high
        number = sum(x << at for x, at in zip(less, layout.positions, strict=True))
        rest = digits_of(-number % layout.p, layout.positions)
        bias = [x + y for x, y in zip(less, rest, strict=True)]
        return [x - form[None] for x in bias], [x + y for x, y in zip(bias, more, strict=True)]


class _Sums:
    """Writes one limb of a vector modulo 2^64, and finds what each of its lanes then stands for."""

    def __init__(self, lowering: _Lowering) -> None:
        self.lowering = lowering
        self.operands: dict[int, None] = {}

    def write(
        self, vector: Vector, out: Builder, limbs: dict[int, Limb] | None
    ) -> tuple[Limb, Sequence[_Form]]:
        total, forms = ZERO, list[_Form]()
        for pack in dict.fromkeys(x.pack for x in vector if x):
            source, given = self._source(pack, vector, out, limbs)
            lanes = [
                (i if pack is None else x.lane) if x and x.pack == pack else None
                for i, x in enumerate(vector)
            ]
            if forms:
                picks = tuple(i if x is None else WIDTH + x for i, x in enumerate(lanes))
                forms = [[*forms, *given][i] for i in picks]
                total = out.emit(Do.SHUFFLE, (total, source), 1, lanes=picks)
                continue
            # Lanes that do not matter move as their neighbours do, which keeps a shuffle simple.
            turn = next(i ^ x for i, x in enumerate(lanes) if x is not None)
            picks = tuple(i ^ turn if x is None else x for i, x in enumerate(lanes))
            total, forms = source, [given[i] for i in picks]
            if picks != _SAME:
                total = out.emit(Do.SHUFFLE, (source, source), 1, lanes=picks)
        flips = tuple(int(bool(x and x.pack is not None and x.weight < 0)) for x in vector)
        if any(flips):
            total = out.emit(Do.FLIP, (total,), 1, lanes=flips)
            forms = [_flipped(x) if flip else x for x, flip in zip(forms, flips, strict=True)]
        return total, forms

    def _source(
        self, pack: int | None, vector: Vector, out: Builder, limbs: dict[int, Limb] | None
    ) -> tuple[Limb, Sequence[_Form]]:
        lowering = self.lowering
        if pack is not None and pack not in lowering.values:
            (x, left), (y, right) = (
                self.write(x, out, limbs) for x in lowering.packs[pack].operands
            )
            sums = [_Form(form) for form in left]
            for form, other in zip(sums, right, strict=True):
                form.update(other)
            return out.emit(Do.ADD, (x, y), 1), sums
        step = lowering.numbers(vector) if pack is None else lowering.values[pack]
        self.operands[step] = None
        return limbs[step] if limbs else ZERO, [_Form({(step, i): 1}) for i in range(WIDTH)]


def _flipped(form: _Form) -> _Form:
    flipped = _Form({source: -weight for source, weight in form.items()})
    flipped[None] -= 1
    return flipped
