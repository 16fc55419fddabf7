"""Hands what each stage gave to its checkers, and words what they proved as links of the chain."""

from collections.abc import Iterator, Mapping

from mumford.algorithms.kernels import Kernel
from mumford.algorithms.module import Module
from mumford.algorithms.scalars import Scalars
from mumford.driver.build import Build
from mumford.driver.curve_checks import (
    division_steps,
    models_and_lifts,
    safe_bits_of_pieces,
    splits,
)
from mumford.driver.map_checks import maps
from mumford.driver.procedure_checks import ProcedureChecks, check_timing
from mumford.driver.vector_checks import lane_elements, printed_lanes
from mumford.formulas.proofs import require_proof
from mumford.formulas.selection import AFFINE
from mumford.machine import path_for
from mumford.machine.assembly import Assembler
from mumford.passes.lanes.programs import on_points
from mumford.passes.lanes.twins import TWICE
from mumford.passes.variants import check_cost, expand
from mumford.printers.c.routines import CRoutines
from mumford_core.errors import fault
from mumford_core.ir.network import Kind, Network
from mumford_core.ir.procedures import Mark, Procedure
from mumford_core.ir.program import Program
from mumford_core.language import Formula
from mumford_verify.checkers import assembly
from mumford_verify.checkers.assembly.steps import check_printed_step
from mumford_verify.checkers.bounds import check_bounds, check_wide_bounds
from mumford_verify.checkers.calls import check_calls
from mumford_verify.checkers.chain import Link, Status
from mumford_verify.checkers.compact import check_compact
from mumford_verify.checkers.descent import check_descent
from mumford_verify.checkers.expansion import check_assumptions, check_expansion
from mumford_verify.checkers.halves import check_halves
from mumford_verify.checkers.lanes import check_kernel
from mumford_verify.checkers.loops import check_loops
from mumford_verify.checkers.lowered import check_run, proved_calls
from mumford_verify.checkers.networks import check_network
from mumford_verify.checkers.rearrangements import check_layout, check_twice
from mumford_verify.checkers.values import check_values, check_wide_operation

TRUSTED = (
    Link("checkers", Status.TRUSTED, "With Sage and FLINT. Mutants of each stage test them."),
    Link("compiler", Status.TRUSTED, "The compiler, the assembler and the CPU."),
)

# What the procedures compute is tested, and so is the code that no checker reads.
_ONLY_TESTED = {
    "inversion": "The results of inversions and square roots are tested on edge cases and random"
    " inputs.",
    "templates": "Every other result of a procedure, and each assumed claim, is only tested."
    " Results are compared with Cantor's algorithm, on small groups and on outside vectors.",
    "runtime": "The printing of procedures, the hand-written runtime, and Cantor's algorithm for"
    " exceptional inputs are tested in the same way.",
}


def declared_costs(build: Build) -> list[Link]:
    """Count the operations of each formula against its `cost` line. That adds no link."""
    for formula in build.own_formulas:
        check_cost(formula)
    return []


def proofs_and_expansions(build: Build) -> Iterator[Link]:
    choices = dict.fromkeys(build.module.choices)
    for choice in choices:
        check_expansion(choice.formula, choice.proof, choice.program)
    for kernel in build.module.kernels:
        if kernel.choice:
            check_assumptions(kernel.choice.formula, kernel.known)
    if choices:
        count = len({choice.proof.claim for choice in choices})
        yield _proved("formulas", f"{count} formulas have a proof in Sage, bound to their program.")
        yield _proved("expansions", f"{len(choices)} expansions equal the programs so proved.")
        detail = "Maps at their poles, the set-up and the moves of even-degree divisors, and the"
        detail += " signs and witnesses of vector kernels are run against Cantor's algorithm."
        yield Link("rearrangements", Status.TESTED, detail)
    yield from _user_kernels(build.module)
    yield from models_and_lifts(build.module)
    cuts = dict.fromkeys(_cut_programs(build.module))
    for whole, before, after in cuts:
        check_halves(whole, before, after)
    if cuts:
        detail = f"{len(cuts)} programs that are cut in two at their inversion equal their halves."
        yield _proved("halves", detail)


def _user_kernels(module: Module) -> Iterator[Link]:
    """A kernel file is proved while the module is planned, on the program that is compiled."""
    for each in module.user_kernels:
        if isinstance(formula := each.source, Formula):
            check_expansion(formula, require_proof(formula), expand(formula))
    if claims := [x.claim for x in module.user_kernels]:
        yield _proved("user's kernels", f"{'; '.join(claims)}.")


def descents(build: Build) -> Iterator[Link]:
    if build.module.field.extension:
        pairs = [(x, (kernel.program, kernel.known)) for kernel, (x, _) in build.descended.items()]
        for path in build.module.vector_paths:
            pairs += [
                (x.program, path.origins[x.name]) for x in path.kernels if x.name in path.origins
            ]
        for program, origin in pairs:
            check_descent(program, *origin)
        detail = "programs over GF(p) give the coefficients of those over GF(p^k)."
        yield _proved("descents", f"{len(pairs)} {detail}")
    if build.module.calls_operations and not build.module.compact_kernels:
        detail = "The kernels call the operations of GF(p^k), and are run against Cantor."
        yield Link("kernels as procedures", Status.TESTED, detail)


def specialised_networks(build: Build) -> Iterator[Link]:
    if held := build.module.compact_kernels:
        for kernel, data in held.items():
            check_compact(data, kernel.program, kernel.known)
        detail = f"The data of {len(held)} kernels equals their programs."
        yield _proved(
            "formulas as data", f"{detail} Its interpreter is a procedure, and is tested."
        )
    count = _check_networks(build, build.specialised)
    yield _proved("constants", f"{count} networks with folded constants equal their programs.")


def placed_networks(build: Build) -> Iterator[Link]:
    count = _check_networks(build, build.placed)
    placed = sum(x.kind is Kind.REDC for each in build.placed.values() for x in each.nodes)
    yield _proved("placements", f"{count} networks with {placed:,} reductions do so too.")


def schedules(build: Build) -> Iterator[Link]:
    field, every = build.module.field, _for_every_modulus(build)
    for kernel, schedule in build.schedules.items():
        limits = kernel.interface
        check_bounds(schedule, field.capacity, limits.inputs, limits.output, bool(every))
        program, known = build.descended[kernel]
        check_values(schedule, program, known.coefficients)
    for name, schedule in build.wide_schedules.items():
        check_wide_bounds(
            schedule, field.canonical, field.wide_modulus, field.capacity, bool(every)
        )
        check_wide_operation(schedule, name)
    checked = [*build.schedules.values(), *build.wide_schedules.values()]
    detail = f"{len(checked)} scheduled programs compute their polynomials and guards{every}."
    yield _proved("schedules", detail)
    values = sum(len(schedule.steps) for schedule in checked)
    yield _proved("bounds", f"{values:,} values lie within their bounds{every}.")


def word_and_lane_programs(build: Build) -> Iterator[Link]:
    every = _for_every_modulus(build)
    multiples = build.lowered.multiples if every else None
    programs = (lowered for _, _, lowered in build.lowered.programs())
    steps = sum(check_run(run, x.schedule, multiples) for x in programs for run in x.runs)
    lost = "" if build.module.field.binary else ", and lose no carry"
    detail = f"The words of {steps:,} steps, over all paths, equal those steps{lost}{every}."
    yield _proved("word programs", detail)
    if kernels := build.module.lane_kernels.values():
        for kernel in kernels:
            check_kernel(kernel)
        for once, both in dict.fromkeys(_twins(build.module)):
            check_twice(once, both)
        calls = sum(bool(step.routine) for kernel in kernels for step in kernel.steps)
        detail = f"{len(kernels)} kernels of {calls:,} calls compute their polynomials{every}."
        yield _proved("vector kernels", f"{detail} No lane overflows.")


def procedures(build: Build) -> list[Link]:
    build.checked = checked = ProcedureChecks(build.module, build.procedures, build.in_parallel)
    counts = (
        *splits(build.module, build.procedures),
        *safe_bits_of_pieces(build.module),
        *division_steps(build.module, build.procedures),
    )
    return [
        *checked.links(),
        *counts,
        *maps(build.module, build.procedures),
        *lane_elements(build),
        *_looped_fields(build),
    ]


def contracts(build: Build) -> Iterator[Link]:
    """Yield what is proved of the contracts.

    These are asked for last, since a second process may prove them while the code is printed.
    """
    build.findings = build.checked.findings()
    return build.checked.contracts.links()


def _looped_fields(build: Build) -> Iterator[Link]:
    module = build.module
    fields = {"field": module.field} if module.is_looped else {}
    fields.update(("scalar", x.field) for x in module.algorithms if isinstance(x, Scalars))
    for stem, field in fields.items():
        check_loops(build.procedures, stem, field.elements, field.word_bits, field.limbs)
    if fields:
        detail = f"The loops of {' and '.join(fields)} arithmetic add, subtract and multiply."
        yield _proved("looped arithmetic", detail)


def printed_code(build: Build) -> Iterator[Link]:
    field, paths = build.module.field, [x for x in build.printed.paths if x.printed]
    for routines in paths:
        for lowered, body in routines.bodies:
            calls = proved_calls(lowered, routines.signatures(lowered))
            check_calls(lowered.schedule, body, calls, field.limbs, field.word_bits, field.degree)
    if count := sum(len(routines.bodies) for routines in paths):
        detail = f"The C of {count} kernels hands each routine the values that it was proved for."
        yield _proved("calls", detail)
    yield from map(check_routines, paths)
    yield from _other_routines(build)
    yield from _assembled_steps(build)
    yield from printed_lanes(build)
    # A printer may tidy the procedures, so their timing is proved again as they are printed.
    check_timing(build.module, build.printed.procedures, build.printed.exports)
    if paths:
        detail = "Code that is proved by the checker's tables of instructions and C helpers also"
        yield Link(
            "instruction tables",
            Status.TESTED,
            f"{detail} gives the right words on a CPU or an emulator.",
        )
    yield from (Link(name, Status.TESTED, detail) for name, detail in _ONLY_TESTED.items())


def check_routines(routines: CRoutines) -> Link:
    """Read the routines of one path back."""
    name, count = routines.path.name, 0
    for program, routine in routines.printed.items():
        pieces = tuple(assembly.PrintedFunction(x.name, x.arrays, x.body) for x in routine.pieces)
        reader = path_for(routines.path, program).name
        checked = assembly.check_code(reader, routine.body, program, pieces)
        if program in routines.in_place and not checked.in_place:
            raise fault(f"the {name} code of a routine writes its result over an unread operand")
        count += checked.instructions
    is_assembly = isinstance(routines.path.writer(), Assembler)
    unit = "instructions" if is_assembly else "statements"
    detail = f"{len(routines.printed)} routines of {count:,} {unit} equal their word programs."
    kind = "assembly" if is_assembly else "vector C"
    return _proved(f"{kind}: {name}" if routines.path.feature else "portable C", detail)


def _assembled_steps(build: Build) -> Iterator[Link]:
    """Read back, from the source file itself, the assembly of the steps that it holds."""
    source = build.files.get(f"{build.options.prefix}.c", "")
    steps = [
        x
        for file in build.procedures
        for x in file.definitions
        if isinstance(x, Procedure) and Mark.ASSEMBLED in x.signature.marks
    ]
    if count := sum(check_printed_step(x, source) for x in steps):
        yield _proved(
            "assembly: inversion", f"{count} steps on single words equal their procedures."
        )


def _other_routines(build: Build) -> Iterator[Link]:
    """Read back the routines of a language other than C, where the checker has a table."""
    routines, language = build.printed.routines, build.options.language.title()
    for path in dict.fromkeys(x.path for x in routines if x.reader in assembly.READERS):
        own, count = [x for x in routines if x.path == path], 0
        for routine in own:
            checked = assembly.check_code(routine.reader, routine.body, routine.program)
            if routine.in_place and not checked.in_place:
                raise fault(f"{routine.name} writes its result over an unread operand")
            count += checked.instructions
        detail = f"{len(own)} routines of {count:,} instructions equal their word programs."
        yield _proved(f"assembly: {path}", detail)
    if routines:
        detail = "Portable routines, and the calls in kernels, are run against Cantor's algorithm."
        yield Link(f"printed {language}", Status.TESTED, detail)


def _cut_programs(module: Module) -> Iterator[tuple[Program, Program, Program]]:
    """Yield each program that kernels compute in two halves, with those halves."""
    for own in (x for x in module.user_kernels if x.halves):
        yield own.kernel.program, own.halves[0].program, own.halves[1].program
    if not module.group:
        return
    formulas = {x.name: x.choice.program for x in module.kernels if x.choice}
    sets = [
        {x.name: x.program for x in each} for each in (module.kernels, module.carryless_kernels)
    ]
    for path in module.vector_paths:
        origins = {name: program for name, (program, _) in path.origins.items()}
        sets.append({x.name: x.program for x in path.kernels} | origins)
    for programs in sets:
        for name in (x.removesuffix("_before") for x in programs if x.endswith("_before")):
            # The halves of a batch are those of an affine formula, laid out as points are.
            affine = module.group.choices.get(f"{AFFINE}_{name.removeprefix('batch_')}")
            whole = on_points(affine.program) if affine else formulas[f"{name}_before"]
            if affine:
                check_layout(affine.program, whole)
            yield whole, programs[f"{name}_before"], programs[f"{name}_after"]


def _twins(module: Module) -> Iterator[tuple[Program, Program]]:
    """Yield the program of each kernel for two vectors, after that of the kernel for one."""
    for path in module.vector_paths:
        programs = {x.name: x.program for x in path.kernels}
        for name in (x for x in programs if x.endswith(TWICE)):
            yield programs[name.removesuffix(TWICE)], programs[name]


def _check_networks(build: Build, networks: Mapping[Kernel, Network]) -> int:
    for kernel, network in networks.items():
        check_network(network, *build.descended[kernel])
    return len(networks)


def _for_every_modulus(build: Build) -> str:
    field = build.module.field
    return "" if field.prime else f", for every odd modulus of up to {field.bits} bits"


def _proved(name: str, detail: str) -> Link:
    return Link(name, Status.PROVED, detail)
