"""What `generate` and `field` say of the output that they have written, as JSON or as text."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from mumford.passes.counts import Counts, CountsJson

if TYPE_CHECKING:
    from mumford.driver.library import Output


class FieldReport(TypedDict):
    family: str
    reason: str
    limbs: int
    word_bits: int


class KernelReport(TypedDict):
    function: str
    inputs: Sequence[str]
    outputs: Sequence[str]
    proved: str


class StepReport(CountsJson):
    """One step of the ladder: its formula, and the `Counts` of its kernel."""

    formula: str
    variants: Sequence[str]


class OutputReport(TypedDict, total=False):
    """The keys from `stack` to `ladder` are there only if the output has such a thing."""

    files: list[str]
    field: FieldReport
    notes: list[str]
    stack: dict[str, int]  # the bytes that each function takes
    optimize: str
    kernels: list[KernelReport]
    coordinates: str | None
    window: int | None
    extensions: dict[str, str]  # the summary of each algorithm
    ladder: list[StepReport]
    weaknesses: list[str]
    warnings: list[str]
    kept: list[str]
    input: dict[str, str]  # the texts of the curve and its field, as they were understood


def output_report(output: "Output", folder: Path) -> OutputReport:
    field, group = output.module.field, output.module.group
    report: OutputReport = {
        "files": [str(folder / name) for name in output.files],
        "field": {
            "family": field.family,
            "reason": field.reason,
            "limbs": field.limbs,
            "word_bits": field.word_bits,
        },
        "notes": list(output.notes),
    }
    stacks = {x.name: x.device_stack or x.stack for x in output.build.printed.exports if x.stack}
    if stacks:
        report["stack"] = stacks
    if output.module.options.small or output.module.target.microcontroller:
        report["optimize"] = output.module.options.optimize
    if kernels := output.module.user_kernels:
        report["kernels"] = [
            {"function": x.name, "inputs": x.inputs, "outputs": x.outputs, "proved": x.claim}
            for x in kernels
        ]
    if group:
        report["coordinates"] = group.system.name if group.system else None
        report["window"] = output.window
        printed, is_whole = output.build.printed, not output.module.options.only
        used = (x for x in output.module.algorithms if is_whole or printed.parts & {*x.parts})
        report["extensions"] = {x.name: x.summary for x in used if x.summary}
        report["ladder"] = [
            {
                "formula": x.choice.formula.id,
                "variants": x.choice.variants,
                **output.counts(x).as_json(),
            }
            for x in group.kernels.values()
            if x.hot and x.choice
        ]
    return report


def print_report(report: OutputReport) -> None:
    if given := report["input"]:
        modulus = f" with the modulus {given['modulus']}" if "modulus" in given else ""
        if "equation" in given:
            print(f"curve   {given['equation']}")
        print(f"over    {given['field']}{modulus}")
    field = report["field"]
    size = f"{field['limbs']} x {field['word_bits']} bits"
    print(f"field   {field['family']}, {size}: {field['reason']}")
    if report.get("coordinates"):
        print(f"ladder  {report['coordinates']} coordinates, window {report['window']}")
    for step in report.get("ladder", ()):
        counts = Counts(step["I"], step["M"], step["S"], step["D"], step["A"], step["R"])
        variants = "".join(f" {name}" for name in dict.fromkeys(step["variants"]))
        print(f"        {step['formula']}{variants}: {counts}")
    for name, summary in report.get("extensions", {}).items():
        print(f"{name:7} {summary}")
    for kernel in report.get("kernels", ()):
        print(f"kernel  {kernel['function']}: {kernel['proved'].removeprefix('kernel ')}")
    if "optimize" in report and "stack" in report:
        stacks = ", ".join(f"{name}\0{size:,}" for name, size in report["stack"].items())
        lines = textwrap.fill(
            f"stack   at most, in bytes: {stacks}", 100, subsequent_indent=" " * 8
        )
        print(lines.replace("\0", " "))
    for note in report["notes"]:
        print(f"note    {note}")
    files = [name for name in report["files"] if not name.endswith(".py")]
    scripts = len(report["files"]) - len(files)
    print(f"wrote   {', '.join(files)}" + f", and {scripts} proof scripts" * bool(scripts))
