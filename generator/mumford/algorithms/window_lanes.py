"""The window for public scalars, on formulas that are written for four lanes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mumford.algorithms.base import LibraryCore
from mumford.algorithms.estimates import MARGIN, NEVER, scalar_cycles, window_cycles, window_wins
from mumford.algorithms.kernels import Kernel, Purpose, make_kernel, normalisation_halves
from mumford.algorithms.vectors import VectorPath
from mumford.fields import PrimeField
from mumford.fields.lane_routines import choose_layout
from mumford.formulas.selection import DOUBLINGS_PER_ADDITION, Choice
from mumford.limbs.lanes import Overflow
from mumford.passes.bounds import Interface
from mumford.passes.lanes.lowering import loading, storing
from mumford.passes.lanes.packed import PackingManner, lower_packed
from mumford.passes.lanes.packs import in_order
from mumford.passes.lanes.programs import witnessed
from mumford.passes.lanes.written import pack_as_written
from mumford_core.curve import Curve
from mumford_core.ir.program import Program

_FOLDER = "g2/modified"  # the formulas that are written for lanes
_LANES = 4


class WindowLanes(NamedTuple):
    path: VectorPath
    kernels: tuple[Kernel, ...]  # those that enter and leave the path's coordinates
    choices: tuple[Choice, ...]

    @property
    def summary(self) -> str:
        return f"four products at a time for public scalars, with {self.path.target.bit.title}"


def window_lanes(core: LibraryCore) -> WindowLanes | None:
    """Pack the loop's steps, or return None if no family of CPUs would gain."""
    field, selector, unit = (
        core.field,
        core.selector,
        core.packing_unit and core.packing_unit.packed(_LANES),
    )
    if not (isinstance(core.subject, Curve) and isinstance(field, PrimeField)) or field.extension:
        return None
    if not (unit and core.leaves_method_open):
        return None
    dbl, madd, norm = (selector.shipped(f"{_FOLDER}/{job}") for job in ("dbl", "madd", "norm"))
    layout = choose_layout(field, unit.multiplier, folding=True)
    if not (dbl and madd and norm and layout):
        return None
    lift, steps = norm.formula.inputs[0].lift, []
    lift, programs, witness = witnessed(lift, [dbl.program, madd.program], selector.known)
    for name, program in zip(("dbl", "madd"), programs, strict=True):
        packing = pack_as_written(program, [in_order(x, _LANES) for x in program.inputs])
        try:
            steps.append(
                lower_packed(name, program, selector.known, packing, layout, PackingManner(True))
            )
        except Overflow:
            return None
    shares = (1, 1 / DOUBLINGS_PER_ADDITION)
    networks = (selector.network(core.group.ladder[x.name]) for x in steps)
    scalar = sum(
        x * scalar_cycles(selector.planner, y) for x, y in zip(shares, networks, strict=True)
    )
    packed = window_cycles(unit, [*zip(steps, shares, strict=True)])
    where = window_wins(unit, packed, scalar / MARGIN)
    if min(where[1:]) == NEVER:
        return None
    path = VectorPath.of(
        "window", unit, layout, loading(field, layout), storing(field, layout), *steps
    )
    kernels = dict(_conversions(core, lift, norm))
    named = {f"WINDOW_{job.upper()}": x.constant for job, x in kernels.items()}
    path = replace(
        path,
        inlined=("dbl", "madd"),
        files=("lanes_window.proc",),
        constants={"LANE_STATE": len(lift.outputs), "LANE_WITNESS": witness, **named},
        fewest={"WINDOWS": where},
    )
    return WindowLanes(path, tuple(kernels.values()), (dbl, madd, norm))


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
