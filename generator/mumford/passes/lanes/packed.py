"""Lower a packing to a vector kernel. Sums between rounds of products share a routine."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from mumford.fields.layouts import FullLayout, LateLayout, Layout
from mumford.limbs.lanes import Overflow
from mumford.passes.lanes.lowering import finish
from mumford.passes.lanes.mixes import Mix, Mixed
from mumford.passes.lanes.packs import ZERO_LANE, Packing, PackJob, Vector, WeightedLane
from mumford.passes.lanes.steps import Steps
from mumford.passes.lanes.swaps import in_place, is_symmetric, symmetric_sums
from mumford_core.ir.lanes import LaneKernel, LaneStep
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation


@dataclass(frozen=True)
class PackingManner:
    masks: bool = False  # whether the target can subtract in some lanes alone
    swaps: bool = False  # whether a secret bit exchanges the halves of the first input
    carried: frozenset[int] = frozenset()  # the products that carry even where they have room


def lower_packed(
    name: str,
    program: Program,
    known: Specialisation,
    packing: Packing,
    layout: Layout,
    manner: PackingManner,
) -> LaneKernel:
    """Lower a packing to a kernel on limbs.

    The kernel's inputs and results are within the bounds `held` of the layout.
    """
    lowering = _Lowering(packing, Steps(replace(layout, hurried=True), packing.width), manner)
    for index in (x for x in range(len(packing.packs)) if x not in lowering.inner):
        lowering.value(index)
    outputs = [lowering.out.tighten(lowering.vector(x), layout.held) for x in packing.outputs]
    kernel = finish(lowering.out, name, program, known, outputs)
    return replace(kernel, swaps=manner.swaps, in_place=lowering.in_place)


def _packs_of(vector: Vector) -> list[int | None]:
    return list(dict.fromkeys(x.pack for x in vector if x))


def _picks(vector: Vector) -> list[int]:
    """The source of each lane. Unused lanes move like the first used one, for a simple shuffle."""
    turn = next(i ^ x.lane for i, x in enumerate(vector) if x)
    return [x.lane if x else i ^ turn for i, x in enumerate(vector)]


def _inner_sums(packing: Packing, symmetric: set[int]) -> set[int]:
    """The sums that can join the routine of their only reader, with no secret swap between."""
    sums = {index for index, pack in enumerate(packing.packs) if pack.job is PackJob.SUM}
    factors = (x for pack in packing.packs if pack.job is not PackJob.SUM for x in pack.operands)
    readers = [(packing.packs[index].operands, index in symmetric) for index in sums]
    addends = (x for pack in packing.packs for x in pack.addends)
    readers += [((vector,), False) for vector in (*factors, *addends, *packing.outputs)]
    reads = Counter[int | None]()
    for vectors, reader_is_symmetric in readers:
        for pack in {x for vector in vectors for x in _packs_of(vector)}:
            reads[pack] += 2 if pack in symmetric and not reader_is_symmetric else 1
    return {index for index in sums if reads[index] == 1}


def _only_summed(packing: Packing) -> set[int]:
    """The packs without addends that nothing but sums reads."""
    others = (x for x in packing.packs if x.job is not PackJob.SUM)
    vectors = (*packing.outputs, *(y for x in others for y in (*x.operands, *x.addends)))
    read = {pack for vector in vectors for pack in _packs_of(vector)}
    return {index for index, pack in enumerate(packing.packs) if not pack.addends} - read


class _Lowering:
    def __init__(self, packing: Packing, out: Steps, manner: PackingManner) -> None:
        self.packs, self.out, self.manner = packing.packs, out, manner
        self.vector, self.value = cache(self._vector), cache(self._value)
        self.is_full = isinstance(out.layout, FullLayout)
        self.is_late = isinstance(out.layout, LateLayout)
        results = {pack for x in packing.outputs for pack in _packs_of(x)}
        self.carried = manner.carried | (set() if self.is_full or self.is_late else results)
        self.long = _only_summed(packing) if self.is_late else set()
        # These packs are computed without the secret swap; an asymmetric reader has to make it.
        self.symmetric = in_place(packing) if manner.swaps else set()
        self.in_place, self.half = bool(self.symmetric), packing.width // 2
        self.symmetric = self.symmetric or (symmetric_sums(packing) if manner.swaps else set())
        self.inner = _inner_sums(packing, self.symmetric)

    def _value(self, index: int) -> int:
        """Emit a pack, and return the step that holds it."""
        pack, out = self.packs[index], self.out
        if pack.job is PackJob.INPUT:
            step = out.put(LaneStep(out.layout.positions, out.layout.held, pack.place, pack.names))
            # A later input is the same in each run, so a compiler carries it once for a whole loop.
            return out.tighten(step) if self.is_late and index else step
        if pack.job is PackJob.SUM:
            mix = Mix(out, self.manner.masks)
            return mix.finish(self._sum(mix, index))
        if pack.job is PackJob.WEIGHED:
            return self._added(pack.operands) if self.is_full else self._weighed(pack.operands)
        for source, *others in map(_packs_of, pack.operands) if self.is_full else ():
            if source is not None and not others:  # one round of carries serves all its shuffles
                out.tighten(self.value(source))
        # With equal bounds the first factor is the one shifted, so the older value goes first.
        factors, addend = [*map(self.vector, pack.operands)], None
        if pack.addends and out.layout.radix > 1:  # in Montgomery's form a weight is a long factor
            addend = self._weighed([tuple(x or ZERO_LANE for x in y) for y in pack.addends])
        else:
            for vector in pack.addends:
                factors.append(out.elements([*map(_weight, vector)]))
                factors.append(self.vector(tuple(x and x._replace(weight=1) for x in vector)))
        if index in self.long:
            return out.long_product(factors)
        pairs = [sorted(factors[i : i + 2]) for i in range(0, len(factors), 2)]
        return out.dot(pairs, addend, loose=index not in self.carried)

    def _vector(self, vector: Vector) -> int:
        """Emit a factor or a result, and return the step that holds it."""
        if not self.in_place or is_symmetric(vector, self.symmetric):
            return self._plain(vector, self.in_place)
        turned, (pack, *_) = [i ^ self.half for i in range(len(vector))], _packs_of(vector)
        if pack is None or pack not in self.symmetric:
            return self._chosen(self._plain(vector, False), range(len(vector)), turned)
        picks = _picks(vector)
        return self._chosen(self.value(pack), picks, [picks[i] ^ self.half for i in turned])

    def _plain(self, vector: Vector, symmetric: bool) -> int:
        mix = Mix(self.out, self.manner.masks)
        if _packs_of(vector) == [None]:
            return self._numbers(vector)
        value = self._signed(mix, vector, symmetric)
        if len(mix.operands) == 1 and value == mix.load(mix.operands[0]):
            return mix.operands[0]
        return mix.finish(value)

    def _weighed(self, vectors: Sequence[Vector]) -> int:
        halves, used = False, [*map(any, zip(*vectors, strict=True))]
        while True:
            mix = Mix(self.out, self.manner.masks)
            terms = [self._term(mix, vector, used) for vector in vectors]
            try:
                return mix.finish(mix.weigh(terms, halves), "weigh")
            except Overflow:
                if not self.out.improve(mix.operands):
                    if halves:
                        raise
                    halves = True

    def _added(self, vectors: Sequence[Vector]) -> int:
        """Emit a weighted sum of limbs that are too long to be factors, by additions alone."""
        mix, terms = Mix(self.out, self.manner.masks), []
        for vector in vectors:
            for level in range(max(abs(_weight(x)) for x in vector)):
                unit = tuple(x if abs(_weight(x)) > level else ZERO_LANE for x in vector)
                terms.append(self._signed(mix, unit, False))
        while terms[1:]:
            terms = [*terms[2:], mix.add(*terms[:2])]
        return mix.finish(terms[0])

    def _term(self, mix: Mix, vector: Vector, used: Sequence[bool]) -> tuple[Mixed, list[int]]:
        """Gather one term of a weighed sum. If its signs differ, lanes are negated first.

        A term with weights of 1 and -1 needs no product, if its shuffle can also clear its gaps.
        The cheap exchanges of neighbours and of pairs cannot.
        """
        weights = [*map(_weight, vector)]
        cleared = tuple(x or (ZERO_LANE if y else None) for x, y in zip(vector, used, strict=True))
        moves = {i ^ x for i, x in enumerate(_picks(vector))}
        clears = len(_packs_of(vector)) == 1 and moves not in ({1}, {2})
        if max(map(abs, weights)) == 1 and (cleared == vector or clears):
            sign = 1 if 1 in weights else -1
            vector, weights = cleared, [x or sign for x in weights]
        if min(weights) < 0 < max(weights):
            return self._signed(mix, vector, False), [*map(abs, weights)]
        return self._moved(mix, vector, False), weights

    def _sum(self, mix: Mix, index: int) -> Mixed:
        x, y = (self._signed(mix, x, index in self.symmetric) for x in self.packs[index].operands)
        return mix.add(x, y)

    def _signed(self, mix: Mix, vector: Vector, symmetric: bool) -> Mixed:
        flips = [int(_weight(x) < 0) for x in vector]
        return mix.negate(self._moved(mix, vector, symmetric), flips)

    def _moved(self, mix: Mix, vector: Vector, symmetric: bool) -> Mixed:
        """Gather a vector's lanes, unweighted. With `symmetric`, the secret swap is put off."""
        total, width = None, len(vector)
        held: Sequence[int] = ()  # the lanes of `total` that are wanted, in their order
        for pack in sorted(_packs_of(vector), key=lambda x: -1 if x is None else x):
            own = tuple(x if x and x.pack == pack else None for x in vector)
            picks = list(range(width))
            if pack is None:
                source = mix.load(self._numbers(own))
            elif pack in self.symmetric and not symmetric:
                others = [i ^ self.half for i in _picks(own)]
                source = mix.load(self._chosen(self.value(pack), _picks(own), others))
            elif pack in self.inner:
                source, picks = self._sum(mix, pack), _picks(own)
            else:
                source, picks = mix.load(self.out.best(self.value(pack))), _picks(own)
            if total is None:
                total, held = source, picks
            else:
                lanes = [width + picks[i] if x else held[i] for i, x in enumerate(own)]
                total, held = mix.shuffle(total, source, lanes), range(width)
        assert total is not None
        return mix.shuffle(total, total, held)

    def _chosen(self, step: int, clear: Sequence[int], secret: Sequence[int]) -> int:
        mix = Mix(self.out, self.manner.masks)
        return self.out.best(
            mix.finish(mix.choose(mix.load(self.out.best(step)), clear, secret), "choose")
        )

    def _numbers(self, vector: Vector) -> int:
        return self.out.elements([x.weight if x else 0 for x in vector])


def _weight(place: WeightedLane | None) -> int:
    """A lane's weight. For a number it is 1, since the constant holds the number itself."""
    return 0 if place is None else 1 if place.pack is None else place.weight
