"""The order of a vector kernel's calls; the order and timing of a packed one's instructions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count

from mumford.fields.layouts import SHORT
from mumford.machine import pipes
from mumford.machine.cores import Clock, Core
from mumford.machine.instructions import Work
from mumford.machine.list_scheduler import list_schedule, longest_paths
from mumford.machine.speeds import ZEN_3, Speeds
from mumford.passes.lanes.fusing import fused
from mumford_core.ir.graph import renumber
from mumford_core.ir.lanes import LaneDo, LaneKernel, LaneOp, LaneRoutine, LaneStep, cost

_CARRY_LATENCY = 30  # it takes this many instructions of other calls to hide a product's carries
_CONFLICTS = 0.06  # cycles that an instruction loses to a poor choice of port; fitted on Zen 4
_WORK = {
    **dict.fromkeys((LaneDo.LOAD, LaneDo.CONST), Work.NONE),
    **dict.fromkeys((LaneDo.ADD, LaneDo.SUB, LaneDo.LOW, LaneDo.FLIP, LaneDo.MINUS), Work.PLAIN),
    **dict.fromkeys((LaneDo.SHL, LaneDo.SHR), Work.SHIFT),
    **dict.fromkeys((LaneDo.SHUFFLE, LaneDo.CHOOSE), Work.PERMUTE),
    **dict.fromkeys((LaneDo.MAC, LaneDo.MAC_LOW, LaneDo.MAC_HIGH, LaneDo.QUOTIENT), Work.PRODUCT),
}


def _work(op: LaneOp) -> Work:
    if op.do is LaneDo.SHUFFLE:
        reach = max(i ^ lane % len(op.lanes) for i, lane in enumerate(op.lanes))
        return (Work.PLAIN, Work.SHUFFLE, Work.PERMUTE)[min(reach, 2)]  # a blend moves no lane
    return _WORK[op.do]


def loop_work(routine: LaneRoutine) -> list[Work]:
    """The work of each op in a ladder, whose compiler moves what never changes out of the loop."""
    varies: list[bool] = []
    for op in routine.ops:
        is_state = op.do is LaneDo.CHOOSE or (op.do is LaneDo.LOAD and op.number == 0)
        varies.append(is_state or any(varies[x] for x in op.operands))
    return [_work(op) if x else Work.NONE for op, x in zip(routine.ops, varies, strict=True)]


def cycles(kernel: LaneKernel, family: Speeds = ZEN_3) -> float:
    """Estimate the time of a packed kernel on a family's ports."""
    core = family.ports[kernel.width]
    if kernel.pace and core is pipes.ZEN_5[8]:
        return kernel.pace
    return loop_cycles(kernel, core) + _CONFLICTS * kernel.size * core.timings[Work.PLAIN].busy


def loop_cycles(kernel: LaneKernel, core: Core) -> int:
    """Time a kernel in a loop that feeds it its own results, if each op gets the best port."""
    clock, routine, ends = Clock(core), in_starting_order(kernel), []
    names, results = map(str, count()), [""] * len(routine.outputs)
    for _ in range(2):
        values: list[str] = []
        for op in routine.ops:
            x, name = [values[i] for i in op.operands], next(names)
            if cost(op) == 2:  # a product, and then an addition or a mask
                clock.run(Work.PRODUCT, x[:2], [name])
                clock.run(Work.PLAIN, [name, *x[2:]], [name])
            else:
                clock.run(_work(op), x, [name])
            fed = op.do is LaneDo.LOAD and op.number == 0 and op.lanes[0] < len(results)
            values.append(results[op.lanes[0]] if fed else name)
        results = [values[i] for i in routine.outputs]
        ends.append(max(clock.done.values()))
    return ends[1] - ends[0]


def order_calls(kernel: LaneKernel) -> LaneKernel:
    """Order the calls so that few wait for a carry, and few values wait in memory.

    Among the calls that can start soonest, the one whose operand was used last goes first.
    A constant that no call reads is dropped: it was made for a sum that proved too long.
    """
    steps = kernel.steps
    sizes = {i: sum(map(cost, x.routine.ops)) for i, x in enumerate(steps) if x.routine}
    needs = {i: sizes.keys() & steps[i].operands for i in sizes}
    last_use, clock, turn = dict[int, int](), 0, 0

    def rank(index: int, ready: int) -> tuple[int, int]:
        return max(clock, ready), -max(last_use.get(x, 0) for x in steps[index].operands)

    def issue(index: int, ready: int) -> int:
        nonlocal clock, turn
        multiplies = any(len(term.factors) > 1 for term in steps[index].meaning[0])
        done = max(clock, ready) + sizes[index] + _CARRY_LATENCY * multiplies
        clock, turn = clock + sizes[index], turn + 1
        last_use.update({x: turn for x in (index, *steps[index].operands) if not steps[x].digits})
        return done

    calls = list_schedule(needs, rank, issue)
    read = {*kernel.outputs, *(x for step in steps for x in step.operands)}
    leaves = [i for i, x in enumerate(steps) if i not in sizes and (i in read or not x.digits)]
    return _in_order(kernel, leaves + calls)


def in_starting_order(kernel: LaneKernel) -> LaneRoutine:
    """A packed kernel as one routine, with urgent instructions first: a CPU runs the oldest ready.

    Long elements keep their order, which is chosen to spare registers. Products of 32 bits move
    only as whole calls, and only on four lanes, where a step has two chains to alternate.
    """
    if kernel.multiplier == 32:
        return fused(_by_depth(kernel) if kernel.width == 4 else kernel)
    routine, is_short = fused(kernel), len(kernel.steps[0].positions) <= SHORT
    return _ordered(routine, bool(kernel.pace)) if is_short else routine


def _by_depth(kernel: LaneKernel) -> LaneKernel:
    """Order the calls so that chains alternate, and one hides the carries of another.

    The call with the most calls ahead of it goes first, or else that with the most instructions.
    """
    sizes = [x.routine.size if x.routine else 0 for x in kernel.steps]
    needs = {i: set(x.operands) for i, x in enumerate(kernel.steps)}
    calls, work = longest_paths(needs, lambda _: 1), longest_paths(needs, sizes.__getitem__)
    return _in_order(kernel, sorted(needs, key=lambda i: (-calls[i], -work[i])))


def _in_order(kernel: LaneKernel, order: Sequence[int]) -> LaneKernel:
    steps, moved = renumber(kernel.steps, order, LaneStep.renumbered)
    return replace(kernel, steps=steps, outputs=tuple(moved[x] for x in kernel.outputs))


@lru_cache(64)
def _ordered(routine: LaneRoutine, paced: bool) -> LaneRoutine:
    """Take the op that can start soonest, and among those the one with the longest path ahead.

    The order is for a Zen 5, whose latencies are the longest unless the routine is `paced`.
    """
    core = pipes.ZEN_5_PACED if paced else pipes.ZEN_5[8]
    needs = {index: set(op.operands) for index, op in enumerate(routine.ops)}
    timings = [core.timings[x] for x in (loop_work(routine) if paced else map(_work, routine.ops))]
    paths = longest_paths(needs, lambda index: timings[index].latency)
    free = {port: 0 for timing in timings for port in timing.ports}  # the first cycle with room

    def rank(index: int, ready: int) -> tuple[int, int]:
        return max(ready, min(map(free.__getitem__, timings[index].ports), default=0)), -paths[
            index
        ]

    def issue(index: int, ready: int) -> int:
        (now, _), (latency, ports, _) = rank(index, ready), timings[index]
        if ports:
            free[next(port for port in ports if free[port] <= now)] = now + 1
        return now + latency

    return routine.in_order(list_schedule(needs, rank, issue))
