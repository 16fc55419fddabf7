"""Timing on a shared machine: sample each contender briefly in turn, and keep its best time.

A sampler runs a loop in C for a fraction of a millisecond, on fresh random input, and returns
the nanoseconds of one operation.
"""

import ctypes
import math
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from mumford.curves import Curve
from mumford.harness.native.compilers import SOURCES, find_compiler
from mumford.harness.native.library import NativeLibrary, curve_request, load_shared
from mumford.harness.native.protocol import ApiOp, function_code
from mumford.models import reference_group
from mumford_core.fields.spec import Prime

Sampler = Callable[[], float]

LANES = 8  # independent operands in a timed field loop
SCALARS = 8  # in one sample, so that the minimum does not pick out one lucky scalar
_MIN_ROUNDS = 3


def minima(samplers: Sequence[Sampler], seconds: float) -> list[float]:
    """Call the samplers in turn for that many seconds, and give the least result of each.

    A turn is two samples. The first may have to wake a vector unit that the sampler before left
    idle, which would make a row's time depend on its neighbour. The order of the turns changes in
    each round, since Intel's clock stays low for a while after wide products.
    """
    best, end, rounds = [math.inf] * len(samplers), time.monotonic() + seconds, 0
    while samplers and (rounds < _MIN_ROUNDS or time.monotonic() < end):
        for i in Random(rounds).sample(range(len(samplers)), len(samplers)):
            best[i] = min(best[i], samplers[i](), samplers[i]())
        rounds += 1
    return best


def timer(dll: ctypes.CDLL, name: str) -> Callable[..., float]:
    """A C function that returns nanoseconds. Python's integers go to it as `size_t`."""
    function = getattr(dll, name)
    function.restype = ctypes.c_double

    def call(*arguments: Any) -> float:
        return float(function(*(ctypes.c_size_t(x) if type(x) is int else x for x in arguments)))

    return call


@cache
def yardsticks() -> ctypes.CDLL:
    with TemporaryDirectory(prefix="mumford-") as name:
        return load_shared(["-O2", SOURCES / "yardsticks.c"], Path(name), find_compiler())


def cycle_sampler() -> Sampler:
    """Times one clock cycle."""
    run, rounds = timer(yardsticks(), "time_cycles"), 20_000
    return lambda: run(rounds) / (8 * rounds)


def scalar_bits(curve: Curve) -> int:
    """The bits of a timed scalar: as many as the stated order has, or else the whole group."""
    return curve.order.bit_length() if curve.order else curve.genus * curve.bits


def random_scalar(random: Random, bits: int) -> bytes:
    return (random.getrandbits(bits) | 1 << (bits - 1)).to_bytes((bits + 7) // 8, "big")


def random_scalars(random: Random, bits: int) -> bytes:
    """The scalars of one sample, end to end."""
    return b"".join(random_scalar(random, bits) for _ in range(SCALARS))


def multiplication_sampler(
    library: NativeLibrary, bits: int, op: ApiOp = ApiOp.MUL_VARTIME
) -> Sampler:
    """Times the multiplication of a variable point, with its table and any final inversion."""
    curve, run, random = library.curve, timer(library.dll, "mumford_time_mul"), Random(0)
    assert curve, "a run-time output needs set_curve first"
    start = curve.generator if "subgroup" in op else library.from_seed(1)
    assert start, "only the generator is known to lie in the subgroup"
    point = reference_group(curve, library.manifest.field_bytes).encode(start)

    def sample() -> float:
        scalars = random_scalars(random, bits)
        return (
            run(ctypes.c_int(function_code(op)), point, scalars, len(scalars) // SCALARS, SCALARS)
            / SCALARS
        )

    return sample


def addition_sampler(library: NativeLibrary) -> Sampler:
    """Times the public `add`, which is affine."""
    run, count, random = timer(library.dll, "mumford_time_add"), 200, Random(0)

    def sample() -> float:
        assert library.curve, "a run-time output needs set_curve first"
        point = library.from_seed(random.getrandbits(64))
        law = reference_group(library.curve, library.manifest.field_bytes)
        return run(law.encode(point), count) / count

    return sample


def field_sampler(library: NativeLibrary, op: ApiOp, q: int) -> Sampler:
    """Times independent products, or a chain of inversions, in a field of q elements."""
    run, random = timer(library.dll, "mumford_time_field"), Random(0)
    rounds, size = 256 if op is ApiOp.FE_MUL else 8, library.manifest.field_bytes
    base = library.manifest.base or Prime(q)

    def sample() -> float:
        elements = b"".join(base.encode(random.randrange(1, q), size) for _ in range(LANES))
        return run(ctypes.c_int(function_code(op)), elements, rounds) / (rounds * LANES)

    return sample


def setup_sampler(library: NativeLibrary, curves: Sequence[Curve]) -> Sampler:
    """Times `curve_init` on each of the curves in turn."""
    run, size = timer(library.dll, "mumford_time_init"), library.manifest.field_bytes
    packed = b"".join(b"".join(curve_request(curve, size).operands) for curve in curves)
    return lambda: run(packed, len(curves)) / len(curves)


def time_multiplications(
    libraries: Sequence[NativeLibrary], scalar_bits: int, seconds: float
) -> list[float]:
    """The nanoseconds of one `mul_vartime` in each library, all on the same scalars."""
    return minima([multiplication_sampler(each, scalar_bits) for each in libraries], seconds)
