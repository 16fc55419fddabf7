"""Batches agree with Cantor on every vector path, run by this CPU or by the plain-C model."""

import ctypes
import itertools
import re
import shutil
import subprocess
from functools import cache
from random import Random

import pytest
from flint import fmpz_mod_poly_ctx

from mumford.algorithms.estimates import NEVER
from mumford.algorithms.planning import plan_module
from mumford.curves import load_curve, parse_field
from mumford.curves.samples import random_curve, random_prime
from mumford.harness.cases import batches as batch_cases
from mumford.harness.cases import verify
from mumford.harness.cases.group import GroupCases
from mumford.harness.cases.kummer import KummerCases
from mumford.harness.cases.outputs import ask_curve
from mumford.harness.checking import StoredOutput, check_output
from mumford.harness.constant_time import check_constant_time
from mumford.harness.native import Compiler, build, find_compiler, leaks
from mumford.harness.native.machines import MACHINES, host_features
from mumford.harness.native.manifest import manifest_of
from mumford.harness.native.protocol import Alias, ApiOp, Reply, Request
from mumford.limbs.lanes import Overflow
from mumford.machine.speeds import FAMILIES
from mumford.machine.vectors import AVX2, AVX512F, IFMA, VECTORS
from mumford.passes.lanes.lowering import lower
from mumford_core.files import write_files
from mumford_core.options import Family, Options
from mumford_core.resources import RUNTIME
from mumford_verify import cantor
from support.tiers import thorough

PRIME = ("ifma", "avx512f", "avx2", "neon")
MASKS = {target.name: target.mask for target in VECTORS}
TINY = load_curve("y^2 = x^5 + 3*x^3 + 2*x + 1", "11")
BINARY = load_curve("y^2 + (x)*y = x^5 + 0x1b*x^3 + 0x1*x^0", "GF(2^131)")
PUBLIC = load_curve("y^2 = x^3 + 3*x + 1", "2^414 - 17")
WARNINGS = ("-Wall", "-Wextra", "-Werror")


@pytest.fixture(scope="module")
def on_each_path(generated, optimised, tmp_path_factory):
    """Gives a library set to each vector path in turn, and then to none. One build serves all."""
    switch = tmp_path_factory.mktemp("batches") / "switch.h"
    switch.write_text("__attribute__((weak)) unsigned chosen_path;\n")
    level = "-O2" if optimised else "-O0"

    @cache
    def library(subject, features, model):
        flags = [level, *WARNINGS, "-include", str(switch), "-DC_CPU_FEATURES=chosen_path"]
        return build(generated(subject, features=features), flags + ["-DC_LANES_MODEL"] * model)

    def paths(subject, features=PRIME, model=True):
        built = library(subject, features, model)
        masks = [MASKS[name] for name in features if model or MASKS[name] & host_features()]
        if not masks:
            pytest.skip("this CPU has none of these vector paths")
        for mask in (*masks, 0):
            ctypes.c_uint.in_dll(built.dll, "chosen_path").value = mask
            yield built

    return paths


def one_curve(library, curve):
    group = GroupCases(curve, library.manifest.field_bytes)
    cases = list(batch_cases.on_one_curve(group, Random(0), library.exports))
    if ApiOp.KUMMER_MUL_BATCH in library.exports:
        group = GroupCases(ask_curve(library, library.manifest, library.exports), group.size)
        special = group.special_elements(Random(0))
        cases += batch_cases.kummer_batches(KummerCases(group), special, Random(0))
    return cases


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subject", "features", "model"),
    [
        ("gaudry-schost", PRIME, True),
        ("gaudry-schost", PRIME, False),
        (BINARY, ("vpclmul",), False),
        *thorough(
            (BINARY, ("vpclmul",), True),
            *((name, ("vpclmul",), False) for name in ("c2tnb191v1", "g3-bin61-h3-dense")),
            *itertools.product(
                ("P-256", "secp256k1", "curve25519", "P-521", "kummer128", "g3-sutherland61"),
                [PRIME],
                (True, False),
            ),
        ),
    ],
    ids=lambda value: str(value)[:16],
)
def test_batches_agree_with_cantor(on_each_path, subject, features, model):
    cases = None
    for library in on_each_path(subject, features, model):
        cases = cases or one_curve(library, library.curve)
        verify(library, cases)
    assert {ApiOp.ADD_BATCH, ApiOp.MUL_BATCH_VARTIME} <= {request.op for request, _ in cases}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kernel"),
    [("g3-sutherland50", "dbl_after"), *thorough(("g2-dense61", "ladder_dbl"))],
)
def test_two_vectors_double_at_once_and_an_odd_one_alone(on_each_path, generated, name, kernel):
    assert f"c_batch_{kernel}_twice_avx2(NULL" in generated(name, features=PRIME)["c.c"]
    curve, random = load_curve(name), Random(0)
    group = GroupCases(curve, curve.base.bytes)
    pairs = [(cantor.random_element(curve, random), random.getrandbits(16)) for _ in range(40)]
    products = [cantor.mul(curve, a, k) for a, k in pairs]
    cases = []
    for n in (16, 20, 24, 40):
        points = b"".join(group.raw(*(a for a, _ in pairs[:n])))
        scalars = b"".join(k.to_bytes(2) for _, k in pairs[:n])
        results = b"".join(group.raw(*products[:n]))
        cases.append((Request("mul_batch_vartime", (points, scalars)), Reply(0, results)))
    for library in on_each_path(name):
        verify(library, cases)


def test_a_single_packed_ladder_agrees_with_cantor(on_each_path):
    curve, random = load_curve("gaudry-schost"), Random(1)
    kummer = KummerCases(GroupCases(curve, 16))
    cases = list(kummer.multiples(curve.generator, [b"", b"\x81", random.randbytes(32)]))
    for model in (True, False):
        for library in on_each_path("gaudry-schost", PRIME, model):
            verify(library, cases)


@pytest.mark.parametrize("model", [True, False])
@pytest.mark.parametrize(
    "subject",
    [
        "secp256k1",
        "P-256",
        "JubJub",
        *thorough("brainpoolP256r1", "P-384", "P-521", "BLS12-381", PUBLIC),
        *thorough("Ed25519", "curve448", "Bandersnatch"),
    ],
    ids=str,
)
def test_a_packed_multiplication_agrees_with_cantor(on_each_path, generated, subject, model):
    source = generated(subject, features=("ifma",))["c.c"]
    assert "c_packed_product_ifma" in source and "c_packed_neg_ifma" in source
    cases = []
    for library in on_each_path(subject, ("ifma",), model):
        group = GroupCases(library.curve, library.manifest.field_bytes)
        for a in () if cases else (cantor.ZERO, cantor.random_element(group.curve, Random(0))):
            cases += group.multiples(a, group.scalars(Random(0)), [ApiOp.MUL, ApiOp.MUL_VARTIME])
        assert verify(library, cases)


def test_packed_complete_formulas_on_a_whole_subgroup(on_each_path, generated, monkeypatch):
    """It has order 5, so most sums are those that other formulas fail on."""
    monkeypatch.setattr("mumford.algorithms.packed.scalar_cycles", lambda *_: 1e6)
    curve = load_curve("y^2 + (-2*x - 3)*y = x^3 - 3*x^2", "2^24 - 3")
    assert "c_packed_mul2_ifma(" in generated(curve, features=("ifma",))["c.c"]
    group, a = GroupCases(curve, 3), ((0, 1), (3,))
    subgroup = {cantor.mul(curve, a, i) for i in range(20)}
    scalars = [bytes([i]) for i in range(40)] + [bytes([7] * 9 + [i]) for i in range(5)]
    cases = [
        x for b in subgroup for x in group.multiples(b, scalars, [ApiOp.MUL, ApiOp.MUL_VARTIME])
    ]
    for b, k in zip(itertools.cycle(subgroup), [*scalars, Random(0).randbytes(140)]):
        cases.append(group.double_multiples(a, b, k, k[::-1] + b"\3", Alias.FIRST))
    assert len(subgroup) == 5
    for library in on_each_path(curve, ("ifma",)):
        verify(library, cases)


@pytest.mark.thorough
@pytest.mark.parametrize("f1", [-3, 0, 11])
@pytest.mark.parametrize(
    "prime", [31, 36, 64, 84, 85, 132, 228, 277, 420, "2^127 - 1", "2^130 - 5", "2^255 - 19"]
)
def test_packed_complete_formulas_serve_any_prime(on_each_path, generated, monkeypatch, prime, f1):
    """A number stands for a random prime of that size. Most sizes just fill their limbs."""
    monkeypatch.setattr("mumford.algorithms.packed.scalar_cycles", lambda *_: 1e6)
    random = Random(f"{prime} {f1}")
    p = parse_field(prime).size if isinstance(prime, str) else random_prime(prime, random)
    if f1 == 0 and p % 3 == 2:
        pytest.skip("every element is a cube, so the curve has a point of order 2")
    cubics = (fmpz_mod_poly_ctx(p)([random.randrange(p), f1, 0, 1]) for _ in itertools.count())
    f0 = int(next(x for x in cubics if not x.roots())[0])
    curve = load_curve(f"y^2 = x^3 + ({f1})*x + {f0}", str(p))
    assert "c_packed_neg_ifma" in generated(curve, features=("ifma",))["c.c"]
    group, a = GroupCases(curve, (p.bit_length() + 7) // 8), cantor.random_element(curve, random)
    *_, k, m = scalars = group.scalars(random)
    cases = [*group.multiples(a, scalars, [ApiOp.MUL, ApiOp.MUL_VARTIME])]
    cases.append(group.double_multiples(a, cantor.neg(curve, a), k, m, Alias.NONE))
    for library in on_each_path(curve, ("ifma",)):
        assert verify(library, cases)


def test_a_point_of_order_two_keeps_a_curve_from_the_complete_formulas(generated, monkeypatch):
    monkeypatch.setattr("mumford.algorithms.packed.scalar_cycles", lambda *_: 1e6)
    curve = load_curve("y^2 = x^3 + 5*x + 6", "2^24 - 3")  # (-1, 0) is on it
    assert "mul_packed" not in generated(curve, features=("ifma",))["c.c"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "model"),
    [("2^31 - 1", False), *thorough(("2^31 - 1", True), ("3^83 + 236", False))],
)
def test_the_packed_window_leaves_exceptional_sums_to_scalar_code(
    on_each_path, generated, monkeypatch, field, model
):
    """The element b has order 2, and the leading digits of the last two scalars cancel."""
    monkeypatch.setattr("mumford.algorithms.window_lanes.scalar_cycles", lambda *_: 1e6)
    curve, random = load_curve("y^2 = x^5 - 5*x^3 + 4*x", field), Random(0)
    assert "c_ladder_run_packed(" in generated(curve, features=("ifma",))["c.c"]
    group, a = GroupCases(curve, curve.base.bytes), cantor.random_element(curve, random)
    b, low = ((curve.p - 1, 0, 1), ()), ((0, 1), ())
    k = random.randbytes(12)  # a forced build gives this to eight lanes, and k + k to four
    scalars = [*group.scalars(random), k, k + k, k + bytes(9), random.randbytes(140)]
    ops = (ApiOp.MUL_VARTIME, ApiOp.MUL_REGULAR)
    cases = [x for each in (a, b, low, cantor.ZERO) for x in group.multiples(each, scalars, ops)]
    seconds = (k + k, k, k[:7] + bytes(5), k[::-1])
    for other, m in itertools.product((b, cantor.neg(curve, a)), seconds):
        cases.append(group.double_multiples(a, other, k, m, Alias.NONE))
    # These sums are exceptional at their last digits alone, and some doublings follow.
    for n, zeros, end in itertools.product((k, k + k), (b"", bytes(2)), (cantor.ZERO, low)):
        other = cantor.add(curve, end, cantor.neg(curve, cantor.mul(curve, a, int.from_bytes(n))))
        one = (1).to_bytes(len(n))
        cases.append(group.double_multiples(a, other, n + zeros, one + zeros, Alias.NONE))
    for library in on_each_path(curve, ("ifma",), model):
        assert verify(library, cases)


def test_scalars_next_to_the_order_end_in_exceptional_sums(on_each_path):
    curve = load_curve("gaudry-schost")
    pairs = [(curve.generator, curve.order + i) for i in (-1, 0, 1, 2)] * 4
    case = batch_cases.multiples(GroupCases(curve, 16), pairs, 32, Alias.FIRST)
    for library in on_each_path("gaudry-schost", PRIME, False):
        verify(library, [case])


@pytest.mark.slow
def test_a_whole_small_group_where_most_lanes_fail(on_each_path):
    group, elements = GroupCases(TINY, 1), list(cantor.elements(TINY))
    pairs = list(itertools.product(elements, elements[::5]))
    cases = [batch_cases.sums(group, pairs[i : i + 555]) for i in range(0, len(pairs), 555)]
    cases += [batch_cases.sums(group, pairs[-n:], Alias.SECOND) for n in range(1, 20)]
    cases.append(batch_cases.multiples(group, [*zip(elements, itertools.count(0, 29))], 2))
    assert len(elements) > 64
    for library in on_each_path(TINY, ("ifma", "avx2")):
        verify(library, cases)


@pytest.mark.parametrize(("bits", "genus"), [(64, 1), *thorough((32, 3), (64, 2), (130, 2))])
def test_run_time_moduli_with_one_curve_or_one_in_each_lane(on_each_path, bits, genus):
    random, size = Random(bits), (bits + 7) // 8
    primes = [random_prime(bits), random_prime(bits - 9, random), 101, 2 * genus + 1]
    curves = [random_curve(p, genus, random) for p in primes]
    cases = []
    for library in on_each_path(Family(bits, genus)):
        for curve in () if cases else curves:
            cases += [GroupCases(curve, size).setup(), *one_curve(library, curve)]
        mixed = list(batch_cases.on_many_curves(curves, size, Random(0)))
        assert mixed and verify(library, cases + mixed)


def test_only_curves_that_gain_get_vectors_unasked(generated):
    assert "C_HAS_AVX2" not in generated(TINY, features=None)["c.c"]
    source = generated(TINY, features=("ifma", "avx2"))["c.c"]
    assert "C_HAS_AVX2" in source and "C_HAS_NEON" not in source


def shortest_batches(name, unit):
    """For each family of CPUs, the shortest batch that a path multiplies."""
    module = plan_module(load_curve(name), Options(features=(unit,)), ())
    (path,) = (x for x in module.vector_paths if x.prefix == "batch")
    return dict(zip(("forced", *(x.name for x in FAMILIES)), path.fewest["MULTIPLES"], strict=True))


@pytest.mark.parametrize(
    ("name", "unit", "winners", "losers"),
    [
        ("P-256", "avx2", ["zen_3"], ["zen_1"]),
        *thorough(
            ("P-256", "avx512f", ["zen_3", "skylake"], []),
            ("P-384", "avx2", ["zen_3"], ["skylake"]),
            ("P-521", "avx2", ["zen_3"], ["skylake"]),
            ("BLS12-381", "avx2", ["zen_3"], ["skylake"]),
            ("brainpoolP512r1", "avx2", [], ["zen_3"]),
            ("BN254-G2", "avx2", [], ["zen_3"]),
            ("secp256k1", "avx2", ["zen_3"], []),
            ("BLS12-381", "avx512f", [], ["skylake"]),
            ("g3-sutherland61", "avx512f", ["zen_3", "skylake"], []),
            ("bk127m", "avx2", [], ["zen_3"]),
        ),
    ],
)
def test_a_batch_takes_a_path_only_on_cpus_where_that_was_timed_to_win(name, unit, winners, losers):
    fewest = shortest_batches(name, unit)
    assert fewest["forced"] <= 16
    assert all(fewest[x] <= 64 for x in winners) and all(fewest[x] == NEVER for x in losers)


@pytest.mark.parametrize("name", ["secp256k1", *thorough("P-256", "P-384", "brainpoolP256r1")])
def test_one_multiplication_is_packed_on_cpus_where_that_was_timed_to_win(name):
    module = plan_module(load_curve(name), Options(features=("ifma",)), ())
    (path,) = (x for x in module.vector_paths if x.prefix == "packed")
    places = [i for i, x in enumerate(FAMILIES, 1) if x.name in ("zen_5", "ice_lake")]
    assert [path.fewest[kind][i] for kind in ("SECRET", "PUBLIC") for i in places] == [1] * 4


@pytest.mark.thorough
def test_a_short_batch_leaves_its_points_to_packed_multiplications():
    """On an Ice Lake, a vector of eight on this curve takes as long as seven packed multiples."""
    assert 7 <= shortest_batches("BLS12-381-G2", "ifma")["ice_lake"] <= 64


@pytest.mark.parametrize(("name", "wins"), [("curve25519", True), *thorough(("curve448", False))])
def test_one_ladder_takes_avx2_only_where_that_was_timed_to_win(name, wins):
    module = plan_module(load_curve(name), Options(features=("avx2",)), ())
    tables = [x.fewest["LADDERS"] for x in module.vector_paths if x.prefix == "spread"]
    takers = {family.name for x in tables for i, family in enumerate(FAMILIES, 1) if x[i] == 1}
    assert ("zen_3" in takers) == wins and "ice_lake" not in takers


_CPUID = """
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#define MF_RUNTIME_X86_64 1
#define MF_NOINLINE
#define MF_UNUSED
#define MF_INLINE static
#include "family.c"
int main(void)
{
    static const uint32_t cpus[][3] = {CPUS};

    for (size_t i = 0; i < sizeof cpus / sizeof *cpus; i++)
        printf("%u ", mf_cpu_family_of(cpus[i][0], cpus[i][1], cpus[i][2]));
    return mf_cpu_family() == MF_FAMILY_FORCED;
}
"""


@pytest.mark.skipif(not host_features() & 1, reason="not x86-64")
def test_cpus_are_told_apart_by_their_published_signatures(tmp_path):
    amd, intel, hygon = (int.from_bytes(x, "little") for x in (b"Auth", b"Genu", b"Hygo"))
    cpus = {
        (amd, 0x600F20, 0): "zen_1",  # Piledriver
        (amd, 0x800F12, 0): "zen_1",  # Naples
        (amd, 0x810F81, 0): "zen_1",  # Picasso
        (amd, 0x830F10, 0): "zen_2",  # Rome
        (amd, 0xA00F11, 0): "zen_3",  # Milan
        (amd, 0xA10F11, 256): "zen_3",  # Genoa
        (amd, 0xB00F21, 256): "zen_5",  # Turin
        (hygon, 0x900F02, 0): "zen_1",
        (intel, 0x50654, 0): "skylake",
        (intel, 0x606A6, 256): "ice_lake",
    }
    write_files(tmp_path, {"main.c": _CPUID, "family.c": (RUNTIME / "family.c").read_text()})
    rows = ",".join("{" + ",".join(map(str, x)) + "}" for x in cpus)
    find_compiler().run([f"-DCPUS={rows}", "main.c", "-o", "main"], tmp_path)
    found = subprocess.check_output([tmp_path / "main"], text=True).split()
    assert [FAMILIES[int(x) - 1].name for x in found] == [*cpus.values()]
    names = re.findall(r"MF_FAMILY_(\w+)", (RUNTIME / "family.c").read_text().partition("};")[0])
    assert [x.lower() for x in names] == ["forced", *(x.name for x in FAMILIES)]


@pytest.mark.parametrize(
    ("flags", "family"), [((), "FORCED"), (("-DMF_CPU_FAMILY=MF_FAMILY_ZEN_2",), "ZEN_2")]
)
def test_a_build_that_names_its_features_may_name_its_family(tmp_path, flags, family):
    head = _CPUID.partition("int main")[0]
    main = f"{head}int main(void) {{ return mf_cpu_family() != MF_FAMILY_{family}; }}\n"
    write_files(tmp_path, {"main.c": main, "family.c": (RUNTIME / "family.c").read_text()})
    find_compiler().run(["-DMF_CPU_FEATURES=0", *flags, "main.c", "-o", "main"], tmp_path)
    assert subprocess.run([tmp_path / "main"]).returncode == 0


def test_a_formula_too_long_for_the_limbs_leaves_a_batch_its_affine_steps(monkeypatch):
    def is_affine():
        options = Options(features=("ifma",), only=("mul_batch_vartime",))
        paths = plan_module(load_curve("P-256"), options, ()).vector_paths
        (path,) = (x for x in paths if "LANE_AFFINE" in x.constants)
        return path.constants["LANE_AFFINE"]

    def overflowing(name, *arguments, **keywords):
        if name == "ladder_dbl":
            raise Overflow
        return lower(name, *arguments, **keywords)

    assert not is_affine()
    monkeypatch.setattr("mumford.algorithms.batch_lanes.lower", overflowing)
    assert is_affine()


_EVERY_LENGTH = """
#include "c.h"
int main(void) {
    static c_kummer a[16];
    static const uint8_t k[16] = {1};
    for (size_t n = 1; n <= 16; n++) c_kummer_mul_batch(a, a, k, 1, n);
    return 0;
}
"""


def test_a_batch_of_ladders_never_falls_back_on_a_weaker_unit(generated, tmp_path):
    files = generated("curve25519", features=("ifma", "avx2"), only=("kummer_mul_batch",))
    source, count = re.subn(r"(?=c_surface_ladders_avx2\(C,)", "exit(3); ", files["c.c"])
    assert count == 1
    write_files(
        tmp_path, {**files, "c.c": f"#include <stdlib.h>\n{source}", "main.c": _EVERY_LENGTH}
    )
    for mask, status in ((MASKS["ifma"] | MASKS["avx2"], 0), (MASKS["avx2"], 3)):
        flags = [f"-DC_CPU_FEATURES={mask}", "-DC_CPU_FAMILY=C_FAMILY_ICE_LAKE", "-DC_LANES_MODEL"]
        find_compiler().run([*flags, "-w", "main.c", "c.c", "-o", "main"], tmp_path)
        assert subprocess.run([tmp_path / "main"]).returncode == status


_RESIDUE = """
#include "c.h"
enum { DEPTH = 1 << 18, N = 13 };
unsigned chosen_path;
static unsigned char seen[2][DEPTH];
static uint8_t k[2 * N];
#ifdef C_KUMMER_BYTES
static c_kummer a[N], r[N];
#else
static c_point a[N], r[N];
#define c_to_kummer(r, a) *(r) = *(a)
#endif
__attribute__((noinline)) static void look(unsigned char *copy) {
    volatile unsigned char stack[DEPTH];
    for (int i = 0; i < DEPTH; i++) { copy[i] = stack[i]; stack[i] = 0; }
}
__attribute__((noinline)) static void multiply(int batch) {
    volatile unsigned char gap[512];
    gap[0] = 0;
#ifdef C_KUMMER_BYTES
    if (batch) c_kummer_mul_batch(r, a, k, 2, N); else c_kummer_mul(r, a, k, 2);
#else
    c_mul(r, a, k, 2 + batch);
#endif
    gap[1] = gap[0];
}
int main(void) {
    static const unsigned paths[] = {PATHS};
    static unsigned way, run, differences;
    c_point point;
    c_generator(&point);
    for (int i = 0; i < N; i++) c_to_kummer(&a[i], &point);
    for (way = 0; way < 2 * sizeof paths / sizeof *paths; way++) {
        chosen_path = paths[way / 2];
        for (run = 0; run < 4; run++) {
            for (int i = 0; i < 2 * N; i++) k[i] = (uint8_t)(91 * run + 37 * i * (run + 1));
            multiply(way % 2);
            look(seen[run % 2]);
        }
        differences = 0;
        for (int i = 0; i < DEPTH; i++) differences += seen[0][i] != seen[1][i];
        if (differences > 16) return 1 + way; /* the caller's own saved registers differ a little */
    }
    return 0;
}
"""


@pytest.mark.parametrize(
    ("level", "model"), [("-O0", True), *thorough(("-O0", False), ("-O2", True), ("-O2", False))]
)
@pytest.mark.parametrize(
    ("name", "features"),
    [
        ("gaudry-schost", PRIME),
        ("secp256k1", ("ifma",)),
        *thorough(("curve25519", PRIME), ("kummer128", PRIME), ("P-521", ("ifma",))),
    ],
    ids=lambda value: str(value)[:16],
)
def test_vector_ladders_leave_no_trace_on_the_stack(
    generated, tmp_path, name, features, level, model
):
    masks = [0, *(MASKS[x] for x in features if model or MASKS[x] & host_features())]
    files = {**generated(name, features=features), "main.c": _RESIDUE}
    write_files(tmp_path, {**files, "switch.h": "extern unsigned chosen_path;\n"})
    flags = [level, "-w", "-include", "switch.h", "-DC_CPU_FEATURES=chosen_path"]
    flags += [f"-DPATHS={','.join(map(str, masks))}", *["-DC_LANES_MODEL"] * model]
    find_compiler().run([*flags, "main.c", "c.c", "-o", "main"], tmp_path)
    assert subprocess.run([tmp_path / "main"]).returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
@pytest.mark.parametrize(
    ("path", "model", "level"),
    [
        ("avx2", False, "-O0"),
        ("ifma", True, "-O0"),
        *thorough(("avx2", False, "-O2"), *((x, True, "-O2") for x in PRIME)),
    ],
)
def test_secrets_steer_no_vector_ladder(generated, path, model, level):
    if not model and not MASKS[path] & host_features():
        pytest.skip("this CPU lacks the path")
    files = generated("gaudry-schost", features=PRIME)
    found = leaks.find_leaks(files, manifest_of(files), find_compiler(), level, MASKS[path], model)
    assert {"kummer_mul", "kummer_mul_batch"} <= set(found.functions)
    assert not found.leaking, found.report


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
@pytest.mark.parametrize(("name", "function"), [("secp256k1", "mul"), ("curve25519", "kummer_mul")])
def test_check_watches_secrets_on_the_model_of_ifma(generated, monkeypatch, name, function):
    """At -O1, clang 14 makes a branch of any vector mask that it can see through."""
    monkeypatch.setattr(leaks, "LEVELS", ("-O1",))
    monkeypatch.setenv("CC", find_compiler().command[0])
    files = generated(name, features=("ifma",))
    first, *_ = results = check_constant_time(StoredOutput(manifest_of(files), files))
    assert first.path == "IFMA (model)" and function in first.functions
    assert {x.verdict for x in results} == {"passed"}


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("qemu-aarch64"), reason="qemu is not installed")
def test_neon_under_emulation(generated):
    files = generated("gaudry-schost", features=("neon",))
    results = check_output(StoredOutput(manifest_of(files), files), MACHINES["aarch64"])
    assert [(x.path, x.verdict) for x in results] == [("NEON", "passed"), ("portable", "passed")]


@pytest.mark.parametrize("compiler", ["gcc", *thorough("clang")])
def test_check_finds_a_fault_on_a_path_that_only_the_model_runs(generated, compiler, monkeypatch):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    monkeypatch.setenv("CC", compiler)
    monkeypatch.setattr("mumford.harness.checking.host_features", lambda: 0)
    run, flags = Compiler.run, ["-O1", "-DC_NO_ASM"]  # or the output would detect the real CPU
    monkeypatch.setattr(Compiler, "run", lambda self, x, folder: run(self, [*x, *flags], folder))
    files = dict(generated(load_curve("y^2 = x^3 + 5*x + 1", "2^31 - 1"), features=("ifma",)))
    files["c.c"], count = re.subn(r"C_IFMA_MAC_HIGH\(t", "C_IFMA_MAC(t", files["c.c"], count=1)
    results = check_output(StoredOutput(manifest_of(files), files), None)
    verdicts = [(x.path, x.verdict) for x in results]
    assert count and verdicts == [("IFMA (model)", "failed"), ("portable", "passed")]


@pytest.mark.skipif(not host_features() & 1, reason="not x86-64")
def test_the_table_has_the_instructions_that_intrinsics_compile_to(tmp_path):
    """The model stands in for these, so no other test meets those that this CPU lacks."""
    rows = [
        (IFMA.products[0], "_mm512_madd52lo_epu64(r, x, y)"),
        (IFMA.products[1], "_mm512_madd52hi_epu64(r, x, y)"),
        (AVX512F.products[0], "_mm512_mul_epu32(x, y)"),
    ]
    lines = ["#include <immintrin.h>"]
    for i, (text, intrinsic) in enumerate(rows):
        head = "(__m512i r, __m512i x, __m512i y)"
        assembly = f'__asm__("{text}" : "+v"(r) : "v"(x), "v"(y))'
        lines += [f"__m512i ours{i}{head} {{ {assembly}; return r; }}"]
        lines += [f"__m512i theirs{i}{head} {{ return {intrinsic}; }}"]
    command = [*find_compiler().command, "-O2", "-mavx512ifma", "-S", "-o", "-", "-xc", "-"]
    text = subprocess.check_output(command, input="\n".join(lines), text=True)
    found = re.findall(r"(vpm\w+)\s+%(zmm\d), %(zmm\d), %(zmm\d)", text)
    found = [(name, {x, y}, r) for name, x, y, r in found]
    assert len(found) == 2 * len(rows) and found[::2] == found[1::2]
    assert AVX2.products == AVX512F.products

    table = int(re.fullmatch(r"vpternlogq \$(\w+), %3, %2, %0", IFMA.select)[1], 16)
    for r, y, mask in itertools.product((0, 1), repeat=3):
        assert table >> (4 * r + 2 * y + mask) & 1 == (y if mask else r)
