"""What every algorithm of a curve's library provides, and what it is told about that library."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from mumford.algorithms.kernels import GroupKernels, Kernel
from mumford.algorithms.vectors import VectorPath
from mumford.fields import Field
from mumford.formulas.selection import Choice, Selector
from mumford.machine.vectors import Vectors, wanted
from mumford.models import GroupModel, model_for
from mumford_core.curve import Curve
from mumford_core.ir.exports import Callee, Section, Source
from mumford_core.ir.procedures import ProcedureFile
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language import Formula
from mumford_core.language.procedures import Constant, FieldCopy
from mumford_core.options import Family, Options

SCAN = "scan_has_vectors"  # the primitive that each reading of a whole table in vectors asks first
_VECTOR_BITS = (521, 256, 128, 64)  # the most for genus 1, 2 and 3, and for any higher one
_MOST_COEFFICIENTS = 4  # over GF(p^k), the largest product of k and the genus that has lanes


def vector_targets(field: Field, genus: int, options: Options) -> tuple[Vectors, ...]:
    """The vector units to write code for: by default, where the field is small enough."""
    if options.small or options.language != "c":
        return ()
    if field.degree > 1 and field.degree * genus > _MOST_COEFFICIENTS:
        return ()
    return wanted(options, field.binary, 24 <= field.bits <= _VECTOR_BITS[:genus][-1])


@dataclass(frozen=True)
class LibraryCore:
    """The core of a curve's library, on which algorithms build: the group law and its kernels."""

    subject: Curve | Family
    model: GroupModel
    selector: Selector
    group: GroupKernels
    public_share: float = 1  # that of the algorithm so far that has taken over `mul_vartime`
    packed_per_bit: Mapping[str, float] = field(default_factory=dict)  # likewise
    planned: tuple["Algorithm", ...] = ()  # the algorithms so far

    @property
    def field(self) -> Field:
        return self.selector.planner.field

    @property
    def options(self) -> Options:
        return self.selector.options

    @property
    def leaves_method_open(self) -> bool:
        """Whether the user asked for nothing that only the window of `mul_vartime` would obey."""
        options = self.options
        by_hand = (options.coords or options.window or options.reduction) and not options.recipes
        return not (by_hand or options.method or self.selector.own)

    @property
    def encoded_bytes(self) -> tuple[int, int]:
        """The lengths of a whole and of a compressed encoding of an element."""
        bits = self.field.elements.bits
        reference = model_for(self.subject).reference
        return reference.encoded_bytes(self.subject.genus, bits, (bits + 7) // 8)

    @property
    def constants(self) -> dict[str, Constant]:
        """The constants that the group model's procedures read."""
        kernels = {name: kernel.constant for name, kernel in self.group.kernels.items()}
        return self.model.constants(self.subject, kernels, self.selector.known)

    @property
    def vector_targets(self) -> tuple[Vectors, ...]:
        return vector_targets(self.field, self.subject.genus, self.options)

    @property
    def scanning_targets(self) -> tuple[Vectors, ...]:
        """The vector units that run `SCAN`: for each CPU the slowest, which is enough."""
        return tuple({x.condition: x for x in self.vector_targets}.values())

    @property
    def packing_targets(self) -> tuple[Vectors, ...]:
        """The units on which one formula may be spread over the lanes: four elements must fit."""
        return () if self.field.degree > 2 else self.vector_targets

    @property
    def wide_unit(self) -> Vectors | None:
        """The vector unit that can speed up a single multiplication, if the output has one."""
        return next((x for x in self.vector_targets if x.has_wide_products), None)

    @property
    def packing_unit(self) -> Vectors | None:
        """The `wide_unit`, if one formula may be spread over its lanes."""
        return self.wide_unit if self.wide_unit in self.packing_targets else None


@dataclass(frozen=True, kw_only=True)
class Algorithm(ABC):
    """One part of a library. A subclass adds the facts that its parts read."""

    name: ClassVar[str]  # its key in the templates' `algorithms`, and its label in the summary
    needs_pairs: ClassVar[bool] = False  # whether it serves only a model that `holds_pairs`
    is_for_speed: ClassVar[bool] = False  # whether `--optimize size` leaves its ladders unused
    # For `check`: what some exports must return, given the `ReferenceGroup` and their operands.
    answers: ClassVar[Mapping[str, Callable[..., object]]] = {}
    wraps: ClassVar[bool] = False  # whether it may take over what an earlier algorithm has
    header_template: ClassVar[str] = ""  # its public types
    sources: ClassVar[tuple[Source, ...]] = ()  # the runtime files that its C calls

    section: Section | None = None  # the public functions that it adds
    takes_over: Mapping[str, Callee] = field(default_factory=dict)  # exports that it does faster
    kernels: tuple[Kernel, ...] = ()  # these join the table of kernels that each CPU path has
    vector_paths: tuple[VectorPath, ...] = ()
    choices: tuple[Choice, ...] = ()  # the formulas that it uses beyond the group law's
    spare: tuple[tuple[Formula, Specialisation], ...] = ()  # the user's that it has no use for
    claims: tuple[str, ...] = ()  # what is proved of it, for the head of each file
    public_share: float = 1  # if it takes over `mul_vartime`: its time, over that of the window
    # And on each family of CPUs, its cycles for a bit of the scalar if its formulas are packed.
    packed_per_bit: Mapping[str, float] = field(default_factory=dict)
    summary: str = ""  # one line for the user

    @property
    @abstractmethod
    def parts(self) -> tuple[str, ...]:
        """The algorithm's files of procedures and the names of its vector paths, in order."""

    def constants(self) -> dict[str, Constant]:
        """Return the constants that this algorithm's procedures read."""
        return {}

    def field_copies(self, folder: Path) -> tuple[FieldCopy, ...]:
        """Return the parts that repeat files of this folder for a second field."""
        return ()

    def derived_files(self, files: Sequence[ProcedureFile]) -> tuple[ProcedureFile, ...]:
        """Return procedures that no source file can state, given all the elaborated files."""
        return ()

    @classmethod
    @abstractmethod
    def plan(cls, core: LibraryCore) -> Self | None:
        """Fit the algorithm to a library, or return None if it does not suit the curve."""
