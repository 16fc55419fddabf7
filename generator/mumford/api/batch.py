"""NumPy arrays of elements.

An entry is a point as the library holds it. The one field of the dtype is named after the library,
so that NumPy refuses to join arrays of two groups.
"""

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mumford.api.element import Element, is_zero
from mumford.api.library import refusal

if TYPE_CHECKING:
    from mumford.api.group import Group

_PIECE = 4096  # entries in one call; an interrupt is noticed between calls


class Batch(np.ndarray[Any, Any]):
    """An array whose `+`, `-`, `*` and `==` are those of the group, with broadcasting."""

    __array_ufunc__ = None  # type: ignore[assignment]
    _source: "Group | None" = None

    def __array_finalize__(self, source: Any) -> None:
        self._source = getattr(source, "_source", None)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        args = _with_batches(self.group, args)
        result = super().__array_function__(function, types, args, kwargs)
        ours = type(result) is np.ndarray and result.dtype == self.dtype
        return _wrap(self.group, result) if ours else result

    @property
    def group(self) -> "Group":
        if self._source is None or self.dtype != _dtype(self._source):
            raise TypeError("this view of a batch does not hold elements")
        return self._source

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        if not isinstance(found, np.void):
            return found
        return Element(self.group, self.group._library.new_point.from_buffer_copy(found.tobytes()))

    def __setitem__(self, index: Any, value: Any) -> None:
        _plain(self)[index] = _entries(self.group, value)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def tolist(self) -> Any:
        return [x.tolist() if isinstance(x, Batch) else x for x in self] if self.ndim else self[()]

    def sum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Any:  # type: ignore[override]
        """The sum of all entries, or along one axis."""
        if dtype is not None or out is not None:
            raise TypeError("the sum of a batch takes no `dtype` and no `out`")
        rest: Any = _wrap(
            self.group, self.ravel() if axis is None else np.moveaxis(_plain(self), axis, 0)
        )
        if len(rest) == 0:
            rest = _wrap(self.group, np.zeros((1, *rest.shape[1:]), self.dtype))
        while (half := len(rest) // 2) > 0:
            rest = np.concatenate([rest[:half] + rest[half : 2 * half], rest[2 * half :]])
        return rest.copy()[0]

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Batch | Element) and not is_zero(other):
            return NotImplemented
        a, b = np.broadcast_arrays(_plain(self), _entries(self.group, other))
        return _apply(self.group, self.group._library.add, a.shape, [a, b])

    def __neg__(self) -> Any:
        return _apply(self.group, self.group._library.neg, self.shape, [_plain(self)])

    def __sub__(self, other: Any) -> Any:
        return self + -other if isinstance(other, Batch | Element) else NotImplemented

    def __rsub__(self, other: Any) -> Any:
        return (-self).__add__(other)

    def __mul__(self, scalars: Any) -> Any:
        digits, negative = _magnitudes(scalars)
        shape, size = np.broadcast_shapes(self.shape, negative.shape), digits.shape[-1]
        a, k = np.broadcast_to(_plain(self), shape), np.broadcast_to(digits, (*shape, size))
        result = _apply(self.group, self.group._library.mul, shape, [a, k], size)
        if negative.any():
            flipped = np.broadcast_to(negative, shape)
            result[flipped] = -result[flipped]
        return result

    __radd__, __rmul__ = __add__, __mul__

    def __iadd__(self, other: Any) -> Any:
        self[...] = self + other
        return self

    def __isub__(self, other: Any) -> Any:
        self[...] = self - other
        return self

    def __imul__(self, scalars: Any) -> Any:
        self[...] = self * scalars
        return self

    def __eq__(self, other: Any) -> Any:
        ours = isinstance(other, Batch | Element) and other.group == self.group
        if not ours and not is_zero(other):
            return NotImplemented
        return _plain(self) == _entries(self.group, other)

    def __ne__(self, other: Any) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    def __contains__(self, other: Any) -> bool:
        return bool(np.any(self == other))

    def encode(self, compressed: bool = False) -> Any:
        """An array of bytes with one more axis, which holds each entry's encoding."""
        size = self.group._sizes[bool(compressed)]
        out = np.empty((*self.shape, size), np.uint8)
        _call(self.group._library.encode, self.size, [out, _plain(self)], size)
        return out

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.group.decode_batch, (self.encode(),)

    def __repr__(self) -> str:
        if self.dtype.names is None:
            return repr(_plain(self))
        return f"<batch of shape {self.shape} in the {repr(self.group)[1:]}"

    __str__ = __repr__


def of_elements(group: "Group", elements: Any) -> Batch:
    if isinstance(elements, Batch):
        return _wrap(group, _entries(group, elements).copy())
    data = b"".join(bytes(group(each)._point) for each in elements)
    return _wrap(group, np.frombuffer(data, _dtype(group)).copy())


def _with_batches(group: "Group", value: Any) -> Any:
    """Each element becomes a batch, or NumPy would mix objects with the library's words."""
    if type(value) in (list, tuple):
        return type(value)(_with_batches(group, each) for each in value)
    return _wrap(group, _entries(group, value)) if isinstance(value, Element) else value


def of_seeds(group: "Group", first: int, count: int) -> Batch:
    seeds = np.arange(count, dtype=np.uint64) + np.uint64(first)
    return _apply(group, group._library.from_seed, (count,), [seeds])


def of_encodings(group: "Group", data: Any) -> Batch:
    if not isinstance(data, np.ndarray) or data.dtype != np.uint8 or data.ndim == 0:
        raise TypeError("encodings come as an array of uint8, one along its last axis")
    status = np.empty(data.shape[:-1], np.int8)
    size = group._encoded_size(data.shape[-1])
    result = _apply(group, group._library.decode, status.shape, [status, data], size)
    if status.any():
        index = np.unravel_index(np.flatnonzero(status)[0], status.shape)
        raise refusal(int(status[index]), f"entry {[int(i) for i in index]}")
    return result


def _dtype(group: "Group") -> Any:
    library = group._library
    return np.dtype([(library.key, library.word, (library.new_point._length_,))], align=True)


def _wrap(group: "Group", array: Any) -> Batch:
    batch: Batch = array.view(Batch)
    batch._source = group
    return batch


def _plain(batch: Batch) -> Any:
    return batch.view(np.ndarray)


def _entries(group: "Group", value: Any) -> Any:
    """A batch or one element as a plain array for this group's library."""
    if not isinstance(value, Batch):
        return np.frombuffer(group(value)._point, _dtype(group)).reshape(())
    if value.group != group:
        raise ValueError(f"the batch is of another group: {value.group}")
    same = value.group._library is group._library
    return _plain(value if same else of_encodings(group, value.encode()))


def _magnitudes(scalars: Any) -> tuple[Any, Any]:
    """The absolute values as big-endian bytes along a last axis, and which are negative."""
    if isinstance(scalars, np.ndarray) and scalars.dtype.kind in "iu":
        negative = np.asarray(scalars < 0)
        words = scalars.astype(np.uint64).reshape(-1)
        words = np.where(negative.reshape(-1), -words, words).astype(">u8")
        size = max(1, (int(words.max(initial=0)).bit_length() + 7) // 8)
        return words.view(np.uint8).reshape(*scalars.shape, 8)[..., -size:], negative
    given = np.array(scalars, dtype=object)
    numbers = [operator.index(k) for k in given.flat]
    size = max([1, *((k.bit_length() + 7) // 8 for k in numbers)])
    digits = np.frombuffer(b"".join(abs(k).to_bytes(size) for k in numbers), np.uint8)
    negative = np.array([k < 0 for k in numbers], bool).reshape(given.shape)
    return digits.reshape(*given.shape, size), negative


def _apply(
    group: "Group", function: Callable[..., Any], shape: Any, arrays: list[Any], *sizes: int
) -> Batch:
    result = np.empty(shape, _dtype(group))
    _call(function, result.size, [result, *arrays], *sizes)
    return _wrap(group, result)


def _call(function: Callable[..., Any], count: int, arrays: list[Any], *sizes: int) -> None:
    """Each array has `count` rows. One that is written must be contiguous already."""
    arrays = [np.require(array, requirements=["C", "A"]) for array in arrays]
    for start in range(0, count, _PIECE):
        rows = (array.ctypes.data + start * (array.nbytes // count) for array in arrays)
        function(*rows, *sizes, min(_PIECE, count - start))
