"""How far each headline operation is from the multiplier's limit: python bench/limits.py

Callgrind counts the instructions that one operation executes. The limit is the time that its
multiplications alone would take, back to back. This needs x86-64, valgrind and objdump.
"""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from mumford.curves import load_curve
from mumford.files import write_files
from mumford.library import generate
from mumford.native import find_compiler
from mumford.native.leaks import with_long_moves
from mumford.native.machines import cpu_name, host_features
from mumford.timing import scalar_bits

# Cycles from the start of one to that of the next, on AMD's Zen 3 and Zen 4.
SPACING = {"mulx": 1, "mul": 1, "imul": 1, "vpmuludq": 0.5, "vpclmul": 2}
VALGRIND_RUNS = 1 | 2 | 16 | 64  # of the bits in runtime/cpu.h
SCALAR = VALGRIND_RUNS & ~64
_ONE = "for (int i = 0; i < 8; i++) c_{}(r, a + i, k + i * LEN, LEN)"
_KUMMER = "for (int i = 0; i < 8; i++) c_kummer_mul(images, surface + i, k + i * LEN, LEN)"
# The C statement, how many operations it runs, and the CPU features that it may use.
WORK = {
    **{x: (_ONE.format(x), 8, SCALAR) for x in ("mul_vartime", "mul", "mul_regular")},
    "kummer_mul, scalar": (_KUMMER, 8, SCALAR),
    "kummer_mul": (_KUMMER, 8, VALGRIND_RUNS),
    "kummer_mul_batch": ("c_kummer_mul_batch(images, surface, k, LEN, 32)", 32, VALGRIND_RUNS),
    "mul_batch_vartime": ("c_mul_batch_vartime(r, a, k, LEN, N)", 256, VALGRIND_RUNS),
    "add_batch": ("c_add_batch(r, a, b, N)", 256, VALGRIND_RUNS),
}
ROWS = {
    "P-256": ("mul_vartime", "mul", "mul_batch_vartime"),
    "brainpoolP256r1": ("mul_vartime",),
    "generic1271": ("mul_vartime", "mul_batch_vartime"),
    "gaudry-schost": ("kummer_mul, scalar", "kummer_mul", "kummer_mul_batch"),
    "g3-sutherland61": ("mul_vartime", "mul_batch_vartime", "add_batch"),
    "c2tnb191v1": ("mul_vartime",),
    "g2-bin95-hx": ("mul_vartime",),
    "g3-bin63-h1": ("mul_vartime",),
}


def run(folder: Path, *command: str) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def executed(folder: Path) -> tuple[Counter[str], Counter[str]]:
    """The instructions of one call of `profiled`, by mnemonic and by function."""
    listing = {}
    for line in run(folder, "objdump", "-d", "-Mintel", "--no-show-raw-insn", "main").splitlines():
        if head := re.match(r"[0-9a-f]+ <(.*)>:", line):
            function = head[1]
        elif instruction := re.match(r" +([0-9a-f]+):\s+(\w+)", line):
            listing[int(instruction[1], 16)] = instruction[2], function
    flags = ["--dump-instr=yes", "--dump-line=no", "--compress-pos=no", "--toggle-collect=profiled"]
    run(folder, "valgrind", "--tool=callgrind", *flags, "--callgrind-out-file=counts", "./main")
    mnemonics: Counter[str] = Counter()
    functions: Counter[str] = Counter()
    own = re.sub(r"^calls=.*\n.*\n", "", (folder / "counts").read_text(), flags=re.M)
    for address, count in re.findall(r"^0x([0-9a-f]+) (\d+)$", own, re.M):
        mnemonic, function = listing.get(int(address, 16), ("", ""))
        if mnemonic == "rep":  # Callgrind counts each byte that it clears or copies
            continue
        mnemonics["vpclmul" if mnemonic.startswith("vpclmul") else mnemonic] += int(count)
        functions[function] += int(count)
    return mnemonics, functions


def build(name: str, folder: Path) -> Iterator[Path]:
    """A folder with the program `main` for each row of the curve."""
    curve, compiler, objects = load_curve(name), find_compiler(), {}
    write_files(folder, generate(curve).files)
    for work in ROWS[name]:
        statement, _, features = WORK[work]
        if (mask := features & host_features()) not in objects:
            *_, assembly = with_long_moves(
                compiler, ["-O2", f"-DC_CPU_FEATURES={mask}", "c.c"], folder
            )
            objects[mask] = Path(assembly).rename(folder / f"{mask}.s")
        macros = [f"-DBITS={scalar_bits(curve)}", f"-DOPERATION={statement}"]
        sources = [Path(__file__).resolve().with_suffix(".c"), objects[mask]]
        (folder / work).mkdir()
        compiler.run(["-O2", "-I..", "-static", *macros, *sources, "-o", "main"], folder / work)
        yield folder / work


def report(folder: Path, cycles: float) -> None:
    mnemonics, functions = executed(folder)
    total, count = mnemonics.total(), WORK[folder.name][1]
    limit = sum(mnemonics[x] * spacing for x, spacing in SPACING.items())
    hottest = ", ".join(f"{x} {n / total:.0%}" for x, n in functions.most_common(3))
    figures = f"{cycles / count:9,.0f}{limit / count:9,.0f}{cycles / limit:7.1f}"
    print(f"{folder.parent.name:17}{folder.name:19}{figures}{total / cycles:6.1f}  {hottest}")


def main(names: list[str]) -> None:
    print(f"{cpu_name()}, {find_compiler().version()}")
    with TemporaryDirectory() as scratch:
        rows = [row for name in names or ROWS for row in build(name, Path(scratch) / name)]
        rounds = [[float(run(row, "./main", "20")) for row in rows] for _ in range(40)]
        print(f"{'':36}{'cycles':>9}{'limit':>9}{'ratio':>7}{'IPC':>6}  most instructions")
        for row, samples in zip(rows, zip(*rounds, strict=True), strict=True):
            report(row, sorted(samples)[1])  # the least may come from a slow chain of additions


if __name__ == "__main__":
    main(sys.argv[1:])
