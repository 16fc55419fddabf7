"""Reading a field."""

import re

from flint import fmpz

from mumford.curves.syntax import Text, parse_integer
from mumford.errors import Place

MAX_FIELD_BITS = 2048
ONLY_PRIME_FIELDS = "binary fields GF(2^m) are not supported; the field must be an odd prime"

_LABEL = re.compile(r"\s*(p\s*=|(GF|FiniteField)\s*(?=\()|F_|Finite Field of size)", re.IGNORECASE)


def parse_field(text: str) -> int:
    """The odd prime that a text such as `101`, `2^61 - 1` or `GF(0x65)` names."""
    return read_field(Text(str(text), Place("field", 1, 1)))


def read_field(source: Text) -> int:
    label = _LABEL.match(source.text)
    p = parse_integer(source.part(label.end(), len(source.text)) if label else source)
    bits = p.bit_length()
    if bits > MAX_FIELD_BITS:
        raise source.error(f"the modulus has {bits:,} bits; the limit is {MAX_FIELD_BITS:,}")
    if p < 2:
        raise source.error("the modulus is below 2; it must be an odd prime")
    if p == 1 << (bits - 1):
        raise source.error(f"the modulus is even: {ONLY_PRIME_FIELDS}")
    if p % 2 == 0:
        raise source.error("the modulus is even; it must be an odd prime")
    if not fmpz(p).is_probable_prime():
        factor = next((q for q in range(3, 1 << 16, 2) if p % q == 0), None)
        reason = f" (a multiple of {factor})" if factor else ""
        raise source.error(f"the modulus is composite{reason}; it must be an odd prime")
    return p
