"""Pacing: holds a ladder to the speed of its vector instructions, so that few of them wait at once.

On a Zen 5 a simple vector instruction takes two cycles, not one, while the scheduler is full. A
loop that is bound by latency always fills it, because instructions enter faster than they finish.
So a paced kernel also runs a chain of integer products, which takes just as long as the kernel
would with the shorter latencies. Instructions retire in order, so the chain lets new ones in at
that rate. If the pace is too quick, the scheduler fills and the loop runs as it would without it.
"""

from dataclasses import replace
from itertools import accumulate, pairwise
from math import ceil

from mumford.machine import pipes
from mumford.machine.instructions import Work
from mumford.passes.lanes.timing import loop_cycles, loop_work
from mumford_core.ir.lanes import LaneKernel, LaneRoutine

_BEAT = 3  # the cycles of an integer product
_SLACK = 0.08  # the cycles that a pace allows each instruction for a poor port; fitted on Zen 5


def paced(kernel: LaneKernel) -> LaneKernel:
    """Give a pace to a ladder's step, if it is of the kind that a Zen 5 runs and would gain."""
    if (kernel.width, kernel.multiplier) != (8, 52) or not kernel.in_place:
        return kernel
    quick = loop_cycles(replace(kernel, pace=1), pipes.ZEN_5_PACED)  # any pace sets the order
    pace = ceil(quick + _SLACK * kernel.size)
    return replace(kernel, pace=pace) if pace < loop_cycles(kernel, pipes.ZEN_5[8]) else kernel


def beats(routine: LaneRoutine, pace: int) -> list[int]:
    """Spread a pace evenly: return the cycles to spend after each op, mostly in whole beats."""
    if not pace:
        return [0] * len(routine.ops)
    done = [0, *accumulate(x is not Work.NONE for x in loop_work(routine))]
    marks = (pace if x == done[-1] else pace * x // done[-1] // _BEAT * _BEAT for x in done)
    return [late - early for early, late in pairwise(marks)]
