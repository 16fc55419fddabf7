"""One element of a group. Every operation takes variable time."""

import ctypes
import operator
from numbers import Integral
from typing import TYPE_CHECKING, Any

from mumford.api import sage
from mumford.curves import Divisor, polynomial_text
from mumford_verify import cantor

if TYPE_CHECKING:
    from mumford.api.group import Group


class Element:
    """An immutable element. A group makes them."""

    __slots__ = ("_point", "group")
    __array_ufunc__ = None  # NumPy then leaves `scalars * element` to this class

    def __init__(self, group: "Group", point: Any) -> None:
        self.group, self._point = group, point

    def __add__(self, other: Any) -> "Element":
        group = self.group
        if not isinstance(other, Element):
            return self if is_zero(other) else NotImplemented
        if other.group is not group:
            other = group(other)
        result = group._library.new_point()
        group._library.add(result, self._point, other._point, 1)
        return Element(group, result)

    __radd__ = __add__  # sum() starts from 0

    def __neg__(self) -> "Element":
        result = self.group._library.new_point()
        self.group._library.neg(result, self._point, 1)
        return Element(self.group, result)

    def __sub__(self, other: Any) -> "Element":
        return self + -other if isinstance(other, Element) else self.__add__(other)

    def __rsub__(self, other: Any) -> "Element":
        return (-self).__add__(other)

    def __mul__(self, scalar: Any) -> Any:
        """The multiple by an integer, or a batch of the multiples by many."""
        try:
            k = operator.index(scalar)
        except TypeError:
            many = isinstance(scalar, list | tuple | range) or hasattr(scalar, "__array__")
            return self.group.batch([self]) * scalar if many else NotImplemented
        library, size = self.group._library, (k.bit_length() + 7) // 8
        result = library.new_point()
        library.mul(result, self._point, abs(k).to_bytes(size), size, 1)
        if k < 0:
            library.neg(result, result, 1)
        return Element(self.group, result)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Element):
            return not self if is_zero(other) else NotImplemented
        if other.group._library is self.group._library:
            return bytes(self._point) == bytes(other._point)
        return self.group == other.group and self.encode() == other.encode()

    def __hash__(self) -> int:
        return hash(self.encode()) if self else 0

    def __bool__(self) -> bool:
        return any(self._point)

    def encode(self, compressed: bool = False) -> bytes:
        """The bytes of the C interface."""
        out = ctypes.create_string_buffer(self.group._sizes[bool(compressed)])
        self.group._library.encode(out, self._point, len(out), 1)
        return out.raw

    def uv(self) -> Divisor:
        """The Mumford pair, as coefficients with the constant first."""
        return cantor.decode(self.group._curve, self.encode())

    def xy(self) -> tuple[int, int]:
        """The coordinates of an element that is one point."""
        (u, v), curve = self.uv(), self.group._curve
        if len(u) != 2:
            raise ValueError(f"an element of weight {len(u) - 1} is not one point")
        return u[0] if curve.p == 2 else -u[0] % curve.p, v[0] if v else 0

    def in_subgroup(self) -> bool:
        """Whether the curve's stated order sends this element to zero."""
        if self.group.order is None:
            raise ValueError("this curve has no stated order")
        return not self * self.group.order

    def to_sage(self, curve: Any = None) -> Any:
        """Sage's point or divisor: on this curve of Sage's, or by default in `group.to_sage()`."""
        if curve is None:
            return sage.make_element(self.group.to_sage(), *self.uv())
        model = sage.curve_of(curve)
        sage.check_same(self.group._curve, model)
        return sage.make_element(sage.group_of(model), *self.uv())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.group.decode, (self.encode(),)

    def __repr__(self) -> str:
        if not self:
            return "0"
        if self.group.genus == 1:
            return str(self.xy())
        return f"[{', '.join(polynomial_text(x, self.group._curve.p) for x in self.uv())}]"


def is_zero(value: Any) -> bool:
    """Whether it is the integer 0, which stands for the neutral element as it does in Sage."""
    return isinstance(value, Integral) and bool(value == 0)
