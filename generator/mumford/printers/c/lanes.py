"""Prints vector kernels as C, with the types and macros of `templates/lanes.c.j2`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from mumford.fields.layouts import FEW, is_long
from mumford.machine.vectors import INLINED, Vectors
from mumford.passes.lanes.pacing import beats
from mumford.passes.lanes.timing import in_starting_order
from mumford.printers.c.stack import Stack
from mumford.printers.c.text import comment, function
from mumford_core.ir.graph import needed_by
from mumford_core.ir.lanes import (
    LaneDo,
    LaneKernel,
    LaneOp,
    LaneRoutine,
    Lanes,
    LaneStep,
)

_LINE = 96
_PRODUCTS = {
    LaneDo.MAC: "MAC",
    LaneDo.MAC_LOW: "MAC",
    LaneDo.MAC_HIGH: "MAC_HIGH",
    LaneDo.QUOTIENT: "MUL",
}
_SIGNS = {
    LaneDo.ADD: "+",
    LaneDo.SUB: "-",
    LaneDo.SHL: "<<",
    LaneDo.SHR: ">>",
    LaneDo.LOW: "&",
    LaneDo.FLIP: "^",
}
_EXCHANGES: dict[Lanes, str] = {(1, 0, 3, 2): "NEIGHBOURS", (2, 3, 0, 1): "PAIRS"}
_EXCHANGES |= {(*x, *(i + 4 for i in x)): name for x, name in _EXCHANGES.items()}
_ONES = (1 << 64) - 1
_ARRAYS = "abc"


@dataclass
class _Needs:
    """The vectors that a kernel has on the stack."""

    arrays: int = 0
    variables: int = 0  # the most in any of its routines
    spills: int = 0  # the most that a routine adds to them in an optimised build
    temporaries: int = 0  # and the most that its macros add in an unoptimised one


@dataclass(frozen=True)
class PrintedLanes:
    """The C of kernels that share routines and constants. `on` fits it to one vector unit."""

    text: str
    literals: tuple[Lanes, ...]
    needs: Mapping[str, _Needs]  # by the name of each kernel

    def stack(self, called: Iterable[str]) -> Stack:
        """Return the bytes per lane of these kernels. A compiler may merge their frames."""
        own = [_Needs(), *(self.needs[x] for x in called)]
        arrays = min(sum(x.arrays for x in own), max(x.arrays for x in self.needs.values()))
        declared = arrays + max(x.variables for x in own)
        spills, temporaries = max(x.spills for x in own), max(x.temporaries for x in own)
        return Stack(8 * (declared + spills), 8 * (declared + temporaries))

    def on(self, target: Vectors) -> str:
        name = target.title

        def row(lanes: Lanes) -> str:
            words = ", ".join(f"{x:#x}u" for x in lanes)
            return f"{{{words}}}," if lanes[1:] else f"MF_{name.upper()}_ALL({words}),"

        table = "\n".join(f"    {line}" for line in _wrapped(map(row, self.literals or [(0,)])))
        text = self.text.replace("@literals", table)
        return text.replace("@path", name).replace("@PATH", name.upper())


def print_unit(
    prefix: str, kernels: Iterable[LaneKernel], inlined: Iterable[str] = ()
) -> PrintedLanes:
    """Print each kernel k as mf_<prefix>_<k>_<path>(known, r, a, b, c), where r may equal a.

    `known` points to the constants of a run-time curve. If the kernel takes a secret bit, c points
    to that bit as a mask.
    """
    printer, inlined = _Printer(f"mf_{prefix}"), set(inlined)
    bodies = [printer.kernel(x, x.name in inlined) for x in kernels]
    table = f"static const mf_@path mf_{prefix}_literals_@path[] = {{\n@literals\n}};"
    text = "\n\n".join([table, *printer.functions, *bodies])
    return PrintedLanes(text, tuple(printer.literals), printer.needs)


class _Printer:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.functions: list[str] = []
        self.literals: list[Lanes] = []
        self.residues: list[LaneStep] = []
        self._places: dict[tuple[Lanes, ...], int] = {}
        self._names: dict[LaneRoutine, str] = {}
        self._titles = Counter[str]()
        self._sizes: dict[LaneRoutine, _Needs] = {}
        self._current = _Needs()  # of the kernel that is being printed
        self._is_long = False  # whether the elements of that kernel are long
        self.needs: dict[str, _Needs] = {}

    def _literal(self, *limbs: Lanes) -> int:
        if limbs not in self._places:
            self._places[limbs] = len(self.literals)
            self.literals += limbs
        return self._places[limbs]

    def _routine(self, routine: LaneRoutine, operands: int, packed: bool, pace: int = 0) -> str:
        """Define a routine once, and return its name. Packed kernels inline it, for latency."""
        if routine not in self._names:
            self._titles[routine.name] += 1
            number = self._titles[routine.name]
            self._names[routine] = name = f"{self.prefix}_{routine.name}_{number}_@path"
            statements, variables, literals = _statements(routine, self._is_long, pace)
            spills = sum(op.do in (LaneDo.MAC, LaneDo.SHUFFLE, LaneDo.MINUS) for op in routine.ops)
            temporaries = sum(map(_temporaries, routine.ops))
            self._sizes[routine] = _Needs(0, variables, spills // 2, temporaries)
            places = [f"K[{self._literal(x)}]" for x in literals]
            lines = [*_wrapped(x.format(*places) for x in statements)]
            arrays = ["K", *(f"x{i}" for i in range(operands)), *"c" * routine.chooses]
            text = "".join(lines)
            unused = [f"(void){x};" for x in arrays if f"{x}[" not in text]
            names = ", ".join(f"t{i}" for i in range(variables))
            head = [*_wrapped(f"mf_@path {names};".split(" ")), ""]
            parameters = ", ".join(["mf_@path *r", *(f"const mf_@path *{x}" for x in arrays)])
            small = packed or routine.size <= INLINED
            kind = "MF_INLINE" if small else "MF_NOINLINE static"
            title = f"MF_ON_@PATH {kind} void {name}({parameters})"
            self.functions.append(function(title, [*head, *unused, *lines]))
        own, more = self._current, self._sizes[routine]
        own.variables = max(own.variables, more.variables)
        own.spills = max(own.spills, more.spills)
        own.temporaries = max(own.temporaries, more.temporaries)
        return self._names[routine]

    def _fused(self, kernel: LaneKernel) -> tuple[list[str], list[str]]:
        """Print a packed kernel as one call of one routine, with no arrays."""
        routine = in_starting_order(kernel)
        operands = _ARRAYS[: 1 + max(x.place[0] for x in kernel.steps if x.place)]
        name = self._routine(routine, len(operands), True, kernel.pace)
        return [], [f"{name}({', '.join(['r', 'K', *operands, *'c' * routine.chooses])});"]

    def _calls(self, kernel: LaneKernel) -> tuple[list[str], list[str]]:
        """Return the declarations of a kernel's arrays, and its statements."""
        steps, size = kernel.steps, len(kernel.steps[kernel.outputs[0]].positions)
        last = {x: index for index, step in enumerate(steps) for x in step.operands}
        last |= {x: len(steps) for x in kernel.outputs if not steps[x].routine}
        needed = {step.place: last.get(i, -1) for i, step in enumerate(steps) if step.place}
        pointers: dict[int, str] = {}
        arrays, lines = [], []
        for index, step in enumerate(steps):
            if not step.routine:
                pointers[index] = self._leaf(step)
                continue
            place = kernel.outputs.index(index) if index in kernel.outputs else None
            if place is not None and needed.get((0, place), -1) <= index:
                pointers[index] = f"r + {place * size}"
            else:
                pointers[index] = f"v{index}"
                arrays.append(f"v{index}[{len(step.positions)}],")
            name = self._routine(step.routine, len(step.operands), False)
            arguments = [pointers[index], "K", *(pointers[x] for x in step.operands)]
            lines.append(f"{name}({', '.join(arguments)});")
        self._current.arrays = size * len(arrays)
        return arrays, lines + _copies({i: pointers[x] for i, x in enumerate(kernel.outputs)}, size)

    def kernel(self, kernel: LaneKernel, inline: bool) -> str:
        self.needs[kernel.name] = self._current = _Needs()
        limbs = len(kernel.steps[kernel.outputs[0]].positions)
        self._is_long = kernel.width == 1 and is_long(kernel.multiplier, limbs)
        arrays, lines = self._fused(kernel) if kernel.width > 1 else self._calls(kernel)
        # A loop around the kernel can keep constants that it sees, if there are 32 registers.
        table = f"({self.prefix}_literals_@path)"
        table = (
            table if inline and kernel.width == 8 and limbs <= FEW else f"mf_lanes_hidden{table}"
        )
        declarations = [
            "const mf_@path *M = (const mf_@path *)known, *a = (const mf_@path *)in_a;",
            "const mf_@path *b = (const mf_@path *)in_b, *c = (const mf_@path *)in_c;",
            f"const mf_@path *K = (const mf_@path *){table};",
            *_wrapped(["mf_@path", *arrays, "*r = (mf_@path *)out;"]),
            "",
            "(void)M; (void)K; (void)a; (void)b; (void)c;",
        ]
        operands = "; ".join(", ".join(names) for names in kernel.program.inputs)
        about = f"Takes ({operands}), and has {kernel.size} instructions. Constant time."
        kind = "MF_INLINE" if inline else "MF_UNUSED static"
        head = f"MF_ON_@PATH {kind} void {self.prefix}_{kernel.name}_@path(MF_LANES_OPERANDS)"
        return f"{comment([about])}\n{function(head, declarations + lines)}"

    def _leaf(self, step: LaneStep) -> str:
        size = len(step.positions)
        if step.place:
            return f"{_ARRAYS[step.place[0]]} + {step.place[1] * size}"
        if step.residue is None:
            return f"K + {self._literal(*step.digits)}"
        if step not in self.residues:
            self.residues.append(step)
        return f"M + {self.residues.index(step) * size}"


def _copies(pointers: Mapping[int, str], size: int) -> list[str]:
    """Copy the results that are not yet in r. No source is another element of `a`."""
    moved = {i: x for i, x in pointers.items() if x != f"r + {i * size}"}
    return [f"memmove(r + {i * size}, {x}, {size} * sizeof *r);" for i, x in moved.items()]


@lru_cache(1024)
def _statements(
    routine: LaneRoutine, stored: bool, pace: int
) -> tuple[list[str], int, list[Lanes]]:
    """Return the statements ({n} stands for literal n), the count of variables, and the literals.

    A value that one expression uses is written inside it. Variables are reused, so that an
    unoptimised build takes little stack. With `stored`, a product reads its second factor from
    memory if it is there already. With a `pace`, each op is a statement, which keeps their order.
    """
    routine = without_factor_masks(routine)
    ops = routine.ops
    waits = beats(routine, pace)
    uses = Counter([*(x for op in ops for x in op.operands), *routine.outputs, *routine.outputs])
    factors = {x for op in ops if op.do in _PRODUCTS for x in op.operands[:2]}
    factors |= {op.operands[0] for op in ops if op.do in (LaneDo.MINUS, LaneDo.CHOOSE)}
    nested = {
        i
        for i, op in enumerate(ops)
        if op.do in (LaneDo.LOAD, LaneDo.CONST) or (uses[i] == 1 and op.do not in _PRODUCTS)
        if (i not in factors and not pace) or not op.operands
    } - set(routine.outputs)
    reads: list[set[int]] = []
    for op in ops:
        reads.append({y for x in op.operands for y in (reads[x] if x in nested else (x,))})
    last = {x: i for i in range(len(ops)) if i not in nested for x in reads[i]}
    last |= dict.fromkeys(routine.outputs, len(ops))
    texts: list[str] = []
    statements: list[str] = []
    literals: list[Lanes] = []
    free: list[str] = []
    count = 0

    def literal(*lanes: int) -> str:
        if lanes not in literals:
            literals.append(lanes)
        return f"{{{literals.index(lanes)}}}"

    for index, op in enumerate(ops):
        x = [texts[i] for i in op.operands]
        if op.do in (LaneDo.LOW, LaneDo.QUOTIENT, LaneDo.FLIP):
            x.append(literal(*(_ONES * i for i in op.lanes or ()), *_mask(op)))
        if op.do is LaneDo.CHOOSE:
            x += [literal(*lanes) for lanes in _halves(op.lanes)]
        text = literal(*op.lanes) if op.do is LaneDo.CONST else _expression(op, x)
        if index in nested:
            texts.append(f"({text})" if op.do in _SIGNS else text)
            continue
        dying = [texts[i] for i in sorted(reads[index]) if last[i] == index]
        if op.do not in _PRODUCTS:
            free, dying = free + dying, []
        if op.do in _PRODUCTS and x[2:] and x[2] in dying and x[2] not in x[:2]:
            name = dying.pop(dying.index(x[2]))
        elif free:
            name = free.pop()
        else:
            name, count = f"t{count}", count + 1
        free += dying
        texts.append(name)
        if op.do in _PRODUCTS:
            statements += _product(op, name, x, stored and not ops[op.operands[1]].operands)
        else:
            statements.append(f"{name} = {text};")
        statements += [f"MF_@PATH_BEAT({name}, {waits[index]});"] * bool(waits[index])
    if any(op.do in _PRODUCTS for op in ops):
        statements += [f"MF_@PATH_PIN({texts[x]});" for x in routine.outputs]
    statements += [f"r[{i}] = {texts[x]};" for i, x in enumerate(routine.outputs)]
    return statements, count, literals


def without_factor_masks(routine: LaneRoutine) -> LaneRoutine:
    """Drop each mask that only cuts a factor to 52 bits, since the multiplier reads no others."""
    ops = [*routine.ops]
    masks = {i: x.operands[0] for i, x in enumerate(ops) if x.do is LaneDo.LOW and x.number == 52}
    for index, op in enumerate(ops):
        if op.do in (LaneDo.MAC_LOW, LaneDo.MAC_HIGH):
            factors = (masks.get(x, x) for x in op.operands[:2])
            ops[index] = op._replace(operands=(*factors, *op.operands[2:]))
    return replace(routine, ops=tuple(ops)).in_order(needed_by(ops, routine.outputs))


def _halves(lanes: Lanes) -> tuple[Lanes, Lanes]:
    return lanes[: len(lanes) // 2], lanes[len(lanes) // 2 :]


def _mask(op: LaneOp) -> Lanes:
    return () if op.do is LaneDo.FLIP else ((1 << op.number) - 1,)


def _merges(op: LaneOp) -> bool:
    """Whether a shuffle reads two registers of four lanes, and moves a lane to the other half."""
    crosses = any((i ^ lane) & 2 for i, lane in enumerate(op.lanes))
    return crosses and len(op.lanes) == 4 and op.operands[0] != op.operands[1]


def _temporaries(op: LaneOp) -> int:
    """The vectors that the macro of an op adds to a frame of clang at -O0, which has the most."""
    if op.do is LaneDo.SHUFFLE:
        return 2 if op.lanes in _EXCHANGES else 1
    if op.do in _PRODUCTS:
        return int(op.do is LaneDo.MAC or not op.operands[2:])  # a spare product, or a zero
    return {LaneDo.MINUS: 3, LaneDo.CHOOSE: 7}.get(op.do, 0)


def _expression(op: LaneOp, x: list[str]) -> str:
    if op.do is LaneDo.LOAD:
        return f"x{op.number}[{op.lanes[0]}]"
    if op.do is LaneDo.SHUFFLE and op.lanes in _EXCHANGES:
        return f"MF_@PATH_{_EXCHANGES[op.lanes]}({x[0]})"
    if op.do is LaneDo.SHUFFLE:
        name = "MERGE" if _merges(op) else "PICK"
        return f"MF_@PATH_{name}({', '.join([*x, *map(str, op.lanes)])})"
    if op.do is LaneDo.CHOOSE:
        picks = (f"({', '.join(map(str, lanes))})" for lanes in _halves(op.lanes))
        return f"MF_@PATH_CHOOSE(c[0], {', '.join([*x, *picks])})"
    if op.do is LaneDo.MINUS:
        return (
            f"MF_@PATH_MINUS({x[0]}, {x[1]}, {sum(bit << i for i, bit in enumerate(op.lanes)):#x})"
        )
    return f"{x[0]} {_SIGNS[op.do]} {x[1] if x[1:] else op.number}" if op.do in _SIGNS else ""


def _product(op: LaneOp, name: str, x: list[str], stored: bool) -> list[str]:
    factors = f"{'_STORED' * stored}({name}, {x[0]}, {x[1]});"
    if op.do is LaneDo.QUOTIENT:
        return [f"MF_@PATH_MUL{factors}", f"{name} &= {x[2]};"]
    if not x[2:] and op.do is not LaneDo.MAC_HIGH:
        return [f"MF_@PATH_MUL{factors}"]
    start = re.sub(r"^\((.*)\)$", r"\1", x[2]) if x[2:] else "MF_@PATH_ZERO"
    return [f"{name} = {start};"] * (start != name) + [f"MF_@PATH_{_PRODUCTS[op.do]}{factors}"]


def _wrapped(pieces: Iterable[str]) -> Iterator[str]:
    line = ""
    for piece in pieces:
        if line and len(line) + len(piece) >= _LINE:
            yield line
            line = ""
        line += f" {piece}" if line else piece
    yield line
