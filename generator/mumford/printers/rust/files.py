"""From a compiled module to the files of a Rust crate."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mumford.algorithms.module import Module
from mumford.machine.pairs import Pairs
from mumford.printers.base import Compiled, Printed, PrintedProgram
from mumford.printers.c.render import templates_in
from mumford.printers.rust.arithmetic import RustArithmetic
from mumford.printers.rust.interface import ERRORS, RustExport, set_up_lines, type_items
from mumford.printers.rust.methods import RustStatus
from mumford.printers.rust.procedures import procedure_lines, structure_lines, table_lines
from mumford.printers.rust.routines import CONDITIONS
from mumford.printers.rust.stack import wiped_words
from mumford.printers.rust.text import KEYWORDS, comment, indented, paragraphs, type_name
from mumford.printers.rust.traits import trait_facts
from mumford.printers.rust.user_kernels import kernel_function
from mumford.printers.shared.reach import Reach, reach, subject_text
from mumford.printers.shared.text import printable
from mumford_core.errors import BadInput, Place
from mumford_core.ir import procedures as ir
from mumford_core.options import Family, Options
from mumford_core.resources import RUNTIME, TEMPLATES

_TEMPLATES = templates_in(TEMPLATES / "rust")
_RESERVED = {*KEYWORDS, "Self", "alloc", "core", "proc_macro", "std", "subtle", "test", "zeroize"}
_RESERVED |= {"ff", "group", "rand_core"}
_PUBLIC_TYPES = {
    "curve": "A curve over a prime field, both chosen at run time.",
    "point": "An element of the curve's group.",
    "kummer": "An element of the group up to its sign, as a point of the Kummer variety.",
    "fe": "An element of the field.",
    "sc": "An integer modulo the order of the subgroup.",
    "fe_wide": "A sum of products of field elements that is not yet reduced.",
}
_SIZES = {
    "FIELD_BYTES": "The length of an encoded field element.",
    "SCALAR_BYTES": "The length of an encoded scalar.",
    "POINT_BYTES": "The length of an encoded element of the group.",
    "COMPRESSED_BYTES": "The length of a compressed element of the group.",
    "KUMMER_BYTES": "The length of an encoded point of the Kummer variety.",
}
_ALGORITHMS_HEAD = """\
//! The types, tables and algorithms around the kernels, in safe Rust.

#![forbid(unsafe_code)]
#![allow(dead_code, non_snake_case, unused_assignments, unused_imports)]
// This code is printed from a form that other languages share, with this curve's constants folded
// in. So it keeps index loops, and some of its terms and conditions are trivial.
#![allow(clippy::style, clippy::complexity)]
#![allow(clippy::absurd_extreme_comparisons, clippy::manual_memcpy, clippy::never_loop)]
"""
_ARITHMETIC_HEAD = """\
//! The field operations and kernels. Each takes the first path that the CPU has.

#![allow(unused_imports, unused_variables)]
"""


def print_rust(compiled: Compiled) -> Printed:
    module, name = compiled.module, compiled.module.options.prefix
    _check_options(module.options)
    arithmetic = RustArithmetic(module, compiled.networks, compiled.lowered)
    runtime = {x: _runtime(x) for x in _runtime_names(module, arithmetic)}
    written = set(re.findall(r"\bfn (\w+)", "".join(runtime.values())))
    found = reach(compiled, lambda callee: callee.name in written)
    generated = [x for x in found.external.values() if arithmetic.defines(x)]
    functions = paragraphs(map(arithmetic.function, generated))

    is_family = isinstance(module.subject, Family)
    offered = [RustExport(*pair, is_family) for pair in found.functions]
    public = _public_types(found, is_family)
    if not public.keys() - {"curve"}:
        del runtime["secrets"]
    imports = "use crate::{algorithms::*, paths, places::{words, words_mut}, Word};"
    sources = {
        "algorithms": "\n".join(_algorithms(compiled, found, arithmetic, public)),
        "arithmetic": "\n".join([_ARITHMETIC_HEAD, imports, "", *functions]),
        "paths": _paths(module, arithmetic),
        **runtime,
    }
    traits = trait_facts(module, [x.name for x in found.exports])
    if traits:
        sources["traits"] = _fill("traits.rs", **traits)
    signature = printable(compiled.head[0])
    files = {
        "Cargo.toml": _fill(
            "Cargo.toml",
            signature=signature,
            name=name,
            subject=subject_text(module),
            traits=traits,
        ),
        "src/lib.rs": _library(compiled, found, offered, public, sources),
        **{f"src/{x}.rs": f"// {signature}\n\n{text.rstrip()}\n" for x, text in sources.items()},
    }
    left_out = (x.name for x in module.target.paths if x not in arithmetic.paths)
    notes = [
        *found.notes,
        *(f"Rust has no {x} path, and uses portable code there" for x in left_out),
    ]
    routines = tuple(_printed_programs(arithmetic))
    return Printed(
        files,
        notes=tuple(notes),
        parts=found.parts,
        routines=routines,
        exports=found.exports,
        procedures=found.procedures,
    )


def _check_options(options: Options) -> None:
    if options.prefix in _RESERVED:
        cause = f"the crate cannot be named '{options.prefix}'; choose another prefix"
        raise BadInput(cause, Place("--prefix"))


def _fill(template: str, **names: object) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(names)


def _runtime(name: str) -> str:
    return (RUNTIME / "rust" / f"{name}.rs").read_text(encoding="utf-8")


def _runtime_names(module: Module, arithmetic: RustArithmetic) -> Iterator[str]:
    yield from ("places", "primitives", "secrets", "word")
    if module.field.binary:
        yield "carryless"
    if any(path.feature for path in arithmetic.paths):
        yield "cpu"
    if any(path.writer is Pairs for path in arithmetic.paths):
        yield "twin"


def _public_types(found: Reach, is_family: bool) -> dict[str, str]:
    """Return the documentation of each structure that the interface shows."""
    shown = {x.type.value for export in found.exports for x in export.parameters}
    shown |= {*["curve"] * is_family, *["fe"] * bool(found.coordinates)}
    escaped = {
        name: re.sub(r"[*\[\]<>`]", r"\\\g<0>", x.doc) for name, x in found.coordinates.items()
    }
    return {name: doc for name, doc in _PUBLIC_TYPES.items() if name in shown} | escaped


def _algorithms(
    compiled: Compiled, found: Reach, arithmetic: RustArithmetic, public: dict[str, str]
) -> Iterator[str]:
    field = compiled.module.field
    carryless = "carryless::limb_clmul, " * field.binary
    coordinates = found.coordinates
    yield _ALGORITHMS_HEAD
    yield f"use crate::{{arithmetic::*, {carryless}places, primitives::*, Word}};"
    for unit in found.units:
        yield from ("", *comment(f"---- {unit.doc}"))
        for each in unit.definitions:
            yield ""
            if isinstance(each, ir.Struct):
                yield from structure_lines(each, public.get(each.name), each.name in coordinates)
            elif isinstance(each, ir.Table):
                yield from table_lines(each)
            else:
                wiped = ir.Mark.WIPED in each.signature.marks
                size = wiped_words(each.signature, found, arithmetic, field) if wiped else ""
                yield from procedure_lines(each, field.word_bits, size)


def _paths(module: Module, arithmetic: RustArithmetic) -> str:
    portable = "carryless::*, word::*" if module.field.binary else "word::*"
    paths = (
        {
            "name": path.name,
            "condition": CONDITIONS[path.name],
            "helpers": "twin::*" if path.writer is Pairs else portable,
            "text": "\n".join(indented(lines)),
        }
        for path in arithmetic.paths
        if (lines := arithmetic.path_lines(path))
    )
    return _fill("paths.rs", paths=paths)


def _library(
    compiled: Compiled,
    found: Reach,
    offered: Sequence[RustExport],
    public: Iterable[str],
    modules: Iterable[str],
) -> str:
    module, field = compiled.module, compiled.module.field
    is_family = isinstance(module.subject, Family)
    contexts = {"curve": "&THE_CURVE", "field": "&THE_CURVE.field" if module.core else "&THE_FIELD"}
    if is_family:
        contexts = {"curve": "self", "field": "&self.field"}
    items: list[list[str]] = []
    for name in map(type_name, public):
        own = [x for x in offered if x.method.owner == name]
        methods = [set_up_lines(x) for x in found.exports if x.sets_up and name == "Curve"]
        methods += [x.lines(contexts) for x in own]
        items += type_items(name, methods, own)
    for export, shape, callee in found.user_kernels:
        context = contexts[callee.context].replace("&", "&algorithms::")
        items.append(kernel_function(export, shape, context, is_family))

    sizes = {"FIELD_BYTES": -(-field.elements.bits // 8)} | dict(x.size for x in offered if x.size)
    constants = {"FIELD_BITS": (field.elements.bits, "The size of the field, in bits.")}
    if module.core:
        constants["GENUS"] = module.core.subject.genus, "The genus of the curve."
    constants |= {name: (sizes[name], doc) for name, doc in _SIZES.items() if name in sizes}
    names = sorted(map(type_name, public))
    exported = [f"pub use algorithms::{name};" for name in names]
    if not is_family:
        exported += ["", f"use algorithms::THE_{'CURVE' if module.core else 'FIELD'};"] * any(
            x.callee.context for x in offered
        )
    return _fill(
        "lib.rs",
        head="\n".join(line for paragraph in compiled.head for line in _head_lines(paragraph)),
        subject=subject_text(module),
        name=module.options.prefix,
        runtime=is_family,
        modules=modules,
        exported="\n".join(exported),
        word_bits=field.word_bits,
        constants=constants,
        errors=ERRORS if is_family else ERRORS[:4],
        fails=is_family or any(x.method.status is RustStatus.RESULT for x in offered),
        items=["\n".join(item) for item in items],
    )


def _head_lines(paragraph: str) -> list[str]:
    """The command stays on one line, so that it can be pasted into a shell."""
    if paragraph.startswith("Command: ") and re.fullmatch("[ -~]*", paragraph):
        return [f"// {paragraph}"]
    return comment(paragraph) or ["//"]


def _printed_programs(arithmetic: RustArithmetic) -> Iterator[PrintedProgram]:
    for path, routines in arithmetic.paths.items():
        for program, routine in routines.printed.items():
            reader, in_place = path.name * bool(path.feature), program in routines.in_place
            yield PrintedProgram(routine.name, path.name, program, reader, routine.body, in_place)
