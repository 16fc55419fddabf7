"""A kernel that takes a secret bit is two kernels, and each must compute the formula."""

from dataclasses import replace

from mumford.lanes.form import Do, LaneKernel, Op, Step, Term


def for_each_secret(kernel: LaneKernel) -> list[LaneKernel]:
    if not kernel.chooses:
        return [kernel]
    turns = (0, kernel.width // 2)
    return [replace(kernel, steps=tuple(_turned(x, turn) for x in kernel.steps)) for turn in turns]


def _turned(step: Step, turn: int) -> Step:
    """The step where lane i of the first input holds what is named for lane i ^ turn."""
    if step.place == (0, 0):
        return replace(step, names=tuple(step.names[i ^ turn] for i in range(len(step.names))))
    if not step.routine or not step.routine.chooses:
        return step
    ops = tuple(
        Op(Do.SHUFFLE, op.operands * 2, lanes=tuple(i ^ turn for i in op.lanes))
        if op.do is Do.CHOOSE
        else op
        for op in step.routine.ops
    )
    meaning = tuple(
        tuple(Term(weight, tuple((x, i ^ turn) for x, i in factors)) for weight, factors in terms)
        for terms in step.meaning
    )
    return replace(step, routine=replace(step.routine, ops=ops), meaning=meaning)
