"""The vector paths of a user's kernel, on which a batch runs one case in each lane."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mumford.algorithms.base import vector_targets
from mumford.algorithms.batch_lanes import STACK
from mumford.algorithms.estimates import fewest_cases, scalar_cycles, worth_having
from mumford.algorithms.kernels import Kernel
from mumford.algorithms.vectors import VectorPath
from mumford.fields import PrimeField
from mumford.fields.lane_routines import unpacked_layout
from mumford.limbs.lanes import Overflow
from mumford.passes import scheduling
from mumford.passes.descent import descend
from mumford.passes.lanes.lowering import loading, lower, storing
from mumford.passes.lanes.programs import with_guards_as_result
from mumford.passes.plans import Planner
from mumford_core.ir.lanes import LaneKernel
from mumford_core.language.procedures import Constant
from mumford_core.options import Options

GROUP = "USER_PATHS"  # the paths of all the kernels; each names its own as its LANE_OWNER


def kernel_paths(kernel: Kernel, planner: Planner, options: Options) -> tuple[VectorPath, ...]:
    """Return the vector paths that are worth having for a user's kernel.

    A kernel that divides has none, since its batches share inversions instead.
    """
    field = planner.field
    if kernel.inverts or not (isinstance(field, PrimeField) and field.prime):
        return ()
    return tuple(worth_having(options, _paths(kernel, field, planner, options)))


def _paths(
    kernel: Kernel, field: PrimeField, planner: Planner, options: Options
) -> Iterator[VectorPath]:
    if not (targets := vector_targets(field, 1, options)):
        return
    program, known = with_guards_as_result(kernel.program), kernel.known
    descended = descend(program, known)
    network = scheduling.place(*descended, kernel.style)
    alone = scalar_cycles(planner, scheduling.place(kernel.program, known, kernel.style))
    constants: dict[str, Constant] = {
        "LANE_OWNER": kernel.name,
        "LANE_INPUTS": len(program.inputs[0]),
        "LANE_OUTPUTS": len(kernel.program.outputs),
    }
    for multiplier in dict.fromkeys(target.multiplier for target in targets):
        if not (layout := unpacked_layout(field, multiplier)):
            continue
        with suppress(Overflow):  # a kernel may have sums too long for these limbs
            step = lower("step", *descended, network, layout)
            kernels = loading(field, layout), storing(field, layout), step
            for target in (x for x in targets if x.multiplier == multiplier):
                if 8 * target.words * layout.limbs * _kept(step) <= STACK and not _permutes(step):
                    yield replace(
                        VectorPath.of(f"{kernel.name}_lanes", target, layout, *kernels),
                        shared_group=GROUP,
                        files=("lanes_kernel.proc",),
                        constants=constants,
                        origins={"step": (program, known)} if field.extension else {},
                        fewest={"CASES": fewest_cases(target, *kernels, alone)},
                    )


def _kept(step: LaneKernel) -> int:
    """The most values that the stack may hold."""
    return len(step.outputs) + sum(bool(x.routine or x.place) for x in step.steps)


def _permutes(step: LaneKernel) -> bool:
    """Whether a result that may take the place of the inputs holds a bare copy of one."""
    same_type = len(step.outputs) == len(step.program.inputs[0])
    return same_type and any(step.steps[x].place for x in step.outputs)
