"""How fast each family of CPUs runs vector code, beside scalar code. `runtime/family.c` detects it.

The rates of Zen 3 and 4, Skylake and Ice Lake are fitted to timed batches; Intel's allow for the
lower clock that wide products bring. The others are scaled from those by the number and the width
of their vector multipliers, as Agner Fog's tables and Arm's optimisation guides give them.
"""

from collections.abc import Mapping
from typing import NamedTuple

from mumford.machine import pipes


class Speeds(NamedTuple):
    """Rates in one cycle. A unit that is not listed is one that the family lacks."""

    name: str
    words: float  # operations on words
    vectors: Mapping[str, float]  # instructions on limbs, or for `vpclmul` operations on words
    ports: pipes.Pipes  # of its vector units, if they are wide enough for packed kernels
    spills: float = 0.01  # what each limb past the ninth adds to the time of an instruction
    chained: float = 1.2  # the time of a scalar step that waits for the one before; timed on Zen 4


ZEN_3 = Speeds(
    "zen_3", 3.4, {"avx2": 3.1, "avx512f": 1.9, "ifma": 1.6, "vpclmul": 3.0}, pipes.ZEN_4
)
FAMILIES = (
    Speeds("zen_1", 2.8, {"avx2": 1.2}, pipes.ZEN_1),
    Speeds("zen_2", 3.0, {"avx2": 2.2}, pipes.ZEN_2),
    ZEN_3,
    Speeds("zen_5", 3.7, {"avx2": 3.0, "avx512f": 2.6, "ifma": 2.5, "vpclmul": 3.5}, pipes.ZEN_5),
    Speeds("skylake", 2.7, {"avx2": 1.6, "avx512f": 1.15}, pipes.SKYLAKE, 0.035),
    Speeds(
        "ice_lake",
        2.6,
        {"avx2": 2.0, "avx512f": 1.6, "ifma": 1.45, "vpclmul": 1.6},
        pipes.ICE_LAKE,
        chained=1.05,
    ),
    Speeds("neoverse", 2.0, {"neon": 1.5}, {}),
    Speeds("apple", 4.5, {"neon": 3.2}, {}),
)
