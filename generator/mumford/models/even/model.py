"""The model y^2 + h y = f with two points at infinity. An element is a triple (u, v, n)."""

import operator
import re
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from mumford.models.base import Model
from mumford.models.even.groups import BalancedJacobian, EvenDegreeJacobian, QuarticPoints, moved
from mumford.models.even.moves import best_move, even_group
from mumford.models.even.reference import AnyModel, EvenDegreeGroup, PaddedGroup
from mumford.models.groups import GroupModel
from mumford_core.curve import Coefficients, Curve, GroupElement
from mumford_core.errors import BadInput, Place
from mumford_core.fields.finite import coefficients, integer
from mumford_core.options import Family
from mumford_core.text import Text
from mumford_verify import cantor
from mumford_verify.cantor import polynomial_ring
from mumford_verify.group import ReferenceGroup

_SAGE_TRIPLE = re.compile(r"\s*+\((?P<u>[^,:]++),(?P<v>[^,:]+?)\s:(?P<n>[^,:()]++)\)\s*+")


class EvenDegree(Model):
    """The model y^2 + h y = f of even degree.

    It also serves each curve in a library made with `--even`, whatever the curve's degree.
    """

    title = "even-degree models"
    reference = EvenDegreeGroup
    has_pairs = False

    def serves(self, subject: Curve | Family) -> bool:
        if isinstance(subject, Family):
            return subject.even
        return subject.is_even or isinstance(subject, AnyModel)

    def group_model(self, subject: Curve | Family) -> GroupModel:
        if subject.genus == 1:
            return QuarticPoints()
        to_odd = isinstance(subject, Curve) and not best_move(subject).middle.is_even
        return EvenDegreeJacobian() if to_odd else BalancedJacobian()

    def law(self, curve: Curve, size: int) -> ReferenceGroup:
        return EvenDegreeGroup(curve, size) if curve.is_even else PaddedGroup(curve, size)

    def read_bytes(self, curve: Curve, octets: bytes, place: Place) -> GroupElement:
        raise BadInput("SEC1 has no encoding for an even-degree model; give x and y", place)

    def named_parts(self, text: str) -> dict[str, str] | None:
        triple = _SAGE_TRIPLE.fullmatch(text)
        return triple.groupdict() if triple else None

    def read_polynomials(
        self, curve: Curve, parts: Sequence[Coefficients], named: bool, source: Text
    ) -> GroupElement:
        """Return the element for u, v and n. The n may be left out where only one fits."""
        u, v, *n = parts
        if n and not named:
            cause = "the third part is n in Sage and a degree in Magma"
            raise source.error(f"{cause}; write {{ u = ..., v = ..., n = ... }}")
        balances = even_group(curve).balances(u)
        fits = not n[0][1:] and sum(n[0]) in balances if n else len(balances) == 1
        if balances and not fits:
            allowed = f"a number from {balances[0]} to {balances[-1]}"
            raise source.error(f"this element needs its n, {allowed}")
        return u, v, sum(n[0]) if n else min(balances, default=0)

    def element(self, curve: Curve, u: Coefficients, v: Coefficients, n: Any) -> GroupElement:
        balances, genus = even_group(curve).balances(u), curve.genus
        if not balances:
            raise ValueError(f"on this inert model, deg u has the parity of the genus {genus}")
        n = (genus + 2 - len(u)) // 2 if n is None else operator.index(n)  # as in Sage
        if n not in balances:
            allowed = f"from {balances[0]} to {balances[-1]}"
            raise ValueError(f"with this u, n must be {allowed}, not {n}")
        return u, v, n

    def from_sage_point(self, x: Any, y: Any, z: Any) -> tuple[Any, ...]:
        if z != 1:
            point = "a point at infinity of an even-degree model"
            raise ValueError(f"give {point} as a triple (u, v, n)")
        return x, y

    def across_sage(
        self, curve: Curve, root: Callable[[], int | None], a: GroupElement, inward: bool
    ) -> GroupElement:
        """Before 10.9, Sage has only pairs of even degree, with inf+ as often as inf-."""
        law, (u, v, *n) = even_group(curve), a
        if law.is_shifted:
            cause = "Sage has no arithmetic on an inert model of odd genus"
            raise ValueError(f"{cause}; use xy() or uv()")
        if law.plus is None or root() is None:
            if len(u) % 2 == 0 or any(x != (curve.genus + 2 - len(u)) // 2 for x in n):
                raise ValueError("this element needs the balanced divisors of Sage 10.9 or later")
            return u, v
        if root() == integer(law.plus[curve.genus + 1]):
            return a

        # Sage's inf+ is inf- here. Conjugation exchanges the two, and negates the element.
        def conjugate(b: GroupElement) -> GroupElement:
            return *cantor.neg(curve, b[:2]), b[2]

        return law.neg(conjugate(a)) if inward else conjugate(law.neg(a))

    def curve_terms(self, genus: int) -> tuple[int, ...]:
        return 1, 2 * genus + 3, genus + 2

    def at_run_time(self, curve: Curve) -> Curve:
        return AnyModel(curve.name, curve.p, curve.f, curve.h)

    def simplest(self, curve: Curve) -> Curve:
        return moved(curve) if curve.is_even else curve

    def sample(self, p: int, genus: int, random: Random) -> Curve:
        return random_model(p, genus, random, random.randrange(1, p))

    def samples(self, primes: Sequence[int], genus: int, random: Random) -> list[Curve]:
        """Return a curve over each prime: in turn split, inert and of odd degree."""
        inert = (next(x for x in range(p) if pow(x, p // 2, p) == p - 1) for p in primes)
        leads = ((4, x, 0)[(i + i // 3) % 3] for i, x in enumerate(inert))
        return [random_model(p, genus, random, x) for p, x in zip(primes, leads, strict=True)]


def random_model(p: int, genus: int, random: Random, lead: int) -> Curve:
    """A smooth curve with a random h, in which f + h^2/4 has the term lead*x^(2g+2)."""
    ring = polynomial_ring(p)
    while True:
        completed = ring([*(random.randrange(p) for _ in range(2 * genus + 2)), lead])
        h = ring([random.randrange(p) for _ in range(genus + 2)])
        if completed.degree() > 2 * genus and completed.is_squarefree():
            name = f"random genus {genus}, {p.bit_length()} bits"
            return AnyModel(name, p, coefficients(completed - h * h / 4), coefficients(h))
