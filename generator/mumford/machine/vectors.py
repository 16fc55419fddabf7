"""Chooses the vector units for which an output gets code."""

from mumford.machine import CPUS, find_target
from mumford.machine.cpu import Vectors
from mumford.machine.table import AVX2, AVX512F, IFMA
from mumford_core.options import Options

__all__ = ["AVX2", "AVX512F", "IFMA", "INLINED", "VECTORS", "Vectors", "offered", "wanted"]

VECTORS = tuple(unit for cpu in CPUS for unit in cpu.vectors)  # tried in this order at run time
INLINED = 120  # a routine of at most this many instructions is cheaper to repeat than to call


def offered(target: str, binary: bool) -> tuple[Vectors, ...]:
    """The vector units of a target that serve a binary field, or those that serve a prime one."""
    return tuple(x for x in find_target(target).vectors if binary == (x.multiplier == 0))


def wanted(options: Options, binary: bool, wins: bool) -> tuple[Vectors, ...]:
    """The units to generate code for. Unless vectors are known to win, `--features` must ask."""
    if not wins and options.features is None:
        return ()
    return tuple(x for x in offered(options.target, binary) if options.keeps(x.name))
