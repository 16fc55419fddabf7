"""The database's coordinate systems and operations, and what each is here."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class System:
    coordinates: str
    assumptions: tuple[str, ...] = ()
    constants: Mapping[str, str] = field(default_factory=dict)  # theirs, in terms of the model's


def _weierstrass(coordinates: str, *assumptions: str) -> System:
    return System(coordinates, ("h = 0", "f2 = 0", *assumptions), {"a": "f1", "b": "f0"})


_SQUARE = {"c": "1", "d": "r^2"}

SYSTEMS = {
    "shortw/jacobian": _weierstrass("jacobian"),
    "shortw/jacobian-0": _weierstrass("jacobian", "f1 = 0"),
    "shortw/jacobian-3": _weierstrass("jacobian", "f1 = -3"),
    "shortw/modified": _weierstrass("modified"),
    "shortw/projective": _weierstrass("projective"),
    "shortw/projective-1": _weierstrass("projective", "f1 = -1"),
    "shortw/projective-3": _weierstrass("projective", "f1 = -3"),
    "shortw/w12-0": _weierstrass("w12", "f0 = 0"),
    "shortw/xyzz": _weierstrass("xyzz"),
    "shortw/xyzz-3": _weierstrass("xyzz", "f1 = -3"),
    "shortw/xz": _weierstrass("xz"),
    "montgom/xz": System("montgomery-xz"),
    "edwards/inverted": System("edwards-inverted"),
    "edwards/projective": System("edwards-projective"),
    "edwards/yz": System("edwards-yz", constants=_SQUARE),
    "edwards/yzsquared": System("edwards-yz-squared", constants=_SQUARE),
    "twisted/extended": System("twisted-extended"),
    "twisted/extended-1": System("twisted-extended", ("a = -1",)),
    "twisted/inverted": System("twisted-inverted"),
    "twisted/projective": System("twisted-projective"),
}

# The signatures; {n} is the point whose variables end in n.
OPERATIONS = {
    "addition": ("{3} = {1} + {2}",),
    "doubling": ("{3} = 2 * {1}",),
    "tripling": ("{3} = 3 * {1}",),
    "scaling": ("{3} = {1}",),
    "diffadd": ("{5} = {2} + {3}", "given {1} = {2} - {3}"),
    "ladder": ("{4} = 2 * {2}", "{5} = {2} + {3}", "given {1} = {2} - {3}"),
}
