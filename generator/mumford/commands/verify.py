"""`mumford verify`: prove formulas equal to Cantor's algorithm."""

import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from mumford.commands import AsJson, print_json
from mumford.errors import BadInput
from mumford.expand import Variant, choices, count, expand
from mumford.language import Formula, load_formula, shipped_formulas
from mumford.proofs import DEFAULT_TIMEOUT, judge
from mumford_verify.outcome import Counterexample, Outcome, Verdict

MAX_TIMEOUT = 1_000_000

Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit on each proof.")]


def run(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID|FILE]...", help="By default, every shipped formula."),
    ] = None,
    variant: Annotated[
        Variant | None, typer.Option(help="The expansion to prove; by default the file's own.")
    ] = None,
    timeout: Timeout = DEFAULT_TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Prove formulas equal to Cantor's algorithm. Any verdict but `proved` gives exit 1."""
    check_timeout(timeout)
    formulas = [load_formula(name) for name in names] if names else shipped_formulas()
    fixed = [formula.id for formula in formulas if not choices(formula)]  # finds bad input too
    if variant and names and fixed:
        print(f"mumford: note: --variant changes nothing in {', '.join(fixed)}", file=sys.stderr)
    results = list(_judged(formulas, variant, timeout))
    proved = sum(outcome.verdict is Verdict.PROVED for _, outcome, _ in results)
    if as_json:
        entries = [
            report_entry(x, variant, outcome) | {"seconds": round(seconds, 3)}
            for x, outcome, seconds in results
        ]
        print_json({"proved": proved, "total": len(results), "formulas": entries})
    else:
        for formula, outcome, _ in results:
            print(report_text(formula, variant, outcome, brief=not names))
        if len(results) > 1:
            print(f"{proved} of {len(results)} proved")
    if proved < len(results):
        raise typer.Exit(1)


def check_timeout(seconds: float) -> None:
    if not 0 < seconds <= MAX_TIMEOUT:
        raise BadInput(f"--timeout must be above 0 and at most {MAX_TIMEOUT:,} seconds")


def _judged(
    formulas: Sequence[Formula], variant: Variant | None, timeout: float
) -> Iterator[tuple[Formula, Outcome, float]]:
    from rich.console import Console
    from rich.progress import Progress

    from mumford_verify.prover.algebra import load_sage

    # The bar has no thread of its own, because each proof forks.
    console, quiet = Console(stderr=True), not sys.stderr.isatty()
    with Progress(console=console, transient=True, auto_refresh=False, disable=quiet) as bar:
        task = bar.add_task("starting Sage", total=len(formulas))
        load_sage()
        for done, formula in enumerate(formulas):
            bar.update(task, description=f"{formula.id:32}", completed=done, refresh=True)
            start = time.perf_counter()
            yield formula, judge(formula, variant, timeout), time.perf_counter() - start


def report_entry(formula: Formula, variant: Variant | None, outcome: Outcome) -> dict[str, object]:
    example = outcome.counterexample
    return {
        "id": formula.id,
        "verdict": outcome.verdict,
        "reason": outcome.reason or None,
        "digest": formula.digest,
        "variant": variant or formula.variant,
        "cost": asdict(count(expand(formula, variant))),
        "assumptions": formula.hypotheses,
        "characteristic": formula.characteristic or None,
        "excluded": outcome.excluded,
        "complete": formula.complete and outcome.verdict is Verdict.PROVED,
        "exceptions": [asdict(factor) for factor in outcome.exceptions],
        "unguarded": [{**asdict(gap), "place": str(gap.place)} for gap in outcome.gaps],
        "counterexample": asdict(example) if example else None,
    }


def report_text(
    formula: Formula, variant: Variant | None, outcome: Outcome, brief: bool = False
) -> str:
    return "\n    ".join(_lines(formula, variant, outcome, brief))


def _lines(
    formula: Formula, variant: Variant | None, outcome: Outcome, brief: bool
) -> Iterator[str]:
    scope = "characteristic 2 only" if formula.characteristic else "any characteristic"
    if outcome.excluded:
        scope = f"excludes characteristic {', '.join(map(str, outcome.excluded))}"
    title = f"{formula.id} ({variant})" if variant and choices(formula) else formula.id
    detail = scope if outcome.verdict is Verdict.PROVED else outcome.reason
    yield f"{outcome.verdict:8} {title + ':':{34 if brief else 0}} {detail}"
    if outcome.verdict is Verdict.PROVED:
        if brief:
            return
        yield f"assumes: {', '.join(formula.hypotheses) or 'nothing'}"
        yield f"cost: {count(expand(formula, variant))}"
        if outcome.scope:
            yield outcome.scope
        if formula.complete:
            yield "complete: right on every input, on a curve with no point of order 2"
    yield from (f"a guard fires where {factor}" for factor in outcome.exceptions)
    yield from map(str, outcome.gaps)
    if outcome.counterexample:
        yield from _example(outcome.counterexample)


def _example(example: Counterexample) -> Iterator[str]:
    def written(values: Mapping[str, int]) -> str:
        return ", ".join(f"{name} = {value}" for name, value in values.items())

    yield f"counterexample over {example.field}: {example.failure}"
    yield f"  curve:    {example.curve}"
    yield f"  inputs:   {written(example.inputs)}"
    if example.outputs:
        yield f"  outputs:  {written(example.outputs)}"
    if example.expected:
        yield f"  expected: {written(example.expected)}"
    yield f"  Cantor:   {example.answer}"
