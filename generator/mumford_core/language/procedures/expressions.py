"""Elaborates expressions. Whatever is more than an expression in C or Go becomes a statement."""

import ast
from collections import ChainMap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from mumford_core.ir import procedures as ir
from mumford_core.ir.procedures import Array, Expression, Number, Scalar, Slice, Struct, Type
from mumford_core.ir.procedures import type_text as text
from mumford_core.language.procedures.folding import OPERATORS, binary
from mumford_core.language.procedures.namespace import (
    KernelName,
    LaneKernelName,
    Namespace,
    Refused,
    WrittenProcedure,
    bare_name,
)
from mumford_core.language.procedures.overlap import may_overlap

Value = Any  # an `Expression`, or a constant that has no type yet

SIGNS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Mod: "%", ast.Pow: "**"},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
_FIELD_OPERATIONS = {"+": "field_add", "-": "field_sub", "*": "field_mul"}
_SCALARS = {x.value: x for x in Scalar}


class Expressions:
    def __init__(self, names: Namespace) -> None:
        self.names = names
        self.scope: ChainMap[str, Value] = ChainMap()
        self.block: list[ir.Statement] = []
        self.taken: set[str] = set()  # names that a temporary must avoid
        self.temporaries: set[ir.Variable] = set()

    @contextmanager
    def nested(self) -> Iterator[list[ir.Statement]]:
        """Gather statements in a new block, with a scope of its own."""
        outer, self.block, self.scope = self.block, [], self.scope.new_child()
        yield self.block
        self.block, self.scope = outer, self.scope.parents

    def fresh(self, stem: str) -> str:
        name = next(x for n in range(1, 10_000) if (x := f"{stem}{n}") not in self.taken)
        self.taken.add(name)
        return name

    def temporary(self, kind: Type) -> ir.Variable:
        self.temporaries.add(variable := ir.Variable(self.fresh("t"), kind))
        return variable

    def copy(self, value: Expression) -> ir.Variable:
        if isinstance(value.type, Slice):
            raise Refused("a slice overlaps a mutable argument, and cannot be copied")
        self.block.append(ir.Declare(variable := self.temporary(value.type), value))
        return variable

    def static(self, node: ast.expr) -> Value:
        value = self.value(node)
        if isinstance(value, Expression) and not isinstance(value, Number):
            raise Refused(f"{ast.unparse(node)} is not a constant")
        return value.value if isinstance(value, Number) else value

    def type(self, node: ast.expr) -> Type:
        if not isinstance(kind := self.value(node), Type):
            raise Refused(f"{ast.unparse(node)} is not a type")
        return kind

    def typed(self, value: Value, kind: Type | None = None) -> Expression:
        """Give a constant its type, or let an array and a slice stand for each other."""
        if isinstance(value, int):
            usual = Scalar.BOOL if isinstance(value, bool) else Scalar.SIZE
            kind = kind or (Scalar.INT if value < 0 else usual)
            return Number(self.names.wrapped(value, kind), kind)
        if not isinstance(value, Expression):
            raise Refused(f"{value!r} has no value at run time")
        if kind is None or value.type == kind:
            return value
        had = value.type
        if isinstance(kind, Array | Slice) and isinstance(had, Array | Slice):
            part = value if isinstance(value, ir.Part) else _whole(value)
            known = _constant_length(part)
            fits = isinstance(kind, Slice) or known in (None, kind.length)
            uncounted = isinstance(had, Slice) and not had.counted and part.stop is None
            if isinstance(kind, Array) and part.stop is None:
                stop = binary(self.names, "+", part.start, Number(kind.length, Scalar.SIZE))
                part = ir.Part(part.base, part.start, stop, kind)
            counts = isinstance(kind, Slice) and kind.counted
            if kind.element == had.element and fits and not (uncounted and counts):
                return ir.Part(part.base, part.start, part.stop, kind)
        raise Refused(f"expected {text(kind)}, but this is {text(had)}")

    def size(self, node: ast.expr) -> Expression:
        value = self.value(node)
        return self.typed(value, Scalar.SIZE) if isinstance(value, int) else self._to(value, _SIZE)

    def condition(self, node: ast.expr) -> Expression | bool:
        value = self.value(node)
        if isinstance(value, Expression) and value.type != Scalar.BOOL:
            value = self.operation("!=", value, 0)
        if isinstance(value, Number):
            return bool(value.value)
        return value if isinstance(value, Expression) else bool(value)

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name(name) if name in ir.CONTEXTS and name in self.names.values:
                return self.names[name]  # constants stand in for the context's members
            case ast.Name(name):
                for scope in self.scope.maps:
                    if name in scope:
                        return scope[name]
                return _SCALARS.get(name) or self.names[name]
            case ast.Tuple(parts):
                return tuple(map(self.static, parts))
            case ast.Attribute(base, name):
                return self.member(self.value(base), name)
            case ast.Subscript(base, index):
                return self._subscript(self.value(base), index)
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                if type(sign) in SIGNS:
                    return self.operation(SIGNS[type(sign)], self.value(left), self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                found = self.condition(operand)
                return not found if isinstance(found, bool) else negation(found)
            case ast.UnaryOp(ast.USub() | ast.Invert() as sign, operand):
                return self._unary("-" if isinstance(sign, ast.USub) else "~", self.value(operand))
            case ast.BoolOp(sign, parts):
                return self._logical(isinstance(sign, ast.And), parts)
            case ast.IfExp(test, then, otherwise):
                return self._conditional(self.condition(test), then, otherwise)
            case ast.Call(callee, arguments, []):
                return self._call(callee, arguments)
        raise Refused(f"procedures have no expression like {ast.unparse(node)}")

    def member(self, base: Value, name: str) -> Value:
        if not isinstance(base, Expression):
            return getattr(base, name)
        if not isinstance(base.type, Struct) or name not in dict(base.type.members):
            raise Refused(f"{text(base.type)} has no member {name}")
        return self._held_apart(base, name) or ir.Member(base, name, dict(base.type.members)[name])

    def _held_apart(self, base: Expression, key: str | int) -> Expression | None:
        return self.names.parts.get((base.name, key)) if isinstance(base, ir.Table) else None

    def element(self, base: Expression, index: Expression) -> Expression:
        assert isinstance(base.type, Array | Slice)
        if isinstance(base, ir.Part):
            return self.element(base.base, binary(self.names, "+", base.start, index))
        fixed = isinstance(base.type, Array) and isinstance(index, Number)
        if fixed and index.value >= base.type.length:  # type: ignore[union-attr]
            raise Refused(f"this index is past the end of a {text(base.type)}")
        own = self._held_apart(base, index.value) if isinstance(index, Number) else None
        return own or ir.Index(base, index, base.type.element)

    def _subscript(self, base: Value, index: ast.expr) -> Value:
        if isinstance(base, Type):
            if isinstance(index, ast.Slice) or getattr(index, "value", None) is ...:
                return Slice(base, counted=isinstance(index, ast.Slice))
            return Array(base, self.static(index))
        if not isinstance(base, Expression):
            return base[self.static(index)]
        if not isinstance(base.type, Array | Slice):
            raise Refused(f"{text(base.type)} is not an array")
        if not isinstance(index, ast.Slice):
            return self.element(base, self.size(index))
        whole = base if isinstance(base, ir.Part) else _whole(base)
        start, stop = (
            binary(self.names, "+", whole.start, self.size(bound)) if bound else default
            for bound, default in ((index.lower, whole.start), (index.upper, whole.stop))
        )
        assert start is not None
        counted = stop is not None or not isinstance(base.type, Slice) or base.type.counted
        return ir.Part(whole.base, start, stop, Slice(base.type.element, counted))

    def operation(self, sign: str, left: Value, right: Value) -> Value:
        typed = [x for x in (left, right) if isinstance(x, Expression)]
        if not typed:
            return OPERATORS[sign](left, right)
        kind = typed[0].type
        if kind == self.names.values.get("Fe"):
            return self._field_operation(sign, left, right)
        if sign == "*" and kind == self.names.values.get("LaneFe"):
            return self.apply(self.names["LANE_MUL"], [left, right])
        if sign in ("<<", ">>"):
            return binary(self.names, sign, self.typed(left), self.typed(right))
        left, right = (x if x in typed else self.typed(x, kind) for x in (left, right))
        return binary(self.names, sign, left, right)

    def _field_operation(self, sign: str, left: Value, right: Value) -> Value:
        if sign in _FIELD_OPERATIONS:
            return self.apply(self.names[_FIELD_OPERATIONS[sign]], [left, right])
        if (sign, right) == ("**", 2):
            return self.apply(self.names["field_sqr"], [left])
        if sign not in ("==", "!="):
            raise Refused(f"field elements have no operator {sign}")
        name, operands = ("field_is_zero", [left]) if right == 0 else ("field_equal", [left, right])
        return self.operation(
            "!=" if sign == "==" else "==", self.apply(self.names[name], operands), 0
        )

    def _unary(self, sign: str, operand: Value) -> Value:
        if isinstance(operand, int):
            return -operand if sign == "-" else ~operand
        if sign == "-" and operand.type == self.names.values.get("Fe"):
            return self.apply(self.names["field_neg"], [operand])
        if operand.type not in (Scalar.INT, Scalar.WORD, Scalar.U64):
            raise Refused(f"{sign} does not take a {text(operand.type)}")
        if isinstance(operand, Number):
            return self.typed(self._unary(sign, operand.value), operand.type)
        return ir.Unary(sign, operand, operand.type)

    def _logical(self, is_and: bool, parts: Sequence[ast.expr]) -> Expression | bool:
        result: Expression | bool = is_and
        for part in parts:
            with self.nested() as needed:
                found = self.condition(part)
            if isinstance(result, bool):
                self.block += needed
                result = found
            elif needed:  # these statements run only if the earlier parts leave the result open
                result = self.copy(result)
                needed.append(ir.Assign(result, self.typed(found)))
                self.block.append(ir.If(result if is_and else negation(result), tuple(needed)))
            elif not isinstance(found, bool):
                result = ir.BinaryOperation("and" if is_and else "or", result, found, Scalar.BOOL)
            if found is (not is_and):
                return found
        return result

    def _conditional(self, test: Expression | bool, then: ast.expr, otherwise: ast.expr) -> Value:
        if isinstance(test, bool):
            return self.value(then if test else otherwise)
        branches = []
        for node in (then, otherwise):
            with self.nested() as block:
                branches.append((block, self.value(node)))
        values = [value for _, value in branches]
        typed = [x for x in values if isinstance(x, Expression)] or [self.typed(min(values))]
        result = self.temporary(typed[0].type)
        first, second = ((*x, ir.Assign(result, self.typed(y, result.type))) for x, y in branches)
        self.block += [ir.Declare(result), ir.If(test, first, second)]
        return result

    def _to(self, value: Value, kind: Scalar) -> Expression:
        if isinstance(value, int | Number):
            return self.typed(int(value) if isinstance(value, int) else value.value, kind)
        if not isinstance(value.type, Scalar) or kind is Scalar.BOOL:
            raise Refused(f"{text(value.type)} cannot be converted to {kind}")
        return value if value.type is kind else ir.Convert(value, kind)

    def _call(self, callee: ast.expr, nodes: Sequence[ast.expr]) -> Value:
        arguments = [self.value(node) for node in nodes]
        match bare_name(callee), arguments:
            case "min" | "max" as sign, [left, right]:
                return self.operation(sign, left, right)
            case "len", [argument]:
                return self._length(argument)
            case "size_of", [kind]:
                return ir.size_of(kind, self.static(ast.Name("WORD_BITS")))
        match self.value(callee), arguments:
            case Scalar() as kind, [argument]:
                return self._to(argument, kind)
            case Array() | Struct() as kind, []:
                return ir.Zero(kind)
            case function, _:
                return self.apply(function, arguments)

    def _length(self, value: Value) -> Value:
        if not isinstance(value, Expression):
            return len(value)
        if isinstance(value.type, Array):
            return value.type.length
        if not (isinstance(value, ir.Variable) and isinstance(value.type, Slice)):
            raise Refused("len takes an array or a parameter")
        if not value.type.counted:
            raise Refused(f"{value.name} does not know its length")
        return ir.Length(value)

    def apply(self, function: object, arguments: Sequence[Value]) -> Value:
        """Call a procedure or a kernel for its one result. A kernel's flag is dropped."""
        callee, passed = self.bind(function, arguments)
        mutates = any(x.access is ir.Access.MUTABLE for x in callee.parameters)
        if len(callee.results) != 1 and not _is_kernel(function, callee):
            raise Refused(f"{callee.name} has {len(callee.results)} results")
        if isinstance(callee.results[-1], Scalar) and not mutates:
            return ir.Call(callee, passed, callee.results[0])
        return self.invoke(callee, passed)[-1]

    def invoke(self, callee: ir.Signature, passed: tuple[Expression, ...]) -> list[ir.Variable]:
        results = [self.temporary(kind) for kind in callee.results]
        self.block.append(ir.Invoke(callee, passed, tuple(results), tuple(results)))
        return results

    def bind(
        self, function: object, arguments: Sequence[Value]
    ) -> tuple[ir.Signature, tuple[Expression, ...]]:
        """Return the callee, and its arguments: typed, with the context, and free of overlaps."""
        function = self.names[function] if isinstance(function, str) else function
        if isinstance(function, KernelName):
            function = self.names.values.get(function.procedure, function)
        if isinstance(function, KernelName):
            callee = function.signature(self.names.struct("Fe"), self.names.struct("Curve"))
        elif isinstance(function, LaneKernelName):
            callee = function.signature(self.names.values.get("Lanes"))
        elif isinstance(function, ir.Signature):
            callee = function
        elif (
            isinstance(function, WrittenProcedure)
            and (named := _named(function, arguments)) is not None
        ):
            statics = [named.pop(name) for name in function.static_parameters]
            if any(isinstance(x, Expression) for x in statics):
                raise Refused(f"{function.node.name} takes a constant")
            callee, arguments = self.names.instance(function, tuple(statics)), [*named.values()]
        else:
            raise Refused("this is not a procedure of so many arguments")
        if context := callee.context:
            if context not in self.scope:
                raise Refused(f"{callee.name} needs a {context}")
            arguments = [self.scope[context], *arguments]
        if len(arguments) != len(callee.parameters):
            raise Refused(f"{callee.name} takes another number of arguments")
        passed = [self.typed(x, y.type) for x, y in zip(arguments, callee.parameters, strict=True)]
        passed = [self.copy(x) if isinstance(x, ir.Zero) else x for x in passed]
        mutable = [i for i, x in enumerate(callee.parameters) if x.access is ir.Access.MUTABLE]
        for i in mutable:
            self.require_writable(passed[i])
            for j, other in enumerate(passed):
                if j != i and _borrows(other, passed[i]):
                    if j in mutable:
                        raise Refused(f"two mutable arguments of {callee.name} overlap")
                    passed[j] = self.copy(other)
        return callee, tuple(passed)

    def require_writable(self, place: Expression) -> None:
        base = ir.root(place)
        writable = (ir.Access.LOCAL, ir.Access.MUTABLE)
        if not (isinstance(base, ir.Variable) and base.access in writable):
            raise Refused("this place cannot be written")


_SIZE = Scalar.SIZE


def _named(function: WrittenProcedure, arguments: Sequence[Value]) -> dict[str, Value] | None:
    """Return the value of each parameter, or None if the count of the arguments does not fit."""
    names, defaults = [x.arg for x in function.node.args.args], function.defaults
    if function.is_iterator or not 0 <= (lacking := len(names) - len(arguments)) <= len(defaults):
        return None
    return dict(zip(names, (*arguments, *defaults[len(defaults) - lacking :]), strict=True))


def _is_kernel(function: object, callee: ir.Signature) -> bool:
    return isinstance(function, KernelName) or ir.Mark.KERNEL in callee.marks


def negation(condition: Expression) -> Expression:
    opposites = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
    match condition:
        case ir.BinaryOperation(sign, left, right) if sign in opposites:
            return ir.BinaryOperation(opposites[sign], left, right, Scalar.BOOL)
        case ir.Unary("not", operand):
            return operand
    return ir.Unary("not", condition, Scalar.BOOL)


def _whole(array: Expression) -> ir.Part:
    stop = Number(array.type.length, _SIZE) if isinstance(array.type, Array) else None
    return ir.Part(array, Number(0, _SIZE), stop, array.type)


def _constant_length(part: ir.Part) -> int | None:
    if isinstance(part.start, Number) and isinstance(part.stop, Number):
        return part.stop.value - part.start.value
    return None


def _borrows(argument: Expression, mutable: Expression) -> bool:
    """Whether working out an argument reads memory that a mutable argument holds."""
    inner = {id(x.base) for x in ir.walk(argument) if isinstance(x, ir.Member | ir.Index | ir.Part)}
    places = (
        x for x in ir.walk(argument) if isinstance(x, ir.Variable | ir.Member | ir.Index | ir.Part)
    )
    return any(may_overlap(x, mutable, by_index=False) for x in places if id(x) not in inner)
