"""mumford check"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from mumford.commands import AsJson, print_json
from mumford.errors import CheckFailed


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder of generated code.")],
    target: Annotated[
        str,
        typer.Option(
            help="The machine to run it on: native, or an emulated x86-64, aarch64, armv7, i386, "
            "riscv64, s390x or wasm32."
        ),
    ] = "native",
    as_json: AsJson = False,
) -> None:
    """Compile generated code and test it against Cantor's algorithm."""
    from rich.console import Console

    from mumford.checking import check_output, find_outputs
    from mumford.native.compilers import find_compiler, zig
    from mumford.native.machines import cpu_name, find_machine

    machine, outputs = find_machine(target), find_outputs(folder)
    cpu = f"{machine.name} under {Path(machine.launcher()[0]).name}" if machine else cpu_name()
    compiler = (zig() if machine else find_compiler()).version()
    if not as_json:
        print(f"{cpu}; {compiler}")
    reports, failed = [], []
    for output in outputs:
        manifest = output.manifest
        with Console(stderr=True, quiet=not sys.stderr.isatty()).status("computing answers") as bar:
            results = check_output(output, machine, lambda path: bar.update(f"testing {path}"))
        paths = [asdict(result) for result in results]
        reports.append(
            {
                "prefix": manifest.prefix,
                "kind": manifest.kind,
                "edited": output.edited,
                "paths": paths,
            }
        )
        if any(result.verdict == "failed" for result in results):
            failed.append(f"{manifest.prefix}.c")
        if as_json:
            continue
        print(f"{folder / manifest.prefix}.c: {manifest.description}")
        for name in output.edited:
            print(f"  note: {name} has changed since it was generated")
        for result in results:
            detail = (result.reason or f"{result.cases:,} cases").replace("\n", "\n    ")
            print(f"  {result.path:14}{result.verdict}: {detail}")
    if as_json:
        print_json({"passed": not failed, "cpu": cpu, "compiler": compiler, "outputs": reports})
    if failed:
        raise CheckFailed(f"{', '.join(failed)} failed the check")
