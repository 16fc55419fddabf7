"""Recodings, coordinate systems, and multiplication by a secret scalar."""

import ctypes
import subprocess
from itertools import pairwise
from random import Random

import pytest

from mumford.algorithms.planning import selector_for
from mumford.curves import load_curve
from mumford.driver.library import generate
from mumford.formulas.selection import Selector
from mumford.harness.native import build
from mumford.harness.native.compilers import find_compiler
from mumford.harness.native.library import curve_request, load_shared, scalar_bytes
from mumford_core.files import write_files
from mumford_core.options import Family, Options
from mumford_verify import cantor
from support.known import E, G, K

G3 = load_curve("y^2 = x^7 + 3x^3 + x + 2", "101")


def call(library, name, curve, a, k, context=()):
    point, size = (ctypes.c_uint64 * 256)(), library.manifest.field_bytes
    assert library.dll.c_decode(*context, point, cantor.encode(curve, a, size)) == 0
    getattr(library.dll, f"c_{name}")(*context, point, point, k, ctypes.c_size_t(len(k)))
    encoded = ctypes.create_string_buffer(library.manifest.point_bytes)
    library.dll.c_encode(*context, encoded, point)
    return cantor.decode(curve, encoded.raw, size)


def assert_multiplies(library, name, curve, points, scalars, context=()):
    assert points and scalars
    for a in points:
        for k in scalars:
            expected = cantor.mul(curve, a, int.from_bytes(k, "big"))
            assert call(library, name, curve, a, k, context) == expected, (a, k)


RECODE = """
void recode(int8_t *d, const uint8_t *k, size_t n, size_t w) { c_recode_digits(d, k, n, w); }
"""


@pytest.mark.slow
@pytest.mark.parametrize("method", ["binary", "naf", "wnaf", "sliding", "fixed"])
def test_digits_are_odd_small_sparse_and_sum_to_the_scalar(generated, tmp_path, method):
    files = generated(E, target="portable", method=method, only=("mul_vartime",))
    # The binary method has no width.
    call = RECODE.replace("n, w);", "n); (void)w;") if method == "binary" else RECODE
    if method not in ("binary", "sliding"):  # the others only relay, and tidying drops a relay
        call = call.replace("recode_digits", "recode_wnaf")
    write_files(tmp_path, {**files, "c.c": files["c.c"] + call})
    recode = load_shared(["-O0", "c.c"], tmp_path, find_compiler()).recode
    random = Random(method)
    scalars = [bytes([k]) for k in range(256)] + [b"\xff" * n for n in range(12)]
    scalars += [bytes(random.choices([0, 0, 255, 128, 1], k=9)) for _ in range(60)]
    scalars += [random.randbytes(32) for _ in range(60)]
    for w in [2] if method in ("binary", "naf") else range(2, 9):
        for k in scalars:
            digits = (ctypes.c_int8 * (8 * len(k) + 40))()
            recode(digits, k, ctypes.c_size_t(len(k)), ctypes.c_size_t(w))
            places = [i for i, digit in enumerate(digits) if digit]
            assert sum(digits[i] << i for i in places) == int.from_bytes(k, "big")
            assert all(
                digits[i] % 2 and abs(digits[i]) < 2 ** (w - 1) and i <= 8 * len(k) for i in places
            )
            if method in ("naf", "wnaf"):
                close = [j for i, j in pairwise(places) if j < i + w]
                top = int.from_bytes(k, "big").bit_length() - (w - 1)
                assert not close or (method == "wnaf" and close == places[-1:] == [top])
            elif method != "binary":
                assert len(places) <= 8 * len(k) // (w - (method == "sliding" and w > 2)) + 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "window"),
    [("binary", None), ("naf", None), ("wnaf", 8), ("sliding", 4), ("fixed", 3)],
)
def test_each_method_on_edge_scalars_and_across_pieces(compiled, method, window):
    library = compiled(E, "-O0", target="portable", method=method, window=window)
    scalars = [scalar_bytes(k) for k in range(0, 330)] + [
        b"\xff" * n for n in (0, 2, 127, 128, 129, 300)
    ]
    assert_multiplies(library, "mul_vartime", E, cantor.elements(E)[:3], scalars)


def systems(curve):
    return [(curve, name) for name in selector_for(curve, Options(), ()).systems()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("curve", "coords"),
    [*systems(E), *systems(G), *systems(G3)],
    ids=lambda x: getattr(x, "genus", x),
)
def test_every_coordinate_system_where_exceptions_are_frequent(compiled, curve, coords):
    library, random = compiled(curve, "-O0", coords=coords, window=3), Random(coords)
    points = [
        cantor.random_element(curve, random, weight % (curve.genus + 1)) for weight in range(12)
    ]
    scalars = [random.randbytes(n) for n in (1, 1, 2, 3, 9)]
    for name in ("mul_vartime", "mul" if curve.genus == 1 else "mul_regular"):
        assert_multiplies(library, name, curve, points, scalars)


@pytest.mark.slow
@pytest.mark.parametrize(
    "curve",
    [
        K,
        load_curve("y^2 = x^3 - x", "23"),  # three points of order 2, and cofactor 8
        load_curve("y^2 + x*y + y = 2x^3 + x^2 + 3", "17"),
        load_curve("y^2 = x^3 + x^2 + 1", "3"),  # no formula serves it
    ],
    ids=lambda curve: curve.equation,
)
def test_mul_is_right_for_every_point_and_scalar_of_a_small_group(compiled, curve):
    scalars = [b"", *(bytes([k]) for k in (*range(70), 254, 255)), b"\0\0\5", b"\xff" * 9]
    assert_multiplies(compiled(curve, "-O0"), "mul", curve, cantor.elements(curve), scalars)


@pytest.mark.slow
def test_mul_skips_no_care_that_it_needs_when_the_order_is_known(compiled, tmp_path):
    """Scalars of two bytes on points of each order, for a prime of 10 bits and cofactor 4."""
    plain = next(
        curve
        for b in range(1, 200)
        if (n := len(cantor.elements(curve := load_curve(f"y^2 = x^3 + 2x + {b}", "2503")))) % 4
        == 0
        and all(n // 4 % d for d in range(2, 30))
    )
    group = cantor.elements(plain)
    order = len(group) // 4
    text = f'name = "c"\nfield = 2503\nequation = "{plain.equation}"\n'
    (tmp_path / "small.toml").write_text(f"{text}order = {order}\ncofactor = 4\n")
    curve = load_curve(str(tmp_path / "small.toml"))
    library = compiled(curve)
    small = [a for a in group if cantor.mul(curve, a, 4) == group[0]]
    assert len(small) == 4
    for a in (*small, group[5], cantor.mul(curve, group[5], 4)):
        multiples = [group[0]]
        for _ in range(4 * order - 1):
            multiples.append(cantor.add(curve, multiples[-1], a))
        for k in range(0, 2**16, 41) if a in small else range(20 * order):
            assert (
                call(library, "mul", curve, a, k.to_bytes(2, "big")) == multiples[k % (4 * order)]
            )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["P-256", "wei25519", "generic1271", "g3-sutherland61"])
def test_secret_scalars_around_the_order(compiled, name):
    curve = load_curve(name)
    library, function = compiled(name), "mul" if curve.genus == 1 else "mul_regular"
    expected = cantor.mul(curve, curve.generator, -40)
    for offset in range(-40, 41):
        assert (
            call(library, function, curve, curve.generator, scalar_bytes(curve.order + offset))
            == expected
        )
        expected = cantor.add(curve, expected, curve.generator)
    scalars = [b"", bytes(32), bytes(31) + b"\1", b"\xff" * 70, Random(0).randbytes(32)]
    assert_multiplies(library, function, curve, [cantor.random_element(curve, Random(0))], scalars)


@pytest.mark.slow
@pytest.mark.parametrize("genus", [1, 2])
def test_secret_scalars_with_a_run_time_modulus(compiled, genus):
    library, random = compiled(Family(64, genus)), Random(genus)
    function = "mul" if genus == 1 else "mul_regular"
    for p in ("3", "5", "101", "2^64 - 59"):
        curve = load_curve("y^2 = x^3 + x^2 + 1" if genus == 1 else "y^2 = x^5 + x^4 + 2x + 1", p)
        context = ((ctypes.c_uint64 * 1024)(),)
        modulus, *f = curve_request(curve, 8).operands
        assert library.dll.c_curve_init(*context, modulus, b"".join(f)) == 0
        points = [cantor.random_element(curve, random) for _ in range(3)]
        assert_multiplies(
            library, function, curve, points, [random.randbytes(n) for n in range(9)], context
        )


_RESIDUE = """
#include "c.h"
#include <string.h>
enum { DEPTH = 1 << 18 };
static unsigned char seen[2][DEPTH];
static uint8_t k[32];
static c_point a, r;
__attribute__((noinline)) static void look(unsigned char *copy) {
    volatile unsigned char stack[DEPTH];
    for (int i = 0; i < DEPTH; i++) { copy[i] = stack[i]; stack[i] = 0; }
}
__attribute__((noinline)) static void multiply(void) {
    volatile unsigned char gap[512];
    gap[0] = 0;
    FUNCTION(&r, &a, k, sizeof k);
    gap[1] = gap[0];
}
int main(void) {
    int differences = 0;
    c_from_seed(&a, 1);
#ifdef LOW_WEIGHT
    while (c_lift_x(&a, k) != 0) k[C_FIELD_BYTES - 1]++;
#endif
    for (int run = 0; run < 4; run++) {
        for (int i = 0; i < 32; i++) k[i] = (uint8_t)(91 * run + 37 * i * (run + 1));
        multiply();
        look(seen[run % 2]);
    }
    for (int i = 0; i < DEPTH; i++) differences += seen[0][i] != seen[1][i];
    return differences > 16; /* the caller's own saved registers differ a little */
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "function", "flags", "leaves"),
    [
        ("P-256", "c_mul", ["-O2"], 0),
        ("P-256", "c_mul", ["-O0", "-DC_CPU_FEATURES=0"], 0),
        ("g3-sutherland61", "c_mul_regular", ["-O0", "-DC_CPU_FEATURES=0"], 0),
        ("g3-p86-split", "c_mul_regular", ["-O0", "-DLOW_WEIGHT"], 0),
        ("P-256", "c_mul_vartime", ["-O0"], 1),
    ],
)
def test_the_stack_keeps_no_trace_of_a_secret_scalar(
    generated, tmp_path, name, function, flags, leaves
):
    options = {"window": 8} if "-DLOW_WEIGHT" in flags else {}  # the largest fall-back
    write_files(tmp_path, {**generated(name, **options), "main.c": _RESIDUE})
    find_compiler().run(
        [*flags, "-w", f"-DFUNCTION={function}", "main.c", "c.c", "-o", "main"], tmp_path
    )
    assert subprocess.run([tmp_path / "main"]).returncode == leaves


@pytest.mark.slow
def test_secrets_are_served_where_inversion_is_so_cheap_that_ladders_are_affine(monkeypatch):
    monkeypatch.setattr(Selector, "rough_cost", lambda _, system: int(system != "affine"))
    output = generate(G, Options(target="portable"))
    assert output.module.group.system.name == "affine"
    points = [cantor.random_element(G, Random(seed)) for seed in range(8)]
    assert_multiplies(build(output.files, ["-O0"]), "mul_regular", G, points, [b"\7", b"\x9e"])
