"""x86-64 code for the short steps on single words that inversions repeat.

A step is a straight-line procedure marked `@assembled`. It chooses between values with masks,
which compilers do not reliably turn into conditional moves. The C compiler picks the registers.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from mumford_core.errors import fault
from mumford_core.ir import procedures as ir

# A number, a parameter's name, or an operation and its operands. The masks are ("sign", x) and
# ("below", x, y). ("choose", mask, x, y) is x if the mask is set and else y, and ("adc", mask, x)
# is x - mask.
Term = Any
Line = tuple[str | int, ...]  # an opcode and its operands, the result first

_WORD, _TOP = 2**64, 63
_OPCODES = {"+": "add", "-": "sub", "&": "and", "<<": "shl", ">>": "shr", "signed": "sar"}
_MIRRORED = {"add": "add", "cmovnz": "cmovz", "cmovb": "cmovae"}  # with the operands exchanged
_CALLS = {
    "word_sign_mask": "sign",
    "word_shift_signed": "signed",
    "word_trailing_zeros_vartime": "tzcnt",
}


@dataclass(frozen=True)
class AssembledStep:
    """The assembly of one step. Each parameter starts in the register of its own name."""

    lines: tuple[Line, ...]
    scratch: tuple[str, ...]  # the other registers
    results: dict[str, str]  # the register of each changed parameter, and of "return"


def assemble_step(procedure: ir.Procedure) -> AssembledStep:
    """The first parameter says whether to run the assembly, so it takes no part here."""
    parameters = [x.name for x in procedure.signature.parameters[1:]]
    values: dict[str, Term] = {name: name for name in parameters}
    selector = _Selector(parameters)
    for statement in procedure.body:
        match statement:
            case ir.Declare(ir.Variable(name), value) | ir.Assign(ir.Variable(name), value) if (
                value
            ):
                values[name] = _term(value, values)
            case ir.Return((value,)):
                name = "return"
                values[name] = _term(value, values)
            case ir.Comment():
                continue
            case _:
                raise fault(f"{procedure.signature.name} is not a straight line of assignments")
        selector.wanted.append(values[name])
    kept = [x.name for x in procedure.signature.parameters if x.access is ir.Access.MUTABLE]
    results = {name: values[name] for name in (*kept, "return") if name in values}
    return _allocate(parameters, *selector.select(results))


def _term(node: ir.Expression, values: dict[str, Term]) -> Term:
    match node:
        case ir.Number(value):
            return value
        case ir.Variable(name):
            return values[name]
        case ir.Convert(operand) | ir.Call(ir.Signature("word_barrier"), (operand,)):
            return _term(operand, values)
        case ir.Unary("-", ir.Convert(ir.BinaryOperation("<", left, right))):
            return ("below", _term(left, values), _term(right, values))
        case ir.Unary("-", operand):
            return ("neg", _term(operand, values))
        case ir.BinaryOperation(sign, left, right):
            return _without_masks((sign, _term(left, values), _term(right, values)))
        case ir.Call(callee, arguments) if callee.name in _CALLS:
            return (_CALLS[callee.name], *(_term(x, values) for x in arguments))
    raise fault(f"there is no instruction for {node}")


def _without_masks(term: Term) -> Term:
    """Recognise the ways in which procedures choose by a mask."""
    match term:
        case ("&", ("sign", x), ("sign", y)):
            return ("sign", ("&", x, y))
        case ("^", x, ("&", ("^", same, y), ("sign" | "below", *_) as mask)) if same == x:
            return ("choose", mask, y, x)
        case ("-", ("^", x, ("sign" | "below", *_) as mask), int(c)):
            return ("choose", mask, ("-", (-1 - c) % _WORD, x), ("-", x, c))
        case ("+", ("^", x, ("sign" | "below", *_) as mask), 1):
            return ("choose", mask, ("neg", x), ("+", x, 1))
        case ("+", x, ("&", y, ("sign" | "below", *_) as mask)):
            return ("choose", mask, _without_masks(("+", x, y)), x)
        case ("-", x, ("below", *_) as mask):
            return ("adc", mask, x)
    return term


class _Selector:
    """Gives lines in which each value is written once: the opcode, its result, its operands."""

    def __init__(self, parameters: list[str]) -> None:
        self.wanted: list[Term] = []  # in the order of the source, which the code keeps
        self.names: dict[Term, str] = {name: name for name in parameters}
        self.lines: list[Line] = []
        self.flags: Term = None  # the mask that the flags stand for

    def select(self, results: dict[str, Term]) -> tuple[list[Line], dict[str, str]]:
        needed = {x for term in results.values() for x in _values_in(term)}
        for term in (x for x in self.wanted if x in needed):
            self.value(term)
        return self.lines, {name: self.names[term] for name, term in results.items()}

    def value(self, term: Term) -> str | int:
        if isinstance(term, int):
            return term - _WORD * (term >= _WORD // 2)
        if term not in self.names:
            line = self._line(term)
            self.names[term] = f"%{len(self.names)}"
            self.lines.append((line[0], self.names[term], *line[1:]))
        return self.names[term]

    def _line(self, term: Term) -> Line:
        if term[0] == "choose":
            chosen, otherwise = map(self.value, term[2:])
            return (f"cmov{self._test(term[1])}", otherwise, chosen)
        if term[0] == "adc":
            operand = self.value(term[2])
            self._test(term[1])
            self.flags = None
            return ("adc", operand, 0)
        opcode, operands = _OPCODES.get(term[0], term[0]), tuple(map(self.value, term[1:]))
        if opcode in ("shl", "shr") and isinstance(operands[1], str):
            return (f"{opcode}x", *operands)  # these leave the flags alone
        if opcode not in (*_OPCODES.values(), "neg", "tzcnt"):
            raise fault(f"there is no instruction for {opcode}")
        self.flags = ("below", *term[1:]) if opcode == "sub" else None
        if term == (">>", term[1], _TOP):
            self.flags = ("sign", term[1])
        return (opcode, *operands)

    def _test(self, mask: Term) -> str:
        operands = tuple(map(self.value, _tested(mask)))
        if self.flags != mask:
            self.lines.append(("test" if mask[0] == "sign" else "cmp", "", *operands))
            self.flags = mask
        return "nz" if mask[0] == "sign" else "b"


def _tested(mask: Term) -> tuple[Term, ...]:
    """The two words that give a mask's flags. Signs are tested in the lowest bit."""
    if mask[0] == "below":
        return tuple(mask[1:])
    parts = mask[1][1:] if mask[1][0] == "&" else (mask[1], ("<<", 1, _TOP))
    return tuple(x[1] if x[::2] == ("<<", _TOP) else (">>", x, _TOP) for x in parts)


def _values_in(term: Term) -> Iterator[Term]:
    """The term and its parts, but for masks, which live in the flags."""
    if isinstance(term, tuple):
        yield term
        parts = (*_tested(term[1]), *term[2:]) if term[0] in ("choose", "adc") else term[1:]
        yield from (x for part in parts for x in _values_in(part))


def _allocate(parameters: list[str], lines: list[Line], results: dict[str, str]) -> AssembledStep:
    """Give each value a register. A parameter keeps its own if it can, which saves copies."""
    live = [
        {*results.values(), *(x for line in lines[at + 1 :] for x in line[2:])}
        for at in range(len(lines))
    ]
    homes: dict[str | int, str] = {value: name for name, value in results.items()}
    for at, (opcode, result, *operands) in reversed(list(enumerate(lines))):
        if opcode in _MIRRORED and operands[0] in live[at] and operands[1] not in live[at]:
            operands.reverse()
            lines[at] = (_MIRRORED[str(opcode)], result, *operands)
        if result in homes and operands[0] not in live[at]:
            homes.setdefault(operands[0], homes[result])

    places: dict[str | int, str] = {name: name for name in parameters}
    code: list[Line] = []
    for (opcode, result, *operands), needed in zip(lines, live, strict=True):
        sources = [places.get(x, x) for x in operands]
        places = {value: place for value, place in places.items() if value in needed}
        if not result:
            code.append((opcode, *sources))
            continue
        busy = {*places.values(), *sources}
        spare = next(x for i in count() if (x := f"t{i}") not in busy)
        home, in_place = homes.get(result), opcode not in ("shlx", "shrx", "tzcnt")
        if home == sources[0] and operands[0] in needed:
            code.append(("mov", spare, sources[0]))
            places[operands[0]] = spare
        usable = {*parameters, sources[0], spare} - {*places.values(), *sources[1:]}
        target = next(x for x in (home, sources[0], spare) if isinstance(x, str) and x in usable)
        code += [("mov", target, sources[0])] * (in_place and sources[0] != target)
        code.append((opcode, target, *sources[in_place:]))
        places[result] = target
    scratch = dict.fromkeys(str(line[1]) for line in code if line[1] not in parameters)
    return AssembledStep(tuple(code), tuple(scratch), {x: places[y] for x, y in results.items()})
