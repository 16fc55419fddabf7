"""What the procedures of a vector path see: its types, and its kernels as typed calls."""

from collections.abc import Iterator
from pathlib import Path

from mumford.algorithms.kernels import Kernel
from mumford.algorithms.vectors import VectorPath
from mumford.fields import Field
from mumford.passes.lanes.twins import TWICE
from mumford_core.ir import procedures as ir
from mumford_core.ir.lanes import INVERSE, MODULUS, LaneKernel, LaneStep
from mumford_core.language.procedures import Constant, LaneKernelName, VectorCopy

_ELEMENT = "A field element in each lane, within the bounds that the kernels were proved for."
_COEFFICIENT = "One coefficient of an element of GF(p^k), in each lane."
_RECORD = "What a formula keeps across its inversion: the value to invert, and uncarried limbs."


class LaneCalls:
    def __init__(self, path: VectorPath, field: Field) -> None:
        self.path, self.field = path, field
        words = ir.Array(ir.Scalar.WORD, path.target.words)
        self.register = ir.Struct(path.target.title, (("word", words),), vector=True)
        limbs = ir.Array(self.register, path.limbs)
        self.element = self._coefficient = ir.Struct(path.own("fe"), (("limb", limbs),), _ELEMENT)
        # A packed path has an element's coefficients in neighbouring lanes of the same registers.
        self.parts = 1 if path.is_packed else field.degree
        if self.parts > 1:  # the kernels that load and store take one coefficient at a time
            self._coefficient = ir.Struct(path.own("coefficient"), (("limb", limbs),), _COEFFICIENT)
            members = (("coefficient", ir.Array(self._coefficient, field.degree)),)
            self.element = ir.Struct(path.own("fe"), members, _ELEMENT)
        self._kernels: dict[str, Kernel | LaneKernel] = {x.name: x for x in path.kernels}
        self._kernels |= {x.name.removeprefix(f"{path.prefix}_"): x for x in path.carryless}
        jobs = (x.removesuffix("_before") for x in self._kernels if x.endswith("_before"))
        self._records = {job: self._record(job) for job in jobs}
        self.kernels = {name: self._call(name, x) for name, x in self._kernels.items()}

    def copy(self, folder: Path, genus: int) -> VectorCopy:
        path = self.path
        constants: dict[str, Constant] = {
            "Register": self.register,
            "LaneFe": self.element,
            "LANES": path.target.lanes * self.parts // self.field.degree,
            "LANE_PARTS": self.parts,
            "SLOTS": path.target.words,
            "LANE_LIMBS": path.limbs,
            "LANE_LIMB_BITS": path.width,
            "LANE_RESIDUES": tuple(self._residue(x, genus) for x in path.residues),
            "LANE_RESIDUE_OFFSETS": tuple(tuple(x for (x,) in y.digits) for y in path.residues),
            **{f"Lane{job.title()}Record": record for job, record in self._records.items()},
            **{f"LANE_{name.upper()}": call for name, call in self.kernels.items()},
            **{f"FEWEST_{job}": table for job, table in path.fewest.items()},
            **path.constants,
        }
        files = tuple(folder / name for name in ("lanes.proc", *path.files))
        types = (*dict.fromkeys((self._coefficient, self.element)), *self._records.values())
        title = path.target.title
        return VectorCopy(path.name, title, path.group, files, constants, types, self._rename)

    def _rename(self, name: str) -> str:
        """Name a primitive on registers after the vector unit, and all else after the path."""
        if name.startswith("vector_"):
            return self.path.target.title + name.removeprefix("vector")
        return self.path.own(name.removeprefix("lanes_").removeprefix("lane_"))

    def _record(self, job: str) -> ir.Struct:
        kept = len(self._kernels[f"{job}_before"].program.outputs) - self.field.degree
        members: list[tuple[str, ir.Type]] = [("value", self.element)]
        members += [("kept", ir.Array(self.register, kept * self.path.limbs))] * bool(kept)
        return ir.Struct(self.path.own(f"{job}_record"), tuple(members), _RECORD)

    def _call(self, name: str, kernel: Kernel | LaneKernel) -> LaneKernelName:
        if name.endswith(TWICE):
            once = name.removesuffix(TWICE)
            call = self._call(once, self._kernels[once])
            pairs = tuple(ir.Array(x, 2) for x in call.operands)
            return LaneKernelName(self.path.own(name), pairs, ir.Array(call.result, 2))
        *operands, result = self._arrays(name, kernel)
        job, _, half = name.rpartition("_")
        if half == "before":
            result = self._records[job]
        elif half == "after":
            operands[1] = self._records[job]
        elif name == "load":
            operands[0], result = self._words(kernel, 0), self._coefficient
        elif name == "store":
            operands[0], result = self._coefficient, self._words(kernel, -1)
        if isinstance(kernel, LaneKernel) and kernel.swaps:
            operands.append(self.register)
        return LaneKernelName(self.path.own(name), tuple(operands), result)

    def _arrays(self, name: str, kernel: Kernel | LaneKernel) -> Iterator[ir.Type]:
        """Yield the type of each operand and of the result, if each is made of elements."""
        counts = [*map(len, kernel.program.inputs), len(kernel.program.outputs)]
        packed = isinstance(kernel, LaneKernel) and kernel.width > 1
        if isinstance(kernel, LaneKernel) and packed:
            ends = dict(sorted(step.place for step in kernel.steps if step.place))
            counts = [*(last + 1 for last in ends.values()), len(kernel.outputs)]
        for count in (x // self.parts for x in counts):
            alone = count == 1 and not packed and name != "step"
            yield self.element if alone else ir.Array(self.element, count)

    def _words(self, kernel: Kernel | LaneKernel, end: int) -> ir.Array:
        """The type of an element as whole words, at the first or the last step of a kernel."""
        if isinstance(kernel, Kernel):
            return ir.Array(self.register, self.path.limbs)
        words = len(kernel.steps[kernel.outputs[0]].positions) if end else self.field.limbs
        return ir.Array(self.register, words)

    def _residue(self, step: LaneStep, genus: int) -> ir.Data:
        """Return the members of a `BatchConstant`."""
        assert step.residue is not None
        (factor, symbol), field = step.residue, self.field
        sources = [*(f"f{i}" for i in range(2 * genus + 2)), "", MODULUS, INVERSE]
        words = field.words(residue_number(step, field), residue_pieces(step, field) * field.limbs)
        pieces = tuple(words[i : i + field.limbs] for i in range(0, len(words), field.limbs))
        return sources.index(symbol), factor < 0, pieces


def residue_number(step: LaneStep, field: Field) -> int:
    assert step.residue is not None
    return int(abs(step.residue.factor) * field.radix)


def residue_pieces(step: LaneStep, field: Field) -> int:
    """Return how many elements' worth of words the number of a run-time constant takes."""
    return -(-residue_number(step, field).bit_length() // (field.word_bits * field.limbs))
