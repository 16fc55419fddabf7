"""A vector path: the kernels and procedures that one algorithm runs on one vector unit."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mumford.algorithms.kernels import Kernel
from mumford.fields import Field
from mumford.fields.layouts import Layout
from mumford.machine.vectors import Vectors
from mumford_core.ir.lanes import LaneKernel, LaneStep
from mumford_core.ir.program import Program
from mumford_core.ir.specialisation import Specialisation
from mumford_core.language.procedures import Constant


@dataclass(frozen=True, eq=False)
class VectorPath:
    """Kernels named "load" and "store" convert elements. An algorithm lists `name` as a part."""

    prefix: str  # starts the names of its functions
    target: Vectors
    limbs: int  # the registers that one element takes, or one coefficient of it in GF(p^k)
    width: int = 0  # the bits of one limb
    kernels: tuple[LaneKernel, ...] = ()
    carryless: tuple[Kernel, ...] = ()  # a binary field has these in place of kernels on limbs
    inlined: tuple[str, ...] = ()  # the kernels that are inlined, besides those that convert
    files: tuple[str, ...] = ()  # its procedures, which follow those of lanes.proc
    constants: Mapping[str, Constant] = field(default_factory=dict)  # for those procedures
    # In GF(p^k), the program from which each kernel's has descended, by the kernel's name.
    origins: Mapping[str, tuple[Program, Specialisation]] = field(default_factory=dict)
    # For each job, the shortest batch that the path takes on each family of CPUs.
    fewest: Mapping[str, tuple[int, ...]] = field(default_factory=dict)

    shared_group: str = ""  # its `group`, where paths with several prefixes have the same

    @classmethod
    def of(cls, prefix: str, target: Vectors, layout: Layout, *kernels: LaneKernel) -> "VectorPath":
        return cls(prefix, target, layout.limbs, layout.position(1), kernels)

    @property
    def name(self) -> str:
        return f"{self.prefix}_{self.target.title}"

    @property
    def group(self) -> str:
        """The constant through which scalar procedures reach the paths with this prefix."""
        return self.shared_group or f"{self.prefix.upper()}_PATHS"

    @property
    def is_packed(self) -> bool:
        return any(kernel.width > 1 for kernel in self.kernels)

    @property
    def is_paced(self) -> bool:
        return any(kernel.pace for kernel in self.kernels)

    def own(self, name: str) -> str:
        """Return the name in the output of one of this path's kernels, procedures or types."""
        return f"{self.prefix}_{name}_{self.target.title}"

    @property
    def residues(self) -> tuple[LaneStep, ...]:
        """The constants of a run-time curve, in the order in which the kernels first read them."""
        steps = (step for kernel in self.kernels for step in kernel.steps)
        return tuple(dict.fromkeys(step for step in steps if step.residue is not None))


def padded_limbs(field: Field) -> int:
    """Return the words of a binary field's element in a vector, which holds them in pairs."""
    return field.limbs + field.limbs % 2
