"""Proofs as stand-alone scripts: they pass for right formulas, and each of their steps can fail."""

import re
import subprocess
import sys

import pytest

from mumford.formulas.proofs import require_proof
from mumford.passes.variants import expand
from mumford.reports.replay import kernel_script, replay_script
from mumford_core.errors import Place
from mumford_core.language import load_formula, parse_formula, shipped_formulas
from mumford_core.language.kernel_files import load_kernel_or_formula, parse_kernel
from support.tiers import thorough

QUICK = [
    "g1/jacobian/add-coz",
    "g1/projective/madd-complete-a3",
    "g1/projective-bz/dbl-complete-a3",
    "g1/xz/ladder-binary-hx",
    "g1/kummer/ladder",
    "g2/affine/dbl-binary-hx",
    "g3/affine/add-gonda",
]


def script(name, old="", new="", excluded=None):
    formula = load_formula(name)
    text, excluded = (
        formula.path.read_text(),
        require_proof(formula).excluded if excluded is None else excluded,
    )
    assert old in text
    changed = parse_formula(text.replace(old, new), formula.path)
    return replay_script(changed, expand(changed), excluded)


def failure(text):
    """Why the script stops, or "" if it runs to its end."""
    limit = sys.getrecursionlimit()
    try:
        exec(text, {})
    except SystemExit as stop:
        return stop.code
    finally:
        sys.setrecursionlimit(limit)
    return ""


def without_random_input(text):
    assert "\none_random_input()\n" in text
    return text.replace("\none_random_input()\n", "\n")


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(x.id, marks=[] if x.id in QUICK else pytest.mark.thorough)
        for x in shipped_formulas()
        if not x.is_certified
    ],
)
def test_a_shipped_proof_replays(name, capsys):
    assert failure(script(name)) == ""
    assert capsys.readouterr().out == f"proved: {name}\n"


def test_a_script_needs_no_mumford_and_tells_by_its_exit_status(tmp_path):
    (tmp_path / "right.py").write_text(script("g1/affine/add"))
    (tmp_path / "wrong.py").write_text(script("g1/affine/add", "- x1", "+ x1"))
    blocked = """
import runpy, sys
sys.modules["mumford_core"] = None
sys.modules["mumford"] = sys.modules["mumford_verify"] = sys.modules["flint"] = None
runpy.run_path("right.py"), runpy.run_path("wrong.py")
"""
    run = subprocess.run([sys.executable, "-Oc", blocked], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout) == (1, b"proved: g1/affine/add\n")
    assert run.stderr == b"NOT PROVED: the result is not Cantor's\n"


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("g1/jacobian/add-coz", "- X4 - C", "- X4 + C"),
        ("g1/jacobian/add-coz", ", Z2 = Z1", ""),
        ("g1/xz/ladder-binary-hx", "f0*zz^2", "f0*zz"),
        ("g1/xz/ladder-binary-hx", "characteristic 2", ""),
        ("g1/kummer/ladder", "^2\n", "^3\n"),
        ("g2/affine/add-avanzi", "w3) - v20", "w3) + v20"),
        ("g2/affine/add-avanzi", ", f4 = 0", ""),
        pytest.param("g2/kummer/shift", "T2 =", "T2 = 2 *", marks=pytest.mark.thorough),
    ],
)
def test_a_wrong_formula_fails_at_once_and_symbolically(name, old, new):
    text = script(name, old, new)
    assert "not Cantor's" in failure(text)
    assert "not Cantor's" in failure(without_random_input(text))


@pytest.mark.parametrize(
    "name, old, new, excluded, why",
    [
        ("g2/affine/add-avanzi", "guard r != 0", "", None, "a divisor may be zero"),
        ("g1/jacobian/add", "guard Z3 != 0", "", None, "a denominator may be zero"),
        ("g1/jacobian/add", "guard Z3 != 0", "guard Z3 - Z3", None, "a guard fires"),
        ("g1/xz/ladder-binary-hx", "guard Z4 != 0", "guard Z4\nguard 2", None, "a guard fires"),
        ("g1/jacobian/dbl-half", "", "", (), "a divisor may be zero"),
        ("g1/affine/add", "- x1\n", "- x1/3*3\n", None, "a divisor may be zero"),
    ],
)
def test_a_gap_in_the_guards_or_the_exclusions_fails(name, old, new, excluded, why):
    assert why in failure(script(name, old, new, excluded))


def test_a_negation_replays_and_the_identity_does_not_pass_for_one():
    for y, right in (("-Y1", True), ("Y1", False)):
        text = f"formula g1/jacobian/neg\nassume h = 0\n(X1, Y3, Z1) = -(X1, Y1, Z1)\nY3 = {y}"
        formula = parse_formula(text, load_formula("g1/jacobian/dbl").path)
        assert (failure(replay_script(formula, expand(formula), (2,))) == "") == right


def test_a_guard_after_its_division_is_too_late():
    text = load_formula("g1/affine/add").path.read_text()
    (guard,) = re.findall(r" *guard.*\n", text)
    assert "a divisor may be zero" in failure(
        script("g1/affine/add", text, text.replace(guard, "") + guard)
    )


def test_a_false_claim_of_completeness_fails():
    text = load_formula("g1/projective/add").path.read_text()
    claimed = re.sub(r" *guard.*\n", "", text).replace(
        "cost", 'complete "no point of order 2"\ncost'
    )
    assert "all outputs may be zero" in failure(script("g1/projective/add", text, claimed))


def test_a_kummer_step_with_a_common_factor_or_wrong_forms_fails():
    text = load_formula("g1/kummer/ladder").path.read_text()
    vanishing = script("g1/kummer/ladder", text, text + "X5 = X5*X2\nZ5 = Z5*X2\n")
    assert "may all be zero" in failure(vanishing)
    forms = script("g1/kummer/ladder")
    assert "not Cantor's" in failure(forms.replace("- 2*m[12, 12]", "+ 2*m[12, 12]"))


def test_another_model_and_pythons_own_words_as_names(tmp_path):
    text = """formula g1/montgomery-xz/dbl
(curve, guard1) = 2 * (lambda, import)
step "''' # \\\\"
  None = (lambda^2 - import^2)^2
  curve = None
  guard1 = 4*lambda*import*(lambda^2 + a*lambda*import + import^2)
  guard guard1 != 0
"""
    formula = parse_formula(text, tmp_path / "my.fml")
    assert failure(replay_script(formula, expand(formula), [2])) == ""


SLOPE = """kernel slope
inputs a, b, c
outputs r
given a^2 = b
ensure r*(b - c) = a^3/3
guard b - c != 0
r = a*b/(3*(b - c))
"""


@pytest.mark.parametrize(
    "old, new, excluded, reason",
    [
        ("", "", [3], ""),
        ("", "", [], "the proof divides by 3"),
        ("a*b/", "a*c/", [3], "ensure 1"),
        ("given a^2 = b\n", "", [3], "ensure 1"),
        ("a^2 = b", "5*a^2 = 5*b", [3], "the proof divides by 5"),
        ("guard b - c != 0\n", "", [3], "a division has no guard"),
    ],
)
def test_each_step_of_a_kernels_script_can_fail(old, new, excluded, reason):
    kernel = parse_kernel(SLOPE.replace(old, new), Place("slope.fml"))
    assert failure(kernel_script(kernel, excluded)).removeprefix("not proved: ") == reason


@pytest.mark.parametrize(
    "name", ["miller-double", *thorough("isogeny-2", "isogeny-3", "isogeny-4", "theta-isogeny")]
)
def test_the_shipped_kernels_replay(name):
    assert failure(kernel_script(load_kernel_or_formula(f"kernels/{name}"), [2])) == ""
