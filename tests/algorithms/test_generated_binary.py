"""Generated C over binary fields: against flint, Cantor, outside vectors and OpenSSL."""

import re
import shutil
import subprocess
from random import Random

import pytest
from test_generated_groups import assert_whole_group

from mumford.curves import Binary, load_curve, named_curves, parse_field
from mumford.curves.equations import read_polynomial
from mumford.curves.samples import random_binary_curve
from mumford.harness.cases import verify
from mumford.harness.cases.field import field_cases
from mumford.harness.cases.group import GroupCases
from mumford.harness.cases.outputs import all_cases, require_cases
from mumford.harness.checking import StoredOutput, check_output
from mumford.harness.constant_time import check_constant_time
from mumford.harness.native import build, find_compiler, leaks
from mumford.harness.native.machines import MACHINES, host_features
from mumford.harness.native.manifest import manifest_of
from mumford.harness.native.protocol import ApiOp, Request
from mumford_core.errors import CheckFailed, MissingTool, Place
from mumford_core.text import Text
from mumford_verify import cantor
from support import known
from support.known import numbers
from support.tiers import thorough

B = load_curve("y^2 + xy = x^3 + 1", "GF(2^5)")
B1 = load_curve("y^2 + xy = x^3 + x^2 + 1", "GF(2^5)")
C = load_curve("y^2 + xy = x^5 + x^3 + 1", "GF(2^5)")
PORTABLE = "-DC_CPU_FEATURES=0"
needs_valgrind = pytest.mark.skipif(
    not shutil.which("valgrind"), reason="valgrind is not installed"
)


def field(m, modulus=None):
    return parse_field(f"GF(2^{m})", modulus)


def pair(curve, text):
    return tuple(read_polynomial(Text(part, Place("")), curve.base) for part in text.split(","))


@pytest.mark.parametrize(
    ("m", "modulus", "target"),
    [
        (64, None, "default"),
        (127, "t^127 + t^126 + 1", "portable32"),
        *thorough(
            (1, "t", "default"),
            (8, "0x1f9", "default"),
            (239, "t^239 + t^158 + 1", "default"),
            *((m, None, "default") for m in (1, 2, 3, 31, 63, 65, 95, 128, 129, 192, 571, 1024)),
            *((m, None, "portable32") for m in (1, 32, 33, 63, 64, 163, 256)),
        ),
    ],
)
def test_every_function_of_a_field(built, m, modulus, target):
    base = field(m, modulus)
    cases = list(field_cases(base, (m + 7) // 8, Random(m), 6))
    for flags in [(), (PORTABLE,)] if target == "default" else [()]:
        verify(built(base, *flags, target=target), cases)


@pytest.mark.parametrize(
    ("m", "options", "maps"),
    [
        (24, {}, 0),
        (25, {}, 1),
        (49, {}, 2),
        (571, {}, 1),
        (1024, {}, 0),
        (163, {"target": "portable32"}, 0),
        (163, {"optimize": "size"}, 0),
    ],
)
def test_an_inversion_has_the_maps_that_pay_and_fit(generated, built, m, options, maps):
    base = field(m)
    declared = re.findall(
        r"c_field_squarings\[(\d)\]\[(\d+)\] =", generated(base, **options)["c.c"]
    )
    assert declared == ([(str(maps), str(m))] if maps else [])
    cases = field_cases(base, (m + 7) // 8, Random(m), 6)
    inversions = [case for case in cases if case[0].op == ApiOp.FE_INV]
    assert len(inversions) > 6
    verify(built(base, **options), inversions)


def test_the_answers_in_the_field_of_aes_are_the_published_ones():
    answers = dict(field_cases(Binary(0x11B), 1, Random(0), 1))
    found = {request[:2]: reply.data for request, reply in answers.items()}
    assert found[ApiOp.FE_INV, (b"\x02",)] == b"\x8d"
    assert found[ApiOp.FE_MUL, (b"\x80", b"\x02")] == b"\x1b"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("m", "genus", "degree"),
    [
        (4, 1, 0),
        (3, 2, 2),
        (2, 3, 0),
        *thorough(
            *((1, genus, degree) for genus in (1, 2, 3) for degree in range(genus + 1)),
            *((6, 1, degree) for degree in (0, 1)),
            *((4, 2, degree) for degree in (0, 1, 2)),
            *((3, 3, degree) for degree in (0, 1, 2, 3)),
        ),
    ],
)
def test_every_pair_of_a_whole_group(generated, built, m, genus, degree):
    curve = random_binary_curve(field(m), genus, degree, Random(0))
    library = built(curve)
    assert_whole_group(library, curve)
    verify(library, all_cases(generated(curve), library.manifest))
    cases = GroupCases(curve, 1)
    secret = [ApiOp.MUL if genus == 1 else ApiOp.MUL_REGULAR]
    for a in cantor.elements(curve):
        verify(library, cases.multiples(a, [b"\x02", b"\x5b"], secret))
    verify(library, map(cases.lifting, range(curve.size)))


@pytest.mark.parametrize("curve", [B, *thorough(B1, C)], ids=lambda curve: curve.equation)
def test_every_pair_on_curves_with_h_equal_to_x(built, curve):
    assert len(cantor.elements(curve)) == {B: 44, B1: 22, C: 1804}[curve]
    assert_whole_group(built(curve), curve)
    cases, op = GroupCases(curve, 1), ApiOp.MUL if curve.genus == 1 else ApiOp.MUL_REGULAR
    for a in cantor.elements(curve)[:44]:
        verify(built(curve), cases.multiples(a, [bytes([k]) for k in range(46)], [op]))


@pytest.mark.parametrize(
    ("curve", "op", "a", "result"),
    [
        (C, ApiOp.NEG, "x^2 + 6x + 15, 4x + 28", "x^2 + 6x + 15, 5x + 28"),
        (C, ApiOp.DBL, "x^2 + 3x, 15x + 1", "x^2 + 5, 31x + 20"),  # u shares a root with h
        *thorough((B1, ApiOp.DBL, "x + 6, 16", "x + 10, 18")),
    ],
    ids=["negative", "shared root", "a is 1"],
)
def test_known_answers_that_other_libraries_got_wrong(built, curve, op, a, result):
    cases = GroupCases(curve, 1)
    request = Request(op, cases.raw(pair(curve, a)))
    verify(built(curve), [(request, cases.answer(pair(curve, result)))])


def test_lifting_divides_by_no_two(built):
    assert cantor.lift_x(C, 3) == [cantor.point(C, 3, 16), cantor.point(C, 3, 19)]
    assert cantor.lift_x(C, 2) == []
    verify(built(C), map(GroupCases(C, 1).lifting, range(33)))


@pytest.mark.thorough
@pytest.mark.parametrize("name", [name for name, x in named_curves().items() if x.modulus])
def test_a_shipped_curve_passes_the_check(generated, built, name):
    files, library = generated(name), built(name)
    cases = all_cases(files, library.manifest, load_curve(name))
    require_cases(library.exports, cases)
    verify(library, cases)


@pytest.mark.parametrize("name", ["sect163k1", *thorough("sect233k1", "sect233r1", "sect283r1")])
def test_outside_vectors(test_data, built, name):
    (curve, cases), library = known.outside_vectors(test_data, name), built(name)
    group = GroupCases(curve, library.manifest.field_bytes)
    assert any(case["result"] for case in cases)
    for case in cases:
        a = case["point"] and (numbers(case["point"]["u"]), numbers(case["point"]["v"]))
        if case["result"]:
            k = int(case["k"], 16).to_bytes(len(case["k"]) // 2, "big")
            for op in (ApiOp.MUL_VARTIME, ApiOp.MUL):
                reply = library.call(Request(op, (*group.raw(a), k)))
                assert known.agrees(cantor.decode(curve, reply.data), case["result"]), case
        elif len(data := bytes.fromhex(case.get("sec1", ""))) == library.manifest.point_bytes:
            is_refused = library.call(Request(ApiOp.DECODE, (data,))).status < 0
            assert is_refused or library.mul(a, curve.order) != cantor.ZERO, case


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
@pytest.mark.parametrize("name", ["sect163k1", *thorough("c2tnb191v1", "sect233r1", "sect239k1")])
def test_keys_and_shared_secrets_agree_with_openssl(built, tmp_path, name):
    def openssl(command):
        return subprocess.run(
            ["openssl", *command.split()], cwd=tmp_path, capture_output=True
        ).stdout

    library, curve = built(name), load_curve(name)
    size, keys = library.manifest.field_bytes, []
    for owner in "ab":
        if not (key := openssl(f"ecparam -name {name} -genkey -noout -outform DER")):
            pytest.skip(f"this build of OpenSSL lacks {name}")
        (tmp_path / owner).write_bytes(key)
        start = key.index(b"\x02\x01\x01\x04") + 5  # after the version, the scalar and its length
        keys.append((key[start : start + key[start - 1]], key[-1 - 2 * size :]))
    generator = cantor.encode(curve, curve.generator)
    for secret, public in keys:
        assert library.call(Request(ApiOp.MUL, (generator, secret))).data == public
    openssl("pkey -inform DER -in b -pubout -out b.pem")
    shared = openssl("pkeyutl -derive -keyform DER -inkey a -peerkey b.pem")
    assert library.call(Request(ApiOp.MUL, (keys[1][1], keys[0][0]))).data[1 : 1 + size] == shared


@pytest.mark.parametrize("name", ["sect233k1", *thorough("sect283r1", "sect409r1")])
def test_inversions_are_checked_with_their_maps_in_vectors(generated, name):
    def verdicts(files):
        results = check_output(StoredOutput(manifest_of(files), files), None)
        return {x.verdict for x in results} - {"skipped"}

    files = generated(name, features=None, only=("fe_inv", "fe_inv_vartime"))
    assert verdicts(files) == {"passed"}
    wrong = files["c.c"].replace("totals[i] ^= mask", "totals[i] |= mask")
    assert verdicts({**files, "c.c": wrong}) == {"passed", "failed"}


def test_the_check_catches_a_wrong_trace(generated):
    files = dict(generated(field(64)))
    files["c.c"] = files["c.c"].replace("c_fe_trace(", "right_trace(")
    files["c.c"] += "int c_fe_trace(const c_fe *a) { return 1 - right_trace(a); }\n"
    with pytest.raises(CheckFailed, match="fe_trace"):
        verify(build(files, ["-O0"]), field_cases(field(64), 8, Random(0), 2))


@pytest.mark.thorough
@pytest.mark.parametrize("machine", ["aarch64", "armv7", "i386", "s390x", "x86-64"])
@pytest.mark.parametrize("name", ["c2tnb191v1", "g2-bin95-h2", "g3-bin63-h1"])
def test_other_machines(generated, name, machine):
    files = generated(name, target="portable" if machine == "s390x" else machine)
    try:
        results = check_output(StoredOutput(manifest_of(files), files), MACHINES[machine])
    except MissingTool as missing:
        pytest.skip(str(missing))
    assert [x.verdict for x in results] == ["passed"] * len(results), results
    assert len(results) == 1 + (machine in ("aarch64", "x86-64"))


@pytest.mark.thorough
@pytest.mark.parametrize(("sign", "passes"), [("^=", True), ("|=", False)])
def test_neon_reads_the_squaring_maps(generated, sign, passes):
    files = dict(generated("sect233k1", features=("vpclmul",)))
    files["c.c"] = files["c.c"].replace("totals[i] ^= mask", f"totals[i] {sign} mask")
    try:
        results = check_output(StoredOutput(manifest_of(files), files), MACHINES["aarch64"])
    except MissingTool as missing:
        pytest.skip(str(missing))
    assert all(x.verdict == "passed" for x in results) == passes, results


@pytest.mark.slow
@needs_valgrind
def test_secrets_steer_nothing(generated):
    files, mask = generated(B), 16 & host_features()
    found = leaks.find_leaks(files, manifest_of(files), find_compiler(), "-O1", mask)
    assert {"mul", "encode", "fe_inv", "fe_sqrt", "fe_trace"} <= set(found.functions)
    assert not found.leaking, found.report


@needs_valgrind
@pytest.mark.slow
def test_check_watches_secrets_on_the_model_of_vpclmulqdq(generated, monkeypatch):
    """Valgrind cannot run that instruction, even where the CPU can."""
    monkeypatch.setattr(leaks, "LEVELS", ("-O2",))
    monkeypatch.setenv("CC", find_compiler().command[0])
    files = generated("sect233k1", features=("vpclmul",), only=("mul", "fe_inv"))
    first, *_ = results = check_constant_time(StoredOutput(manifest_of(files), files))
    assert first.path == "VPCLMULQDQ (model)" and "mul" in first.functions
    assert {x.verdict for x in results} == {"passed"}


@needs_valgrind
@pytest.mark.thorough
@pytest.mark.parametrize("name", ["c2tnb191v1", "g2-bin95-hx", "g3-bin63-h1"])
def test_secrets_steer_nothing_in_any_build(generated, name):
    results = check_constant_time(StoredOutput(manifest_of(generated(name)), generated(name)))
    assert results and not [x for x in results if x.verdict != "passed"]
