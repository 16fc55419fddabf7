"""Packs a formula that is written for lanes: each step fills vectors, and each statement is a lane.

A statement is a sum of terms, each a small multiple of a value or of a product of two factors. A
factor is a value from an earlier step, or a sum of multiples of such values. The first products of
a step's statements form one vector, the second products another, and so on. Their other terms do
likewise. So the author decides every shuffle, and no search is needed.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from mumford.passes.lanes.packs import (
    ZERO_LANE,
    Names,
    Pack,
    Packing,
    PackJob,
    Vector,
    WeightedLane,
    named_packs,
)
from mumford_core.ir.program import FieldOp, Program


class _Term(NamedTuple):
    weight: int
    factors: tuple[int, ...]  # one value that has a lane, or any two values


def pack_as_written(program: Program, names: Names) -> Packing:
    writer, steps = _Writer(program, names), program.steps
    statements = (i for i, x in enumerate(steps) if x.name and x.op is not FieldOp.INPUT)
    for _, section in groupby(statements, lambda i: steps[i].section):
        for values in writer.split([*section]):
            writer.add_vector(values)
    results = ([writer.where[x] for x in values] for values in writer.split(program.outputs))
    return Packing(writer.width, tuple(writer.packs), tuple(map(writer.filled, results)))


class _Writer:
    def __init__(self, program: Program, names: Names) -> None:
        self.steps = program.steps
        self.packs, seats = named_packs(names)
        self.width = len(self.packs[0].names)
        self.where = {i: seats[x.name] for i, x in enumerate(self.steps) if x.op is FieldOp.INPUT}

    def split(self, values: Sequence[int]) -> list[Sequence[int]]:
        return [values[i : i + self.width] for i in range(0, len(values), self.width)]

    def filled(self, lanes: Sequence[WeightedLane | None]) -> Vector:
        return (*lanes, *[None] * (self.width - len(lanes)))

    def add_vector(self, values: Sequence[int]) -> None:
        """Add the pack that computes these statements."""
        sums = [self._terms(x) for x in values]
        products, lone = ([[x for x in y if len(x.factors) == n] for y in sums] for n in (2, 1))
        if any(products):
            factors = (self.filled(x) for y in zip_longest(*products) for x in self._factors(y))
            self.packs.append(Pack(PackJob.PRODUCT, tuple(factors), addends=self._layers(lone)))
        else:
            self.packs.append(Pack(PackJob.WEIGHED, self._layers(lone)))
        self.where |= {x: WeightedLane(1, len(self.packs) - 1, i) for i, x in enumerate(values)}

    def _terms(self, value: int, weight: int = 1) -> list[_Term]:
        op, x, factor = self.steps[value].op, self.steps[value].operands, self.steps[value].factor
        if value in self.where:
            return [_Term(weight, (value,))]
        if op in (FieldOp.ADD, FieldOp.SUB):
            sign = 1 if op is FieldOp.ADD else -1
            return self._terms(x[0], weight) + self._terms(x[1], sign * weight)
        if op is FieldOp.SCALE and factor.denominator == 1:
            return self._terms(x[0], weight * factor.numerator)
        if op in (FieldOp.MUL, FieldOp.SQR) and not any(
            term.factors[1:] for each in x for term in self._terms(each)
        ):
            return [_Term(weight, (x[0], x[-1]))]
        raise ValueError(f"the step '{self.steps[value].section}' is not written for lanes")

    def _factors(self, layer: Sequence[_Term | None]) -> Iterator[Vector]:
        """Yield both factors of a vector of products. A lane without a product takes 0.

        The sign of a product goes to its first factor, and the rest of its weight to the second.
        """
        left = self._factor([x and (x.factors[0], 1 if x.weight > 0 else -1) for x in layer])
        yield tuple(x or ZERO_LANE for x in left)
        yield self._factor([x and (x.factors[1], abs(x.weight)) for x in layer])

    def _factor(self, multiples: Sequence[tuple[int, int] | None]) -> Vector:
        """Gather multiples of values. That takes a pack, unless shuffles and signs suffice."""
        sums = [self._terms(*x) if x else [] for x in multiples]
        if all(sum(abs(x.weight) for x in terms) <= 1 for terms in sums):
            return tuple(self._lane(terms[0]) if terms else None for terms in sums)
        self.packs.append(Pack(PackJob.WEIGHED, self._layers(sums)))
        lanes = [x and WeightedLane(1, len(self.packs) - 1, i) for i, x in enumerate(multiples)]
        own = {x[0]: y for x, y in zip(multiples, lanes, strict=True) if x and y and x[1] == 1}
        self.where = own | self.where
        return tuple(lanes)

    def _layers(self, sums: Sequence[Sequence[_Term]]) -> tuple[Vector, ...]:
        return tuple(self.filled([x and self._lane(x) for x in y]) for y in zip_longest(*sums))

    def _lane(self, term: _Term) -> WeightedLane:
        return self.where[term.factors[0]]._replace(weight=term.weight)
