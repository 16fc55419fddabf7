"""Outputs for microcontrollers, and `--optimize size` on any target."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from mumford.algorithms import elaboration
from mumford.algorithms.planning import plan_module
from mumford.curves import load_curve, parse_field
from mumford.driver.library import generate
from mumford.harness.checking import StoredOutput, check_output
from mumford.harness.native.footprint import device_compiler, footprint
from mumford.harness.native.machines import MACHINES
from mumford.harness.native.manifest import manifest_of
from mumford.harness.native.traces import trace_leaks
from mumford_core.errors import BadInput, CheckFailed
from mumford_core.ir.compact import Action
from mumford_core.options import Family, Options
from mumford_verify.checkers.assembly.riscv import Comparisons
from mumford_verify.checkers.assembly.thumb import Halves
from mumford_verify.checkers.compact import check_compact
from support.tiers import thorough

DEVICES = ("cortex-m0", "cortex-m4", "riscv32")
ECDH = ("decode", "mul", "encode")
SHORT = load_curve("y^2 = x^3 - 3*x + 5", "2^61 - 1")
SUBJECTS = {
    "points of order 2": load_curve("y^2 = x^3 + 2*x^2 + x*y + 5*x", "101"),
    "two words": SHORT,
    "genus 2": load_curve("y^2 = x^5 + 3*x^3 + 7*x + 1", "1031"),
    "genus 2, moved": load_curve("y^2 = 2*x^5 + 3*x^4 + 1", "1031"),
    "genus 3": load_curve("y^2 = x^7 + 3*x^3 + 7*x + 1", "1031"),
    "binary": load_curve("y^2 + x*y = x^3 + x^2 + 1", "GF(2^7)"),
    "two binary words": load_curve("y^2 + x*y = x^3 + t", "GF(2^64)"),
    "cubic extension": parse_field("GF((2^61 - 1)^3)"),
    "Edwards": load_curve("x^2 + y^2 = 1 + 7*x^2*y^2", "1031"),
    "even degree": load_curve("y^2 = x^6 + 3*x^3 + 7*x + 1", "1031"),
    "extension": load_curve("y^2 = x^3 + t*x + 1", "GF(103^2)"),
    "run time": Family(40, 1),
    "field": parse_field("2^96 - 17"),
    "with an order": load_curve("secp112r1"),
}


def passes(files, machine=None):
    results = check_output(StoredOutput(manifest_of(files), files), machine and MACHINES[machine])
    assert all(x.verdict == "passed" and x.cases for x in results), [x.reason for x in results]
    return [x.path for x in results]


@pytest.mark.parametrize(
    "name",
    [pytest.param(next(iter(SUBJECTS)), marks=pytest.mark.slow), *thorough(*list(SUBJECTS)[1:])],
)
def test_every_function_of_a_small_output_is_right(generated, name):
    assert passes(generated(SUBJECTS[name], optimize="size")) == ["portable"]


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["Edwards", "two binary words", "extension"])
@pytest.mark.parametrize(("language", "tool"), [("rust", "cargo"), ("go", "go")])
def test_a_small_output_is_right_in_each_language(generated, language, tool, name):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    assert passes(generated(SUBJECTS[name], optimize="size", language=language)) == ["portable"]


@pytest.mark.thorough
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    "field",
    ["2^96 - 17", "2^127 - 1", "0xc302f41d932a36cda7a3463093d18db78fce476de1a86297", "2^521 - 1"],
)
def test_the_assembly_of_each_device_is_right(generated, device, field):
    assert len(passes(generated(parse_field(field), target=device), device)) == 2


@pytest.mark.parametrize(
    ("device", "goal"),
    [
        pytest.param("cortex-m0", "speed", marks=pytest.mark.slow),
        *thorough(*((x, "size") for x in DEVICES), *((x, "speed") for x in DEVICES[1:])),
    ],
)
def test_a_multiplication_stands_alone_and_has_one_trace(generated, device, goal):
    files, machine = generated(SHORT, target=device, optimize=goal, only=ECDH), MACHINES[device]
    found = footprint(files, machine)
    assert found.operation == "mul" and not found.needs and "string.h" not in files["c.c"]
    assert found.flash > 1000 and found.stack > 200 and found.instructions > 10_000
    mask = machine.features if goal == "speed" else 0
    leaks = trace_leaks(files, manifest_of(files), machine, device_compiler(machine), "-Os", mask)
    assert "mul" in leaks.functions and not leaks.leaking, leaks.report


@pytest.mark.thorough
@pytest.mark.parametrize("goal", ["size", "speed"])
@pytest.mark.parametrize(
    ("name", "device"),
    [*(("with an order", x) for x in DEVICES), ("two binary words", "cortex-m0")],
)
def test_a_whole_library_needs_no_helper(generated, name, device, goal):
    files = generated(SUBJECTS[name], target=device, optimize=goal)
    assert footprint(files, MACHINES[device], bits=8).needs == ()


WIDE = {
    "P-256": ("P-256",),
    "a cofactor": ("curve25519",),
    "any a": ("y^2 + 3^99*x*y = x^3 + 3^150*x + 7^90", "2^256 - 189"),
    "complete": ("Ed25519",),
    "incomplete": ("Bandersnatch",),
    "any c": ("x^2 + y^2 = 5^198*(1 + 3^150*x^2*y^2)", "2^256 - 189"),
    "split quartic": ("y^2 = x^4 + 3*x + 7", "2^256 - 189"),
    "inert quartic": ("y^2 + (2*x^2 + 3^99*x + 1)*y = -2*x^4 + 5^90*x^3 + 9", "2^256 - 189"),
    "Koblitz": ("sect283k1",),
    "binary": ("c2tnb239v1",),
    "extension": ("FourQ",),
    "quartic over an extension": (
        "y^2 + ((t + 1)^97*x^2 + (t + 2)^98*x + (t + 5)^99)*y"
        " = (t + 19)^91*x^4 + (t + 9)^95*x^3 + (t + 8)^93*x^2 + (t + 3)^999*x + (t + 4)^77",
        "GF((2^128 - 173)^2)",
    ),
}


@pytest.mark.thorough
@pytest.mark.parametrize("name", WIDE)
def test_a_256_bit_curve_fits_a_small_device(generated, name):
    machine = MACHINES["cortex-m0"]
    if "arm-none-eabi-gcc" not in str(device_compiler(machine)):
        pytest.skip("arm-none-eabi-gcc is not installed")
    files = generated(load_curve(*WIDE[name]), target=machine.name, optimize="size", only=ECDH)
    found = footprint(files, machine, bits=8)
    assert found.flash <= (3000 if name == "P-256" else 3600) and found.stack <= 1024


@pytest.mark.thorough
def test_fast_p256_fits_a_cortex_m4(generated):
    machine = MACHINES["cortex-m4"]
    if "arm-none-eabi-gcc" not in str(device_compiler(machine)):
        pytest.skip("arm-none-eabi-gcc is not installed")
    found = footprint(generated(load_curve("P-256"), target=machine.name, only=ECDH), machine)
    assert found.flash <= 12_000 and found.stack <= 2560 and found.instructions <= 1_200_000


@pytest.mark.slow
def test_a_broken_promise_of_the_header_is_found(generated):
    files = generated(SHORT, target="cortex-m0", optimize="size", only=ECDH)
    machine, manifest = MACHINES["cortex-m0"], json.loads(files["c.json"])
    for function in manifest["interface"]["functions"]:
        function["device_stack"] = 100
    with pytest.raises(CheckFailed, match="the header states 100"):
        footprint({**files, "c.json": json.dumps(manifest)}, machine, bits=8)
    unwiped = re.sub(
        r"(DEVICE_STACK) \d+\n|C_STACK\(\d+,",
        lambda x: "DEVICE_STACK 0\n" if x[1] else "C_STACK(8,",
        files["c.c"],
    )
    with pytest.raises(CheckFailed, match="traces of its scalar"):
        footprint({**files, "c.c": unwiped}, machine, bits=8)
    dividing = files["c.c"] + "unsigned quotient(unsigned a, unsigned b) { return a / b; }\n"
    with pytest.raises(CheckFailed, match="needs __aeabi_uidiv"):
        footprint({**files, "c.c": dividing}, machine)


@pytest.mark.parametrize("name", ["two words", "extension", "genus 3"])
def test_the_checker_refuses_each_change_to_a_formulas_data(name):
    held = plan_module(SUBJECTS[name], Options(optimize="size"), ()).compact_kernels
    kernel, data = next(pair for pair in held.items() if pair[0].name.endswith("_madd"))
    check_compact(data, kernel.program, kernel.known)
    mutants = [replace(data, places=data.places - 1)]
    assert data.is_packed == (name != "genus 3")
    size, unit = (2, 16) if data.is_packed else (4, 1)
    for index, (action, *_) in enumerate(data.steps[:-1]):
        at = index * size
        other = Action.SUB if action == Action.ADD else Action.ADD
        for i, flipped in ((at, (action ^ other) * unit), (at + size // 2, unit)):
            code = data.code[:i] + bytes([data.code[i] ^ flipped]) + data.code[i + 1 :]
            mutants.append(replace(data, code=code))
    assert len(mutants) > 40
    for mutant in mutants:
        with pytest.raises(CheckFailed):
            check_compact(mutant, kernel.program, kernel.known)


@pytest.mark.parametrize(
    ("field", "right", "wrong"),
    [
        ("2^96 - 17", "limb_add(top, first, second)", "limb_add(top, first, first)"),
        ("GF(2^41)", "field.p.w[i] & leaving", "field.p.w[i] & mask"),
        ("GF(103^3)", "FIELD_TOP_POWER, leaving", "a, leaving"),
        *thorough(
            ("2^96 - 17", "borrowed & top - 1", "borrowed"),
            ("2^96 - 17", "_masked(r, field.p.w, borrowed,", "_masked(r, a, borrowed,"),
            ("2^96 - 17", "r[0], field.pinv", "r[0], field.pinv + 2"),
            ("2^96 - 17", "range(1, LIMBS)", "range(2, LIMBS)"),
            ("2^96 - 17", "word_barrier(r[j])", "r[j] | 1"),
            ("2^96 - 17", "field_sub_residue(r.w", "field_add_residue(r.w"),
            ("GF(2^41)", "r.w[i] ^= b.w[i]", "r.w[i] ^= b.w[0]"),
            ("GF(2^41)", "% WORD_BITS) - 1", "% WORD_BITS) - 2"),
            ("GF(2^41)", "reversed(range(FIELD_BITS))", "range(FIELD_BITS)"),
            ("GF(2^41)", "reversed(range(FIELD_BITS))", "reversed(range(1, FIELD_BITS))"),
            ("GF(2^41)", "field_horner(r.w, a.w,", "field_horner(r.w, b.w,"),
            ("GF(103^3)", "r.w[:LIMBS] = Word[LIMBS]()", "r.w[:LIMBS] = leaving"),
            ("GF(103^3)", "term = Word[LIMBS]()", "term: Word[LIMBS] = a.w[:LIMBS]"),
        ),
    ],
)
def test_the_checker_refuses_a_wrong_loop(field, right, wrong, tmp_path, monkeypatch):
    folder = shutil.copytree(elaboration.PROCEDURES, tmp_path / "procedures")
    text = (folder / "looped.proc").read_text()
    assert right in text
    (folder / "looped.proc").write_text(text.replace(right, wrong))
    monkeypatch.setattr(elaboration, "PROCEDURES", folder)
    with pytest.raises(CheckFailed, match="the loops of field arithmetic are not proved"):
        generate(parse_field(field), Options(target="portable32", optimize="size"))


def value_of(terms, term, leaves):
    """Evaluate a term by the plain meaning of the instruction that makes it."""
    kind, *x = {number: key for key, number in terms.known.items()}[abs(term)]
    if kind in ("constant", "leaf"):
        return x[0] if kind == "constant" else leaves[x[0]]
    count = x.pop() if kind == "shift" else 0
    a, b, c = [*(value_of(terms, each, leaves) for each in x), 0][:3]
    whole = {
        **{"add": a + b + c, "plus": a + b, "minus": a - b, "multiply": a * b, "below": a < b},
        **{"and": a & b, "or": a | b, "shift": (b << terms.bits | a) >> count},
    }[kind]
    return (whole >> terms.bits if term < 0 else whole) & terms.ones


def test_the_checkers_definitions_of_products_and_carries_hold_for_all_words_of_4_bits():
    halves, compared = Halves(4), Comparisons(4)
    product = halves.multiply(halves.term("leaf", 0), halves.term("leaf", 1))
    x, y, carry = (compared.term("leaf", i) for i in range(3))
    total, difference = compared.add(x, y, carry), compared.sub(x, y, carry)
    for a in range(16):
        for b, c in ((b, c) for b in range(16) for c in (0, 1)):
            found = [value_of(halves, each, (a, b)) for each in product]
            found += [value_of(compared, each, (a, b, c)) for each in (*total, *difference)]
            wanted = (divmod(n, 16) for n in (a * b, a + b + c, a - b - c))
            assert found == [word for high, low in wanted for word in (low, abs(high))]


def test_size_is_refused_with_inlining_and_a_goal_must_be_known():
    with pytest.raises(BadInput, match="--inline makes the code long"):
        Options(optimize="size", inline=True)
    with pytest.raises(BadInput, match="unknown optimize 'small'; choose speed, size"):
        Options(optimize="small")
