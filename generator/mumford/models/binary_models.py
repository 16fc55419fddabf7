"""Searching the isomorphic models of a binary curve for the one with the cheapest arithmetic."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from math import gcd
from typing import Any

from mumford_core.curve import Curve
from mumford_core.fields.finite import ReferenceBinaryField, binary_field, coefficients, integer

_SMALL = 1 << 12


@dataclass(frozen=True)
class BinaryForm:
    """Y^2 + h Y = f, where the user's x is slope*X + shift, and Y is scale*y + offset(X)."""

    f: Any
    h: Any
    slope: Any
    shift: Any
    scale: Any
    offset: Any


def cheapest_model(curve: Curve) -> BinaryForm:
    """A model with f monic, and with as many coefficients 0 and 1 as the search finds."""
    return min(_models(curve), key=lambda model: _cost(model, curve.genus))


def without_top_term(curve: Curve) -> tuple[Any, Curve]:
    """On an odd-degree model, y + lift cancels any x^(2g+2) of f. Return lift and the new model."""
    field, top = binary_field(curve.modulus), curve.genus + 1
    f, h = map(field.polynomial, (curve.f, curve.h))
    lift = field.polynomial([integer(f[2 * top].sqrt())]).left_shift(top)
    return lift, replace(curve, f=coefficients(f + (h + lift) * lift))


@lru_cache(maxsize=64)
def subfield_degree(curve: Curve) -> int:
    """The least d for which the search finds a model of the curve, or a twist, over GF(2^d).

    The search is among models of odd degree. One of even degree is taken as it stands.
    """
    field = binary_field(curve.modulus)
    candidates = [field.polynomial(curve.f + curve.h).coeffs()]
    if not curve.is_even:
        _, curve = without_top_term(curve)
    is_ordinary_elliptic = curve.genus == 1 and len(curve.h) == 2
    if is_ordinary_elliptic:  # a twist is defined over the field of j, so no search is needed
        cubic, (h0, h1) = field.polynomial(curve.f), map(field.element, curve.h)
        a6 = cubic(h0 / h1) + (cubic.derivative()(h0 / h1) / h1) ** 2
        candidates.append([h1**6 / (a6 * cubic[3] ** 2)])
    for model in () if is_ordinary_elliptic or curve.is_even else _models(curve):
        f, h = model.f.coeffs(), model.h.coeffs()
        if h[-1] == 1 and all(c == 0 for c in h[:-1]):
            del f[2 * model.h.degree()]  # adding a multiple of h^2 to f gives at most a twist
        candidates.append(f + h)
    degrees = (d for d in range(1, field.bits + 1) if field.bits % d == 0)
    return next(
        d for d in degrees if any(all(c.frobenius(d) == c for c in each) for each in candidates)
    )


def _cost(model: BinaryForm, genus: int) -> tuple[int, ...]:
    f, h = coefficients(model.f), coefficients(model.h)
    assumed = [h[0], f[1] if genus == 1 else f[4]] if len(h) == 2 and genus < 3 else []
    is_moved = model.slope != 1 or model.shift != 0 or model.offset != 0
    return (
        genus == 3 and f[6] != 0,  # every formula of genus 3 assumes this
        h[-1] != 1,
        h[-1] == 1 and any(assumed),
        sum(c >= _SMALL for c in f + h),
        sum(c > 1 for c in f + h),
        is_moved,
        sum(c > 0 for c in f + h),
    )


def _models(curve: Curve) -> Iterator[BinaryForm]:
    field, degree = binary_field(curve.modulus), 2 * curve.genus + 1
    f, h = field.polynomial(curve.f), field.polynomial(curve.h)
    for slope in _slopes(field, f, h):
        scale = (1 / (f[degree] * slope**degree)).sqrt()
        x = field.ring([0, slope])
        scaled_f, scaled_h = f.compose(x) * scale * scale, h.compose(x) * scale
        for shift in _shifts(field, scaled_f, scaled_h):
            x = field.ring([shift, 1])
            moved = scaled_f.compose(x), scaled_h.compose(x)
            yield from _with_offsets(
                field, BinaryForm(*moved, slope, slope * shift, scale, field.ring(0))
            )


def _roots(polynomial: Any) -> list[Any]:
    return sorted((root for root, _ in polynomial.roots()), key=integer)


def _slopes(field: ReferenceBinaryField, f: Any, h: Any) -> list[Any]:
    """The scalings of x to try: 1, and those that make h's leading coefficient least."""
    power = f.degree() - 2 * h.degree()
    ratio = h.leading_coefficient() ** 2 / f.leading_coefficient()
    residue = (field.size - 1) // gcd(power, field.size - 1)
    targets = (ratio / field.element(lead) ** 2 for lead in range(1, field.size))
    target = next(each for each in targets if each**residue == 1)
    others = _roots(field.ring([target, *[0] * (power - 1), 1]))
    return [field.element(1), *(slope for slope in others if slope != 1)]


def _least_remainder(field: ReferenceBinaryField, value: Any, b: Any) -> Any:
    """The least field element of the form value + c^2 + b*c."""
    rests = (field.element(1 << k >> 1) for k in range(field.bits + 1))
    return next(rest for rest in rests if ((value + rest) / b**2).trace() == 0)


def _shifts(field: ReferenceBinaryField, f: Any, h: Any) -> list[Any]:
    """The shifts of x to try: 0, and those that make a coefficient of h or f zero or small."""
    top = f.degree() - 1
    found = [field.element(0), f[top]]
    if top % 4 == 2:
        found.append(f[top - 1].sqrt())
    if h.degree() > 0:
        found += [*_roots(h), *_roots(h + 1)]
    if h.degree() == 2 and h[1] != 0:
        found += _roots(h + _least_remainder(field, h[0] * h[2], h[1]) / h[2])
    if h.degree() == 3:
        found += [h[2], h[2] + field.trace_one]  # one of the two lets f6 vanish as well
    return list({integer(shift): shift for shift in found}.values())


def _with_offsets(field: ReferenceBinaryField, model: BinaryForm) -> Iterator[BinaryForm]:
    """Yield the model, and the result of each further term added to y, highest degree first.

    Adding c*x^i to y adds c^2*x^2i + c*x^i*h to f, so c can clear the top coefficient it changes.
    """
    yield model
    h, degree, lead = model.h, model.h.degree(), model.h.leading_coefficient()
    for i in reversed(range(model.f.degree() // 2 + 1)):
        if i > degree:
            c = model.f[2 * i].sqrt()
        elif i < degree:
            c = model.f[i + degree] / lead
        else:
            rest = model.f[2 * i] + _least_remainder(field, model.f[2 * i], lead)
            c = _roots(field.ring([rest, lead, 1]))[0] if rest != 0 else rest
        term = field.ring([c]).left_shift(i)
        model = replace(model, f=model.f + term * (term + h), offset=model.offset + term)
        yield model
