"""Runs a kernel on two sets of operands at once, so that one fills the waits of the other.

A CPU looks only a few hundred instructions ahead, which is less than one turn of a loop over a
kernel. A formula on short elements is then a chain of products that wait for each other.
"""

from collections.abc import Iterable
from dataclasses import replace

from mumford.machine.vectors import INLINED
from mumford_core.ir.lanes import LaneKernel, LaneStep
from mumford_core.ir.program import FieldOp, Program

TWICE = "_twice"  # ends the name of such a kernel


def twice(kernel: LaneKernel) -> LaneKernel:
    """Alternate the calls of two copies. Each operand, and the result, is an array of two."""
    steps = list[LaneStep]()
    first, second = dict[int, int](), dict[int, int]()
    for index, step in enumerate(kernel.steps):
        first[index] = len(steps)
        steps.append(step.renumbered(first))
        if step.place:
            operand, at = step.place
            place = operand, at + len(kernel.program.inputs[operand])
            steps.append(replace(step, place=place, names=tuple(map(_second, step.names))))
        elif step.routine:
            steps.append(step.renumbered(second))
        second[index] = len(steps) - 1
    return replace(
        kernel,
        name=kernel.name + TWICE,
        program=_both(kernel.program),
        steps=tuple(steps),
        outputs=tuple(moved[x] for moved in (first, second) for x in kernel.outputs),
    )


def code_size(kernels: Iterable[LaneKernel]) -> int:
    """Count the instructions in the code of these kernels, where a long routine stands once."""
    calls = [step.routine for x in kernels for step in x.steps if step.routine]
    repeated = sum(x.size for x in calls if x.size <= INLINED)
    return repeated + sum(x.size for x in set(calls) if x.size > INLINED)


def _second(name: str) -> str:
    return f"{name}'"


def _both(program: Program) -> Program:
    size = len(program.steps)
    copies = (
        replace(
            step,
            operands=tuple(x + size for x in step.operands),
            name=_second(step.name) if step.op is FieldOp.INPUT else step.name,
        )
        for step in program.steps
    )
    return Program(
        (*program.steps, *copies),
        tuple((*names, *map(_second, names)) for names in program.inputs),
        (*program.outputs, *(x + size for x in program.outputs)),
    )
