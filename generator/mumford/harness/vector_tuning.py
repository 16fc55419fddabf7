"""The last round of `mumford tune`: time each vector path's batches against the scalar code."""

import ctypes
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mumford.curves import Curve
from mumford.driver.library import generate
from mumford.harness import native, timing
from mumford.harness.benchmark.batches import batch_sampler, check_batches
from mumford.harness.native.machines import host_features
from mumford.harness.native.protocol import ApiOp
from mumford.machine.vectors import VECTORS, Vectors, offered
from mumford_core.options import Options

LENGTHS = (16, 32, 64, 128)  # a forced path takes every batch of the first length
_SECONDS = 0.5  # of timing, for each path
_GAIN = 0.97  # the most time that a path may take, of the best other way's
_SWITCH = "mumford_tuned_features"

Times = dict[str, dict[int, float]]  # for each path and length, its time over that of a loop


def units_here(curve: Curve, options: Options) -> list[Vectors]:
    """The vector units of the target that this CPU has, in the order that outputs try them."""
    return [x for x in offered(options.target, curve.base.binary) if x.mask & host_features()]


def time_batches(curve: Curve, options: Options) -> Times:
    """Time `mul_batch_vartime` on each unit here, beside a loop of `mul_vartime` with that unit."""
    units = units_here(curve, options)
    features = (*(options.features or ()), *(x.name for x in units))
    output = generate(curve, replace(options, features=features))
    if any("mul_batch_vartime" in x.takes_over for x in output.module.algorithms):
        return {}  # whole scalars then take another method, which reads no tuned table
    held = {x.target for x in output.module.vector_paths if x.prefix == "batch"}
    if not (units := [x for x in units if x in held]):
        return {}
    with TemporaryDirectory(prefix="mumford-") as folder:
        switch = Path(folder) / "switch.h"
        switch.write_text(f"__attribute__((weak)) unsigned {_SWITCH};\n")
        flags = ["-include", str(switch), f"-D{options.prefix.upper()}_CPU_FEATURES={_SWITCH}"]
        library = native.build(output.files, flags)
    chosen, bits = ctypes.c_uint.in_dll(library.dll, _SWITCH), timing.scalar_bits(curve)
    scalar, times = host_features() & ~sum(x.mask for x in VECTORS), Times()
    for unit in units:
        chosen.value = scalar | unit.mask
        check_batches(library)
        batches = [batch_sampler(library, ApiOp.MUL_BATCH_VARTIME, bits, n) for n in LENGTHS]
        loop = timing.multiplication_sampler(library, bits)
        alone, *each = timing.minima([loop, *batches], _SECONDS)
        times[unit.name] = {n: x / alone for n, x in zip(LENGTHS, each, strict=True)}
    return times


def shortest_batches(times: Times) -> dict[str, int]:
    """Give each path the length from which it beats a loop and every later path, or 0 if none."""
    found = {}
    for place, (name, own) in enumerate(times.items()):
        later = [*times.values()][place + 1 :]
        losses = [n for n in LENGTHS if own[n] > min([_GAIN, *(x[n] / _GAIN for x in later)])]
        found[name] = next((n for n in LENGTHS if n > max(losses, default=0)), 0)
    return found
