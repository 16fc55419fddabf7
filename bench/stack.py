"""The stack that each kind of function takes, measured by painting a thread's stack.

Run with `.venv/bin/python bench/stack.py [CURVE ...]`. Each function that the header declares is
called on generic operands and on ones that need Cantor's algorithm, with long scalars and batches.
A figure is the most over gcc and clang at -O2, on the best path of this CPU and the portable one.
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mumford.curves import load_curve
from mumford.driver.library import generate
from mumford.harness.native.header import DeclaredFunction, DeclaredParameter, declarations
from mumford.harness.native.leaks import compilers

KINDS = {
    "batches": r".*batch.*|msm_vartime",
    "scalars": r"(kummer_)?mul.*|in_subgroup",
    "field": r"fe_.*",
    "others": r".*",
}
PROGRAM = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "c.h"

enum { N = 200, SIZE = 1 << 22 };
static _Alignas(4096) unsigned char stack[SIZE];
static c_point points[2][N];
static _Alignas(64) uint8_t out[N * 1024], other[N * 1024], scalars[N * 200], bytes[2][1024];
static void *scratch;
static int special, chosen;

static void *call(void *unused)
{
    switch (chosen) {
@calls@
    }
    return unused;
}

static long depth(int which)
{
    pthread_attr_t attributes;
    pthread_t thread;
    long at = 0;

    chosen = which;
    memset(stack, 0xa5, SIZE);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, SIZE);
    pthread_create(&thread, &attributes, call, NULL);
    pthread_join(thread, NULL);
    while (stack[at] == 0xa5)
        at++;
    return SIZE - at;
}

int main(void)
{
    scratch = malloc(c_msm_scratch_bytes(N, 200));
    for (size_t i = 0; i < sizeof scalars; i++)
        scalars[i] = (uint8_t)(i * i * 97 + i / 3 + 1);
    for (special = 0; special < 3; special++) {
        for (int i = 0; i < 2 * N; i++) {
            c_point *a = &points[i / N][i % N];

            c_from_seed(a, (uint64_t)i);
            for (uint8_t x[C_FIELD_BYTES] = {0}; special == 1 && c_lift_x(a, x) != 0;)
                x[C_FIELD_BYTES - 1]++;
            if (special == 2 && i >= N)
                c_neg(a, &points[0][i - N]);
        }
        c_encode(bytes[0], points[0]);
        c_compress(bytes[1], points[0]);
        for (int i = 0; i < @count@; i++)
            printf("%d %ld\\n", i, depth(i) - depth(-1));
    }
    return 0;
}
"""


def argument(function: DeclaredFunction, parameter: DeclaredParameter) -> str:
    if not parameter.pointer:
        return "N" if parameter.name == "n" else "special ? 200 : C_GENUS * C_FIELD_BYTES"
    if parameter.name == "scratch":
        return "scratch"
    if not parameter.const:
        return "(void *)out"
    if parameter.type == "point":
        return f"points[{int(parameter.name == 'b')}]"
    if parameter.name == "in":
        return f"bytes[{int(function.name == 'decompress')}]"
    return {"uint8_t": "scalars", "fe": "(void *)points"}.get(parameter.type, "(void *)other")


def measure(name: str) -> dict[str, int]:
    files = generate(load_curve(name)).files
    functions, most = declarations(files, "c"), dict.fromkeys(KINDS, 0)
    calls = "\n".join(
        f"case {i}: c_{f.name}({', '.join(argument(f, x) for x in f.parameters)}); break;"
        for i, f in enumerate(functions)
    )
    files["main.c"] = PROGRAM.replace("@calls@", calls).replace("@count@", str(len(functions)))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file, text in files.items():
            (folder / file).write_text(text)
        for compiler, path in itertools.product(compilers(), ([], ["-DC_CPU_FEATURES=0"])):
            # Symbols are bound at the start, because the loader's own stack is not ours.
            compiler.run(["-O2", *path, "main.c", "c.c", "-pthread", "-Wl,-z,now"], folder)
            for line in subprocess.check_output([folder / "a.out"], text=True).splitlines():
                index, size = map(int, line.split())
                kind = next(k for k in KINDS if re.fullmatch(KINDS[k], functions[index].name))
                most[kind] = max(most[kind], size)
    return most


if __name__ == "__main__":
    print(f"{'KiB':18}", *(f"{kind:>8}" for kind in KINDS))
    for name in sys.argv[1:] or ("P-256", "P-521", "generic1271", "g3-sutherland61", "sect283r1"):
        print(f"{name:18}", *(f"{size / 1024:8.1f}" for size in measure(name).values()))
