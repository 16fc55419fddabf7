"""Telling a name from a file from an equation."""

import difflib
import os
import re
from functools import cache
from pathlib import Path

from mumford.curves.binary import modulus_text
from mumford.curves.equations import read_equation, split_printed
from mumford.curves.model import Curve, curve_over, field_text
from mumford.curves.primes import parse_field, read_field, typed_modulus
from mumford.curves.records import read_curve_file
from mumford.curves.syntax import Text
from mumford.errors import BadInput, Place
from mumford.resources import FORMULAS

_ALIASES = {
    "P-192": ("secp192r1", "prime192v1", "nistp192"),
    "P-224": ("secp224r1", "nistp224"),
    "P-256": ("secp256r1", "prime256v1", "nistp256"),
    "P-384": ("secp384r1", "nistp384"),
    "P-521": ("secp521r1", "nistp521"),
    "wei25519": ("W-25519",),
    "sect163r2": ("B-163", "nistb163"),
    **{f"sect{m}r1": (f"B-{m}", f"nistb{m}") for m in (233, 283, 409, 571)},
    **{f"sect{m}k1": (f"K-{m}", f"nistk{m}") for m in (163, 233, 283, 409, 571)},
}


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@cache
def _shipped() -> dict[str, Path]:
    paths = sorted((FORMULAS / "curves").glob("*.toml"), key=lambda path: path.stem.lower())
    return {path.stem: path for path in paths}


@cache
def _named(name: str) -> Curve:
    # The test suite checks the orders and generators of shipped curves.
    return read_curve_file(_shipped()[name], check_group=False)


def named_curves() -> dict[str, Curve]:
    """The shipped curves by name, in alphabetical order."""
    return {name: _named(name) for name in _shipped()}


def load_curve(spec: str, field: str | None = None, modulus: str | None = None) -> Curve:
    """The curve that a name, the path of a TOML file, or an equation over `field` gives."""
    spec = str(spec)
    names = {_key(alias): name for name in _shipped() for alias in (name, *_ALIASES.get(name, ()))}
    is_equation = re.search(r"=|\^|\*\*|²|^\s*\[", spec) is not None
    if spec.lower().endswith(".toml") or (not is_equation and re.search(r"[/\\]", spec)):
        curve = read_curve_file(Path(spec))
    elif is_equation:
        curve = _from_equation(spec, field, modulus)
    elif _key(spec) in names:
        curve = _named(names[_key(spec)])
    elif os.path.isfile(spec):
        curve = read_curve_file(Path(spec))
    else:
        near = difflib.get_close_matches(_key(spec[:80]), names, 1)
        hint = f"did you mean {names[near[0]]}? " if near else ""
        raise BadInput(
            f"no curve is named {spec[:80]!r}; {hint}`mumford list` shows the names, "
            "or give a .toml file, or an equation with --field"
        )
    if field is not None or modulus is not None:
        _check_field(curve, field, modulus)
    return curve


def _check_field(curve: Curve, field: str | None, modulus: str | None) -> None:
    given = parse_field(curve.field if field is None else field, modulus)
    if field_text(given) != curve.field:
        raise BadInput(f"the curve is over {curve.field}; leave out --field", Place("field"))
    if modulus is not None and given != curve.base:
        cause = f"the curve has the modulus {modulus_text(curve.modulus)}; leave out --modulus"
        raise BadInput(cause, Place("modulus"))


def _from_equation(text: str, field: str | None, modulus: str | None) -> Curve:
    equation, printed = split_printed(Text(text, Place("equation", 1, 1)))
    if printed:
        base = read_field(printed, typed_modulus(modulus))
    elif field is not None:
        base = parse_field(field, modulus)
    else:
        raise BadInput('an equation needs its field, as in --field "2^61 - 1"', Place("equation"))
    return curve_over(base, "custom", *read_equation(equation, base))
