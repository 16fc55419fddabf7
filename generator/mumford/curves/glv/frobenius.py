"""The Frobenius map tau of a Koblitz curve, and regular expansions of scalars in its powers.

Such a curve is y^2 + xy = x^3 + ax^2 + 1 over GF(2^m), with a in GF(2). On it tau^2 = mu*tau - 2
and tau^m = 1. A pair (x, y) stands for x + y*tau, and is called odd if x is, so that tau does not
divide it. The expansions are those of Oliveira, Aranha, Lopez and Rodriguez-Henriquez (2014).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice, product
from math import isqrt

from flint import fmpz

from mumford.curves.glv.lattice import splitter
from mumford.curves.glv.plan import SplitPlan, plan_for
from mumford.curves.glv.subgroup import Subgroup, Unusable
from mumford.models.inner import inner_model
from mumford_core.curve import Curve

Pair = tuple[int, int]

_UNIT = 1 << 16  # absolute values are bounded in multiples of 1/_UNIT
_LEAST_ORDER = 1 << 8


@dataclass(frozen=True)
class TauRing:
    """The integers with tau."""

    mu: int

    def times(self, a: Pair, b: Pair) -> Pair:
        top = a[1] * b[1]
        return a[0] * b[0] - 2 * top, a[0] * b[1] + a[1] * b[0] + self.mu * top

    def power(self, exponent: int) -> Pair:
        result = (1, 0)
        for _ in range(exponent):
            result = self.times(result, (0, 1))
        return result

    def norm(self, a: Pair) -> int:
        return a[0] ** 2 + self.mu * a[0] * a[1] + 2 * a[1] ** 2

    def size(self, a: Pair) -> int:
        """An upper bound on the absolute value, times _UNIT."""
        return isqrt(self.norm(a) * _UNIT**2) + 1

    def period(self, degree: int) -> Pair:
        """tau^degree - 1, which kills every point. Its norm is their number."""
        x, y = self.power(degree)
        return x - 1, y

    def odd_up_to(self, norm: int) -> Iterator[Pair]:
        reach = range(-isqrt(2 * norm), isqrt(2 * norm) + 1)
        return (a for a in product(reach, reach) if a[0] % 2 and self.norm(a) <= norm)


def koblitz_ring(curve: Curve) -> TauRing | None:
    """The ring of a curve whose inner model is a Koblitz curve."""
    if not curve.base.binary or curve.genus != 1:
        return None
    model = inner_model(curve)
    if tuple(model.h) != (0, 1) or tuple(model.f) not in ((1, 0, 0, 1), (1, 0, 1, 1)):
        return None
    return TauRing(1 if model.f[2] else -1)


def frobenius_plan(curve: Curve, ring: TauRing) -> SplitPlan:
    """Split k into x + y*tau, modulo the period. Raises `Unusable` without a large prime order."""
    period, order = ring.period(curve.bits), curve.order
    size = ring.norm(period)
    if not order or order < _LEAST_ORDER or size != order * ring.norm(ring.period(1)):
        raise Unusable("it needs a stated order of at least 256, with a cofactor of 2 or 4")
    if not fmpz(order).is_probable_prime():
        raise Unusable("the order is not prime")
    eigenvalue = -period[0] * pow(period[1], -1, order) % order
    plan = plan_for(Subgroup(order, eigenvalue, size // order), 2, (2, -ring.mu, 1))
    whole = splitter(size, (period, ring.times(period, (0, 1))), plan.subgroup.scalar_bits)
    return replace(plan, group=whole)


@dataclass(frozen=True)
class TauExpansion:
    """An odd x + y*tau as a sum of d_i * tau^(window*i), in which each d_i is odd.

    The digit is the one that leaves an odd multiple of tau^window when it is taken away. The rest
    after the last such step is itself a digit.
    """

    ring: TauRing
    degree: int
    order: int
    window: int

    @cached_property
    def root(self) -> int:
        """The image of tau modulo 2^(window + 1), where tau^(window + 1) is 0."""
        modulus = 2 << self.window
        return next(
            t for t in range(0, modulus, 2) if (t * t - self.ring.mu * t + 2) % modulus == 0
        )

    @property
    def conjugate(self) -> tuple[Pair, Pair]:
        """The rows of the matrix that multiplies by 2^window / tau^window."""
        x, y = self.ring.power(self.window)
        return (x + self.ring.mu * y, 2 * y), (-y, x)

    def quotient(self, a: Pair) -> Pair:
        """Divide by tau^window, and round both parts down."""
        x, y = ((u * a[0] + v * a[1]) >> self.window for u, v in self.conjugate)
        return x, y

    def residue(self, a: Pair) -> int:
        return (a[0] + a[1] * self.root) % (2 << self.window)

    @cached_property
    def digits(self) -> tuple[Pair, ...]:
        """The least element with each of the residues 1, 3, ... below 2^window."""
        small = sorted(self.ring.odd_up_to(2 << self.window), key=lambda a: (self.ring.norm(a), a))
        residues = range(1, 1 << self.window, 2)
        return tuple(next(a for a in small if self.residue(a) == u) for u in residues)

    @property
    def signed_digits(self) -> tuple[Pair, ...]:
        """The digits and their negatives, by rising residue."""
        return (*((-x, -y) for x, y in reversed(self.digits)), *self.digits)

    def _rests(self) -> Iterator[int]:
        """Bound the absolute value of the rest, times _UNIT, before each step.

        Rounding leaves at most the period's size times |1 +- tau|/2 <= 1, and a little for the
        error of its quotients. Adding the period then makes the result odd.
        """
        rest = 2 * self.ring.size(self.ring.period(self.degree)) * 1001 // 1000
        while True:
            yield rest
            rest = isqrt((rest + self._largest) ** 2 >> self.window) + 2

    @cached_property
    def _largest(self) -> int:
        return max(map(self.ring.size, self.digits))

    @cached_property
    def length(self) -> int:
        """The number of digits: enough that every element within the last bound is a digit."""
        signed = set(self.signed_digits)
        for steps, rest in zip(range(self.degree + 8), self._rests(), strict=False):
            if rest <= self._largest and signed >= {*self.ring.odd_up_to(rest**2 // _UNIT**2)}:
                return steps + 1
        raise AssertionError("the digits of this window do not end every expansion")

    @cached_property
    def unsafe(self) -> int:
        """The number of last additions that may be exceptional, if the order divides the point's.

        An addition is exceptional only if the new rest, or that less twice the digit, kills the
        point. Both are odd and so not 0, and the order would divide their norm.
        """
        sizes = (rest + 2 * self._largest for rest in self._rests())
        safe = (size**2 < self.order * _UNIT**2 for size in sizes)
        return next((i for i, x in zip(range(self.length), safe, strict=False) if x), self.length)

    @cached_property
    def half(self) -> int:
        """The most n for which the top 2n digits can be summed in two halves without exception.

        Each sum within a half is odd. So are the sum and the difference of the halves, once the
        high one is in its place. As in `unsafe`, small norms then rule the exceptions out.
        """
        rests = list(islice(self._rests(), self.length))
        for n in range((self.length - self.unsafe) // 2, 0, -1):
            low = 2 * self._largest << -(-self.window * (n - 1) // 2)  # a geometric series
            if (rests[self.length - 2 * n] + 3 * low) ** 2 < self.order * _UNIT**2:
                return n
        return 0

    @cached_property
    def chain(self) -> tuple[tuple[int, int, int, int, int], ...]:
        """How to reach each digit with one addition of 1 or -1, in an order that is possible.

        A link (i, j, n, s, t) says that digit i is t*(tau^n * e + s), where t*e is digit j with the
        t of its own link. The signs s and t are written 0 for plus and 1 for minus.
        """
        held, links = {0: (1, 0)}, []
        for most in count(1):
            for n, j, s, t in product(range(1, most + 1), list(held), (0, 1), (0, 1)):
                x, y = self.ring.times(self.ring.power(n), held[j])
                x += (-1) ** s
                digit = (x, y) if t == 0 else (-x, -y)
                if digit in self.digits and (i := self.digits.index(digit)) not in held:
                    held[i] = x, y
                    links.append((i, j, n, s, t))
            if len(held) == len(self.digits):
                break
            assert most < 4 * self.window, "each digit is a sum of a few powers of tau"
        return tuple(links)
