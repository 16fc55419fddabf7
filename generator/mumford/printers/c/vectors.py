"""A vector path as C: its kernels and its procedures, for the compilers that can build them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from mumford.algorithms.base import SCAN
from mumford.algorithms.vectors import VectorPath
from mumford.machine.vectors import Vectors
from mumford.printers.c.expressions import PrintingManner
from mumford.printers.c.lanes import PrintedLanes, print_unit
from mumford.printers.c.procedures import print_definitions, print_heading, print_stand_in
from mumford.printers.c.stack import Stack
from mumford.printers.shared.frames import Frames
from mumford_core.ir import procedures as ir

_SPARE = 512  # bytes, for the alignment of frames and for what the primitives spill


class VectorPrinter:
    """Prints the vector paths as C.

    `carryless` is the C of a binary field's kernels, which the first path holds for all.
    """

    def __init__(self, frames: Frames, carryless: str, stack: Stack) -> None:
        self._frames, self._carryless, self._carryless_stack = frames, carryless, stack
        self._holder: VectorPath | None = None
        self._units: dict[tuple[object, ...], PrintedLanes] = {}
        self.printed: dict[VectorPath, str] = {}  # the C of each path's kernels on limbs
        self.stacks: dict[str, tuple[int, list[str]]] = {}  # each entry's, and its scalar kernels
        self._targets: dict[str, str] = {}  # the vector unit of each entry

    def text(self, path: VectorPath, file: ir.ProcedureFile, manner: PrintingManner) -> str:
        self._holder = self._holder or path
        kernels = self._carryless * (path is self._holder)
        if path.kernels:
            kernels = self.printed.setdefault(path, self._unit(path).on(path.target))
        signatures = (x.signature for x in file.definitions if isinstance(x, ir.Procedure))
        entries = [x for x in signatures if ir.Mark.ENTRY in x.marks]
        self._targets |= {x.name: path.target.name for x in entries}
        condition = f"MF_HAS_{path.target.name.upper()}"
        tables = tuple(x for x in file.definitions if isinstance(x, ir.Table))
        rest = replace(file, definitions=tuple(x for x in file.definitions if x not in tables))
        # The tables stand outside, since scalar code reads those that say when to take the path.
        parts = [
            print_heading(file),
            print_definitions(replace(file, definitions=tables), self._frames),
        ]
        parts += [f"#if {condition}", kernels, print_definitions(rest, self._frames, manner)]
        parts += [self._stack(path, file, x) for x in entries]
        parts.append("#else")
        parts += [f"{print_stand_in(x)}\n\n#define MF_STACK_OF_{x.name} 0" for x in entries]
        return "\n\n".join([*filter(None, parts), f"#endif /* {condition} */"])

    def users(
        self, functions: Mapping[str, ir.Signature], scanning: Sequence[Vectors]
    ) -> dict[str, list[str]]:
        """For each vector unit whose code has been printed, the functions that may run on it."""
        found: dict[str, list[str]] = {unit: [] for unit in self._targets.values()}
        for name, signature in functions.items():
            called = self._frames.depth(signature).kernels
            units = [self._targets[x] for x in called if x in self._targets]
            units += [x.name for x in scanning] * self._frames.reaches(signature, SCAN)
            for unit in dict.fromkeys(units):
                found.setdefault(unit, []).append(name)
        return found

    def _unit(self, path: VectorPath) -> PrintedLanes:
        """Paths with the same multiplier share their kernels, which are printed once for all."""
        key = (path.prefix, *map(id, path.kernels))
        if key not in self._units:
            inlined = ("load", "store", *path.inlined)
            self._units[key] = print_unit(path.prefix, path.kernels, inlined)
        return self._units[key]

    def _stack(self, path: VectorPath, file: ir.ProcedureFile, entry: ir.Signature) -> str:
        """State the stack that an entry takes. On a CPU without the unit, it is never called."""
        depth, lanes = self._frames.depth(entry), path.target.lanes
        called = [x.name for x in path.kernels if path.own(x.name) in depth.kernels]
        kernels = self._unit(path).stack(called) if path.kernels else self._carryless_stack
        optimised, unoptimised = (
            frames + lanes * each + _SPARE
            for frames, each in zip((depth.optimised, depth.unoptimised), kernels, strict=True)
        )
        scalar = [x for x in depth.kernels if not x.endswith(f"_{file.vectors}")]
        self.stacks[entry.name] = optimised, scalar
        size = " + ".join(
            [f"MF_LANES_STACK({optimised}, {unoptimised})", *(f"MF_STACK_OF_{x}" for x in scalar)]
        )
        return f"#define MF_STACK_OF_{entry.name} (mf_{file.vectors}_is_present() ? {size} : 0)"
