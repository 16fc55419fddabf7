"""The stored map from a quartic is an isomorphism to the inner cubic, at every point."""

from collections.abc import Iterator, Sequence
from typing import Any

from mumford_core.errors import fault
from mumford_core.fields.spec import FixedField
from mumford_verify.checkers.rearrangements import SPLIT, Equation


def check_quartic_map(base: FixedField, outer: Equation, stored: Sequence[Any]) -> None:
    """Prove that the map is birational, and keeps the neutral point. So it keeps sums.

    `stored` are the members of a `Curve`. The points at which the map or its inverse is 0/0 must
    be stored with their true images.
    """
    if not all(_conditions(base, outer, stored)):
        raise fault("the map of a quartic is no isomorphism to its inner model")


def _conditions(base: FixedField, outer: Equation, stored: Sequence[Any]) -> Iterator[bool]:
    field, (*inner, _, _, _, user, quartic) = base.arithmetic, stored
    base_u, base_v, other_v, slope, unslope, start, scale, unscale = map(field.element, quartic[:8])
    (*centre, projects), tangent, has_tangent = quartic[9:]
    centre_u, centre_v = (field.element(sum(x)) for x in centre)
    f, h, plus, offset = (field.polynomial(list(x)) for x in (*user[:3], quartic[8]))
    cubic_f, cubic_h = (field.polynomial(list(x)) for x in (*inner, ())[:2])
    w = field.polynomial([0, 1])
    yield [f, h] == [field.polynomial(list(x)) for x in outer]
    yield slope * unslope == 1 and scale * unscale == 1 and offset.degree() <= 2
    yield cubic_f.degree() == 3 and cubic_h.degree() <= 1

    # From here on f and h are in w, and the neutral point lies at infinity with v/w^2 = top.
    f, h, top = f.compose(-w - base_u), h.compose(-w - base_u), plus[2]
    if user[3] == SPLIT:
        yield base_u == base_v == other_v == 0 and bool(projects)
    else:
        f, h, top = f.reverse(4), h.reverse(2), base_v
        neutral = [field.element(sum(x)) for x in user[4][:2]]
        yield neutral == [base_u, base_v] and other_v == -top - h[2]
    yield (top + h[2]) * top == f[4]

    # The equation is t^2 + h*t = f in t. The cubic's is a polynomial in t, and a multiple of that.
    f, h = f * scale**2 + (h * scale - offset) * offset, h * scale - offset - offset
    z = w * slope + start
    if not projects:
        yield not (tangent or has_tangent) and centre_u == centre_v == 0
        yield (f, h) == (cubic_f.compose(-z), cubic_h.compose(-z))
        return
    on_f, on_h = cubic_f.compose(-w - centre_u), cubic_h.compose(-w - centre_u)
    yield (centre_v + on_h[0]) * centre_v == on_f[0] and projects == 1
    rise = centre_v + centre_v + on_h[0]  # 0 if the centre is its own negative
    yield h * -on_f[3] == z * z + z * on_h[1] - on_f[2]
    yield f * on_f[3] == z * rise + centre_v * on_h[1] - on_f[1]
    yield scale * top + offset[2] != 0  # so t has its pole at the neutral point
    yield has_tangent == (rise != 0)
    yield f((field.element(tangent) - start) * unslope) == 0 if has_tangent else tangent == 0
