"""What the rest of Mumford may ask of a model of curves: that is, of one shape of equation."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any, ClassVar

from mumford.models.groups import GroupModel
from mumford.models.maps import PlaneMap, RationalMap
from mumford_core.curve import Coefficients, Curve, Form, GroupElement, curve_over
from mumford_core.errors import BadInput, Place
from mumford_core.fields.finite import integer
from mumford_core.fields.spec import FixedField
from mumford_core.options import Family
from mumford_core.text import Text
from mumford_verify.cantor import polynomial_ring
from mumford_verify.group import NotCanonical, NotOnCurve, ReferenceGroup

Powers = Sequence[Any]  # the polynomials in x that multiply 1, y and y^2 in an equation
Parser = Callable[[Text], Powers]


class Model(ABC):
    """One shape of equation. The defaults suit a model whose elements are Mumford pairs."""

    title: ClassVar[str]  # in messages, as in "this is not for Edwards curves"
    reference: ClassVar[type[ReferenceGroup]]  # what the generated functions must agree with
    has_pairs: ClassVar[bool] = True  # whether an element is a pair on a curve of odd degree
    is_plain: ClassVar[bool] = False  # whether that curve is the user's own equation too

    @abstractmethod
    def serves(self, subject: Curve | Family) -> bool: ...

    @abstractmethod
    def group_model(self, subject: Curve | Family) -> GroupModel:
        """Return how a library computes in the group."""

    def law(self, curve: Curve, size: int) -> ReferenceGroup:
        """Return the reference for the group. `size` is the length of an encoded field element."""
        return self.reference(curve, size)

    # Generators in curve files

    @abstractmethod
    def read_bytes(self, curve: Curve, octets: bytes, place: Place) -> GroupElement:
        """Return the element that other programs encode as these bytes."""

    def named_parts(self, text: str) -> dict[str, str] | None:
        """Return the parts of an element by name, if the text is in this model's own notation."""
        return None

    def read_polynomials(
        self, curve: Curve, parts: Sequence[Coefficients], named: bool, source: Text
    ) -> GroupElement | None:
        """Return the element for u, v and perhaps a number, or None if it has no such notation."""
        return None

    # Elements in the Python interface

    def element(self, curve: Curve, u: Coefficients, v: Coefficients, n: Any) -> GroupElement:
        """Return the element for a pair and an n that may be None, or raise ValueError."""
        return u, v

    def from_sage_point(self, x: Any, y: Any, z: Any) -> tuple[Any, ...]:
        """Return what calling the group takes for one of Sage's projective points."""
        return ((-x / z, 1), (y / z,)) if z else ((1,), ())

    def across_sage(
        self, curve: Curve, root: Callable[[], int | None], a: GroupElement, inward: bool
    ) -> GroupElement:
        """Rewrite one of Sage's divisors as an element, or the reverse; or raise ValueError.

        `root` gives Sage's value of y/x^(g+1) at inf+, if it has one.
        """
        return a

    # Algorithms that can use the user's own equation

    def own_constants(self, curve: Curve) -> dict[str, dict[str, Any]]:
        """Return the equation's constants for each `.model` file of formulas that it fits."""
        return {}

    def plane_maps(self, curve: Curve) -> tuple[tuple[PlaneMap, ...], tuple[PlaneMap, ...]]:
        """Return the maps from an elliptic curve's equation to that of its pairs, and back."""
        return (), ()

    def complete_scaling(self, curve: Curve, a: Any) -> tuple[Any, Any] | None:
        """Return (s, t), if (s*x, t*y) lies on a complete model a*x^2 + y^2 = 1 + d*x^2*y^2."""
        return None

    def hash_source(self, curve: Curve) -> tuple[Any, RationalMap] | None:
        """Return the g of the curve y^2 = g through which RFC 9380 maps, and the map from it."""
        return None

    # Libraries with a run-time modulus

    def curve_terms(self, genus: int) -> tuple[int, ...]:
        """Return how many numbers `curve_init` takes for p, for f and, if it takes one, for h."""
        return 1, 2 * genus + 2

    def at_run_time(self, curve: Curve) -> Curve:
        """Return a curve as this model's run-time library holds it."""
        return curve

    def simplest(self, curve: Curve) -> Curve:
        """Return an isomorphic curve of odd degree, if one is known, and else any."""
        return curve

    def sample(self, p: int, genus: int, random: Random) -> Curve:
        return random_curve(p, genus, random)

    def samples(self, primes: Sequence[int], genus: int, random: Random) -> list[Curve]:
        """Return a curve over each prime. Together they meet each case of `curve_init`."""
        return [self.sample(p, genus, random) for p in primes]


class OtherEquation(Model):
    """An equation that is not y^2 + h y = f. A library computes on an isomorphic one that is."""

    name: ClassVar[str]  # a curve's `Form` holds it

    def serves(self, subject: Curve | Family) -> bool:
        return isinstance(subject, Curve) and bool(subject.form and subject.form.model == self.name)

    @abstractmethod
    def fits(self, powers: Powers) -> bool:
        """Whether an equation has this model's degrees. `read` may still refuse it."""

    @abstractmethod
    def weierstrass(self, source: Text, powers: Powers) -> Sequence[Any]:
        """Return the f of an isomorphic curve y^2 = f, over a finite field or the rationals."""

    @abstractmethod
    def constants(self, source: Text, base: FixedField, parse: Parser) -> tuple[int, ...]:
        """Return what a `Curve` keeps of the equation, or raise BadInput."""

    @abstractmethod
    def equation(self, base: FixedField, constants: tuple[int, ...]) -> str:
        """Write the equation in a text that reads back the same."""

    def read(self, name: str, source: Text, base: FixedField, parse: Parser) -> Curve:
        constants = self.constants(source, base, parse)
        f = tuple(map(integer, self.weierstrass(source, parse(source))))
        form = Form(self.name, constants, self.equation(base, constants))
        return replace(curve_over(base, name, f), form=form)

    def read_bytes(self, curve: Curve, octets: bytes, place: Place) -> GroupElement:
        law = self.law(curve, curve.base.bytes)
        try:
            return (law.decompress if len(octets) == law.compressed_bytes else law.decode)(octets)
        except (NotCanonical, NotOnCurve):
            cause = f"these bytes are no point of the curve; give {self.encodings(law)}"
            raise BadInput(cause, place) from None

    def encodings(self, law: ReferenceGroup) -> str:
        return f"{law.point_bytes} bytes, or {law.compressed_bytes} of a compressed point"


def random_curve(p: int, genus: int, random: Random) -> Curve:
    """A smooth curve y^2 = f of odd degree, with random coefficients. f need not be monic."""
    while True:
        f = (*(random.randrange(p) for _ in range(2 * genus + 1)), random.randrange(1, p))
        if polynomial_ring(p)(list(f)).is_squarefree():
            return Curve(f"random genus {genus}, {p.bit_length()} bits", p, f)
