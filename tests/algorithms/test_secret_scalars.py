"""Each route of a secret scalar on whole small groups, where every exceptional case occurs."""

from dataclasses import replace
from random import Random

import pytest

from mumford.curves import load_curve
from mumford.curves.glv.frobenius import TauExpansion, frobenius_plan, koblitz_ring
from mumford.curves.theta import surface_constants
from mumford.harness.cases import verify
from mumford.harness.cases.group import GroupCases
from mumford.harness.cases.kummer import KummerCases
from mumford.harness.native.protocol import Alias, Reply, Request
from mumford_verify import cantor
from support.tiers import thorough


def small(equation, field, order=None, cofactor=None):
    return replace(load_curve(equation, field), order=order, cofactor=cofactor)


def with_surface(p, *roots):
    curve = small("y^2 = x*(x - 1)*(x - {})*(x - {})*(x - {})".format(*roots), str(p))
    return replace(curve, kummer=surface_constants(curve, None, roots))


def cycle(curve, a):
    """0, a, 2a, ... up to the order of a."""
    multiples = [cantor.ZERO]
    while (following := cantor.add(curve, multiples[-1], a)) != cantor.ZERO:
        multiples.append(following)
    return multiples


def products(curve, functions, multiples, scalars, length):
    group = GroupCases(curve, curve.base.bytes)
    (a,), answers = group.raw(multiples[1 % len(multiples)]), [*map(group.answer, multiples)]
    for k in scalars:
        for name in functions:
            yield Request(name, (a, k.to_bytes(length)), Alias(k % 2)), answers[k % len(answers)]


def cycles(curve):
    """The multiples of one element of each order."""
    elements, found = cantor.elements(curve), {}
    for a in Random(0).sample(elements, 12):
        multiples = cycle(curve, a)
        for step in (x for x in range(1, len(multiples) + 1) if len(multiples) % x == 0):
            found.setdefault(len(multiples) // step, multiples[::step])
        if len(multiples) == len(elements):
            break
    return len(elements), found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "route", "target"),
    [
        (small("y^2 + xy = x^3 + x^2 + 1", "GF(2^11)", 991, 2), "frobenius_product", "portable32"),
        (small("y^2 = x^3 + 7", "1039", 349, 3), "glv_in_subgroup", "portable"),
        (small("y^2 + xy = x^3 + t*x^2 + t^3", "GF(2^6)"), "recover_mul", "portable"),
        *thorough(
            (small("y^2 + xy = x^3 + 1", "GF(2^13)", 2003, 4), "frobenius_product", "default"),
            (small("y^2 = x^3 + 5", "1033", 1087, 1), "glv_split", "portable32"),
        ),
    ],
    ids=lambda value: getattr(value, "equation", ""),
)
def test_every_scalar_on_a_point_of_each_order(generated, built, curve, route, target):
    assert f"c_{route}(" in generated(curve, target=target)["c.c"]
    library, (size, found), random = built(curve, target=target), cycles(curve), Random(0)
    assert len(found) > 1
    group = GroupCases(curve, curve.base.bytes)
    for order, multiples in found.items():
        member = curve.order and curve.order % order == 0
        functions = ["mul", "mul_vartime", *["mul_subgroup"] * bool(member)]
        verify(library, products(curve, functions, multiples, range(size + 2), 2))
        longer = [2**72 - 1, *(random.getrandbits(72) for _ in range(20))]
        verify(library, products(curve, functions, multiples, longer, 9))
        if curve.order:
            holds = (Reply(int(i * curve.order % order == 0)) for i in range(order))
            requests = (Request("in_subgroup", group.raw(a)) for a in multiples)
            verify(library, zip(requests, holds, strict=True))


@pytest.mark.slow
@pytest.mark.parametrize("curve", [with_surface(19, 2, 3, 4), *thorough(with_surface(31, 2, 3, 6))])
def test_the_surface_recovers_every_multiple_of_every_element(generated, built, curve):
    assert "unless a guard" not in generated(curve, target="portable")["c.h"]
    library, weights = built(curve, target="portable"), set()
    for a in cantor.elements(curve):
        multiples = cycle(curve, a)
        verify(library, products(curve, ["mul_regular"], multiples, range(len(multiples) + 1), 2))
        weights |= {(len(a[0]) - 1, len(b[0]) - 1) for b in multiples}
    assert weights == {(0, 0), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)}


@pytest.mark.slow
@pytest.mark.parametrize("curve", [with_surface(19, 2, 3, 4), *thorough(with_surface(31, 2, 3, 6))])
def test_a_batch_on_the_surface_shares_its_inversions_among_any_elements(generated, built, curve):
    assert "c_recover_mul_batch(" in generated(curve, features=("avx2",))["c.c"]
    group, elements, random = GroupCases(curve, 1), cantor.elements(curve), Random(0)
    orders = {a: len(cycle(curve, a)) for a in elements}
    pairs = [(a, (3 << 70) // n * n + rest) for a, n in orders.items() for rest in (-1, 0, 1, 2)]
    random.shuffle(pairs)
    points = b"".join(group.raw(*(a for a, _ in pairs)))
    scalars = b"".join(k.to_bytes(9) for _, k in pairs)
    results = b"".join(group.raw(*(cantor.mul(curve, a, k % orders[a]) for a, k in pairs)))
    requests = [Request("mul_batch_vartime", (points, scalars), Alias(i)) for i in range(2)]
    verify(built(curve, features=("avx2",)), [(x, Reply(0, results)) for x in requests])


@pytest.mark.slow
@pytest.mark.parametrize("curve", [with_surface(19, 2, 3, 4), small("y^2 = x^3 + 5*x^2 + x", "31")])
def test_sums_on_the_kummer_variety_have_no_exception(built, curve):
    kummer, elements = KummerCases(GroupCases(curve, 1)), cantor.elements(curve)
    on_a_plane = [a for a in elements if any(x == 0 for x in kummer.coordinates(a))]
    chosen = [cantor.ZERO, *on_a_plane[:10], *Random(0).sample(elements, 14)]
    assert verify(built(curve, target="portable"), kummer.sums(chosen)) > 1000


@pytest.mark.parametrize("name", ["sect163k1", "sect233k1", "sect571k1"])
@pytest.mark.parametrize("window", [4, 5])
def test_a_frobenius_expansion_ends_on_a_digit_within_its_length(name, window):
    curve = load_curve(name)
    ring = koblitz_ring(curve)
    plan, expansion = (
        frobenius_plan(curve, ring),
        TauExpansion(ring, curve.bits, curve.order, window),
    )
    digits = {2 * i + 1: x for i, x in enumerate(expansion.digits)}
    digits |= {-u: (-x, -y) for u, (x, y) in digits.items()}
    assert expansion.length <= curve.bits / window + 2
    for k in (0, 1, curve.order - 1, *map(Random(0).randrange, [curve.order] * 10)):
        (x, y), period = plan.group.split(k), ring.period(curve.bits)
        x, y = (x, y) if x % 2 else (x + period[0], y + period[1])
        assert (x + y * plan.eigenvalue - k) % curve.order == 0
        for _ in range(expansion.length - 1):
            digit = digits[expansion.residue((x, y)) - 2**window]
            whole, part = expansion.quotient((x, y)), expansion.quotient(digit)
            x, y = x - digit[0], y - digit[1]
            for _ in range(window):
                assert x % 2 == 0
                x, y = y + ring.mu * x // 2, -x // 2
            assert (x, y) == (whole[0] - part[0], whole[1] - part[1])
        assert (x, y) in digits.values()
