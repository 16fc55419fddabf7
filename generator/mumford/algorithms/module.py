"""The module: everything that one output holds, before any of it is scheduled or printed."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from mumford.algorithms.base import Algorithm, LibraryCore
from mumford.algorithms.called import CALLED, are_too_long
from mumford.algorithms.compact import INTERPRETER, compact
from mumford.algorithms.field import field_exports
from mumford.algorithms.kernels import GroupKernels, Kernel
from mumford.algorithms.user_kernels import UserKernel, UserKernels
from mumford.algorithms.vectors import VectorPath
from mumford.fields import Field
from mumford.formulas.selection import Choice
from mumford.machine import Target
from mumford.machine.vectors import Vectors
from mumford.passes.plans import Planner
from mumford_core.errors import fault
from mumford_core.fields.spec import FixedField
from mumford_core.ir.compact import Compact
from mumford_core.ir.exports import Export, Section, Source, in_dependency_order
from mumford_core.ir.lanes import LaneKernel
from mumford_core.options import Family, Options, Subject


@dataclass(frozen=True)
class Module:
    subject: Subject
    options: Options
    target: Target
    planner: Planner
    operations: tuple[Kernel, ...]  # the field's own operations
    core: LibraryCore | None = None  # None for a field alone
    algorithms: tuple[Algorithm, ...] = ()

    @property
    def field(self) -> Field:
        return self.planner.field

    @property
    def group(self) -> GroupKernels | None:
        return self.core.group if self.core else None

    @property
    def inlines(self) -> bool:
        """Whether each formula of a scalar multiplication's loop becomes one routine."""
        asked = False if self.options.small else self.options.inline
        return (
            self.field.degree * self.field.limbs <= self.target.inlined_limbs
            if asked is None
            else asked
        )

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        """The kernels of the group law and of the algorithms, which each CPU path has."""
        own = self.group.kernels.values() if self.group else ()
        return (*own, *(x for each in self.algorithms for x in each.kernels))

    @cached_property
    def calls_operations(self) -> bool:
        """Whether the kernels are procedures that call the field's operations: see called.py."""
        extension = self.field.extension
        return bool(self.compact_kernels or (extension and are_too_long(self.kernels, extension)))

    @cached_property
    def compact_kernels(self) -> dict[Kernel, Compact]:
        """The kernels as data, if the output holds them so."""
        field = self.field.elements
        if not (self.options.small and isinstance(field, FixedField)):
            return {}
        return compact(self.kernels, field)

    @property
    def is_looped(self) -> bool:
        """Whether the field's operations are the loops of `looped.proc`, and no kernels."""
        return not self.operations

    @property
    def compiled_kernels(self) -> tuple[Kernel, ...]:
        return () if self.calls_operations else self.kernels

    @property
    def user_kernels(self) -> tuple[UserKernel, ...]:
        return tuple(x for y in self.algorithms if isinstance(y, UserKernels) for x in y.own)

    @property
    def vector_paths(self) -> tuple[VectorPath, ...]:
        return tuple(x for each in self.algorithms for x in each.vector_paths)

    @property
    def vector_units(self) -> dict[Vectors, bool]:
        """The units that have a path, each with whether some path packs formulas on it."""
        packing = {x.target for x in self.vector_paths if x.is_packed}
        return {x.target: x.target in packing for x in self.vector_paths}

    @property
    def carryless_kernels(self) -> tuple[Kernel, ...]:
        """The kernels that run on two elements of a binary field at once."""
        return tuple(x for path in self.vector_paths for x in path.carryless)

    @property
    def scalar_kernels(self) -> tuple[Kernel, ...]:
        """Every field program that is scheduled on whole words."""
        return (*self.operations, *self.compiled_kernels, *self.carryless_kernels)

    @property
    def lane_kernels(self) -> dict[str, LaneKernel]:
        """Every kernel on limbs in lanes, once, under a name that tells which code holds it."""
        found: dict[int, tuple[str, LaneKernel]] = {}
        for path in self.vector_paths:
            for kernel in path.kernels:
                found.setdefault(id(kernel), (path.own(kernel.name), kernel))
        return dict(found.values())

    @property
    def choices(self) -> tuple[Choice, ...]:
        """Every formula in use, with its variant."""
        own = self.group.choices.values() if self.group else ()
        return (*own, *(x for each in self.algorithms for x in each.choices))

    @property
    def claims(self) -> tuple[str, ...]:
        """What is proved of the formulas and maps in use, one sentence for each."""
        own = [x.claim for x in self.group.choices.values()] if self.group else []
        return tuple(dict.fromkeys([*own, *(x for each in self.algorithms for x in each.claims)]))

    @property
    def primitives(self) -> tuple[Source, ...]:
        """The runtime files that the generated routines need."""
        return in_dependency_order(self.field.runtime.primitives)

    @property
    def sources(self) -> tuple[Source, ...]:
        """The runtime files that are not `primitives`. They follow the generated routines."""
        needed = [*self.field.runtime.algorithms, *(self.core.model.sources if self.core else ())]
        needed += [*(x for each in self.algorithms for x in each.sources), Source("constants.proc")]
        needed += [Source(INTERPRETER)] * bool(self.compact_kernels)
        needed += [Source(CALLED)] * self.calls_operations
        return tuple(x for x in in_dependency_order(needed) if x not in self.primitives)

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of the sources, and then of the parts that may call kernels."""
        parts = [*(x.name for x in self.sources), *(self.core.model.parts if self.core else ())]
        return (*parts, *(x for each in self.algorithms for x in each.parts))

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """The exports by section. Two algorithms may not offer or take over the same one."""
        sections = [self.core.model.section] if self.core else []
        if self.core and isinstance(self.subject, Family):
            sections.insert(0, Section("The curve", (self.core.model.set_up,)))
        sections += [x.section for x in self.algorithms if x.section]
        sections.append(field_exports(self.field))
        offered = [x.name for section in sections for x in section.exports]
        taken = [name for each in self.algorithms if not each.wraps for name in each.takes_over]
        for names in (offered, taken):
            for name in (name for name, count in Counter(names).items() if count > 1):
                raise fault(f"two algorithms claim the function {name}")
        bodies = {name: x for each in self.algorithms for name, x in each.takes_over.items()}
        titled = dict[str, tuple[Export, ...]]()
        for section in sections:
            exports = (replace(x, body=bodies.get(x.name, x.body)) for x in section.exports)
            titled[section.title] = (*titled.get(section.title, ()), *exports)
        return tuple(Section(*pair) for pair in titled.items())

    @property
    def exports(self) -> dict[str, Export]:
        return {x.name: x for section in self.sections for x in section.exports}
