"""The windows of genus 2, on formulas that are written for lanes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mumford.algorithms.base import LibraryCore
from mumford.algorithms.estimates import (
    MARGIN,
    family_cycles,
    quickest_forms,
    scalar_cycles,
    window_cycles,
)
from mumford.algorithms.kernels import Kernel, Purpose, make_kernel, normalisation_halves
from mumford.algorithms.vectors import VectorPath
from mumford.fields import PrimeField
from mumford.fields.lane_routines import choose_layout, roomy_layout
from mumford.fields.layouts import Layout
from mumford.formulas.selection import DOUBLINGS_PER_ADDITION, Choice
from mumford.limbs.lanes import Overflow
from mumford.machine.speeds import FAMILIES
from mumford.machine.vectors import Vectors
from mumford.passes.bounds import Interface
from mumford.passes.lanes.lowering import loading, storing
from mumford.passes.lanes.packed import PackingManner, lower_packed
from mumford.passes.lanes.packs import PackJob, in_order
from mumford.passes.lanes.programs import witnessed
from mumford.passes.lanes.timing import cycles
from mumford.passes.lanes.written import pack_as_written
from mumford_core.curve import Curve
from mumford_core.ir.lanes import LaneKernel
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation

_FOLDER = "g2/modified"  # the formulas that are written for lanes
_FEWEST_WORDS = 3  # of a prime in Montgomery's form; with two, lanes at best tie on a Zen 5
_SHARES = {"dbl": 1, "madd": 1 / DOUBLINGS_PER_ADDITION}  # the steps for each bit of a scalar


class WindowLanes(NamedTuple):
    paths: tuple[VectorPath, ...]
    kernels: tuple[Kernel, ...]  # those that enter and leave the paths' coordinates
    choices: tuple[Choice, ...]

    @property
    def summary(self) -> str:
        lanes = " or ".join("eight" if x.target.lanes == 8 else "four" for x in self.paths)
        return f"{lanes} lanes in the windows, with {self.paths[0].target.bit.title}"


def window_lanes(core: LibraryCore) -> WindowLanes | None:
    """Pack the loop's steps in four lanes and in eight. Keep each form that some CPU would take."""
    field, selector, whole = core.field, core.selector, core.packing_unit
    if not (isinstance(core.subject, Curve) and isinstance(field, PrimeField)) or field.extension:
        return None
    if not (whole and core.leaves_method_open):
        return None
    dbl, madd, norm = (selector.shipped(f"{_FOLDER}/{job}") for job in (*_SHARES, "norm"))
    layout = choose_layout(field, whole.multiplier, folding=True)
    if not layout and field.limbs >= _FEWEST_WORDS:
        layout = roomy_layout(field, whole.multiplier)
    if not (dbl and madd and norm and layout):
        return None
    known, lift = selector.known, norm.formula.inputs[0].lift
    lift, programs, witness = witnessed(lift, [dbl.program, madd.program], known)
    units, jobs = [*filter(None, map(whole.packed, (4, 8)))], [*zip(_SHARES, programs, strict=True)]
    try:
        forms = [[_packed(*job, known, layout, unit) for job in jobs] for unit in units]
    except Overflow:
        return None
    kernels = dict(_conversions(core, lift, norm))
    named = {f"WINDOW_{job.upper()}": x.constant for job, x in kernels.items()}
    edges = loading(field, layout), storing(field, layout)
    paths = tuple(
        replace(
            VectorPath.of("window", units[i], layout, *edges, *forms[i]),
            inlined=tuple(_SHARES),
            files=("lanes_window.proc",),
            constants={"LANE_STATE": len(lift.outputs), "LANE_WITNESS": witness, **named},
            fewest={"WINDOWS": where},
        )
        for i, where in quickest_forms(whole, _times(core, whole, forms))
    )
    return WindowLanes(paths, tuple(kernels.values()), (dbl, madd, norm)) if paths else None


def _packed(
    name: str, program: Program, known: Specialisation, layout: Layout, unit: Vectors
) -> LaneKernel:
    """Lower a formula. Each product in turn goes without carries, if the kernel is quicker so."""
    packing = pack_as_written(program, [in_order(x, unit.lanes) for x in program.inputs])
    families = [x for x in FAMILIES if unit.name in x.vectors]

    def lowered(carried: frozenset[int]) -> tuple[float, LaneKernel, frozenset[int]]:
        manner = PackingManner(unit.masks, carried=carried)
        kernel = lower_packed(name, program, known, packing, layout, manner)
        return sum(cycles(kernel, x) for x in families), kernel, carried

    products = [i for i, x in enumerate(packing.packs) if x.job is PackJob.PRODUCT]
    best = lowered(frozenset(products))
    for index in products if layout.leads else ():
        best = min(best, lowered(best[2] - {index}), key=lambda x: x[0])
    return best[1]


def _times(
    core: LibraryCore, unit: Vectors, forms: list[list[LaneKernel]]
) -> dict[str, list[float]]:
    """Time one bit on each family: in each form, and then in scalar code.

    Wide products may lower the clock, so eight lanes must win by a margin. A scalar formula of
    genus 2 has so many independent products that it does not wait for the one before.
    """
    selector = core.selector
    networks = ((selector.network(core.group.ladder[job]), n) for job, n in _SHARES.items())
    scalar = sum(n * scalar_cycles(selector.planner, x) for x, n in networks) / MARGIN
    packed = [window_cycles(unit, [(x, _SHARES[x.name]) for x in steps]) for steps in forms]
    margins = [MARGIN if steps[0].width == 8 else 1 for steps in forms]
    return {
        family.name: [
            *(x[family.name] * margin for x, margin in zip(packed, margins, strict=True)),
            family_cycles(scalar, family),
        ]
        for family in FAMILIES
        if unit.name in family.vectors
    }


def _conversions(core: LibraryCore, lift: Program, norm: Choice) -> Iterator[tuple[str, Kernel]]:
    before, after = normalisation_halves(norm)
    jobs = {
        "lift": (lift, None, Purpose.LIFT),
        "norm_before": (before, norm, Purpose.BEFORE_INVERSION),
        "norm_after": (after, norm, Purpose.FINISH_NORMALISING),
    }
    known = core.selector.known
    for job, (program, choice, purpose) in jobs.items():
        bounds = Interface((core.field.canonical,) * len(program.inputs), core.field.canonical)
        yield job, make_kernel(f"window_{job}", program, known, bounds, choice, purpose=purpose)
