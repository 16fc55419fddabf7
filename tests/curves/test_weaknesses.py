"""The reasons that are given for distrusting a curve."""

import json
from dataclasses import replace
from itertools import count

import pytest
from flint import fmpz

from mumford.curves import load_curve, weaknesses
from mumford.curves.glv import automorphism_count, rho_bits
from mumford.models.binary_models import subfield_degree


def assert_reasons(curve, *words):
    found = weaknesses(curve)
    assert len(found) == len(words), found
    for word, reason in zip(words, found, strict=True):
        assert word in reason


@pytest.mark.parametrize(
    ("name", "words"),
    [
        *((name, []) for name in ("P-224", "secp256k1", "generic1271", "B-233", "g2-hector113")),
        *((name, []) for name in ("BLS12-381", "BLS12-377", "Pallas", "Vesta", "curve448")),
        ("BN254", ["degree is 12, so a pairing moves logarithms to a field of 3,044 bits"]),
        ("c2pnb304w1", ["from GF(2^16)", "304 of its field is composite"]),
        ("P-192", ["at most 192 bits"]),
        ("K-233", ["from GF(2), so the Frobenius map makes rho 15.3 times"]),
        ("g2-bin95-hx", ["180 bits", "from GF(2^5)", "95 of its field is composite"]),
        ("g3-p86", ["index calculus takes about 2^11"]),
    ],
)
def test_named_curves_have_the_weaknesses_that_are_known_of_them(name, words):
    assert_reasons(load_curve(name), *words)


def test_weak_equations_are_recognised_without_an_order():
    assert_reasons(load_curve("y^2 = x^5 + 3x + 1", "2^61 - 1"), "about 122 bits")
    assert_reasons(load_curve("y^2 = x^3 + x", "2^521 - 1"), "supersingular")
    assert_reasons(load_curve("y^2 + y = x^5 + t*x^3", "GF(2^127)"), "supersingular")
    assert_reasons(replace(load_curve("P-256"), order=None))


def test_an_anomalous_curve_is_recognised():
    """With 4p = 1 + 3n^2, one of the six curves y^2 = x^3 + b has exactly p points."""
    sizes = (3 * k * k + 3 * k + 1 for k in range(2**112, 2**113))
    p = next(size for size in sizes if fmpz(size).is_probable_prime())
    curves = (load_curve(f"y^2 = x^3 + {b}", str(p)) for b in range(1, 40))
    curve = next(curve for curve in curves if weaknesses(curve))
    assert_reasons(curve, "anomalous")
    assert_reasons(replace(curve, order=p), "anomalous")


def test_a_stated_order_shows_pairings_and_smooth_parts():
    curve = load_curve("BN254")
    assert_reasons(curve, "embedding degree is 12")
    assert_reasons(replace(curve, order=2**129 * (2**127 - 1)), "at most 127 bits")


def test_a_pairing_is_judged_by_the_size_of_its_target_field():
    """y^2 = x^3 + x has p + 1 points if p is 3 modulo 4, and so the embedding degree 2."""
    order = 2**255 - 19
    for bits, words in ((1000, ["a field of 2,001 bits, where 2,048"]), (1030, [])):
        sizes = (4 * k * order - 1 for k in count(2 ** (bits - 2) // order + 1))
        curve = load_curve(
            "y^2 = x^3 + x", hex(next(p for p in sizes if fmpz(p).is_probable_prime()))
        )
        assert_reasons(curve, *words)
        assert_reasons(replace(curve, order=order), *words)


def test_a_binary_target_field_is_weak_at_any_size():
    """Over GF(2^m) with m odd, y^2 + y = x^3 has 2^m + 1 points; (2^701 + 1)/3 is prime."""
    curve = replace(load_curve("y^2 + y = x^3", "GF(2^701)"), order=(2**701 + 1) // 3)
    assert_reasons(curve, "binary field of 1,402 bits", "subfield curve")


def test_rho_is_counted_in_the_subgroup_of_prime_order():
    assert rho_bits(4 * (2**127 - 1), 2) == rho_bits(2**127 - 1, 2)


def test_subfields_are_found_behind_any_model(test_data):
    records = json.loads((test_data / "curves/curves.json").read_text())
    binary = {x["name"]: x for x in records if "m" in x["field"]}
    assert len(binary) > 20
    for name, record in binary.items():
        plain = binary[name.removesuffix("-dense")]
        degree = plain.get("endomorphism", {}).get("subfield_degree", record["field"]["m"])
        assert subfield_degree(load_curve(name)) == degree, name


@pytest.mark.parametrize(
    ("equation", "is_from_gf2"),
    [
        ("y^2 + (x^2 + x + t)*y = t*x^4 + x^3 + t*x + 1", False),
        ("y^2 + (x^3 + x + t)*y = t*x^6 + x^3 + 1", False),
        ("y^2 + (x^3 + x + 1)*y = x^6 + x^5 + x", True),
        # These are y^2 + xy = x^3 + b, with y + t*x^2 for y, or with (1 + t/x, y/x^2) for (x, y).
        ("(y + t*x^2)^2 + x*(y + t*x^2) = x^3 + 1", True),
        ("(y + t*x^2)^2 + x*(y + t*x^2) = x^3 + t", False),
        ("y^2 + (x + t)*x*y = x*(x + t)^3 + x^4", True),
        ("y^2 + (x + t)*x*y = x*(x + t)^3 + t*x^4", False),
    ],
)
def test_a_binary_model_with_a_term_of_even_degree_is_judged_too(equation, is_from_gf2):
    found = " ".join(weaknesses(load_curve(equation, "GF(2^127)")))
    assert ("from GF(2)," in found) == is_from_gf2


def test_an_elliptic_curve_has_the_subfield_of_its_j_invariant():
    """Both are y^2 + xy = x^3 + t*x^2 + b, with t*x + t^2 put for x and t^3*y + x + t for y."""
    x, y = "(t*x + t^2)", "(t^3*y + x + t)"
    for b, degree in (("1", 1), ("t", 15)):
        curve = load_curve(f"{y}^2 + {x}*{y} = {x}^3 + t*{x}^2 + {b}", "GF(2^15)")
        assert subfield_degree(curve) == degree


def test_the_frobenius_map_counts_among_the_automorphisms():
    counts = {"sect163k1": 2 * 163, "sect163r2": 2, "g2-bin95-hx": 2 * 19, "g3-bin63-h1": 2 * 7}
    assert {name: automorphism_count(load_curve(name)) for name in counts} == counts
    assert automorphism_count(load_curve("y^2 + y = x^7", "GF(2^3)")) == 2 * 7 * 3


@pytest.mark.slow
def test_generate_warns_once_and_still_generates(cli, tmp_path):
    result = cli("generate", "y^2 + xy = x^3 + 1", "--field", "GF(2^6)", "-o", tmp_path, "--json")
    assert result.returncode == 0 and (tmp_path / "c.c").exists()
    (warning,), reasons = result.stderr.splitlines(), json.loads(result.stdout)["weaknesses"]
    assert len(reasons) == 3 and all(reason in warning for reason in reasons)
