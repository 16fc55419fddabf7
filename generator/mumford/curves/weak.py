"""The well-known reasons not to trust a curve with secrets, as far as they are cheap to see."""

import math
from random import Random

from flint import fmpz

from mumford.curves.orders import large_factor
from mumford.models import model_for, reference_group
from mumford.models.binary_models import subfield_degree
from mumford_core.curve import Curve

# These sizes give 112 bits of security, the least that NIST SP 800-57 allows.
_ORDER_BITS = 224
_FIELD_BITS = 2048
# The tower number field sieve is faster in extension fields. Published estimates give about 100
# bits for the 3,044-bit target field of BN254, and nearly 128 for the 4,569 bits of BLS12-381.
_TOWER_FIELD_BITS = 3700

_EMBEDDING_DEGREES = 100  # as in SEC 1


def weaknesses(curve: Curve) -> list[str]:
    """Each known weakness, as a clause. An empty list does not show that a curve is safe."""
    found = _order_weaknesses(curve, curve.order) if curve.order else _without_order(curve)
    if curve.base.binary:
        found += _binary_weaknesses(curve)
    elif curve.base.degree > 2 or (curve.base.degree == 2 and curve.genus > 1):
        found.append("its field is an extension, which invites Weil descent and index calculus")
    if curve.genus >= 3:
        cost = f"about 2^{(2 - 2 / curve.genus) * math.log2(curve.size):.0f} steps"
        found.append(
            f"in genus {curve.genus}, index calculus takes {cost},"
            " fewer than rho on the whole group"
        )
    return found


def _order_weaknesses(curve: Curve, order: int) -> list[str]:
    found, largest = [], large_factor(order)
    if (bits := largest.bit_length()) < _ORDER_BITS:
        found.append(
            f"its largest subgroup of prime order has at most {bits} bits, and {_ORDER_BITS} "
            "are needed against Pollard's rho"
        )
    if largest == curve.p:
        found.append("it is anomalous: the subgroup has order p, so logarithms are easy")
    powers = (k for k in range(1, _EMBEDDING_DEGREES) if pow(curve.size, k, largest) == 1)
    degree = next(powers, None) if largest > _EMBEDDING_DEGREES**2 else None
    if degree and (target := _weak_target(curve, degree)):
        found.append(f"its embedding degree is {degree}, so a pairing moves logarithms to {target}")
    return found


def _weak_target(curve: Curve, degree: int) -> str | None:
    """A description of the pairing's target field, if logarithms are too easy there."""
    bits = (curve.size**degree - 1).bit_length()
    if curve.base.binary:
        return f"a binary field of {bits:,} bits, where they take quasi-polynomial time"
    needed = _FIELD_BITS if degree * curve.base.degree <= 2 else _TOWER_FIELD_BITS
    return f"a field of {bits:,} bits, where {needed:,} are needed" if bits < needed else None


def _without_order(curve: Curve) -> list[str]:
    found = []
    if (bits := round(curve.genus * math.log2(curve.size))) < _ORDER_BITS:
        found.append(
            f"its group has about {bits} bits, and {_ORDER_BITS} are needed against Pollard's rho"
        )
    if curve.p == 2 and len(curve.h) == 1 and curve.genus < 3:
        found.append("it is supersingular, so a pairing moves logarithms to a binary field")
    if curve.p > 2 and curve.genus == 1 and not found:
        law = reference_group(curve)
        point = law.random_element(Random(0))
        multiple = law.mul(point, curve.size)
        if multiple == law.zero:
            found.append("it is anomalous: the group has order p, so logarithms are easy")
        if multiple == law.neg(point) and (target := _weak_target(curve, 2)):
            found.append(f"it is supersingular, so a pairing moves logarithms to {target}")
    return found


def _binary_weaknesses(curve: Curve) -> list[str]:
    found, m = [], curve.bits
    if (degree := min(map(subfield_degree, (curve, model_for(curve).simplest(curve))))) < m:
        subfield = f"GF(2^{degree})" if degree > 1 else "GF(2)"
        found.append(
            f"it is a subfield curve, from {subfield}, so the Frobenius map makes rho "
            f"{math.sqrt(m // degree):.1f} times faster"
        )
    if m > 1 and not fmpz(m).is_prime():
        found.append(f"the degree {m} of its field is composite, which invites Weil descent")
    return found
