"""The source files of procedures, and the names that they share."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace

from mumford_core.errors import fault
from mumford_core.ir.procedures import (
    Access,
    Array,
    Data,
    Definition,
    Expression,
    Mark,
    Procedure,
    Scalar,
    Signature,
    Struct,
    Table,
    Type,
    Variable,
    type_text,
)

_LIMITS = {
    Scalar.SIZE: range(2**32),
    Scalar.INT: range(-(2**31), 2**31),
    Scalar.BOOL: range(2),
    Scalar.DIGIT: range(-128, 128),
}
_STRING_OR_COMMENT = re.compile(r"""(?s)("{3}|'{3}|"|')(?:\\.|[^\\])*?\1|#[^\n]*""")


class Refused(Exception):
    """A procedure breaks a rule of the language. `SourceFile.blamed` adds the place."""


@dataclass(frozen=True)
class KernelName:
    """A constant that stands for a kernel, with the number of elements in each of its arrays."""

    name: str
    operands: tuple[int, ...]
    results: int

    @property
    def procedure(self) -> str:
        """The name of the procedure that is called in its place, if there is one."""
        return f"kernel_{self.name}"

    def signature(self, element: Struct, curve: Struct) -> Signature:
        operands = zip("abc", (Array(element, n) for n in self.operands), strict=False)
        parameters: list[tuple[str, Type]] = [("C", curve), *operands]
        variables = tuple(Variable(name, kind, Access.READ) for name, kind in parameters)
        results = (Scalar.INT, Array(element, self.results))
        return Signature(self.name, variables, results, frozenset({Mark.KERNEL}))


@dataclass(frozen=True)
class LaneKernelName:
    """A constant that stands for a kernel on vectors, with the types that it takes and gives."""

    name: str
    operands: tuple[Type, ...]
    result: Type

    def signature(self, lanes: object = None) -> Signature:
        """The kernel's signature. It has a context only if `lanes` holds run-time constants."""
        context: list[tuple[str, Type]] = [("M", lanes)] if isinstance(lanes, Struct) else []
        pairs = (*context, *zip("abc", self.operands, strict=False))
        parameters = tuple(Variable(name, kind, Access.READ) for name, kind in pairs)
        return Signature(
            self.name, parameters, (self.result,), frozenset({Mark.KERNEL, Mark.LANES})
        )


# What Python may hand to procedures under a name. They index a tuple, and look into a mapping.
Constant = (
    int
    | str
    | bytes
    | Type
    | KernelName
    | LaneKernelName
    | tuple["Constant", ...]
    | Mapping[str, "Constant"]
    | None
)


@dataclass(frozen=True)
class VectorCopy:
    """Files that are elaborated once more for one vector unit, in a namespace of their own.

    That namespace joins the tuple in the constant `group`, through which other files reach it.
    """

    name: str
    vectors: str
    group: str
    paths: tuple[Path, ...]
    constants: Mapping[str, Constant]
    types: tuple[Struct, ...]  # the structures that its kernels take
    rename: Callable[[str], str]  # makes the name of a definition unique in the output


@dataclass(frozen=True)
class FieldCopy:
    """Files that are elaborated once more for a second field, whose names hide the first one's.

    Their procedures take no context: the files define `field` as a table. The namespace joins the
    tuple in the constant `group`.
    """

    name: str
    doc: str
    group: str
    paths: tuple[Path, ...]
    constants: Mapping[str, Constant]
    element: Callable[[int], Sequence[int]]
    rename: Callable[[str], str]


@dataclass(frozen=True, eq=False)
class SourceFile:
    name: str
    tree: ast.Module
    comments: dict[int, tuple[str, bool]]  # by line: the text, and whether it stands alone

    def comments_on(self, node: ast.stmt) -> list[str]:
        """Return the comments just above a statement, and the one that ends its first line."""
        first = node.lineno
        while self.comments.get(first - 1, ("", False))[1]:
            first -= 1
        return [self.comments[x][0] for x in range(first, node.lineno + 1) if x in self.comments]

    @contextmanager
    def blamed(self, node: ast.stmt) -> Iterator[None]:
        try:
            yield
        except Refused as reason:
            raise fault(f"{self.name}:{node.lineno}: {reason}") from None


@cache
def read_source(path: Path) -> SourceFile:
    text = path.read_text(encoding="utf-8")
    comments = {}
    for found in (x for x in _STRING_OR_COMMENT.finditer(text) if x[0][0] == "#"):
        *earlier, code = text[: found.start()].split("\n")
        comments[len(earlier) + 1] = (found[0][1:].strip(), not code.strip())
    return SourceFile(path.name, ast.parse(text, path.name), comments)


@dataclass(frozen=True, eq=False)
class WrittenProcedure:
    """A procedure as it is written, before its `Static` parameters have values."""

    node: ast.FunctionDef
    source: SourceFile
    context: str  # "curve", "field" or ""

    @cached_property
    def static_parameters(self) -> list[str]:
        parameters = self.node.args.args
        return [x.arg for x in parameters if bare_name(x.annotation) == "Static"]

    @cached_property
    def defaults(self) -> tuple[object, ...]:
        """The values of the last parameters, where a call leaves them out."""
        return tuple(map(ast.literal_eval, self.node.args.defaults))

    @property
    def is_iterator(self) -> bool:
        return "iterator" in map(bare_name, self.node.decorator_list)


@dataclass
class Namespace:
    values: dict[str, object]
    element: Callable[[int], Sequence[int]]
    elaborate: Callable[["Namespace", WrittenProcedure, tuple[object, ...]], Procedure]
    context: str = ""  # the CONTEXT of the file being read
    definitions: list[Definition] = field(default_factory=list)  # made so far in that file
    _instances: dict[tuple[object, ...], Signature | None] = field(default_factory=dict)
    copy: VectorCopy | FieldCopy | None = None
    # What stands for a member or an entry of a table that is held apart, by the table's name.
    parts: dict[tuple[str, str | int], Expression] = field(default_factory=dict)
    equal_tables: dict[tuple[Type, Data], Table] = field(default_factory=dict)  # the first of each

    def within(self, copy: VectorCopy | FieldCopy) -> "Namespace":
        """Return the namespace of a copy, which sees all that has been defined so far."""
        inner = Namespace(dict(self.values), self.element, self.elaborate, copy=copy)
        inner._instances = dict(self._instances)
        if isinstance(copy, FieldCopy):
            inner.element = copy.element
        else:
            inner.definitions = [*copy.types]
        for name, value in copy.constants.items():
            inner.define(name, value)
        return inner

    def adopt(self, inner: "Namespace", group: str) -> None:
        """Add a finished copy to its group. Its own procedures need not be made again."""
        known = self[group]
        assert isinstance(known, tuple)
        self.values[group] = (*known, SimpleNamespace(**inner.values))
        self._instances |= {key: x for key, x in inner._instances.items() if len(key) == 1}

    def unique(self, name: str) -> str:
        """Return the name that a definition has in the output."""
        return self.copy.rename(name) if self.copy else name

    def context_of(self, function: WrittenProcedure) -> str:
        """A procedure from another file that lanes make for their own types computes in theirs."""
        if isinstance(self.copy, FieldCopy):
            return ""
        borrowed = self.copy and function.source.name not in (x.name for x in self.copy.paths)
        return self.context if borrowed and function.context else function.context

    def define(self, name: str, value: object) -> None:
        if name in self.values and not isinstance(self.copy, FieldCopy):
            raise Refused(f"{name} is defined twice")
        self.values[name] = value

    def __getitem__(self, name: str) -> object:
        if name not in self.values:
            raise Refused(f"{name} is not defined here")
        return self.values[name]

    def struct(self, name: str) -> Struct:
        found = self[name]
        assert isinstance(found, Struct)
        return found

    def instance(self, function: WrittenProcedure, statics: tuple[object, ...]) -> Signature:
        """Return the procedure for these values of the `Static` parameters, made on first use."""
        key = (function, *statics)
        if key not in self._instances:
            self._instances[key] = None
            procedure = self.elaborate(self, function, statics)
            self.definitions.append(procedure)
            self._instances[key] = procedure.signature
        if not (signature := self._instances[key]):
            raise Refused(f"{function.node.name} calls itself")
        return signature

    def wrapped(self, value: int, kind: Type) -> int:
        """Return a number as a scalar type holds it. Only the unsigned words wrap round."""
        word_bits = self["WORD_BITS"]
        assert isinstance(word_bits, int)
        bits = {Scalar.WORD: word_bits, Scalar.U64: 64, Scalar.BYTE: 8}
        if isinstance(kind, Scalar) and kind in bits:
            return value % (1 << bits[kind])
        if not isinstance(kind, Scalar) or value not in _LIMITS[kind]:
            raise Refused(f"{value} is not a {type_text(kind)}")
        return int(value)

    def data(self, value: object, kind: Type) -> Data:
        """Check the data of a table against its type. An array that is too short ends in zeros."""
        if isinstance(value, int):
            is_element = isinstance(kind, Struct) and kind is self.values.get("Fe")
            return (tuple(self.element(value)),) if is_element else self.wrapped(value, kind)
        if isinstance(value, Sequence) and isinstance(kind, Array) and len(value) <= kind.length:
            given = (self.data(part, kind.element) for part in value)
            return (*given, *[zero_data(kind.element)] * (kind.length - len(value)))
        if isinstance(value, Sequence) and isinstance(kind, Struct):
            pairs = zip(value, kind.members, strict=True)
            return tuple(self.data(part, member) for part, (_, member) in pairs)
        raise Refused(f"this data is not a {type_text(kind)}")


def bare_name(node: ast.expr | None) -> str:
    """Return the name that an expression is, or "" if it is anything else."""
    return node.id if isinstance(node, ast.Name) else ""


def zero_data(kind: Type) -> Data:
    if isinstance(kind, Array):
        return (zero_data(kind.element),) * kind.length
    return tuple(zero_data(x) for _, x in kind.members) if isinstance(kind, Struct) else 0


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
