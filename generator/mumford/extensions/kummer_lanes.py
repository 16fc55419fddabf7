"""The Kummer ladder on vectors: one point in each lane, and one step's products in four lanes."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from mumford import pipeline
from mumford.extensions.base import Site
from mumford.extensions.batch import unit_context, vector_targets
from mumford.fields import PrimeField
from mumford.lanes.builder import Overflow
from mumford.lanes.form import Do, LaneKernel
from mumford.lanes.lowering import loading, lower, storing
from mumford.lanes.packed import lower_packed
from mumford.lanes.packing import WIDTH, pack
from mumford.lanes.programs import with_signs, with_unit
from mumford.lanes.routines import choose_layout
from mumford.program import Program
from mumford.schedule.network import Kind, Network
from mumford.schedule.placement import Reduction
from mumford.schedule.specialise import Known

# By multiplier: a packed step beats the scalar one only with at most this share of the instructions
# that the step takes unpacked. A quarter would be no idle lane and no shuffle.
_PACKED_SHARE = {32: 0.4, 52: 0.55}


def vector_ladders(
    site: Site, step: Program, steps: Sequence[Program], known: Known
) -> dict[str, Any]:
    """The scalar ladder's step is packed. A batch takes the lightest of them all."""
    field, across, packed, made = site.field, [], [], list[LaneKernel]()
    assert isinstance(field, PrimeField)
    targets = vector_targets(site)
    if not targets:
        return {"across": (), "packed": (), "stack": {"across": 0, "packed": 0}}

    def placed(program: Program) -> Network:
        return pipeline.place(program, known, pipeline.Style(Reduction.EAGER))

    size = len(step.inputs[0])
    negates = _negates(placed(step), size)
    negated = [i for i in range(size) if negates[i] != negates[0]]
    networks = {y: placed(y) for y in (_conjugate(x, negated, negates) for x in steps)}
    padded = with_unit(_conjugate(step, negated, negates), size)
    packing = pack(placed(padded), field.p, _lanes(padded.inputs))
    for multiplier in dict.fromkeys(target.multiplier for target in targets):
        if not (layout := choose_layout(field, multiplier)):
            continue
        own = [target for target in targets if target.multiplier == multiplier]
        narrow = [x for x in (target.packed() for target in own) if x]
        with suppress(Overflow):
            edges = [loading(field, layout), storing(field, layout)]
            wholes = (lower("step", x, known, y, layout) for x, y in networks.items())
            whole = min(wholes, key=_weight)
            unit = unit_context("surface", [*edges, whole], layout, field)
            across += [{"target": target, **unit} for target in own]
            made += [*edges, whole]
            spread = lower_packed("step", padded, known, packing, layout)
            if narrow and spread.size <= _PACKED_SHARE[multiplier] * whole.size:
                unit = unit_context("packed", [*edges, spread], layout, field, "step")
                packed += [{"target": target, **unit} for target in narrow]
                made.append(spread)
    ways = {"across": across, "packed": packed}
    stack = {way: max(map(_stack, paths), default=0) for way, paths in ways.items()}
    return {**ways, "stack": stack, "negated": negated, "lane_kernels": tuple(made)}


def _negates(network: Network, size: int) -> list[bool]:
    """Whether each coordinate of the double ends in a negation."""
    nodes = network.nodes
    last = {int(x.symbol): nodes[x.operands[0]] for x in nodes if x.kind is Kind.OUTPUT}
    return [last[i].kind is Kind.SUM and last[i].weights == (-1,) for i in range(size)]


def _conjugate(step: Program, negated: Sequence[int], negates: Sequence[bool]) -> Program:
    """Hold those coordinates, and so their ratios, as their negatives: the next sums take a sign
    at no cost. The double may change its sign as a whole, since it is projective."""
    first, second, ratios = step.inputs
    names = [name for i in negated for name in (first[i], second[i], ratios[i - 1])]
    double = [i for i, negative in enumerate(negates) if negative]
    return with_signs(step, names, [*double, *(len(first) + i for i in negated)])


def _weight(kernel: LaneKernel) -> int:
    """Products count twice, since fewer of a CPU's units take them."""
    ops = (op for step in kernel.steps if step.routine for op in step.routine.ops)
    return kernel.size + sum(op.do in (Do.MAC, Do.MAC_LOW, Do.MAC_HIGH) for op in ops)


def _stack(path: dict[str, Any]) -> int:
    """Bytes for the ladder's own elements, and for the step's with no register at all."""
    return int(8 * path["target"].lanes * (20 * path["limbs"] + path["unit"].registers))


def _lanes(inputs: Sequence[Sequence[str]]) -> list[list[Sequence[str]]]:
    """The two points fill lanes in order, as the results do. The ratios end their own vector."""
    pair, ratios = [*inputs[0], *inputs[1]], inputs[2]
    state: list[Sequence[str]] = [pair[i : i + WIDTH] for i in range(0, len(pair), WIDTH)]
    return [state, [[*[""] * (WIDTH - len(ratios)), *ratios]]]
