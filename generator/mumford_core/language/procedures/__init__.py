"""The language of procedures: from `.proc` files and a curve's constants to the typed form.

`docs/procedures.md` describes the language.
"""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace

from mumford_core.ir.procedures import (
    Array,
    Data,
    Expression,
    Index,
    Number,
    ProcedureFile,
    Scalar,
    Struct,
    Table,
    Type,
)
from mumford_core.language.procedures.claims import ghost_function, stated_claim
from mumford_core.language.procedures.expressions import Expressions
from mumford_core.language.procedures.namespace import (
    Constant,
    FieldCopy,
    KernelName,
    LaneKernelName,
    Namespace,
    Refused,
    SourceFile,
    VectorCopy,
    WrittenProcedure,
    read_source,
    snake_case,
)
from mumford_core.language.procedures.statements import elaborate_function

__all__ = ["Constant", "FieldCopy", "KernelName", "LaneKernelName", "VectorCopy", "elaborate"]


def elaborate(
    paths: Iterable[Path | SourceFile | VectorCopy | FieldCopy],
    constants: Mapping[str, Constant],
    element: Callable[[int], Sequence[int]],
) -> tuple[ProcedureFile, ...]:
    """Elaborate files in order. `element` gives the words that hold a field element."""
    names, units = Namespace(dict(constants), element, elaborate_function), []
    for path in paths:
        if isinstance(path, VectorCopy | FieldCopy):
            units.append(_copy(names, path))
            continue
        source = path if isinstance(path, SourceFile) else read_source(path)
        names.context, names.definitions = "", []
        _top_level(names, source, source.tree.body)
        units.append(ProcedureFile(source.name, _doc(source.tree), tuple(names.definitions)))
    return tuple(units)


def _copy(outer: Namespace, copy: VectorCopy | FieldCopy) -> ProcedureFile:
    names = outer.within(copy)
    for source in map(read_source, copy.paths):
        names.context = ""
        _top_level(names, source, source.tree.body)
    outer.adopt(names, copy.group)
    if isinstance(copy, FieldCopy):
        return ProcedureFile(copy.name, copy.doc, tuple(names.definitions))
    return ProcedureFile(copy.name, _doc(source.tree), tuple(names.definitions), copy.vectors)


def _top_level(names: Namespace, source: SourceFile, nodes: Sequence[ast.stmt]) -> None:
    constant = Expressions(names)
    for node in nodes:
        with source.blamed(node):
            match node:
                case ast.Expr(ast.Constant(str())):
                    pass
                case ast.If(test, body, otherwise):
                    _top_level(names, source, body if constant.static(test) else otherwise)
                case ast.Assign([ast.Name("CONTEXT")], value):
                    names.context = str(constant.static(value))
                case ast.Assign([ast.Name(name)], value):
                    names.define(name, constant.static(value))
                case ast.AnnAssign(ast.Name(name), ast.Subscript(ast.Name("Apart"), whole), value):
                    assert value
                    _apart(names, name, constant.type(whole), constant.static(value))
                case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                    kind, doc = constant.type(annotation), " ".join(source.comments_on(node))
                    data = names.data(constant.static(value), kind)
                    names.define(name, _table(names, name.lower(), kind, data, doc))
                case ast.ClassDef(name, body=body, decorator_list=decorators):
                    claims = {x: stated_claim(x, source.name, names.values) for x in body}
                    members = tuple(_members(constant, [x for x in body if not claims[x]]))
                    meaning = next(filter(None, claims.values()), None)
                    declared = [ast.unparse(x) for x in decorators] == ["declared"]
                    struct = Struct(
                        names.unique(snake_case(name)), members, _doc(node), declared, meaning
                    )
                    names.define(name, struct)
                    names.definitions.append(struct)
                case ast.FunctionDef(name, decorator_list=[ast.Name("ghost")]):
                    names.define(name, ghost_function(node, source.name, names.values))
                case ast.FunctionDef(name):
                    function = WrittenProcedure(node, source, names.context)
                    names.define(name, function)
                    is_whole = len(function.static_parameters) == len(function.defaults)
                    if is_whole and not function.is_iterator:
                        names.instance(function, function.defaults)
                case _:
                    raise Refused("this statement cannot stand at the top level")


def _apart(names: Namespace, name: str, kind: Type, value: object) -> None:
    """Define a constant whose parts have tables of their own. A structure has none as a whole."""
    data = names.data(value, kind)
    if not isinstance(kind, Struct):
        return names.define(name, _part(names, name.lower(), kind, data))
    assert isinstance(data, tuple)
    pairs = zip(kind.members, data, strict=True)
    members = {key: _part(names, f"the_{name}_{key}", own, part) for (key, own), part in pairs}
    names.define(name, SimpleNamespace(**members))


def _part(names: Namespace, name: str, kind: Type, data: Data) -> Expression:
    """Return a scalar as a number, and else a table, which equal parts share.

    A field element stays whole. An entry of an array is held as an array of one, so that a
    kernel's only constant can be the curve's coefficient.
    """
    if isinstance(data, int):
        assert isinstance(kind, Scalar)
        return Number(data, kind)
    if equal := names.equal_tables.get((kind, data)):
        return equal
    table = _table(names, name, kind, data, "")
    if isinstance(kind, Struct) and kind is not names.values.get("Fe"):
        for (key, own), part in zip(kind.members, data, strict=True):
            names.parts[table.name, key] = _part(names, f"{name}_{key}", own, part)
    elif isinstance(kind, Array) and isinstance(entry := kind.element, Struct):
        for i, part in enumerate(data):
            row = _part(names, f"{name}_{i}", Array(entry, 1), (part,))
            first = Index(row, Number(0, Scalar.SIZE), entry)
            names.parts[table.name, i] = names.equal_tables.get((entry, part), first)
    return table


def _table(names: Namespace, name: str, kind: Type, data: Data, doc: str) -> Table:
    names.definitions.append(table := Table(names.unique(name), kind, data, doc))
    names.equal_tables.setdefault((kind, data), table)
    return table


def _members(constant: Expressions, nodes: Sequence[ast.stmt]) -> Iterable[tuple[str, Type]]:
    for node in nodes:
        match node:
            case ast.AnnAssign(ast.Name(name), annotation, None):
                yield name, constant.type(annotation)
            case ast.If(test, body, otherwise):
                yield from _members(constant, body if constant.static(test) else otherwise)
            case ast.Expr(ast.Constant(str())):
                pass
            case _:
                raise Refused("a structure holds only members with their types")


def _doc(node: ast.Module | ast.ClassDef) -> str:
    return ast.get_docstring(node) or ""
