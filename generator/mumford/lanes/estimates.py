"""Rough cycles, to tell whether lanes beat one scalar multiplication with an endomorphism.

The figures were fitted to AVX2 and ADX on an AMD Zen 3. That eight lanes do the work of
six is a guess.
"""

from collections.abc import Sequence

from mumford.fields import PrimeField
from mumford.kernels import Group, Kernel, c_name
from mumford.lanes.form import LaneKernel
from mumford.lanes.targets import Vectors
from mumford.schedule.bounds import Interface, estimate
from mumford.schedule.plans import Planner
from mumford.selection import role

_WORDS_PER_CYCLE = 3.4  # word operations
_PER_CYCLE = 2.3  # vector instructions


def scalar_cycles(planner: Planner, kernel: Kernel) -> float:
    top = planner.usual
    interface = Interface((top,) * len(kernel.program.inputs), top, True)
    return estimate(kernel.network, planner, interface, top) / _WORDS_PER_CYCLE


def most_pieces(
    field: PrimeField, group: Group, target: Vectors, kernels: Sequence[LaneKernel]
) -> int:
    """Lanes win until an endomorphism cuts the scalar ladder's doublings into more pieces."""
    sizes = {kernel.name: kernel.size for kernel in kernels}
    dbl, add = (
        sizes[f"{x}_before"] + sizes[f"{x}_after"] + 3 * sizes["mul"] for x in ("dbl", "add")
    )
    lanes = (dbl + add * 0.3) / _PER_CYCLE / min(target.lanes, 6)  # for each bit, as below
    lanes += 16 * field.limbs  # its share of the inversions
    product = (3.6 if field.radix > 1 else 2.6) * field.limbs**2 + 3
    steps = (c_name("_".join(role(group.ladder[x].formula))) for x in ("dbl", "madd"))
    dbl, add = (x.M + x.S + x.D for x in (group.kernels[name].counts for name in steps))
    return max((n for n in range(1, 13) if lanes < (dbl / n + add * 0.22) * product), default=1)
