"""Outputs as other programs take them in: trimmed, static, and several together."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from mumford.cli import app
from mumford.curves import load_curve
from mumford.driver.library import generate
from mumford.harness.native.compilers import Compiler, find_compiler
from mumford.harness.native.header import declarations
from mumford.printers.base import Compiled
from mumford.printers.c.files import print_c
from mumford_core.errors import BadInput
from mumford_core.options import Family, Options
from mumford_verify import cantor
from support.tiers import thorough

STRICT = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic"]
E = load_curve("y^2 = x^3 - 3x + 6", "101")
G = load_curve("y^2 = x^5 + 3x^3 + 2x + 4", "31")
NEEDED = ("decode", "mul_vartime", "encode")
FIVE_TIMES = """
int five_times_{p}(void)
{{
    uint8_t bytes[] = {{{point}}}, k = 5;
    {p}_point a;

    if ({p}_decode(&a, bytes) != 0)
        return 1;
    {p}_mul_vartime(&a, &a, &k, 1);
    {p}_encode(bytes, &a);
    for (size_t i = 0; i < sizeof bytes; i++)
        printf("%02x", bytes[i]);
    return puts("") < 0;
}}
"""


def write(folder, *outputs):
    for name, text in (item for files in outputs for item in files.items()):
        (folder / name).write_text(text)


def exported(folder, source):
    find_compiler().run([*STRICT, "-c", source, "-o", "unit.o"], folder)
    listing = subprocess.check_output(["nm", "-g", "--defined-only", "unit.o"], cwd=folder)
    return {line.split()[-1] for line in listing.decode().splitlines()}


def assert_both_multiply(folder, suffix, *sources):
    cases = {"e": (E, cantor.point(E, 1, 2)), "g": (G, ((2, 28, 1), (20, 25)))}
    text = "#include <stdio.h>\n" + "".join(f'#include "{p}{suffix}"\n' for p in "egg")
    for p, (curve, a) in cases.items():
        text += FIVE_TIMES.format(p=p, point=", ".join(map(str, cantor.encode(curve, a))))
    (folder / "main.c").write_text(
        text + "int main(void) { return five_times_e() | five_times_g(); }\n"
    )
    find_compiler().run([*STRICT, "main.c", *sources, "-o", "main"], folder)
    expected = [cantor.encode(curve, cantor.mul(curve, a, 5)).hex() for curve, a in cases.values()]
    assert subprocess.check_output([folder / "main"], text=True).split() == expected


@pytest.mark.slow
def test_two_outputs_link_into_one_program(generated, tmp_path):
    write(tmp_path, generated(E, prefix="e"), generated(G, prefix="g", only=NEEDED))
    assert_both_multiply(tmp_path, ".h", "e.c", "g.c")
    assert all(name.startswith("e_") for name in exported(tmp_path, "e.c"))
    assert exported(tmp_path, "g.c") == {f"g_{name}" for name in NEEDED}


@pytest.mark.slow
def test_static_sources_stand_alone_and_export_nothing(generated, tmp_path):
    e, g = generated(E, prefix="e", static=True), generated(G, prefix="g", static=True, only=NEEDED)
    write(tmp_path, {"e.c": e["e.c"], "g.c": g["g.c"]})
    assert_both_multiply(tmp_path, ".c")
    assert exported(tmp_path, "main.c") == {"main", "five_times_e", "five_times_g"}


def test_a_static_source_leaves_the_includers_warnings_on(generated, tmp_path):
    write(tmp_path, generated(G, prefix="g", static=True, only=NEEDED))
    (tmp_path / "main.c").write_text(f'#include "g.c"\nconst char *long_one = "{"x" * 5000}";\n')
    command = [*find_compiler().command, *STRICT, "-fsyntax-only", "main.c"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert re.match(r"main.c:2:.*overlength-strings", result.stderr)


def test_the_harness_takes_a_static_output_and_a_trimmed_one(built):
    assert built(101, static=True, target="portable").dll.c_fe_mul
    assert set(built(101, only=("fe_mul",)).exports) == {"fe_mul"}


@pytest.mark.slow
@pytest.mark.parametrize(("only", "lines"), [("mul", set()), ("mul,mul_generator", {"comb"})])
def test_the_summary_has_no_line_for_what_only_drops(cli, tmp_path, only, lines):
    flags = ("--features", "portable", "--only", only, "--json")
    report = json.loads(cli("generate", "secp112r1", *flags, "-o", tmp_path).stdout)
    assert {*report["extensions"]} == lines


def test_only_drops_the_kernels_that_nothing_calls(generated):
    whole, part = generated(E, prefix="e"), generated(E, prefix="e", only=("e_add",))
    for name in ("e_kernel_jacobian_dbl_portable", "e_ladder_mul", "e_field_sqrt_vartime"):
        assert name in whole["e.c"] and name not in part["e.c"]
    assert [function.name for function in declarations(part, "e")] == ["add"]


@pytest.mark.parametrize(
    ("subject", "step"),
    [
        (E, 9),
        *thorough(("secp256k1", 1), ("gaudry-schost", 1), ("sect163k1", 1), (Family(64, 3), 1)),
    ],
)
def test_each_function_compiles_alone(tmp_path, subject, step):
    subject = load_curve(subject) if isinstance(subject, str) else subject
    options = Options(prefix="mf", features=None if step == 1 else ("adx",))
    build = generate(subject, options).build
    names = list(build.module.exports)[::step]
    assert len(names) > 3
    for name in names:
        module = replace(build.module, options=replace(options, only=(name,)))
        printed = print_c(Compiled(module, build.placed, build.lowered, build.procedures, ("",)))
        write(tmp_path, printed.files)
        wanted = {f"mf_{name}", *["mf_msm_scratch_bytes"] * (name == "msm_vartime")}
        assert exported(tmp_path, "mf.c") - {"mf_curve_init"} == wanted - {"mf_curve_init"}


def test_an_output_with_vector_paths_has_every_export():
    output = generate(load_curve("y^2 = x^3 + 7", "2^61 - 1"), Options(features=("avx2",)))
    assert {x.name for x in declarations(output.files, "c")} == output.module.exports.keys()
    assert "#define C_HAS_AVX2 1" in output.files["c.c"]


def test_a_portable_secret_multiplication_holds_nothing_else(generated):
    source = generated("P-256", features=("portable",), only=("decode", "mul", "encode"))["c.c"]
    for absent in ("cpuid", "c_poly_", "c_gcd_", "c_long_"):
        assert absent not in source
    contents = re.findall(r"(?m)^ \*   (.*)", source.partition("Contents")[2].partition("*/")[0])
    headings = re.findall(r"(?m)^/\* ---- (.*?)(?:\. .*|\.)? ----", source)
    assert contents == headings and len(headings) > 10


@pytest.mark.parametrize(
    ("subject", "options"),
    [
        (E, {}),
        *thorough(
            ("P-256", {"features": None}),
            ("gaudry-schost", {"features": None, "static": True}),
            ("sect163k1", {"features": None}),
            (Family(64, 2), {"features": None}),
            (2**89 - 1, {"fiat": True}),
        ),
    ],
    ids=lambda value: str(value)[:14],
)
def test_the_source_compiles_as_c_plus_plus(generated, tmp_path, subject, options):
    write(tmp_path, generated(subject, **{"prefix": "e", **options}))
    compilers = [x for x in ("g++", "clang++") if shutil.which(x)] or pytest.skip("no C++ compiler")
    for compiler in compilers:
        Compiler((compiler,)).run(
            ["-xc++", "-std=c++11", *STRICT[1:4], "-fsyntax-only", "e.c"], tmp_path
        )


def test_features_keep_the_named_paths_and_the_command_names_every_flag(cli, tmp_path):
    flags = ["--features", "adx", "--only", "fe_mul,fe_add", "--only", "fe_inv", "--static"]
    assert cli("field", "2^127 - 1", "-o", tmp_path, *flags).returncode == 0
    source = (tmp_path / "c.c").read_text()
    assert "_adx(" in source and "_aarch64(" not in source
    assert json.loads((tmp_path / "c.json").read_text())["features"] == [2, 0]
    head = " ".join(source[:600].replace("*", "").split())
    assert "--features adx --only fe_mul,fe_add,fe_inv --static" in head


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "fe_mull"], "no function 'fe_mull'; did you mean fe_mul"),
        (["--only", ","], "list of names is empty"),
        (["--features", "armv7"], "no path 'armv7'; choose"),
        (["--fiat", "--arithmetic", "folding"], "--fiat is for Montgomery form"),
    ],
)
def test_a_wrong_name_is_refused_and_nothing_is_written(tmp_path, flags, message):
    with pytest.raises(BadInput, match=message):
        app(["field", "101", "-o", str(tmp_path / "out"), *flags])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["c.h", "c.json"])
def test_a_pipe_in_an_outputs_place_is_left_alone(cli, tmp_path, name):
    os.mkfifo(tmp_path / name)
    result = cli("field", "101", "-o", tmp_path, timeout=60)
    assert result.returncode == 2 and (tmp_path / name).is_fifo()
