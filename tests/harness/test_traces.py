"""Code for other machines takes one way for every secret, and the check for that can fail."""

import json
import os
import shutil
from contextlib import ExitStack

import pytest

from mumford.curves import load_curve
from mumford.harness.cases import verify
from mumford.harness.cases.outputs import all_cases
from mumford.harness.checking import StoredOutput, check_output
from mumford.harness.native import Compiler
from mumford.harness.native.cross import cross_compilers, level_flags
from mumford.harness.native.executable import Executable
from mumford.harness.native.machines import MACHINES
from mumford.harness.native.manifest import manifest_of
from mumford.harness.native.traces import trace_leaks
from mumford_core.errors import CheckFailed
from mumford_core.files import write_files
from mumford_core.options import Family
from support.faults import FE_MUL, MUL, spoil
from support.tiers import thorough

pytestmark = pytest.mark.skipif(not shutil.which("qemu-arm"), reason="QEMU is not installed")

FIELD = 2**64 + 13
BINARY = load_curve("y^2 + xy = x^3 + x^2 + 1", "GF(2^67)")
LADDER = load_curve("y^2 = x^3 + 6x^2 + x", "2^31 - 1")
SUBJECTS = {
    "genus 1": load_curve("y^2 + xy = 3x^3 + 5x + 7", "2^64 + 13"),
    "ladder": LADDER,
    "genus 2": load_curve("y^2 + (x^2 + 1)y = 3x^5 + x^4 + 2x + 4", "2^61 - 1"),
    "genus 3": load_curve("y^2 = x^7 + 3x^3 + 2x + 4", "2^31 - 1"),
    "surface": "gaudry-schost",
    "binary": BINARY,
    "run-time": Family(64, 1),
}
BRANCH = "static volatile int seen; if (r->w[0] & 1) seen++"


@pytest.fixture(autouse=True)
def no_compiler_of_the_user(monkeypatch):
    monkeypatch.delenv("CC", raising=False)


def trace(files, machine, compiler="zig", level="-O2", mask=0):
    found = [each for each in cross_compilers(MACHINES[machine]) if compiler in str(each)]
    if not found:
        pytest.skip(f"no {compiler} for {machine}")
    return trace_leaks(files, manifest_of(files), MACHINES[machine], found[0], level, mask)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("machine", "compiler", "target"),
    [
        ("i386", "gcc", "portable"),  # it compares 64-bit words with branches
        ("riscv32", "zig", "portable"),  # likewise
        ("cortex-m0", "gcc", "portable"),  # its long product is a call that branches
        ("cortex-m0", "zig", "portable32"),  # it turns borrows into branches
        ("cortex-m3", "zig", "portable"),  # its long multiply ends early
    ],
)
def test_a_field_has_one_trace_on_a_32_bit_cpu(generated, machine, compiler, target):
    found = trace(generated(FIELD, target=target), machine, compiler)
    assert {"fe_mul", "fe_sub", "fe_inv", "fe_decode", "fe_wide_reduce"} <= set(found.functions)
    assert not found.leaking, found.report


def test_the_functions_of_fiat_crypto_are_traced(generated):
    found = trace(generated(FIELD, target="portable32", fiat=True), "cortex-m0")
    assert {"addcarryx_u32", "cmovznz_u32", "selectznz", "divstep"} <= set(found.functions)
    assert not found.leaking, found.report


def test_zig_is_held_to_the_level_that_is_reported(tmp_path):
    source = "void g(void), h(void); void f(int n, int m) { while (n--) if (m) g(); else h(); }"
    (tmp_path / "a.c").write_text(source)  # only -O3 moves the test out of the loop
    compiler, objects = cross_compilers(MACHINES["aarch64"])[0], set()
    for level in ("-O1", "-O3"):
        compiler.run([*level_flags(compiler, level), "-g0", "-c", "a.c", "-o", "a.o"], tmp_path)
        objects.add((tmp_path / "a.o").read_bytes())
    assert len(objects) == 2


@pytest.mark.slow
def test_scalar_multiplications_have_one_trace(generated):
    found = trace(generated(LADDER, target="portable32"), "cortex-m0", level="-Os")
    assert {"mul", "kummer_mul", "kummer_mul_batch", "jacobian_add"} <= set(found.functions)
    assert not found.leaking, found.report


@pytest.mark.slow
@pytest.mark.parametrize("machine", ["cortex-m3", *thorough("cortex-m0")])
def test_gcc_makes_no_long_product_of_a_binary_fields_shifts(generated, machine):
    found = trace(generated(BINARY, target="portable"), machine, "gcc", "-Os")
    assert {"mul", "projective_dbl"} <= set(found.functions) and not found.leaking, found.report


@pytest.mark.thorough
@pytest.mark.parametrize("target", ["portable", "portable32"])
@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("machine", [name for name in MACHINES if name != "wasm32"])
def test_every_kind_of_output_has_one_trace_on_every_machine(generated, machine, subject, target):
    """The compilers and the levels take turns, so that each machine meets all of them."""
    files, turn = generated(SUBJECTS[subject], target=target), list(SUBJECTS).index(subject)
    compilers = cross_compilers(MACHINES[machine])
    compiler = compilers[(turn + (target == "portable32")) % len(compilers)]
    found = trace(files, machine, str(compiler), ("-O2", "-Os", "-O1", "-O3")[turn % 4])
    assert found.functions and not found.leaking, found.report


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("machine", "target", "mask"),
    [("x86-64", "x86-64", 1), ("x86-64", "x86-64", 2), ("aarch64", "aarch64", 4)]
    + [(machine, "armv7", 8) for machine in ("armv7", "cortex-m4")],
)
def test_assembly_has_one_trace(generated, machine, target, mask):
    found = trace(generated(LADDER, target=target), machine, mask=mask)
    assert "kummer_mul" in found.functions and not found.leaking, found.report


@pytest.mark.slow
@pytest.mark.parametrize("target", ["portable", "portable32"])
@pytest.mark.parametrize("field", [FIELD, BINARY.base], ids=["prime", "binary"])
def test_arithmetic_without_long_products_or_comparisons_is_right(generated, field, target):
    files = generated(field, target=target)
    (result,) = check_output(StoredOutput(manifest_of(files), files), MACHINES["cortex-m0"])
    assert result.verdict == "passed" and result.cases > 100, result.reason


@pytest.mark.parametrize(
    "leak", ["if (k[n - 1] & 1) c_neg(r, r)", *thorough("c_mul_vartime(r, a, k, n)")]
)
def test_a_planted_branch_is_caught(generated, leak):
    files = spoil(generated(LADDER, target="portable32"), "mul", MUL, leak)
    found = trace(files, "riscv32", level="-O0")
    assert found.leaking == ("mul",) and found.report.startswith("mul: a branch in c_")


def test_a_planted_long_multiply_is_caught_on_cortex_m3(generated):
    leak = "static volatile uint64_t seen; seen = (uint64_t)r->w[0] * a->w[0]"
    files = spoil(generated(101, target="portable32"), "fe_mul", FE_MUL, leak)
    found = trace(files, "cortex-m3")
    assert found.leaking == ("fe_mul",) and "long multiply or a division in c_fe_m" in found.report


def test_an_empty_log_does_not_pass(generated, monkeypatch):
    monkeypatch.setenv("QEMU_DFILTER", "0+1")
    with pytest.raises(CheckFailed, match="log shows 0 calls"):
        trace(generated(101, target="portable32"), "riscv32", level="-O0")


def test_two_builds_at_once_do_not_share_a_harness(generated):
    """zig caches objects, and the harness has one source for all outputs."""
    outputs = [generated(p, target="portable32") for p in (101, 2**61 - 1)]
    with ExitStack() as stack:
        for files in outputs:
            program = stack.enter_context(Executable(files, ["-O0"], machine=MACHINES["riscv32"]))
            assert verify(program, all_cases(files, program.manifest)) > 100


def test_a_cc_for_another_machine_is_passed_over(monkeypatch):
    if not (path := shutil.which("arm-none-eabi-gcc")):
        pytest.skip("arm-none-eabi-gcc is not installed")
    monkeypatch.setenv("CC", "arm-none-eabi-gcc -mcpu=cortex-m0")
    assert cross_compilers(MACHINES["cortex-m0"]) == [Compiler((path, "-mcpu=cortex-m0"))]
    assert str(cross_compilers(MACHINES["cortex-m3"])[0]) == "zig cc"


@pytest.mark.slow
def test_the_command_traces_with_the_users_compiler(cli, generated, tmp_path):
    if not shutil.which("i686-linux-gnu-gcc"):
        pytest.skip("i686-linux-gnu-gcc is not installed")
    write_files(tmp_path, spoil(generated(101, target="portable32"), "fe_mul", FE_MUL, BRANCH))
    environment = os.environ | {"CC": "i686-linux-gnu-gcc"}
    result = cli("check", tmp_path, "--constant-time", "--target=i386", "--json", env=environment)
    (output,) = json.loads(result.stdout)["outputs"]
    assert result.returncode == 1 and [path["verdict"] for path in output["paths"]] == ["passed"]
    builds = {(x["compiler"], x["method"], *x["leaking"]) for x in output["constant_time"]}
    assert builds == {("i686-linux-gnu-gcc", "trace", "fe_mul")}
    assert len(output["constant_time"]) == 5


def test_webassembly_is_refused_with_the_reason(cli, generated, tmp_path):
    write_files(tmp_path, generated(101, target="portable32"))
    result = cli("check", tmp_path, "--constant-time", "--target", "wasm32")
    assert result.returncode == 2 and "wasm32 cannot be traced" in result.stderr


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("subject", "only"),
    [(LADDER, "kummer_mul encode fe_wide_reduce"), (Family(32, 2), "mul_regular neg")],
    ids=["ladder", "run-time"],
)
def test_an_output_without_the_means_to_make_operands_is_traced(generated, subject, only):
    found = trace(generated(subject, target="portable32", only=tuple(only.split())), "cortex-m0")
    assert set(found.functions) == set(only.split()) and not found.leaking, found.report
