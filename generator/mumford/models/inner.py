"""The isomorphic curve on which generated code computes, and the maps to and from it."""

from dataclasses import dataclass
from functools import lru_cache
from math import gcd
from typing import Any

from mumford.models.binary_models import cheapest_model, without_top_term
from mumford_core.curve import Coefficients, Curve, Divisor, signed
from mumford_core.fields.finite import coefficients, integer
from mumford_core.fields.spec import FixedField
from mumford_core.ir.procedures import Data

_SMALL = 1 << 12
_SMALL_TARGETS = tuple(sign * size for size in range(1, 64) for sign in (1, -1))


@dataclass(frozen=True)
class ModelMap:
    """An isomorphism of curves, as it acts on Mumford pairs.

    With s = slope*x + shift, it sends (u, v) to (u(s) made monic, scale*v(s) + offset).
    """

    field: FixedField
    slope: int
    shift: int
    scale: int
    offset: Coefficients

    def __call__(self, divisor: Divisor) -> Divisor:
        field = self.field.arithmetic
        x = field.polynomial([self.shift, self.slope])
        u, v = (field.polynomial(part).compose(x) for part in divisor)
        v = v * field.element(self.scale) + field.polynomial(self.offset)
        return coefficients(u.monic()), coefficients(v % u)

    @property
    def unslope(self) -> int:
        """The inverse of the slope."""
        return integer(1 / self.field.arithmetic.element(self.slope))

    @property
    def is_identity(self) -> bool:
        return (self.slope, self.shift, self.scale, self.offset) == (1, 0, 1, ())


@dataclass(frozen=True)
class InnerModel:
    """The curve y^2 + h*y = f, with f monic, and the maps from and to the user's curve.

    For an odd p, h is 0 and f has no x^2g term unless p divides 2g + 1. In characteristic 2 and
    genus 3, f has no x^6 term.
    """

    f: Coefficients
    inward: ModelMap
    outward: ModelMap
    h: Coefficients = ()


def stored_pair(pair: Divisor, copies: int = 0) -> Data:
    """Return the members of the `Point` that holds a pair, and so many copies of inf+ - inf-."""
    u, v = pair
    return (u[:-1], v, len(u) - 1 + 256 * (copies % 256))


@lru_cache(maxsize=64)
def inner_model(curve: Curve) -> InnerModel:
    if curve.base.binary:
        return _binary_model(curve)
    return _scaled_model(curve, _best_scaling(_scaled_model(curve, 1).f, curve.base))


def run_time_model(curve: Curve) -> InnerModel:
    """The model that `curve_init` chooses, which does not search for cheap coefficients."""
    return _scaled_model(curve, 1)


def _binary_model(curve: Curve) -> InnerModel:
    lift, lowered = without_top_term(curve)
    best = cheapest_model(lowered)
    lifted = lift.compose(best.f.context()([best.shift, best.slope])) * best.scale
    alpha, beta, unscale = 1 / best.slope, best.shift / best.slope, 1 / best.scale
    back = best.offset.compose(best.f.context()([beta, alpha])) * unscale
    return InnerModel(
        f=coefficients(best.f),
        h=coefficients(best.h),
        inward=_model_map(curve, best.offset + lifted, best.slope, best.shift, best.scale),
        outward=_model_map(curve, back + lift, alpha, beta, unscale),
    )


def _scaled_model(curve: Curve, scaling: int) -> InnerModel:
    """The model with X = alpha*x + beta and Y = gamma*(y + h/2), where alpha = lead * scaling^2."""
    field, degree = curve.base.arithmetic, 2 * curve.genus + 1
    c, half_h = field.element(scaling), field.polynomial(curve.h) * (1 / field.element(2))
    completed = field.polynomial(curve.f) + half_h * half_h
    lead = completed[degree]
    alpha, gamma = lead * c * c, lead**curve.genus * c**degree
    beta = c * c * completed[degree - 1] / degree if degree % curve.p else field.element(0)
    x = field.ring([-beta / alpha, 1 / alpha])
    return InnerModel(
        f=coefficients(completed.compose(x) * gamma * gamma),
        inward=_model_map(curve, half_h.compose(x) * gamma, x[1], x[0], gamma),
        outward=_model_map(curve, -half_h, alpha, beta, 1 / gamma),
    )


def _model_map(curve: Curve, offset: Any, *scalars: Any) -> ModelMap:
    slope, shift, scale = map(integer, scalars)
    return ModelMap(curve.base, slope, shift, scale, coefficients(offset))


def _best_scaling(f: Coefficients, base: FixedField) -> int:
    """Choose c so that c^4 times the coefficient of x^(2g - 1) is cheap to multiply by."""
    genus, p, field = len(f) // 2 - 1, base.prime, base.arithmetic
    coefficient = f[2 * genus - 1]
    if coefficient == 0:
        return 1
    targets = [-3] if genus == 1 else []
    # Formulas multiply by f_g to f_(2g - 1). If all are small, a scaling would spoil some.
    if any(value >= p or abs(signed(value, p)) >= _SMALL for value in f[genus : 2 * genus]):
        targets += _SMALL_TARGETS
    if coefficient == p - (3 if genus == 1 else 1):
        return 1
    for target in (x % p for x in targets if x % p):
        ratio = field.element(target) / field.element(coefficient)
        if ratio ** ((base.size - 1) // gcd(base.size - 1, 4)) == 1:
            return min(integer(root) for root, _ in field.ring([-ratio, 0, 0, 0, 1]).roots())
    return 1
