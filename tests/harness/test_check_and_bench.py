"""The commands `check` and `bench`. Nothing here depends on how long anything takes."""

import ctypes.util
import json
import os
import shutil
import sys

import pytest

from mumford.commands import bench
from mumford.curves import load_curve
from mumford.harness import timing
from mumford.harness.benchmark import crates, languages, peers, suite, tables
from mumford.harness.cases.quick import check_library
from mumford.harness.native import build, find_compiler, machines
from mumford.harness.native.executable import Executable
from mumford.harness.native.protocol import ApiOp, Request
from mumford_core.errors import CheckFailed, MissingTool
from mumford_core.files import write_files
from support import known
from support.faults import ADD, FE_MUL, MUL, spoil


@pytest.fixture
def check(cli, tmp_path):
    def run(files, *options, **environment):
        write_files(tmp_path, files)
        return cli("check", tmp_path, *options, env=os.environ | environment)

    return run


@pytest.mark.slow
def test_check_passes_every_output_in_a_folder(check, generated):
    files = generated(101) | generated(2**61 - 1, prefix="fp") | {"other.json": "[1]"}
    result = check(files, "--json")
    report = json.loads(result.stdout)
    assert result.returncode == 0 and report["passed"]
    assert [(out["prefix"], out["edited"]) for out in report["outputs"]] == [("c", []), ("fp", [])]
    for output in report["outputs"]:
        verdicts = {path["path"]: path["verdict"] for path in output["paths"]}
        assert verdicts["portable"] == "passed" and "skipped" in verdicts.values()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "parameters", "statement", "report"),
    [
        ("add", ADD, "if (r == b) c_neg(r, r)", "in place"),
        ("mul_vartime", MUL, "if (n > 64) c_zero(r)", "mul_vartime("),
        ("fe_add", FE_MUL, "if (!r->w[0]) r->w[0] = 101", "not reduced"),
        ("sub", ADD, "if (!r->weight) __builtin_trap()", "crashed"),
        ("sub", ADD, "this is not C", "compiling with"),
    ],
)
def test_check_catches_a_planted_fault(check, generated, function, parameters, statement, report):
    files = spoil(generated(known.E, target="portable"), function, parameters, statement)
    result = check(files)
    assert result.returncode == 1 and "c.c failed the check" in result.stderr
    assert report in result.stdout and "c.c has changed" in result.stdout


@pytest.mark.slow
def test_check_catches_a_fault_on_one_path_only(check, generated):
    fault = "if (c_cpu_features() == 0) c_fe_neg(r, r)"
    result = check(spoil(generated(2**127 - 1), "fe_mul", FE_MUL, fault), "--json")
    verdicts = {p["path"]: p["verdict"] for p in json.loads(result.stdout)["outputs"][0]["paths"]}
    assert result.returncode == 1 and verdicts.pop("portable") == "failed"
    assert "failed" not in verdicts.values()


def test_a_call_that_hangs_is_named(generated):
    files = spoil(generated(101), "fe_mul", FE_MUL, "for (;;) {}")
    requests = [Request(op, (b"\2", b"\3")) for op in (ApiOp.FE_ADD, ApiOp.FE_MUL, ApiOp.FE_SUB)]
    with Executable(files) as program, pytest.raises(CheckFailed, match=r"fe_mul\(02, 03\) was"):
        program.run(requests, timeout=2)


def test_the_quick_check_of_a_library_can_fail(generated, built):
    check_library(built(known.E), known.E)
    with pytest.raises(CheckFailed, match="mul_vartime"):
        files = spoil(generated(known.E), "mul_vartime", MUL, "c_neg(r, r)")
        check_library(build(files, ["-O0"]), known.E)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "has format 2, and this Mumford reads format 1"),
        ({"field": "91"}, "composite"),
        ({"bits": "7"}, "`bits`: expected `int`, got `str`"),
        ({"bits": 8}, "`bits` is 8, but the field has 7"),
        ({"kind": "curve"}, "`equation` is missing"),
        ({"prefix": "../c"}, "`prefix`: expected `str` matching"),
        ({"prefix": "d"}, "d.c: cannot read"),
        (None, "not valid JSON"),
    ],
)
def test_check_refuses_a_bad_manifest(check, generated, change, cause):
    files = generated(101)
    text = json.dumps(json.loads(files["c.json"]) | change) if change else files["c.json"][:40]
    result = check(files | {"c.json": text})
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.slow
def test_check_refuses_what_is_no_output(cli, check, generated, tmp_path):
    for result, cause in [
        (cli("check", tmp_path / "missing"), "no such folder"),
        (cli("check", tmp_path), "no output here"),
        (check(generated(101), "--target", "mips"), "unknown target 'mips'"),
    ]:
        assert result.returncode == 2 and cause in result.stderr


@pytest.mark.slow
def test_check_names_a_missing_tool(check, generated):
    result = check(generated(101), "--target", "s390x", PATH="")
    assert result.returncode == 3 and "apt install qemu-user" in result.stderr
    result = check(generated(101), CC="no-such-cc")
    assert result.returncode == 3 and "no-such-cc" in result.stderr


def test_without_a_system_compiler_the_wheel_serves(monkeypatch, generated):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CC", raising=False)
    assert find_compiler().command == (sys.executable, "-m", "ziglang", "cc")


@pytest.mark.parametrize(
    "sampler",
    [
        lambda: peers.gmp_sampler(2**128 - 159, "redc_1"),
        lambda: peers.gmp_sampler(2**128 - 159, "tdiv_qr"),
        lambda: peers.openssl_sampler(load_curve("P-256")),
        lambda: peers.openssl_sampler(load_curve("brainpoolP256r1")),
        lambda: peers.secp256k1_sampler(load_curve("secp256k1")),
        *(
            pytest.param(lambda x=x, find=find: find(load_curve(x)), marks=pytest.mark.thorough)
            for find, names in (
                (crates.s2n_sampler, ("P-256", "P-384", "P-521", "curve25519")),
                (crates.blst_sampler, ("BLS12-381",)),
                (crates.rustcrypto_sampler, ("secp256k1",)),
                (languages.go_sampler, ("P-256",)),
            )
            for x in names
        ),
    ],
)
def test_a_peer_accepts_its_input(sampler):
    try:
        assert sampler()() > 0
    except MissingTool as missing:
        pytest.skip(str(missing))


def test_minima_interleaves_and_keeps_the_least():
    calls = []

    def sampler(name, values):
        values = iter(values)
        return lambda: calls.append(name) or next(values)

    samplers = [sampler("a", [5, 4, 4, 3, 9, 9]), sampler("b", [1, 2, 2, 2, 2, 2])]
    assert timing.minima(samplers, 0) == [3, 1]
    rounds = ["".join(calls[i : i + 4]) for i in range(0, len(calls), 4)]
    assert len(rounds) == 3 and set(rounds) == {"aabb", "bbaa"}


@pytest.mark.slow
def test_bench_reports_a_ratio_to_the_unit(cli):
    result = cli("bench", "y^2 = x^3 + 7", "--field", "2^61 - 1", "--seconds", 0, "--json")
    report = json.loads(result.stdout)
    rows = report["rows"]
    assert report["cpu"] and {row["bits"] for row in rows} == {61}
    assert {"mul_vartime", "mul"} <= {row["operation"] for row in rows}
    for row in rows if "X" not in report["skipped"] else []:
        assert row["ratio"] == pytest.approx(row["ns"] / row["peer_ns"], abs=0.001)


def test_bench_says_how_to_ask_for_less_and_which_curve_it_is_at(monkeypatch, capsys):
    said = []

    def stop(self, curves):
        next(suite.announced(curves, "testing", said.append))
        raise KeyboardInterrupt

    monkeypatch.setattr(suite, "DEFAULT_CURVES", ("P-256", "secp256k1"))
    monkeypatch.setattr(suite.Suite, "add_multiplications", stop)
    for curves, is_said in ((None, True), (["P-256"], False)):
        with pytest.raises(KeyboardInterrupt):
            bench.run(curves)
        assert ("name them: mumford bench P-256" in capsys.readouterr().err) == is_said
    assert said == ["testing P-256 (1 of 2)", "testing P-256 (1 of 1)"]


def test_bench_can_leave_out_features_of_the_cpu(monkeypatch):
    monkeypatch.setattr(machines, "host_features", lambda: 1023)
    assert machines.features_without(["avx512f", "adx"]) == 1023 - 128 - 256 - 2
    flags = []
    monkeypatch.setattr(suite, "host_features", lambda: 1)
    monkeypatch.setattr(suite, "host_family", lambda: "skylake")
    monkeypatch.setattr(
        suite, "build", lambda files, x: flags.extend(x) or build(files, [*x, "-O0"])
    )
    suite.Suite(lambda _: None, features=0).add_multiplications([known.E])
    assert flags == ["-DC_CPU_FEATURES=0", "-DC_CPU_FAMILY=C_FAMILY_SKYLAKE"]


@pytest.mark.thorough
def test_the_whole_benchmark_runs(cli):
    report = json.loads(cli("bench", "--all", "--seconds", 0, "--json").stdout)
    rows = {(row["operation"], row["subject"]) for row in report["rows"]}
    assert {("mul_vartime", name) for name in suite.DEFAULT_CURVES} <= rows
    assert {("fe_mul", "P-256"), ("curve_init", "run-time, genus 2")} <= rows


def test_bench_without_its_peers_gives_times_and_says_why(monkeypatch):
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: None)
    work = suite.Suite(lambda _: None)
    work.add_multiplications([known.E])
    row = work.measure(0)[0]
    assert row.ns > 0 and row.ratio is None and "apt install libsodium" in work.skipped["X"]
    assert not any(" X" in line for line in tables.time_table([row]))
    with pytest.raises(MissingTool, match="libgmp"):
        peers.gmp_sampler(2**61 - 1, "redc_1")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(MissingTool, match="cargo"):
        crates.fiat_sampler("p256")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("qemu-s390x"), reason="qemu-user is not installed")
def test_bench_counts_instructions_for_an_emulated_machine(cli):
    result = cli("bench", "y^2 = x^3 + 7", "--field", "2^31 - 1", "--target", "s390x", "--json")
    (row,) = json.loads(result.stdout)["rows"]
    assert 30 * 7 < row["instructions"] < 30 * 7 * 200  # 30 doublings of at least 7 products


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["P-265"], "did you mean"),
        (["--seconds", "nan"], "--seconds"),
        (["--field", "7"], "give the equation"),
        (["--without", "sse2"], "choose from adx"),
        (["--without", "ifma", "--target", "s390x"], "drop --target"),
        (["--all", "--target", "s390x"], "instruction counts only"),
    ],
)
def test_bench_refuses_bad_input(cli, arguments, cause):
    result = cli("bench", *arguments)
    assert result.returncode == 2 and cause in result.stderr
