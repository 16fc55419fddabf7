"""The proof that the printed C of a vector path computes its kernels on limbs."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from mumford_core.errors import fault
from mumford_core.ir.lanes import LaneKernel, LaneRoutine, Lanes, LaneStep
from mumford_verify.checkers.lanes.bounds import WrongRoutine
from mumford_verify.checkers.lanes.statements import Statements, VectorValues

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_TABLE = re.compile(r"\s*static const mf_@ (\w+@)\[\] = \{\n(.*?)\n\};", re.DOTALL)
_LITERAL = re.compile(r"\s*(?:MF_@_ALL\((\w+)\)|\{([\w, ]+)\}),")
_FUNCTION = re.compile(r"\s*MF_ON_@ [\w ]+ void (\w+@)\(([^()]*)\)\s*\{([^{}]*;)\s*\}")
_OPENING = re.compile(
    r"\s*const mf_@ \*M = \(const mf_@ \*\)known, \*a = \(const mf_@ \*\)in_a;"
    r"\s*const mf_@ \*b = \(const mf_@ \*\)in_b, \*c = \(const mf_@ \*\)in_c;"
    r"\s*const mf_@ \*K = \(const mf_@ \*\)(?:mf_lanes_hidden)?\((\w+@)\);"
    r"\s*mf_@((?:\s+v\d+\[\d+\],)*)\s+\*r\s+=\s+\(mf_@\s+\*\)out;"
    r"\s*(?:\(void\)\w;\s*)*"
)
_CALL = re.compile(r"\s*(\w+@?)\((.*)\)")
_POINTER = re.compile(r"(\w+)(?: \+ (\d+))?")

Cell = tuple[str, int]


class LanePath(NamedTuple):
    """What the C of a vector path must compute. Kernel k has the name mf_<prefix>_<k>_<unit>."""

    prefix: str
    unit: str
    kernels: Sequence[LaneKernel]
    residues: Sequence[LaneStep]  # the run-time constants, in the order in which M holds them
    in_place: Collection[str]  # the kernels whose result may be their first operand


def anonymous(text: str, unit: str) -> str:
    """Replace the unit's name by `@`. Units that share kernels then have the same text."""
    return re.sub(rf"_{unit}\b|_{unit.upper()}(?=[_ ])", "_@", _COMMENT.sub("", text))


def check_printed(text: str, path: LanePath) -> int:
    """Check the anonymous text of a path, and return the number of its statements."""
    try:
        unit = _Unit(text)
        for kernel in path.kernels:
            name = f"mf_{path.prefix}_{kernel.name}_@"
            if kernel.width > 1:
                unit.require_fused(name, kernel)
                continue
            for overlaps in {False, kernel.name in path.in_place}:
                _VectorRun(unit, kernel, path.residues, overlaps).check(name)
    except WrongRoutine as error:
        raise fault(f"the {path.unit} C of the {path.prefix} kernels {error}") from None
    return sum(unit.proved.values())


def _all(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Cut a text into matches, with nothing left over."""
    found = list[re.Match[str]]()
    while match := pattern.match(text, found[-1].end() if found else 0):
        found.append(match)
    if rest := text[found[-1].end() if found else 0 :].strip():
        raise WrongRoutine(f"has the unknown text `{rest[:60]}`")
    return found


class _Unit:
    def __init__(self, text: str) -> None:
        if not (table := _TABLE.match(text)):
            raise WrongRoutine("has no table of constants")
        self.table = table[1]
        rows = ((x[1] or x[2]).split(", ") for x in _all(_LITERAL, table[2]))
        self.literals: list[Lanes] = [tuple(int(x.rstrip("u"), 0) for x in row) for row in rows]
        self.functions = {x[1]: (x[2], x[3]) for x in _all(_FUNCTION, text[table.end() :])}
        self.proved: dict[object, int] = {}  # with the count of statements

    def opened(self, name: str) -> tuple[str, list[str]]:
        """Return the arrays that a kernel's function declares, and its statements."""
        parameters, body = self.functions.get(name, ("", ""))
        opening = _OPENING.match(body)
        if parameters != "MF_LANES_OPERANDS" or not opening or opening[1] != self.table:
            raise WrongRoutine(f"does not open {name} as a kernel")
        return opening[2], body[opening.end() :].split(";")[:-1]

    def require(self, name: str, routine: LaneRoutine, operands: int, kernel: LaneKernel) -> None:
        """Prove that the function of this name is the routine."""
        if (name, routine, operands) not in self.proved:
            values = VectorValues(kernel.width, kernel.multiplier)
            wanted = values.results(routine)
            self.proved[name, routine, operands] = self._compare(name, operands, values, wanted)

    def require_fused(self, name: str, kernel: LaneKernel) -> None:
        """Prove that a packed kernel is one call, of a function that does all its steps.

        That function stores after its last load, so the result may lie over an operand.
        """
        operands = "abc"[: 1 + max(x.place[0] for x in kernel.steps if x.place)]
        secret = any(x.routine.chooses for x in kernel.steps if x.routine)
        call = _CALL.fullmatch(";".join(self.opened(name)[1]))
        if not call or call[2].split(", ") != ["r", "K", *operands, *"c" * secret]:
            raise WrongRoutine(f"differs from {name} in its call")
        values = VectorValues(kernel.width, kernel.multiplier)
        wanted = values.of_kernel(kernel)
        self.proved[name] = self._compare(call[1], len(operands), values, wanted, secret)

    def _compare(
        self,
        name: str,
        operands: int,
        values: VectorValues,
        wanted: list[int],
        secret: bool = False,
    ) -> int:
        """Prove that a function stores the wanted values, and count its statements."""
        parameters, body = self.functions.get(name, ("", ""))
        arrays = ["K", *(f"x{i}" for i in range(operands)), *"c" * secret]
        if parameters != ", ".join(["mf_@ *r", *(f"const mf_@ *{x}" for x in arrays)]):
            raise WrongRoutine(f"calls {name} with other operands than it takes")
        run = Statements(values, self.literals, body)
        if run.stored != dict(enumerate(wanted)):
            raise WrongRoutine(f"differs from its routine in {name}")
        return run.count


class _VectorRun:
    """Follows which limb of which step each vector holds. If it `overlaps`, r is a."""

    def __init__(
        self, unit: _Unit, kernel: LaneKernel, residues: Sequence[LaneStep], overlaps: bool
    ) -> None:
        self.unit, self.kernel, self.result = unit, kernel, "a" if overlaps else "r"
        self.room = {self.result: sum(len(kernel.steps[x].positions) for x in kernel.outputs)}
        self.held: dict[Cell, object] = {("K", i): x for i, x in enumerate(unit.literals)}
        for index, step in enumerate(kernel.steps):
            if step.place or step.residue:
                array = "abc"[step.place[0]] if step.place else "M"
                position = step.place[1] if step.place else residues.index(step)
                limbs = enumerate(self._limbs(index), position * len(step.positions))
                self.held |= {(array, at): limb for at, limb in limbs}

    def check(self, name: str) -> None:
        arrays, statements = self.unit.opened(name)
        self.room |= {x: int(size) for x, size in re.findall(r"(v\d+)\[(\d+)\]", arrays)}
        waiting = [i for i, step in enumerate(self.kernel.steps) if step.routine][::-1]
        for statement in statements:
            call = _CALL.fullmatch(statement)
            if call and call[1] == "memmove":
                right = self._move(call[2].split(", "))
            else:
                right = bool(call and waiting and self._call(waiting.pop(), call[1], call[2]))
            if not right:
                raise WrongRoutine(f"differs from {name} at `{statement.strip()}`")
        results = [limb for index in self.kernel.outputs for limb in self._limbs(index)]
        if waiting or self._read("r", len(results)) != results:
            raise WrongRoutine(f"does not give the results of {name}")

    def _limbs(self, index: int) -> list[object]:
        step = self.kernel.steps[index]
        if step.routine:
            return [(None, index, i) for i in range(len(step.positions))]
        if step.place or step.residue:
            return [(step.place, step.residue, step.digits, i) for i in range(len(step.positions))]
        return [*step.digits]

    def _cells(self, pointer: str, size: int) -> list[Cell]:
        match = _POINTER.fullmatch(pointer)
        array, start = (match[1], int(match[2] or 0)) if match else ("", 0)
        return [(self.result if array == "r" else array, start + i) for i in range(size)]

    def _read(self, pointer: str, size: int) -> list[object]:
        return [self.held.get(cell) for cell in self._cells(pointer, size)]

    def _write(self, pointer: str, limbs: Sequence[object]) -> bool:
        cells = self._cells(pointer, len(limbs))
        self.held.update(zip(cells, limbs, strict=True))
        return not pointer.startswith("a") and all(i < self.room.get(x, 0) for x, i in cells)

    def _move(self, arguments: Sequence[str]) -> bool:
        size = re.fullmatch(r"(\d+) \* sizeof \*r", arguments[-1]) if len(arguments) == 3 else None
        return bool(size and self._write(arguments[0], self._read(arguments[1], int(size[1]))))

    def _call(self, index: int, name: str, text: str) -> bool:
        step, (result, *rest) = self.kernel.steps[index], text.split(", ")
        assert step.routine
        self.unit.require(name, step.routine, len(step.operands), self.kernel)
        pointers = rest[1 : 1 + len(step.operands)]
        if rest != ["K", *pointers] or len(pointers) < len(step.operands):
            return False
        for pointer, limbs in zip(pointers, map(self._limbs, step.operands), strict=True):
            if self._read(pointer, len(limbs)) != limbs:
                return False
        return self._write(result, self._limbs(index))
