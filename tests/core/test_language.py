"""Reading formula and coordinate files, and refusing bad ones at the right place."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mumford.passes.variants import check_cost, count, expand
from mumford_core.errors import BadInput
from mumford_core.ir.program import FieldOp, evaluate
from mumford_core.language import (
    Cost,
    load_coordinates,
    load_formula,
    parse_formula,
    shipped_formulas,
)

DOUBLING = """\
formula  g1/jacobian/dbl
source   "Explicit-Formulas Database, dbl-2001-b # not a comment"
assume   h = 0, f2 = 0, f1 = -3
cost     3M + 5S
(X3, Y3, Z3) = 2 * (X1, Y1, Z1)

step "slope"
  delta = Z1^2
  gamma = Y1^2
  alpha = 3 * (X1 - delta) * (X1 + delta)
step "result"
  beta = X1 * gamma
  X3 = alpha^2 - 8*beta
  Y3 = redc(alpha * (4*beta - X3) - 8*gamma^2)
  Z3 = (Y1 + Z1)^2 - gamma - delta
"""


def parsed(text):
    return parse_formula(text, Path("my.fml"))


def value_of(expression, **inputs):
    """The expression, with x1 and y1 as its inputs."""
    text = f"formula g1/affine/t\n(x3, y3) = 2 * (x1, y1)\nx3 = {expression}\ny3 = 0"
    return evaluate(expand(parsed(text)), inputs, Fraction)[0]


def test_the_header_is_read():
    formula = parsed(DOUBLING)
    assert (formula.id, formula.genus, formula.operation) == ("g1/jacobian/dbl", 1, "dbl")
    assert formula.source.endswith("# not a comment")
    assert formula.assumptions == {"h0": 0, "h1": 0, "f2": 0, "f1": -3}
    assert formula.hypotheses == ("h = 0", "f2 = 0", "f1 = -3")
    assert formula.cost == Cost(M=3, S=5) == count(expand(formula))
    assert formula.general
    assert formula.output.meaning == "x = X/Z^2, y = Y/Z^3"


def test_steps_keep_their_name_section_and_place():
    (mark,) = (step for step in expand(parsed(DOUBLING)).steps if step.op is FieldOp.REDC)
    assert (mark.name, mark.section, str(mark.place)) == ("Y3", "result", "my.fml:14:8")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x1 - y1 - 1", 1),
        ("-x1^2", -25),
        ("x1 * -y1", -15),
        ("x1/y1/2", Fraction(5, 6)),
        ("0x10*x1^5 + x1^0", 50001),
        ("x1 +\n  y1*(2  # comment\n  - x1)", -4),
        ("((x + x1)*(x - y1) mod (x - 1))", -12),
        ("((x^3 + x1) div (x - y1))[0] + f[3] + x[7]", 10),
    ],
)
def test_an_expression_means_what_it_means_on_paper(expression, expected):
    assert value_of(expression, x1=Fraction(5), y1=Fraction(3)) == expected


def test_long_sums_and_the_deepest_nesting_are_read():
    assert value_of(" + ".join(["y1"] * 3000), y1=1) == 3000
    assert value_of("(" * 200 + "y1" + " + 1)" * 200, y1=1) == 201


def test_line_ends_marks_tabs_and_comments_do_not_change_the_digest(tmp_path):
    messy = DOUBLING.replace("  ", "\t").replace("Z1^2\n", "Z1^2 # a square\n\n")
    (tmp_path / "any name").write_bytes(messy.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_formula(str(tmp_path / "any name")).digest == parsed(DOUBLING).digest
    assert parsed(DOUBLING.replace("8*beta", "4*beta")).digest != parsed(DOUBLING).digest


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("X1 * gamma", "X1 * gama", "my.fml:12:15: undefined name 'gama'; did you mean gamma?"),
        ("X1 * gamma", "X1 gamma", "my.fml:12:13: syntax error: unexpected 'gamma'"),
        ("X1 * gamma", "X1 * * gamma", "my.fml:12:15: syntax error: unexpected '*'"),
        ("X1 * gamma", "X1 @ gamma", "my.fml:12:13: syntax error: unexpected character"),
        ("X1 * gamma", "X1 *", "my.fml:12:13: syntax error: nothing follows '*'"),
        ("X1 * gamma", "(X1 * gamma", "my.fml:12:10: this bracket is never closed"),
        ("X1 * gamma", "X1 /", "my.fml:12:14: syntax error: unexpected end of line"),
        ("X1 * gamma", "__import__('os')", "my.fml:12:10: syntax error"),
        ("X1 * gamma", "X1(gamma)", "unknown function 'X1'; a product needs `*`"),
        ("X1 * gamma", "X1/(2 - 2)", "my.fml:12:12: division by zero"),
        ("X1 * gamma", "X1^99999999999", "an exponent passes the limit of 1024"),
        ("X1 * gamma", "(7^1000)^1000", "a number passes the limit of 4096 bits"),
        ("X1 * gamma", "9" * 5000, "at most 1000 digits"),
        ("X1 * gamma", "(x + X1)^1000", "the degree passes the limit of 32"),
        ("X1 * gamma", "(" * 201 + "1" + ")" * 201, "deeper than the limit of 200"),
        ("X1 * gamma", "f mod (X1*x + 1)", "monic by its construction"),
        ("X1 * gamma", "1/f", "must be a field element, not a polynomial of degree 3"),
        ("X1 * gamma", "resultant(f, x)", "my.fml:12:3: the right side gives 2 value(s)"),
        ("  Z3 =", "  W3 =", "my.fml:5:1: the output Z3 is never assigned"),
        ("3M + 5S", "3M + 4S", "my.fml:4:1: the declared cost is 3M + 4S, but the formula takes"),
        ("cost  ", "cots  ", "my.fml:4:1: syntax error: expected a header line"),
        ("f1 = -3", "f9 = -3", "my.fml:3:25: an assumption sets an input or a constant"),
        ("f1 = -3", "f2 = 1", "f2 is already 0"),
        ("g1/jacobian", "g1/jacobean", "no coordinate system 'jacobean'; did you mean jacobian?"),
        ("g1/jacobian", "g9/jacobian", "the genus must be from 1 to 8"),
        ("g1/jacobian/", "", "'dbl' is not an id of the form"),
        ("(X1, Y1, Z1)", "(X1, Y1)", "my.fml:5:20: jacobian coordinates are (X, Y, Z), not 2"),
        ("(X1, Y1, Z1)", "(X1, X1, Z1)", "X1 already names an input"),
        ("2 * (X1", "5 * (X1", "may double, or in genus 1 triple"),
        ("(X3, Y3, Z3) = 2 * (X1, Y1, Z1)", "", "a signature such as"),
        ('step "result"', "cost 3M", "my.fml:11:1: the `cost` line must come before"),
        ("cost ", 'source "twice"\ncost ', "my.fml:4:1: a second `source` line"),
        (DOUBLING, "", "my.fml:1:1: a line such as `formula g1/jacobian/dbl` is missing"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_formula_is_refused_with_its_place_and_cause(old, new, message):
    with pytest.raises(BadInput) as refusal:
        check_cost(parsed(DOUBLING.replace(old, new)))
    assert message in str(refusal.value)


@given(st.integers(0, len(DOUBLING)), st.integers(0, 9), st.text('x1 \n()[]+-*/^=,"#Z', max_size=4))
def test_a_damaged_file_is_read_or_refused_at_a_place(start, length, patch):
    try:
        program = expand(parsed(DOUBLING[:start] + patch + DOUBLING[start + length :]))
    except BadInput as refusal:
        assert refusal.place.source == "my.fml" and refusal.place.line > 0
    else:
        assert len(program.outputs) == 3


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(BadInput, match=r"did you mean g2/affine/add\?"):
        load_formula("g2/afine/add")


def test_only_plain_group_operations_are_general():
    special = {formula.id for formula in shipped_formulas() if not formula.general}
    marks = ("coz", "complete", "kummer", "lambda", "ladder", "neg", "recover", "twisted")
    assert special == {x.id for x in shipped_formulas() if any(mark in x.id for mark in marks)}
    assert len(special) == 32


def test_a_lift_sets_the_scales_to_one():
    lift = load_coordinates(1, "modified").lift
    assert evaluate(lift, {"x": 4, "y": 5, "f1": 6}, int) == (4, 5, 1, 6)


SYSTEM = "coordinates g1/mine\nvariables X, Y, Z\nscale Z\nx = X/Z^2\ny = Y/Z^3\n"


def with_system(folder, text, name="mine"):
    (folder / f"{name}.coords").write_text(text)
    return parse_formula(DOUBLING.replace("jacobian", name), folder / "my.fml")


def test_a_system_beside_a_formula_is_found_and_is_part_of_its_digest(tmp_path):
    first = with_system(tmp_path, SYSTEM)
    assert first.output.variables == ("X", "Y", "Z") and first.general
    assert with_system(tmp_path, SYSTEM.replace("Z^3", "Z^5")).digest != first.digest


def test_a_shipped_system_cannot_be_redefined(tmp_path):
    with pytest.raises(BadInput, match="'jacobian' is the name of a shipped file"):
        with_system(tmp_path, SYSTEM.replace("mine", "jacobian").replace("^3", ""), "jacobian")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("scale Z\n", "", "3:1: an equation must hold one new variable"),
        ("y = Y/Z^3\n", "", "2:14: Y is neither a scale nor in an equation"),
        ("X/Z^2", "X/(Z + 1)", "must be a product of powers of X, Y, Z"),
        ("X/Z^2", "X^2/Z", "cannot solve this for X"),
        ("Y/Z^3", "X/Y", "must be a product of powers of Z"),
        ("X/Z^2", "X/W", "4:7: undefined name 'W'"),
        ("g1/mine", "g1/other", "defines g1/other, not g1/mine"),
    ],
)
def test_a_bad_system_is_refused(tmp_path, old, new, message):
    with pytest.raises(BadInput) as refusal:
        with_system(tmp_path, SYSTEM.replace(old, new))
    assert message in str(refusal.value)
