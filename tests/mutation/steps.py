"""Mutants of the generated assembly of the steps of inversions."""

import ctypes
import platform
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from mumford.algorithms.elaboration import elaborate_module
from mumford.algorithms.planning import plan_module
from mumford.harness.native.compilers import find_compiler
from mumford.harness.native.library import load_shared
from mumford.printers.c.steps import assembly_lines
from mumford_core.fields.spec import Prime
from mumford_core.ir import procedures as ir
from mumford_core.options import Options
from mumford_verify.checkers.assembly.steps import check_step
from mutation import changed, pick

SUBJECTS = ["divsteps_step", "gcd_common_bits", "gcd_row_step", "inverse_word_step"]
_OPCODES = ("add", "sub", "mov", "cmovb", "cmovae", "cmovz", "cmovnz", "cmp", "test")


@cache
def _procedures():
    files = elaborate_module(plan_module(Prime(2**61 - 1), Options(), ()), ())
    procedures = (x for file in files for x in file.definitions if isinstance(x, ir.Procedure))
    return {x.signature.name: x for x in procedures}


@cache
def subject(name):
    procedure = _procedures()[name]
    return SimpleNamespace(procedure=procedure, original=tuple(assembly_lines(procedure)))


def _an_instruction(subject, random):
    return pick(random, subject.original, lambda x: x.endswith('\\n"'))


def opcode(subject, random):
    at, line = _an_instruction(subject, random)
    if line.count(",") != 2 or line.count("%") != 4:
        raise IndexError
    return changed(subject.original, at, re.sub(r"\w+", random.choice(_OPCODES), line, count=1))


def register(subject, random):
    at, line = _an_instruction(subject, random)
    old, new = (
        random.choice(re.findall(r"%\[\w+\]", x)) for x in (line, "".join(subject.original))
    )
    return changed(subject.original, at, line.replace(old, new))


def dropped(subject, random):
    return changed(subject.original, _an_instruction(subject, random)[0])


def exchanged(subject, random):
    (i, a), (j, b) = (_an_instruction(subject, random) for _ in range(2))
    return changed(changed(subject.original, i, b), j, a)


KINDS = {"an opcode": opcode, "a register": register, "a line": dropped, "the order": exchanged}


def check(subject, mutant):
    check_step(subject.procedure, "\n".join(mutant))


def agrees(subject, mutant, random):
    """Run the mutant and the original on the CPU. Elsewhere than on x86-64 nothing can be run."""
    if platform.machine() != "x86_64":
        return True
    _, *parameters = subject.procedure.signature.parameters
    opening = [
        f"mf_word *{x.name} = &words[{i}];"
        if x.access is ir.Access.MUTABLE
        else f"mf_word {x.name} = words[{i}];"
        for i, x in enumerate(parameters)
    ]
    source = ["typedef unsigned long mf_word;", "#define MF_INVERSION_ASM 1", "#define fast 1"]
    for name, lines in (("old", subject.original), ("new", mutant)):
        body = [x.replace("return;", "return 0;") for x in lines]
        source += [f"mf_word {name}(mf_word *words) {{", *opening, *body, "}"]
    with TemporaryDirectory() as folder:
        Path(folder, "steps.c").write_text("\n".join(source) + "\n")
        library = load_shared(["steps.c"], Path(folder), find_compiler())
    for _ in range(200):
        words = [random.getrandbits(64) for _ in parameters]
        old, new = ((ctypes.c_uint64 * len(words))(*words) for _ in range(2))
        if (library.old(old), [*old]) != (library.new(new), [*new]):
            return False
    return True
