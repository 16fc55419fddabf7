"""The table of a fixed-base comb."""

from dataclasses import dataclass

from mumford.constants import point_initializer
from mumford.curves import Curve, Divisor
from mumford.fields import PrimeField
from mumford_verify import cantor

_TEETH = 6


@dataclass(frozen=True)
class Comb:
    teeth: int
    spacing: int
    entries: tuple[str, ...]


def comb_table(curve: Curve, generator: Divisor, field: PrimeField) -> Comb:
    bits = curve.order.bit_length() if curve.order else curve.genus * curve.p.bit_length() + 1
    teeth = min(_TEETH, bits)
    spacing = -(-bits // teeth)
    sums, tooth = [generator], generator
    for _ in range(1, teeth):
        tooth = cantor.mul(curve, tooth, 1 << spacing)
        sums += [tooth, *(cantor.add(curve, tooth, other) for other in sums)]
    texts = (point_initializer(curve, x, field.word_bits, field.limbs, field.radix) for x in sums)
    return Comb(teeth, spacing, tuple(" ".join(text.split()) for text in texts))
