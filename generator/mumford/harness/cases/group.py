"""Cases for the group functions, with answers from the reference group."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from math import isqrt
from random import Random

from mumford.curves import Curve, GroupElement
from mumford.harness.cases import Case, Property
from mumford.harness.native.library import curve_request, scalar_bytes
from mumford.harness.native.protocol import Alias, ApiOp, Reply, ReplyStatus, Request
from mumford.models import reference_group
from mumford_verify.group import NotCanonical, NotOnCurve, ReferenceGroup

LARGE_FIELD = 1 << 24  # over a larger field, random input meets no exceptional case
_NEAR = 32  # a scalar this close to the order ends in an exceptional sum, for 5-bit windows too
_STEPS = 1 << 10  # the most additions that a search for an order or a cofactor may take

Multiple = tuple[GroupElement, int]


@lru_cache(64)
def _divides(curve: Curve, a: GroupElement, k: int) -> bool:
    """Whether the order of a divides k."""
    law = reference_group(curve)
    return law.mul(a, k) == law.zero


@lru_cache(1024)
def multiple(curve: Curve, a: GroupElement, k: int) -> GroupElement:
    """k*a by the reference law. The scalars next to the order share one long multiplication."""
    if curve.order and abs(k - curve.order) <= _NEAR and _divides(curve, a, curve.order):
        k -= curve.order
    return reference_group(curve).mul(a, k)


@dataclass(frozen=True)
class GroupCases:
    """Cases for the group of a curve, with `size` bytes to a field element."""

    curve: Curve
    size: int

    @cached_property
    def law(self) -> ReferenceGroup:
        return reference_group(self.curve, self.size)

    def raw(self, *points: GroupElement) -> tuple[bytes, ...]:
        return tuple(map(self.law.encode, points))

    def answer(self, a: GroupElement, status: int = 0) -> Reply:
        return Reply(status, *self.raw(a))

    def setup(self) -> Case:
        return curve_request(self.curve, self.size), Reply(0)

    @cached_property
    def random_elements(self) -> list[GroupElement]:
        random = Random(1)
        return [self.law.random_element(random) for _ in range(3)]

    @cached_property
    def element_of_known_order(self) -> tuple[GroupElement, int | None]:
        """An element, and a number n that takes it to zero: the curve's order if it states one.

        n is None for a large group of unknown order. The element is zero if nothing else is found.
        """
        curve, a = self.curve, self.random_elements[0]
        if curve.generator and curve.order:
            return multiple(curve, curve.generator, 1 + 12345 % (curve.order - 1)), curve.order
        order, least = curve.order or 1, (isqrt(curve.size) - 1) ** (2 * curve.genus)
        if not curve.order and least > _STEPS:
            return a, None
        # The order of the group is at least `least`, so the cofactor is sought from there.
        step, first = multiple(curve, a, order), max(least // order, 1)
        total = self.law.mul(step, first)
        for factor in range(first, first + _STEPS):
            if total == self.law.zero:
                return (self.law.mul(a, factor), order) if curve.order else (a, factor)
            total = self.law.add(total, step)
        return (self.law.zero, order) if curve.order else (a, None)

    def near(self, order: int | None) -> list[bytes]:
        """The scalars within 32 of an order, each as short as it can be."""
        scalars = range(max(order - _NEAR, 0), order + _NEAR + 1) if order else ()
        return [scalar_bytes(k) for k in scalars]

    def special_elements(self, random: Random) -> list[GroupElement]:
        return self.law.special_elements(random)

    def sums(self, elements: Sequence[GroupElement]) -> Iterator[Case]:
        """Every operation on every element and pair, with the aliasing taken in turns."""
        raw = dict(zip(elements, self.raw(*elements), strict=True))
        yield Request(ApiOp.ZERO), self.answer(self.law.zero)
        for a, alias in product(elements, (Alias.NONE, Alias.FIRST)):
            yield Request(ApiOp.DECODE, (raw[a],)), self.answer(a)
            yield Request("encode", (raw[a],), sizes=(len(raw[a]),)), self.answer(a)
            yield Request(ApiOp.NEG, (raw[a],), alias), self.answer(self.law.neg(a))
            yield Request(ApiOp.DBL, (raw[a],), alias), self.answer(self.law.add(a, a))
            yield Request(ApiOp.SUB, (raw[a], raw[a]), Alias.BOTH), self.answer(self.law.zero)
        opposite = {a: self.raw(self.law.neg(a))[0] for a in elements}
        for (i, a), (j, b) in product(enumerate(elements), repeat=2):
            total, alias = self.answer(self.law.add(a, b)), Alias((i + j) % 3)
            yield Request(ApiOp.ADD, (raw[a], raw[b]), alias), total
            yield Request(ApiOp.SUB, (raw[a], opposite[b]), alias), total
            yield Request(ApiOp.EQUAL, (raw[a], raw[b])), Reply(int(a == b))
            if a == b:
                yield Request(ApiOp.ADD, (raw[a], raw[a]), Alias.BOTH), total

    def multiples(
        self, a: GroupElement, scalars: Iterable[bytes], ops: Sequence[str] = (ApiOp.MUL_VARTIME,)
    ) -> Iterator[Case]:
        for i, k in enumerate(scalars):
            result = self.answer(multiple(self.curve, a, int.from_bytes(k, "big")))
            for op in ops:
                yield Request(op, (*self.raw(a), k), Alias(i % 2)), result

    def decoding(self, data: bytes, compressed: bool = False) -> Case:
        request = Request("decompress" if compressed else ApiOp.DECODE, (data,))
        try:
            return request, self.answer(
                (self.law.decompress if compressed else self.law.decode)(data)
            )
        except NotCanonical:
            return request, self.answer(self.law.zero, ReplyStatus.NOT_CANONICAL)
        except NotOnCurve:
            return request, self.answer(self.law.zero, ReplyStatus.NOT_ON_CURVE)

    def spoiled(self, a: GroupElement) -> Iterator[Case]:
        """The encoding of a with another leading byte, or with one place raised by 1 or by q."""
        (data,), size = self.raw(a), self.size
        leading = len(data) - 2 * self.curve.genus * size  # the bytes before the field elements
        for at, tag in product(range(leading), (*range(6), 255)):
            yield self.decoding(data[:at] + bytes([tag]) + data[at + 1 :])
        for at, step in product(range(leading, len(data), size), (1, self.curve.size)):
            value = min(int.from_bytes(data[at : at + size], "big") + step, (1 << 8 * size) - 1)
            yield self.decoding(data[:at] + value.to_bytes(size, "big") + data[at + size :])

    def lifting(self, x: int) -> Case:
        curve, request = self.curve, Request(ApiOp.LIFT_X, (self.curve.base.encode(x, self.size),))
        if x >= curve.size:
            return request, self.answer(self.law.zero, ReplyStatus.NOT_CANONICAL)
        points = self.law.lift_x(x)
        if not points:
            return request, self.answer(self.law.zero, ReplyStatus.NOT_ON_CURVE)
        return request, self.answer(points[0])

    def element_with(self, description: str, holds: Callable[[GroupElement], bool]) -> Property:
        def test(reply: Reply) -> bool:
            try:
                return reply.status == 0 and holds(self.law.decode(reply.data))
            except (NotCanonical, NotOnCurve):
                return False

        return Property(description, test)

    def double_multiples(
        self, a: GroupElement, b: GroupElement, k: bytes, m: bytes, alias: Alias
    ) -> Case:
        parts = (multiple(self.curve, x, int.from_bytes(s, "big")) for x, s in ((a, k), (b, m)))
        first, second = self.raw(a, b)
        request = Request(ApiOp.MUL2_VARTIME, (first, k, second, m), alias)
        return request, self.answer(self.law.add(*parts))

    def scalars(self, random: Random) -> list[bytes]:
        """Short, long, padded and all-ones scalars, and those next to the order."""
        length = (self.curve.size**self.curve.genus).bit_length() // 8 + 1
        near = [self.curve.order + i for i in (-1, 0, 1, 2)] if self.curve.order else []
        edges = [b"", bytes(3), bytes(100) + b"\5", b"\xff" * length, b"\1" + bytes(length)]
        # Ten bytes fill the packed window, and a forced build takes its second form for so few.
        randoms = [random.randbytes(x) for x in (10, length, length + 70)]
        return [*edges, *map(scalar_bytes, [1, 2, 3, 255, *near]), *randoms]

    def of_the_generator(
        self, scalars: Sequence[bytes], others: Sequence[GroupElement]
    ) -> Iterator[Case]:
        """Multiples of the generator, alone and with a short multiple of each other element."""
        assert self.curve.generator
        for i, k in enumerate(scalars):
            product = multiple(self.curve, self.curve.generator, int.from_bytes(k, "big"))
            for op in (ApiOp.MUL_GENERATOR, ApiOp.MUL_GENERATOR_VARTIME):
                yield Request(op, (k,)), self.answer(product)
            b, m = others[i % len(others)], i // len(others) % 4
            operands = (k, *self.raw(b), scalar_bytes(m))
            total = self.answer(self.law.add(product, multiple(self.curve, b, m)))
            yield Request(ApiOp.MUL2_GENERATOR_VARTIME, operands, Alias(i % 2)), total

    def around_the_order(self, names: Collection[str]) -> Iterator[Case]:
        """Each multiplication by the scalars near the order, and the functions of the subgroup."""
        curve, (a, order) = self.curve, self.element_of_known_order
        within = (ApiOp.MUL_SUBGROUP, ApiOp.MUL_SUBGROUP_VARTIME)
        near, ops = self.near(order), (ApiOp.MUL_VARTIME, ApiOp.MUL, ApiOp.MUL_REGULAR)
        yield from self.multiples(a, near, (*ops, *within))
        for k, m in zip(near, near[len(near) // 3 :] + near, strict=False):
            yield self.double_multiples(a, self.law.add(a, a), k, m, Alias.NONE)
        if any(op in names for op in within):
            yield from self.multiples(a, self.scalars(Random(0)), within)
        if curve.generator:
            yield Request("generator"), self.answer(curve.generator)
            size = (curve.order or curve.size**curve.genus).bit_length() + 7 >> 3
            full = [b"\xff" * size, bytes(size), *(Random(i).randbytes(size) for i in range(3))]
            others = [self.law.neg(curve.generator), self.law.zero, curve.generator, a]
            yield from self.of_the_generator([*self.scalars(Random(0)), *full, *near], others)
        if curve.order:
            halves = [x for x in self.special_elements(Random(0)) if x == self.law.neg(x)]
            for b in (*halves, *(self.law.add(a, x) for x in halves), *self.random_elements):
                yield Request("in_subgroup", self.raw(b)), Reply(_divides(curve, b, curve.order))

    def everything(self, random: Random, names: Collection[str] = ()) -> Iterator[Case]:
        """The functions that every group has, and those other multiplications that are named."""
        curve, elements = self.curve, self.special_elements(random)
        (a, b, _), scalars, q = self.random_elements, self.scalars(Random(0)), curve.size
        yield from self.sums(elements)
        ops = [ApiOp.MUL_VARTIME, *(op for op in (ApiOp.MUL, ApiOp.MUL_REGULAR) if op in names)]
        yield from self.multiples(a, scalars, ops)
        for element in elements:
            yield from self.multiples(element, [random.randbytes(3)], ops)
            yield from self.spoiled(element)
        for x in (0, 1, q - 1, q, *(random.randrange(q) for _ in range(8))):
            if x >> 8 * self.size == 0:
                yield self.lifting(x)
        weight = curve.genus if q >> 32 else 0  # one element in q has less than full weight
        seeded = self.element_with(
            "an element of full weight", lambda x: self.law.weight(x) >= weight
        )
        for seed in (0, 1, 2**64 - 1):
            yield Request(ApiOp.FROM_SEED, (seed.to_bytes(8, "big"),)), seeded
        if ApiOp.MUL2_VARTIME in names:
            k, m = scalars[-2:]
            yield self.double_multiples(a, b, k, m, Alias.NONE)
            yield self.double_multiples(a, b, b"", k, Alias.FIRST)
            yield self.double_multiples(a, self.law.neg(a), k, k, Alias.SECOND)
            yield self.double_multiples(a, a, k[:4], k[:4], Alias.BOTH)
            for element in elements:
                yield self.double_multiples(a, element, k[:2], m[:3], Alias.NONE)
