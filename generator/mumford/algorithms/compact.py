"""Kernels as compact data, which is how `--optimize size` holds them."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count, groupby

from mumford.algorithms.called import CALLED, folded, procedure_head
from mumford.algorithms.kernels import Kernel
from mumford_core.errors import BadInput, Place
from mumford_core.fields.spec import FixedField
from mumford_core.ir.compact import CONSTANTS, Action, Compact
from mumford_core.ir.lowered import OPERANDS
from mumford_core.ir.program import FieldOp, Program
from mumford_core.language.procedures.namespace import SourceFile

INTERPRETER = "formula.proc"
_OTHER_NAMES = {FieldOp.SQR: Action.MUL, FieldOp.SCALE: Action.NEG}
_LEAVES = (FieldOp.INPUT, FieldOp.PARAM)

Step = tuple[int, int, int, int]


def compact(kernels: Sequence[Kernel], field: FixedField) -> dict[Kernel, Compact]:
    """Return each kernel's data. They share an interpreter, so all are packed or none."""
    made = {x: _steps(x, field) for x in kernels}
    is_packed = all(max(step) < 16 for steps, _ in made.values() for step in steps)
    return {x: _encoded(steps, constants, is_packed) for x, (steps, constants) in made.items()}


def _encoded(steps: Sequence[Step], constants: tuple[int, ...], is_packed: bool) -> Compact:
    rows = [(a << 4 | r, x << 4 | y) for a, r, x, y in steps] if is_packed else steps
    code = bytes(byte for row in rows for byte in row)
    return Compact(code, constants, 1 + max(r for _, r, _, _ in steps), is_packed)


def _steps(kernel: Kernel, field: FixedField) -> tuple[list[Step], tuple[int, ...]]:
    """Return a kernel's steps, and the constants that they load."""
    program = folded(kernel, field)
    constants = list(dict.fromkeys(x.name for x in program.steps if x.op is FieldOp.PARAM))
    arrays = {**dict(enumerate(program.inputs)), CONSTANTS: constants}
    sources = {x: (i, array) for array, names in arrays.items() for i, x in enumerate(names)}
    steps = [*_last_first(program, sources)][::-1]
    if max(map(max, steps)) > 255:
        cause = f"the kernel {kernel.name} has too many values to be held as bytes"
        raise BadInput(cause, Place("--optimize size"))
    return steps, tuple(int(x, 16) for x in constants)


def _last_first(program: Program, sources: Mapping[str, tuple[int, int]]) -> Iterator[Step]:
    """Give out places backwards, so that each result is computed where it is wanted.

    An operand or a constant is loaded again for each use, so that it holds no place meanwhile.
    """
    steps, places = program.steps, dict[int, int]()
    yield Action.END, 0, 0, 0
    for place, value in enumerate(program.outputs):
        if steps[value].op in _LEAVES:
            yield Action.LOAD, place, *sources[steps[value].name]
        elif (first := places.setdefault(value, place)) != place:
            yield from ((Action.NEG, place, x, x) for x in (place, first))
    for index, step in reversed([*enumerate(steps)]):
        if step.op in _LEAVES:
            continue
        result = places.pop(index, 0)  # a guard has none
        for x in step.operands:
            places.setdefault(x, next(i for i in count() if i not in places.values()))
        action = _OTHER_NAMES.get(step.op) or Action[step.op.name]
        yield action, result, places[step.operands[0]], places[step.operands[-1]]
        for x in (x for x in dict.fromkeys(step.operands) if steps[x].op in _LEAVES):
            yield Action.LOAD, places.pop(x), *sources[steps[x].name]


def _copies(data: Compact) -> Iterator[str]:
    """Write out data that only loads operands and 1. That is shorter than a call to run it."""
    loads = sorted((place, array, index - place) for _, place, index, array in data.steps[:-1])
    copies = []
    for (array, shift), run in groupby(loads, key=lambda x: x[1:]):  # one copy for each run
        first, stop = (places := [x[0] for x in run])[0], places[-1] + 1
        if array == CONSTANTS:
            copies.append((f"r[{first}]", "field.one"))
        else:
            source = f"{OPERANDS[array]}[{first + shift}:{stop + shift}]"
            copies.append((f"r[{first}:{stop}]", source))
    if len(copies) == 1 and not data.constants:
        yield f"    return 0, {copies[0][1]}"
        return
    yield f"    r: Fe[{data.places}]"
    yield from (f"    {place} = {source}" for place, source in copies)
    yield "    return 0, r"


def interpreter_constants(kernels: Collection[Compact]) -> dict[str, int]:
    """Give each action its bit, or 0 if no kernel takes it, which leaves out its code."""
    used = {x for data in kernels for x in data.actions}
    bits = {f"FORMULA_{x.name}": (x in used) << x for x in Action}
    return bits | {"FORMULA_PACKED": any(x.is_packed for x in kernels)}


def compact_source(kernels: Mapping[Kernel, Compact]) -> SourceFile:
    """Return the file that defines `kernel_NAME` for each kernel, with its data."""
    lines = ['"""The kernels, as data for the interpreter."""', 'CONTEXT = "curve"']
    for kernel, data in kernels.items():
        if data.actions == {Action.LOAD, Action.END} and {*data.constants} <= {1}:
            lines += [*procedure_head(kernel.name, kernel.program), *_copies(data)]
            continue
        code, table = (f"KERNEL_{kernel.name.upper()}_{x}" for x in ("CODE", "CONSTANTS"))
        lines.append(f"{code}: Byte[{len(data.code)}] = {tuple(data.code)}")
        if data.constants:
            lines.append(f"{table}: Apart[Fe[{len(data.constants)}]] = {data.constants}")
        own = OPERANDS[: len(kernel.program.inputs)]
        arrays = ", ".join([*own.ljust(CONSTANTS, own[0]), table if data.constants else own[0]])
        rare = sum(1 << x for x in data.actions & {Action.INV, Action.FROBENIUS})
        lines += [
            *procedure_head(kernel.name, kernel.program),
            f"    memory: Fe[{data.places}]",
            f"    fired = formula_run({rare}, {len(own) > 2}, memory, {code}, {arrays})",
            f"    return fired, memory[:{len(kernel.program.outputs)}]",
        ]
    return SourceFile(CALLED, ast.parse("\n".join(lines)), {})
