"""GF(p^k): reading it, rewriting programs over GF(p), and the code that is generated for it."""

import json
import shutil
from contextlib import nullcontext
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from mumford.algorithms.planning import selector_for
from mumford.curves import load_curve, parse_field
from mumford.driver.library import generate
from mumford.harness.cases import verify
from mumford.harness.cases.group import GroupCases
from mumford.harness.cases.outputs import all_cases
from mumford.harness.native.protocol import ApiOp
from mumford.models import reference_group
from mumford.passes.counts import count
from mumford.passes.descent import descend
from mumford.passes.scheduling import Style, place
from mumford_core.errors import BadInput, CheckFailed, MumfordWarning
from mumford_core.fields.finite import integer
from mumford_core.ir.program import FieldOp, coefficient_name, evaluate
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import shipped_formulas
from mumford_core.language.builder import ProgramBuilder
from mumford_core.options import Options
from mumford_verify.checkers.descent import check_descent
from mumford_verify.checkers.expansion import check_assumptions
from support.tiers import thorough

LARGE = "(2^255 - 19)"


@pytest.mark.parametrize(
    ("field", "modulus"),
    [
        ("GF((2^127 - 1)^2)", "t^2 + 1"),
        ("GF(13^2)", "t^2 - 2"),
        ("GF(17^2)", "t^2 - 3"),
        ("GF(41^2)", "t^2 - 3"),
        ("GF(23^2)", "t^2 + 1"),
        ("GF(7^3)", "t^3 - 2"),
        ("GF(3^3)", "t^3 - t - 1"),
        ("GF((2^127 - 1)^12)", "t^12 - 2*t^6 + 5"),
    ],
)
def test_the_default_modulus_never_changes(field, modulus):
    assert parse_field(field).texts == {"field": field, "modulus": modulus}


def test_every_spelling_gives_one_curve():
    curve = load_curve("y^2 = x^3 + (1 + t)", "GF(19^2)", "t^2 + 1")
    assert load_curve(curve.equation, *curve.base.texts.values()) == curve
    for given in (
        ("y^2 = x^3 + 20 + i", "361"),
        ("y^2 = x^3 + 2/(1 - u)", "F_{19^2}", "2*u^2 + 2"),
        ("E/F_{p^2}: y^2 = x^3 + t + 1", "GF(19, 2)"),
        ("F.<a> = GF(19^2, modulus=x^2 + 1); EllipticCurve([0, a + 1])",),
        ("F<i> := ext<GF(19) | x^2 + 1>; EllipticCurve([0, i + 1]);",),
    ):
        assert load_curve(*given) == curve, given
    with pytest.warns(MumfordWarning, match="i\\^2 is not -1"):
        load_curve("y^2 = x^3 + i", "GF(13^2)")


@pytest.mark.parametrize(
    ("field", "modulus", "cause"),
    [
        ("GF(13^2)", "t^2 + 1", "reducible: it has the factor t \\+ 5"),
        ("GF(13^2)", "t^3 + 2", "degree 3"),
        ("GF(13^2)", "13*t^2 + t", "degree 1"),
        ("GF(13^2)", "[2, 0, 1]", "expected a polynomial"),
        ("GF(3^13)", None, "the limit is 12"),
        ("Zmod(169)", None, "no field; write GF\\(13\\^2\\)"),
        ("GF(15^2)", None, "composite"),
    ],
)
def test_a_wrong_field_is_refused(field, modulus, cause):
    with pytest.raises(BadInput, match=cause):
        parse_field(field, modulus)


def test_the_law_gives_the_known_multiples(test_data):
    curve = load_curve(str(test_data / "inputs/quadratic-field.toml"))
    law, element = reference_group(curve), curve.base.joined
    point = law.point(1, element([14, 17]))
    assert len(law.elements()) == 325
    assert law.encode(law.mul(point, 2)) == bytes([4, 10, 16, 5, 5])
    assert law.xy(law.mul(point, 5)) == (element([7, 1]), element([8, 8]))


def program_of(write):
    build = ProgramBuilder()
    values = [build.emit(FieldOp.INPUT, name=name) for name in "abcd"]
    return build.program(["abcd"], write(build, *values))


def every_operation(build, a, b, c, d):
    constant = build.mul(build.emit(FieldOp.PARAM, name="f0"), build.emit(FieldOp.FROBENIUS, d))
    build.emit(FieldOp.GUARD, build.sub(a, b))
    total = build.add(build.mul(a, b), build.scale(Fraction(-5, 2), build.mul(c, c)))
    return [build.add(total, build.number(4)), build.mul(build.inverse(c), constant)]


@pytest.mark.parametrize(
    ("field", "modulus"),
    [
        (f"GF({LARGE}^2)", None),
        ("GF(19^2)", None),
        (f"GF({LARGE}^3)", None),
        ("GF(7^4)", "t^4 + t^3 + t^2 + t + 1"),
        ("GF(3^5)", None),
        ("GF(13^6)", None),
        *thorough((f"GF({LARGE}^12)", None), ("GF(5^11)", None), ("GF(5^9)", None)),
    ],
)
def test_a_descended_program_gives_what_flint_does(field, modulus):
    base, random, program = parse_field(field, modulus), Random(0), program_of(every_operation)
    element, known = base.arithmetic.element, Specialisation(base, {"f0": base.size // 7})
    descended, prime = descend(program, known)
    check_descent(descended, program, known)
    low = prime.field.arithmetic.element

    def run(numbers):
        whole = {name: element(x) for name, x in (numbers | known.coefficients).items()}
        parts = {
            coefficient_name(name, i): low(digit)
            for name, x in numbers.items()
            for i, digit in enumerate(base.digits(x))
        }
        wanted = evaluate(program, whole, lambda x: element(1) * x.numerator / x.denominator)
        found = evaluate(descended, parts, lambda x: low(x.numerator) / x.denominator)
        assert (found and [*map(int, found)]) == (
            wanted and [digit for x in wanted for digit in base.digits(integer(x))]
        )
        return found

    numbers = {name: random.randrange(1, base.size) for name in "abcd"}
    assert run(numbers) and not run(numbers | {"b": numbers["a"]})
    assert run(numbers | {"a": 0, "b": 1}) and run(numbers | {"a": 0, "b": base.size // base.p})


def test_the_checker_refuses_every_changed_step():
    known = Specialisation(parse_field(f"GF({LARGE}^2)"), {"f0": 3**200})
    program = program_of(every_operation)
    descended, _ = descend(program, known)
    changed = 0
    for index, step in enumerate(descended.steps):
        if step.op is FieldOp.SCALE:
            wrong = replace(step, factor=step.factor + 1)
        elif step.op is FieldOp.GUARD:
            wrong = replace(step, operands=step.operands[:1])
        elif len(step.operands) == 2:
            wrong = replace(step, op=FieldOp.SUB if step.op is FieldOp.ADD else FieldOp.ADD)
        else:
            continue
        steps = (*descended.steps[:index], wrong, *descended.steps[index + 1 :])
        with pytest.raises(CheckFailed, match="differs from the one over GF"):
            check_descent(replace(descended, steps=steps), program, known)
        changed += 1
    assert changed > 30


@pytest.mark.parametrize(("degree", "products"), [(2, 6), (3, 12), (6, 36), (12, 108)])
def test_a_sum_of_two_products_takes_one_reduction_for_each_coefficient(degree, products):
    known = Specialisation(parse_field(f"GF({LARGE}^{degree})"))
    program = program_of(lambda x, a, b, c, d: [x.add(x.mul(a, b), x.mul(c, d))])
    counts = count(place(*descend(program, known), Style()))
    assert (products, 0, degree) == (counts.M, counts.D, counts.R)


def passes_every_case(built, generated, subject, **options):
    library = built(subject, **options)
    curve = subject if hasattr(subject, "genus") else None
    cases = all_cases(generated(subject, **options), library.manifest, curve)
    assert len(cases) > 100
    verify(library, cases)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "modulus"),
    [
        ("GF((2^61 - 1)^2)", None),
        ("GF(7^4)", "t^4 + t^3 + t^2 + t + 1"),
        *thorough((f"GF({LARGE}^6)", None), ("GF(3^11)", None), ("GF((2^127 - 1)^12)", None)),
    ],
)
def test_a_field_passes_every_case(built, generated, field, modulus):
    passes_every_case(built, generated, parse_field(field, modulus))


def test_a_secret_scalar_is_right_on_a_curve_that_no_formula_serves(built):
    curve, random = load_curve("y^2 = x^3 + x^2 + t", "GF(3^5)"), Random(0)
    group = GroupCases(curve, curve.base.bytes)
    scalars = [random.randbytes(n) for n in (0, 1, 2, 9)]
    for a in group.special_elements(random):
        assert verify(built(curve), group.multiples(a, scalars, [ApiOp.MUL]))


@pytest.mark.parametrize(
    ("a", "suitable"), [("0", "a0"), ("-3", "a3"), ("t", None), ("t - 3", None), ("5*t", None)]
)
def test_a_formula_serves_only_the_coefficient_that_it_assumes(a, suitable):
    base = parse_field("GF(1019^2)")
    value = load_curve(f"y^2 = x^3 + ({a})*x + 1", "GF(1019^2)").f[1]
    selector = selector_for(load_curve("y^2 = x^3 + 1", "GF(1019^2)"), Options(), ())
    selector.known = Specialisation(base, {**selector.known.coefficients, "f1": value})
    for name in ("a0", "a3"):
        (formula,) = shipped_formulas(f"g1/jacobian/dbl-half-{name}")
        assert selector.suits(formula) == (name == suitable)
        with nullcontext() if name == suitable else pytest.raises(CheckFailed, match="assumes f1"):
            check_assumptions(formula, selector.known)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("equation", "field"),
    [
        ("y^2 = x^3 + t*x + 1", "GF(1019^2)"),
        ("2*x^2 + y^2 = 1 + (t + 1)*x^2*y^2", "GF(3^5)"),
        ("y^2 = x^4 + x^2 + t", "GF(3^5)"),
        ("y^2 = x^4 + 3*x + t", "GF(1019^2)"),
        ("y^2 + t*x*y = t*x^3 + t*x + 1", "GF(3^2)"),
        ("y^2 = x^5 + t*x^2 + 3*x + t^5", "GF(13^6)"),
        ("y^2 = x^3 + t*x^2 + x", "GF(19^2)"),
        ("y^2 = x^6 + t*x + 3", "GF(11^2)"),
        ("y^2 = x^7 + t*x + 1", "GF(5^3)"),
        ("x^2 + y^2 = 1 + t*x^2*y^2", "GF(257^2)"),
        ("2*x^2 + y^2 = 1 + (t + 1)*x^2*y^2", "GF(5^3)"),
        ("x^2 + y^2 = 1 + t*x^2*y^2", "GF(7^2)"),
    ],
)
def test_a_curve_passes_every_case(built, generated, equation, field):
    passes_every_case(built, generated, load_curve(equation, field), features=("portable",))


@pytest.mark.thorough
def test_long_kernels_call_the_operations_of_the_field():
    curve, options = "y^2 = x^5 + t*x + 1", Options(features=("portable",))
    for field, calls in (("GF(13^2)", False), ("GF(13^12)", True)):
        assert generate(load_curve(curve, field), options).module.calls_operations == calls


@pytest.mark.thorough
@pytest.mark.parametrize(("language", "tool"), [("rust", "cargo"), ("go", "go")])
@pytest.mark.parametrize(
    "subject",
    [("field", "GF((2^127 - 1)^10)"), ("generate", "y^2 = x^3 + t", "--field", "GF(10007^2)")],
)
def test_rust_and_go_pass_every_case(cli, tmp_path, language, tool, subject):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    assert cli(*subject, "--language", language, "-o", tmp_path).returncode == 0
    result = cli("check", tmp_path, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    assert json.loads(result.stdout)["outputs"][0]["paths"][-1]["cases"] > 100


@pytest.mark.thorough
@pytest.mark.parametrize("degree", [2, 3])
def test_batches_in_lanes_pass_every_case(cli, tmp_path, degree):
    curve = ("generate", "y^2 = x^3 + t*x + 1", "--field", f"GF((2^61 - 1)^{degree})")
    only = "add_batch,mul_batch_vartime,decode,encode"
    assert cli(*curve, "--features", "avx2", "--only", only, "-o", tmp_path).returncode == 0
    assert "c_batch_add_before_avx2" in (tmp_path / "c.c").read_text()
    result = cli("check", tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
