"""The expressions and calls of procedures, as C."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from mumford.printers.c.declarations import declaration, literal, pointer, safe_name
from mumford.printers.c.results import built_in_place
from mumford.printers.c.stack import Stack
from mumford_core.ir import procedures as ir
from mumford_core.ir.procedures import Access, Array, Expression, Mark, Scalar, Slice, Struct

_LEVELS = {"*": 3, "/": 3, "%": 3, "+": 2, "-": 2, "and": 0, "or": 0}
_LEVELS |= dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), 1)


class PrintingManner(NamedTuple):
    freestanding: bool = False  # whether copies call `runtime/freestanding.c`, and no C library
    small: bool = False  # whether a loop is never forced inline or unrolled
    direct: Mapping[str, Stack] = {}  # the kernels that are called by name, with their stacks
    steps: frozenset[str] = frozenset()  # the procedures that are, or call, a step in assembly
    given_path: frozenset[str] = frozenset()  # the procedures whose last parameter is the path


USUAL_MANNER = PrintingManner()


def reads_path(nodes: Iterable[ir.Statement | Expression], given_path: Container[str]) -> bool:
    """Whether a body calls a kernel through the path, or hands the path to a procedure."""
    callees = (x.callee for x in nodes if isinstance(x, ir.Invoke | ir.Call))
    return any(
        x.name in given_path or (Mark.KERNEL in x.marks and Mark.LANES not in x.marks)
        for x in callees
    )


def _helper(node: ir.BinaryOperation) -> str | None:
    """Name the function of `freestanding.c` for an operation that a small core lacks."""
    constant = node.right.value if isinstance(node.right, ir.Number) else None
    if node.type is Scalar.U64:
        shifts = {"<<": "left_64", ">>": "right_64"} if constant is None else {}
        return {"*": "product_64", **shifts}.get(node.operator)
    if node.type is Scalar.INT or (constant and constant.bit_count() == 1):
        return None
    return {"/": "quotient", "%": "remainder"}.get(node.operator)


class CExpressions:
    """Spells the values and addresses of one procedure, and names its results."""

    def __init__(
        self, procedure: ir.Procedure, vectors: str = "", manner: PrintingManner = USUAL_MANNER
    ) -> None:
        self.manner = manner
        self.signature, self.body, self.vectors = procedure.signature, procedure.body, vectors
        self.nodes = list(ir.walk(self.body))
        self.taken = {
            x.name for x in (*self.signature.parameters, *self.nodes) if isinstance(x, ir.Variable)
        }
        stored = [kind for kind in self.signature.results if not isinstance(kind, Scalar)]
        self.results = [
            ir.Variable(self._unused_name("r"), kind, Access.MUTABLE) for kind in stored
        ]
        self.path = self._unused_name("path")
        self.in_place = built_in_place(procedure)  # the variable that is spelt as the result

    def _unused_name(self, stem: str) -> str:
        name = next(
            x for n in range(1, 99) if (x := f"{stem}{n if n > 1 else ''}") not in self.taken
        )
        self.taken.add(name)
        return name

    def _call(
        self, callee: ir.Signature, arguments: Sequence[Expression], stored: Sequence[Expression]
    ) -> str:
        passed = [self._argument(*pair) for pair in zip(callee.parameters, arguments, strict=True)]
        split = bool(callee.context)
        passed[split:split] = map(self._address, stored)
        if Mark.LANES in callee.marks:
            passed = [*["NULL"] * (not split), *passed, "NULL", "NULL"]
            return f"mf_{callee.name}({', '.join(passed[:5])})"
        if callee.name in self.manner.direct and Mark.KERNEL in callee.marks:
            return f"mf_kernel_{callee.name}({', '.join(passed)})"
        if Mark.KERNEL in callee.marks:
            return f"{self.path}->{callee.name}({', '.join([*passed, 'NULL', 'NULL'][:5])})"
        passed += [self.path] * (callee.name in self.manner.given_path)
        return f"mf_{callee.name}({', '.join(passed)})"

    def _argument(self, parameter: ir.Variable, argument: Expression) -> str:
        kind, text = parameter.type, ""
        if isinstance(kind, Scalar) and parameter.access is Access.READ:
            return self._value(argument)
        nested = isinstance(kind, Array | Slice) and isinstance(kind.element, Array)
        if nested and parameter.access is Access.READ:  # C99 does not add this const by itself
            text = f"({pointer(kind, '', True)})"
        text += self._address(argument)
        return (
            f"{text}, {self._length(argument)}"
            if isinstance(kind, Slice) and kind.counted
            else text
        )

    def _length(self, value: Expression) -> str:
        if isinstance(value, ir.Variable):
            return f"{value.name}_len"
        assert isinstance(value, ir.Part)
        start, stop = value.start, value.stop or ir.Length(value.base)
        if isinstance(start, ir.Number) and isinstance(stop, ir.Number):
            return str(stop.value - start.value)
        if isinstance(stop, ir.BinaryOperation) and (stop.operator, stop.left) == ("+", start):
            return self._value(stop.right)
        whole = start == ir.Number(0, Scalar.SIZE)
        return self._value(stop if whole else ir.BinaryOperation("-", stop, start, Scalar.SIZE))

    def _address(self, place: Expression) -> str:
        """Return a pointer to a place. For an array that is a pointer to its first element."""
        if isinstance(place, ir.Part):
            whole, base = place.start == ir.Number(0, Scalar.SIZE), self._value(place.base)
            return base if whole else f"&{base}[{self._value(place.start)}]"
        text = self._value(place)
        if isinstance(place.type, Array | Slice):
            return text
        return text[1:] if text.startswith("*") else f"&{text}"

    def _value(self, node: Expression) -> str:
        match node:
            case ir.Number(value, kind):
                return literal(value, kind)
            case ir.Table(name):
                return f"mf_{name}"
            case ir.Variable() if node == self.in_place:
                return self._value(self.results[0])
            case ir.Variable(name, kind, access):
                by_pointer = access is Access.MUTABLE or (
                    access is Access.READ and isinstance(kind, Struct)
                )
                return (
                    f"*{safe_name(name)}"
                    if by_pointer and not isinstance(kind, Array | Slice)
                    else safe_name(name)
                )
            case ir.Member(base, name):
                text = self._value(base)
                if base.type == ir.register_of(base.type):
                    return f"({text})" if text[0] == "*" else text
                return (
                    f"{text[1:]}->{safe_name(name)}"
                    if text[0] == "*"
                    else f"{text}.{safe_name(name)}"
                )
            case ir.Index(base, index):
                return f"{self._value(base)}[{self._value(index)}]"
            case ir.Length(base):
                return self._length(base)
            case ir.Convert(operand, kind):
                return f"({declaration(kind, '')}){self._operand(operand, '')}"
            case ir.Unary(sign, operand, kind):
                negated = "0 - " if sign == "-" and kind is not Scalar.INT else sign
                return f"{'!' if sign == 'not' else negated}{self._operand(operand, '')}"
            case ir.BinaryOperation("min" | "max" as sign, left, right):
                a, b = (self._operand(x, "<") for x in (left, right))
                return f"{a} {'<' if sign == 'min' else '>'} {b} ? {a} : {b}"
            case ir.BinaryOperation(_, left, right) if self.manner.freestanding and _helper(node):
                return f"mf_{_helper(node)}({self._value(left)}, {self._value(right)})"
            case ir.BinaryOperation(sign, left, right, kind):
                if sign in ("<<", ">>") and isinstance(left, ir.Number):
                    left = ir.Convert(left, kind)
                spelt = {"and": "&&", "or": "||"}.get(sign, sign)
                return f"{self._operand(left, sign, True)} {spelt} {self._operand(right, sign)}"
            case ir.Call(callee, arguments):
                return self._call(callee, arguments, ())
        return self._address(node)

    def _operand(self, node: Expression, outer: str, is_left: bool = False) -> str:
        """Leave out brackets only where neither a reader nor a compiler's warning wants them."""
        text = self._value(node)
        if isinstance(node, ir.BinaryOperation):
            inner, level = _LEVELS.get(node.operator, -1), _LEVELS.get(outer, 9)
            chained = is_left and level != 1 and (inner == level > 1 or node.operator == outer)
            return text if inner > level or chained else f"({text})"
        return (
            f"({text})"
            if text.startswith(("0 - ", "-")) or (text[0] in "!~" and outer == "")
            else text
        )
