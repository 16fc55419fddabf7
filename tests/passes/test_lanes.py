"""Vector kernels, interpreted with their limbs at and under their bounds, equal their programs."""

from dataclasses import replace
from fractions import Fraction
from itertools import product
from operator import le
from random import Random

import pytest
from flint import fmpz_mod_ctx

from mumford.algorithms.kernels import without_guards
from mumford.algorithms.packed import packed_kernel, packing_layout
from mumford.fields import choose_field, families, runtime_field
from mumford.fields import lane_routines as routines
from mumford.fields.lane_routines import (
    choose_layout,
    full_layout,
    late_layout,
    roomy_layout,
    unpacked_layout,
)
from mumford.limbs.lanes import ZERO, LaneBuilder
from mumford.machine.speeds import FAMILIES
from mumford.machine.table import IFMA
from mumford.passes import scheduling
from mumford.passes.inversion import split_at_inversion
from mumford.passes.lanes import programs
from mumford.passes.lanes.lowering import finish, loading, lower, storing
from mumford.passes.lanes.pacing import beats, paced
from mumford.passes.lanes.packed import PackingManner, lower_packed
from mumford.passes.lanes.packing import pack
from mumford.passes.lanes.packs import PackJob, in_order
from mumford.passes.lanes.rounds import pack_in_rounds
from mumford.passes.lanes.steps import Steps
from mumford.passes.lanes.timing import cycles, in_starting_order
from mumford.passes.lanes.twins import twice
from mumford.passes.lanes.written import pack_as_written
from mumford.passes.placement import Reduction
from mumford.passes.variants import expand
from mumford.printers.c.lanes import without_factor_masks
from mumford_core.errors import CheckFailed
from mumford_core.fields.spec import Extension, Prime
from mumford_core.ir import lanes as form
from mumford_core.ir.lanes import LaneDo, LaneOp, run
from mumford_core.ir.program import FieldOp, FieldStep, Program, evaluate
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import load_formula
from mumford_core.options import Arithmetic
from mumford_verify.checkers.descent import check_descent
from mumford_verify.checkers.lanes import check_kernel
from mumford_verify.checkers.lanes.bounds import WrongRoutine, intervals
from mumford_verify.checkers.lanes.statements import Statements, VectorValues
from mumford_verify.checkers.rearrangements import check_twice
from mutation import changed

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


def assert_computes(kernel, p, coefficients=COEFFICIENTS, secrets=None):
    ring, random, steps = fmpz_mod_ctx(p), Random(0), kernel.steps
    secrets = secrets or [False, True][: 1 + kernel.swaps]

    def element(index, lane, radix):
        pairs = zip(values[index], steps[index].positions, strict=True)
        return ring(sum(limb[lane] << at for limb, at in pairs)) / radix

    def number(x):
        return ring(x.numerator) / x.denominator

    draws = (lambda x: x, lambda x: random.choice((0, x)), lambda x: random.randint(0, x))
    for draw, secret in product(draws, secrets):
        inputs = {
            step.place: [tuple(draw(x) for _ in range(kernel.width)) for x in step.highs]
            for step in steps
            if step.place
        }
        values = run(kernel, inputs, p, coefficients, secret)
        for step, limbs in zip(steps, values, strict=True):
            assert all(max(x) <= high for x, high in zip(limbs, step.highs, strict=True))
        named = {name: ring(x) for name, x in coefficients.items()}
        for index, step in enumerate(steps):
            turn = kernel.width // 2 if secret and step.place == (0, 0) else 0
            for lane, name in enumerate(step.names):
                named[name] = element(index, lane ^ turn, kernel.radixes[0])
        expected = evaluate(kernel.program, named, number)
        lanes = range(kernel.width)
        turn = kernel.width // 2 if secret and kernel.in_place else 0
        results = [element(x, i ^ turn, kernel.radixes[1]) for x in kernel.outputs for i in lanes]
        assert expected and tuple(results[: len(expected)]) == expected


def lowered(program, known, layout):
    return lower(
        "test", program, known, scheduling.place(program, known, scheduling.Style()), layout
    )


@pytest.mark.parametrize("multiplier", [32, 52])
@pytest.mark.parametrize("name", PRIMES)
def test_formulas_on_each_family_of_primes(name, multiplier):
    p = PRIMES[name]
    layout = choose_layout(field_of(p), multiplier)
    halves = split_at_inversion(expand(load_formula("g2/affine/dbl")))
    halving = programs.with_witness(expand(load_formula("g1/jacobian/dbl-half")))
    for program in (*halves, halving):
        assert_computes(lowered(program, Specialisation(Prime(p), COEFFICIENTS), layout), p)
    for kernel in (loading(field_of(p), layout), storing(field_of(p), layout)):
        assert_computes(kernel, p)


@pytest.mark.parametrize("multiplier", [32, 52])
@pytest.mark.parametrize("p", [3, 65537, 2**64 - 59])
def test_one_kernel_serves_every_run_time_modulus(p, multiplier):
    layout = choose_layout(runtime_field(64, 64), multiplier)
    program = programs.with_witness(expand(load_formula("g2/jacobian/dbl")))
    assert_computes(lowered(program, Specialisation(), layout), p)


@pytest.mark.parametrize("multiplier", [32, 52])
def test_montgomerys_form_of_a_mersenne_prime_loads_without_a_product(multiplier):
    p = 2**61 - 1
    field = choose_field(Prime(p), 64, None, 3)
    kernel = loading(field, choose_layout(field, multiplier))
    assert field.radix == 2**64 and [x.routine.name for x in kernel.steps[1:]] == ["rotate"]
    assert check_kernel(kernel)
    assert_computes(kernel, p)


@pytest.mark.parametrize(
    ("p", "multiplier", "limbs"),
    [
        *((p, 32, 3) for p in (2**61 - 1, 2**61 - 31)),
        *((p, 52, 2) for p in (2**61 - 1, 2**61 - 465, 2**60 - 93, 2**57 - 13, 2**54 - 33)),
    ],
)
def test_an_element_of_up_to_61_bits_fills_one_lane(p, multiplier, limbs):
    field = field_of(p)
    layout, usual = unpacked_layout(field, multiplier), choose_layout(field, multiplier)
    assert (layout.limbs, usual.limbs) == (1, limbs)
    names = [f"x{i}" for i in range(12)]
    steps = [FieldStep(FieldOp.INPUT, name=name) for name in names]
    for i in range(1, 12):  # more terms than the lane has room for
        steps.append(FieldStep(FieldOp.SUB, (len(steps) - 1, i - 1)))
    steps += [FieldStep(FieldOp.SCALE, (0,), Fraction(x)) for x in (11, -13)]  # and large weights
    long_sum = Program(tuple(steps), (tuple(names),), tuple(range(len(steps))[-3:]))
    halves = split_at_inversion(expand(load_formula("g2/affine/dbl")))
    doubling = programs.with_witness(expand(load_formula("g1/jacobian/dbl")))
    known = Specialisation(Prime(p), COEFFICIENTS)
    kernels = [lowered(x, known, layout) for x in (*halves, doubling, long_sum)]
    for kernel in (*kernels, loading(field, layout), storing(field, layout)):
        assert check_kernel(kernel)
        assert_computes(kernel, p)
        assert all(x < 2**64 for step in kernel.steps for x in step.highs)
    assert printed_size(kernels[1]) < printed_size(lowered(halves[1], known, usual))


def printed_size(kernel):
    """The instructions of a kernel, without the masks that a multiplier of 52 bits does itself."""
    return sum(without_factor_masks(x.routine).size for x in kernel.steps if x.routine)


@pytest.mark.parametrize(
    ("p", "multiplier"),
    [
        (2**60 - 93, 32),
        (2**57 - 49, 52),
        (2**52 - 47, 52),
        *((p, x) for p in (2**62 - 57, 2**61 - 1048383, 2**127 - 1) for x in (32, 52)),
    ],
)
def test_other_primes_keep_their_limbs(p, multiplier):
    field = field_of(p)
    assert unpacked_layout(field, multiplier) == choose_layout(field, multiplier)


@pytest.mark.parametrize(("bits", "is_same"), [(52, True), (51, False)])
def test_printed_code_may_drop_only_a_mask_that_the_multiplier_applies(bits, is_same):
    out = LaneBuilder(52)
    (x,), (y,) = out.load(0, [2**64 - 1]), out.load(1, [2**52 - 1])
    routine, _ = out.finish("mul", [out.mac(ZERO, out.low(x, bits), y)])
    assert (without_factor_masks(routine).size == 1) == is_same
    values = VectorValues(1, 52)
    bare = Statements(values, [], "MF_@_MUL(t0, x0[0], x1[0]); r[0] = t0;")
    assert (values.results(routine) == [bare.stored[0]]) == is_same


def test_a_kernel_for_two_vectors_must_keep_them_apart():
    p = PRIMES["2^61 - 1"]
    field, program = field_of(p), without_guards(expand(load_formula("g1/jacobian/madd")))
    known = Specialisation(field.spec, COEFFICIENTS)
    both = twice(lowered(program, known, unpacked_layout(field, 52)))
    check_kernel(both)
    assert_computes(both, p)
    check_twice(program, both.program)
    (a, b), results = both.program.inputs, both.program.outputs
    for wrong in (
        replace(both.program, outputs=results[:3] * 2),
        replace(both.program, outputs=results[3:] + results[:3]),
        replace(both.program, inputs=(a, b[2:] + b[:2])),
        program,
    ):
        with pytest.raises(CheckFailed, match="for two vectors"):
            check_twice(program, wrong)


def test_a_sum_of_products_too_long_for_its_columns_is_split():
    p, names = PRIMES["P-256"], [f"x{i}" for i in range(20)]
    steps = [FieldStep(FieldOp.INPUT, name=name) for name in names] + [FieldStep(FieldOp.SQR, (0,))]
    for i in range(1, 20):
        steps += [
            FieldStep(FieldOp.MUL, (i - 1, i)),
            FieldStep(FieldOp.SUB, (len(steps), len(steps) - 1)),
        ]
    program = Program(tuple(steps), (tuple(names),), (len(steps) - 1,))
    kernel = lowered(program, Specialisation(Prime(p)), choose_layout(field_of(p), 32))
    assert sum("mul" in step.routine.name for step in kernel.steps if step.routine) > 1
    assert_computes(kernel, p)


THETA = {"a": 11, "b": -22, "c": -19, "d": -3, "m": 1254, "n": 27489}
POSITIVE = {"a": 10, "b": 2, "c": 3, "d": 1, "m": 510, "n": 4080}  # no result needs a negation
MASKS = PackingManner(masks=True)


def network_of(program, known):
    return scheduling.place(program, known, scheduling.Style(Reduction.EAGER))


def packed(program, known, multiplier=32, width=4, manner=None, most=None, layout=None):
    """With `most`, in rounds. A swapping kernel has its first two operands in one vector."""
    inputs, manner = program.inputs, manner or PackingManner()
    inputs = (inputs[0] + inputs[1], *inputs[2:]) if manner.swaps else inputs
    network, names, p = (
        network_of(program, known),
        [in_order(x, width) for x in inputs],
        known.field.prime,
    )
    packing = pack_in_rounds(network, known, names, most) if most else pack(network, p, names)
    layout = layout or choose_layout(field_of(p), multiplier, folding=bool(most))
    kernel = lower_packed("test", program, known, packing, layout, manner)
    assert check_kernel(kernel)
    return packing, kernel


def products(packing):
    return sorted(
        x.job for x in packing.packs if x.job in (PackJob.PRODUCT, PackJob.SCALE, PackJob.SQUARE)
    )


@pytest.mark.parametrize(
    ("formula", "p", "multiplier", "width", "manner"),
    [
        ("g1/projective/add-complete", 2**255 - 19, 32, 4, None),
        ("g1/projective/dbl-complete", PRIMES["P-256"], 52, 4, None),
        ("g1/projective/add-complete", 2**128 - 173, 52, 8, MASKS),
        ("g1/projective/dbl-complete", 2**61 - 1, 52, 8, PackingManner(True, True)),
        ("g1/kummer/ladder", 2**127 - 1, 52, 4, None),
        ("g1/kummer/ladder", 2**255 - 19, 52, 4, PackingManner(True, True)),
    ],
)
def test_any_formula_packs(formula, p, multiplier, width, manner):
    coefficients, program = {**COEFFICIENTS, "a": 486662}, expand(load_formula(formula))
    program = replace(program, inputs=(*program.inputs, ())[: max(2, len(program.inputs))])
    _, kernel = packed(program, Specialisation(Prime(p), coefficients), multiplier, width, manner)
    assert_computes(kernel, p, coefficients)


def test_the_kummer_step_packs_with_no_idle_round():
    program = expand(load_formula("g2/kummer/ladder-shared"))
    packing, kernel = packed(program, Specialisation(Prime(2**127 - 1), THETA))
    assert products(packing) == [PackJob.PRODUCT] * 3 + [PackJob.SCALE] * 2 + [PackJob.SQUARE] * 2
    assert_computes(kernel, 2**127 - 1, THETA)


@pytest.fixture(scope="module")
def eight_wide():
    program = programs.with_unit(expand(load_formula("g2/kummer/ladder")), 4)
    return packed(
        program,
        Specialisation(Prime(2**127 - 1), POSITIVE),
        52,
        8,
        PackingManner(masks=True, swaps=True),
    )


def test_eight_lanes_take_the_kummer_step_in_four_rounds_with_its_swap(eight_wide):
    packing, kernel = eight_wide
    assert products(packing) == [PackJob.PRODUCT] * 2 + [PackJob.SCALE, PackJob.SQUARE]
    names = [step.routine.name for step in kernel.steps if step.routine]
    assert kernel.in_place and names.count("choose") == 2 and names.count("mul_loose") == 2
    assert_computes(kernel, 2**127 - 1, POSITIVE)


def with_late_carries(p):
    known, layout = Specialisation(Prime(p), POSITIVE), late_layout(choose_layout(field_of(p), 52))
    program = programs.with_unit(expand(load_formula("g2/kummer/ladder-scaled")), 4)
    _, step = packed(program, known, 52, 8, PackingManner(True, True), layout=layout)
    return step, layout


@pytest.mark.parametrize("p", [2**127 - 1, 2**130 - 5, 2**107 - 1])
def test_late_carries_leave_results_that_the_next_step_accepts(p):
    step, layout = with_late_carries(p)
    assert all(map(le, step.steps[step.outputs[0]].highs, step.steps[0].highs))
    for each in (step, loading(field_of(p), layout), storing(field_of(p), layout)):
        assert check_kernel(each)
        assert_computes(each, p, POSITIVE)


def test_the_kummer_step_waits_for_one_round_of_carries():
    step, _ = with_late_carries(2**127 - 1)
    names = [x.routine.name for x in step.steps if x.routine and x.operands != (1,)]
    chain = [x for x in names if x not in ("mix", "choose")]
    assert chain == ["mul_loose", "mul_long", "reduce", "sqr_loose", "mul_loose"]


@pytest.mark.parametrize(("p", "multiplier"), [(2**127 - 1, 32), (PRIMES["generic"], 52)])
def test_carries_are_not_put_off_without_room(p, multiplier):
    assert late_layout(choose_layout(field_of(p), multiplier)) is None


def test_a_pace_is_spread_over_the_step_and_changes_only_the_estimate_for_zen_5():
    step, _ = with_late_carries(2**127 - 1)
    gains = {x.name: cycles(step, x) - cycles(paced(step), x) for x in FAMILIES if 8 in x.ports}
    assert gains.pop("zen_5") > 8 > max(map(abs, gains.values()))
    routine = in_starting_order(paced(step))
    for pace in (0, 77, 78, 79):
        waits = beats(routine, pace)
        assert sum(waits) == pace and max(waits) <= 5 and len(waits) == len(routine.ops)
    assert not paced(replace(step, in_place=False)).pace


@pytest.mark.parametrize("rest", ["t0 = t0 + t0, 3", "t0, t0", "r[0], 3"])
def test_a_beat_can_hide_no_other_work(rest):
    body = "t0 = x0[0]; MF_@_BEAT({}); r[0] = t0;"
    values = VectorValues(8, 52)
    assert Statements(values, [], body.format("t0, 3")).stored == {0: values.of("x0", 0)}
    with pytest.raises(WrongRoutine, match="unknown statement"):
        Statements(values, [], body.format(rest))


def test_a_step_whose_halves_end_unlike_swaps_once_on_the_way():
    program = expand(load_formula("g2/kummer/ladder"))
    _, kernel = packed(
        program,
        Specialisation(Prime(2**127 - 1), THETA),
        52,
        8,
        PackingManner(masks=True, swaps=True),
    )
    assert kernel.swaps and not kernel.in_place
    assert_computes(kernel, 2**127 - 1, THETA)


@pytest.mark.parametrize("p", [2**255 - 19, 2**153 - 31])
def test_limbs_that_fill_the_multiplier_are_carried_before_each_product(p):
    coefficients, usual = {"a": 486662}, choose_layout(field_of(p), 52)
    known, layout = Specialisation(Prime(p), coefficients), full_layout(usual)
    program = programs.with_unit(expand(load_formula("g1/kummer/ladder")), 2)
    names = [in_order(x, 4) for x in (program.inputs[0] + program.inputs[1], program.inputs[2])]
    packing = pack(network_of(program, known), p, names, eager=False)
    kernel = lower_packed("test", program, known, packing, layout, PackingManner(True, True))
    assert layout.limbs == usual.limbs - 1 and max(kernel.steps[kernel.outputs[0]].highs) >> 52
    for each in (kernel, loading(field_of(p), layout), storing(field_of(p), layout)):
        assert check_kernel(each)
        assert_computes(each, p, coefficients)
    assert full_layout(choose_layout(field_of(2**127 - 1), 52)) is None


@pytest.mark.parametrize("formula", ["dbl", "add-minus-one"])
def test_limbs_that_fill_the_multiplier_are_weighed_by_additions(formula):
    p, coefficients = 2**255 - 19, {"a": 2**255 - 20, "d": 7}
    program = expand(load_formula(f"g1/twisted-extended/{formula}"))
    layout, known = (
        full_layout(choose_layout(field_of(p), 52)),
        Specialisation(Prime(p), coefficients),
    )
    kernel = packed_kernel("test", program, known, layout, IFMA.packed(4))
    assert sum(x.routine.name == "mul_loose" for x in kernel.steps if x.routine) == 2
    assert check_kernel(kernel)
    assert_computes(kernel, p, coefficients)


def as_written(formula, p, width=4):
    program, known = without_guards(expand(load_formula(formula))), Specialisation(Prime(p))
    packing = pack_as_written(program, [in_order(x, width) for x in program.inputs])
    layout = choose_layout(field_of(p), 52, folding=True) or roomy_layout(field_of(p), 52)
    return lower_packed("test", program, known, packing, layout, MASKS)


@pytest.mark.parametrize("width", [4, 8])
@pytest.mark.parametrize("p", [2**61 - 1, 2**127 - 1, 2**128 - 173, 3**83 + 236])
@pytest.mark.parametrize("formula", ["g2/modified/dbl", "g2/modified/madd"])
def test_a_formula_that_is_written_for_lanes_packs_step_by_step(formula, p, width):
    kernel = as_written(formula, p, width)
    assert check_kernel(kernel)
    assert_computes(kernel, p)


def test_a_step_with_a_product_of_its_own_product_is_not_written_for_lanes():
    with pytest.raises(ValueError, match="not written for lanes"):
        as_written("g2/graded/dbl", 2**61 - 1)


def test_the_port_model_halves_a_register_of_eight_lanes_on_zen_4_alone(eight_wide):
    times = {x.name: cycles(eight_wide[1], x) for x in FAMILIES if "ifma" in x.vectors}
    products = sum(
        op.do in (LaneDo.MAC_LOW, LaneDo.MAC_HIGH)
        for step in eight_wide[1].steps
        for op in (step.routine.ops if step.routine else ())
    )
    assert times["zen_3"] > times["zen_5"] > products / 2 and times["zen_3"] > products


def with_ops(kernel, name, change):
    index = next(i for i, x in enumerate(kernel.steps) if x.routine and x.routine.name == name)
    step = kernel.steps[index]
    step = replace(step, routine=replace(step.routine, ops=tuple(map(change, step.routine.ops))))
    return replace(kernel, steps=changed(kernel.steps, index, step))


def test_a_kernel_that_is_right_only_for_a_clear_secret_is_rejected(eight_wide):
    def plain(op):
        return op._replace(lanes=op.lanes[:8] * 2) if op.do is LaneDo.CHOOSE else op

    kernel = with_ops(eight_wide[1], "choose", plain)
    assert_computes(kernel, 2**127 - 1, POSITIVE, secrets=[False])
    with pytest.raises(CheckFailed, match="differs from its formula"):
        check_kernel(kernel)


def test_a_kernel_is_held_to_the_swap_that_it_claims():
    program, known = (
        expand(load_formula("g1/kummer/ladder")),
        Specialisation(Prime(2**127 - 1), {"a": 486662}),
    )
    packing, swapping = packed(program, known, 52, 4, PackingManner(masks=True, swaps=True))
    layout = choose_layout(field_of(known.field.prime), 52)
    plain = lower_packed("test", program, known, packing, layout, MASKS)
    assert check_kernel(plain)
    with pytest.raises(CheckFailed, match="differs from its formula"):
        check_kernel(replace(plain, swaps=True))
    with pytest.raises(CheckFailed, match="instruction that its target lacks"):
        check_kernel(replace(swapping, swaps=False))


def test_a_kernel_must_say_whether_its_result_is_swapped(eight_wide):
    with pytest.raises(CheckFailed, match="differs from its formula"):
        check_kernel(replace(eight_wide[1], in_place=False))


@pytest.mark.parametrize(
    ("do", "x", "least"),
    [
        (LaneDo.MAC_LOW, (5, 9), 15),
        (LaneDo.MAC_LOW, (5, 2**51), 0),
        (LaneDo.MAC_HIGH, (2**51, 2**52 - 1), 1),
    ],
)
def test_a_product_adds_to_a_lower_bound_unless_its_half_may_wrap(do, x, least):
    ops = (LaneOp(LaneDo.LOAD, lanes=(0,)), LaneOp(LaneDo.CONST, lanes=(3,)), LaneOp(do, (0, 1)))
    spans = intervals(form.LaneRoutine("triple", ops, (2,)), (((x,),),), 1, 52)
    assert spans[2][0][0] == least


def test_a_shift_that_drops_a_set_bit_is_rejected():
    """x << 3 >> n << n - 3 is x for n = 3, but not for n = 4."""
    layout = choose_layout(field_of(2**127 - 1), 52)

    def kernel(bits):
        def body(out, operands, _):
            lowered = (out.shift_right(out.shift_left(x, 3), bits) for x in operands[0])
            return [out.shift_left(x, bits - 3) for x in lowered]

        out = Steps(layout)
        value = out.put(form.LaneStep(layout.positions, layout.tight, (0, 0), ("a",)))
        value = out.call(routines.write(layout, "same", [layout.tight], body), [value], [(1, [0])])
        return finish(out, "test", programs.IDENTITY, Specialisation(Prime(layout.p)), [value])

    assert check_kernel(kernel(3)) == 1
    with pytest.raises(CheckFailed, match="not shown to compute"):
        check_kernel(kernel(4))


@pytest.mark.parametrize("p", [2**61 - 1, PRIMES["secp256k1"], 2**521 - 1], ids=int.bit_length)
@pytest.mark.parametrize("formula", ["g1/projective/add-complete", "g1/projective/dbl-complete"])
def test_sums_without_a_pattern_pack_in_rounds(formula, p):
    program = expand(load_formula(formula))
    for coefficients, rounds in (({"f0": 1, "f1": 0}, 2), ({"f0": 2**60 + 11, "f1": -3}, 3)):
        packing, kernel = packed(
            program, Specialisation(Prime(p), coefficients), 52, 8, MASKS, most=15
        )
        assert len(products(packing)) == rounds
        assert_computes(kernel, p, coefficients)


@pytest.mark.parametrize("p", [PRIMES["P-256"], 2**224 - 2**96 + 1, 3**80 + 20], ids=int.bit_length)
def test_a_fourth_coordinate_makes_a_doubling_two_rounds_with_any_prime(p):
    coefficients, layout = {"f0": 5**99 % p, "f1": -3}, roomy_layout(field_of(p), 52)
    program = expand(load_formula("g1/projective-bz/dbl-complete-a3"))
    kernel = packed_kernel("dbl", program, Specialisation(Prime(p), coefficients), layout, IFMA)
    assert sum(x.routine.name == "mul" for x in kernel.steps if x.routine) == 2
    assert check_kernel(kernel)
    assert_computes(kernel, p, coefficients)


@pytest.mark.parametrize(
    ("p", "modulus"), [(2**61 - 1, (1, 0, 1)), (2**64 - 59, (-2, 0, 1)), (2**89 - 1, (3, 1, 1))]
)
def test_four_products_of_a_quadratic_extension_make_one_round(p, modulus):
    spec = Extension.of(p, [c % p for c in modulus])
    known, program = (
        Specialisation(spec, {"f0": 4 + 4 * p}),
        expand(load_formula("g1/projective/dbl-complete-a0")),
    )
    for arithmetic in (Arithmetic.FOLDING, Arithmetic.MONTGOMERY):
        layout = packing_layout(choose_field(spec, 64, arithmetic), IFMA)
        kernel = packed_kernel("dbl", program, known, layout, IFMA)
        check_descent(kernel.program, program, known)
        assert check_kernel(kernel)
        assert_computes(kernel, p)
        names = [step.routine.name for step in kernel.steps if step.routine]
        assert sum(name.startswith("mul_mul") for name in names) in (2, 3)


def test_a_guard_that_the_inverted_value_does_not_cover_keeps_a_formula_out_of_batches():
    a, b = FieldStep(FieldOp.INPUT, name="a"), FieldStep(FieldOp.INPUT, name="b")

    def guarding(value):
        steps = (
            a,
            b,
            FieldStep(FieldOp.SCALE, (0,), Fraction(2)),
            FieldStep(FieldOp.GUARD, (value,)),
        )
        return Program((*steps, FieldStep(FieldOp.INV, (2,))), (("a", "b"),), (4,))

    assert split_at_inversion(guarding(0)) and not split_at_inversion(guarding(1))
