"""Vector kernels, interpreted with their limbs at and under their bounds, equal their programs."""

from fractions import Fraction
from random import Random

import pytest
from flint import fmpz_mod_ctx

from mumford import pipeline
from mumford.expand import expand
from mumford.fields import families, runtime_field
from mumford.lanes import programs
from mumford.lanes.form import run
from mumford.lanes.lowering import loading, lower, storing
from mumford.lanes.packed import lower_packed
from mumford.lanes.packing import Job, pack
from mumford.lanes.routines import choose_layout
from mumford.language import load_formula
from mumford.program import Op, Program, Step, evaluate
from mumford.schedule.placement import Reduction
from mumford.schedule.specialise import Known

PRIMES = {
    "101": 101,
    "2^61 - 1": 2**61 - 1,
    "2^128 - 173": 2**128 - 173,
    "2^255 - 19": 2**255 - 19,
    "secp256k1": 2**256 - 2**32 - 977,
    "P-256": 2**256 - 2**224 + 2**192 + 2**96 - 1,
    "generic": 0xB0D9D5E1A1F3C6B70000000000000039,
}
COEFFICIENTS = {"f0": 7, "f1": 2**60 + 11, "f2": -3, "f3": 10**6}


def field_of(p):
    return next(iter(families(p, 64).values()))


def assert_computes(kernel, p, coefficients=COEFFICIENTS):
    ring, random, steps = fmpz_mod_ctx(p), Random(0), kernel.steps

    def element(index, lane, radix):
        pairs = zip(values[index], steps[index].positions, strict=True)
        return ring(sum(limb[lane] << at for limb, at in pairs)) / radix

    def number(x):
        return ring(x.numerator) / x.denominator

    for draw in (lambda x: x, lambda x: random.choice((0, x)), lambda x: random.randint(0, x)):
        inputs = {
            step.place: [tuple(draw(x) for _ in range(kernel.width)) for x in step.highs]
            for step in steps
            if step.place
        }
        values = run(kernel, inputs, p, coefficients)
        for step, limbs in zip(steps, values, strict=True):
            assert all(max(x) <= high for x, high in zip(limbs, step.highs, strict=True))
        named = {name: ring(x) for name, x in coefficients.items()}
        for index, step in enumerate(steps):
            named |= {x: element(index, i, kernel.radixes[0]) for i, x in enumerate(step.names)}
        expected = evaluate(kernel.program, named, number)
        lanes = range(kernel.width)
        results = [element(x, i, kernel.radixes[1]) for x in kernel.outputs for i in lanes]
        assert expected and tuple(results[: len(expected)]) == expected


def lowered(program, known, layout):
    return lower("test", program, known, pipeline.place(program, known, pipeline.Style()), layout)


@pytest.mark.parametrize("multiplier", [32, 52])
@pytest.mark.parametrize("name", PRIMES)
def test_formulas_on_each_family_of_primes(name, multiplier):
    p = PRIMES[name]
    layout = choose_layout(field_of(p), multiplier)
    halves = programs.around_inversion(expand(load_formula("g2/affine/dbl")))
    halving = programs.with_witness(expand(load_formula("g1/jacobian/dbl-half")))
    for program in (*halves, halving):
        assert_computes(lowered(program, Known(p, COEFFICIENTS), layout), p)
    for kernel in (loading(field_of(p), layout), storing(field_of(p), layout)):
        assert_computes(kernel, p)


@pytest.mark.parametrize("multiplier", [32, 52])
@pytest.mark.parametrize("p", [3, 65537, 2**64 - 59])
def test_one_kernel_serves_every_run_time_modulus(p, multiplier):
    layout = choose_layout(runtime_field(64, 64), multiplier)
    program = programs.with_witness(expand(load_formula("g2/jacobian/dbl")))
    assert_computes(lowered(program, Known(), layout), p)


def test_a_sum_of_products_too_long_for_its_columns_is_split():
    p, names = PRIMES["P-256"], [f"x{i}" for i in range(20)]
    steps = [Step(Op.INPUT, name=name) for name in names] + [Step(Op.SQR, (0,))]
    for i in range(1, 20):
        steps += [Step(Op.MUL, (i - 1, i)), Step(Op.SUB, (len(steps), len(steps) - 1))]
    program = Program(tuple(steps), (tuple(names),), (len(steps) - 1,))
    kernel = lowered(program, Known(p), choose_layout(field_of(p), 32))
    assert sum("mul" in step.routine.name for step in kernel.steps if step.routine) > 1
    assert_computes(kernel, p)


def packed(program, known, multiplier=32):
    network = pipeline.place(program, known, pipeline.Style(Reduction.EAGER))
    lanes = [
        [(*names[i : i + 4], "", "", "")[:4] for i in range(0, len(names), 4)]
        for names in program.inputs
    ]
    packing = pack(network, known.prime, lanes)
    layout = choose_layout(field_of(known.prime), multiplier)
    return packing, lower_packed("test", program, known, packing, layout)


@pytest.mark.parametrize(
    ("formula", "p", "multiplier"),
    [
        ("g1/projective/add-complete", 2**255 - 19, 32),
        ("g1/projective/dbl-complete", PRIMES["P-256"], 52),
        ("g1/kummer/ladder", 2**127 - 1, 52),
    ],
)
def test_any_formula_packs(formula, p, multiplier):
    coefficients = {**COEFFICIENTS, "a": 486662}
    _, kernel = packed(expand(load_formula(formula)), Known(p, coefficients), multiplier)
    assert_computes(kernel, p, coefficients)


def test_the_kummer_step_packs_with_no_idle_round():
    theta = {"a": 11, "b": -22, "c": -19, "d": -3, "m": 1254, "n": 27489}
    program = expand(load_formula("g2/kummer/ladder-shared"))
    packing, kernel = packed(program, Known(2**127 - 1, theta))
    jobs = sorted(x.job for x in packing.packs if x.job not in (Job.INPUT, Job.SUM))
    assert jobs == [Job.PRODUCT] * 3 + [Job.SCALE] * 2 + [Job.SQUARE] * 2  # 11M + 8D + 8S
    assert_computes(kernel, 2**127 - 1, theta)


def test_a_guard_that_the_inverted_value_does_not_cover_keeps_a_formula_out_of_batches():
    a, b = Step(Op.INPUT, name="a"), Step(Op.INPUT, name="b")

    def guarding(value):
        steps = (a, b, Step(Op.SCALE, (0,), Fraction(2)), Step(Op.GUARD, (value,)))
        return Program((*steps, Step(Op.INV, (2,))), (("a", "b"),), (4,))

    assert programs.around_inversion(guarding(0)) and not programs.around_inversion(guarding(1))
