"""Generated libraries for even-degree models, against the reference law and known orders."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from mumford.curves import load_curve
from mumford.driver.library import generate
from mumford.harness.cases import verify
from mumford.harness.cases.compression import compression_cases
from mumford.harness.cases.group import GroupCases
from mumford.harness.cases.outputs import all_cases
from mumford.harness.native.protocol import ApiOp, Request
from mumford.models import model_for, reference_group
from mumford.models.even.groups import QuarticPoints
from mumford.models.even.model import random_model
from mumford.models.even.moves import best_move, even_group
from mumford.models.even.quartics import inner_map
from mumford.models.even.reference import AnyModel
from mumford_core.curve import curve_over
from mumford_core.errors import BadInput
from mumford_core.options import Family, Options
from mumford_verify.checkers.quartics import check_quartic_map

MODELS = {  # an equation, its field, and the model of a library's elements
    "split": ("y^2 + x^3*y = 3*x^6 + x^2 + 3", "7", "BalancedJacobian"),
    "inert": ("y^2 = 3*x^6 + x + 4", "7", "BalancedJacobian"),
    "with a root": ("y^2 = 2*x^6 + x^2 + x", "5", "EvenDegreeJacobian"),
    "split quartic": ("y^2 + x*y = x^4 + 2", "11", "QuarticPoints"),
    "inert quartic": ("y^2 = 2*x^4 + x + 3", "5", "QuarticPoints"),
    "inert, genus 3": ("y^2 = 2*x^8 + x^2 + 1", "3", "BalancedJacobian"),
    "inert with a root, genus 3": ("y^2 = 2*x^8 + x^2 + x", "3", "EvenDegreeJacobian"),
    "no points": ("y^2 = 2*x^8 + x^2 + 2", "3", "BalancedJacobian"),
    "dropped degree": ("y^2 + (2*x^3 + 1)*y = -x^6 + x^5 + x + 2", "7", "OddDegreeJacobian"),
    "binary": ("y^2 + (x^3 + x + 1)*y = x^5 + x^4", "GF(2^2)", "BalancedJacobian"),
    "binary with a root": ("y^2 + (x^3 + 1)*y = x^5 + x^2 + x", "2", "EvenDegreeJacobian"),
    "binary quartic": ("y^2 + (x^2 + x + 1)*y = x^4 + t*x", "GF(2^3)", "QuarticPoints"),
    "binary, dropped": ("y^2 + x*y = t*x^4 + x^3 + 1", "GF(2^3)", "OddDegreeJacobian"),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_move_to_the_inner_model_is_an_isomorphism(name):
    curve, random = load_curve(*MODELS[name][:2]), Random(0)
    assert type(model_for(curve).group_model(curve)).__name__ == MODELS[name][2]
    if curve.is_even:
        move = inner_map(curve) if curve.genus == 1 else best_move(curve)
        check_isomorphism(curve, move, move.cubic if curve.genus == 1 else move.middle, random)


def quartics(field):
    """Yield a quartic of each kind: split or inert, with a centre or not, and a tangent or not."""
    base, random, kinds = load_curve("y^2 + y = x^3 - x", field).base, Random(0), set()
    while len(kinds) < 5:
        f, h = (tuple(random.randrange(base.size) for _ in range(n)) for n in (5, 3))
        with suppress(BadInput):
            curve = load_curve(curve_over(base, "", f, h).equation, field)
            if curve.genus == 1 and curve.is_even:
                to = inner_map(curve)
                kind = even_group(curve).plus is None, to.centre is None, to.tangent is None
                if kind not in kinds:
                    kinds.add(kind)
                    yield curve


QUARTIC_FIELDS = ["3", "13", "GF(2^3)", "GF(3^2)"]


@pytest.mark.parametrize("field", QUARTIC_FIELDS)
def test_each_kind_of_quartic_is_mapped_to_its_cubic(field):
    for curve in quartics(field):
        check_isomorphism(curve, inner_map(curve), inner_map(curve).cubic, Random(0))
        check_quartic_map(curve.base, (curve.f, curve.h), QuarticPoints().stored_curve(curve))


def check_isomorphism(curve, move, image, random):
    group, inner = even_group(curve), reference_group(image)
    elements = group.elements()
    assert sorted(map(move, elements)) == sorted(inner.elements())
    for a in elements:
        b = random.choice(elements)
        assert move(group.add(a, b)) == inner.add(move(a), move(b))


def check_whole_group(library, group):
    elements, random = group.law.elements(), Random(0)
    sample = random.sample(elements, min(len(elements), 8))
    verify(library, [group.decoding(group.law.encode(a)) for a in elements])
    verify(library, [group.decoding(group.law.compress(a), compressed=True) for a in elements])
    verify(library, group.sums([*sample, *group.special_elements(random)[:6]]))
    verify(library, compression_cases(group, sample[:2], random))
    verify(library, map(group.lifting, range(group.curve.size)))
    for a in sample:
        verify(library, group.multiples(a, [len(elements).to_bytes(2), b"\x5b"]))
    assert {library.from_seed(seed) for seed in range(12 * len(elements))} == {*elements}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[pytest.mark.thorough] * (i > 2)) for i, x in enumerate(MODELS)]
)
def test_a_library_is_right_on_a_whole_group(built, name):
    curve = load_curve(*MODELS[name][:2])
    check_whole_group(built(curve), GroupCases(curve, 1))


def check_every_encoding(library, group):
    """Try each pair of coordinates, also off the curve, after each plausible pair of tags."""
    numbers = [group.curve.base.encode(x, group.size) for x in range(group.curve.size)]
    tags = [bytes(x) for x in product(range(3), repeat=2)]
    verify(library, (group.decoding(b"".join(x)) for x in product(tags, numbers, numbers)))


@pytest.mark.thorough
@pytest.mark.parametrize("field", QUARTIC_FIELDS[1:3])
def test_a_library_decodes_just_the_points_of_each_kind_of_quartic(built, field):
    for curve in quartics(field):
        check_whole_group(built(curve), GroupCases(curve, 1))
        check_every_encoding(built(curve), GroupCases(curve, 1))


@pytest.mark.slow
def test_a_run_time_library_decodes_just_the_points_of_each_kind_of_quartic(built):
    library = built(Family(32, 1, even=True))
    for fixed in (*quartics("3"), *quartics("13")):
        library.set_curve(curve := AnyModel("", fixed.p, fixed.f, fixed.h))
        check_whole_group(library, GroupCases(curve, 4))
        check_every_encoding(library, GroupCases(curve, 4))


@pytest.mark.thorough
@pytest.mark.parametrize("genus", [1, 2, 3])
def test_a_run_time_library_is_right_on_every_kind_of_model(built, genus):
    library, random = built(Family(32, genus, even=True)), Random(0)
    curves = [random_model(p, genus, random, lead) for p in (3, 5) for lead in (0, 1, 2)]
    for fixed in (load_curve(*x[:2]) for x in MODELS.values()):
        if fixed.genus == genus and fixed.p > 2:
            curves.append(AnyModel("", fixed.p, fixed.f, fixed.h))
    for curve in curves:
        library.set_curve(curve)
        check_whole_group(library, GroupCases(curve, 4))


@pytest.mark.thorough
@pytest.mark.parametrize("equation", ["x^6 + x + 5", "3*x^8 + x + 3", "x^4 + x + 3", "x^6 + x"])
def test_every_function_is_right_on_a_curve_with_a_generator(built, generated, equation):
    curve = load_curve(f"y^2 = {equation}", "101")
    group = reference_group(curve)
    a = multiple = group.random_element(Random(0))
    order = 1
    while multiple != group.zero and order < 20_000:
        multiple, order = group.add(multiple, a), order + 1
    curve = replace(curve, generator=a, order=order if multiple == group.zero else None)
    assert verify(built(curve), all_cases(generated(curve), built(curve).manifest, curve)) > 500


def published(test_data):
    return json.loads((test_data / "even-degree/curves.json").read_text())


def at_good_primes(record, primes):
    """Yield the curve as it is pasted, modulo each prime that does not divide its discriminant."""
    pari = pytest.importorskip("cypari2").Pari()
    model = f"[Polrev({record['f']}), Polrev({record['h']})]"
    for p in (p for p in primes if pari(f"hyperelldisc({model})") % p):
        order = int(pari(f"subst(hyperellcharpoly(Mod(1, {p})*{model}), x, 1)"))
        yield load_curve(str([record["f"], record["h"]]), str(p)), order


@pytest.mark.slow
def test_each_published_curve_has_paris_order_at_its_least_good_prime(test_data):
    records = [x for x in published(test_data) if x["genus"] == 2]
    assert len(records) > 40
    for record in records:
        curve, order = next(at_good_primes(record, (2, 3, 5, 7)))
        assert len(reference_group(curve).elements()) == order, record["label"]


@pytest.mark.thorough
@pytest.mark.parametrize("genus", [2, 3, 5])
def test_paris_order_kills_the_elements_of_each_published_curve(built, test_data, genus):
    library, tested = built(Family(32, genus, even=True)), 0
    for record in (x for x in published(test_data) if x["genus"] == genus):
        cases = [*at_good_primes(record, (3, 5, 7, 11, 13) if genus < 5 else (3, 5))]
        if "p" in record:
            curve = load_curve(str([record["f"], record["h"]]), str(record["p"]))
            cases.append((curve, record["order"]))
        for curve, order in cases:
            library.set_curve(curve)
            a, b = library.from_seed(1), library.from_seed(2)
            assert library.mul(a, order + 1) == a, (record["label"], curve.p)
            assert library.add(a, b) == reference_group(curve).add(a, b)
            tested += 1
    assert tested >= 5


@pytest.mark.thorough
def test_a_composite_modulus_ends_every_call(built):
    library, random = built(Family(32, 3, even=True)), Random(0)
    statuses = set()
    for modulus in (9, 15, 1105, 2**32 - 1) * 3:
        f, h = (b"".join(random.randrange(modulus).to_bytes(4) for _ in range(n)) for n in (9, 5))
        statuses.add(library.call(Request(ApiOp.CURVE_INIT, (modulus.to_bytes(4), f, h))).status)
        library.call(Request(ApiOp.FROM_SEED, (bytes(8),)))
    assert 0 in statuses


@pytest.mark.parametrize(
    ("equation", "formula", "cause"),
    [
        ("x^6 + x^2 + 3", "g2/affine/add", "inner model has even degree"),
        ("x^6 + x", "g2-even/affine/add", "inner model has odd degree"),
    ],
)
def test_a_formula_for_another_model_is_refused(equation, formula, cause):
    with pytest.raises(BadInput, match=cause):
        generate(load_curve(f"y^2 = {equation}", "31"), Options(formulas=(formula,)))


def test_a_curve_file_takes_a_triple_and_asks_for_a_doubtful_n(tmp_path):
    path, head = (
        tmp_path / "curve.toml",
        'field = 31\nequation = "y^2 = x^6 + x^2 + 3"\norder = 1025\n',
    )
    path.write_text(head.replace("1025", "5") + 'generator = { u = "1", v = "0" }\n')
    with pytest.raises(BadInput, match="needs its n"):
        load_curve(str(path))
    group = reference_group(load_curve("y^2 = x^6 + x^2 + 3", "31"))
    order = next(k for k in (5, 25, 41, 205, 1025) if group.mul(((1,), (), 0), k) == group.zero)
    path.write_text(head.replace("1025", str(order)) + 'generator = { u = "1", v = "0", n = 0 }\n')
    assert load_curve(str(path)).generator == ((1,), (), 0)


@pytest.mark.parametrize("table", ["[kummer]\nrosenhain = [2, 3, 4]", "[endomorphism]\nlambda = 2"])
def test_a_table_for_odd_degrees_is_refused(tmp_path, table):
    path = tmp_path / "curve.toml"
    path.write_text(f'field = 31\nequation = "y^2 = x^6 + x^2 + 3"\n{table}\n')
    with pytest.raises(BadInput, match="not for even-degree models"):
        load_curve(str(path))
