"""The procedures give Cantor's results in the interpreter, which needs no C compiler."""

from itertools import product
from random import Random

import pytest

from mumford.algorithms.elaboration import PROCEDURES
from mumford.curves import load_curve
from mumford_core.ir.interpreter import Interpreter, Trap, filled
from mumford_core.language.procedures import elaborate
from mumford_core.options import Method
from mumford_verify import cantor
from support.interpreted import Interpreted, elaborated
from support.tiers import thorough

CURVES = [
    ("y^2 = x^3 + 2x^2 + 3x", "11"),
    ("y^2 + xy = x^3 + 1", "GF(2^3)"),
    ("y^2 = x^5 + x^2 + 2", "3"),
    *thorough(["y^2 = x^7 + 2x^3 + 2", "3"]),
]


@pytest.fixture(scope="module", params=CURVES, ids=str)
def library(request):
    return Interpreted(*elaborated(load_curve(*request.param), target="portable32"))


def test_every_sum_in_a_small_group_is_cantors(library):
    points = {x: library.point(x) for x in cantor.elements(library.curve)}
    assert len(points) > 3
    for a, b in product(points, repeat=2):
        assert (
            library.call("add", points[a], points[b])[0] == points[cantor.add(library.curve, a, b)]
        )
    for a, point in points.items():
        assert library.divisor(*library.call("neg", point)) == cantor.neg(library.curve, a)


def test_every_element_of_a_small_group_has_cantors_multiples(library):
    random, curve = Random(1), library.curve
    for a in cantor.elements(curve):
        k = random.randbytes(random.choice([0, 1, 1, 2]))
        point, wanted = library.point(a), library.point(cantor.mul(curve, a, int.from_bytes(k)))
        assert library.call("mul_vartime", point, [*k])[0] == wanted
        result = filled(library.machine.procedures["group_zero"].signature.results[0], None)
        name = "mul" if curve.genus == 1 else "mul_regular"
        if library.machine.procedures[library.module.exports[name].body.name].signature.results:
            (result,) = library.call(name, point, [*k])
        else:
            library.call(name, result, point, [*k])
        assert result == wanted


def recoder(method):
    paths = [PROCEDURES / "words.proc", PROCEDURES / "recode.proc"]
    units = elaborate(paths, {"WORD_BITS": 32, "RECODING": str(method), "ASSEMBLES": False}, None)
    return Interpreter(units, 32, {})


@pytest.mark.parametrize(
    ("k", "wanted"),
    [
        (15, {0: 15}),
        (17, {0: -1, 1: 9}),  # the plain form, 32 - 15, takes four more doublings
        (255, {0: 15, 4: 15}),
        (31 << 9 | 3, {0: 3, 9: 1, 10: 15}),
        (257, {0: 1, 8: 1}),
    ],
)
def test_the_last_digit_of_a_wnaf_stands_low(k, wanted):
    digits = [0] * 17
    recoder(Method.WNAF).call("recode_digits", digits, [*k.to_bytes(2)], 5)
    assert {i: x for i, x in enumerate(digits) if x} == wanted


@pytest.mark.parametrize("method", Method)
def test_each_recoding_represents_its_scalar(method):
    machine, random = recoder(method), Random(2)
    scalars = [b"", bytes(5), b"\xff" * 5, b"\x80" + bytes(4), b"\x55" * 3]
    scalars += [random.randbytes(n) for n in range(1, 8)]
    for k, width in product(scalars, range(2, 9)):
        digits = [0] * (8 * len(k) + 1)
        machine.call("recode_digits", digits, [*k], width)
        assert sum(x << i for i, x in enumerate(digits)) == int.from_bytes(k)
        assert all(x % 2 and abs(x) < 2 ** (width - 1) for x in digits if x)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return a[n + 2]", "element 4 of 4"),
        ("b: Word[3]; b = a[n : n + 3]; return b[0]", "takes 2:5 of 4"),
        ("return Word(n - 3)", "wraps round"),
        ("return Word(Int(n) << 30)", "wraps round"),
        ("return a[0] << 16 * n", "shifts by 32"),
        ("b: Word[3]; b[0] = 1; return b[n]", "undefined"),
    ],
)
def test_the_interpreter_stops_at_what_a_printed_program_may_not_do(body, cause, tmp_path):
    path = tmp_path / "bad.proc"
    path.write_text(f"def f(a: Word[4], n: Size) -> Word:\n    {body}\n")
    machine = Interpreter(elaborate([path], {"WORD_BITS": 32}, None), 32, {})
    with pytest.raises(Trap, match=cause):
        machine.call("f", [1, 2, 3, 4], 2)
