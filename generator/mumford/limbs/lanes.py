"""Builds vector routines, with an exact bound on every limb."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from mumford_core.ir.graph import needed_by
from mumford_core.ir.lanes import LANE, LaneDo, LaneOp, LaneRoutine, Lanes

_IFMA = 52


class Overflow(Exception):
    """The operands' bounds are too loose for this routine."""


class Limb(NamedTuple):
    at: int  # the index of the op that computes it
    high: int


ZERO = Limb(-1, 0)


@lru_cache(4096)
def _shift(x: Limb, bits: int) -> LaneOp:
    return LaneOp(LaneDo.ADD, (x.at, x.at)) if bits == 1 else LaneOp(LaneDo.SHL, (x.at,), bits)


class LaneBuilder:
    def __init__(self, multiplier: int) -> None:
        self.multiplier = multiplier
        self._ops: dict[LaneOp, int] = {}
        self._constants: dict[Limb, Lanes] = {}

    def emit(
        self, do: LaneDo, operands: Sequence[Limb], high: int, number: int = 0, lanes: Lanes = ()
    ) -> Limb:
        if high > LANE:
            raise Overflow
        at = tuple(
            [x.at if x.at >= 0 else self.emit(LaneDo.CONST, (), 0, 0, (0,)).at for x in operands]
        )
        return Limb(self._ops.setdefault(LaneOp(do, at, number, lanes), len(self._ops)), high)

    def load(self, operand: int, highs: Sequence[int]) -> list[Limb]:
        return [
            self.emit(LaneDo.LOAD, (), high, operand, (i,)) if high else ZERO
            for i, high in enumerate(highs)
        ]

    def constant(self, *lanes: int) -> Limb:
        lanes = lanes[:1] if len(set(lanes)) == 1 else lanes
        x = self.emit(LaneDo.CONST, (), max(lanes), 0, lanes) if any(lanes) else ZERO
        self._constants[x] = lanes
        return x

    def add(self, x: Limb, y: Limb) -> Limb:
        if not x.high or not y.high:
            return x if x.high else y
        return self.emit(LaneDo.ADD, (x, y), x.high + y.high)

    def shift_left(self, x: Limb, bits: int) -> Limb:
        if not bits or not x.high:
            return x
        if x in self._constants:
            return self.constant(*(lane << bits for lane in self._constants[x]))
        op = _shift(x, bits)
        return self.emit(op.do, [x] * len(op.operands), x.high << bits, op.number)

    def shift_right(self, x: Limb, bits: int) -> Limb:
        if not x.high >> bits:
            return ZERO
        return self.emit(LaneDo.SHR, (x,), x.high >> bits, bits) if bits else x

    def low(self, x: Limb, bits: int) -> Limb:
        return self.emit(LaneDo.LOW, (x,), (1 << bits) - 1, bits) if x.high >> bits else x

    def times(self, x: Limb, factor: int) -> Limb:
        """x times a constant: by a product if the constant is dense and fits, else by shifts."""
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

    def spread(self, x: Limb, y: Limb, bits: int, evenly: bool) -> tuple[Limb, Limb]:
        """Share a left shift between two factors, with the fewest new instructions.

        A tie shifts x, or with `evenly` shifts both alike.
        """

        def new(share: int) -> tuple[int, int]:
            shifts = ((x, bits - share), (y, share))
            ops = {_shift(z, n) for z, n in shifts if n and z not in self._constants}
            return len(ops.difference(self._ops)), abs(bits - 2 * share) if evenly else share

        room_x, room_y = (self.multiplier - z.high.bit_length() for z in (x, y))
        shares = range(max(0, bits - room_x), min(bits, room_y) + 1)
        if not shares:
            raise Overflow
        share = min(shares, key=new)
        return self.shift_left(x, bits - share), self.shift_left(y, share)

    def mac(self, total: Limb, x: Limb, y: Limb, upper: bool = False) -> Limb:
        """total + x*y, or with 52-bit products, total plus one half of x*y."""
        if not self.fits(x) or not self.fits(y):
            raise Overflow
        do, high = LaneDo.MAC, x.high * y.high
        if self.multiplier == _IFMA:
            do = LaneDo.MAC_HIGH if upper else LaneDo.MAC_LOW
            high = high >> _IFMA if upper else min(high, (1 << _IFMA) - 1)
        if not high:
            return total
        return self.emit(do, (x, y, total) if total.high else (x, y), total.high + high)

    def finish(self, name: str, limbs: Sequence[Limb]) -> tuple[LaneRoutine, tuple[int, ...]]:
        """Return the routine that computes these limbs, and their bounds."""
        outputs = [x.at if x.at >= 0 else self.emit(LaneDo.CONST, (), 0, 0, (0,)).at for x in limbs]
        ops = tuple(self._ops)
        routine = LaneRoutine(name, ops, tuple(outputs)).in_order(needed_by(ops, outputs))
        return routine, tuple(x.high for x in limbs)


class Columns:
    """A sum, held as one accumulator for each limb's position.

    With a `lead`, factors of 52-bit products are first shifted up by that many bits. The low and
    high halves of a product then meet at or near a limb's boundary, and neither needs a carry.

    Each product waits for the one before it in its column. With a `chain`, the upper halves that
    come after so many start a second accumulator, which costs an addition and shortens the wait.
    """

    def __init__(
        self,
        out: LaneBuilder,
        position: Callable[[int], int],
        lead: int = 0,
        chain: int | None = None,
    ) -> None:
        self.out, self.position, self.lead, self._chain = out, position, lead, chain
        self._products = Counter[int]()  # how many each column has taken
        self._sums: dict[int, Limb] = {}
        self._lowers: dict[int, Limb] = {}  # halves of products, yet to be shifted into place
        self._uppers: dict[int, Limb] = {}
        self._later: dict[int, Limb] = {}  # the upper halves past the chain
        self._parts = self._sums, self._lowers, self._uppers, self._later

    def _lead(self, column: int) -> int:
        return min(self.lead, _IFMA - self.width(column))

    def width(self, column: int) -> int:
        return self.position(column + 1) - self.position(column)

    def used(self) -> list[int]:
        return sorted({column for part in self._parts for column, x in part.items() if x.high})

    def add(self, column: int, x: Limb) -> None:
        self._sums[column] = self.out.add(self._sums.get(column, ZERO), x)

    def absorb(self, other: "Columns") -> None:
        """Add a sum that has the same lead. Its halves of products join before they are shifted."""
        for own, more in zip(self._parts, other._parts, strict=True):
            own |= {i: self.out.add(own.get(i, ZERO), x) for i, x in more.items()}

    def add_multiple(self, column: int, x: Limb, factor: int) -> None:
        """Add x*factor. The upper halves are yet to be shifted, so they take one bit for free."""
        if shared := factor & 1 << self._upper_shift(column) & ~1:
            self._uppers[column] = self.out.add(self._uppers.get(column, ZERO), x)
        self.add(column, self.out.times(x, factor - shared))

    def _upper_shift(self, column: int) -> int:
        return _IFMA - self.width(column - 1) - self._lead(column - 1)

    def product(self, column: int, x: Limb, y: Limb, shift: int = 0, square: bool = False) -> None:
        """Add x*y << shift. For a `square` the shift is shared, so shifted factors are reused."""
        if not x.high or not y.high:
            return
        lead = self._lead(column)
        if lead + shift:
            x, y = self.out.spread(x, y, lead + shift, square)
        into = self._lowers if lead else self._sums
        into[column] = self.out.mac(into.get(column, ZERO), x, y)
        if self.out.multiplier == _IFMA:
            into = self._sums if self.width(column) == _IFMA else self._uppers
            self._products[column] += 1
            if into is self._uppers and self._chain and self._products[column] > self._chain:
                into = self._later
            into[column + 1] = self.out.mac(into.get(column + 1, ZERO), x, y, upper=True)

    def get(self, column: int) -> Limb:
        if column in self._lowers:
            self.add(column, self.out.shift_right(self._lowers.pop(column), self._lead(column)))
        if column in self._uppers:
            uppers = self.out.add(self._uppers.pop(column), self._later.pop(column, ZERO))
            self.add(column, self.out.shift_left(uppers, self._upper_shift(column)))
        return self._sums.get(column, ZERO)

    def take(self, column: int) -> Limb:
        x = self.get(column)
        self._sums.pop(column, None)
        return x

    def carry(self, *columns: int) -> None:
        """Carry out of these columns in parallel, so that none waits for another."""
        taken = [(column, self.take(column)) for column in columns]
        for column, x in taken:
            self.add(column, self.out.low(x, self.width(column)))
        for column, x in taken:
            self.add(column + 1, self.out.shift_right(x, self.width(column)))
