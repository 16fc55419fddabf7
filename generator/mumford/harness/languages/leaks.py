"""Checking the object code of Rust and Go for jumps and addresses that depend on a secret."""

import platform
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence

from mumford.harness.cases import Case
from mumford.harness.cases.outputs import all_cases, ask_curve
from mumford.harness.languages.programs import MeasuringRunner, build_program
from mumford.harness.native.leaks import find_valgrind
from mumford.harness.native.manifest import Manifest
from mumford.harness.native.memory import converting
from mumford.harness.native.protocol import ApiOp, Reply, Request
from mumford.harness.native.watched import Leaks
from mumford_core.errors import BadInput, CheckFailed, Place
from mumford_core.ir.exports import Timing

_CALLS = 3  # of each function

# Go's scheduler and collector upset valgrind, so what it finds inside Go's runtime is ignored.
# So is an invalid access anywhere: once a goroutine moves to a new thread, valgrind takes each read
# of that thread's record for one. An address that depends on a secret is reported as a Value8.
_IGNORED_IN_GO = "".join(
    f"{{\nruntime\nMemcheck:{kind}\nfun:{function}\n}}\n"
    for function, kinds in (("*runtime*", "Cond Value8"), ("*", "Addr1 Addr4 Addr8 Addr16"))
    for kind in kinds.split()
)


def _watched(manifest: Manifest) -> list[str]:
    """A function that can fail is left out, because it branches to return its error."""
    return [
        name
        for name, export in manifest.exports.items()
        if export.timing is not Timing.VARIABLE and "MF_ERROR_" not in export.contract
    ]


def _requests(cases: Sequence[Case], names: Sequence[str]) -> Iterator[Request]:
    """For each function, the calls whose operands look most random, so that no guard fires.

    A run-time output gets the calls on its first curve alone, which has the largest prime.
    """
    setups = [i for i, x in enumerate(cases) if x[0].op == ApiOp.CURVE_INIT and x[1] == Reply(0)]
    requests = [x for x, _ in (cases[setups[0] : setups[1]] if setups else cases)]
    yield from requests[:1] if setups else ()
    for name in names:
        own = [x for x in requests if x.op == name and not x.alias]
        yield from sorted(own, key=lambda x: -len(zlib.compress(b"".join(x.operands))))[:_CALLS]


def find_leaks(files: Mapping[str, str], manifest: Manifest, mask: int) -> Leaks:
    """Run every constant-time function under valgrind, on one path of an optimised build."""
    if platform.machine() != "x86_64":
        raise BadInput("Rust and Go can be watched on x86-64 alone", Place("--constant-time"))
    names = _watched(manifest)
    with build_program(files, mask, watched=True) as program:
        runner = converting(program, files, manifest)
        cases = all_cases(files, manifest, ask_curve(runner, manifest, manifest.exports))
        requests = list(_requests(cases, names))
        log = program.path.with_name("valgrind.log")
        ignored = program.path.with_name("ignored.supp")
        ignored.write_text(_IGNORED_IN_GO if manifest.language == "go" else "")
        flags = ["-q", "--error-limit=no", f"--log-file={log}", f"--suppressions={ignored}"]
        probe = MeasuringRunner(program, "leaks", [find_valgrind(), *flags])
        probe.run([Request("canary", (b"\3",))])
        if probe.measures == [0]:
            raise CheckFailed("valgrind missed a deliberate leak, so its silence means nothing")
        converting(probe, files, manifest).run(requests)
        reports = "\n".join(re.findall(r"(?m)^==\d+== ?(.*)", log.read_text())).split("\n\n")
    inside = [x for x in reports if x and (manifest.language != "go" or "harness/output." in x)]
    if not inside:
        return Leaks(tuple(names), (), "")
    leaking = (x.op for x, count in zip(requests, probe.measures, strict=True) if count)
    return Leaks(tuple(names), tuple(dict.fromkeys(leaking)), inside[0])
