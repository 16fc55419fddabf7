"""Cycles for one inversion by each method: python bench/inversion.py [PRIME ...]

Every sample is a chain of inversions from a fresh element, and its end is checked.
"""

import ctypes
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from mumford.curves import load_curve, parse_field
from mumford.driver.library import generate
from mumford.harness.native import find_compiler
from mumford.harness.native.library import load_shared
from mumford.harness.native.machines import cpu_name
from mumford.harness.timing import Sampler, cycle_sampler, minima
from mumford_core.errors import CheckFailed
from mumford_core.files import write_files

CHAIN = 32


def compile_methods(p: int) -> ctypes.CDLL:
    # The C beside this file calls inner functions, which must keep all their parameters.
    with patch("mumford.printers.shared.reach.tidied", lambda units, *_: units):
        files = generate(p).files
    source = Path(__file__).resolve().with_suffix(".c")
    arguments: list[str | Path] = ["-O2", "-I.", *["-DMERSENNE_61"] * (p == 2**61 - 1), source]
    with TemporaryDirectory() as name:
        write_files(Path(name), files)
        try:
            return load_shared([*arguments, "-DWITH_GMP", "-lgmp"], Path(name), find_compiler())
        except CheckFailed:
            print("GMP is skipped; install it with: apt install libgmp-dev")
            return load_shared(arguments, Path(name), find_compiler())


def sampler(dll: ctypes.CDLL, which: int, p: int) -> Sampler:
    random, size = Random(0), (p.bit_length() + 7) // 8

    def sample() -> float:
        x = step = random.randrange(1, p)
        buffer = ctypes.create_string_buffer(x.to_bytes(size, "big"), size)
        nanoseconds: float = dll.time_method(which, buffer, CHAIN)
        for _ in range(CHAIN):
            x = (pow(x, -1, p) + step) % p
        if buffer.raw != x.to_bytes(size, "big"):
            raise CheckFailed(f"{dll.method_name(which).decode()} is wrong from {step:#x}")
        return nanoseconds / CHAIN

    return sample


def main(texts: list[str]) -> None:
    print(f"{cpu_name()}, {find_compiler().version()}")
    curves = ("g3-p64", "generic1271", "brainpoolP256r1", "brainpoolP512r1")
    for text in texts or ["2^61 - 1", *(load_curve(name).field for name in curves)]:
        p = parse_field(text).size
        if p.bit_length() < 48:
            sys.exit(f"{text}: the rivals assume that no chain meets 0, so use 48 bits or more")
        dll = compile_methods(p)
        dll.method_name.restype, dll.time_method.restype = ctypes.c_char_p, ctypes.c_double
        names: list[str] = []
        while name := dll.method_name(len(names)):
            names.append(name.decode())
        cycle, *times = minima(
            [cycle_sampler(), *(sampler(dll, i, p) for i in range(len(names)))], 3
        )
        print(f"\n{text[:24]} ({p.bit_length()} bits)")
        for name, time in zip(names, times, strict=True):
            print(f"  {name:26}{time / cycle:9,.0f} cycles{time / times[0]:7.2f}")


if __name__ == "__main__":
    main(sys.argv[1:])
