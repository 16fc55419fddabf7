"""A curve, and the texts that stand for it."""

from collections.abc import Sequence
from dataclasses import dataclass

Coefficients = tuple[int, ...]  # constant first, each below p, without trailing zeros
Divisor = tuple[Coefficients, Coefficients]  # a Mumford pair (u, v), with the leading 1 of u

_SHORT = 1 << 24  # numbers below this read best in decimal


@dataclass(frozen=True)
class Curve:
    """y^2 + h(x) y = f(x) over GF(p), smooth, with deg f = 2g + 1 and deg h <= g.

    `order` is the order of `generator`, and `order * cofactor` that of the whole group.
    """

    name: str
    p: int
    f: Coefficients
    h: Coefficients = ()
    order: int | None = None
    cofactor: int | None = None
    generator: Divisor | None = None
    kummer: tuple[int, ...] | None = None  # (a, b, c, d, e) of a fast Kummer surface

    @property
    def genus(self) -> int:
        return len(self.f) // 2 - 1

    @property
    def field(self) -> str:
        return field_text(self.p)

    @property
    def equation(self) -> str:
        left = f"y^2 + ({polynomial_text(self.h, self.p)})*y" if self.h else "y^2"
        return f"{left} = {polynomial_text(self.f, self.p)}"


def signed(value: int, p: int) -> int:
    """The residue of least absolute value."""
    return (value + p // 2) % p - p // 2


def _number_text(value: int) -> str:
    return str(value) if value < _SHORT else hex(value)


def _sum_text(terms: Sequence[tuple[bool, str]]) -> str:
    """Join terms, each given as (whether it is subtracted, its text)."""
    text = "".join(f" {'-' if negative else '+'} {term}" for negative, term in terms)
    return ("-" if text.startswith(" -") else "") + text[3:] or "0"


def polynomial_text(coefficients: Sequence[int], p: int) -> str:
    terms = []
    for degree, value in reversed(list(enumerate(coefficients))):
        negative = -_SHORT < signed(value, p) < 0
        size = p - value if negative else value
        factors = [] if size == 1 and degree else [_number_text(size)]
        factors += {0: [], 1: ["x"]}.get(degree, [f"x^{degree}"])
        if value:
            terms.append((negative, "*".join(factors)))
    return _sum_text(terms)


def field_text(p: int) -> str:
    """p as a few powers of two and a small rest where it has that form, else as one number."""
    terms: list[tuple[bool, str]] = []
    rest = p
    while abs(rest) >= _SHORT:
        if len(terms) == (4 if p >> 128 else 2):
            return hex(p)
        exponent = (4 * abs(rest) // 3).bit_length() - 1
        terms.append((rest < 0, f"2^{exponent}"))
        rest += 1 << exponent if rest < 0 else -(1 << exponent)
    return _sum_text([*terms, (rest < 0, str(abs(rest)))])
