"""What the C templates can see: the module, its algorithms, and `c`, which prints C."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypedDict

from mumford.algorithms.base import SCAN, Algorithm
from mumford.algorithms.kernels import GroupKernels
from mumford.algorithms.module import Module
from mumford.fields import Field
from mumford.machine import Target
from mumford.printers.c import exports
from mumford.printers.c.arithmetic import CArithmetic
from mumford.printers.c.carryless import carryless_stack
from mumford.printers.c.expressions import PrintingManner, reads_path
from mumford.printers.c.procedures import print_procedures, print_struct, title_of
from mumford.printers.c.runtime import needed_runtime
from mumford.printers.c.stack import DEVICE_CALL, Stack, device_bound, stack_bound, stack_macro
from mumford.printers.c.vectors import VectorPrinter
from mumford.printers.shared.frames import Frames
from mumford.printers.shared.reach import Reach
from mumford_core.ir import procedures as ir
from mumford_core.ir.exports import Export, Section
from mumford_core.options import Family, Options
from mumford_core.resources import RUNTIME


class TemplateNames(TypedDict):
    """Every name that a template of C may use."""

    c: "Scope"
    embed: Callable[[str], str]
    module: Module
    field: Field
    target: Target
    group: GroupKernels | None
    genus: int
    runtime: bool  # whether the modulus is given at run time
    options: Options
    algorithms: Mapping[str, Algorithm]  # those of this output, by their names


@dataclass
class Scope:
    """The templates know an instance of this class as `c`. It prints only what `found` reaches."""

    module: Module
    arithmetic: CArithmetic
    procedures: tuple[ir.ProcedureFile, ...]  # all of them, since a header keeps every type
    found: Reach

    def __post_init__(self) -> None:
        module, self._files = self.module, {x.name: x for x in self.found.units}
        self.frames = Frames(self.found.units, module.field.word_bits)
        self.runtime = isinstance(module.subject, Family)
        self.genus = module.core.subject.genus if module.core else 0
        stack = carryless_stack(self.arithmetic.wide_carryless)
        self.vectors = VectorPrinter(self.frames, self.arithmetic.carryless, stack)
        self._vector_paths = {x.name: x for x in module.vector_paths if x.name in self._files}
        targets = {x.target for x in self._vector_paths.values()}
        self.vector_units = {x: packs for x, packs in module.vector_units.items() if x in targets}
        self.paced_units = {x.target for x in module.vector_paths if x.is_paced}
        has_vectors = self.vector_units or SCAN in self.found.external
        self.is_portable = len(module.target.paths) == 1 and not has_vectors
        definitions = (x for file in self.found.units for x in file.definitions)
        signatures = (x.signature for x in definitions if isinstance(x, ir.Procedure))
        self._wipes = any(ir.Mark.WIPED in x.marks for x in signatures)
        self._runtime: list[str] = []  # the hand-written files whose places are marked
        if module.target.microcontroller:
            self._count_inversions()
        self.titles: list[str] = []  # of the sections that have been printed

    def names(self) -> TemplateNames:
        module = self.module
        return TemplateNames(
            c=self,
            embed=self.embed,
            module=module,
            field=module.field,
            target=module.target,
            group=module.group,
            genus=self.genus,
            runtime=self.runtime,
            options=module.options,
            algorithms={each.name: each for each in module.algorithms},
        )

    def sections(self) -> Iterator[Section]:
        for section in self.module.sections:
            if held := tuple(self.bounded(x) for x in section.exports if x in self.found.exports):
                yield replace(section, exports=held)

    def prototype(self, export: Export) -> str:
        return "MF_API\n" * self.module.options.static + exports.prototype(export, self.runtime)

    def statement(self, export: Export) -> str:
        curve, field = "c", "&c->field"
        if not self.runtime:
            curve = "&mf_the_curve"
            field = f"{curve}.field" if self.module.core else "&mf_the_field"
        return exports.statement(export, self._callee(export), curve, field)

    def contract(self, export: Export) -> list[str]:
        """Return the paragraphs of a public function's comment. A formula's has its cost."""
        text = f"{export.documentation} At most {export.stack:,} bytes of stack"
        device = f", or {export.device_stack:,} with -Os on {self.module.target.name}"
        text += device * bool(export.device_stack) + "."
        paragraphs = text.split("\n\n")
        kernel = self.module.group.kernels.get(export.name) if self.module.group else None
        if kernel and kernel.choice and not self.module.calls_operations:
            paragraphs.insert(2, f"Cost: {self.arithmetic.cost(kernel)}")
        return paragraphs

    def bounded(self, export: Export) -> Export:
        """Return an export with the bound on its stack. The source must have been printed."""
        field, depth = self.module.field, self.frames.depth(self._callee(export))
        below = {x: self._stack_of(x) for x in depth.kernels}
        entries = (depth.kernels[x] + below.pop(x) for x in self.vectors.stacks if x in below)
        in_vectors = max(entries, default=0)
        scalar = depth.optimised + max([self.arithmetic.operation_stack, *below.values()])
        element = ir.size_of(
            self.found.procedures["field_add"].signature.results[0], field.word_bits
        )
        stack, device = stack_bound(max(scalar, in_vectors), element), 0
        if self.module.target.microcontroller:
            path = int(self.is_portable)
            kernels = [self.arithmetic.kernel_stacks[x][path].optimised for x in depth.kernels]
            device = device_bound(depth, self.device_margins[path], max(kernels, default=0))
        return replace(export, stack=stack, device_stack=device)

    @property
    def device_margins(self) -> list[int]:
        """What a field operation takes on a microcontroller at -Os: in assembly, and in C."""
        return [x.optimised + DEVICE_CALL for x in self.arithmetic.operation_stacks()]

    def _count_inversions(self) -> None:
        """Add its stack to each kernel that inverts, since a microcontroller has no margin."""
        stacks = self.arithmetic.kernel_stacks
        for name in (x.name for x in self.module.kernels if x.name in stacks and x.inverts):
            inversion = self.found.procedures[self.module.field.runtime.inversion].signature
            extra = self.frames.depth(inversion).optimised
            assembly, portable = (Stack(*(size + extra for size in x)) for x in stacks[name])
            stacks[name] = assembly, portable

    def _stack_of(self, name: str) -> int:
        """Return the most that a kernel, or an entry to vector code, takes on any path."""
        if name in self.vectors.stacks:
            own, kernels = self.vectors.stacks[name]
            return own + max([self.arithmetic.operation_stack, *map(self._stack_of, kernels)])
        return max(x.optimised for x in self.arithmetic.kernel_stacks[name])

    def _callee(self, export: Export) -> ir.Signature:
        return self.found.procedures[export.body.name].signature

    def stack_macros(self) -> str:
        """Return the stack of each kernel, for the functions that wipe it."""
        stacks = self.arithmetic.kernel_stacks.items() if self._wipes and not self._direct else ()
        return "\n".join(stack_macro(name, *sizes) for name, sizes in stacks)

    def public_types(self, name: str) -> str:
        """Return the structures of a file of procedures that the header declares."""
        found = (x for unit in self.procedures if unit.name == name for x in unit.definitions)
        structures = (x for x in found if isinstance(x, ir.Struct) and x.declared)
        return "\n\n".join(map(print_struct, structures))

    @property
    def _direct(self) -> dict[str, Stack]:
        """The kernels that are called by name, with the stack of each."""
        stacks = self.arithmetic.kernel_stacks.items() if self.arithmetic.is_direct else ()
        return {name: portable for name, (_, portable) in stacks}

    @cached_property
    def _steps(self) -> frozenset[str]:
        found = set[str]()
        for name, procedure in self.found.procedures.items():
            calls = (x.callee for x in procedure.nodes if isinstance(x, ir.Invoke))
            if any(ir.Mark.ASSEMBLED in x.marks for x in (procedure.signature, *calls)):
                found.add(name)
        return frozenset(found)

    @cached_property
    def _given_path(self) -> frozenset[str]:
        """The inline procedures that call kernels. A loop around one looks the path up once."""
        found, entries = set[str](), {x.body.name for x in self.found.exports}
        for name, procedure in () if self._direct else self.found.procedures.items():
            is_step = ir.Mark.INLINE in procedure.signature.marks and name not in entries
            if is_step and reads_path(procedure.nodes, found):
                found.add(name)
        return frozenset(found)

    def heading(self, title: str) -> str:
        """Open a section, and list it in the table of contents."""
        self.titles.append(title.partition(". ")[0])
        return f"/* ---- {title} ---- */"

    def _procedures(self, file: ir.ProcedureFile) -> str:
        is_device = bool(self.module.target.microcontroller)
        small = self.module.options.small
        manner = PrintingManner(is_device, small, self._direct, self._steps, self._given_path)
        return print_procedures(file, self.frames, manner)

    def embed(self, name: str) -> str:
        """Return the C of a file of procedures or of a hand-written file, if it is needed."""
        if file := self._files.get(name):
            path = self._vector_paths.get(name)
            manner = PrintingManner(given_path=self._given_path)
            text = self.vectors.text(path, file, manner) if path else self._procedures(file)
            if text:
                self.heading(title_of(file))
            return text
        if not name.endswith(".c"):
            return (
                (RUNTIME / name).read_text(encoding="utf-8").strip() if name.endswith(".h") else ""
            )
        if name not in self._runtime:
            self._runtime.append(name)
            self.titles.append(name)
        return f"@{name}@"

    def with_runtime(self, code: str) -> str:
        """Put what the code uses of each hand-written file in the place that `embed` has marked."""
        field = self.module.field
        conditions = {f"MF_WORD_BITS == {x}": field.word_bits == x for x in (32, 64)}
        conditions["defined(MF_FREESTANDING)"] = bool(self.module.target.microcontroller)
        if not self.module.target.microcontroller:
            conditions["defined(MF_DEVICE_STACK)"] = False
        conditions["defined(MF_OPERATION_STACK)"] = bool(field.extension)
        if self.is_portable or field.word_bits == 32:
            conditions["defined(MF_INVERSION_ASM)"] = False
        for name, text in needed_runtime(self._runtime, conditions, code):
            first, at = text.partition("\n")[0], self.titles.index(name)
            title = first.strip("/*-. ").partition(". ")[0]
            self.titles[at : at + 1] = [title] * first.startswith("/* ---- ")
            code = code.replace(f"\n@{name}@\n", f"\n{text}\n")
        return code
