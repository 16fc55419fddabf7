"""The Montgomery curve through which RFC 9380 maps to an Edwards curve."""

from typing import Any

from mumford.models.maps import RationalMap, checked
from mumford_core.curve import Curve
from mumford_core.fields.finite import integer

_P25519, _P448 = 2**255 - 19, 2**448 - 2**224 - 1


def onto_edwards(curve: Curve) -> tuple[Any, RationalMap]:
    """Return the right side of the Montgomery source, and the map to the Weierstrass model.

    There the Edwards point (x, y) has wx = e*(c + y)/(c - y) and wy = 2*c*wx/x. The RFC sends
    every pole of its own map to the neutral element, so the denominator is zero at those too.
    """
    field = curve.base.arithmetic
    a, c, d = curve.form_constants
    u, e = field.polynomial([0, 1]), a - d * c**4
    if curve.size == _P448 and (a, c, d) == (1, 1, -39081):
        # The 4-isogeny of RFC 7748, from curve448. Its x is v*4*(u^2 - 1)/below_x.
        g = field.polynomial([0, 1, 156326, 1])
        below_x = (u * u - 1) ** 2 + 4 * g
        y, below_y = u * (4 * g - (u * u - 1) ** 2), u * (u * u - 1) ** 2 - 2 * g * (u * u + 1)
        top, ratio = (below_y + y) * e, 2 * g * (u * u - 1)
        return g, checked(curve, g, RationalMap(top * ratio, top * below_x, (below_y - y) * ratio))
    slope, scale = 4 * field.element(1), 8 * field.element(1)  # in GF(5^k), element(8) is t + 3
    if curve.size == _P25519 and (a, c, d * 121666) == (-1, 1, -121665):
        root = min(field.polynomial([486664, 0, 1]).roots(), key=lambda x: integer(x[0]) % 2)[0]
        slope, scale = e, 2 * e / root
    g = field.polynomial(curve.f).compose(u * slope) * (1 / scale**2)
    poles = g * (u * slope + e)
    return g, checked(curve, g, RationalMap(u * poles * slope, poles * scale, poles))
