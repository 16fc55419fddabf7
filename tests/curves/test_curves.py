"""Curves and fields as users give them."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mumford.curves import Curve, inner_model, load_curve, named_curves, parse_field
from mumford.curves.catalogue import shipped
from mumford.curves.records import curve_of
from mumford.curves.samples import random_prime
from mumford.models.even.moves import best_move
from mumford_core.errors import BadInput
from mumford_core.fields.spec import Prime
from mumford_verify import cantor

E_FILE = """name = "E"
field = 101
equation = "y^2 = x^3 - 3*x + 6"
order = 109
cofactor = 1
generator = { x = 1, y = 2 }
"""
E = Curve("E", 101, (6, 98, 0, 1), (), 109, 1, ((100, 1), (2,)))


@pytest.fixture
def load_text(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "curve.toml").write_bytes(text.encode(encoding))
        return load_curve(str(tmp_path / "curve.toml"))

    return load


def refusal(function, *arguments):
    with pytest.raises(BadInput) as caught:
        function(*arguments)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "p"),
    [
        ("3", 3),
        ("0x65", 101),
        ("GF(101)", 101),
        ("p = 2**61-1", 2**61 - 1),
        ("2^{127} \u2212 1", 2**127 - 1),
        ("2²⁵⁵ - 19", 2**255 - 19),
        ("1 000 003", 1000003),
        ("1_000_003", 1000003),
        ("0xFFFFFFFF 00000001", 2**64 - 2**32 + 1),
        ("2^64 (2^63 - 27443) + 1", 2**64 * (2**63 - 27443) + 1),
        ("2^250*3^159 - 1", 2**250 * 3**159 - 1),
        ("2^2^3 + 1", 257),
        ("2^2048 - 1557", 2**2048 - 1557),
    ],
)
def test_a_field_is_read_as_people_write_it(text, p):
    assert parse_field(text) == Prime(p)
    assert parse_field(Prime(p).text) == Prime(p)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1", "below 2"),
        ("-7", "below 2"),
        ("2^250*3^159", "even"),
        ("2^67 - 1", "composite"),
        ("3215031751", "composite (a multiple of 151)"),
        ("2^2048 + 981", "2,049 bits; the limit is 2,048"),
        ("2^2^2^2^2^2", "past the limit"),
        ("1^(10^100)", "past the limit"),
        pytest.param("9" * 5000, "past the limit", id="digits"),
        pytest.param("(" * 10**6, "nested past the limit of 200", id="brackets"),
        pytest.param("1+" * 10**6, "limit of 20,000 characters", id="length"),
        ("", "ends too early"),
        ("2^61 -", "field:1:7: the text ends too early"),
        ("7/2", "whole number"),
        ("1/0", "other than 0"),
        ("ffff", "starts with 0x"),
        ("__import__('os')", "field:1:1: expected a field"),
    ],
)
def test_a_bad_field_is_refused_with_its_cause(text, cause):
    assert cause in refusal(parse_field, text)


@pytest.mark.parametrize(
    "text",
    [
        "y^2 + (x^2 + 1)*y = x^5 + 3*x^3 + 2*x + 4",
        "y**2 + (x**2+1)*y == x**5 + 3*x**3 + 2*x + 4",
        "Y^2 + X^2Y + Y = X^5 + 3X^3 + 2X + 4;",
        r"$y^{2} + \left(x^{2} + 1\right) y = x^{5} + \frac{6}{2} x^{3} + 2 \cdot x + 4$",
        "y² + (x² + 1)y = x⁵ \u2212 28x³ + 2x + 4",
        "x^5 + 3x^3 + 2x + 4 - y(x^2 + 1) = y^2",
        "2y^2 + 2(x^2 + 1)y - 2x^5 - 6x^3 - 4x - 8",
        "y^2 + (x^2 + 1)y = 31x^6 + x^5 + 0x3*x^3 + 1/16*x + 0x4*x^0",
        "\ty^2 + (x^2 + 1)y\u00a0=\r\n x^5 + 3x^3 + 2x + 4\n",
        "[[4, 2, 0, 3, 0, 1], [1, 0, 1]]",
    ],
)
def test_an_equation_is_read_as_people_write_it(text):
    curve = load_curve(text, "31")
    assert (curve.genus, curve.f, curve.h) == (2, (4, 2, 0, 3, 0, 1), (1, 0, 1))


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("Elliptic Curve defined by y^2 = x^3 + 98*x + 6 over Finite Field of size 101", None),
        ("Hyperelliptic Curve over Finite Field of size 101 defined by y^2 = x^3 - 3*x + 6", None),
        ("Elliptic Curve defined by y^2 = x^3 + 98*x + 6 over GF(101)", None),
        ("Elliptic Curve defined by y^2 = x^3 - 3*x + 6 over Rational Field", "101"),
        ("[0, 0, 0, -3, 6]", "101"),
        ("[-3, 6]", "101"),
    ],
)
def test_a_curve_is_read_as_other_systems_print_it(text, field):
    curve = load_curve(text, field)
    assert (curve.p, curve.f, curve.h) == (E.p, E.f, E.h)


@pytest.mark.parametrize(
    ("text", "field", "cause"),
    [
        ("y^2 = x^3 - 3x + 2", "101", "singular: f and its derivative share the factor x - 1"),
        ("y^2 = x^3 + 1", "3", "singular"),
        ("y^2 + 2y = x^3 - 1", "101", "singular: 4f + h^2"),
        ("y^2 = x^20 + x + 3", "31", "genus 9"),
        ("y^2 + 2x^3*y = -x^6 + x^3 + 1", "31", "an equivalent model is y^2 = x^3 + 1"),
        ("y^2 = x^19 + x + 1", "101", "genus 9"),
        ("y^2 = 7x^3 + x + 1", "7", "degree below 3"),
        ("y^3 = x^4 + 1", "7", "degree in y"),
        ("x*y^2 = x^3 + 1", "7", "must have the form"),
        ("x^5 + 1", "7", "must have the form"),
        ("y^2 = x^3 + a*x + 1", "7", "equation:1:13: unknown name 'a'"),
        ("y^2 = x^3 + + * 1", "7", "equation:1:15: unexpected '*'"),
        ("y^2 = x^3 + x 1", "7", "equation:1:15: unexpected '1'"),
        ("y^2 = x^3 + 2x^2 345", "7", "equation:1:1"),
        ("y^2 = x^3 + 1/7", "7", "denominator"),
        ("y^2 = x^3 + 1/x", "7", "division"),
        ("y^2 = x^(10^9)", "7", "limit"),
        ("y^2 = x^3 + 7", None, "needs its field"),
        ("[1, 2, 3]", "7", "a list must be"),
        ("P-265", None, "did you mean P-256?"),
        ("sect233r2", None, "did you mean sect233r1?"),
        ("hessian", None, "no curve is named"),
        ("P-256", "101", "leave out --field"),
        ("missing.toml", None, "missing.toml: cannot read"),
    ],
)
def test_a_bad_curve_is_refused_with_its_cause(text, field, cause):
    assert cause in refusal(load_curve, text, field)


@pytest.mark.parametrize("text", ["y^2 = x^6 + 2x^2 + x + 27", "y^2 + x^3*y = x^5 + 3x^3 + 2x"])
def test_the_odd_model_behind_an_even_one_has_the_same_group(text):
    pari = pytest.importorskip("cypari2").Pari()
    offered = best_move(load_curve(text, "31")).middle
    assert not offered.is_even
    model = "x^6 + 2*x^2 + x + 27" if "x^6" in text else "[x^5 + 3*x^3 + 2*x, x^3]"
    assert len(cantor.elements(offered)) == pari(f"hyperellcharpoly(Mod(1, 31) * ({model}))")(1)


@pytest.mark.parametrize("name", ["P-256", "p256", "secp256r1", "prime256v1", "NIST P-256"])
def test_names_have_aliases_and_no_case(name):
    assert load_curve(name).name == "P-256"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        (" = ", "\t=\t"),
        (" = ", "\u00a0= "),
        ("name", "\ufeffname"),
        ("109", '"0x6d"'),
        ("101", '"GF(101)"'),
        ("{ x = 1, y = 2 }", "[1, 2]"),
        ("{ x = 1, y = 2 }", '"(0x1, 2)"'),
        ("{ x = 1, y = 2 }", '"[x - 1, 2]"'),
        ("{ x = 1, y = 2 }", '{ u = "x - 1", v = 2 }'),
        ("{ x = 1, y = 2 }", '{ u = [-1, "1"], v = [2] }'),
    ],
)
def test_a_file_is_read_in_each_of_its_spellings(load_text, old, new):
    assert load_text(E_FILE.replace(old, new)) == E


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_may_open_with_a_byte_order_mark_and_hold_only_two_keys(load_text, encoding):
    curve = load_text('\ufefffield = 101\nequation = "y^2 = x^3 - 3x + 6"', encoding)
    assert curve == Curve("curve", E.p, E.f)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("109", "107", "curve.toml:4: wrong order: the group has 109 elements"),
        ("109", "0", "must be positive"),
        ("109", "109.0", "a string or a whole number"),
        ("cofactor = 1", "cofactor = 2", "wrong order"),
        ("order = 109", "", "`cofactor` needs `order`"),
        ("y = 2 }", "y = 3 }", "curve.toml:6: the generator is not on the curve"),
        ("{ x = 1, y = 2 }", "{ u = 1, v = 0 }", "neutral"),
        ("{ x = 1, y = 2 }", "{ x = 1 }", "must be a point"),
        ("{ x = 1, y = 2 }", "[[[1]], 2]", "a string or a whole number"),
        ("101", "2^7 - 1", "curve.toml:2:10: not valid TOML"),
        ("101", "91", "curve.toml:2: the modulus is composite"),
        ("3*x", "3*z", "curve.toml:3:27: unknown name 'z'"),
        ("order", "ordre", "did you mean `order`?"),
        ("field = 101", "", "`field` is missing"),
        pytest.param(E_FILE, "# nothing\n", "the file is empty", id="empty"),
        ("order = 109", 'modulus = "t^5 + t^2 + 1"', "this field is prime"),
        ('"E"', '"*/ int x; /*"', "`name` must be"),
        pytest.param("109", "[" * 10**5, "nested too deeply", id="nesting"),
        pytest.param("109", "1" * 10**5, "too long", id="digits"),
        pytest.param("109", "109 #" + " " * 10**6, "1 MB", id="size"),
    ],
)
def test_a_bad_file_is_refused_with_place_and_cause(load_text, old, new, cause):
    assert cause in refusal(load_text, E_FILE.replace(old, new))


def test_orders_of_large_groups_are_checked(load_text):
    curve = load_curve("jac1271")
    head = f'field = "{curve.field}"\nequation = "{curve.equation}"\n'
    u, v = ([hex(c) for c in part] for part in curve.generator)
    whole = f'{head}order = "{curve.order:#x}"\ngenerator = {{ u = {u}, v = {v} }}\n'
    assert load_text(f'{head}order = "{curve.order}"').order == curve.order
    for text, cause in [
        (f'{head}order = "{curve.order + 2}"', "fails to send a random element to zero"),
        (f'{head}order = "{curve.order}"\ncofactor = 8', "outside the Hasse-Weil interval"),
        (f"{head}order = 7", "state `cofactor` or `generator`"),
        (whole.replace(hex(curve.order), "7"), "is not zero"),
        (whole.replace(hex(curve.order), hex(2 * curve.order)), "/ 2"),
    ]:
        assert cause in refusal(load_text, text)


def slow_if_binary(name):
    quick = ("sect163k1", "g2-bin83-h2", "g3-bin59-h1")
    is_slow = load_curve(name).base.binary and name not in quick
    return pytest.param(name, marks=pytest.mark.thorough if is_slow else ())


@pytest.mark.parametrize("name", [slow_if_binary(name) for name in named_curves()])
def test_a_shipped_curve_passes_the_checks_of_a_users_file(name):
    curve = curve_of(shipped()[name], check_group=True)
    assert curve == load_curve(name.upper()) and curve.name == name
    modulus = curve.modulus if curve.base.binary else curve.base.texts.get("modulus")
    again = load_curve(curve.equation, curve.field, modulus)
    assert (again.base, again.f, again.h) == (curve.base, curve.f, curve.h)


def test_shipped_curves_are_the_reference_curves(test_data):
    records = json.loads((test_data / "curves" / "curves.json").read_text())
    assert len(records) > 70
    for record in records:
        f, h, u, v = (
            tuple(int(c, 16) for c in part)
            for part in (record["f"], record["h"], *map(record["generator"].get, "uv"))
        )
        p = int(record["field"].get("p", "2"), 16)
        modulus = sum(1 << i for i in record["field"].get("modulus", ()))
        n, cofactor = int(record["order"], 16), int(record["cofactor"], 16)
        curve = load_curve(record["name"])
        assert curve == Curve(record["name"], p, f, h, n, cofactor, (u, v), curve.kummer, modulus)


@given(st.text("xy^*+-/()=[], 0129\\{}²", max_size=16))
def test_any_text_is_a_curve_or_a_refusal(text):
    try:
        curve = load_curve("y^2 = x^3 + " + text, "101")
    except BadInput as error:
        assert str(error).startswith("equation")
    else:
        assert load_curve(curve.equation, curve.field) == curve


@given(st.integers(1, 3), st.sampled_from([3, 5, 7, 13, 2**61 - 1, 2**64 + 13]), st.integers())
def test_the_inner_model_is_an_isomorphic_curve_of_the_promised_shape(genus, p, seed):
    random, curve = Random(seed), None
    while curve is None or curve.genus != genus:
        f = (*(random.randrange(p) for _ in range(2 * genus + 1)), random.randrange(1, p))
        h = tuple(random.randrange(p) for _ in range(genus + 1))
        try:
            curve = load_curve(Curve("", p, f, h).equation.replace("()", "0"), str(p))
        except BadInput:
            continue
    model = inner_model(curve)
    inner = Curve("inner", p, model.f)
    assert model.f[-1] == 1 and (model.f[-2] == 0 or (2 * genus + 1) % p == 0)
    a, b = cantor.random_element(curve, random), cantor.random_element(curve, random, 1)
    assert cantor.contains(inner, model.inward(a)) and model.outward(model.inward(a)) == a
    assert model.inward(cantor.add(curve, a, b)) == cantor.add(inner, *map(model.inward, (a, b)))


def test_the_inner_model_makes_a_coefficient_cheap_where_it_can():
    brainpool, generic = load_curve("brainpoolP256r1"), load_curve("generic1271")
    assert inner_model(brainpool).f[1] == brainpool.p - 3
    assert inner_model(generic).f[3] in (1, generic.p - 1)
    for name in ("P-256", "secp256k1", "jac1271", "g3-sutherland61"):
        assert inner_model(load_curve(name)).inward.is_identity


@given(st.integers(2, 300), st.integers())
def test_the_text_of_a_prime_reads_back(bits, seed):
    for p in (random_prime(bits), random_prime(bits, Random(seed))):
        assert p.bit_length() == bits and parse_field(Prime(p).text) == Prime(p)


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_bytes_that_are_no_text_are_refused_with_their_line(tmp_path, mark):
    path = tmp_path / "curve.toml"
    path.write_bytes(mark + b"field = 101\n\xe9\n")
    with pytest.raises(BadInput, match=r"curve\.toml:2: the file is not UTF-8"):
        load_curve(str(path))
