"""The isomorphism from a quartic to a cubic, which takes the neutral point to infinity."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from mumford.models.even.moves import even_group
from mumford.models.even.reference import Triple
from mumford.models.inner import ModelMap, inner_model, stored_pair
from mumford_core.curve import Curve, Divisor, curve_over
from mumford_core.fields.finite import coefficients, integer
from mumford_core.ir.procedures import Data
from mumford_verify import cantor


@dataclass(frozen=True)
class QuarticMap:
    """The map that `Quartic` in curve.proc describes. Its z is `line` at w."""

    user: Curve
    cubic: Curve
    base: tuple[Any, Any, Any]  # u and v of an inert model's neutral point, and its conjugate's v
    line: Any
    scale: Any
    offset: Any
    centre: tuple[Any, Any] | None = None  # its u and v
    tangent: Any = None  # the w of the point that goes to the centre, if it has one

    def __call__(self, a: Triple) -> Divisor:
        group, element = even_group(self.user), self.user.base.arithmetic.element
        if a == group.zero:
            return cantor.ZERO
        w, v = element(a[0][0]), element(sum(a[1]))
        if self.centre and (len(a[0]) == 1 or (group.plus is None and w == self.base[0])):
            return cantor.neg(self.cubic, self._pair(*self.centre))
        if group.plus is None:
            w = 1 / (w - self.base[0])
            v *= w * w
        z, t = self.line(w), self.scale * v + self.offset(w)
        if not self.centre:
            return self._pair(z, t)
        return self._pair(self.centre[0] + t, self.centre[1] + z * t)

    def _pair(self, u: Any, v: Any) -> Divisor:
        return cantor.point(self.cubic, integer(-u), integer(v))

    def then(self, change: ModelMap, cubic: Curve) -> "QuarticMap":
        """Return this map followed by a change of model, which leads to that cubic."""
        field = self.user.base.arithmetic
        slope, shift, scale = map(field.element, (change.slope, change.shift, change.scale))
        added = field.polynomial(change.offset)
        if not self.centre:
            line = (self.line + shift) * (1 / slope)
            offset = self.offset * scale + added.compose(-line)
            return replace(self, cubic=cubic, line=line, scale=self.scale * scale, offset=offset)
        u = (self.centre[0] + shift) / slope
        return replace(
            self,
            cubic=cubic,
            line=self.line * (scale * slope) - added[1],
            scale=self.scale / slope,
            offset=self.offset * (1 / slope),
            centre=(u, scale * self.centre[1] + added(-u)),
        )

    @property
    def stored(self) -> Data:
        """The members of `Quartic`."""
        affine = (self.line[1], 1 / self.line[1], self.line[0], self.scale, 1 / self.scale)
        tangent = 0 if self.tangent is None else integer(self.line(self.tangent))
        return (
            *map(integer, (*self.base, *affine)),
            coefficients(self.offset),
            stored_pair(self._pair(*self.centre) if self.centre else cantor.ZERO),
            tangent,
            self.tangent is not None,
        )


@lru_cache(maxsize=64)
def plain_map(curve: Curve) -> QuarticMap:
    """Return the map to a cubic whose coefficients fall as they may.

    If the neutral point is its own conjugate, moving it to infinity leaves a cubic. Otherwise let G
    be the polynomial part of v at the conjugate, and t = v - G. The curve is then t^2 + H*t = r,
    with H of degree 2 and r of degree at most 1. That is a cubic in t and lc(H)*w*t.
    """
    group, field = even_group(curve), curve.base.arithmetic
    w, one = field.polynomial([0, 1]), field.element(1)
    if group.plus is None:
        u, top = (field.element(sum(x)) for x in (group.zero[0][:1], group.zero[1]))
        f, h = (x.compose(-w - u).reverse(n) for x, n in ((group.f, 4), (group.h, 2)))
        base = (u, top, -top - h[2])
    else:
        f, h, top, base = group.f.compose(-w), group.h.compose(-w), group.plus[2], (one * 0,) * 3

    def cubic(*parts: Any) -> Curve:  # they are given in u, which is -x
        return curve_over(curve.base, curve.name, *(coefficients(x.compose(-w)) for x in parts))

    part, lead = w * w * (-top - h[2]), -top - top - h[2]
    for i in (1, 0) if lead != 0 else ():
        part += w**i * ((f - (h + part) * part)[i + 2] / lead)
    r, h = f - (h + part) * part, h + part + part
    if lead == 0:
        return QuarticMap(curve, cubic(r, h), base, w, one, -part)
    image = cubic((w * w + w * h[0] - r[0]) * w * -lead, w * h[1] - r[1])
    tangent = -r[0] / r[1] if r[1] != 0 else None
    return QuarticMap(curve, image, base, w * lead, one, -part, (one * 0, one * 0), tangent)


@lru_cache(maxsize=64)
def inner_map(curve: Curve) -> QuarticMap:
    """Return the map to the model on which generated code computes."""
    plain = plain_map(curve)
    model = inner_model(plain.cubic)
    return plain.then(model.inward, curve_over(curve.base, curve.name, model.f, model.h))
