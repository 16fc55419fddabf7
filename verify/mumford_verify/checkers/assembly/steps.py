"""Proves that the printed assembly of an `@assembled` procedure equals the procedure's body.

Both are run on linear forms modulo 2^64 in unknown words. Each sign and each comparison is an
unknown truth value, and every assignment of those is tried, so that a mask is always 0 or -1.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from mumford_core.errors import CheckFailed
from mumford_core.ir import procedures as ir

_WORD = 2**64
Form = frozenset[tuple[Any, int]]  # each unknown with its weight; the unknown of a constant is 1


def _sum(*terms: tuple[int, Form]) -> Form:
    total: Counter[Hashable] = Counter()
    for factor, form in terms:
        total.update({unknown: factor * weight for unknown, weight in form})
    return frozenset((x, weight % _WORD) for x, weight in total.items() if weight % _WORD)


def _word(unknown: Hashable, weight: int = 1) -> Form:
    return _sum((weight, frozenset({(unknown, 1)})))


_ZERO, _ONE, _ONES, _TOP = _word(1, 0), _word(1, 1), _word(1, -1), _word(1, 63)


def _parts(form: Form, sign: str) -> frozenset[Form]:
    """The operands of a chain of `&` or of `^`."""
    match tuple(form):
        case (((same, parts), 1),) if same == sign:
            return frozenset(parts)
    return frozenset({form})


def _shifted_sign(form: Form) -> Form | None:
    """Return x if the form is x >> 63."""
    match tuple(form):
        case (((">>", x, count), 1),) if count == _TOP:
            return frozenset(x)
    return None


def _apply(sign: str, a: Form, b: Form = _ZERO) -> Form:
    if sign in ("+", "-"):
        return _sum((1, a), (1 if sign == "+" else -1, b))
    if sign == "&":
        parts = (_parts(a, sign) | _parts(b, sign)) - {_ONES}
        parts = frozenset({_ZERO}) if _ZERO in parts else parts or frozenset({_ONES})
    elif sign == "^" and _ONES in (a, b):
        return _sum((1, _ONES), (-1, b if a == _ONES else a))
    elif sign == "^":
        parts = (_parts(a, sign) ^ _parts(b, sign)) - {_ZERO} or frozenset({_ZERO})
    else:
        return _word((sign, a, b))
    return _word((sign, parts)) if len(parts) > 1 else next(iter(parts))


class _Undecided(Exception):
    """The run has met a condition, its one argument, that has no truth value yet."""


class _StepsRun:
    def __init__(self, truths: dict[Hashable, bool]) -> None:
        self.truths = truths

    def holds(self, *condition: Hashable) -> bool:
        if condition not in self.truths:
            raise _Undecided(condition)
        return self.truths[condition]

    def is_negative(self, a: Form) -> bool:
        return all(self.holds("sign", part) for part in _parts(a, "&"))

    def is_one(self, a: Form) -> bool:
        """Whether a word is 1. It must be 0 otherwise: an `&` with 1 or with a shifted sign."""
        parts = _parts(a, "&")
        signs = {x: sign for x in parts if (sign := _shifted_sign(x)) is not None}
        if not signs and _ONE not in parts:
            raise CheckFailed("a step tests more than one bit")
        tops = (signs[x] if x in signs else _apply("<<", x, _TOP) for x in parts - {_ONE})
        return all(map(self.is_negative, tops))

    def value(self, node: ir.Expression, values: dict[str, Form]) -> Form:
        def of(*nodes: ir.Expression) -> list[Form]:
            return [self.value(x, values) for x in nodes]

        match node:
            case ir.Number(number):
                return _word(1, number)
            case ir.Variable(name):
                return values[name]
            case ir.Convert(operand, ir.Scalar.WORD):
                return self.value(operand, values)
            case ir.Unary("-", operand):
                return _apply("-", _ZERO, *of(operand))
            case ir.BinaryOperation("<", left, right) if left.type is ir.Scalar.WORD:
                return _word(1, self.holds("<", *of(left, right)))
            case ir.BinaryOperation(
                "+" | "-" | "&" | "^" | "<<" | ">>" as sign, a, b, ir.Scalar.WORD
            ):
                return _apply(sign, *of(a, b))
            case ir.Call(ir.Signature("word_barrier"), (operand,)):
                return self.value(operand, values)
            case ir.Call(ir.Signature("word_sign_mask"), (operand,)):
                return _ONES if self.is_negative(*of(operand)) else _ZERO
            case ir.Call(ir.Signature("word_shift_signed" | "word_trailing_zeros_vartime" as name)):
                return _apply(name, *of(*node.arguments))
        raise CheckFailed(f"the checker of steps does not know {node}")

    def body(self, procedure: ir.Procedure) -> dict[str, Form]:
        values = {x.name: _word(x.name) for x in procedure.signature.parameters}
        for statement in procedure.body:
            match statement:
                case ir.Declare(ir.Variable(x), value) | ir.Assign(ir.Variable(x), value) if value:
                    values[x] = self.value(value, values)
                case ir.Return((value,)):
                    values["return"] = self.value(value, values)
                case _ if not isinstance(statement, ir.Comment):
                    raise CheckFailed(f"the checker of steps does not know {statement}")
        return values

    def assembly(self, procedure: ir.Procedure, text: str) -> dict[str, Form]:
        """Run the printed C: the copies in, the instructions, and the copies out."""
        values = {x.name: _word(x.name) for x in procedure.signature.parameters}
        copied = re.findall(r"_word (\w+)_ = \(\w+_word\)\*?(\w+);", text)
        given = {x for x, y in re.findall(r'\[(\w+)\] "(?:\+&)?r"\((\w+)_\)', text) if x == y}
        writable = {x for x, y in re.findall(r'\[(\w+)\] "[+=]&r"\((\w+)_\)', text) if x == y}
        registers, flags = {x: values[y] for x, y in copied if x in given}, ("", _ZERO, _ZERO)
        for opcode, operands in map(_instruction, re.findall(r'(?m)^\s*"(.*)\\n"$', text)):
            read = operands[opcode in _WRITE_ONLY :]
            a, b = (*(registers[x] if isinstance(x, str) else _word(1, x) for x in read), _ZERO)[:2]
            if opcode in ("cmovb", "cmovae") and flags[0] in ("cmp", "sub"):
                result = b if self.holds("<", *flags[1:]) == (opcode == "cmovb") else a
            elif opcode in ("cmovnz", "cmovz") and flags[0] in ("test", "shr"):
                tested = _apply(_MEANINGS.get(flags[0], "&"), *flags[1:])
                result = b if self.is_one(tested) == (opcode == "cmovnz") else a
            elif opcode == "adc" and flags[0] in ("cmp", "sub"):
                result = _sum((1, a), (1, b), (1, _word(1, self.holds("<", *flags[1:]))))
            elif opcode == "neg":
                result = _apply("-", _ZERO, a)
            else:
                result = a if opcode in ("mov", "cmp", "test") else _apply(_MEANINGS[opcode], a, b)
            if "mov" not in opcode and opcode not in ("shlx", "shrx"):
                flags = (opcode, a, b)
            if opcode not in ("cmp", "test"):
                if operands[0] not in writable:
                    raise CheckFailed(f"{opcode} writes {operands[0]}, which is not an output")
                registers[operands[0]] = result
        copies = re.findall(r"(?:\*(\w+) =|return) (\w+)_;", text)
        return values | {name or "return": registers[register] for name, register in copies}


_WRITE_ONLY = ("mov", "shlx", "shrx", "tzcnt")  # these do not read their first operand
_MEANINGS = {"add": "+", "sub": "-", "and": "&", "shl": "<<", "shlx": "<<", "shr": ">>"}
_MEANINGS |= {"shrx": ">>", "sar": "word_shift_signed", "tzcnt": "word_trailing_zeros_vartime"}


def _instruction(text: str) -> tuple[str, Sequence[Any]]:
    """Read Intel's dialect, once AT&T's is seen to say the same."""
    found = re.fullmatch(r"(\w+) \{(.*)\|(.*)\}", text)
    intel = found[3].split(", ") if found else []
    if not found or found[2].split(", ") != [x if x[0] == "%" else f"${x}" for x in intel[::-1]]:
        raise CheckFailed(f"the two dialects of `{text}` differ")
    return found[1], [x[2:-1] if x[0] == "%" else int(x) for x in intel]


def check_printed_step(procedure: ir.Procedure, source: str) -> bool:
    """Check the procedure's function in a C file, and return whether the file has one."""
    found = re.search(rf"(?s)_{procedure.signature.name}\(int [^{{]*(.*?)\n}}", source)
    if found:
        check_step(procedure, found[1].partition("#endif")[0])
    return bool(found)


def check_step(procedure: ir.Procedure, text: str) -> None:
    """Raise CheckFailed unless the printed block gives the procedure's results in every case."""
    signature = procedure.signature
    results = [x.name for x in signature.parameters if x.access is ir.Access.MUTABLE]
    results += ["return"] * len(signature.results)
    waiting: list[dict[Hashable, bool]] = [{}]
    while waiting:
        run = _StepsRun(waiting.pop())
        try:
            expected, got = run.body(procedure), run.assembly(procedure, text)
        except _Undecided as undecided:
            waiting += [{**run.truths, undecided.args[0]: truth} for truth in (False, True)]
            continue
        except KeyError as unknown:
            raise CheckFailed(f"{signature.name}: the assembly uses {unknown} wrongly") from None
        for name in (name for name in results if expected[name] != got.get(name)):
            raise CheckFailed(f"{signature.name}: the assembly gives another {name}")
