"""Layouts: how vector code splits a field element into limbs, and multiplies and carries them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from mumford.limbs.lanes import ZERO, Columns, LaneBuilder, Limb, Overflow
from mumford_core.ir.lanes import INVERSE, MODULUS, LaneDo, Residue, digits_of

SHORT = 6  # up to so many limbs, registers hold all the columns of a product at once
FEW = 3  # and up to so many, the columns are too few to keep two multipliers busy

Limbs = Sequence[Limb]
Pair = tuple[Limbs, Limbs]  # the same object twice for a square
Constants = Callable[[Residue], Limbs]  # gives a routine the limbs of a constant


def is_long(multiplier: int, limbs: int) -> bool:
    """Whether a product overfills sixteen registers, and a CPU cannot overlap it with the next."""
    return multiplier == 32 and limbs > SHORT


@dataclass(frozen=True)
class Layout(ABC):
    p: int
    fixed: bool  # False if the modulus is given at run time; p is then an upper bound on it
    multiplier: int  # the bits of a factor of the vector unit's products
    limbs: int
    hurried: bool = field(default=False, kw_only=True)  # whether to favour latency over size

    @property
    def hurried_wide(self) -> bool:
        """Whether it is `hurried` with 52-bit products, whose unit has registers to spare."""
        return self.hurried and self.multiplier == 52

    @abstractmethod
    def position(self, column: int) -> int: ...

    @cached_property
    def positions(self) -> tuple[int, ...]:
        return tuple(map(self.position, range(self.limbs)))

    @property
    @abstractmethod
    def radix(self) -> int:
        """R, where the element x is held as x*R modulo p."""

    @property
    @abstractmethod
    def tight(self) -> tuple[int, ...]:
        """The bound on each limb of a reduced element."""

    @property
    def held(self) -> tuple[int, ...]:
        """The bound on each limb of an element between the runs of a packed kernel."""
        return self.tight

    @property
    def loosest(self) -> int:
        """The bound on each limb of a product that goes without carries."""
        return (1 << self.multiplier) - 1

    @abstractmethod
    def dot(
        self, out: LaneBuilder, pairs: Sequence[Pair], addend: Limbs, known: Constants
    ) -> Limbs:
        """Return the sum of the products divided by R, plus the addend, as a reduced element."""

    @property
    def leads(self) -> range:
        """The shifts of the factors that `uncarried_dot` accepts, best first; see `Columns`."""
        return range(0)

    def uncarried_dot(self, out: LaneBuilder, pairs: Sequence[Pair], lead: int) -> Limbs:
        """Return the sum of the products without carrying, with factors shifted by `lead` bits."""
        raise Overflow

    @abstractmethod
    def reduce(self, out: LaneBuilder, x: Limbs, known: Constants) -> Limbs:
        """Return limbs congruent to x, as close to the `tight` bounds as one pass brings them."""

    def is_tight(self, highs: Sequence[int]) -> bool:
        return all(x <= y for x, y in zip(highs, self.tight, strict=True))

    def residue_highs(self, residue: Residue) -> tuple[int, ...]:
        """Bounds on the limbs of a constant of a run-time curve."""
        ones = digits_of((1 << self.p.bit_length()) - 1, self.positions)
        if residue.symbol == INVERSE:
            return ((1 << self.position(1)) - 1, *(0,) * (self.limbs - 1))
        return ones

    def carry(self, out: LaneBuilder, x: Limbs) -> Limbs:
        """Propagate carries, so that every limb of x but the last fits its width."""
        columns = self._columns(out, x)
        for column in range(self.limbs - 1):
            columns.carry(column)
        return [columns.take(i) for i in range(self.limbs)]

    def _columns(self, out: LaneBuilder, x: Limbs) -> Columns:
        columns = Columns(out, self.position)
        for column, limb in enumerate(x):
            columns.add(column, limb)
        return columns


@dataclass(frozen=True)
class FoldingLayout(Layout):
    """Limbs for p = 2^k - c. They share the k bits evenly, so 2^k falls on a limb boundary."""

    slack: ClassVar[int] = 5  # a reduced limb may pass its width by one part in 2^slack
    chain: ClassVar[int | None] = None  # for `Columns`, in a product without carries

    @property
    def radix(self) -> int:
        return 1

    @property
    def c(self) -> int:
        return (1 << self.p.bit_length()) - self.p

    def position(self, column: int) -> int:
        return -(-column * self.p.bit_length() // self.limbs)

    @cached_property
    def tight(self) -> tuple[int, ...]:
        widths = (self.position(i + 1) - self.position(i) for i in range(self.limbs))
        return tuple((1 << width) + (1 << width >> self.slack) for width in widths)

    @cached_property
    def _wraps_factors(self) -> bool:
        """Whether c times a limb fits the multiplier, so that products can land in low columns."""
        return 3 * self.c * max(self.tight) < 1 << self.multiplier

    def dot(
        self, out: LaneBuilder, pairs: Sequence[Pair], addend: Limbs, known: Constants
    ) -> Limbs:
        return self._settle(self._sum(self._columns(out, addend), pairs))

    @property
    def leads(self) -> range:
        most = self.multiplier - self.p.bit_length() // self.limbs
        return range(most, 2, -1) if self.multiplier == 52 else range(0)

    def uncarried_dot(self, out: LaneBuilder, pairs: Sequence[Pair], lead: int) -> Limbs:
        columns = self._sum(Columns(out, self.position, lead, self.chain), pairs)
        self._wrap(columns)
        return [columns.take(i) for i in range(self.limbs)]

    def _sum(self, columns: Columns, pairs: Sequence[Pair]) -> Columns:
        """Add products to the columns, in each of which a term waits for the one before.

        Few columns would leave the multipliers idle, so in a hurry the last product has its own.
        """
        if not (pairs[1:] and self.hurried_wide and self.limbs <= FEW):
            return self._multiply(columns, pairs)
        last = Columns(columns.out, self.position, columns.lead)
        self._multiply(columns, pairs[:-1]).absorb(self._multiply(last, pairs[-1:]))
        return columns

    def _multiply(self, columns: Columns, pairs: Sequence[Pair]) -> Columns:
        out, n = columns.out, self.limbs
        for a, b in pairs:
            # The smaller factor takes c if there is one, and else the doublings.
            a, b = sorted((a, b), key=lambda x: max(limb.high for limb in x), reverse=self.c > 1)
            for i, j in self._terms(a is b, columns.lead):
                shift = self.position(i) + self.position(j) - self.position(i + j)
                x, y, column = a[i], b[j], i + j
                if column >= n and self._wraps_factors:
                    y, column = out.times(y, self.c), column - n
                columns.product(column, x, y, shift + (a is b and i != j), a is b)
        return columns

    def _terms(self, square: bool, lead: int) -> list[tuple[int, int]]:
        """The limbs of the two factors, in the order in which they are multiplied."""
        n = self.limbs
        terms = [(i, j) for i in range(n) for j in range(i if square else 0, n)]
        if self.hurried and n > SHORT:  # four columns at a time
            terms.sort(key=lambda x: (sum(x) % n if self._wraps_factors else -sum(x)) // 4)
        return terms

    def reduce(self, out: LaneBuilder, x: Limbs, known: Constants) -> Limbs:
        return self._settle(self._columns(out, x))

    def _settle(self, columns: Columns) -> Limbs:
        """Reduce the columns: carry from all at once if that suffices, or else along chains."""
        n = self.limbs
        self._wrap(columns)

        def loose() -> list[int]:
            return [i for i in range(n) if columns.get(i).high > self.tight[i]]

        carries = [columns.get(i).high >> columns.width(i) for i in range(n)]
        carries = [carries[-1] * self.c, *carries[:-1]]
        if all(x <= high >> 6 for x, high in zip(carries, self.tight, strict=True)):
            columns.carry(*loose())
            self._wrap(columns)
        half = (n + 1) // 2
        for turn in range(half + 1) if self.hurried else ():
            columns.carry(*(i for i in loose() if i % half == turn or turn == half))
            self._wrap(columns)
        for turn in range(4 * n + 4):
            if not (left := loose()):
                return [columns.take(i) for i in range(n)]
            if turn % n in left:
                columns.carry(turn % n)
                self._wrap(columns)
        raise Overflow

    def _wrap(self, columns: Columns) -> None:
        """Fold each column of weight 2^k or more onto the lower ones, multiplying it by c."""
        out, n = columns.out, self.limbs
        if self.hurried_wide and self.c.bit_count() > 3:  # all at once, so that none has to wait
            columns.carry(*(i for i in columns.used() if i >= n and not out.fits(columns.get(i))))
        for _ in range(4 * n + 8):
            if not (above := [column for column in columns.used() if column >= n]):
                return
            column, x = above[0], columns.get(above[0])
            if self.c == 1 or (self.c.bit_count() <= 3 and not x.high * self.c >> 58):
                columns.add(column - n, out.times(columns.take(column), self.c))
                continue
            if not out.fits(x) or (out.multiplier == 32 and x.high * self.c >> 62):
                columns.carry(column)
            x, places = columns.take(column), range(column - n, column + 1)
            start = self.position(column - n)
            digits = digits_of(self.c, [self.position(i) - start for i in places])
            for place, digit in zip(places, digits, strict=True):
                columns.product(place, out.constant(digit), x)
        raise Overflow


@dataclass(frozen=True)
class LateLayout(FoldingLayout):
    """Limbs that a packed kernel leaves without carries, as long as a sum of four is a factor.

    A product that only sums read is left as long as it comes, and the sums are carried instead.
    """

    chain: ClassVar[int | None] = 2

    @property
    def held(self) -> tuple[int, ...]:
        return (self.loosest >> 3,) * self.limbs

    def _terms(self, square: bool, lead: int) -> list[tuple[int, int]]:
        """A lead shifts the factor that is ready first, so the other is taken limb by limb."""
        terms = super()._terms(square, lead)
        return sorted(terms, key=lambda x: x[1]) if lead and not square else terms


@dataclass(frozen=True)
class FullLayout(FoldingLayout):
    """Limbs so wide that the sum of two is no factor: five of 51 bits for 2^255 - 19.

    A product has the fewest terms. It is left without carries, sums are formed on those long limbs,
    and the one round of carries comes just before the next product.
    """

    @property
    def loosest(self) -> int:
        return (1 << 60) - 1

    @property
    def held(self) -> tuple[int, ...]:
        return (self.loosest,) * self.limbs

    @property
    def leads(self) -> range:
        return range(1)

    def _multiply(self, columns: Columns, pairs: Sequence[Pair]) -> Columns:
        """Fold the upper columns first, so that the lower products can accumulate on them."""
        n = self.limbs
        terms = [(i + j, a[i], b[j]) for a, b in pairs for i in range(n) for j in range(n)]
        for column, x, y in (term for term in terms if term[0] >= n - 1):
            columns.product(column, x, y)
        for column in range(n):
            columns.add_multiple(column, columns.take(n + column), self.c)
        for column, x, y in (term for term in terms if term[0] < n - 1):
            columns.product(column, x, y)
        return columns


@dataclass(frozen=True)
class MontgomeryLayout(Layout):
    """Limbs for any odd modulus. R has spare bits, so no conditional subtraction is needed."""

    width: int

    def position(self, column: int) -> int:
        return column * self.width

    @property
    def radix(self) -> int:
        return 1 << self.position(self.limbs)

    @cached_property
    def tight(self) -> tuple[int, ...]:
        top = (2 * self.p >> self.positions[-1]) + 64
        return (*((1 << self.width) - 1,) * (self.limbs - 1), top)

    def dot(
        self, out: LaneBuilder, pairs: Sequence[Pair], addend: Limbs, known: Constants
    ) -> Limbs:
        """Follow each row of products by one step of the reduction, so few columns are live.

        With `hurried_wide` the reduction lags by a row, so that no product waits for a carry.
        """
        columns, n, lag = Columns(out, self.position), self.limbs, int(self.hurried_wide)
        if addend:
            self._add_top(columns, addend[-1], n, known)
        for i in range(n):
            for a, b in pairs:
                halves = a is b and not any(x.high >> out.multiplier - 1 for x in a[:-1])
                for j in range(i if halves else 0, n):
                    columns.product(i + j, out.shift_left(a[i], halves and i != j), b[j])
            if i >= lag:
                self._clear(columns, i - lag, known)
        for i in range(n - lag, n):
            self._clear(columns, i, known)
        for i, limb in enumerate(addend[:-1]):
            columns.add(n + i, limb)
        return self._result(columns, n)

    def reduce(self, out: LaneBuilder, x: Limbs, known: Constants) -> Limbs:
        """Carry if that suffices. Otherwise replace the top limb by its residue, with REDC."""
        if self.is_tight([limb.high for limb in self.carry(out, x)]):
            return self.carry(out, x)
        columns = Columns(out, self.position)
        top = x[-1]
        if top.high >> out.multiplier:  # too long to be a factor, so it is taken in two parts
            self._add_top(columns, out.shift_right(top, self.width), 2, known)
            top = out.low(top, self.width)
        self._add_top(columns, top, 1, known)
        self._clear(columns, 0, known)
        for i, limb in enumerate(x[:-1]):
            columns.add(1 + i, limb)
        return self._result(columns, 1)

    def _add_top(self, columns: Columns, top: Limb, steps: int, known: Constants) -> None:
        """Add the residue of a top limb, scaled to allow for `steps` later steps of REDC."""
        scale = Fraction(1 << self.positions[-1] + self.position(steps))
        for i, digit in enumerate(known(Residue(scale))):
            columns.product(i, top, digit)

    def _clear(self, columns: Columns, column: int, known: Constants) -> None:
        """Add the multiple of p that clears the low bits of a column, and carry out the rest."""
        out, base = columns.out, 1 << self.width
        x = columns.get(column)
        if self.fixed and self.p % base == base - 1:  # x + m*p = (x - m) + m*(p + 1)
            m = out.low(x, self.width)
            modulus: Limbs = [out.constant(d) for d in digits_of(self.p + 1, self.positions)]
        else:
            inverse = known(Residue(Fraction(1), INVERSE))[0]
            m = out.emit(LaneDo.QUOTIENT, (x, inverse), base - 1, self.width) if x.high else ZERO
            modulus = known(Residue(Fraction(1), MODULUS))
        for i, digit in enumerate(modulus):
            if self.fixed and i and digit.high == 1:
                columns.add(column + i, m)
            else:
                columns.product(column + i, m, digit)
        columns.add(column + 1, out.shift_right(columns.take(column), self.width))

    def _result(self, columns: Columns, first: int) -> Limbs:
        last = first + self.limbs - 1
        self._carry_result(columns, range(first, last))
        columns.add(last, columns.out.shift_left(columns.take(last + 1), self.width))
        return [columns.take(column) for column in range(first, last + 1)]

    def _carry_result(self, columns: Columns, lower: range) -> None:
        for column in lower:
            columns.carry(column)


@dataclass(frozen=True)
class RoomyLayout(MontgomeryLayout):
    """Montgomery's form for packed kernels, with room in each limb and in R for a weighted sum.

    A sum of products is then a factor as it stands, and no carry waits for another.
    """

    @cached_property
    def tight(self) -> tuple[int, ...]:
        return (
            *((1 << self.width) + (1 << self.width >> 5),) * (self.limbs - 1),
            super().tight[-1],
        )

    @property
    def held(self) -> tuple[int, ...]:
        return (*(self.loosest,) * (self.limbs - 1), self.tight[-1] << self.multiplier - self.width)

    def _carry_result(self, columns: Columns, lower: range) -> None:
        columns.carry(*lower)
