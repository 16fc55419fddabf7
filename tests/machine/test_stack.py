"""Functions of a secret wipe all the stack that holds a trace of it, and little more."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from mumford.curves import load_curve
from mumford.harness.cases import verify
from mumford.harness.cases.outputs import all_cases
from mumford.harness.checking import StoredOutput, check_output
from mumford.harness.native import Compiler
from mumford.harness.native.executable import Executable
from mumford.harness.native.machines import MACHINES, host_features
from mumford.harness.native.manifest import manifest_of
from mumford_core.files import write_files
from support.faults import FE_MUL, spoil
from support.tiers import thorough

SMALL = load_curve("y^2 = x^3 + 5x + 7", "2^89 - 1")
KOBLITZ = replace(load_curve("y^2 + xy = x^3 + 1", "GF(2^41)"), order=549756390943, cofactor=4)
LARGE = load_curve("y^2 = x^3 + 5x + 7", "3^1292 + 1442")  # 2,048 bits

# Runs each function with two secrets on a painted stack. Prints the path and the function, how
# many bytes of the two stacks differ, how far below the start of the wipe they reach, and its size.
TRACES = """
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include "c.h"

enum { N = 9, LEN = 3, SIZE = 1 << 19 };
unsigned chosen_path;
size_t wipe_size;
unsigned char *wipe_bottom;
static unsigned char stack[SIZE], first[SIZE];
static uint8_t k[N * LEN], x[C_FIELD_BYTES];
static c_point a, low, r;
#ifdef C_KUMMER_BYTES
static c_kummer images[N], products[N];
#endif
#if C_GENUS == 1
#define c_mul_regular c_mul
#endif

static void mul(void) { c_mul_regular(&r, &a, k, LEN); }
static void low_weight(void) { c_mul_regular(&r, &low, k, LEN); }
#ifdef WITH_GENERATOR
static void generator(void) { c_mul_generator(&r, k, LEN); }
#endif
#ifdef C_KUMMER_BYTES
static void kummer(void) { c_kummer_mul(products, images, k, LEN); }
static void batch(void) { c_kummer_mul_batch(products, images, k, LEN, N); }
#endif

static void measure(const char *name, void (*function)(void))
{
    static ucontext_t here, start, there;
    int differences = 0, trace = 0;

    getcontext(&start);
    for (int run = 0; run < 3; run++) { /* the first binds the C library's functions */
        for (int i = 0; i < N * LEN; i++)
            k[i] = (uint8_t)(91 * run + 37 * i * (run + 1));
        memcpy(first, stack, SIZE);
        memset(stack, 0xa5, SIZE);
        there = start;
        there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
        there.uc_link = &here;
        makecontext(&there, function, 0);
        swapcontext(&here, &there);
    }
    for (int depth = 1; depth <= SIZE; depth++)
        if (stack[SIZE - depth] != first[SIZE - depth])
            differences++, trace = depth;
    trace -= stack + SIZE - wipe_bottom - wipe_size;
    printf("%u:%s %d %d %zu\\n", chosen_path, name, differences, trace, wipe_size);
}

int main(void)
{
    static const unsigned paths[] = {PATHS};

    c_from_seed(&a, 1);
    while (c_lift_x(&low, x) != 0)
        x[C_FIELD_BYTES - 1]++;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        chosen_path = paths[i];
        measure("mul", mul);
        if (C_GENUS > 1)
            measure("low_weight", low_weight);
#ifdef WITH_GENERATOR
        measure("generator", generator);
#endif
#ifdef C_KUMMER_BYTES
        for (int j = 0; j < N; j++)
            c_to_kummer(&images[j], &a);
        measure("kummer", kummer);
        measure("batch", batch);
#endif
    }
    return 0;
}
"""
# With NO_WIPE in the environment the wipe does nothing, which shows how deep the traces lie.
SWITCHES = """#include <stdlib.h>
extern unsigned chosen_path;
extern size_t wipe_size;
extern unsigned char *wipe_bottom;
#define __builtin_alloca(size) \\
    (wipe_bottom = __builtin_alloca(wipe_size = size = getenv("NO_WIPE") ? 0 : size))
"""
THREAD = """
#include <pthread.h>
#include "c.h"

static c_point a, secret, public;

static void *multiply(void *unused)
{
    c_mul(&secret, &a, (const uint8_t *)"key", 3);
    return unused;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    c_from_seed(&a, 1);
    c_mul_vartime(&public, &a, (const uint8_t *)"key", 3);
    pthread_attr_init(&attributes);
    return pthread_attr_setstacksize(&attributes, 128 << 10)
        || pthread_create(&thread, &attributes, multiply, NULL) || pthread_join(thread, NULL)
        || !c_equal(&secret, &public);
}
"""
# Prints how many bytes of a painted stack one multiplication changes.
DEPTH = """
#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include "c.h"

static unsigned char stack[1 << 16];
static c_point a;

static void mul(void) { c_mul(&a, &a, (const uint8_t *)"key", 3); }

int main(void)
{
    static ucontext_t here, there;
    size_t untouched = 0;

    c_from_seed(&a, 1);
    mul(); /* binds the C library's functions */
    memset(stack, 0xa5, sizeof stack);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, mul, 0);
    swapcontext(&here, &there);
    while (stack[untouched] == 0xa5)
        untouched++;
    printf("%zu\\n", sizeof stack - untouched);
    return 0;
}
"""


def compiler_named(name):
    return Compiler((shutil.which(name) or pytest.skip(f"{name} is not installed"),))


def traces(files, compiler, flags, folder):
    """For each path and function: (differences, reach, size) with the wipe, and without it."""
    present = re.findall(r"#define C_HAS_(\w+)(?<!HERE) 1", files["c.c"])
    masks = {int(re.search(rf"C_CPU_{name} (\d+)", files["c.h"])[1]) for name in present}
    scalar = sum(x for x in masks if x < 64 and x & host_features())
    paths = {0, scalar, *(scalar | x for x in masks if x & host_features())}
    write_files(folder, {**files, "main.c": TRACES, "switches.h": SWITCHES})
    flags = [*flags, "-include", "switches.h", "-DC_CPU_FEATURES=chosen_path"]
    compiler.run([*flags, f"-DPATHS={','.join(map(str, paths))}", "main.c", "c.c"], folder)
    for environment in ({}, {"NO_WIPE": "1"}):
        text = subprocess.check_output([folder / "a.out"], env=environment, text=True)
        yield {name: tuple(map(int, rest)) for name, *rest in map(str.split, text.splitlines())}


KUMMER = ("to_kummer", "kummer_mul", "kummer_mul_batch")
SUBJECTS = {
    "small": (SMALL, "mul"),
    "2048 bits": (LARGE, "mul"),
    "P-521": ("P-521", "mul"),
    "GF(p^10)": (load_curve("y^2 = x^3 + t*x + 1", "GF((2^89 - 1)^10)"), "mul"),
    "P-256": ("P-256", "mul", "mul_generator"),
    "secp256k1": ("secp256k1", "mul"),
    "BLS12-381": ("BLS12-381", "mul"),
    "sect283r1": ("sect283r1", "mul"),
    "Koblitz": (KOBLITZ, "mul"),
    "curve25519": ("curve25519", "mul", *KUMMER),
    "gaudry-schost": ("gaudry-schost", "mul_regular", *KUMMER),
    "g3-sutherland61": ("g3-sutherland61", "mul_regular"),
}
MUL_IN_VECTORS = ("P-256", "secp256k1", "BLS12-381", "sect283r1", "Koblitz")
BUILDS = [
    *((compiler, level) for compiler in ("gcc", "clang") for level in ("-O0", "-O1", "-O2", "-Os")),
    ("gcc", "-Og"),
    ("gcc", "-O3 -fstack-protector-strong -fno-omit-frame-pointer"),
    ("clang", "-O3 -march=native"),
]


def covering_wipes(files, compiler, flags, folder):
    """Check that no trace is left. Return each case's depth of traces and size of wipe."""
    wiped, left = traces(files, compiler_named(compiler), flags.split(), folder)
    assert len(wiped) >= 2 and wiped.keys() == left.keys()
    for case, (differences, _, size) in wiped.items():
        assert differences == 0 and 0 < left[case][1] <= size, case
    return {case: (left[case][1], size) for case, (_, _, size) in wiped.items()}


@pytest.mark.parametrize(
    ("name", "compiler", "flags"),
    [
        ("small", "gcc", "-O0"),
        *thorough(*((x, *build) for x in SUBJECTS if x != "small" for build in BUILDS)),
    ],
)
def test_the_wipe_covers_every_trace_and_little_more(generated, tmp_path, name, compiler, flags):
    subject, *functions = SUBJECTS[name]
    in_vectors = KUMMER[0] in functions or name in MUL_IN_VECTORS
    features = None if in_vectors else ("adx",)
    flags += " -DWITH_GENERATOR" * ("mul_generator" in functions)
    files = generated(subject, features=features, only=("from_seed", "lift_x", *functions))
    for case, (reach, size) in covering_wipes(files, compiler, flags, tmp_path).items():
        assert size <= 4 * reach + 4096, case


@pytest.mark.thorough
@pytest.mark.parametrize(("compiler", "flags"), BUILDS)
def test_the_wipe_covers_the_packed_window_of_genus_2(generated, tmp_path, compiler, flags):
    """This wipe allows for the spills of both widths, which few builds make."""
    files = generated("generic1271", only=("from_seed", "lift_x", "mul_regular"))
    assert covering_wipes(files, compiler, flags, tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("path", [[], ["-DC_CPU_FEATURES=0"]], ids=["best", "portable"])
def test_a_thread_of_musl_has_room_for_2048_bits(generated, tmp_path, level, path):
    files = generated(LARGE, only=("from_seed", "mul", "mul_vartime", "equal"))
    write_files(tmp_path, {**files, "main.c": THREAD})
    compiler_named("musl-gcc").run([level, *path, "-static", "main.c", "c.c"], tmp_path)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("gcc", "-O2"), *thorough(("clang", "-O2"), ("gcc", "-O2 -DC_CPU_FEATURES=0"))],
)
def test_a_secret_multiplication_on_p_256_takes_at_most_8_kib(generated, tmp_path, compiler, flags):
    write_files(tmp_path, {**generated("P-256", only=("from_seed", "mul")), "main.c": DEPTH})
    compiler_named(compiler).run([*flags.split(), "main.c", "c.c"], tmp_path)
    assert 1024 < int(subprocess.check_output([tmp_path / "a.out"])) <= 8192


def test_check_fails_a_function_that_takes_more_stack_than_it_states(generated):
    files = generated(101, target="portable", only=("fe_mul",))
    stated = int(re.search(r"C_STACK_BYTES (\d+)", files["c.h"])[1])
    for size, verdict in ((stated // 4, "passed"), (stated + 256, "failed")):
        spending = f"volatile int size = {size}; *(volatile char *)__builtin_alloca(size) = 0"
        greedy = spoil(files, "fe_mul", FE_MUL, spending)
        (result,) = check_output(StoredOutput(manifest_of(files), greedy), None)
        assert result.verdict == verdict
    assert "took more stack than the header states" in result.reason


@pytest.mark.thorough
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O1", "-O3", "-Os"])
@pytest.mark.parametrize("name", ["P-256", "gaudry-schost", "sect283r1"])
def test_no_function_takes_more_stack_than_it_states(generated, name, compiler, level):
    files = generated(name, features=None)
    cases = [*{case[0].op: case for case in all_cases(files, manifest_of(files))}.values()]
    for path in ([], ["-DC_CPU_FEATURES=0"]):
        with Executable(files, [level, "-DWITH_STACK", *path], compiler_named(compiler)) as program:
            assert verify(program, cases) > 30


@pytest.mark.thorough
@pytest.mark.parametrize("machine", [None, "i386"])
def test_the_stated_stack_of_a_portable_mul_on_p_256_holds_and_is_under_8_kib(generated, machine):
    files = generated("P-256", features=("portable",), only=("decode", "mul", "encode"))
    assert int(re.search(r"C_STACK_BYTES (\d+)", files["c.h"])[1]) <= 8192
    (result,) = check_output(StoredOutput(manifest_of(files), files), machine and MACHINES[machine])
    assert result.verdict == "passed"
