"""Estimates of cycles, which decide where vector code beats scalar code on each family of CPUs.

A table of `fewest` elements has an entry for a build that forces its paths, and then one for each
family. On a shorter batch, the path is not taken.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil

from mumford.algorithms.base import LibraryCore
from mumford.algorithms.kernels import Kernel, product_count
from mumford.algorithms.vectors import VectorPath
from mumford.fields.layouts import FEW
from mumford.machine.speeds import FAMILIES, ZEN_3, Speeds
from mumford.machine.vectors import VECTORS, Vectors
from mumford.passes import scheduling
from mumford.passes.bounds import Interface, estimate
from mumford.passes.counts import count
from mumford.passes.descent import products_in_product
from mumford.passes.lanes.programs import PRODUCT
from mumford.passes.lanes.timing import cycles
from mumford.passes.plans import Planner
from mumford.passes.specialise import specialise
from mumford_core.ir.lanes import LaneKernel
from mumford_core.ir.network import Network
from mumford_core.ir.program import Program
from mumford_core.options import Options

NEVER = 2**32 - 1  # as a count of elements
_FORCED = 16  # a forced path takes at least every batch of this length
_LONG_SCALAR = 16  # bytes
_LONG = 128  # a path that wins no batch of this length is not worth its risk
MARGIN = 1.05  # by which vectors must win, since an estimate is no better
_WORDS_PER_CYCLE = ZEN_3.words
_WINDOW_GAIN = 1.2  # the rate of a packed formula, over that of a batch; timed on Ice Lake
_INVERSION = 36  # operations on words, for each bit of the field
_UNFUSED = 1.5  # the cost of a scalar kernel that is a chain of calls, with its copies
_COMBING = 1.4  # and that of an addition from the generator's table, with its sign; fitted on Zen 4
_FEW_LIMBS = 0.85  # the time of an instruction, where a whole formula keeps to the registers
_WINDOW = 4
_ENTRIES = 8
_BITS_PER_ADDITION = 5  # of a single multiplication, with the additions that make its table

Programs = Mapping[str, tuple[Program, scheduling.Style]]


def scalar_cycles(planner: Planner, network: Network) -> float:
    top = planner.usual
    interface = Interface((top,) * len(network.inputs), top, True)
    # Above degree 2, the network of an estimate has one step for each operation in GF(p^k).
    whole = planner.field.extension
    weight = products_in_product(whole) if whole and whole.degree > 2 else 1
    return weight * estimate(network, planner, interface, top) / _WORDS_PER_CYCLE


def fewest(target: Vectors, most: int, wins: Callable[[Speeds, int], bool]) -> tuple[int, ...]:
    """Find for each family the length from which the path wins every batch, up to `most`."""

    def least(family: Speeds) -> int:
        """Return the length from which the path wins on one family of CPUs.

        Among batches that fill the same number of vectors, the shortest is the likeliest to lose.
        """
        if target.name not in family.vectors:
            return NEVER
        firsts = range((most - 1) // target.lanes * target.lanes + 1, 0, -target.lanes)
        lost = next((n for n in firsts if not wins(family, n)), 0)
        rest = range(lost + 1, min(lost + target.lanes - 1, most) + 1)
        won = next((n for n in rest if wins(family, n)), lost + target.lanes) if lost else 1
        return won if won <= min(most, _LONG) else NEVER

    found = [least(family) for family in FAMILIES]
    return min(*found, most, _FORCED), *found


def as_timed(estimated: Sequence[int], path: str, options: Options) -> tuple[int, ...]:
    """Correct a table by a tuning record. Batches shorter than any that was timed keep theirs."""
    table = [*estimated]
    for place, family in enumerate(FAMILIES, 1):
        timed = options.batches.get(family.name, {}).get(path)
        if timed is not None:
            table[place] = min(timed, table[place]) if 0 < timed <= _FORCED else timed or NEVER
    return tuple(table)


def worth_having(options: Options, paths: Iterable[VectorPath]) -> Iterator[VectorPath]:
    """Leave out the paths that no family of CPUs would take, unless `--features` asks for them."""
    for path in paths:
        if options.features is not None or any(min(x[1:]) < NEVER for x in path.fewest.values()):
            yield path


def _lane_cycles(
    target: Vectors, family: Speeds, instructions: float, limbs: int, degree: int = 1
) -> float:
    """Return the cycles of a batch's instructions, where elements of many limbs spill registers.

    `limbs` counts one coefficient of GF(p^degree), and a product works on two at a time. In GF(p),
    only the columns need registers, since a product reads its factors from memory.
    """
    excess = limbs - 15 if degree == 1 else 2 * limbs - 9
    spills = max(0, family.spills * (limbs - 9), target.spills * excess)
    short = _FEW_LIMBS if target.multiplier and limbs <= FEW else 1
    return (1 + spills) * short * instructions / family.vectors[target.name]


def fewest_cases(
    target: Vectors, load: LaneKernel, store: LaneKernel, step: LaneKernel, scalar: float
) -> tuple[int, ...]:
    """Say where a full vector of a kernel's cases beats `scalar` cycles of Zen 3 for each."""
    inputs, outputs = len(step.program.inputs[0]), len(step.outputs)
    size, limbs = step.size + inputs * load.size + outputs * store.size, len(step.steps[0].highs)
    moved = 3 * (inputs + outputs) * len(load.steps[0].highs)  # operations on words, for each case

    def wins(family: Speeds, _: int) -> bool:
        lanes = _lane_cycles(target, family, size, limbs)
        return MARGIN * lanes < target.lanes * (scalar * _WORDS_PER_CYCLE - moved) / family.words

    return fewest(target, 1, wins)


def packed_cycles(target: Vectors, kernel: LaneKernel, family: Speeds, gain: float) -> float:
    """A packed kernel waits for its own results, unless the unit is too slow to keep up.

    The unit sustains `gain` times the rate of a batch.
    """
    rate = family.vectors[target.name if kernel.width == 8 else "avx2"]
    spills = target.spills * max(0, len(kernel.steps[0].positions) - 9)
    return (1 + spills) * max(cycles(kernel, family), kernel.size / rate / gain)


def family_cycles(scalar: float, family: Speeds) -> float:
    """Turn `scalar_cycles`, which are those of Zen 3, into the cycles of this family."""
    return scalar * _WORDS_PER_CYCLE / family.words


def chained_cycles(scalar: float, family: Speeds) -> float:
    """Turn `scalar_cycles` into the time of a step that waits for the one before."""
    return family.chained * family_cycles(scalar, family)


def window_cycles(target: Vectors, steps: Sequence[tuple[LaneKernel, float]]) -> dict[str, float]:
    """Time some packed steps, each with its count, on every family that has the unit."""
    return {
        family.name: sum(packed_cycles(target, x, family, _WINDOW_GAIN) * n for x, n in steps)
        for family in FAMILIES
        if target.name in family.vectors
    }


def window_wins(target: Vectors, packed: Mapping[str, float], scalar: float) -> tuple[int, ...]:
    """Say where these `window_cycles` beat `scalar` cycles of Zen 3."""
    return fewest(target, 1, lambda x, _: packed[x.name] < chained_cycles(scalar, x))


def quickest_forms(
    target: Vectors, times: Mapping[str, Sequence[float]]
) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield each packed form that is the quickest somewhere, with the fewest bytes of its scalars.

    `times` has the cycles of each form on each family, and last those of scalar code. A build that
    forces the unit leaves short scalars to a second form, so that checks reach both.
    """

    def wins(form: int, family: Speeds, _: int) -> bool:
        return times[family.name].index(min(times[family.name])) == form

    forms = range(max(map(len, times.values())) - 1)
    tables = (fewest(target, 1, partial(wins, form))[1:] for form in forms)
    found = [(form, table) for form, table in enumerate(tables) if min(table) < NEVER]
    for form, table in found:
        yield form, (1 if form == found[-1][0] else _LONG_SCALAR, *table)


def shares_win(
    core: LibraryCore,
    unit: Vectors,
    product: LaneKernel,
    steps: Sequence[tuple[Program, int]],
    addition: Kernel,
    additions: int,
) -> tuple[int, ...]:
    """Say where some steps in lanes, each with its count, beat so many scalar additions."""
    share = sum(times * product_count(program) for program, times in steps)
    network = scheduling.place(addition.program, addition.known, addition.style)
    each = _COMBING * scalar_cycles(core.selector.planner, network)
    words = additions * each * _WORDS_PER_CYCLE

    def wins(family: Speeds, _: int) -> bool:
        return MARGIN * share * product.size / family.vectors[unit.name] < words / family.words

    return fewest(unit, 1, wins)


def sharing_pays(core: LibraryCore, halves: Programs, product: LaneKernel) -> bool:
    """Whether affine steps that share inversions beat the steps of a single multiplication.

    This compares a batch of six vectors of eight lanes, on Zen 4, by the products of each step.
    """
    selector, family = core.selector, ZEN_3

    def products(*networks: Network) -> int:
        return sum(x.M + x.S + x.D for x in map(count, networks))

    saved, trick = 0.0, specialise(PRODUCT, selector.known)
    for job, step, share in (("dbl", "dbl", 1), ("add", "madd", 1 / _WINDOW)):
        parts = (specialise(halves[f"{job}_{x}"][0], selector.known) for x in ("before", "after"))
        saved += share * (
            products(selector.network(core.group.ladder[step])) - products(*parts, *[trick] * 3)
        )
    units = (x for x in VECTORS if x.multiplier == product.multiplier)
    rate = family.vectors[max(units, key=lambda x: x.lanes).name]
    sharing = (_INVERSION * core.field.bits + 24 * _words(core, PRODUCT)) / family.words
    saved /= products(trick)  # a product in GF(p^2) is several
    return saved * product.size / rate > (1 + 1 / _WINDOW) * sharing / 6


def _words(core: LibraryCore, program: Program) -> float:
    """Return the operations on words that scalar code takes for a program."""
    network = scheduling.place(program, core.selector.known, scheduling.Style())
    return scalar_cycles(core.selector.planner, network) * _WORDS_PER_CYCLE


@dataclass(frozen=True)
class ScalarCosts:
    """The operations on words of scalar code. Scalars have the size of the group."""

    core: LibraryCore
    halves: Programs
    pieces: int  # into which a scalar is split
    capacity: int  # the sums that share an inversion

    @cached_property
    def product(self) -> float:
        return _words(self.core, PRODUCT)

    @property
    def inversion(self) -> float:
        return _INVERSION * self.core.field.bits

    @property
    def bits(self) -> int:
        return self.core.subject.genus * self.core.field.elements.bits

    @cached_property
    def addition(self) -> float:
        """One sum of a batch, without its inversion."""
        halves = sum(_words(self.core, self.halves[x][0]) for x in ("add_before", "add_after"))
        return _UNFUSED * (halves + 3 * self.product)

    @cached_property
    def per_bit(self) -> float:
        selector, ladder = self.core.selector, self.core.group.ladder
        networks = (selector.network(ladder[x]) for x in ("dbl", "madd"))
        dbl, add = (scalar_cycles(selector.planner, x) * _WORDS_PER_CYCLE for x in networks)
        return dbl / self.pieces + add / _BITS_PER_ADDITION

    @cached_property
    def multiplication(self) -> float:
        return (self.bits * self.per_bit + 2 * self.inversion) * self.core.public_share


@dataclass(frozen=True)
class BatchCosts:
    """Compares a batch on one path with the scalar code."""

    scalar: ScalarCosts
    path: VectorPath

    def fewest_sums(self, capacity: int) -> tuple[int, ...]:
        """Scalar code shares its inversions too."""
        scalar = self.scalar

        def wins(family: Speeds, n: int) -> bool:
            moves = self._lanes(family, "load", "load", "store") + self._transposing(family, 3)
            each = self._step(family, "add") + 2 * scalar.core.subject.genus * moves
            alone = n * scalar.addition + ceil(n / scalar.capacity) * scalar.inversion
            return MARGIN * self._batch(family, n, capacity, each, 1) < alone / family.words

        return fewest(self.path.target, 2 * capacity, wins)

    def fewest_multiples(self, capacity: int, affine: bool, entry: int) -> tuple[int, ...]:
        """Say from how many multiples a batch wins in lanes.

        An element of a table takes `entry` registers.
        """

        def wins(family: Speeds, n: int) -> bool:
            lanes = self._batch(family, n, capacity, *self._multiple(family, affine, entry))
            return MARGIN * lanes < n * self._alone(family)

        return fewest(self.path.target, max(2 * capacity, _LONG), wins)

    def fewest_curves(self) -> tuple[int, ...]:
        """Say from how many curves a batch wins in lanes.

        Each lane makes its table alone, so only the loop is compared.
        """

        def wins(family: Speeds, n: int) -> bool:
            lanes = self._lanes(family, *["ladder_dbl"] * _WINDOW, "ladder_madd")
            return MARGIN * lanes < n * _WINDOW * self.scalar.per_bit / family.words

        return fewest(self.path.target, self.path.target.lanes, wins)

    def _alone(self, family: Speeds) -> float:
        """The cycles of one multiplication, which is packed where the CPU has a unit this wide."""
        scalar, unit = self.scalar, self.scalar.core.packing_unit
        times = [scalar.multiplication / family.words]
        per_bit = scalar.core.packed_per_bit.get(family.name)
        if per_bit and unit and unit.lanes == self.path.target.lanes:
            times.append(scalar.bits * per_bit + 2 * scalar.inversion / family.words)
        return min(times)

    def _multiple(self, family: Speeds, affine: bool, entry: int) -> tuple[float, float]:
        """Return the cycles of one vector's multiplications, and the inversions that all share."""
        bits, pieces, genus = self.scalar.bits, self.scalar.pieces, self.scalar.core.subject.genus
        doublings, additions = bits / pieces, bits / _WINDOW
        ends = _ENTRIES + 2 * pieces  # the steps for the table, and the last ones
        term = 2 * genus * entry * (_ENTRIES + 2) / family.vectors[self.path.target.name]
        # Without a kernel for negatives, a second table is filled and scanned.
        term += self._lanes(family, "neg") if "neg" in self._sizes else term
        ends += 0 if "neg" in self._sizes else _ENTRIES
        term += self._transposing(family, 2)
        term += (pieces - 1) / 2 * self._lanes(family, "image") if pieces > 1 else 0
        total = ends * self._step(family, "add") + additions * term
        if affine:
            dbl, add = self._step(family, "dbl"), self._step(family, "add")
            return total + doublings * dbl + additions * add, ends + doublings + additions
        dbl, add = self._lanes(family, "ladder_dbl"), self._lanes(family, "ladder_madd")
        return total + doublings * dbl + additions * add, ends + 1

    def _batch(
        self, family: Speeds, n: int, capacity: int, each: float, inversions: float
    ) -> float:
        lanes = self.path.target.lanes
        sharing = (self.scalar.inversion + 3 * lanes * self.scalar.product) / family.words
        sharing += self._lanes(family, "load", "store", "store") + self._transposing(family, 3)
        return ceil(n / lanes) * each + ceil(n / capacity) * inversions * sharing

    def _step(self, family: Speeds, job: str) -> float:
        return self._lanes(family, f"{job}_before", f"{job}_after", "mul", "mul", "mul")

    def _lanes(self, family: Speeds, *names: str) -> float:
        size, degree = sum(self._sizes[x] for x in names), self.scalar.core.field.degree
        return _lane_cycles(self.path.target, family, size, self.path.limbs, degree)

    def _transposing(self, family: Speeds, elements: int) -> float:
        """The cycles that move so many elements between words and lanes."""
        return 3 * elements * self.path.target.lanes * self.scalar.core.field.limbs / family.words

    @cached_property
    def _sizes(self) -> dict[str, float]:
        core = self.scalar.core
        sizes = {x.name: x.size + 8.0 for x in self.path.kernels}
        wide = {x.name.removeprefix("batch_"): _words(core, x.program) for x in self.path.carryless}
        return sizes | wide
