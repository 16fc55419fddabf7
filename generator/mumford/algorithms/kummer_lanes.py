"""The Kummer ladder on vectors: one point in each lane, and one step's products in all of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

from mumford.algorithms.base import LibraryCore
from mumford.algorithms.estimates import (
    MARGIN,
    chained_cycles,
    fewest,
    packed_cycles,
    quickest_forms,
    scalar_cycles,
    worth_having,
)
from mumford.algorithms.kernels import Kernel
from mumford.algorithms.vectors import VectorPath
from mumford.fields import PrimeField
from mumford.fields.lane_routines import choose_layout, full_layout, late_layout
from mumford.fields.layouts import Layout
from mumford.limbs.lanes import Overflow
from mumford.machine.instructions import Work
from mumford.machine.speeds import FAMILIES, Speeds
from mumford.machine.vectors import Vectors
from mumford.passes import scheduling
from mumford.passes.lanes.lowering import loading, lower, storing
from mumford.passes.lanes.pacing import paced
from mumford.passes.lanes.packed import PackingManner, lower_packed
from mumford.passes.lanes.packing import pack
from mumford.passes.lanes.packs import Names, Packing, in_order
from mumford.passes.lanes.programs import with_signs, with_unit
from mumford.passes.lanes.timing import cycles
from mumford.passes.placement import Reduction
from mumford_core.ir.lanes import LaneDo, LaneKernel
from mumford_core.ir.network import Kind, Network
from mumford_core.ir.program import Program
from mumford_core.language.procedures import Constant

_LADDER_GAIN = 1.15  # the products of a Kummer step wait less for each other than others do
_PACKED_GAIN = 1.4  # and a packed step keeps its values in registers


@dataclass(frozen=True)
class VectorLadders:
    across: tuple[VectorPath, ...] = ()  # each runs one ladder in every lane
    packed: tuple[VectorPath, ...] = ()  # each spreads the products of one ladder over its lanes


def vector_ladders(
    core: LibraryCore, scalar: Kernel, network: Network, steps: Sequence[Program]
) -> VectorLadders:
    """Choose among `steps`: the lightest for a batch, and the quickest packed one for one ladder.

    `scalar` is the step that the scalar path takes, and `network` is its placed network.
    """
    field, known, targets = core.field, scalar.known, core.packing_targets
    assert isinstance(field, PrimeField)
    if not targets or field.extension:
        return VectorLadders()
    across, packed = [], []

    @cache
    def placed(program: Program) -> Network:
        return scheduling.place(program, known, scheduling.Style(Reduction.EAGER))

    @cache
    def packing(program: Program, width: int, eager: bool) -> Packing:
        return pack(placed(program), field.p, _lanes(program.inputs, width), eager)

    size, alone = len(scalar.program.inputs[0]), scalar_cycles(core.selector.planner, network)
    negates = _negates(placed(scalar.program), size)
    negated = [i for i in range(size) if negates[i] != negates[0]]
    steps = [_conjugate(x, negated, negates) for x in steps]
    padded = [with_unit(step, size) for step in steps]

    def quickest(target: Vectors, layout: Layout) -> VectorPath:
        """Pack the quickest step. If one vector holds both points, the step also swaps them."""
        manner = PackingManner(target.masks, swaps=target.lanes == 2 * size)
        full = full_layout(layout) if manner.swaps else None
        late = late_layout(layout) if manner.swaps else None
        lowered = []
        for x, y in product(padded, [full] if full else filter(None, (layout, late))):
            with suppress(Overflow):
                packs = packing(x, target.lanes, not full)
                lowered.append((lower_packed("step", x, known, packs, y, manner), y))
        if not lowered:
            raise Overflow
        families = _takers(target)
        step, layout = min(lowered, key=lambda x: sum(cycles(x[0], y) for y in families))
        kernels = loading(field, layout), storing(field, layout), paced(step)
        return replace(VectorPath.of("spread", target, layout, *kernels), inlined=("step",))

    for multiplier in dict.fromkeys(target.multiplier for target in targets):
        if not (layout := choose_layout(field, multiplier)):
            continue
        own = [target for target in targets if target.multiplier == multiplier]
        with suppress(Overflow):
            edges = [loading(field, layout), storing(field, layout)]
            wholes = (lower("step", x, known, placed(x), layout, uncarried=True) for x in steps)
            whole = min(wholes, key=_weight)
            for target in own:
                units = dict.fromkeys(filter(None, map(target.packed, (size, 2 * size))))
                spread = [quickest(unit, layout) for unit in units]
                single = _SingleLadders(alone, target, [x.kernels[-1] for x in spread])
                winners = quickest_forms(target, single.times)
                packed += [_fitted(spread[i], negated, where) for i, where in winners]
                path = VectorPath.of("surface", target, layout, *edges, whole)
                across.append(_fitted(path, negated, single.fewest_across(whole)))
    return VectorLadders(tuple(worth_having(core.options, across)), tuple(packed))


def _takers(target: Vectors) -> list[Speeds]:
    """The families that a packed step is chosen for. One that halves eight lanes prefers four."""
    families = [x for x in FAMILIES if target.name in x.vectors]
    return [x for x in families if target.lanes < 8 or x.ports[8].timings[Work.PLAIN].busy == 1]


class _SingleLadders:
    """The cycles of one ladder's step on each family: in each packed form, and then scalar."""

    def __init__(self, scalar: float, target: Vectors, packed: Sequence[LaneKernel]) -> None:
        self.target, self.times = target, dict[str, list[float]]()
        for family in (x for x in FAMILIES if target.name in x.vectors):
            lanes = [packed_cycles(target, x, family, _PACKED_GAIN) for x in packed]
            self.times[family.name] = [*lanes, chained_cycles(scalar, family) / MARGIN]

    def fewest_across(self, step: LaneKernel) -> tuple[int, ...]:
        """Say for how many ladders a partly idle vector of whole steps beats single ladders."""

        def wins(family: Speeds, n: int) -> bool:
            together = step.size / family.vectors[self.target.name] / _LADDER_GAIN
            return together < n * min(self.times[family.name])

        return fewest(self.target, self.target.lanes, wins)


def _fitted(path: VectorPath, negated: Sequence[int], where: tuple[int, ...]) -> VectorPath:
    """Give a path its procedures. It holds the `negated` coordinates as their negatives."""
    step = path.kernels[-1]
    if path.is_packed:  # even the ratios are projective, so the other coordinates serve as well
        others = [i for i in range(len(step.program.inputs[0])) if i not in negated]
        negated = min(negated, others, key=len)
    constants: dict[str, Constant] = {
        "PACKED": path.is_packed,
        "PACED": path.is_paced,
        "STEP_SWAPS": step.swaps,
        "SWAPS_BACK": step.in_place,
        "NEGATED": tuple(negated),
    }
    return replace(
        path, files=("lanes_kummer.proc",), constants=constants, fewest={"LADDERS": where}
    )


def _negates(network: Network, size: int) -> list[bool]:
    """Whether each coordinate of the double ends in a negation."""
    nodes = network.nodes
    last = {int(x.symbol): nodes[x.operands[0]] for x in nodes if x.kind is Kind.OUTPUT}
    return [last[i].kind is Kind.SUM and last[i].weights == (-1,) for i in range(size)]


def _conjugate(step: Program, negated: Sequence[int], negates: Sequence[bool]) -> Program:
    """Rewrite a step to hold the `negated` coordinates, and their ratios, as their negatives.

    The next sums absorb a sign at no cost. The double is projective, so its overall sign is free.
    """
    first, second, ratios = step.inputs
    names = [name for i in negated for name in (first[i], second[i], ratios[i - 1])]
    double = [i for i, negative in enumerate(negates) if negative]
    return with_signs(step, names, [*double, *(len(first) + i for i in negated)])


def _weight(kernel: LaneKernel) -> int:
    """Count a kernel's instructions. Products count twice, since fewer units execute them."""
    ops = (op for step in kernel.steps if step.routine for op in step.routine.ops)
    return kernel.size + sum(op.do in (LaneDo.MAC, LaneDo.MAC_LOW, LaneDo.MAC_HIGH) for op in ops)


def _lanes(inputs: Sequence[Sequence[str]], width: int) -> Names:
    """Assign inputs to lanes: the two points in order, and the ratios at the end of a vector."""
    pair, ratios = [*inputs[0], *inputs[1]], inputs[2]
    return [in_order(pair, width), [[*[""] * (width - len(ratios)), *ratios]]]
