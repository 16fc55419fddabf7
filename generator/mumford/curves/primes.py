"""Reading a field."""

import re

from flint import fmpz

from mumford.curves.binary import MAX_BINARY_DEGREE, Binary, read_modulus, standard_modulus
from mumford.curves.syntax import Text, parse_integer
from mumford.errors import Place

MAX_FIELD_BITS = 2048
_WANTED = "it must be an odd prime, or the field GF(2^m)"

_LABEL = re.compile(r"\s*(p\s*=|(GF|FiniteField)\s*(?=\()|F_|Finite Field of size)", re.IGNORECASE)


def parse_field(text: str, modulus: str | None = None) -> int | Binary:
    """The field that a text such as `101`, `2^61 - 1`, `GF(0x65)` or `GF(2^95)` names."""
    return read_field(Text(str(text), Place("field", 1, 1)), typed_modulus(modulus))


def typed_modulus(text: str | None) -> Text | None:
    return None if text is None else Text(str(text), Place("modulus", 1, 1))


def read_field(source: Text, modulus: Text | None = None) -> int | Binary:
    label = _LABEL.match(source.text)
    size = parse_integer(source.part(label.end(), len(source.text)) if label else source)
    if size < 2 or size.bit_count() > 1:
        p = _prime(source, size)
        if modulus:
            raise modulus.error("a polynomial modulus defines GF(2^m), but this field is prime")
        return p
    degree = size.bit_length() - 1
    if degree > MAX_BINARY_DEGREE:
        raise source.error(f"the field has degree {degree:,}; the limit is {MAX_BINARY_DEGREE:,}")
    return read_modulus(modulus, degree) if modulus else Binary(standard_modulus(degree))


def _prime(source: Text, p: int) -> int:
    bits = p.bit_length()
    if bits > MAX_FIELD_BITS:
        raise source.error(f"the modulus has {bits:,} bits; the limit is {MAX_FIELD_BITS:,}")
    if p < 2:
        raise source.error(f"the modulus is below 2; {_WANTED}")
    if p % 2 == 0:
        raise source.error(f"the modulus is even; {_WANTED}")
    if not fmpz(p).is_probable_prime():
        factor = next((q for q in range(3, 1 << 16, 2) if p % q == 0), None)
        reason = f" (a multiple of {factor})" if factor else ""
        raise source.error(f"the modulus is composite{reason}; {_WANTED}")
    return p
