"""The shipped formulas, tested on numbers against the reference Cantor, apart from the prover."""

from itertools import product
from random import Random

import pytest
from flint import nmod

from mumford.passes import scheduling
from mumford.passes.counts import count
from mumford.passes.placement import Reduction
from mumford.passes.variants import Variant, check_cost, expand
from mumford_core.curve import Curve
from mumford_core.ir.program import evaluate
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import load_formula, shipped_formulas
from mumford_verify import cantor

GENERAL = [
    x for x in shipped_formulas() if x.general and not x.characteristic and not x.model.is_even
]


def by_id(formula):
    return formula.id


def run(program, values, p):
    return evaluate(program, values, lambda q: nmod(q.numerator, p) / q.denominator)


def smooth_curve(formula, p, random):
    ring = cantor.polynomial_ring(p)
    while True:
        constants = {
            name: int(formula.assumptions.get(name, random.randrange(p))) % p
            for name in formula.model.constants
        }
        f, h = (tuple(constants[x] for x in constants if x[0] == letter) for letter in "fh")
        if (4 * ring([*f, 1]) + ring(list(h)) ** 2).is_squarefree():
            curve = Curve("sample", p, f=(*f, 1), h=h)
            return curve, {name: nmod(value, p) for name, value in constants.items()}


def affine(curve, divisor):
    u, v = divisor
    low = [-u[0]] if curve.genus == 1 else u[-2::-1]
    return [nmod(c, curve.p) for c in (*low, *(*v, 0, 0, 0)[: curve.genus][::-1])]


def trial(formula, program, p, random):
    """Whether the formula gave a result, which must then be right."""
    curve, values = smooth_curve(formula, p, random)
    divisors = [cantor.random_element(curve, random) for _ in formula.inputs]
    if any(len(u) <= curve.genus for u, _ in divisors):
        return False
    for system, names, divisor in zip(formula.inputs, program.inputs, divisors, strict=True):
        known = dict(zip(system.model.point, affine(curve, divisor), strict=True))
        known |= {name: nmod(random.randrange(1, p), p) for name in system.scales}
        values |= zip(names, run(system.embed, values | known, p), strict=True)
    outputs = run(program, values, p)
    if outputs is None:
        return False
    expected = divisors[0]
    if formula.operation != "norm":
        expected = cantor.add(curve, divisors[0], divisors[-1])
    assert len(expected[0]) == curve.genus + 1
    system = formula.output
    got = dict(zip(system.variables, outputs, strict=True))
    assert all(got[name] != 0 for name in system.denominators)
    point = dict(zip(system.model.point, affine(curve, expected), strict=True))
    if system.name == "affine":
        assert got == point
    assert not any(run(system.residues, values | point | got, p))
    return True


@pytest.mark.parametrize("formula", GENERAL, ids=by_id)
def test_a_formula_agrees_with_cantor_unless_a_guard_fires(formula):
    random = Random(formula.id)
    for program in {expand(formula, variant) for variant in Variant}:
        assert all(trial(formula, program, 2**61 - 1, random) for _ in range(3))
        assert sum(trial(formula, program, 11, random) for _ in range(30)) > 10


@pytest.mark.parametrize("formula", shipped_formulas(), ids=by_id)
def test_a_formula_has_its_id_a_source_and_the_declared_cost(formula):
    assert formula.path.as_posix().endswith(f"formulas/{formula.id}.fml")
    assert formula.source and formula.cost
    check_cost(formula)


# Avanzi's Table 2, as (products, reductions) for doubling, addition and mixed addition.
AVANZI = {
    "g1/affine": ((4, 4), (3, 3)),
    "g1/projective": ((12, 10), (14, 13), (11, 10)),
    "g1/jacobian": ((10, 8), (16, 16), (11, 11)),
    "g1/chudnovsky": ((11, 9), (14, 14), (11, 11)),
    "g1/modified": ((8, 8), (19, 19), (14, 14)),
    "g2/affine": ((27, 22), (25, 18)),
    "g2/projective": ((44, 38), (50, 42), (43, 33)),
    "g2/weighted": ((41, 37), (54, 50), (41, 37)),
    "g3/affine": ((71, 57), (76, 55)),
}


@pytest.mark.parametrize("system", AVANZI)
def test_no_formula_costs_more_than_in_avanzis_table(system):
    for name, (products, reductions) in zip(("dbl", "add", "madd"), AVANZI[system], strict=False):
        formula = load_formula(f"{system}/{name}")
        known, style = (
            Specialisation(coefficients=formula.assumptions),
            scheduling.Style(Reduction.LAZY),
        )
        counts = count(scheduling.place(expand(formula), known, style))
        assert products >= counts.M + counts.S + counts.D and reductions >= counts.R, formula.id


def test_graded_addition_needs_no_guard_on_the_resultant():
    curve = Curve("sample", 7, f=(4, 2, 0, 3, 0, 1), h=())
    formula, ring = load_formula("g2/graded/madd"), cantor.polynomial_ring(7)
    program, norm = expand(formula), expand(load_formula("g2/graded/norm"))
    full = [a for a in cantor.elements(curve) if len(a[0]) == 3]
    shared_root = 0
    for a, b in product(full, repeat=2):
        inputs = [*affine(curve, a), nmod(1, 7), *affine(curve, b)]
        outputs = run(program, dict(zip(sum(program.inputs, ()), inputs, strict=True)), 7)
        if outputs is not None:
            result = run(norm, dict(zip(norm.inputs[0], outputs, strict=True)), 7)
            assert list(result) == affine(curve, cantor.add(curve, a, b))
            shared_root += ring(list(a[0])).gcd(ring(list(b[0]))).degree() > 0
    assert shared_root > 0


@pytest.mark.parametrize(
    "formula", [x for x in shipped_formulas("g1/projective") if x.complete], ids=by_id
)
def test_a_complete_formula_is_right_on_a_whole_group_of_odd_order(formula):
    p, f, order = (43, (7, 0, 0, 1), 31) if "a0" in formula.id else (101, (6, 98, 0, 1), 109)
    curve, program = Curve("sample", p, f=f, h=()), expand(formula)
    group = cantor.elements(curve)
    assert len(group) == order

    def projective(a):
        x, y, z = (0, 1, 0) if a == cantor.ZERO else (*affine(curve, a), 1)
        return [nmod(1, p) * c for c in (x, y, z, f[0] * z - 2 * x)][: len(program.outputs)]

    seconds = [b for b in group if b != cantor.ZERO or formula.inputs[-1].scales]
    pairs = product(group[:12], seconds) if formula.inputs[1:] else zip(group, group, strict=True)
    for a, b in pairs:
        inputs = [*(5 * c for c in projective(a)), *projective(b)]
        values = dict(zip(sum(program.inputs, ()), inputs, strict=False))
        got = run(program, values | {"f0": nmod(f[0], p), "f1": nmod(f[1], p)}, p)
        scale = got[2] or got[1]
        assert [c / scale for c in got] == projective(cantor.add(curve, a, b))
