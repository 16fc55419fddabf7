"""Generated Kummer ladders, against Cantor's algorithm, RFC 7748 and libsodium."""

import ctypes
import ctypes.util
import json
import platform
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import pytest

from mumford.curves import load_curve
from mumford.curves.theta import surface_constants
from mumford.driver.library import generate
from mumford.harness.native import find_compiler
from mumford.harness.native.library import load_shared
from mumford_core.errors import BadInput, CheckFailed
from mumford_core.files import write_files
from mumford_core.language import load_formula
from mumford_core.options import Options
from mumford_verify import cantor

NOT_CANONICAL, NOT_ON_CURVE = -1, -2


class Ladder:
    """The Kummer functions of a compiled output, on encodings."""

    def __init__(self, library, curve):
        self.dll, self.curve = library.dll, curve
        self.width = (curve.p.bit_length() + 7) // 8
        self.size = 1 + (2**curve.genus - 1) * self.width

    def decode(self, data):
        point = ctypes.create_string_buffer(1024)
        return self.dll.c_kummer_decode(point, data), point

    def encode(self, point):
        out = ctypes.create_string_buffer(self.size)
        self.dll.c_kummer_encode(out, point)
        return out.raw

    def image(self, divisor):
        element, point = ctypes.create_string_buffer(1024), ctypes.create_string_buffer(1024)
        assert self.dll.c_decode(element, cantor.encode(self.curve, divisor)) == 0
        assert self.dll.c_to_kummer(point, element) == 0
        return point

    def times(self, point, k):
        """In place, so that every call also has its result alias its operand."""
        copy = ctypes.create_string_buffer(point.raw)
        self.dll.c_kummer_mul(copy, copy, k, ctypes.c_size_t(len(k)))
        return copy

    def mul(self, data, k):
        status, point = self.decode(data)
        assert status == 0
        return self.encode(self.times(point, k))

    def bytes_of(self, coordinates):
        p = self.curve.p
        last = max(i for i, x in enumerate(coordinates) if x % p)
        shown = [x * pow(coordinates[last], -1, p) % p for x in coordinates[:last]]
        data = bytes([last]) + b"".join(x.to_bytes(self.width, "big") for x in shown)
        return data.ljust(self.size, b"\0")

    def expected(self, divisor, twist=1):
        """The encoding of an element of y^2 = twist * f, by the formulas of the manual."""
        (u, v), f, p = divisor, self.curve.f, self.curve.p
        if self.curve.genus == 1:
            return self.bytes_of((-u[0], 1) if u[1:] else (1, 0))
        k1, k2, k3, k4 = (0, 1, u[0], -(u[0] ** 2)) if u[1:] else (0, 0, 0, 1)
        if u[2:]:
            square = sum(v[1:]) ** 2 * pow(twist, -1, p)
            k1, k2, k4 = 1, u[1], square - f[2] + u[1] * (f[3] - u[0] + u[1] * (u[1] - f[4]))
        a, b, c, d, e = self.curve.kummer
        la, mu, nu = (x * pow(y, -1, p) for x, y in ((a * c, b * d), (c * e, d), (a * e, b)))
        rows = (a, mu, la + nu), (b, la * nu, 1 + mu), (c, nu, la + mu), (d, la * mu, 1 + nu)
        return self.bytes_of([t * (k4 - q * w * k1 - q * k2 + (w + f[4]) * k3) for t, q, w in rows])


def with_twist(curve):
    """The curve and its quadratic twist, each with its factor."""
    p = curve.p
    factor = next(x for x in range(2, p) if pow(x, p // 2, p) != 1)
    return (curve, 1), (replace(curve, f=tuple(c * factor % p for c in curve.f)), factor)


def check_whole_group(ladder):
    """Every element of the curve and of its twist; gives their encodings."""
    encodings, random = set(), Random(0)
    for curve, twist in with_twist(ladder.curve):
        for a in cantor.elements(curve):
            encodings.add(data := ladder.expected(a, twist))
            assert twist != 1 or ladder.encode(ladder.image(a)) == data
            assert ladder.mul(data, b"") == ladder.expected(cantor.ZERO)
            for k in (1, 2, 3, random.randrange(4, 512)):
                right = ladder.expected(cantor.mul(curve, a, k), twist)
                result = ladder.times(ladder.decode(data)[1], k.to_bytes(2, "big"))
                assert ladder.encode(result) == right, (a, k)
                # The private members too must be fit for the next ladder.
                assert result.raw.startswith(ladder.decode(right)[1].raw), (a, k)
    return encodings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("p", "roots", "target"), [(19, (2, 3, 4), "default"), (31, (2, 3, 6), "portable32")]
)
def test_a_surface_is_right_on_a_whole_group_and_its_twist(built, p, roots, target):
    curve = load_curve("y^2 = x*(x - 1)*(x - {})*(x - {})*(x - {})".format(*roots), str(p))
    curve = replace(curve, kummer=surface_constants(curve, None, roots))
    ladder = Ladder(built(curve, target=target), curve)
    valid = check_whole_group(ladder)
    assert sum(data[0] < 3 or 0 in data[1:] for data in valid) > 3 * p  # the exceptional ones
    for vector in product(range(p), repeat=3):
        for count in range(4):
            data = bytes([count, *vector])
            wanted = NOT_CANONICAL if any(vector[count:]) else NOT_ON_CURVE * (data not in valid)
            status, point = ladder.decode(data)
            assert status == wanted, data
            assert ladder.encode(point) == (ladder.expected(cantor.ZERO) if status else data)
    for data in ([4, 0, 0, 0], [255, 0, 0, 0], [3, p, 1, 1], [3, 1, 1, 255]):
        assert ladder.decode(bytes(data))[0] == NOT_CANONICAL


@pytest.mark.slow
@pytest.mark.parametrize(
    ("equation", "p"),
    [("y^2 = x^3 + 5*x^2 + x", 101), ("7*y^2 = x^3 - x^2 + x", 127), ("y^2 = x^3 + x", 3)],
)
def test_a_montgomery_curve_is_right_on_a_whole_group_and_its_twist(built, equation, p):
    curve = load_curve(equation, str(p))
    ladder = Ladder(built(curve), curve)
    assert check_whole_group(ladder) == {b"\0\0", *(bytes([1, x]) for x in range(p))}
    for data in ([0, 1], [1, p], [2, 0]):
        assert ladder.decode(bytes(data))[0] == NOT_CANONICAL


def test_a_users_step_is_proved_and_takes_the_place_of_the_shipped_one(built, generated, tmp_path):
    text = load_formula("g1/kummer/ladder").path.read_text().replace("/ladder", "/mine")
    (tmp_path / "right.fml").write_text(text.replace("BB + (a + 2)/4", "AA + (a - 2)/4"))
    (tmp_path / "wrong.fml").write_text(text.replace("BB + (a + 2)/4", "AA + (a + 2)/4"))
    curve, right = load_curve("y^2 = x^3 + 5*x^2 + x", "101"), (str(tmp_path / "right.fml"),)
    source = generated(curve, formulas=right)["c.c"]
    assert re.search("Proved: +g1/kummer/mine", source) and "g1/kummer/ladder" not in source
    assert len(check_whole_group(Ladder(built(curve, formulas=right), curve))) == 102
    with pytest.raises(CheckFailed, match="refuted"):
        generated(curve, formulas=(str(tmp_path / "wrong.fml"),))
    with pytest.raises(BadInput, match="is for a Montgomery curve"):
        generated(load_curve("y^2 = x^3 + 7", "43"), formulas=right)


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [(["ladder"], [0, 7, 12, 12]), (["ladder-shared", "--curve", "kummer128"], [0, 10, 9, 6])],
)
def test_cost_leaves_out_what_depends_on_the_surface_alone(cli, arguments, counts):
    result = cli("cost", f"g2/kummer/{arguments[0]}", *arguments[1:], "--json")
    assert [json.loads(result.stdout)[letter] for letter in "IMSD"] == counts


@pytest.mark.slow
def test_other_curves_have_no_kummer_functions(generated):
    for curve in ("y^2 = x^3 + 5*x^2 + 2*x", "y^2 + x*y = x^3 + x", "y^2 = x^5 + x"):
        assert "kummer" not in generated(load_curve(curve, "101"))["c.h"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaudry-schost", {}),
        ("gaudry-schost", {"target": "portable32", "reduction": "eager"}),
        ("kummer128", {}),
    ],
)
def test_a_large_surface_is_right_on_exceptional_points_and_scalars(built, name, options):
    curve, random = load_curve(name), Random(name)
    ladder, n = Ladder(built(name, **options), curve), curve.order
    roots = cantor.polynomial_ring(curve.p)(list(curve.f)).roots()
    halves = [cantor.ZERO, *(cantor.point(curve, int(root), 0) for root, _ in roots)]
    nodes = sorted({cantor.add(curve, a, b) for a, b in product(halves, repeat=2)})
    low = cantor.random_element(curve, random, 1)
    points = [*nodes, *(cantor.add(curve, low, node) for node in nodes)]
    assert len(nodes) == 16
    for a, k in product(points, (b"\x06", b"\x01\x07")):
        right = ladder.expected(cantor.mul(curve, a, int.from_bytes(k, "big")))
        assert ladder.encode(ladder.times(ladder.image(a), k)) == right

    a = cantor.random_element(curve, random)
    for k, length in [(0, 32), (n - 1, 32), (n, 32), (16 * n, 33), (2**256 - 1, 32), (3**300, 99)]:
        result = ladder.times(ladder.image(a), k.to_bytes(length, "big"))
        right = cantor.mul(curve, a, k)
        assert ladder.encode(result) == ladder.expected(right)
        assert ladder.dll.c_kummer_equal(result, ladder.image(cantor.neg(curve, right))) == 1
        assert ladder.dll.c_kummer_equal(result, ladder.image(cantor.add(curve, right, a))) == 0
        twice = ladder.times(result, b"\x02")
        assert ladder.encode(twice) == ladder.expected(cantor.add(curve, right, right))


@pytest.mark.parametrize("name", ["gaudry-schost", "kummer128"])
def test_a_generator_has_its_reference_image(built, test_data, name):
    records = json.loads((test_data / "curves" / "curves.json").read_text())
    (record,) = (x["kummer"] for x in records if x["name"] == name)
    curve = load_curve(name)
    ladder = Ladder(built(name), curve)
    assert curve.kummer[:4] == tuple(int(x, 16) for x in record["theta_squared"])
    reference = ladder.bytes_of([int(x, 16) for x in record["generator"]])
    assert ladder.encode(ladder.image(curve.generator)) == reference


@pytest.mark.slow
def test_small_constants_are_found_in_any_multiple_of_them():
    curve = load_curve("gaudry-schost")
    *theta, e = curve.kummer
    scaled = replace(curve, kummer=(*(x * 3**70 % curve.p for x in theta), e))
    schedules = generate(scaled, Options(target="portable")).build.schedules
    (step,) = (schedule for kernel, schedule in schedules.items() if kernel.name == "kummer_step")
    constants = {x.number for x in step.steps if x.act == "const" and x.number}
    assert constants == {114, 57, 66, 418, 833, 2499, 1617, 561}


@pytest.fixture(scope="module")
def x25519(generated, tmp_path_factory):
    """RFC 7748's function, compiled from the example in the manual."""
    manual = (Path(__file__).parents[2] / "docs" / "kummer.md").read_text()
    (example,) = re.findall(r"```c\n(void x25519.*?)```", manual, re.DOTALL)
    folder = tmp_path_factory.mktemp("x25519")
    write_files(folder, {**generated("curve25519"), "main.c": f'#include "c.c"\n{example}'})
    dll = load_shared(["-O1", "-Wall", "-Wextra", "-Werror", "main.c"], folder, find_compiler())

    def function(k, u):
        out = ctypes.create_string_buffer(32)
        dll.x25519(out, k, u)
        return out.raw

    return function


# From RFC 7748, by Langley, Hamburg and Turner: sections 5.2 and 6.1.
@pytest.mark.parametrize(
    ("k", "u", "result"),
    [
        (
            "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4",
            "e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c",
            "c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552",
        ),
        (
            "4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d",
            "e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493",
            "95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957",
        ),
        (
            "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a",
            "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f",
            "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742",
        ),
    ],
)
def test_curve25519_gives_the_vectors_of_rfc_7748(x25519, k, u, result):
    assert x25519(bytes.fromhex(k), bytes.fromhex(u)).hex() == result


def test_curve25519_gives_the_iterated_vector_of_rfc_7748(x25519):
    k = u = (9).to_bytes(32, "little")
    for _ in range(1000):
        k, u = x25519(k, u), k
    assert k.hex() == "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51"


def test_curve25519_agrees_with_libsodium_on_the_curve_and_its_twist(x25519):
    if not (path := ctypes.util.find_library("sodium")):
        pytest.skip("libsodium is not installed")
    sodium, curve, random = ctypes.CDLL(path), load_curve("curve25519"), Random(0)
    assert sodium.sodium_init() >= 0
    torsion = cantor.mul(curve, cantor.lift_x(curve, 6)[0], curve.order)
    xs = [0, 1, curve.p - 1, curve.p, curve.p + 9, 2**256 - 1, -torsion[0][0] % curve.p]
    xs += [random.getrandbits(255) for _ in range(200)]
    assert 50 < sum(not cantor.lift_x(curve, x) for x in xs) < 150
    for x in xs:
        k, u, out = random.randbytes(32), x.to_bytes(32, "little"), ctypes.create_string_buffer(32)
        refused = sodium.crypto_scalarmult(out, k, u) != 0  # where the result is zero
        assert x25519(k, u) == (bytes(32) if refused else out.raw)


SECRET_POINT = """
#include <valgrind/memcheck.h>
#include "c.c"

int main(int count, char **arguments)
{
    uint8_t k[3] = {1, 2, 3}, out[C_KUMMER_BYTES];
    c_point a;
    c_kummer x, y;
    volatile int equal;

    c_generator(&a);
    VALGRIND_MAKE_MEM_UNDEFINED(&a, sizeof a);
    VALGRIND_MAKE_MEM_UNDEFINED(k, sizeof k);
    c_to_kummer(&x, &a);
    c_kummer_mul(&y, &x, k, sizeof k);
    equal = c_kummer_equal(&x, &y);
    c_kummer_encode(out, &y);
    if (count > 1) /* decoding is not constant time, so this must be reported */
        equal = c_kummer_decode(&x, out);
    return 0;
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(("name", "compiler"), [("gaudry-schost", "clang"), ("curve25519", "gcc")])
def test_nothing_branches_on_the_point_either(generated, tmp_path, name, compiler):
    if not (shutil.which("valgrind") and shutil.which(compiler)):
        pytest.skip(f"this needs valgrind and {compiler}")
    write_files(tmp_path, {**generated(name), "main.c": SECRET_POINT})
    subprocess.run([compiler, "-O2", "main.c"], cwd=tmp_path, check=True)
    for leak, status in (([], 0), (["leak"], 9)):
        command = ["valgrind", "-q", "--error-exitcode=9", "./a.out", *leak]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == status, result.stderr


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the pace is for x86-64")
@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_a_compiler_leaves_the_chain_of_a_paced_ladder_whole(generated, tmp_path, compiler):
    """If it took r15 for something else, results would be right but the gain would be lost."""
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    files = generated("gaudry-schost", only=("kummer_mul",), features=("ifma",))
    write_files(tmp_path, files)
    pace = sum(map(int, re.findall(r"_BEAT\(t\d+, (\d+)\)", files["c.c"])))
    subprocess.run([compiler, "-O2", "-c", "c.c"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["objdump", "-d", "c.o"], cwd=tmp_path, text=True)
    code = re.search(r"(?s)<c_spread_ladder_ifma(\.\S+)?>:\n(.*?)\n\n", text)[2]
    lines = {int(x, 16): y for x, y in re.findall(r"(?m)^ *(\w+):\t.*\t(.*)", code)}
    last = max(at for at, x in lines.items() if "vpmadd52" in x)
    end = min(at for at, x in lines.items() if at > last and x.startswith("j"))
    loop = [x for at, x in lines.items() if int(lines[end].split()[1], 16) <= at < end]
    cycles = {("imul", "%r15,%r15"): 3, ("add", "%r15,%r15"): 1}
    assert sum(cycles[tuple(x.split())] for x in loop if "%r15" in x) == pace > 0
