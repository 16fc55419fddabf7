"""The model to which an even-degree curve of genus 2 or more is moved, for the fastest arithmetic.

A rational Weierstrass point is moved to infinity, which gives an odd degree. Any other point gives
a split model. docs/even-degree.md has the whole rule.
"""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from mumford.models.even.reference import EvenDegreeGroup, Triple
from mumford_core.curve import Coefficients, Curve, curve_over
from mumford_core.fields.finite import coefficients, integer
from mumford_verify import cantor

Matrix = tuple[int, int, int, int]
_IDENTITY = (1, 0, 0, 1)


@dataclass(frozen=True)
class Move:
    """A change of model, with x = (a*X + b)/(c*X + d) and a*d - b*c = 1.

    The new ordinate is Y = scale*(c*X + d)^(g+1)*y + offset(X).
    """

    user: Curve
    matrix: Matrix = _IDENTITY
    scale: int = 1
    offset: Coefficients = ()

    @property
    def is_identity(self) -> bool:
        return self == Move(self.user)

    def substituted(self, form: Any, degree: int) -> Any:
        """Apply the substitution to a polynomial, as a binary form of that degree."""
        polynomial, (a, b, c, d) = self.user.base.arithmetic.polynomial, self.matrix
        above, below = polynomial([b, a]), polynomial([d, c])
        terms = (above**i * below ** (degree - i) * form[i] for i in range(degree + 1))
        return sum(terms, polynomial([]))

    @cached_property
    def middle(self) -> Curve:
        """The curve that the move leads to."""
        user, field = self.user, self.user.base.arithmetic
        scale, offset = field.element(self.scale), field.polynomial(self.offset)
        f = self.substituted(field.polynomial(user.f), 2 * user.genus + 2) * scale**2
        h = self.substituted(field.polynomial(user.h), user.genus + 1) * scale
        f, h = f + (h - offset) * offset, h - offset - offset
        return curve_over(user.base, user.name, coefficients(f), coefficients(h))

    def __call__(self, a: Triple) -> tuple[Any, ...]:
        """Return the image of an element: a pair if `middle` is odd, and else a triple."""
        if self.is_identity:
            return a
        source, field, genus = even_group(self.user), self.user.base.arithmetic, self.user.genus
        u, w, degree = source.forms(a)
        u = self.substituted(u, degree)
        w = self.substituted(w, genus + 1) * field.element(self.scale)
        w += field.polynomial(self.offset)
        if not self.middle.is_even:
            return cantor.add(self.middle, (coefficients(u), coefficients(w % u)), cantor.ZERO)
        target = even_group(self.middle)
        lost = degree - u.degree() if w[genus + 1] == target.plus[genus + 1] else 0
        return target.reduced(u, w % u, (genus + 1) // 2 - degree // 2 + lost)


@lru_cache(maxsize=256)
def even_group(curve: Curve) -> EvenDegreeGroup:
    return EvenDegreeGroup(curve, curve.base.bytes)


@lru_cache(maxsize=64)
def best_move(curve: Curve) -> Move:
    group, field, top = even_group(curve), curve.base.arithmetic, curve.genus + 1
    roots = sorted(integer(x) for x, _ in (4 * group.f + group.h * group.h).roots())
    if not roots and curve.base.binary:
        return Move(curve)
    move = Move(curve)
    if roots or group.plus is None:
        if not roots and not (group.base and len(group.base[0]) == 2):
            return move  # the curve has no point
        x = roots[0] if roots else integer(-field.element((group.base or cantor.ZERO)[0][0]))
        move = Move(curve, (x, integer(-field.element(1)), 1, 0))
    f, h = map(field.polynomial, (move.middle.f, move.middle.h))
    if curve.base.binary:
        root = [*[0] * top, integer(f[2 * top].sqrt())] if roots else []
        return replace(move, offset=coefficients(field.polynomial(root)))
    scale = field.element(1)
    if not roots:
        completed, plus = f + h * h / 4, even_group(move.middle).plus
        scale = 1 / (plus[top] + h[top] / 2)
        if 2 * top % curve.p:
            a, b, c, d = map(field.element, move.matrix)
            shift = -completed[2 * top - 1] / (2 * top * completed[2 * top])
            matrix = integer(a), integer(b + a * shift), integer(c), integer(d + c * shift)
            move = Move(curve, matrix)
    offset = move.substituted(group.h, top) * scale / 2
    return replace(move, scale=integer(scale), offset=coefficients(offset))
