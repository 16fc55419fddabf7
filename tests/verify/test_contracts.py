"""The shipped loops keep their contracts, and faulty loops and counts are refused."""

from dataclasses import replace
from textwrap import dedent

import pytest

import mutation
from mumford.algorithms.elaboration import PROCEDURES
from mumford.curves import load_curve
from mumford.driver.curve_checks import division_steps
from mumford.driver.operations import kernel_operations
from mumford.driver.procedure_checks import ProcedureChecks
from mumford_core.errors import CheckFailed
from mumford_core.ir import procedures as ir
from mumford_core.language.procedures import elaborate
from mumford_verify.checkers.division_steps import steps_needed
from mumford_verify.checkers.procedures.contracts import Contracts
from mumford_verify.checkers.relations import check_safe_bits
from mutation.curves import most_steps
from mutation.procedures import CURVES, edited
from support.interpreted import elaborated
from support.tiers import thorough

DOUBLE_AND_ADD = """
    class Point:
        weight: Word
        means(0 if self.weight == 0 else some_element(self))
    @primitive
    def add(a: Point, b: Point) -> Point:
        assumes(result == a + b)
    @primitive
    def bit(k: Byte[:], i: Size) -> Int:
        requires(i < 8 * len(k))
        assumes(result == (number(k) >> i) % 2)
    def mul(a: Point, k: Byte[:]) -> Point:
        ensures(result == number(k) * a)
        total = Point()
        for i in reversed(range(8 * len(k))):
            invariant(total == (number(k) >> i) * a)
            total = add(total, total)
            if bit(k, i):
                total = add(total, a)
        return total
"""


def verdict(tmp_path, text):
    (path := tmp_path / "case.proc").write_text(dedent(text))
    (file,) = elaborate([path], {"WORD_BITS": 32}, None)
    procedures = {x.signature.name: x for x in file.definitions if isinstance(x, ir.Procedure)}
    return Contracts(procedures, {}, 32).check("mul")


def test_a_proof_names_what_it_assumes(tmp_path):
    found = verdict(tmp_path, DOUBLE_AND_ADD)
    assert (found.doubts, found.proved, found.assumed) == ((), {"mul"}, {"add", "bit"})


def test_a_procedure_that_ensures_nothing_has_no_verdict(tmp_path):
    assert verdict(tmp_path, DOUBLE_AND_ADD.replace("ensures(", "# (")) is None


@pytest.mark.parametrize(
    ("right", "wrong", "doubt"),
    [
        ("total = Point()", "total = a", "case.proc:16"),
        ("add(total, total)", "add(total, a)", "case.proc:16"),
        ("if bit(k, i)", "if not bit(k, i)", "case.proc:16"),
        ("if bit(k, i)", "if bit(k, i + 1)", "case.proc:10"),
        ("range(8 * len(k))", "range(1, 8 * len(k))", "case.proc:13"),
        ("range(8 * len(k))", "range(7 * len(k))", "case.proc:16"),
        ("invariant(", "# (", "case.proc:13"),
        ("assumes(result == a + b)", "pass", "case.proc:16"),
        ("total = Point()", "given(1 == 0); total = Point()", "contradict"),
        ("total = Point()", "requires(len(k) > 1); total = Point()", "requires"),
    ],
)
def test_a_faulty_loop_is_not_proved(tmp_path, right, wrong, doubt):
    (found,) = verdict(tmp_path, DOUBLE_AND_ADD.replace(right, wrong)).doubts
    assert doubt in found


ON_THE_WINDOW = """
    def plain_step(total: Mut[Point]):
        ensures(total == 2 * old(total))
        total = add(total, total)
    def idle_step(total: Mut[Point]):
        ensures(total == old(total))
    plain_holds = loop_is
    idle_holds = loop_is
    def mul(a: Point, k: Byte[:], SUM: Static = "plain") -> Point:
        ensures(result == number(k) * a)
        total = Point()
        if len(k) == 0:
            return total
        for i in loop_window(total, SUM, 8 * len(k) - 1, 1, lambda i: (number(k) >> i) * a):
            invariant(i < 8 * len(k) or total == 0)
            if bit(k, i):
                total = add(total, a)
        return total
"""


def on_the_window(right="", wrong=""):
    """The shipped window, and a multiplication that uses it."""
    window = (PROCEDURES / "loops.proc").read_text().partition("@ghost\ndef loop_pair")[0]
    own = DOUBLE_AND_ADD.partition("    def mul(")[0] + ON_THE_WINDOW.replace(right, wrong)
    return window + dedent(own)


def test_a_family_is_proved_by_the_invariant_of_the_window(tmp_path):
    found = verdict(tmp_path, on_the_window())
    assert (found.doubts, found.proved) == ((), {"mul", "plain_step"})


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('= "plain"', '= "idle"'), ("- 1, 1,", "- 1, 2,"), ("len(k) - 1,", "len(k) - 2,")],
)
def test_a_faulty_use_of_the_window_is_not_proved(tmp_path, right, wrong):
    (doubt,) = verdict(tmp_path, on_the_window(right, wrong)).doubts
    assert "does not follow" in doubt


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ('= "plain"', '= "other"', "other_step is not defined"),
        ("- 1, 1,", "- 1,", "loop_window takes another number of arguments"),
        ("total = Point()", "total = Point(); steps = 0", "the name steps is taken"),
        ("in loop_window(", "in add(", "a loop runs over a range, a constant tuple or an iterator"),
    ],
)
def test_a_misused_iterator_is_refused(tmp_path, right, wrong, cause):
    with pytest.raises(CheckFailed, match=rf"case\.proc:\d+: {cause}"):
        verdict(tmp_path, on_the_window(right, wrong))


def test_an_invariant_outside_a_loop_is_refused(tmp_path):
    with pytest.raises(CheckFailed, match=r"case\.proc:13: an invariant stands in a loop"):
        verdict(tmp_path, DOUBLE_AND_ADD.replace("ensures(", "invariant("))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "functions"),
    [
        (("secp160k1",), "mul_vartime mul2_vartime mul_generator_vartime mul mul_subgroup"),
        pytest.param(
            ("Ed25519",), "mul_generator mul_generator_vartime", marks=pytest.mark.thorough
        ),
        (("bk127m",), "mul_vartime mul2_vartime mul_subgroup_vartime"),  # four pieces
        (CURVES["genus 2"], "mul_vartime mul2_vartime mul_regular add_batch mul_batch_vartime"),
        (("y^2 = x^3 + 6x^2 + x", "2^61-1"), "kummer_mul"),
    ],
)
def test_the_shipped_loops_are_proved(curve, functions):
    verdicts = ProcedureChecks(*elaborated(load_curve(*curve))).contracts.verdicts
    assert verdicts.keys() >= {*functions.split()}
    assert not [y for x in verdicts.values() for y in x.doubts]


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("curve", "unit", "procedures"),
    [
        ("curve25519", "ifma", "packed_look_up_ifma_half spread_ladder_ifma_half"),
        ("gaudry-schost", "ifma,avx512f,avx2", "surface_ladder_packed window_run_ifma_half"),
        ("generic1271", "ifma", "window_run_ifma window_run_secret_ifma_half"),
        ("curve25519", "avx2", "surface_ladder_avx2 spread_ladder_avx2 batch_together_add"),
        ("secp256k1", "ifma", "packed_product_ifma packed_mul2_ifma batch_run_lanes_states_ifma"),
        ("gaudry-schost", "avx2", "spread_swap_avx2 surface_swap"),
        ("FourQ", "ifma", "stated_product packed_table_ifma"),
        ("sect163k1", "vpclmul", "frobenius_product halves_halves_vpclmul"),
        ("sect113r1", "vpclmul", "spread_ladders_vpclmul recover_element"),
    ],
)
def test_the_loops_in_lanes_are_proved(curve, unit, procedures):
    checks = ProcedureChecks(*elaborated(load_curve(curve), tuple(unit.split(",")))).contracts
    parts = (x for each in checks.parts.values() for x in each.values())
    verdicts = [*checks.verdicts.values(), *parts]
    assert not [y for x in verdicts for y in x.doubts]
    assert {y for x in verdicts for y in x.proved} >= {*procedures.split()}


@pytest.mark.thorough
def test_no_loop_is_proved_on_an_edwards_model_that_is_not_complete():
    checks = ProcedureChecks(*elaborated(load_curve("Bandersnatch"))).contracts
    assert "no guard" in checks.parts["mul_vartime"]["ladder_mul_extended"].doubts[0]
    assert "ladder_mul_extended" not in checks.findings("mul_vartime").proved[0]


@pytest.mark.slow
def test_an_unguarded_addition_beyond_the_safe_bits_is_not_proved():
    module, files = elaborated(load_curve("secp112r1"))
    procedures = ProcedureChecks(module, files).procedures
    run = procedures["secret_run_guarded"]
    sums = (x for x in ir.walk(run.body) if isinstance(x, ir.BinaryOperation) and x.operator == "+")
    limit = next(x for x in sums if getattr(x.left, "name", "") == "safe_bits")
    later = ir.BinaryOperation("+", limit, ir.Number(1, limit.type), limit.type)
    mutated = procedures | {"secret_run_guarded": edited(run, limit, later)}
    checker = Contracts(mutated, kernel_operations(module), module.field.word_bits)
    assert "beyond the safe bits" in checker.check("secret_mul").doubts[0]


def test_safe_bits_end_at_the_shortest_relation():
    basis = [(100, 3), (-3, 100)]  # 100 + 3*3303 is 10009, and 3303^2 is -1 modulo that
    check_safe_bits(basis, 10009, (1, 3303), 5)
    with pytest.raises(CheckFailed, match="may be exceptional"):
        check_safe_bits(basis, 10009, (1, 3303), 6)
    with pytest.raises(CheckFailed, match="not that of its relations"):
        check_safe_bits([(200, 6), (-3, 100)], 10009, (1, 3303), 5)


def test_the_derived_division_steps_suffice_and_match_the_published_bound():
    assert all(most_steps(bits) <= steps_needed(bits) for bits in range(1, 9))
    assert steps_needed(256) == 590  # as libsecp256k1 and s2n-bignum have it


def test_an_inversion_with_too_few_steps_is_refused():
    module, files = elaborated(load_curve(*CURVES["genus 1"]))
    (link,) = division_steps(module, files)
    assert link.status == "proved"
    (file,) = (x for x in files if x.name == "divsteps.proc")
    loops = (y for x in file.definitions for y in ir.walk(getattr(x, "body", ())))
    parts = next(x for x in loops if isinstance(x, ir.For) and "divsteps_part" in str(x.body))
    fewer = replace(parts, stop=ir.Number(2, parts.stop.type))
    with pytest.raises(CheckFailed, match="may be needed"):
        next(division_steps(module, [edited(x, parts, fewer) if x is file else x for x in files]))


@pytest.mark.parametrize("count", thorough(12))
def test_a_sample_of_faulty_loops_is_rejected_or_harmless(count):
    tally = mutation.run("contracts", count)
    assert sum(n for (_, found), n in tally.items() if found == "rejected") > count / 2
