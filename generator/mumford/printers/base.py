"""What every printer takes, and what it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mumford.algorithms.kernels import Kernel
from mumford.algorithms.lowered import LoweredModule
from mumford.algorithms.module import Module
from mumford.algorithms.vectors import VectorPath
from mumford.printers.c.routines import CRoutines
from mumford_core.ir.exports import Export
from mumford_core.ir.network import Network
from mumford_core.ir.procedures import Procedure, ProcedureFile
from mumford_core.ir.words import WordProgram


@dataclass(frozen=True)
class Compiled:
    module: Module
    networks: Mapping[Kernel, Network]  # these give each kernel's cost
    lowered: LoweredModule
    procedures: tuple[ProcedureFile, ...]
    head: tuple[str, ...]  # the paragraphs that open each file


@dataclass(frozen=True)
class PrintedProgram:
    """A routine in a language other than C, for the checkers to read."""

    name: str
    path: str
    program: WordProgram
    reader: str = ""  # the checker's table for `body`; empty for code that is only tested
    body: tuple[str, ...] = ()
    in_place: bool = False  # whether a caller may let the result be an operand


@dataclass(frozen=True)
class Printed:
    files: dict[str, str]
    paths: tuple[CRoutines, ...] = ()  # the generated code of each path, for the checkers to read
    notes: tuple[str, ...] = ()  # for the user
    routines: tuple[PrintedProgram, ...] = ()  # other languages give these in place of `paths`
    exports: tuple[Export, ...] = ()  # those that the output holds
    parts: frozenset[str] = frozenset()  # the files of procedures of which it holds some
    lanes: Mapping[VectorPath, str] = field(default_factory=dict)  # each path's kernels on limbs
    vectors: Mapping[str, list[str]] = field(default_factory=dict)  # the exports on each unit
    procedures: Mapping[str, Procedure] = field(default_factory=dict)  # as they were printed
