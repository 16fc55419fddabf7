"""From a compiled module to the files of a Go package."""

from collections.abc import Iterator, Sequence
from functools import partial

from mumford.algorithms.module import Module
from mumford.printers.base import Compiled, Printed
from mumford.printers.c.render import templates_in
from mumford.printers.go import interface
from mumford.printers.go.arithmetic import GoArithmetic
from mumford.printers.go.interface import GoExport, PackageInterface
from mumford.printers.go.names import Package, function_name, global_name
from mumford.printers.go.procedures import definition
from mumford.printers.go.text import KEYWORDS, build_line, comment, file_head, joined, source_file
from mumford.printers.go.user_kernels import kernel_function
from mumford.printers.shared.reach import context_table, name_of, reach, subject_text
from mumford_core.errors import BadInput, Place
from mumford_core.ir import procedures as ir
from mumford_core.options import Family, Options
from mumford_core.resources import RUNTIME, TEMPLATES

_TEMPLATES = templates_in(TEMPLATES / "go")
_UNIMPORTABLE = {*KEYWORDS, "main", "init", "documentation"}


def print_go(compiled: Compiled) -> Printed:
    module, prefix = compiled.module, compiled.module.options.prefix
    _check_options(module.options)
    field, is_family = module.field, isinstance(module.subject, Family)
    words = _TEMPLATES.get_template("words.go.j2").render(bits=field.word_bits, binary=field.binary)
    found = reach(compiled, lambda callee: f"\nfunc {function_name(callee)}(" in words)
    offered = [GoExport.of(*pair) for pair in found.functions]
    definitions = [x for unit in found.units for x in unit.definitions]
    public = {x.name for each in offered for x in each.structures}
    public |= {"fe"} if found.user_kernels else set()
    taken = {*map(global_name, map(name_of, definitions))}
    taken |= {*map(function_name, found.external.values())}
    package = Package({*public, *["curve"] * is_family}, taken)
    arithmetic = GoArithmetic(compiled, package, found.external)

    head = file_head(compiled.head)
    file = partial(source_file, head[:2], f"package {prefix}")
    types = [x for x in definitions if isinstance(x, ir.Struct) and x.name in package.public]
    api = [*_api(module, package, types, offered)]
    for each in (x for x in found.exports if x.sets_up):
        api.append(interface.set_up_method(found.procedures[each.body.name].signature))
    context = "c" if is_family else f"&{global_name(context_table(module))}"
    api += [kernel_function(*x, context, joined(api)) for x in found.user_kernels]
    plain = [_runtime("clmul.go")] if field.binary else []  # for builds without assembly
    everywhere = [] if arithmetic.architectures else plain
    files = {
        "api.go": source_file(head, _package_clause(module), api),
        "algorithms.go": file(_algorithms(found.units, package, types)),
        "arith.go": file([words.splitlines(), *arithmetic.portable(), *everywhere]),
    }
    for name in arithmetic.architectures:
        own = [f"cpu_{name}"] if arithmetic.flags(name) else []
        own += [f"clmul_{name}"] if field.binary else []
        declarations = [*(_runtime(f"{x}.go") for x in own), *arithmetic.chosen(name)]
        code = [*(_runtime(f"{x}.s") for x in own), *arithmetic.assembly(name)]
        files[f"arith_{name}.go"] = file(declarations, "gc && !purego")
        opening = [head[:2], build_line("gc && !purego"), ['#include "textflag.h"']]
        files[f"arith_{name}.s"] = joined([*opening, *code])
    if arithmetic.architectures:
        others = " && ".join(f"!{name}" for name in arithmetic.architectures)
        others = f"({others})" if arithmetic.architectures[1:] else others
        generic = [*plain, *arithmetic.chosen("")]
        files["arith_generic.go"] = file(generic, f"{others} || !gc || purego")
    return Printed(
        files,
        notes=tuple(found.notes),
        parts=found.parts,
        routines=tuple(arithmetic.printed),
        exports=found.exports,
        procedures=found.procedures,
    )


def module_file(prefix: str) -> str:
    """Return the `go.mod` of a package that stands by itself."""
    return f"module example.com/{prefix}\n\ngo 1.21\n"


def _check_options(options: Options) -> None:
    if options.prefix in _UNIMPORTABLE:
        cause = f"Go cannot import a package named '{options.prefix}'; choose another prefix"
        raise BadInput(cause, Place("--prefix"))


def _runtime(name: str) -> list[str]:
    return (RUNTIME / "go" / name).read_text(encoding="utf-8").splitlines()


def _package_clause(module: Module) -> str:
    paragraphs = [
        f"Package {module.options.prefix} computes in {subject_text(module)}.",
        "A method writes its receiver, which may alias any argument. The zero value of an element"
        " is 0, or the neutral element. Scalars are big-endian bytes of any length. Arithmetic"
        " does not allocate.",
        "Only methods that say so run in constant time. Go has no barrier against its optimiser,"
        " and may copy a stack, so this package does not erase secrets from memory. The build tag"
        " purego leaves the assembly out.",
    ]
    return "\n".join([*comment(paragraphs), f"package {module.options.prefix}"])


def _api(
    module: Module, package: Package, types: Sequence[ir.Struct], offered: Sequence[GoExport]
) -> Iterator[list[str]]:
    field, prefix, table = module.field, module.options.prefix, global_name(context_table(module))
    sizes = {"FieldBits": field.elements.bits, "FieldBytes": -(-field.elements.bits // 8)}
    if module.core:
        genus = module.core.subject.genus
        sizes |= {"Genus": genus, "PointBytes": module.core.encoded_bytes[0]}
    if isinstance(module.subject, Family):
        functions = PackageInterface(package, prefix, "c", "&c.field", "Curve")
    else:
        functions = PackageInterface(
            package, prefix, f"&{table}", f"&{table}" + ".field" * bool(module.core)
        )
    yield interface.constants(sizes, offered)
    yield from interface.errors(prefix, 8 if functions.curve_type else 3)
    for each in types:
        yield definition(each, package)
        yield interface.copy_method(package.type(each))
    yield from map(functions.function, offered)


def _algorithms(
    units: Sequence[ir.ProcedureFile], package: Package, printed: Sequence[ir.Struct]
) -> Iterator[list[str]]:
    for unit in units:
        if own := [x for x in unit.definitions if x not in printed]:
            yield comment(unit.doc.split("\n\n"))
            yield from (definition(x, package) for x in own)
