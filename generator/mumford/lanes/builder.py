"""Writes a routine, with an exact bound on every limb."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mumford.lanes.form import LANE, Do, Lanes, Op, Routine

_IFMA = 52


class Overflow(Exception):
    """The operands' bounds are too loose for this routine."""


class Limb(NamedTuple):
    at: int  # the op that gives it
    high: int


ZERO = Limb(-1, 0)


class Builder:
    def __init__(self, multiplier: int) -> None:
        self.multiplier = multiplier
        self._ops: dict[Op, int] = {}

    def emit(
        self, do: Do, operands: Sequence[Limb], high: int, number: int = 0, lanes: Lanes = ()
    ) -> Limb:
        if high > LANE:
            raise Overflow
        at = tuple(
            [x.at if x.at >= 0 else self.emit(Do.CONST, (), 0, 0, (0,)).at for x in operands]
        )
        return Limb(self._ops.setdefault(Op(do, at, number, lanes), len(self._ops)), high)

    def load(self, operand: int, highs: Sequence[int]) -> list[Limb]:
        return [
            self.emit(Do.LOAD, (), high, operand, (i,)) if high else ZERO
            for i, high in enumerate(highs)
        ]

    def constant(self, *lanes: int) -> Limb:
        lanes = lanes[:1] if len(set(lanes)) == 1 else lanes
        return self.emit(Do.CONST, (), max(lanes), 0, lanes) if any(lanes) else ZERO

    def add(self, x: Limb, y: Limb) -> Limb:
        if not x.high or not y.high:
            return x if x.high else y
        return self.emit(Do.ADD, (x, y), x.high + y.high)

    def shift_left(self, x: Limb, bits: int) -> Limb:
        if not bits or not x.high:
            return x
        return self.add(x, x) if bits == 1 else self.emit(Do.SHL, (x,), x.high << bits, bits)

    def shift_right(self, x: Limb, bits: int) -> Limb:
        if not x.high >> bits:
            return ZERO
        return self.emit(Do.SHR, (x,), x.high >> bits, bits) if bits else x

    def low(self, x: Limb, bits: int) -> Limb:
        return self.emit(Do.LOW, (x,), (1 << bits) - 1, bits) if x.high >> bits else x

    def times(self, x: Limb, factor: int) -> Limb:
        """A multiple, by shifts if few will do or if a product would not."""
        whole = _IFMA if self.multiplier == _IFMA else 64
        if factor.bit_count() > 2 and self.fits(x) and not x.high * factor >> whole:
            return self.mac(ZERO, x, self.constant(factor))
        total = ZERO
        for bit in range(factor.bit_length()):
            if factor >> bit & 1:
                total = self.add(total, self.shift_left(x, bit))
        return total

    def fits(self, x: Limb) -> bool:
        return not x.high >> self.multiplier

    def mac(self, total: Limb, x: Limb, y: Limb, upper: bool = False) -> Limb:
        """total + x*y, or with 52-bit products, total plus one half of x*y."""
        if not self.fits(x) or not self.fits(y):
            raise Overflow
        do, high = Do.MAC, x.high * y.high
        if self.multiplier == _IFMA:
            do = Do.MAC_HIGH if upper else Do.MAC_LOW
            high = high >> _IFMA if upper else min(high, (1 << _IFMA) - 1)
        if not high:
            return total
        return self.emit(do, (x, y, total) if total.high else (x, y), total.high + high)

    def finish(self, name: str, limbs: Sequence[Limb]) -> tuple[Routine, tuple[int, ...]]:
        """The routine of the ops that the limbs depend on, and their bounds."""
        outputs = [x.at if x.at >= 0 else self.emit(Do.CONST, (), 0, 0, (0,)).at for x in limbs]
        ops, live = list(self._ops), set(outputs)
        for index in reversed(range(len(ops))):
            if index in live:
                live.update(ops[index].operands)
        moved = {old: new for new, old in enumerate(sorted(live))}
        kept = (ops[old] for old in moved)
        ops = [
            Op(do, tuple([moved[x] for x in at]), number, lanes) for do, at, number, lanes in kept
        ]
        routine = Routine(name, tuple(ops), tuple(moved[x] for x in outputs))
        return routine, tuple(x.high for x in limbs)


class Columns:
    """A sum, held as one accumulator for each limb's position."""

    def __init__(self, out: Builder, position: Callable[[int], int]) -> None:
        self.out, self.position = out, position
        self._sums: dict[int, Limb] = {}
        self._uppers: dict[int, Limb] = {}  # upper halves of products, yet to be shifted into place

    def width(self, column: int) -> int:
        return self.position(column + 1) - self.position(column)

    def used(self) -> list[int]:
        both = (*self._sums.items(), *self._uppers.items())
        return sorted({column for column, x in both if x.high})

    def add(self, column: int, x: Limb) -> None:
        self._sums[column] = self.out.add(self._sums.get(column, ZERO), x)

    def product(self, column: int, x: Limb, y: Limb) -> None:
        self._sums[column] = self.out.mac(self._sums.get(column, ZERO), x, y)
        if self.out.multiplier == _IFMA:
            into = self._sums if self.width(column) == _IFMA else self._uppers
            into[column + 1] = self.out.mac(into.get(column + 1, ZERO), x, y, upper=True)

    def get(self, column: int) -> Limb:
        if column in self._uppers:
            shift = _IFMA - self.width(column - 1)
            self.add(column, self.out.shift_left(self._uppers.pop(column), shift))
        return self._sums.get(column, ZERO)

    def take(self, column: int) -> Limb:
        x = self.get(column)
        self._sums.pop(column, None)
        return x

    def carry(self, *columns: int) -> None:
        """Carry out of these columns at once: none waits for another's carry."""
        taken = [(column, self.take(column)) for column in columns]
        for column, x in taken:
            self.add(column, self.out.low(x, self.width(column)))
        for column, x in taken:
            self.add(column + 1, self.out.shift_right(x, self.width(column)))
