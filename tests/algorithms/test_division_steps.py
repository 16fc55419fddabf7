"""Constant-time inversion at the limits of its packed words and of its digits, on every path."""

import ctypes
import re
from itertools import product
from random import Random

import pytest

from mumford.harness.native import find_compiler
from mumford.harness.native.library import load_shared
from mumford_core.errors import CheckFailed
from mumford_core.files import write_files
from mutation import steps as assembled
from support.programs import edge_value, prime_near

PATHS = {
    "assembly": ("default", []),
    "portable": ("default", ["-DC_CPU_FEATURES=0"]),
    "unsigned": ("default", ["-DC_CPU_FEATURES=0", "-DC_NO_INT128"]),
    "32 bits": ("portable32", []),
}
_PROBE = """
#include "c.c"
const int word_bits = C_WORD_BITS, runs = RUNS;

void run(int64_t *out, int64_t delta_floor, uint64_t f, uint64_t g)
{
    c_word_matrix m;
    c_word zeta = (c_word)~delta_floor;

    out[5] = c_divsteps_run(&m, &zeta, (c_word)f, (c_word)g) & 1;
    out[4] = (c_word)~zeta;
    out[0] = m.u, out[1] = m.v, out[2] = m.q, out[3] = m.r;
}

void invert(uint8_t *bytes)
{
    c_fe x;

    c_fe_decode(&x, bytes);
    c_fe_inv(&x, &x);
    c_fe_encode(bytes, &x);
}
"""


@pytest.fixture(params=PATHS)
def probe(request, generated, tmp_path):
    def load(p):
        target, flags = PATHS[request.param]
        files = generated(p, target=target)
        (runs,) = re.findall(r"size_t left = (\d+); left-- > 0;\) \{\s+c_word_matrix", files["c.c"])
        write_files(tmp_path, files | {"probe.c": _PROBE.replace("RUNS", runs)})
        dll = load_shared(["-O0", *flags, "probe.c"], tmp_path, find_compiler())
        dll.run.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_uint64, ctypes.c_uint64]
        return dll

    return load


def constants(dll):
    """The word size, the runs, and the steps in a run. While g is 0, each step adds 1 to delta."""
    out = (ctypes.c_int64 * 6)()
    dll.run(out, 0, 1, 0)
    return *(ctypes.c_int.in_dll(dll, name).value for name in ("word_bits", "runs")), out[4]


def by_definition(steps, delta_floor, f, g):
    """The matrix, the new delta less 1/2, and whether the new f is 3 modulo 4."""
    u, v, q, r = 1, 0, 0, 1
    for _ in range(steps):
        if g % 2 and delta_floor >= 0:
            delta_floor, f, g, u, v, q, r = -1 - delta_floor, g, -f, q, r, -u, -v
        if g % 2:
            g, q, r = g + f, q + u, r + v
        delta_floor, g, u, v = delta_floor + 1, g // 2, 2 * u, 2 * v
    return [u, v, q, r, delta_floor, f >> 1 & 1]


def test_no_field_of_a_packed_word_overflows(probe):
    dll, random, out = probe(2**255 - 19), Random(0), (ctypes.c_int64 * 6)()
    bits, _, steps = constants(dll)
    n = steps // 3
    assert n == (bits - 4) // 3  # the fullest words
    ends = [(sign << at) + x for sign in (1, -1) for at in (0, n - 1, n, 2 * n) for x in (-1, 0, 1)]
    pairs = [*product(ends, ends), *((random.getrandbits(64), x) for x in ends * 10)]
    pairs += [(random.getrandbits(64), random.getrandbits(64)) for _ in range(200)]
    for delta_floor, (f, g) in product((0, 1, -1, -2, n, -n, 1 - n, 5000, -5000), pairs):
        dll.run(out, delta_floor, f | 1, g)
        expected = by_definition(steps, delta_floor, f | 1, g)
        assert [x % 2**bits for x in out] == [x % 2**bits for x in expected], (delta_floor, f, g)


# For one size of word, a top digit is full at 30, 57, 62 and 119 bits, and begins at 31 and 63.
@pytest.mark.slow
@pytest.mark.parametrize("bits", [2, 8, 30, 31, 57, 62, 63, 119])
def test_inversion_takes_the_proved_steps_and_fits_its_digits(probe, bits):
    p, random = prime_near(2**bits - 1, -2), Random(bits)
    dll, size = probe(p), (bits + 7) // 8
    word_bits, runs, steps = constants(dll)
    assert runs * steps >= (9437 * bits + 1) / 4096
    values = [*range(256), *(edge_value(random, p - 1, word_bits) for _ in range(300))]
    for x in {x % p for x in (*values, *(random.randrange(p) for _ in range(1000)))}:
        buffer = ctypes.create_string_buffer(x.to_bytes(size, "big"), size)
        dll.invert(buffer)
        assert int.from_bytes(buffer.raw, "big") == pow(x, p - 2, p), x


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"(test \{\$)1(, .*, )1\}", r"\g<1>3\g<2>3}"),  # two bits of g
        (r"(shr \{\$)63(, .*, )63\}", r"\g<1>62\g<2>62}"),  # two bits of zeta
        (r"(add \{\$)1(, .*, )1\}", r"\g<1>0\g<2>0}"),  # no carry from the low bits
    ],
)
def test_the_assembly_of_a_step_is_proved_bit_for_bit(old, new):
    step = assembled.subject("divsteps_step")
    assembled.check(step, step.original)
    with pytest.raises(CheckFailed):
        assembled.check(step, [re.sub(old, new, line) for line in step.original])
