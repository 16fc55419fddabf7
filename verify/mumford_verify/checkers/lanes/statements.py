"""What the C of a vector routine computes, given the macros of `templates/lanes.c.j2`.

Equal operations on equal values get one number, so two values are equal if their numbers are. The
unit's name has been replaced by `@`.
"""

import re
from collections.abc import Iterator, Sequence

from mumford_core.ir.lanes import LANE, LaneDo, LaneKernel, LaneOp, LaneRoutine, Lanes
from mumford_verify.checkers.lanes.bounds import WrongRoutine

_TOKEN = re.compile(r"[\w@]+(?:\[\d+\])?|<<|>>|&=|\S")
_CELL = re.compile(r"(K|x\d+|r)\[(\d+)\]")
_EXCHANGES = {"MF_@_NEIGHBOURS": 1, "MF_@_PAIRS": 2}  # lane i takes the lane i ^ this number
_WITHOUT_EFFECT = {  # the rest of a declaration, a cast to void, a barrier and a delay
    "mf_@": r"[\w,]+",
    "(": r"void\)\w+",
    "MF_@_PIN": r"\(t\d+\)",
    "MF_@_BEAT": r"\(t\d+,\d+\)",
}
_OPERATORS = {LaneDo.ADD: "+", LaneDo.SUB: "-"}
_SHIFTS = {LaneDo.SHL: "<<", LaneDo.SHR: ">>"}


class VectorValues:
    """Numbers for the values of vectors with so many lanes that can differ."""

    def __init__(self, width: int, multiplier: int) -> None:
        self.width, self.multiplier = width, multiplier
        self._numbers: dict[tuple[object, ...], int] = {}
        self._unmasked: dict[object, object] = {}  # what each value was before a factor's mask
        self.zero, self._mask = self.constant((0,)), self.constant(((1 << multiplier) - 1,))

    def of(self, *term: object) -> int:
        number = self._numbers.setdefault(term, len(self._numbers))
        if term[0] == "&" and term[2] == self._mask:
            self._unmasked[number] = term[1]
        return number

    def product(self, name: str, x: int, y: int, start: int) -> int:
        """A multiplier reads only the low bits of a factor, so a mask of those changes nothing."""
        return self.of(name, self._unmasked.get(x, x), self._unmasked.get(y, y), start)

    def constant(self, lanes: Lanes) -> int:
        return self.of("constant", lanes * self.width if len(lanes) == 1 else lanes)

    def shuffle(self, x: int, y: int, lanes: Sequence[int]) -> int:
        return self.of("shuffle", *(((x, y)[i // self.width], i % self.width) for i in lanes))

    def results(self, routine: LaneRoutine, operands: Sequence[Sequence[int]] = ()) -> list[int]:
        """Return the terms of a routine's results.

        Without `operands`, the routine reads the operands of the function that holds it.
        """
        values: list[int] = []
        for op in routine.ops:
            if op.do is LaneDo.LOAD and operands:
                values.append(operands[op.number][op.lanes[0]])
            else:
                values.append(self._value(op, [values[i] for i in op.operands]))
        return [values[i] for i in routine.outputs]

    def of_kernel(self, kernel: LaneKernel) -> list[int]:
        """The limbs of a kernel's results, if one function makes all its calls."""
        limbs: list[list[int]] = []
        for step in kernel.steps:
            if step.routine:
                limbs.append(self.results(step.routine, [limbs[x] for x in step.operands]))
            elif step.place:
                (operand, index), size = step.place, len(step.positions)
                limbs.append([self.of(f"x{operand}", index * size + i) for i in range(size)])
            elif step.residue:
                raise WrongRoutine("has a run-time constant in a packed kernel")
            else:
                limbs.append([*map(self.constant, step.digits)])
        return [x for index in kernel.outputs for x in limbs[index]]

    def _value(self, op: LaneOp, x: list[int]) -> int:
        match op.do:
            case LaneDo.LOAD:
                return self.of(f"x{op.number}", op.lanes[0])
            case LaneDo.CONST:
                return self.constant(op.lanes)
            case LaneDo.ADD | LaneDo.SUB:
                return self.of(_OPERATORS[op.do], *x)
            case LaneDo.SHL | LaneDo.SHR:
                return self.of(_SHIFTS[op.do], x[0], op.number)
            case LaneDo.LOW | LaneDo.QUOTIENT:
                whole = self.product("MAC", x[0], x[1], self.zero) if x[1:] else x[0]
                return self.of("&", whole, self.constant(((1 << op.number) - 1,)))
            case LaneDo.FLIP:
                return self.of("^", x[0], self.constant(tuple(LANE * i for i in op.lanes)))
            case LaneDo.SHUFFLE:
                return self.shuffle(x[0], x[1], op.lanes)
            case LaneDo.MINUS | LaneDo.CHOOSE:
                return self.of(op.do, *x, op.lanes)
        if (op.do is LaneDo.MAC) != (self.multiplier == 32):
            raise WrongRoutine("has a product that its unit lacks")
        name = "MAC_HIGH" if op.do is LaneDo.MAC_HIGH else "MAC"
        return self.product(name, *[*x, self.zero][:3])


class Statements:
    """Runs the body of a routine, whose constants are `literals`."""

    def __init__(self, values: VectorValues, literals: Sequence[Lanes], body: str) -> None:
        self.values, self._literals = values, literals
        self._variables: dict[str, int] = {}
        self.stored: dict[int, int] = {}
        self.count = 0
        for statement in body.split(";")[:-1]:
            self._tokens = _TOKEN.findall(statement)[::-1]
            try:
                self._run()
            except (KeyError, IndexError, ValueError):
                raise WrongRoutine(f"has the unknown statement `{statement.strip()}`") from None
            self.count += 1

    def _run(self) -> None:
        first, variables = self._tokens.pop(), self._variables
        first = first.removesuffix("_STORED")  # it only says where a factor is read from
        if first in _WITHOUT_EFFECT:
            if not re.fullmatch(_WITHOUT_EFFECT[first], "".join(reversed(self._tokens))):
                raise ValueError
            return
        if first in ("MF_@_MUL", "MF_@_MAC", "MF_@_MAC_HIGH"):
            self._expect("(")
            name = self._tokens.pop()
            if name in self._tokens:  # a macro may clear its result before it reads the factors
                raise ValueError
            x, y = self._arguments(2)
            self._expect(")")
            start = self.values.zero if first == "MF_@_MUL" else variables[name]
            variables[name] = self.values.product(first[5:].replace("MUL", "MAC"), x, y, start)
        elif (sign := self._tokens.pop()) == "&=":
            variables[first] = self.values.of("&", variables[first], self._expression())
        elif sign == "=" and first.startswith("r["):
            self.stored[int(first[2:-1])] = self._expression()
        elif sign == "=" and re.fullmatch(r"t\d+", first):
            variables[first] = self._expression()
        else:
            raise ValueError
        if self._tokens:
            raise ValueError

    def _expression(self) -> int:
        """Read an expression.

        An expression has one operator at most, so no rule of precedence is needed.
        """
        left = self._operand()
        if not self._tokens or self._tokens[-1] in (",", ")"):
            return left
        if (sign := self._tokens.pop()) in _SHIFTS.values():
            return self.values.of(sign, left, int(self._tokens.pop(), 0))
        return self.values.of(sign, left, self._operand())

    def _operand(self) -> int:
        token, values = self._tokens.pop(), self.values
        if token in self._variables:
            return self._variables[token]
        if cell := _CELL.fullmatch(token):
            if cell[1] == "K":
                return values.constant(self._literals[int(cell[2])])
            if self.stored or cell[1] == "r":  # the result may lie over an operand
                raise ValueError
            return values.of(cell[1], int(cell[2]))
        if token == "MF_@_ZERO":
            return values.zero
        if token != "(":
            self._expect("(")
        value = self._expression() if token == "(" else self._macro(token)
        self._expect(")")
        return value

    def _macro(self, name: str) -> int:
        values, lanes = self.values, range(self.values.width)
        if name == "MF_@_CHOOSE":
            self._expect("c[0]")
            x, *literals = self._arguments(3)
            clear, taken = tuple(self._list()), tuple(self._list())
            if literals != [values.constant(clear), values.constant(taken)]:
                raise ValueError
            return values.of(LaneDo.CHOOSE, x, clear + taken)
        x = self._expression()
        if name in _EXCHANGES:
            return values.shuffle(x, x, [i ^ _EXCHANGES[name] for i in lanes])
        (y,) = self._arguments(1)
        if name in ("MF_@_PICK", "MF_@_MERGE"):
            return values.shuffle(x, y, [self._number() for _ in lanes])
        if name != "MF_@_MINUS":
            raise ValueError
        bits = self._number()
        return values.of(LaneDo.MINUS, x, y, tuple(bits >> i & 1 for i in lanes))

    def _arguments(self, count: int) -> Iterator[int]:
        for _ in range(count):
            self._expect(",")
            yield self._expression()

    def _number(self) -> int:
        self._expect(",")
        return int(self._tokens.pop(), 0)

    def _list(self) -> Iterator[int]:
        self._expect(",", "(")
        yield int(self._tokens.pop(), 0)
        while self._tokens[-1] != ")":
            yield self._number()
        self._expect(")")

    def _expect(self, *tokens: str) -> None:
        if any(self._tokens.pop() != token for token in tokens):
            raise ValueError
