"""Other libraries, loaded at run time. A missing one raises MissingTool."""

import ctypes
import ctypes.util
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from mumford.errors import CheckFailed, MissingTool
from mumford.native.machines import host_features
from mumford.timing import LANES, SCALARS, Sampler, timer, yardsticks

FIAT_VERSION = "0.2.9"

_ROUNDS = 256
_ADX = 2
_CARGO_TOML = f"""
[package]
name = "peer"
version = "0.0.0"
edition = "2021"

[lib]
path = "fiat.rs"
crate-type = ["cdylib"]

[dependencies]
fiat-crypto = "={FIAT_VERSION}"

[workspace]
"""


def _system_library(name: str, package: str) -> ctypes.CDLL:
    try:
        if path := ctypes.util.find_library(name):
            return ctypes.CDLL(path)
    except OSError:
        pass
    raise MissingTool(f"lib{name} was not found", f"apt install {package}")


def x25519_sampler() -> Sampler:
    """The unit X: libsodium's `crypto_scalarmult`."""
    sodium = _system_library("sodium", "libsodium-dev")
    if sodium.sodium_init() < 0:  # it also selects the fastest code for this CPU
        raise CheckFailed("libsodium did not start")
    run, random = timer(yardsticks(), "time_x25519"), Random(0)

    def sample() -> float:
        nanoseconds = run(sodium.crypto_scalarmult, random.randbytes(32 * SCALARS), SCALARS)
        if nanoseconds < 0:
            raise CheckFailed("libsodium's crypto_scalarmult failed")
        return nanoseconds / SCALARS

    return sample


def gmp_sampler(p: int) -> Sampler:
    """GMP's `mpn_mul_n` and `mpn_redc_1`, on independent operands."""
    gmp, names = _system_library("gmp", "libgmp-dev"), ("mul_n", "redc_1", "sub_n")
    if not all(hasattr(gmp, f"__gmpn_{name}") for name in names):
        raise MissingTool("this build of GMP hides mpn_redc_1", "apt install libgmp-dev")
    pointers = (ctypes.cast(gmp[f"__gmpn_{name}"], ctypes.c_void_p) for name in names)
    functions = (ctypes.c_void_p * len(names))(*pointers)
    run, random, width = (
        timer(yardsticks(), "time_gmp"),
        Random(0),
        8 * ctypes.sizeof(ctypes.c_ulong),
    )
    limbs, pinv = -(-p.bit_length() // width), -pow(p, -1, 1 << width) % (1 << width)

    def pack(values: list[int]) -> ctypes.Array[ctypes.c_ulong]:
        words = [x >> width * i & (1 << width) - 1 for x in values for i in range(limbs)]
        return (ctypes.c_ulong * len(words))(*words)

    def sample() -> float:
        a, b = ([random.randrange(p) for _ in range(LANES)] for _ in range(2))
        result = pack(a)
        nanoseconds = run(functions, result, pack(b), pack([p]), limbs, pinv, _ROUNDS)
        first = sum(result[i] << width * i for i in range(limbs))
        if (first - a[0] * pow(b[0] * pow(2, -width * limbs, p), _ROUNDS, p)) % p:
            raise CheckFailed("GMP's products are not the ones expected")
        return nanoseconds / (_ROUNDS * LANES)

    return sample


@cache
def _fiat() -> ctypes.CDLL:
    cargo = shutil.which("cargo")
    if cargo is None:
        raise MissingTool("cargo, which builds fiat-crypto, was not found", "apt install cargo")
    with TemporaryDirectory(prefix="mumford-") as name:
        folder = Path(name)
        (folder / "Cargo.toml").write_text(_CARGO_TOML)
        shutil.copy(Path(__file__).with_name("fiat.rs"), folder)
        command = [cargo, "rustc", "--release", "--target-dir", "target", "--"]
        command += ["-C", "target-feature=+bmi2,+adx"] if host_features() & _ADX else []
        try:
            subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=300)
        except subprocess.SubprocessError:
            cause = f"cargo could not fetch or build fiat-crypto {FIAT_VERSION}"
            raise MissingTool(cause, f"cargo info fiat-crypto@{FIAT_VERSION}") from None
        suffix = "dylib" if sys.platform == "darwin" else "so"
        return ctypes.CDLL(str(folder / "target" / "release" / f"libpeer.{suffix}"))


def fiat_sampler(field: str) -> Sampler:
    """The 64-bit multiplication of the fiat-crypto crate for "p256" or "25519"."""
    run = timer(_fiat(), f"time_{field}")
    return lambda: run(_ROUNDS) / (_ROUNDS * LANES)
