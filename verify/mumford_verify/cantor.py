"""Cantor's algorithm as the textbooks state it: the reference for everything generated.

A curve is y^2 + h(x) y = f(x) over GF(p), p odd, with deg f = 2g + 1 and deg h <= g. A divisor
is a Mumford pair (u, v) of coefficient tuples, constant first, without trailing zeros.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random
from typing import Any, Protocol

from flint import fmpz_mod_poly_ctx, fq_default_ctx

Coefficients = tuple[int, ...]
Divisor = tuple[Coefficients, Coefficients]

ZERO: Divisor = ((1,), ())


class Curve(Protocol):
    @property
    def p(self) -> int: ...
    @property
    def genus(self) -> int: ...
    @property
    def f(self) -> Coefficients: ...
    @property
    def h(self) -> Coefficients: ...


class NotCanonical(ValueError):
    """The bytes are not the encoding of any pair (u, v)."""


class NotOnCurve(ValueError):
    """The bytes encode a pair (u, v), but u does not divide f - hv - v^2."""


@lru_cache(maxsize=64)
def polynomial_ring(p: int) -> Any:
    return fmpz_mod_poly_ctx(p)


def coefficients(polynomial: Any) -> Coefficients:
    return tuple(int(c) for c in polynomial.coeffs())


def _polynomials(curve: Curve, *lists: Sequence[int]) -> list[Any]:
    ring = polynomial_ring(curve.p)
    return [ring(list(each)) for each in lists]


def point(curve: Curve, x: int, y: int) -> Divisor:
    """The class of (x, y) minus the point at infinity."""
    return (-x % curve.p, 1), ((y % curve.p,) if y % curve.p else ())


def contains(curve: Curve, a: Divisor) -> bool:
    """Whether the pair is a reduced divisor of the curve."""
    f, h, u, v = _polynomials(curve, curve.f, curve.h, *a)
    if (coefficients(u), coefficients(v)) != a or not v.degree() < u.degree() <= curve.genus:
        return False
    return bool(u.is_monic() and ((f - h * v - v * v) % u).is_zero())


def neg(curve: Curve, a: Divisor) -> Divisor:
    h, u, v = _polynomials(curve, curve.h, *a)
    return a[0], coefficients((-v - h) % u)


def add(curve: Curve, a: Divisor, b: Divisor) -> Divisor:
    f, h, u1, v1, u2, v2 = _polynomials(curve, curve.f, curve.h, *a, *b)
    common, e1, e2 = u1.xgcd(u2)
    d, c1, c2 = common.xgcd(v1 + v2 + h)
    u = u1 * u2 // (d * d)
    v = (c1 * (e1 * u1 * v2 + e2 * u2 * v1) + c2 * (v1 * v2 + f)) // d % u
    while u.degree() > curve.genus:
        u = (f - h * v - v * v) // u
        v = (-v - h) % u
    return coefficients(u.monic()), coefficients(v)


def sub(curve: Curve, a: Divisor, b: Divisor) -> Divisor:
    return add(curve, a, neg(curve, b))


def mul(curve: Curve, a: Divisor, k: int) -> Divisor:
    if k < 0:
        return mul(curve, neg(curve, a), -k)
    result = ZERO
    for bit in f"{k:b}":
        result = add(curve, result, result)
        if bit == "1":
            result = add(curve, result, a)
    return result


def _divisors_over(curve: Curve, u: Any) -> list[Divisor]:
    """Every divisor whose first polynomial is the irreducible u."""
    f, h = _polynomials(curve, curve.f, curve.h)
    extension = fq_default_ctx(modulus=u, check_prime=False, check_modulus=False, fq_type="FQ")
    square = extension((h * h + 4 * f) % u)
    if not square.is_square():
        return []
    (root,) = _polynomials(curve, [int(c) for c in square.sqrt().to_list()])
    half = (curve.p + 1) // 2
    return sorted({(coefficients(u), coefficients((r - h) * half % u)) for r in (root, -root)})


def lift_x(curve: Curve, x: int) -> list[Divisor]:
    """The points above x: none, one or two."""
    return _divisors_over(curve, *_polynomials(curve, (-x, 1)))


def _primes(curve: Curve) -> Iterator[Divisor]:
    """Every reduced divisor with an irreducible u."""
    for degree in range(1, curve.genus + 1):
        for low in itertools.product(range(curve.p), repeat=degree):
            (u,) = _polynomials(curve, (*low, 1))
            if u.is_irreducible():
                yield from _divisors_over(curve, u)


def elements(curve: Curve) -> list[Divisor]:
    """The whole group, in order of weight. It has about p^g elements."""
    by_weight: list[set[Divisor]] = [{ZERO}, *(set() for _ in range(curve.genus))]
    for prime in _primes(curve):
        degree = len(prime[0]) - 1
        for weight in range(degree, curve.genus + 1):
            for total in [add(curve, prime, other) for other in by_weight[weight - degree]]:
                by_weight[len(total[0]) - 1].add(total)
    return [a for layer in by_weight for a in sorted(layer)]


def random_element(curve: Curve, random: Random, weight: int | None = None) -> Divisor:
    """A random element, as a rule of the given weight (by default the genus).

    Any u can occur, split or not. A tiny curve may have no element of that weight; the result
    is then another one.
    """
    weight = curve.genus if weight is None else weight
    result = ZERO
    for _ in range(200):
        (u,) = _polynomials(curve, [*(random.randrange(curve.p) for _ in range(weight)), 1])
        factors = sorted(u.factor()[1], key=lambda pair: coefficients(pair[0]))
        choices = [(_divisors_over(curve, factor), power) for factor, power in factors]
        if all(divisors for divisors, _ in choices):
            result = ZERO
            for divisors, power in choices:
                result = add(curve, result, mul(curve, random.choice(divisors), power))
            if len(result[0]) - 1 == weight:
                break
    return result


def _size(curve: Curve, size: int | None) -> int:
    return size or (curve.p.bit_length() + 7) // 8


def encode(curve: Curve, a: Divisor, size: int | None = None) -> bytes:
    """The bytes of the C interface, with `size` bytes to a field element if that is given."""
    u, v = a[0][:-1], a[1]
    tag = len(u)
    if curve.genus == 1 and u:
        tag, u = 4, (-u[0] % curve.p,)
    places = [c for part in (u, v) for c in (*part, *[0] * (curve.genus - len(part)))]
    return bytes([tag]) + b"".join(c.to_bytes(_size(curve, size), "big") for c in places)


def decode(curve: Curve, data: bytes, size: int | None = None) -> Divisor:
    size, genus = _size(curve, size), curve.genus
    weights = {0: 0, 4: 1} if genus == 1 else {weight: weight for weight in range(genus + 1)}
    if len(data) != 1 + 2 * genus * size or data[0] not in weights:
        raise NotCanonical(data.hex())
    weight = weights[data[0]]
    places = [int.from_bytes(data[i : i + size], "big") for i in range(1, len(data), size)]
    low = [-c if genus == 1 else c for c in places[:weight]]
    u, v = _polynomials(curve, (*low, 1), places[genus : genus + weight])
    a = coefficients(u), coefficients(v)
    if encode(curve, a, size) != data:
        raise NotCanonical(data.hex())
    if not contains(curve, a):
        raise NotOnCurve(data.hex())
    return a
