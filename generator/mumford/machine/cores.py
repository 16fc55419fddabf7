"""Families of out-of-order cores: their ports and latencies, and a clock that runs on them.

The figures are approximate. They steer the order of instructions, and no result depends on them.
Ports and latencies are those that `llvm-mca -instruction-tables` of LLVM 22 prints for the model
that `source` names, except where a comment says otherwise. Widths and windows are estimates, moves
are taken to be free, and loads to be early enough.
"""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mumford.machine.instructions import Work
from mumford_core.ir.words import Word

_NEVER = 1 << 60


class InstructionTiming(NamedTuple):
    latency: int
    ports: str = ""  # one character for each port that can take the work
    busy: int = 1  # the cycles for which it holds that port


@dataclass(frozen=True)
class Core:
    name: str
    source: str
    width: int  # the instructions that enter in one cycle
    window: int  # the instructions that can wait for their operands
    timings: Mapping[Work, InstructionTiming]
    deals: bool = False  # whether it hands out ports in turn, however busy each is


def timings(**named: InstructionTiming) -> dict[Work, InstructionTiming]:
    table = {Work[work.upper()]: timing for work, timing in named.items()}
    return {Work.NONE: InstructionTiming(0), Work.MOVE: InstructionTiming(0), **table}


# Intel's windows are a third of their schedulers. That size reproduces what an Ice Lake gains from
# a new order, which is 3 to 5% on fields of four words. Skylake's is scaled from it.
_INTEL = {
    "plain": InstructionTiming(1, "0156"),
    "carry": InstructionTiming(1, "06"),
    "shift": InstructionTiming(1, "06"),
    "funnel": InstructionTiming(3, "1"),
    "low": InstructionTiming(3, "1"),
    "product": InstructionTiming(4, "1"),
}
SKYLAKE = Core("Skylake", "skylake", 4, 24, timings(store=InstructionTiming(1, "4"), **_INTEL))
ICE_LAKE = Core(
    "Ice Lake and later",
    "icelake-server",
    5,
    32,
    timings(store=InstructionTiming(1, "49"), **_INTEL),
)
ZEN = Core(
    "Zen 3 to 5",
    "znver4",
    6,
    64,
    timings(
        store=InstructionTiming(1, "st"),  # measured on a Zen 4: two in a cycle, where LLVM has one
        plain=InstructionTiming(1, "0321"),
        carry=InstructionTiming(
            1, "0321"
        ),  # measured likewise: any port, where LLVM has one in a cycle
        shift=InstructionTiming(1, "21"),
        funnel=InstructionTiming(2, "21", 3),
        low=InstructionTiming(3, "1"),
        product=InstructionTiming(4, "1"),
    ),
    deals=True,  # measured on a Zen 4: n additions and m products take n/4 + m cycles or more
)
NEOVERSE = Core(
    "Neoverse",
    "neoverse-v1",
    8,
    64,
    timings(
        store=InstructionTiming(1, "st"),
        plain=InstructionTiming(1, "0123"),
        carry=InstructionTiming(1, "023"),
        shift=InstructionTiming(1, "0123"),
        funnel=InstructionTiming(3, "23"),
        low=InstructionTiming(2, "23"),
        high=InstructionTiming(3, "23"),
    ),
)
# LLVM has one model, Cyclone, for Apple's cores, and it may understate the later ones.
APPLE = Core(
    "Apple",
    "apple-m1",
    6,
    64,
    timings(
        store=InstructionTiming(4, "st"),
        plain=InstructionTiming(1, "0123"),
        carry=InstructionTiming(1, "0123"),
        shift=InstructionTiming(1, "01"),
        funnel=InstructionTiming(2, "01", 2),
        low=InstructionTiming(5, "3"),
        high=InstructionTiming(5, "3"),
    ),
)


class Clock:
    """Times instructions as a core would run them. They enter in order, and start when they can."""

    def __init__(self, core: Core) -> None:
        self.core = core
        self.now = 0.0  # when the next instruction enters
        self.done: dict[Word, int] = {}  # when each value and flag is ready
        self._waiting = [0] * core.window  # a heap of the latest starts
        self._turn = 0
        self._taken = {x: 0 for t in core.timings.values() for x in t.ports}  # a bit for each cycle

    def run(self, work: Work, reads: Sequence[Word], writes: Sequence[str]) -> int:
        """Enter an instruction, and return the cycle at which it is done."""
        if work is Work.NONE:
            return 0
        done, ready = self.done, 0
        for x in reads:
            if x in done and done[x] > ready:
                ready = done[x]
        end = self._finish(work, ready)
        for x in writes:
            done[x] = end
        return end

    def _finish(self, work: Work, ready: int) -> int:
        latency, ports, busy = self.core.timings[work]
        self.now += 1 / self.core.width
        if not ports:
            return ready
        if self.core.deals:
            self._turn += 1
            ports = ports[self._turn % len(ports)]
        if self.now < self._waiting[0]:
            self.now = self._waiting[0]
        if ready < self.now:
            ready = int(self.now)
        wait, chosen = _NEVER, ""
        for port in ports:
            taken = self._taken[port] >> ready
            if (first_free := (taken ^ taken + 1).bit_length() - 1) < wait:
                wait, chosen = first_free, port
                if not wait:
                    break
        self._taken[chosen] |= (1 << busy) - 1 << ready + wait
        heapq.heapreplace(self._waiting, ready + wait)
        return ready + wait + latency
